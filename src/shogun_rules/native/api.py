"""All that a tool may use of the native engine."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np

from shogun_rules.engine.api import Game, Rules, inspect
from shogun_rules.interrupts import SECONDS_BETWEEN_CHECKS, InterruptGuard
from shogun_rules.native import protocol
from shogun_rules.native.building import build, is_built
from shogun_rules.native.counts import Counts, Numbers
from shogun_rules.native.encoding import Encoder
from shogun_rules.native.protocol import Bot, BotKind, BotSettings, SearchSettings, Status
from shogun_rules.native.toolchain import Compiler, NativeUnavailable, compilers
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.source import Position

__all__ = [
    "Bot",
    "BotKind",
    "BotSettings",
    "Counts",
    "NativeRules",
    "NativeUnavailable",
    "Numbers",
    "Run",
    "SearchSettings",
    "Status",
    "is_ready",
    "native_rules",
]

_MOST_KEPT = 16
_LARGEST_COUNT = 2**62


class Run(NamedTuple):
    """Games to play natively. Seeds are from 0 to 2**64."""

    lineup: Sequence[Bot]
    settings: BotSettings
    seeds: Sequence[int]
    turns_of_table: Sequence[int] | Numbers
    """For each game, how many seats the bots have moved on."""
    max_decisions: int
    roles: Sequence[str] = ()
    """State that holds one player, to note in each round."""
    audited: bool = False
    """Whether to check the invariants, pools and clauses at each decision."""
    start: Game | None = None
    """If given, each game goes on from here with the quick generator, and only its result is kept."""
    all_inputs: bool = False
    """Whether to keep the inputs of finished games too."""


class NativeRules:
    """Compiled rules, from `native_rules`. Any number of threads may play them."""

    def __init__(self, rules: Rules, coverage: bool) -> None:
        self.rules = rules
        self._build, self._library = build(rules._bundle, coverage)
        self._descriptions: dict[int, array[int]] = {}
        self._library.machine_new.restype = self._library.machine_inputs.restype = ctypes.c_void_p
        self._library.machine_play.restype = ctypes.c_int64

    @cached_property
    def branches(self) -> tuple[tuple[Position, str, str], ...]:
        """The place, the rule and the kind of each column of `Counts.covered`."""
        return tuple((each.line.at, each.line.rule, each.kind) for each in self._build.program.branches)

    def place_of(self, line: int) -> Position:
        """Where one of `Counts.line` is."""
        return self._build.program.lines[line].at

    def play(self, run: Run) -> tuple[Counts, dict[int, Numbers]]:
        """The counts, and by row the inputs of each unfinished game: a player's number and an action's id."""
        return self.play_in_parallel([run])[0]

    def play_in_parallel(self, runs: Sequence[Run]) -> list[tuple[Counts, dict[int, Numbers]]]:
        """Like `play`, with a thread for each run. Ctrl-C stops them all."""
        stop = ctypes.c_int(0)
        # Python hears Ctrl-C only while it runs, so not even one run is played on this thread.
        with InterruptGuard(defer=True) as guard, ThreadPoolExecutor(len(runs)) as pool:
            try:
                playing = [pool.submit(self._play_on_new_machine, run, stop) for run in runs]
                while wait(playing, SECONDS_BETWEEN_CHECKS).not_done:
                    guard.check()
            finally:
                stop.value = 1
        return [each.result() for each in playing]

    def _play_on_new_machine(self, run: Run, stop: ctypes.c_int) -> tuple[Counts, dict[int, Numbers]]:
        """The thread that plays on a machine also frees it, so it is never freed while in use."""
        players, counters = len(run.lineup), inspect(self.rules).counters
        counts = Counts(counters, len(run.seeds), players, len(run.roles), len(self.branches))
        with self._machine(players, stop) as machine:
            return counts, self._play(machine, run, counts)

    def _play(self, machine: ctypes.c_void_p, run: Run, counts: Counts) -> dict[int, Numbers]:
        players, games = len(run.lineup), len(run.seeds)
        cells = self.rules._machine(players).cells.of
        slots = [cells[name][0].slot for name in run.roles]
        plan = protocol.Plan(
            settings=run.settings,
            lineup=(Bot * players)(*run.lineup),
            max_decisions=min(run.max_decisions, _LARGEST_COUNT),
            audited=run.audited,
            counted=run.start is None,
            role_slots=(ctypes.c_int64 * len(slots))(*slots),
            role_count=len(slots),
        )
        names = [field[0] for field in protocol.Arrays._fields_ if field[1] is ctypes.c_void_p]
        arrays = protocol.Arrays(**{name: getattr(counts, name).ctypes.data for name in names})
        position = self._encoder(players).position(run.start._state) if run.start else None
        seeds, turns = np.array(run.seeds, np.uint64), np.array(run.turns_of_table, np.int64)
        inputs, row = {}, 0
        while row < games and not (row and counts.status[row - 1] == Status.STOPPED):
            row = self._library.machine_play(
                *(machine, ctypes.byref(plan), _address(position), seeds.ctypes, turns.ctypes),
                *(
                    ctypes.c_int64(row),
                    ctypes.c_int64(row + 1 if run.all_inputs else games),
                    ctypes.byref(arrays),
                ),
            )
            if run.all_inputs or counts.status[row - 1] != Status.FINISHED:
                inputs[row - 1] = self._inputs(machine)
        if arrays.round_count:
            counts.rounds = np.ctypeslib.as_array(
                arrays.rounds, (arrays.round_count, counts.rounds.shape[1])
            ).copy()
        return inputs

    def _inputs(self, machine: ctypes.c_void_p) -> Numbers:
        count = ctypes.c_int64()
        address = self._library.machine_inputs(machine, ctypes.byref(count))
        data = ctypes.string_at(address, 8 * count.value) if count.value else b""
        return np.frombuffer(data, np.int32).reshape(-1, 2).astype(np.int64)

    def _encoder(self, players: int) -> Encoder:
        return Encoder(self._build, self.rules._machine(players), inspect(self.rules).counters)

    @contextmanager
    def _machine(self, players: int, stop: ctypes.c_int) -> Iterator[ctypes.c_void_p]:
        if players not in self._descriptions:
            self._descriptions[players] = self._encoder(players).rules()
        numbers = self._descriptions[players]
        sizes = ctypes.c_int64(self._build.program.slot_count), ctypes.c_int64(len(numbers))
        machine = ctypes.c_void_p(
            self._library.machine_new(sizes[0], _address(numbers), sizes[1], ctypes.byref(stop))
        )
        if not machine:
            raise NativeUnavailable("There is too little memory for the native engine")
        try:
            yield machine
        finally:
            self._library.machine_free(machine)


def _address(numbers: array[int] | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(numbers.buffer_info()[0] if numbers else None)


_kept: dict[tuple[Bundle, bool, tuple[Compiler, ...]], NativeRules] = {}
_building = Lock()


def native_rules(rules: Rules, *, coverage: bool = False) -> NativeRules:
    """Compile the rules, unless that has been done. Raises `NativeUnavailable`, with the reason.

    With `coverage`, the games count the branches that they run, and stop at a negative cost.
    """
    key = rules._bundle, coverage, tuple(compilers())
    with _building:
        if key not in _kept:
            if len(_kept) >= _MOST_KEPT:
                del _kept[next(iter(_kept))]
            _kept[key] = NativeRules(rules, coverage)
        return _kept[key]


def is_ready(rules: Rules, *, coverage: bool = False) -> bool:
    """Whether `native_rules` would have nothing to compile."""
    return (rules._bundle, coverage, tuple(compilers())) in _kept or is_built(rules._bundle, coverage)
