"""How two games of the same rules and players differ."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.compiler.program import ASKED, DRAWS, SEED
from shogun_rules.compiler.python.faults import FAULTS
from shogun_rules.engine.game import Game
from shogun_rules.engine.secrecy import views


class Comparison:
    """Cells are named as a rule writes them: `hand[red]`."""

    def __init__(self, first: Game, second: Game) -> None:
        self._machine = first._machine
        self._first = first
        self._second = second

    def have_same_seed(self) -> bool:
        return bool(self._first._state[SEED] == self._second._state[SEED])

    def differing_cells(self) -> list[str]:
        one, other = self._first._state, self._second._state
        return [cell.name for slot, cell in self._machine.cells.at.items() if one[slot] != other[slot]]

    def visibly_differing_cells(self, viewer: str) -> list[str]:
        """The cells that look different to the viewer. The size of a hidden cell does not count."""
        machine, seat = self._machine, self._machine.seat(viewer)
        seen = (views.observed(machine, g._state, seat, sizes=False) for g in (self._first, self._second))
        cells = zip(machine.cells.at.values(), *seen, strict=True)
        return [cell.name for cell, one, other in cells if one != other]

    def second_shows_more(self) -> bool:
        """Whether the second game has rolled or drawn since the first, or lets somebody see another cell."""
        cells, earlier, later = self._machine.cells, self._first._state, self._second._state
        return earlier[DRAWS] != later[DRAWS] or any(
            cells.masks(later, cell)[0] & ~cells.masks(earlier, cell)[0] for cell in cells.secret
        )

    def blends(self, player: str) -> Iterator[tuple[str, Game]]:
        """Turn a copy of the second game into the first, by one state variable after another.

        Yields each variable's name and the copy so far, in which the player's options are listed afresh.
        """
        machine, seat, blend = self._machine, self._machine.seat(player), self._second.copy()
        source, s = self._first._state, blend._state
        asked = machine.asked(s, seat)
        assert asked
        for variable in machine.program.variables:
            cells = slice(variable.first_slot, variable.first_slot + variable.cell_count)
            if s[cells] != source[cells]:
                s[cells] = source[cells]
                try:
                    s[ASKED] = seat, asked[1], machine.options(s, asked[1])
                except FAULTS:  # Half of one state and half of another may be absurd.
                    continue
                yield variable.name, blend
