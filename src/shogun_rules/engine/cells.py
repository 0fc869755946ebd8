"""The cells of declared state at one player count, and who sees each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import compress, count, product
from operator import itemgetter, ne
from typing import Any, NamedTuple

from shogun_rules.checker.types import default_of
from shogun_rules.compiler.limits import GROWTH_BETWEEN_COUNTS, ITEMS_BUILT_PER_STEP, MAX_STATE_ITEMS, SMALL
from shogun_rules.compiler.program import EVERYONE, FIRST_CELL, GROWTH, ROUND, Program, State, VariableInfo
from shogun_rules.compiler.python.faults import Fault
from shogun_rules.compiler.python.metering import item_count, pay, refuel
from shogun_rules.compiler.python.runtime import Code
from shogun_rules.engine.memo import Memo

MAX_STARTING_ITEMS = 1_000_000
_RUN_LENGTH = 20

Snapshot = tuple[State, ...]
"""A state's cells, cut into runs. Two are quick to compare, since few runs differ."""


class Cell(NamedTuple):
    slot: int
    variable: VariableInfo
    indexes: tuple[int, ...]
    name: str
    """As a rule writes it: `hand[red]`."""
    masks: tuple[int, int] | None
    """Who sees its value and who its size, unless that depends on the state."""


class _Group(NamedTuple):
    """Secret cells whose seers depend on the same state."""

    cells: list[Cell]
    basis: Callable[[State], object]
    """Gives the values of that state."""
    hidden: Memo[tuple[int, object], tuple[int, ...]]
    """By viewer and basis, the hidden slots. One whose size is hidden too is negated."""


class Cells:
    def __init__(self, program: Program, code: Code) -> None:
        self._program = program
        self._functions = code.functions
        self._first_slots = {variable.name: variable.first_slot for variable in program.variables}
        self.of: dict[str, list[Cell]] = {}
        """By variable."""
        self.members: dict[str, list[list[str]]] = {}
        """For each variable, the names along each of its indexes."""
        self.at: dict[int, Cell] = {}
        """By slot."""
        self.secret: list[Cell] = []
        self._groups: list[_Group] = []
        self._joined = lru_cache(maxsize=512)(self._join)
        self._hidden: Memo[tuple[int, object], Mapping[int, bool]] = Memo(1024)
        self._basis: Callable[[State], object] = itemgetter(ROUND)
        """Gives all the state that decides who sees what."""
        self._runs = [
            range(at, at + _RUN_LENGTH) for at in range(FIRST_CELL, program.slot_count, _RUN_LENGTH)
        ]
        # With fewer than two slices, it would give no tuple.
        slices = [*(slice(run.start, run.stop) for run in self._runs), slice(0), slice(0)]
        self.snapshot: Callable[[State], Snapshot] = itemgetter(*slices)
        self.pooled_secrets: list[Cell] = []
        self.secret_piles: list[Cell] = []

    def lay_out(self, blank: State) -> None:
        """Find the cells that are in play, and put each start value in `blank`. The code must be loaded."""
        program, code = self._program, self._functions
        items = 0
        for variable in program.variables:
            first = variable.first_slot
            blank[first : first + variable.cell_count] = [default_of(variable.type)] * variable.cell_count
            members = code[variable.members](blank)
            tables = [program.tables[table].rows for table in variable.index_tables]
            names = [[rows[i] for i in chosen] for rows, chosen in zip(tables, members, strict=True)]
            self.members[variable.name] = names
            cells = self.of[variable.name] = []
            for indexes, words in zip(product(*members), product(*names), strict=True):
                slot = first + sum(
                    index * stride for index, stride in zip(indexes, variable.strides, strict=True)
                )
                cell = Cell(
                    slot, variable, indexes, variable.name + f"[{', '.join(words)}]" * bool(words), None
                )
                cells.append(cell._replace(masks=self.masks(blank, cell)) if variable.fixed_seers else cell)
                if variable.initial is not None:
                    blank[slot] = code[variable.initial](blank, *indexes)
                    items += item_count(blank[slot]) or size_of(blank[slot])
                    if items > MAX_STARTING_ITEMS:
                        raise Fault(
                            f"the state starts with over {MAX_STARTING_ITEMS:,} items", at=variable.at
                        )
        self.at = {cell.slot: cell for cells in self.of.values() for cell in cells}
        self.secret = [cell for cell in self.at.values() if cell.variable.secret]
        by_reads: dict[tuple[str, ...], list[Cell]] = {}
        for cell in self.secret:
            if not cell.masks:
                by_reads.setdefault(cell.variable.seers_read, []).append(cell)
        for read, cells in by_reads.items():
            slots = [cell.slot for name in read for cell in self.of[name]]
            self._groups.append(_Group(cells, itemgetter(ROUND, *slots), Memo(1024)))
        all_read = {name for read in by_reads for name in read}
        self._basis = itemgetter(ROUND, *(cell.slot for name in sorted(all_read) for cell in self.of[name]))
        self.pooled_secrets = [
            cell
            for cell in self.secret
            if cell.variable.name in program.pool_of and not cell.variable.implicit
        ]
        self.secret_piles = [cell for cell in self.secret if cell.variable.pile]

    def changed(self, before: Snapshot, after: Snapshot) -> list[int]:
        """The slots of the cells that differ, in order."""
        return [
            slot
            for n in compress(count(), map(ne, before, after))
            for slot in compress(self._runs[n], map(ne, before[n], after[n]))
            if slot in self.at
        ]

    def order_slot(self, cell: Cell) -> int:
        """Where a pile's order is kept, or 0 if the cell is no pile."""
        pile = cell.variable.pile
        return self._first_slots[pile.order] + cell.slot - cell.variable.first_slot if pile else 0

    def known_slot(self, cell: Cell, seat: int) -> int:
        """Where the player's knowledge of a secret pile's order is kept."""
        pile, seats = cell.variable.pile, len(self._program.tables[self._program.player_table].rows)
        assert pile and pile.known
        return self._first_slots[pile.known] + (cell.slot - cell.variable.first_slot) * seats + seat

    def masks(self, s: State, cell: Cell) -> tuple[int, int]:
        """Who sees the cell's value, and who sees at least its size."""
        if cell.masks:
            return cell.masks
        variable = cell.variable
        if variable.seers is None:
            return EVERYONE, EVERYONE
        seers: int = self._functions[variable.seers](s, *cell.indexes)
        if variable.size_seers is None:
            return seers, seers
        return seers, seers | self._functions[variable.size_seers](s, *cell.indexes)

    def hidden(self, s: State, viewer: int, among: list[Cell] | None = None) -> list[tuple[Cell, bool]]:
        """Each cell that the viewer (a bit) does not see, and whether they see its size."""
        if among is None:
            return [(self.at[slot], sized) for slot, sized in self.hidden_slots(s, viewer).items()]
        refuel(s)
        code, found = self._functions, []
        for cell in among:
            _, variable, indexes, _, masks = cell
            if masks:
                if not masks[0] & viewer:
                    found.append((cell, masks[1] & viewer != 0))
            elif not code[variable.seers](s, *indexes) & viewer:  # type: ignore[index]
                sized = variable.size_seers is not None and code[variable.size_seers](s, *indexes) & viewer
                found.append((cell, bool(sized)))
        return found

    def hidden_slots(self, s: State, viewer: int) -> Mapping[int, bool]:
        """As `hidden`, by slot. Few steps change who sees what, so the answers are remembered."""
        key = viewer, self._basis(s)
        if (hidden := self._hidden.get(key)) is None:
            hidden = self._hidden.keep(key, self._hidden_by_groups(s, viewer))
        refuel(s)
        return hidden

    def _hidden_by_groups(self, s: State, viewer: int) -> Mapping[int, bool]:
        found = []
        for group in self._groups:
            key = viewer, group.basis(s)
            if (slots := group.hidden.get(key)) is None:
                slots = group.hidden.keep(key, self._signed_slots(s, viewer, group.cells))
            found.append(slots)
        return self._joined(viewer, *found)

    def _signed_slots(self, s: State, viewer: int, cells: list[Cell]) -> tuple[int, ...]:
        return tuple(cell.slot if sized else -cell.slot for cell, sized in self.hidden(s, viewer, cells))

    def _join(self, viewer: int, *groups: tuple[int, ...]) -> Mapping[int, bool]:
        sized = {abs(slot): slot > 0 for group in groups for slot in group}
        for cell in self.secret:
            if cell.masks and not cell.masks[0] & viewer:
                sized[cell.slot] = cell.masks[1] & viewer != 0
        return {cell.slot: sized[cell.slot] for cell in self.secret if cell.slot in sized}

    def stored(self, s: State, items: Any) -> Any:
        """Pay for putting a large list or bag into the state, and now and then count all that it holds."""
        if (total := item_count(items)) > SMALL:
            pay(s, total // ITEMS_BUILT_PER_STEP)
            s[GROWTH] += total
            if s[GROWTH] > GROWTH_BETWEEN_COUNTS:
                s[GROWTH] = 0
                for variable in self._program.variables:
                    total += sum(
                        map(item_count, s[variable.first_slot : variable.first_slot + variable.cell_count])
                    )
                if total > MAX_STATE_ITEMS:
                    raise Fault(f"the state grows beyond {MAX_STATE_ITEMS:,} items")
        return items


def size_of(value: Any) -> int:
    return len(value) if isinstance(value, tuple) else int(value is not None)
