"""Carries out the steps of one scenario."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

from attrs import frozen

from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import ASKED, BLOCK, PARTS, Frame, FunctionId, StepInfo
from shogun_rules.engine import events, questions
from shogun_rules.engine.actions import spelled
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.machine import Machine
from shogun_rules.errors import Refusal
from shogun_rules.syntax.source import Position
from shogun_rules.words import listed

MAX_DECISIONS = 100_000
"""In one scenario."""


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
    """Chance is manual, so that it can be forced. What is not forced is seeded by the scenario's name."""

    def __init__(self, machine: Machine, name: str) -> None:
        self.machine = machine
        self.s = machine.fresh(None)
        self.rng = Random(name)
        self.decisions = 0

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

    # One method for each kind of step.

    def _needs(self, step: StepInfo, holds: bool) -> None:
        if not holds:
            raise _Unmet("the components do not serve this")

    def _run_rule(self, step: StepInfo, *frame: Any) -> None:
        self.s[PARTS] = self.s[BLOCK] = None
        self.machine.run(self.s, frame)

    def _settle(self, step: StepInfo) -> None:
        while due := self._chance_due():
            self._answer(CHANCE_SEAT, due, self.rng.choice(due.outcomes(self.s)))

    def _finished(self, step: StepInfo) -> None:
        self._settle(step)
        if waiting := self.machine.to_act(self.s):
            raise _Unmet(f"this rule has no result yet: it waits for {listed(waiting)}")

    def _plays(self, step: StepInfo, seat: int, *arguments: Any) -> None:
        sentence, verdict = self._judge(step, seat, arguments)
        if isinstance(verdict, Refusal):
            raise _Unmet(f"{sentence.format('cannot play')}: {verdict}")
        self._answer(seat, verdict[0][1], verdict[1])

    def _chance(self, step: StepInfo, *values: Any) -> None:
        for value, type_ in zip(values, step.types, strict=True):
            for item in value if type_.collection else [value]:
                name, due = self.machine.wording.json(item, type_.items.or_none), self._chance_due()
                if due is None:
                    raise _Unmet(f"no roll or draw is due to give {name}")
                possible = {
                    a.arguments[0]: a.id for a in questions.outcomes(self.machine, self.s, self.s[ASKED])
                }
                if name not in possible:
                    raise _Unmet(f"{name} cannot come up at {self.machine.program.events[due.site].line.at}")
                self._answer(CHANCE_SEAT, due, possible[name])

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
