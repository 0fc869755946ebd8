"""A compiled ruleset as plain data: the code, and what the engine must know to run it.

A game's state is one list: the registers below, then a slot for each cell of declared state.
Where a rule stands is a *frame*, the tuple `(point, caller's frame, *live locals)`. The code for a point
takes the state and a frame, and returns the next frame, or `None` to wait.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Domain, Template, Type
from shogun_rules.errors import Diagnostic
from shogun_rules.syntax.source import Position

State = list[Any]
Frame = tuple[Any, ...]

ASKED = 0
"""`(seat, frame, legal action ids)` of the latest question, or `None`."""
PARTS = 1
"""In a `together` or `negotiate`, each unfinished seat's frame. Replaced, never changed in place."""
BLOCK = 2
LOG = 3
"""The latest inputs and events. The one value in the state that is changed in place."""
ROUND = 4
PHASE = 5
ENDING = 6
SEED = 7
"""`None` where the caller supplies chance."""
DRAWS = 8
TICKET = 9
"""Counts secret choices, so that a resample can remake them in order."""
# The rest mean nothing between decisions.
ANSWER = 10
CHOOSER = 11
RESULT = 12
CAUSE = 13
FUEL = 14
FIRST_CELL = 15

CHANCE_POINT = 0
EVERYONE = -1
STEP_LIMIT = 2_000_000
MAX_CALL_DEPTH = 100
CODE_FILE = "<rules>"


class Line(NamedTuple):
    """What a line number of the compiled code stands for."""

    at: Position
    rule: str


class VariableInfo(NamedTuple):
    """Each `str` from `members` on names a compiled function of the state and a cell's indexes."""

    name: str
    at: Position
    type: Type
    first_slot: int
    index_tables: tuple[str, ...]
    strides: tuple[int, ...]
    cell_count: int
    secret: bool
    fixed_seers: bool
    origins: int | None
    """How far beyond each cell stands the record of the choice or roll that filled it."""
    members: str
    initial: str | None
    seers: str | None
    size_seers: str | None
    bounds: str | None
    only: str | None
    required: str | None
    refill: str | None
    clause_reads: tuple[str, ...]
    """The state that its bounds, `only if` and `at least` depend on."""


class FamilyInfo(NamedTuple):
    name: str
    first_id: int
    size: int
    domains: tuple[Domain, ...]


class ConditionInfo(NamedTuple):
    name: str
    at: Position
    reason: Template


class OptionInfo(NamedTuple):
    at: Position
    family: FamilyInfo
    label: Template | None


class Decision(NamedTuple):
    """Its compiled functions are `options`, `why`, `prompt`, `label` and `hint`, each with the point."""

    prompt: Template | None
    options: tuple[OptionInfo, ...]
    conditions: tuple[ConditionInfo, ...]
    hint_reads: tuple[str, ...] | None


class Point(NamedTuple):
    """Somewhere that a frame can stand. `key` and the locals' names come from the source text alone."""

    key: str
    line: Line
    locals: tuple[tuple[str, Type], ...]
    decision: Decision | None


class EventSite(NamedTuple):
    kind: str
    line: Line
    template: Template
    automatic: bool
    reveals: bool = False
    """Whether it tells a secret on purpose."""


class InvariantInfo(NamedTuple):
    name: str
    at: Position
    function: str
    reads: tuple[str, ...]
    """The state that it depends on, apart from the round."""


class PoolInfo(NamedTuple):
    name: str
    at: Position
    holders: tuple[str, ...]


class StaticInfo(NamedTuple):
    code_name: str
    type: Type


class TableInfo(NamedTuple):
    rows: tuple[str, ...]
    columns: dict[str, StaticInfo]


class ShowInfo(NamedTuple):
    name: str
    at: Position
    function: str
    shape: str
    keys: tuple[str, ...]
    types: tuple[Type, ...]


class DescriptionInfo(NamedTuple):
    at: Position
    subject: tuple[str, ...]
    template: Template


class StepInfo(NamedTuple):
    kind: StepKind
    at: Position
    text: str
    types: tuple[Type, ...] = ()
    name: str = ""
    because: str = ""
    expected: bool = True


class ScenarioInfo(NamedTuple):
    name: str
    at: Position
    players: int
    function: str | None
    faults: tuple[Diagnostic, ...]


class Branch(NamedTuple):
    """A run of lines that is entered as a whole, for coverage."""

    line: Line
    kind: str


class Program(NamedTuple):
    code: bytes
    """A marshalled module, run once for each player count."""
    name: str
    title: str
    variants: tuple[str, ...]
    player_counts: range
    player_table: str
    players: str
    plays_for_score: bool
    slot_count: int
    main: int
    score: str | None
    score_name: str
    standing: str | None
    lines: tuple[Line, ...]
    points: tuple[Point, ...]
    variables: tuple[VariableInfo, ...]
    families: tuple[FamilyInfo, ...]
    events: tuple[EventSite, ...]
    templates: tuple[Template, ...]
    tables: dict[str, TableInfo]
    constants: dict[str, StaticInfo]
    subsets: dict[str, StaticInfo]
    graphs: dict[str, StaticInfo]
    invariants: tuple[InvariantInfo, ...]
    pools: tuple[PoolInfo, ...]
    pool_of: dict[str, int]
    """The state that a resample deals again, numbered by its pool, declared or evident."""
    shows: tuple[ShowInfo, ...]
    descriptions: tuple[DescriptionInfo, ...]
    scenarios: tuple[ScenarioInfo, ...]
    steps: tuple[StepInfo, ...]
    branches: tuple[Branch, ...]
