"""Information-set Monte Carlo tree search.

Each iteration plays on another deal. A node is all that its mover can see, so no player in the search acts on
another's secret, and lines that lead to the same position share their statistics.

`native/library/search.c` does the same to the last bit, so only + - * / and sqrt are used on fractions.
"""

from __future__ import annotations

from collections.abc import Hashable
from math import frexp, sqrt
from random import Random

from attrs import frozen

from shogun_rules.engine.api import Action, Game, Imagination, Luck, any_of, inspect, next_seed, shuffle
from shogun_rules.errors import IllegalAction, ResampleError
from shogun_rules.lab.bots.loop_breaker import should_stray
from shogun_rules.lab.bots.playouts import Playouts
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.bots.turn import Turn

DEFAULT_WORK = 50_000
"""In steps of random play: thousands of iterations in a tiny game, and dozens in a large one."""
NATIVE_WORK = 300_000
"""The same on the native engine."""

EXPLORATION = 1.5
TRUST_IN_HINTS = 1.0
EVIDENCE = 1.5
"""The standard errors by which an action must beat the hints' favourite."""
FEWEST_PAIRS = 4
KEPT_DEALS = 256
DEEPEST = 200


@frozen
class IsmctsBot:
    iterations: int | None = None
    """`None` for as many as the engine's default work allows."""

    @property
    def name(self) -> str:
        return "ismcts" if self.iterations is None else f"ismcts:{self.iterations}"

    def choose(self, turn: Turn) -> Action:
        if len(turn.actions) == 1:
            return turn.actions[0]
        if should_stray(turn):
            return any_of(turn.rng, turn.actions)
        try:
            search = _Search(turn)
            while search.work < DEFAULT_WORK if self.iterations is None else search.count < self.iterations:
                search.iterate()
        except (ResampleError, IllegalAction):  # The second, if the options hang on a secret.
            return GreedyBot().choose(turn)
        return search.choice()


class _Node:
    """One information set. Its actions stand in the order in which they are first tried."""

    __slots__ = ("actions", "count", "doubted", "player", "squares", "total", "totals", "visits", "width")

    def __init__(
        self, player: str, actions: tuple[Action, ...], ratings: list[int] | None, rng: Random
    ) -> None:
        rated = list(zip(ratings or [0] * len(actions), actions, strict=True))
        shuffle(rng, rated)
        rated.sort(key=lambda pair: -pair[0])
        self.player = player
        self.width = len(actions) if ratings is None else 1
        """How many actions are in the running. With hints, lower-rated ones join as the visits grow."""
        self.actions = [action for _, action in rated]
        self.doubted = [rating < rated[0][0] for rating, _ in rated]
        self.visits = [0] * len(actions)
        self.totals = [0.0] * len(actions)
        self.count, self.total, self.squares = 0, 0.0, 0.0

    def select(self) -> int:
        """UCB1, scaled by the payoffs' own spread."""
        visits = self.visits[: self.width]
        if 0 in visits:
            return visits.index(0)
        mean = self.total / self.count
        spread = sqrt(max(self.squares / self.count - mean * mean, 1e-12))
        bonus = EXPLORATION * sqrt(_rough_log(self.count))
        bounds = [
            total / n + spread * (bonus - TRUST_IN_HINTS * doubted) / sqrt(n)
            for n, total, doubted in zip(visits, self.totals, self.doubted, strict=False)
        ]
        return bounds.index(max(bounds))

    def record(self, index: int, payoff: float) -> None:
        self.visits[index] += 1
        self.totals[index] += payoff
        self.count += 1
        self.total += payoff
        self.squares += payoff * payoff
        if self.width < len(self.actions) and self.width**5 <= self.count**2:
            self.width += 1


def _rough_log(count: int) -> float:
    fraction, exponent = frexp(count)
    return 0.7 * (exponent + 2 * fraction - 2)


class _Search:
    def __init__(self, turn: Turn) -> None:
        self._rng = turn.rng
        self._root = _Node(turn.player, turn.actions, turn.ratings, turn.rng)
        self._nodes: dict[Hashable, _Node] = {}
        self._imagination = Imagination(turn._game, turn.player)
        # Each action's nth visit meets the same deal and the same luck, so that few visits tell them apart.
        self._deals = [(self._new_deal(), next_seed(turn.rng))]
        self._payoffs: list[list[float]] = [[] for _ in turn.actions]
        self._playouts = Playouts(self._deals[0][0], turn.player)
        secrets = inspect(turn.rules).secret_cell_count(len(turn._game.players))
        self._deal_work, self._node_work = 6 + 2 * secrets, 2 + secrets // 8

    @property
    def count(self) -> int:
        return self._root.count

    @property
    def work(self) -> int:
        return self._playouts.work

    def iterate(self) -> None:
        root = self._root
        first = root.select()
        game, rng = self._deal(root.visits[first])
        game.apply(root.player, root.actions[first])
        path = {root: first} | self._descend(game, rng)
        payoffs = self._playouts.play(game, rng)
        for node, index in path.items():
            node.record(index, payoffs[node.player])
        if root.visits[first] <= KEPT_DEALS:
            self._payoffs[first].append(payoffs[root.player])

    def _new_deal(self) -> Game:
        return self._imagination.deal(next_seed(self._rng))

    def _deal(self, number: int) -> tuple[Game, Random]:
        self._playouts.work += self._node_work
        if number >= len(self._deals):
            self._playouts.work += self._deal_work
            if number >= KEPT_DEALS:
                return self._new_deal(), self._rng
            self._deals.append((self._new_deal(), next_seed(self._rng)))
        game, seed = self._deals[number]
        return game.copy(), Luck(seed)

    def _descend(self, game: Game, rng: Random) -> dict[_Node, int]:
        """Follow the tree until it has grown by one node, or comes round to a node again."""
        playouts, path = self._playouts, dict[_Node, int]()
        for step in range(DEEPEST):
            if playouts.is_finished(game):
                break
            player = playouts.mover(game, step)
            actions = game.actions(player)
            if len(actions) == 1:
                playouts.step(game, player, rng)
                continue
            playouts.work += self._node_work
            key = inspect(game).information_set(player)
            node = self._nodes.get(key)
            if node is None:
                node = self._nodes[key] = _Node(player, actions, playouts.ratings(game, player), self._rng)
            if node in path:
                break
            path[node] = index = node.select()
            game.apply(player, node.actions[index])
            if not node.count:
                break
        return path

    def choice(self) -> Action:
        """The most visited action, unless the hints doubt it and the playouts do not overrule them."""
        root = self._root
        tried = [index for index, visits in enumerate(root.visits) if visits]
        tried.sort(key=lambda index: (-root.visits[index], -root.totals[index]))
        best, favourite = tried[0], next(index for index in tried if not root.doubted[index])
        gains = [a - b for a, b in zip(self._payoffs[best], self._payoffs[favourite], strict=False)]
        return root.actions[best if _is_clearly_positive(gains) else favourite]


def _is_clearly_positive(gains: list[float]) -> bool:
    if len(gains) < FEWEST_PAIRS:
        return False
    total = squares = 0.0
    for gain in gains:  # `sum` rounds in other ways in other Pythons.
        total += gain
        squares += gain * gain
    mean = total / len(gains)
    variance = (squares - total * mean) / (len(gains) - 1)
    return mean > EVIDENCE * sqrt(max(variance, 0) / len(gains))
