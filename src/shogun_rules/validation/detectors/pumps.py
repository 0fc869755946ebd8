"""The search for a pump.

That is a run of steps that comes back to the same decision with more of something and less of nothing, and
can be made again and again.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, product
from operator import eq
from random import Random
from typing import NamedTuple

import numpy as np
from attrs import evolve

from shogun_rules.engine.api import Action, Decision, Game, Rules, inspect
from shogun_rules.engine.inspector.testing import Comparison, GameTester, Holding
from shogun_rules.errors import RulesError
from shogun_rules.lab.restricted import SURE
from shogun_rules.validation.playtest.observations import Recorded

REPEATS = 12
"""A run that can be made so often in a row, gaining each time, is taken to have no limit."""
LONGEST_RUN = 5
"""Of those that are tried step by step. A mix of trades may be longer."""
_GAMBLES = (100, 200, 400)
"""After so many repeats, a run with luck in it is judged by its average."""
_TRIES_OF_A_GAMBLE = 2
_WORK_AT_A_POSITION = 80
_ARGUMENTS_TRIED = 4
_MOST_TRADES, _MOST_TRADES_OF_THE_BASE = 12, 4
_MOST_TIMES_IN_A_MIX = {2: 10, 3: 5}
"""By the number of trades that are mixed, how often each may be made."""
_MIXES_TRIED = 3


class Step(NamedTuple):
    player: str
    action: Action


Run = tuple[Step, ...]
Net = Mapping[Holding, float]
"""What a run adds to each holding that it changes."""


class Pump(NamedTuple):
    seed: int
    run: Run
    gains: Net
    """Of one run; for a gamble, on average."""
    repeats: int
    start: Game
    end: Game

    @property
    def is_gamble(self) -> bool:
        return self.repeats != REPEATS


class PumpFinder:
    """`aims` names the actions to try first, and `worth` the state in which a gain counts.

    The `shared` state counts as each player's, although it has no player as an index.
    """

    def __init__(
        self, aims: Collection[str], worth: Container[str], shared: Container[str], work: int
    ) -> None:
        self._aims = aims
        self._worth = worth
        self._shared = shared
        self._work = work
        self._rng = Random(0)
        self._met: Counter[tuple[Decision | None, frozenset[str]]] = Counter()
        self._gambles: Counter[tuple[Action, ...]] = Counter()
        self._markets: defaultdict[tuple[Decision | None, str], _Market] = defaultdict(lambda: _Market(worth))

    def pumps(self, rules: Rules, games: Iterable[Recorded]) -> Iterator[Pump]:
        for recorded in games:
            game = rules.new_game(recorded.players, recorded.seed)
            with suppress(RulesError):  # A fault is for the playtest to find.
                for step in recorded.inputs(rules):
                    if self._work <= 0:
                        return
                    if step.player in game.players and self._is_worth_a_look(game, step.player):
                        with suppress(RulesError):
                            if pump := self._pump_at(game.copy(), step.player, recorded.seed):
                                yield pump
                    step.give_to(game)

    def _is_worth_a_look(self, game: Game, player: str) -> bool:
        """Each menu is searched the first few times that it comes up, and then ever more rarely."""
        names = frozenset(action.name for action in game.actions(player))
        menu = _decision(game, player), names
        self._met[menu] += 1
        eagerness = 4 if any(name in self._aims for name in names) else 0.3
        return self._met[menu] == 1 or self._rng.random() * self._met[menu] < eagerness

    def _pump_at(self, start: Game, player: str, seed: int) -> Pump | None:
        market = self._markets[_decision(start, player), player]
        for run, end, is_first_return in self._returns(start, player):
            net, is_aimed = self._net(start, end, run), self._is_aimed(run)
            if len(_players(run)) > 1:
                pump = self._repeated(start, run + _mirrored(run), seed) if self._has_gain(net) else None
            else:
                pump = self._repeated(start, run, seed) if self._is_pure_gain(net) else None
                if is_first_return and is_aimed and not pump and Comparison(start, end).second_shows_more():
                    pump = self._gambled(start, run, seed)
                if is_first_return and (is_aimed or self._has_gain(net)):
                    market.note(run, net, is_aimed)
            if pump:
                return pump
        if market.aimed and not market.mixes():
            self._stock_up(start, player, market)
        for mix in market.mixes():
            if (run := self._in_order(start, mix)) and (pump := self._repeated(start, run, seed)):
                return pump
        return None

    def _stock_up(self, start: Game, player: str, market: _Market) -> None:
        """Make one trade many times, to learn of those that take a large amount."""
        game, trade = start.copy(), self._rng.choice(market.aimed)
        for _ in range(_MOST_TIMES_IN_A_MIX[2]):
            if self._once_more(after := game.copy(), trade) is None:
                break
            game = after
        for action in self._some_actions(game, player):
            run = (Step(player, action),)
            if self._is_aimed(run) and (net := self._once_more(game.copy(), run)):
                market.note(run, net, True)

    def _returns(self, start: Game, player: str) -> Iterator[tuple[Run, Game, bool]]:
        """The runs that come back, with where each ends and whether it has not been back before.

        It is a search by breadth, so that the short ones come first.
        """
        frontier: deque[tuple[Game, Run, bool]] = deque([(start, (), True)])
        work = _WORK_AT_A_POSITION
        while frontier and min(work, self._work) > 0:
            position, steps, is_away = frontier.popleft()
            for step in self._next_steps(position, player, steps):
                work, run = work - 1, (*steps, step)
                if not self._played(game := position.copy(), [step]) or player not in game.to_act:
                    continue
                is_back = all(_decision(game, each) is _decision(start, player) for each in _players(run))
                if is_back:
                    yield run, game, is_away
                if len(run) < LONGEST_RUN:
                    # What bears on the edit jumps the queue.
                    is_urgent = len(run) < 3 and all(each.action.name in self._aims for each in run)
                    place = len(frontier) // 4 if is_urgent else len(frontier)
                    frontier.insert(place, (game, run, is_away and not is_back))

    def _next_steps(self, game: Game, player: str, steps: Run) -> Iterator[Step]:
        """In a negotiation, one other player may join in, with an action that bears on the edit."""
        if steps and len(_players(steps)) == 1 and inspect(game).block_kind == "negotiate":
            named = {str(argument) for step in steps for argument in step.action.arguments}
            for other in (other for other in game.to_act if other != player and other in named):
                yield from (Step(other, a) for a in self._some_actions(game, other) if a.name in self._aims)
        yield from (Step(player, action) for action in self._some_actions(game, player))

    def _some_actions(self, game: Game, player: str) -> list[Action]:
        actions, taken = list(game.actions(player)), Counter[str]()
        self._rng.shuffle(actions)
        kept = []
        for action in sorted(actions, key=lambda action: action.name not in self._aims):
            taken[action.name] += 1
            if taken[action.name] <= (_ARGUMENTS_TRIED if action.name in self._aims else 1):
                kept.append(action)
        return kept

    def _played(self, game: Game, run: Iterable[Step]) -> bool:
        """Take each step, or the nearest to it that is legal. False if the turn or the round ends."""
        round_ = game.round
        for player, wanted in run:
            self._work -= 1
            alike = [action for action in game.actions(player) if action.name == wanted.name]
            if not alike:
                return False
            game.apply(player, max(alike, key=lambda a: sum(map(eq, a.arguments, wanted.arguments))))
            if player not in game.to_act or game.round != round_:
                return False
        return True

    def _once_more(self, game: Game, run: Run) -> Net | None:
        before, player = game.copy(), run[0].player
        is_back = self._played(game, run) and _decision(game, player) is _decision(before, player)
        return self._net(before, game, run) if is_back else None

    def _repeated(self, start: Game, run: Run, seed: int) -> Pump | None:
        game, gains = start.copy(), []
        for _ in range(REPEATS):
            if not ((net := self._once_more(game, run)) and self._is_pure_gain(net)):
                return None
            gains.append(net)
        return Pump(seed, run, self._of_worth(gains[0]), REPEATS, start, game)

    def _gambled(self, start: Game, run: Run, seed: int) -> Pump | None:
        """A run that may lose, but surely gains on average."""
        actions = tuple(step.action for step in run)
        if self._gambles[actions] >= _TRIES_OF_A_GAMBLE:
            return None
        game, nets = start.copy(), list[Net]()
        while len(nets) < _GAMBLES[-1] and (net := self._once_more(game, run)) is not None:
            nets.append(net)
            if len(nets) in _GAMBLES:
                self._gambles[actions] += 1
                columns = {held: np.array([each.get(held, 0) for each in nets]) for n in nets for held in n}
                mean = {held: float(column.mean()) for held, column in columns.items() if column.sum()}
                sure = {h: m for h, m in mean.items() if m > SURE * columns[h].std() / len(nets) ** 0.5}
                if not self._is_pure_gain(mean):
                    break
                if self._has_gain(sure):
                    return Pump(seed, run, self._of_worth(sure), len(nets), start, game)
        return None

    def _in_order(self, start: Game, trades: Sequence[Run]) -> Run:
        """The trades in an order in which they can be made, or none."""
        game, owed, run = start, list(trades), list[Step]()
        while owed:
            for trade in dict.fromkeys(owed):
                if self._once_more(after := game.copy(), trade) is not None:
                    game = after
                    owed.remove(trade)
                    run += trade
                    break
            else:
                return ()
        return tuple(run)

    def _net(self, before: Game, after: Game, run: Run) -> Net:
        net: dict[Holding, float] = {}
        for player in _players(run):
            held = GameTester(after).holdings(player, self._shared)
            held.subtract(GameTester(before).holdings(player, self._shared))
            net |= {holding: more for holding, more in held.items() if more}
        return net

    def _of_worth(self, net: Net) -> Net:
        return {held: more for held, more in net.items() if more > 0 and held.variable in self._worth}

    def _has_gain(self, net: Net) -> bool:
        return bool(self._of_worth(net))

    def _is_pure_gain(self, net: Net) -> bool:
        return self._has_gain(net) and min(net.values()) > 0

    def _is_aimed(self, run: Run) -> bool:
        return not self._aims or any(step.action.name in self._aims for step in run)


class _Market:
    """The trades that one player has had at one decision. A trade is a run that comes back once."""

    def __init__(self, worth: Container[str]) -> None:
        self._worth = worth
        self._trades: dict[frozenset[tuple[Holding, float]], Run] = {}
        self.aimed: list[Run] = []
        """Those that bear on the edit."""
        self._mixes: list[list[Run]] | None = []

    def note(self, run: Run, net: Net, is_aimed: bool) -> None:
        others = len(self._trades) - len(self.aimed)
        has_room = len(self.aimed) < _MOST_TRADES if is_aimed else others < _MOST_TRADES_OF_THE_BASE
        if (
            net
            and has_room
            and run not in self._trades.values()
            and frozenset(net.items()) not in self._trades
        ):
            self._trades[frozenset(net.items())], self._mixes = run, None
            self.aimed += [run] * is_aimed

    def mixes(self) -> list[list[Run]]:
        """The shortest few lists of trades that, taken together, gain something and lose nothing."""
        if self._mixes is None:
            self._mixes = sorted(self._gainful(), key=len)[:_MIXES_TRIED] if self.aimed else []
        return self._mixes

    def _gainful(self) -> Iterator[list[Run]]:
        runs, nets = list(self._trades.values()), list(map(dict, self._trades))
        holdings = list({held for net in nets for held in net})
        table = np.array([[net.get(held, 0) for held in holdings] for net in nets])
        counts = [held.variable in self._worth for held in holdings]
        for size, most in _MOST_TIMES_IN_A_MIX.items():
            times = np.array(sorted(product(range(1, most + 1), repeat=size), key=sum))
            for chosen in combinations(range(len(runs)), size):
                totals = times @ table[list(chosen)]
                gainful = np.flatnonzero((totals >= 0).all(axis=1) & (totals[:, counts] > 0).any(axis=1))
                if len(gainful) and any(runs[n] in self.aimed for n in chosen):
                    yield [
                        runs[n]
                        for n, often in zip(chosen, times[gainful[0]], strict=True)
                        for _ in range(often)
                    ]


def _decision(game: Game, player: str) -> Decision | None:
    return inspect(game).question(player).decision if player in game.to_act else None


def _players(run: Run) -> list[str]:
    return list(dict.fromkeys(step.player for step in run))


def _mirrored(run: Run) -> Run:
    """The same with its two players' parts swapped, which hands back what has changed hands."""
    one, other = _players(run)
    swap: dict[object, str] = {one: other, other: one}
    return tuple(
        Step(swap[player], evolve(action, arguments=tuple(swap.get(a, a) for a in action.arguments)))
        for player, action in run
    )
