"""`endless_gain`: a pump.

That is a short run of one player's steps that comes back to the same decision with more of something and less
of nothing, and can be run again and again.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from shogun_rules.engine.api import Action, Decision, Game, Rules, inspect
from shogun_rules.engine.inspector.testing import GameTester, Holding
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import RulesError
from shogun_rules.syntax import tree
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.playtest.observations import Recorded
from shogun_rules.words import listed

REPEATS = 12
"""A run that can be made so often in a row, gaining each time, is taken to have no limit."""
LONGEST_RUN = 5
_WORK_FOR_A_GAME = 8
"""Steps that may be tried, for each game of the search."""
_MOST_WORK = 16_000
_WORK_AT_A_POSITION = 80
_ARGUMENTS_TRIED = 4
_MOST_GAMES = 10


class Pump(NamedTuple):
    seed: int
    player: str
    run: tuple[Action, ...]
    gains: Counter[Holding]
    """Of one run."""
    start: Game
    end: Game
    """After `REPEATS` runs."""


def endless_gains(study: Study) -> Iterator[Concern]:
    edit, seen = study.edit, study.seen
    if edit.has_base and not edit.effective:
        return
    aims = {name.partition(" ")[0].rpartition(".")[2]: at for name, at in reversed(study.search.aims.items())}
    keys = [a.id for a in study.rules.actions if a.name in aims] + [p for p in seen.times if edit.wrote(p.at)]
    games = dict.fromkeys(seen.examples[key] for key in (*keys, *seen.examples) if key in seen.examples)
    # A tally that the edit keeps, such as how often something was done, is no gain.
    added = {change.name for change in edit.effective if (change.kind, change.verb) == ("state", "added")}
    # Nor is the rules' own bookkeeping, such as a count of tries that has a limit.
    private = {state.name.text for state in edit.rules.all(tree.State) if state.private}
    worth = inspect(study.rules).variables.keys() - added - private
    finder = _Finder(aims, worth, min(_MOST_WORK, _WORK_FOR_A_GAME * seen.games))
    for pump in finder.pumps(study.rules, list(games)[:_MOST_GAMES]):
        names = [action.name for action in pump.run]
        if not _is_in_base(study, pump):
            places = [aims[name] for name in names if name in aims]
            decision = inspect(pump.start).question(pump.player).decision
            yield _concern(
                pump, str(min(places) if places else edit.main_line() if edit.has_base else decision.at)
            )
            return


def _is_in_base(study: Study, pump: Pump) -> bool:
    names, base = {action.name for action in pump.run}, study.base
    if base is None or not names <= {action.name for action in base.actions}:
        return False
    seen = study.base_play.observations
    games = dict.fromkeys(
        seen.examples[a.id] for a in base.actions if a.name in names and a.id in seen.examples
    )
    found = _Finder(names, inspect(base).variables, _MOST_WORK // 4).pumps(base, list(games)[:_MOST_GAMES])
    return any({action.name for action in other.run} == names for other in found)


class _Finder:
    """`aims` names the actions to try first, and `worth` the state in which a gain counts."""

    def __init__(self, aims: Container[str], worth: Container[str], work: int) -> None:
        self._aims = aims
        self._worth = worth
        self._work = work
        self._rng = Random(0)
        self._met: Counter[tuple[Decision, frozenset[str]]] = Counter()

    def pumps(self, rules: Rules, games: Iterable[Recorded]) -> Iterator[Pump]:
        for recorded in games:
            game = rules.new_game(recorded.players, recorded.seed)
            for step in recorded.inputs(rules):
                if self._work <= 0:
                    return
                if step.player in game.players and self._is_worth_a_look(game, step.player):
                    with suppress(RulesError):  # A fault is for the playtest to find.
                        if pump := self._pump_at(game.copy(), step.player, recorded.seed):
                            yield pump
                step.give_to(game)

    def _is_worth_a_look(self, game: Game, player: str) -> bool:
        """Each menu is searched the first few times that it comes up, and then ever more rarely."""
        names = frozenset(action.name for action in game.actions(player))
        menu = inspect(game).question(player).decision, names
        self._met[menu] += 1
        eagerness = 4 if any(name in self._aims for name in names) else 0.3
        return self._met[menu] == 1 or self._rng.random() * self._met[menu] < eagerness

    def _pump_at(self, start: Game, player: str, seed: int) -> Pump | None:
        """A search by breadth, so that the run is short."""
        decision, held = inspect(start).question(player).decision, GameTester(start).holdings(player)
        frontier: deque[tuple[Game, tuple[Action, ...]]] = deque([(start, ())])
        last = max(0, self._work - _WORK_AT_A_POSITION)
        while frontier and self._work > last:
            position, steps = frontier.popleft()
            for action in self._some_actions(position, player):
                self._work -= 1
                (game := position.copy()).apply(player, action)
                if player not in game.to_act or game.round != start.round:
                    continue
                run = (*steps, action)
                if inspect(game).question(player).decision is decision:
                    gains = self._gains(held, GameTester(game).holdings(player))
                    if gains and (end := self._repeated(game.copy(), player, run, decision)):
                        return Pump(seed, player, run, gains, start, end)
                if len(run) < LONGEST_RUN:
                    is_aimed = len(run) < 3 and all(each.name in self._aims for each in run)
                    frontier.insert(len(frontier) // 4 if is_aimed else len(frontier), (game, run))
        return None

    def _some_actions(self, game: Game, player: str) -> list[Action]:
        actions, taken = list(game.actions(player)), Counter[str]()
        self._rng.shuffle(actions)
        kept = []
        for action in sorted(actions, key=lambda action: action.name not in self._aims):
            taken[action.name] += 1
            if taken[action.name] <= (_ARGUMENTS_TRIED if action.name in self._aims else 1):
                kept.append(action)
        return kept

    def _gains(self, before: Counter[Holding], after: Counter[Holding]) -> Counter[Holding]:
        """Empty if anything is lost."""
        if before - after:
            return Counter()
        return Counter(
            {held: more for held, more in (after - before).items() if held.variable in self._worth}
        )

    def _repeated(self, game: Game, player: str, run: Sequence[Action], decision: Decision) -> Game | None:
        round_ = game.round
        for _ in range(REPEATS - 1):
            held = GameTester(game).holdings(player)
            for action in run:
                self._work -= 1
                legal = game.actions(player)
                alike = (
                    [action] if action in legal else [other for other in legal if other.name == action.name]
                )
                if not alike:
                    return None
                game.apply(player, alike[0])
                if player not in game.to_act or game.round != round_:
                    return None
            is_back = inspect(game).question(player).decision is decision
            if not (is_back and self._gains(held, GameTester(game).holdings(player))):
                return None
        return game


def _concern(pump: Pump, source: str) -> Concern:
    gains: Counter[str] = Counter()
    for held, more in pump.gains.items():
        gains[held.variable] += more
    run, gained = ", then ".join(f"'{a}'" for a in pump.run), [f"{n} '{name}'" for name, n in gains.items()]
    message = (
        f"A player can take {run} again and again, and gains {listed(gained)} each time at no cost. "
        f"In round {pump.start.round} of one game, {pump.player} did so {REPEATS} times in a row."
    )
    evidence = {
        "player": pump.player,
        "run": list(map(str, pump.run)),
        "gains": dict(gains),
        "players": len(pump.end.players),
        "seed": str(pump.seed),
        "inputs": [list(step) for step in inspect(pump.end).history.inputs()],
    }
    return Concern("endless_gain", message, source, evidence, saves.dumps(pump.end))
