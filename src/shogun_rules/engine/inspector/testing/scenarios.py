"""A ruleset compiled with its scenarios."""

from __future__ import annotations

from attrs import frozen

from shogun_rules.checker.check import check
from shogun_rules.compiler.compiling import compile_rules
from shogun_rules.compiler.lowering.unit import Probing
from shogun_rules.engine.actions import Catalogue
from shogun_rules.engine.inspector.testing.novelties import Novelties
from shogun_rules.engine.inspector.testing.probes import Probes
from shogun_rules.engine.inspector.testing.scenario_run import ScenarioRun, Stop
from shogun_rules.engine.machine import Machine
from shogun_rules.errors import Diagnostic
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax.source import Position

_MOST_ATTEMPTS = 8
"""A scenario cannot force the chance that a later variant adds, so it gets several tries at that."""


@frozen
class Scenario:
    name: str
    at: Position
    faults: tuple[Diagnostic, ...]
    """What the checker finds wrong with it. A scenario with faults cannot be run."""


class ScenarioRunner:
    """Raises `RulesError` if the rules themselves have a fault."""

    def __init__(self, ruleset: Ruleset, *, traced: bool = False) -> None:
        self._bundle = ruleset.bundle
        self._traced = traced
        self._probes = Probes()
        typed = check(ruleset, scenarios=True)
        self._program = compile_rules(typed, Probing.ALL if traced else Probing.NONE)
        self._novelties = Novelties(typed, self._program)
        self._catalogue = Catalogue(self._program)
        self._machines: dict[int, Machine] = {}
        self._compiled = {info.name: info for info in self._program.scenarios}
        self.scenarios = {name: Scenario(name, i.at, i.faults) for name, i in self._compiled.items()}

    def run(self, name: str) -> Stop | None:
        """Where the scenario stops, or `None` if it passes. Raises `RulesError` if it meets a fault."""
        info = self._compiled[name]
        assert info.function is not None
        # A trace needs a new machine, because a def whose value is remembered would not run again.
        if self._traced or info.players not in self._machines:
            self._probes.ran.clear()
            machine = Machine(
                self._bundle, self._program, self._catalogue, info.players, self._probes.functions
            )
            self._machines[info.players] = machine
        self._probes.ran.clear()
        stops = []
        for attempt in range(_MOST_ATTEMPTS):
            run = ScenarioRun(self._machines[info.players], info, self._novelties, attempt)
            stops.append(run.run(info.function))
            if stops[-1] is None or not run.met_new_chance:
                break
        return stops[-1] and stops[0]

    def last_trace(self) -> list[Position]:
        """The place of each rule and branch that the latest run entered. Empty unless `traced`."""
        return [self._program.branches[number].line.at for number in self._probes.ran]
