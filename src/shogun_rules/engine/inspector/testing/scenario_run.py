"""Carries out the steps of one scenario."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from attrs import frozen

from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import (
    ASKED,
    BLOCK,
    PARTS,
    PHASE,
    ROUND,
    Frame,
    FunctionId,
    ScenarioInfo,
    StepInfo,
)
from shogun_rules.engine import events, questions
from shogun_rules.engine.actions import spelled
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.inspector.testing.novelties import Novelties
from shogun_rules.engine.machine import Asked, Machine, copied
from shogun_rules.engine.wording import Json
from shogun_rules.errors import Refusal
from shogun_rules.syntax.source import Position
from shogun_rules.words import listed

MAX_DECISIONS = 100_000
"""In one scenario."""
_MOST_IDLE_STEPS = 100
"""Taken in a row for players whom the scenario does not have act."""


@frozen
class Stop:
    """The step at which a scenario stops short, and why."""

    at: Position
    message: str
    skipped: bool
    """Whether that step is a `needs`, so that the scenario does not apply."""


class _Unmet(Exception):
    """A step cannot be taken, or what it expects is not so."""


class ScenarioRun:
    """Chance is manual, so that it can be forced. What is not forced is seeded by the scenario's name.

    A scenario passes over what later variants put in its way: it declines their optional questions, and lets
    other players take their turns until the one that it names is asked.
    """

    def __init__(self, machine: Machine, scenario: ScenarioInfo, novelties: Novelties, attempt: int) -> None:
        """Each `attempt` has other luck in the rolls and draws that later variants add."""
        self.machine = machine
        self.s = machine.fresh(None)
        self.rng = Random(scenario.name)
        self.decisions = 0
        self.met_new_chance = False
        self._at = scenario.at
        self._novelties = novelties
        self._new_luck = Random(f"{scenario.name} {attempt}")

    def run(self, function: FunctionId) -> Stop | None:
        machine = self.machine
        handlers: dict[StepKind, Callable[..., None]] = {
            StepKind.NEEDS: self._needs,
            StepKind.RUN: self._run_rule,
            StepKind.FINISHED: self._finished,
            StepKind.SETTLE: self._settle,
            StepKind.PLAYS: self._plays,
            StepKind.CHANCE: self._chance,
            StepKind.EXPIRE: self._expire,
            StepKind.PLAY_ONCE: self._play_once,
            StepKind.PLAY_ON: self._play_on,
            StepKind.HOLDS: self._holds,
            StepKind.CAN_PLAY: self._can_play,
            StepKind.SEES: self._sees,
            StepKind.SEES_SIZE: self._sees,
            StepKind.TOLD: self._told,
        }
        with machine.running(self.s):
            for count, (index, values) in enumerate(machine.functions[function](self.s)):
                step = machine.program.steps[index]
                if count > 10 * MAX_DECISIONS:
                    return Stop(step.at, "the scenario does not come to an end", skipped=False)
                try:
                    handlers[step.kind](step, *values)
                except _Unmet as unmet:
                    return Stop(step.at, str(unmet), skipped=step.kind is StepKind.NEEDS)
        return None

    def _chance_due(self) -> Pending | None:
        asked = self.s[ASKED]
        return asked[1] if asked and asked[0] == CHANCE_SEAT else None

    def _answer(self, seat: int, frame: Frame, action: int) -> None:
        self.decisions += 1
        if self.decisions > MAX_DECISIONS:
            raise _Unmet(f"this did not happen within {MAX_DECISIONS:,} decisions")
        self.machine.answer(self.s, seat, frame, action)

    def _refresh(self) -> None:
        """The scenario may have changed the state since the options were listed."""
        s = self.s
        if s[PARTS]:
            s[ASKED] = None
        elif s[ASKED] and not self._chance_due():
            s[ASKED] = (*s[ASKED][:2], self.machine.options(s, s[ASKED][1]))

    def _judge(self, step: StepInfo, seat: int, arguments: tuple[Any, ...]) -> tuple[str, Any]:
        self._refresh()
        shown = map(self.machine.wording.json, arguments, step.types[1:])
        text = " ".join([step.name, *map(spelled, shown)])
        return f"{self.machine.names[seat]} {{}} '{text}'", questions.judge(
            self.machine, self.s, self.machine.names[seat], text
        )

    def _words(self, value: Any, type_: Type) -> str:
        return "none" if value is None else self.machine.wording.words(value, type_)

    # Passing over what later variants have added.

    def _is_new_chance(self, due: Pending) -> bool:
        return self._novelties.is_later(self.machine.program.events[due.site].line.at, self._at)

    def _let_chance_decide(self, due: Pending) -> None:
        is_new = self._is_new_chance(due)
        self.met_new_chance |= is_new
        self._answer(CHANCE_SEAT, due, (self._new_luck if is_new else self.rng).choice(due.outcomes(self.s)))

    def _questions(self) -> Iterator[Asked]:
        for player in self.machine.to_act(self.s):
            self._refresh()
            if asked := self.machine.asked(self.s, self.machine.seat(player)):
                yield asked

    def _place(self, frame: Frame) -> Position:
        return self.machine.program.points[frame[0]].line.at

    def _ways_to_decline(self, frame: Frame, legal: list[int]) -> list[int]:
        names = self._novelties.ways_to_decline(self._place(frame))
        return [action for action in legal if self.machine.catalogue.family(action).name in names]

    def _declined_a_new_question(self) -> bool:
        frames = [*self.s[PARTS].values()] if self.s[PARTS] else [self.s[ASKED][1]] if self.s[ASKED] else []
        if any(self._novelties.is_new_question(self._place(frame), self._at) for frame in frames):
            for seat, frame, legal in self._questions():
                is_new = self._novelties.is_new_question(self._place(frame), self._at)
                if is_new and (ways := self._ways_to_decline(frame, legal)):
                    self._answer(seat, frame, ways[0])
                    return True
        return False

    def _wait_for_turn(self, step: StepInfo, seat: int) -> None:
        """Have those who are asked first do as little as they can, if that leads to this seat's turn."""
        machine, player = self.machine, self.machine.names[seat]
        if not self._novelties.has_later_variants(self._at) or player in machine.to_act(self.s):
            return
        before, moment = copied(self.s), (self.s[ROUND], self.s[PHASE])
        for _ in range(_MOST_IDLE_STEPS):
            asked = next(self._questions(), None)
            if not (asked and asked[2]) or (self.s[ROUND], self.s[PHASE]) != moment:
                break
            other, frame, legal = asked
            if other == seat:
                return
            self._answer(other, frame, self._new_luck.choice(self._ways_to_decline(frame, legal) or legal))
            self._settle(step)
        self.s[:] = before

    # One method for each kind of step.

    def _needs(self, step: StepInfo, holds: bool) -> None:
        if not holds:
            raise _Unmet("the components do not serve this")

    def _run_rule(self, step: StepInfo, *frame: Any) -> None:
        self.s[PARTS] = self.s[BLOCK] = None
        self.machine.run(self.s, frame)

    def _settle(self, step: StepInfo) -> None:
        while (due := self._chance_due()) or self._declined_a_new_question():
            if due:
                self._let_chance_decide(due)

    def _finished(self, step: StepInfo) -> None:
        self._settle(step)
        if waiting := self.machine.to_act(self.s):
            raise _Unmet(f"this rule has no result yet: it waits for {listed(waiting)}")

    def _plays(self, step: StepInfo, seat: int, *arguments: Any) -> None:
        self._wait_for_turn(step, seat)
        sentence, verdict = self._judge(step, seat, arguments)
        if isinstance(verdict, Refusal):
            raise _Unmet(f"{sentence.format('cannot play')}: {verdict}")
        self._answer(seat, verdict[0][1], verdict[1])

    def _chance(self, step: StepInfo, *values: Any) -> None:
        for value, type_ in zip(values, step.types, strict=True):
            for item in value if type_.collection else [value]:
                self._force(self.machine.wording.json(item, type_.items.or_none))

    def _force(self, name: Json) -> None:
        while (due := self._chance_due()) or self._declined_a_new_question():
            if due:
                outcomes = questions.outcomes(self.machine, self.s, self.s[ASKED])
                if wanted := [outcome.id for outcome in outcomes if outcome.arguments[0] == name]:
                    return self._answer(CHANCE_SEAT, due, wanted[0])
                if not self._is_new_chance(due):
                    raise _Unmet(f"{name} cannot come up at {self.machine.program.events[due.site].line.at}")
                self._let_chance_decide(due)
        raise _Unmet(f"no roll or draw is due to give {name}")

    def _expire(self, step: StepInfo) -> None:
        if self.s[BLOCK] is None or self.s[BLOCK].seconds is None:
            raise _Unmet("no time limit is running")
        self.machine.expire(self.s)

    def _play_once(self, step: StepInfo) -> None:
        self._refresh()
        waiting = self.machine.to_act(self.s)
        asked = waiting and self.machine.asked(self.s, self.machine.seat(self.rng.choice(waiting)))
        if not (asked and asked[2]):
            raise _Unmet("play ended before this happened")
        self._answer(asked[0], asked[1], self.rng.choice(asked[2]))
        self._settle(step)

    def _play_on(self, step: StepInfo) -> None:
        while self.machine.to_act(self.s):
            self._play_once(step)

    def _holds(self, step: StepInfo, holds: bool, *sides: Any) -> None:
        if not holds:
            words = [self._words(side, type_) for side, type_ in zip(sides, step.types[1:], strict=True)]
            found = f": the left side is {words[0]}, and the right side is {words[1]}" if words else ""
            raise _Unmet(f"expected {step.text}{found}")

    def _can_play(self, step: StepInfo, seat: int, *arguments: Any) -> None:
        if step.expected or step.because:
            self._wait_for_turn(step, seat)
        sentence, verdict = self._judge(step, seat, arguments)
        if not isinstance(verdict, Refusal):
            if not step.expected:
                raise _Unmet(f"expected a refusal, but {sentence.format('can play')}")
        elif step.expected:
            raise _Unmet(f"{sentence.format('cannot play')}: {verdict}")
        elif step.because and verdict.condition != step.because:
            raise _Unmet(f"{sentence.format('cannot play')}, but not because of '{step.because}': {verdict}")

    def _sees(self, step: StepInfo, seat: int | None, slot: int) -> None:
        cell = self.machine.cells.at.get(slot)
        if cell is None:
            raise _Unmet("this state is not in play")
        mask = self.machine.cells.masks(self.s, cell)[step.kind is StepKind.SEES_SIZE]
        if bool(mask & self.machine.viewer(seat)) != step.expected:
            truth = "hidden from" if step.expected else "seen by"
            raise _Unmet(f"expected {step.text}, but {cell.name} is {truth} them")

    def _told(self, step: StepInfo, seat: int | None) -> None:
        entries, _ = events.read(self.machine, History(Origin(None)), self.s, seat, events.Cursor())
        if any(events.told(self.machine, entry).kind == step.name for entry in entries) != step.expected:
            raise _Unmet(f"expected {step.text}")
