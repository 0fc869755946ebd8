"""The lowered form: an intermediate representation that a back end only has to translate.

Expressions never change the state. Their operands are worked out from left to right, and may fault.
Every loop within an expression has become statements ahead of it.

A rule that can wait is cut into *pieces*, one for each `Point` at which it can be taken up again.
A *frame* holds a point, the frame of the caller, and the locals that are live at that point.
Each piece ends in an `Exit`, which gives the next frame to run, or waits.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

import attrs
from attrs import Factory, define, field

from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.typed import Local
from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import Decision, FunctionId, Line, Program, Register, StaticId


@define(eq=False)
class Function:
    id: FunctionId
    parameters: tuple[Local, ...] = ()
    point: Point | None = None
    """If set, it also takes a frame at this point, whose locals it may read."""
    body: Block = Factory(list)
    line: int = 0
    def_result: Type | None = None
    """For a def, the type that it gives. A def changes nothing."""
    is_scenario: bool = False
    """Whether it hands steps to a scenario's runner."""


@define(eq=False)
class Point:
    """`program.Point` describes its fields."""

    number: int
    in_scope: tuple[Local, ...]
    key: str
    line: Line
    start: int
    resumes: int | None = None
    chance_site: int | None = None
    decision: Decision | None = None
    is_entry: bool = False
    """At the start of a rule, all of its parameters are live."""
    live: tuple[Local, ...] = ()
    piece: Function = field(init=False)


@define(eq=False)
class Node:
    pass


# Expressions.


@define(eq=False)
class Expression(Node):
    type: Type


@define(eq=False)
class Constant(Expression):
    value: object


@define(eq=False)
class Read(Expression):
    local: Local


@define(eq=False)
class Static(Expression):
    id: StaticId
    distinct: bool = False
    """Whether it lists rows without repeats."""


@define(eq=False)
class ReadRegister(Expression):
    register: Register


@define(eq=False)
class Offset(Expression):
    """`base` plus each term times its stride: the slot of a cell, or the id of an action."""

    base: int
    terms: tuple[Expression, ...] = ()
    strides: tuple[int, ...] = ()
    size: int = 1
    """How many slots or ids there are to pick from."""


@define(eq=False)
class Load(Expression):
    slot: Expression
    size_only: bool = False
    """Whether only the cell's size is used. That much may be known of a secret."""


@define(eq=False)
class Operation(Expression):
    op: Op
    operands: tuple[Expression, ...]


@define(eq=False)
class Call(Expression):
    function: Function
    arguments: tuple[Expression, ...]


class Meter(Enum):
    """What is done with a list or bag, which decides the steps that it costs. See `limits`."""

    SCAN = auto()
    BUILD = auto()
    STORE = auto()
    """As `BUILD`, and it counts towards the size of the state."""
    TELL = auto()
    """Each item counts towards the game's events."""


@define(eq=False)
class Metered(Expression):
    """The value itself, once its size has been paid for. In a list of lists, every item counts."""

    value: Expression
    meter: Meter


@define(eq=False)
class Collected(Expression):
    """The items given to a collector, as a list."""

    collector: Local


@define(eq=False)
class Ranked(Expression):
    """The items of one collector, sorted or picked by the keys in another."""

    kind: Reduction
    collector: Local
    keys: Local


@define(eq=False)
class Fill(Expression):
    """A template's text."""

    template: int
    values: tuple[Expression, ...]


@define(eq=False)
class Record(Expression):
    """Values of any types, for the engine to put into words."""

    values: tuple[Expression, ...]


@define(eq=False)
class Query(Expression):
    """Something that only scenarios ask about, such as `to_act`."""

    name: str


# Statements.


@define(eq=False)
class Statement(Node):
    line: int = field(default=0, init=False)
    """Its place in `Program.lines`."""


Block = list[Statement]


@define(eq=False)
class Let(Statement):
    local: Local
    value: Expression


@define(eq=False)
class Recall(Statement):
    """Calls a def that reads no state. Its value may be remembered, so it has a step limit of its own."""

    local: Local
    function: Function
    arguments: tuple[Expression, ...]


@define(eq=False)
class Define(Statement):
    static: Static
    value: Expression


@define(eq=False)
class SetRegister(Statement):
    register: Register
    value: Expression


@define(eq=False)
class Store(Statement):
    """The value is worked out before the slot."""

    value: Expression
    slot: Expression


@define(eq=False)
class NoteOrigin(Statement):
    """Keeps in a slot which choice or roll filled a secret cell, so that a resample can make it again."""

    slot: Expression
    point: Point | None
    """`None` where it came from neither. The point of a choice is that of the running piece."""
    by_chance: bool = False


@define(eq=False)
class Move(Statement):
    """Between bags and `?` cells. `what` is one item, a bag, or `None` for all that the source holds."""

    what: Expression | None
    source: Load
    destination: Load
    up_to: bool = False


@define(eq=False)
class StartCollecting(Statement):
    collector: Local


@define(eq=False)
class Collect(Statement):
    collector: Local
    value: Expression
    unless_last: bool = False
    """Leave it out if it equals the last one collected."""


@define(eq=False)
class CollectAll(Statement):
    """A fault if the collector then holds more than a list may."""

    collector: Local
    items: Expression


@define(eq=False)
class If(Statement):
    condition: Expression
    then: Block = Factory(list)
    otherwise: Block = Factory(list)


@define(eq=False)
class For(Statement):
    """If `items` is a `RANGE`, it is counted through, and may be longer than a list."""

    local: Local
    items: Expression
    steps: int
    """Paid in advance for each item."""
    breaks_outer: bool = False
    """Whether a `Break` of this loop leaves the loop around it too."""
    body: Block = Factory(list)


@define(eq=False)
class Forever(Statement):
    body: Block = Factory(list)


@define(eq=False)
class Break(Statement):
    pass


@define(eq=False)
class Return(Statement):
    value: Expression | None = None


@define(eq=False)
class Charge(Statement):
    steps: Expression


class Failure(Enum):
    OUT_OF_BOUNDS = auto()
    """With the slot, the number and its two bounds."""
    UNLISTED_NUMBER = auto()
    """With the number, and the lowest and highest that have an action."""
    NOT_SEATED = auto()
    NO_VALUE = auto()
    TOO_DEEP = auto()


@define(eq=False)
class Fail(Statement):
    failure: Failure
    details: tuple[Expression, ...] = ()


@define(eq=False)
class Tell(Statement):
    """Logs an event. `site` is its place in `Program.events`."""

    site: Expression
    audience: Expression
    values: tuple[Expression, ...]


@define(eq=False)
class TellScore(Statement):
    site: Expression
    audience: Expression
    player: Expression
    change: Expression
    score: Expression


@define(eq=False)
class ScenarioStep(Statement):
    """Hands one of `Program.steps` to the scenario's runner."""

    step: int
    values: tuple[Expression, ...]


# Probes, which only validation asks for.


@define(eq=False)
class Cover(Statement):
    """One of `Program.branches` runs."""

    branch: int


@define(eq=False)
class Count(Statement):
    """Adds `amount` to the count of one of `Program.branches`, times the count of another, if given."""

    branch: int
    amount: int = 1
    times: int | None = None


@define(eq=False)
class Wrote(Statement):
    pass


@define(eq=False)
class NegativeCost(Statement):
    """A `-=` is about to raise a number that has a lower bound."""

    slot: Expression
    amount: Expression


@define(eq=False)
class Telling(Statement):
    """An event is about to show `words`, which read these secrets. `setup` comes before each reading."""

    audience: Expression
    secrets: tuple[str, ...]
    setup: Block
    words: Expression


# The ways out of a piece.


@define(eq=False)
class Exit(Statement):
    pass


@define(eq=False)
class Goto(Exit):
    point: Point


@define(eq=False)
class Enter(Exit):
    """Runs a rule that may wait, and then goes on at `then`."""

    entry: Point
    arguments: tuple[Expression, ...]
    then: Point


@define(eq=False)
class Leave(Exit):
    """Goes back to the caller."""


@define(eq=False)
class Ask(Exit):
    """Waits at `point` for one of the actions that `options` lists. It is a fault if there are none."""

    chooser: Expression
    point: Point
    options: Function
    skip_if_forced: bool


@define(eq=False)
class Roll(Exit):
    """Leaves the bag of dice in `RESULT`."""

    site: int
    count: Expression
    faces: Expression
    then: Point


@define(eq=False)
class Draw(Exit):
    site: int
    count: Expression
    source: Expression
    destination: Expression
    then: Point


@define(eq=False)
class Begin(Exit):
    """Starts a simultaneous block: a frame at `part` for each of `players`, with that player in `local`."""

    negotiated: bool
    players: Expression
    seconds: Expression
    local: Local
    part: Point
    then: Point


@define(eq=False)
class Finish(Exit):
    site: int
    winners: Expression
    """A list, or none for those with the highest score."""
    values: tuple[Expression, ...]


@define(eq=False)
class Module:
    program: Program
    """All but its code."""
    functions: list[Function]
    """Each stands at its id."""
    points: list[Point]
    statics: Block
    """Defines each static, once for a player count."""


@cache
def _field_names(kind: type[Node]) -> tuple[str, ...]:
    return tuple(each.name for each in attrs.fields(kind) if each.name not in ("type", "line"))


def parts(*roots: Node) -> Iterator[object]:
    """The nodes, all nodes within them, and the locals, points and functions that they name."""
    pending: list[object] = list(roots)
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Node):
            for name in _field_names(type(part)):  # type: ignore[arg-type]
                value = getattr(part, name)
                if isinstance(value, Node | Local | Point | Function):
                    pending.append(value)
                elif isinstance(value, list | tuple) and value and isinstance(value[0], Node):
                    pending += value
