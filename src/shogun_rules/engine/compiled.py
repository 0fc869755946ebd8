"""What a ruleset declares, read from its compiled program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, overload

from shogun_rules.compiler.program import Program, StaticInfo
from shogun_rules.compiler.python.runtime import Probes
from shogun_rules.engine.actions import Action, Catalogue
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.wording import joined
from shogun_rules.errors import UsageError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.source import Position
from shogun_rules.words import spanned


class CompiledRules:
    """All of `Rules` but the making of games, so that the engine's parts need not know of `Game`."""

    __slots__ = ("_bundle", "_catalogue", "_machines", "_probes", "_program")

    def __init__(self, bundle: Bundle, program: Program, probes: Probes | None = None) -> None:
        self._bundle = bundle
        self._program = program
        self._probes = probes
        self._catalogue = Catalogue(program)
        self._machines: dict[int, Machine] = {}
        self._machine(program.player_counts[0])  # Working out the constants may find a fault.

    @property
    def name(self) -> str:
        return self._program.name

    @property
    def title(self) -> str:
        return self._program.title

    @property
    def variants(self) -> tuple[str, ...]:
        """The names of the variants in force, in the order in which they apply."""
        return self._program.variants

    @property
    def players(self) -> Sequence[int]:
        """The player counts: a `range`, or a tuple if some between them are left out."""
        return self._program.player_counts

    @property
    def plays_for_score(self) -> bool:
        """Whether players aim at their score, rather than at winning."""
        return self._program.plays_for_score

    @property
    def constants(self) -> Mapping[str, Any]:
        return MappingProxyType(
            {name: self._value(static) for name, static in self._program.constants.items()}
        )

    @property
    def tables(self) -> dict[str, dict[str, dict[str, Any]]]:
        """Each table's rows, in order, and each row's cells."""
        tables = {}
        for name, table in self._program.tables.items():
            columns = {title: self._value(static) for title, static in table.columns.items()}
            tables[name] = {
                row: {c: cells[i] for c, cells in columns.items()} for i, row in enumerate(table.rows)
            }
        return tables

    @property
    def graphs(self) -> dict[str, dict[str, list[str]]]:
        """Each graph's places, and each place's neighbours."""
        return {
            name: dict(
                zip(
                    self._program.tables[static.type.items.items.table].rows, self._value(static), strict=True
                )
            )
            for name, static in self._program.graphs.items()
        }

    def subsets(self, players: int) -> dict[str, list[str]]:
        """Each subset's rows, at this player count."""
        return {name: self._value(static, players) for name, static in self._program.subsets.items()}

    @property
    def descriptions(self) -> dict[str, dict[str, str]]:
        """By kind ("const", "state", "rule", "row"...) and then by name."""
        texts, found = self._described(), dict[str, dict[str, str]]()
        for info in self._program.descriptions:
            if info.subject:
                found.setdefault(info.subject[0], {})[info.subject[1]] = texts[info.at]
        return found

    @property
    def actions(self) -> Sequence[Action]:
        """Every action that a player could ever take. Each stands at its `id`."""
        return _AllActions(self._catalogue)

    def _machine(self, players: int) -> Machine:
        counts = self.players
        if isinstance(players, bool) or not hasattr(players, "__index__") or players not in counts:
            raise UsageError(f"{self.name} is for {spanned(counts)} players, not {players!r:.40}")
        if players not in self._machines:
            machine = Machine(self._bundle, self._program, self._catalogue, int(players), self._probes)
            self._machines.setdefault(players, machine)
        return self._machines[players]

    def _value(self, static: StaticInfo, players: int | None = None) -> Any:
        machine = self._machine(self.players[0] if players is None else players)
        return machine.wording.json(machine.statics[static.id], static.type)

    def _description_words(self) -> list[list[str]]:
        """For each of the program's descriptions, its values in words."""
        machine = self._machine(self.players[0])
        s = machine.fresh(None)
        with machine.running(s):
            values = machine.functions[self._program.description_values](s)
            pairs = zip(self._program.descriptions, values, strict=True)
            return [list(map(machine.wording.words, shown, info.template.types)) for info, shown in pairs]

    def _described(self) -> dict[Position, str]:
        machine = self._machine(self.players[0])
        pairs = zip(self._program.descriptions, self._description_words(), strict=True)
        with machine.running(machine.fresh(None)):
            return {info.at: joined(info.template, words) for info, words in pairs}

    def __repr__(self) -> str:
        return f"<Rules of {' + '.join([self.name, *self.variants])}>"


class _AllActions(Sequence[Action]):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def __len__(self) -> int:
        return self._catalogue.size

    @overload
    def __getitem__(self, index: int) -> Action: ...
    @overload
    def __getitem__(self, index: slice) -> list[Action]: ...
    def __getitem__(self, index: int | slice) -> Action | list[Action]:
        ids = range(len(self))
        return (
            [self._catalogue[i] for i in ids[index]]
            if isinstance(index, slice)
            else self._catalogue[ids[index]]
        )
