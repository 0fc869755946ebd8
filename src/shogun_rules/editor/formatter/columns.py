"""Lining up the cells of tables, the links of graphs, the parts of state lines, and comments."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from shogun_rules.editor.formatter.spacing import Place, Spacing, start_of
from shogun_rules.editor.lexemes import KEYWORD, TEXT, WrittenLine
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import display_width
from shogun_rules.syntax.walk import walk

GAP = 2
WIDEST_CELL = 70
"""A wider cell sticks out, and does not push the other lines' columns along."""

_Grid = dict[int, list[str]]
"""The cells of each line, by its number. A line has "" in a column that it does not use."""


def aligned(
    declarations: Iterable[tree.Declaration], lines: Sequence[WrittenLine], spacing: Spacing
) -> dict[int, str]:
    """The code of each line that stands in columns, by its number."""
    found: dict[int, str] = {}
    states: _Grid = {}
    for node in (node for declaration in declarations for node in walk(declaration)):
        if isinstance(node, tree.Table):
            found |= _padded(_rows(node, lines, spacing))
        elif isinstance(node, tree.Graph):
            breaks = {links.at.line: list(map(start_of, links.ends[:1])) for links in node.links}
            found |= _padded({n: _split(lines[n - 1], places, spacing) for n, places in breaks.items()})
        elif isinstance(node, tree.State):
            states |= _state(node, lines, spacing)
    # Lines of state are aligned with their neighbours in a block, so far as each takes one line.
    for run in _runs(states):
        for is_whole, part in groupby(run, lambda number: _is_whole_variable(lines, number)):
            neighbours = list(part)
            for numbers in [neighbours] if is_whole else [[number] for number in neighbours]:
                found |= _padded({number: states[number] for number in numbers}, compact=True)
    return found


def with_comments(code: Mapping[int, str], lines: Sequence[WrittenLine]) -> dict[int, str]:
    """Each line with its comment. Those that end neighbouring lines are aligned."""
    found = {number: text + lines[number - 1].comment for number, text in code.items()}
    for run in _runs(number for number in code if lines[number - 1].comment and lines[number - 1].lexemes):
        found |= _padded({number: [code[number], lines[number - 1].comment] for number in run})
    return found


def _rows(table: tree.Table, lines: Sequence[WrittenLine], spacing: Spacing) -> _Grid:
    grid: _Grid = {}
    marked: set[int] = set()
    for row in table.rows:
        line = lines[row.at.line - 1]
        places = [start_of(cell) for cell in row.cells]
        last = line.lexemes[-1]
        if row.assumed and (last.kind, last.text) == (KEYWORD, "assumed"):
            places.append((last.line, last.column))
            marked.add(line.number)
        grid[line.number] = _split(line, places, spacing)
    longest = max((len(cells) - (number in marked) for number, cells in grid.items()), default=0)
    for number in marked:  # The marks have a column of their own.
        grid[number][-1:-1] = [""] * (longest + 1 - len(grid[number]))
    return grid


def _state(node: tree.State, lines: Sequence[WrittenLine], spacing: Spacing) -> _Grid:
    """Each line of it as its heading, its description and its clauses."""
    heading, whole = (node.initial or node.type).span, node.span
    assert heading and whole
    grid: _Grid = {}
    for line in (line for line in lines[heading.end_line - 1 : whole.end_line] if line.lexemes):
        start = heading.end_column if line.number == heading.end_line else 0
        head = [lexeme for lexeme in line.lexemes if lexeme.column < start]
        rest = line.lexemes[len(head) :]
        described = rest[:1] if rest and rest[0].kind == TEXT else []
        clauses = rest[len(described) :]
        if clauses and clauses[0].is_symbol(","):
            continue
        if described and [lexeme.text for lexeme in clauses] == ["assumed"]:
            described, clauses = rest, []
        cells = [spacing.joined(line, part) for part in (head, described, clauses)]
        if head and not _is_whole_variable(lines, line.number):
            cells[:2] = [" ".join(filter(None, cells[:2]))]
        grid[line.number] = cells
    return grid


def _is_whole_variable(lines: Sequence[WrittenLine], number: int) -> bool:
    """Whether the line is one of a `state` block, and is not continued."""
    line = lines[number - 1]
    following = next((lines[n] for n in range(number, len(lines)) if lines[n].lexemes), None)
    is_alone = any((lexeme.kind, lexeme.text) == (KEYWORD, "state") for lexeme in line.lexemes)
    return bool(line.depth) and not is_alone and not (following and following.depth is None)


def _split(line: WrittenLine, places: Iterable[Place], spacing: Spacing) -> list[str]:
    """The line's code, cut at those of the places that are on it."""
    columns = [lexeme.column for lexeme in line.lexemes]
    cuts = [bisect_left(columns, column) for number, column in places if number == line.number]
    return [spacing.joined(line, line.lexemes[a:b]) for a, b in pairwise([0, *cuts, len(columns)])]


def _padded(grid: _Grid, *, compact: bool = False) -> dict[int, str]:
    """With `compact`, a column need only clear the lines that use it."""
    texts = dict.fromkeys(grid, "")
    widths = dict.fromkeys(grid, 0)
    start = 0
    column = 0
    while grid := {number: cells for number, cells in grid.items() if len(cells) > column}:
        using = {number: cells[column] for number, cells in grid.items() if cells[column]}
        if compact:
            start = max((widths[n] + GAP for n in using if 0 < widths[n] <= start + WIDEST_CELL), default=0)
        for number, cell in using.items():
            padding = max(start - widths[number], GAP if texts[number] else 0)
            texts[number] += " " * padding + cell
            widths[number] += padding + display_width(cell)
        if not compact:
            fitting = (width for width in map(display_width, using.values()) if width <= WIDEST_CELL)
            start += max(fitting, default=0) + GAP
        column += 1
    return texts


def _runs(numbers: Iterable[int]) -> Iterator[list[int]]:
    """The numbers in order, parted wherever one is missing."""
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]
