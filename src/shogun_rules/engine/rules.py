"""Checked, compiled rules, and how they are found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, overload

from shogun_rules.cache import cached
from shogun_rules.compiler.program import Program, StaticInfo
from shogun_rules.engine.actions import Action, Catalogue
from shogun_rules.engine.chance import checked_seed
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.machine import Machine
from shogun_rules.errors import UsageError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.finding import gather, without_scenario_files
from shogun_rules.syntax.source import Position


class Rules:
    """A game with its variants, from `load`. It never changes, and serves any number of games and threads."""

    __slots__ = ("_bundle", "_catalogue", "_extras", "_machines", "_program")

    def __init__(self, bundle: Bundle, program: Program, extras: Mapping[str, Any] | None = None) -> None:
        self._bundle = bundle
        self._program = program
        self._extras = extras or {}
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
    def players(self) -> range:
        """The player counts."""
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

    def new_game(
        self, players: int, seed: int | None = None, chance: Literal["seeded", "manual"] = "seeded"
    ) -> Game:
        """Start a game. With `chance="manual"`, the caller supplies each roll and draw as `CHANCE`."""
        if chance not in ("seeded", "manual"):
            raise UsageError(f"chance is 'seeded' or 'manual', not {chance!r}")
        machine, seed = self._machine(players), checked_seed(seed)
        if seed is None:
            seed = int.from_bytes(os.urandom(16))
        origin = Origin(seed if chance == "seeded" else None)
        return Game(self, machine, History(origin), origin.state(machine))

    def _machine(self, players: int) -> Machine:
        counts = self.players
        if isinstance(players, bool) or not hasattr(players, "__index__") or players not in counts:
            span = f"{counts[0]} to {counts[-1]}" if counts[1:] else str(counts[0])
            raise UsageError(f"{self.name} is for {span} players, not {players!r:.40}")
        if players not in self._machines:
            machine = Machine(self._bundle, self._program, self._catalogue, int(players), self._extras)
            self._machines.setdefault(players, machine)
        return self._machines[players]

    def _value(self, static: StaticInfo, players: int | None = None) -> Any:
        machine = self._machine(self.players[0] if players is None else players)
        return machine.wording.json(machine.code[static.code_name], static.type)

    def _described(self) -> dict[Position, str]:
        machine = self._machine(self.players[0])
        s = machine.fresh(None)
        with machine.running(s):
            values = machine.code["descriptions"](s)
            infos = enumerate(self._program.descriptions)
            return {
                info.at: machine.wording.fill(info.template, values.get(index, ())) for index, info in infos
            }

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bundle, (self._bundle,)

    def __deepcopy__(self, memo: object) -> Rules:
        return self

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


def load(
    source: str | Path, variants: Iterable[str | Path] = (), search_path: Iterable[str | Path] = ()
) -> Rules:
    """Check and compile a game and its variants, each a shipped name or a path. Raises `RulesError`."""
    return from_bundle(without_scenario_files(gather(source, variants, search_path)))


@lru_cache(maxsize=16)
def from_bundle(bundle: Bundle) -> Rules:
    return Rules(bundle, cached("program", bundle.digest(), lambda: _compiled(bundle)))


def _compiled(bundle: Bundle) -> Program:
    # With a warm cache, none of these is ever imported.
    from shogun_rules.checker.check import check
    from shogun_rules.compiler.assembly import compile_rules
    from shogun_rules.overlay.layering import overlay

    return compile_rules(check(overlay(bundle)))
