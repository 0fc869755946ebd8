"""Plays one game on both engines at once, and finds the first step at which they differ."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from random import Random
from typing import NamedTuple, TypeVar

from shogun_rules.checker.types import shape_of
from shogun_rules.compiler.program import ENDING, FUEL
from shogun_rules.engine.api import Game, inspect
from shogun_rules.engine.faults import RunTimeFault
from shogun_rules.native.api import NativeRules
from shogun_rules.native.encoding import decoded
from shogun_rules.native.protocol import Command, Status, Step

T = TypeVar("T")

_EXPIRY_CHANCE = 0.02


class Mismatch(AssertionError):
    """The engines disagree."""


class Agreement(NamedTuple):
    """How far the engines went together, and how that ended."""

    decisions: int
    status: Status


class _Ended(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


def play_in_lockstep(native: NativeRules, players: int, seed: int, most_decisions: int = 10**9) -> Agreement:
    """Compares the legal actions, the state, the steps counted, breaches and faults. Raises `Mismatch`."""
    with native._machine(players, stop := ctypes.c_int(0)) as machine:
        pair = _Pair(native, machine, stop)
        try:
            pair.play(players, seed, most_decisions)
        except _Ended as ended:
            return Agreement(pair.decisions, ended.status)
    return Agreement(pair.decisions, Status.CUT_SHORT)


class _Pair:
    def __init__(self, native: NativeRules, machine: ctypes.c_void_p, stop: ctypes.c_int) -> None:
        self._native, self._machine, self._stop = native, machine, stop
        self._covered = (ctypes.c_int64 * len(native.branches))()
        self._step = Step()
        self.decisions = 0

    def play(self, players: int, seed: int, most_decisions: int) -> None:
        rng, rules = Random(seed), self._native.rules
        game = self._both(lambda: rules.new_game(players, seed), Command.START, argument=seed)
        while self.decisions < most_decisions:
            self._compare(game)
            if game.over:
                raise _Ended(Status.FINISHED)
            self._advance(game, rng)
            self.decisions += 1

    def _advance(self, game: Game, rng: Random) -> None:
        if game.time_limit is not None and rng.random() < _EXPIRY_CHANCE:
            self._both(game.expire, Command.EXPIRE)
            return
        player = rng.choice(game.to_act)
        number = game.players.index(player)
        actions = self._both(lambda: game.actions(player), Command.LIST, number)
        self._require("the legal actions", [action.id for action in actions], self._result())
        action = rng.choice(actions)
        self._both(lambda: game.apply(player, action), Command.APPLY, number, action.id)

    def _native_step(self, command: Command, player: int = 0, argument: int = 0) -> Status:
        self._step = Step(command, player, argument)
        return Status(
            self._native._library.machine_step(self._machine, ctypes.byref(self._step), self._covered)
        )

    def _both(self, in_python: Callable[[], T], command: Command, player: int = 0, argument: int = 0) -> T:
        status = self._native_step(command, player, argument)
        if status is Status.DEFERRED:
            raise _Ended(status)
        native_fault = self._native.place_of(self._step.line) if status is Status.FAULT else None
        try:
            result = in_python()
        except RunTimeFault as fault:
            self._require(f"the place of the fault '{fault.message}'", fault.trail[0].at, native_fault)
            raise _Ended(Status.FAULT) from None
        self._require("the place of a fault", None, native_fault)
        return result

    def _result(self) -> list[int]:
        count = ctypes.c_int32.from_address(self._step.result).value
        return list((ctypes.c_int64 * count).from_address(self._step.result + 8))

    def _compare(self, game: Game) -> None:
        s, step = game._state, self._step
        self._require("the steps left", s[FUEL], step.fuel)
        self._require("the round", game.round, step.round)
        bits = {player: 1 << number for number, player in enumerate(game.players)}
        self._require("who is to act", sum(bits[player] for player in game.to_act), step.to_act)
        self._require(
            "the winners",
            sum(bits[game._machine.names[seat]] for seat in s[ENDING].winners) if game.over else -1,
            step.winners,
        )
        self._native_step(Command.READ)
        numbers = iter(self._result())
        for variable in game._machine.program.variables:
            shape = shape_of(variable.type)
            cells = [decoded(numbers, shape) for _ in range(variable.cell_count)]
            self._require(
                variable.name, s[variable.first_slot : variable.first_slot + variable.cell_count], cells
            )
        status = self._native_step(Command.AUDIT)
        try:
            is_sound = not inspect(game).breaches()
        except RunTimeFault:
            is_sound = False
        if status is not Status.DEFERRED:
            self._require("whether all is kept", is_sound, status is Status.FINISHED)

    def _require(self, what: str, in_python: object, in_c: object) -> None:
        if in_python != in_c:
            raise Mismatch(
                f"after {self.decisions} decisions, {what} is "
                f"{in_python!r:.300} in Python and {in_c!r:.300} in C"
            )
