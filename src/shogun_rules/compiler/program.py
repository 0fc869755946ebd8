"""A compiled ruleset as plain data: the code, and what the engine must know to run it.

A game's state is one list: the registers below, then a slot for each cell of declared state.
Where a rule stands is a *frame*, the tuple `(point, caller's frame, *live locals)`. The piece for a point
takes the state and a frame, and returns the next frame, or `None` to wait.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NewType

from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Domain, Goal, Template, Type
from shogun_rules.errors import Diagnostic
from shogun_rules.syntax.source import Position

State = list[Any]
Frame = tuple[Any, ...]

FunctionId = NewType("FunctionId", int)
"""A compiled function. Each takes the state first."""
StaticId = NewType("StaticId", int)
"""A value that is worked out once for each player count."""
Register = NewType("Register", int)

ASKED = Register(0)
"""`(seat, frame, legal action ids)` of the latest question, or `None`."""
PARTS = Register(1)
"""In a `together` or `negotiate`, each unfinished seat's frame. Replaced, never changed in place."""
BLOCK = Register(2)
LOG = Register(3)
"""The latest inputs and events. The one value in the state that is changed in place."""
ROUND = Register(4)
PHASE = Register(5)
ENDING = Register(6)
SEED = Register(7)
"""`None` where the caller supplies chance."""
DRAWS = Register(8)
TICKET = Register(9)
"""Counts secret choices, so that a resample can remake them in order."""
TOLD = Register(10)
"""Counts events and their items."""
GROWTH = Register(11)
"""The items stored in large lists and bags since the state's size was last counted."""
WORK = Register(12)
"""The steps taken so far, which opening a save would take again."""
# The rest mean nothing between decisions.
ANSWER = Register(13)
CHOOSER = Register(14)
RESULT = Register(15)
CAUSE = Register(16)
"""The event site to which a change of score is credited."""
FUEL = Register(17)
"""The steps left before the next decision."""
SPARE_FUEL = Register(18)
"""The same for defs whose values are remembered; `None` while one of those is being worked out."""
MOVES = Register(19)
"""A list that gets each move of items, while a player's memory is being worked out. Otherwise `None`."""
WITNESSES = Register(20)
"""During a move out of a pile, those who knew what lay in that place."""
FIRST_CELL = 21

CHANCE_POINT = 0
EVERYONE = -1
DEPTH_LOCAL = "(depth)"
"""The name of the local that counts how deep rules run each other."""


class Line(NamedTuple):
    """A place in the rules, and the rule that it belongs to."""

    at: Position
    rule: str


class Tracking(NamedTuple):
    """What limits a player's memory of the items in some secret state."""

    rewritten: bool
    """Whether anything but `move` and `draw` changes it."""
    moves_to: tuple[str, ...]
    """The secret state to which its items can move."""
    swaps_with: tuple[str, ...]
    """The secret state with which it may or may not exchange items, with no event."""


class PileInfo(NamedTuple):
    """The state that holds a pile's order. `checker.typed.Pile` describes it."""

    order: str
    known: str | None


class VariableInfo(NamedTuple):
    """A `state` line. Its functions take a cell's indexes, unless they say otherwise."""

    name: str
    at: Position
    type: Type
    first_slot: int
    index_tables: tuple[str, ...]
    strides: tuple[int, ...]
    cell_count: int
    secret: bool
    fixed_seers: bool
    seers_read: tuple[str, ...]
    """The state on which it depends who sees this, beside the round."""
    origins: int | None
    """How far beyond each cell stands the record of the choice or roll that filled it."""
    members: FunctionId
    """Takes no indexes, and lists the rows in play along each."""
    initial: FunctionId | None
    seers: FunctionId | None
    size_seers: FunctionId | None
    bounds: FunctionId | None
    only: FunctionId | None
    """Also takes an item."""
    required: FunctionId | None
    refill: FunctionId | None
    """Gives the slot of the bag that refills this one."""
    clause_reads: tuple[str, ...]
    """The state that its bounds, `only if` and `at least` depend on."""
    tracking: Tracking
    pile: PileInfo | None
    implicit: bool = False
    """Whether the checker added it, for `once each` or the like. A resample may put it back to its start."""


class FamilyInfo(NamedTuple):
    name: str
    first_id: int
    size: int
    domains: tuple[Domain, ...]


class ConditionInfo(NamedTuple):
    name: str
    at: Position
    reason: Template
    parameters_known: int
    """How many of its option's parameters are known when it is tested. It reads no later one."""


class OptionInfo(NamedTuple):
    at: Position
    family: FamilyInfo
    label: Template | None


class Decision(NamedTuple):
    """A question that the rules can ask. Its functions take the frame that waits at it."""

    prompt: Template | None
    options: tuple[OptionInfo, ...]
    conditions: tuple[ConditionInfo, ...]
    legal: FunctionId
    """Lists the ids of the legal actions."""
    prompt_values: FunctionId | None
    # These also take an action's id.
    refusal: FunctionId
    """Gives the place in `conditions` of the first that fails, and the values of its reason."""
    label_values: FunctionId | None
    hint: FunctionId | None
    stores: dict[str, FunctionId]
    """What the action puts into each secret variable that it fills."""
    hint_reads: tuple[str, ...]
    """The secret state that the hints read."""


class Point(NamedTuple):
    """Somewhere that a frame can stand. `key` and the locals' names come from the source text alone."""

    key: str
    line: Line
    locals: tuple[tuple[str, Type], ...]
    piece: FunctionId | None
    """At a roll that fills a secret, this gives the faces and the count instead. Chance's point has none."""
    decision: Decision | None
    start: int
    """The point at which its rule, or its part of a simultaneous block, starts."""
    resumes: int | None
    """The `start` of the rule or the parts that it waits for."""
    chance_site: int | None
    """The event of the roll or draw that it waits for, or stands for."""


class EventSite(NamedTuple):
    kind: str
    line: Line
    template: Template
    automatic: bool
    reveals: bool = False
    """Whether it tells a secret on purpose."""
    reason: str = ""
    """The name of an ending."""


class InvariantInfo(NamedTuple):
    name: str
    at: Position
    function: FunctionId
    reads: tuple[str, ...]
    """The state that it depends on, apart from the round."""


class PoolInfo(NamedTuple):
    name: str
    at: Position
    holders: tuple[str, ...]


class StaticInfo(NamedTuple):
    id: StaticId
    type: Type


class TableInfo(NamedTuple):
    rows: tuple[str, ...]
    columns: dict[str, StaticInfo]


class ShowInfo(NamedTuple):
    name: str
    at: Position
    function: FunctionId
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
    function: FunctionId | None
    faults: tuple[Diagnostic, ...]


class Branch(NamedTuple):
    """A run of lines that is entered as a whole, for coverage, or a counter of `lowering.watching`."""

    line: Line
    kind: str


class Program(NamedTuple):
    code: bytes
    """A marshalled module, run once for each player count."""
    name: str
    title: str
    variants: tuple[str, ...]
    player_counts: Sequence[int]
    player_table: str
    players: StaticId
    plays_for_score: bool
    goal: Goal
    slot_count: int
    static_count: int
    main: int
    score: FunctionId | None
    score_name: str
    standing: FunctionId | None
    description_values: FunctionId
    """Lists the values that each of `descriptions` shows."""
    runs_deep: bool
    """Whether its rules can run each other more than a few deep."""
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
