"""The syntax tree: what a rule file says, before any name is looked up.

Nodes compare by meaning: positions and source text take no part in `==`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from attrs import field, frozen

from shogun_rules.syntax.source import Position, Span


@frozen
class Node:
    at: Position = field(eq=False, repr=False)
    """Where messages, events and saves place the node."""
    span: Span | None = field(default=None, eq=False, repr=False, kw_only=True)
    """All its text, with any brackets around it. None for a node that stands for no text in a file."""


@frozen
class Comment(Node):
    text: str
    """From its `#` to the end of the line."""


# Expressions. Each is positioned at its first character.


@frozen
class Expression(Node):
    pass


@frozen
class Name(Expression):
    """Any name, in use or being declared. `true`, `false`, `none`, `nobody` and `all` are names too."""

    text: str


@frozen
class Number(Expression):
    value: int


@frozen
class Placeholder(Node):
    key: str | None
    value: Expression


@frozen
class Plural(Expression):
    """The value of a placeholder `{one|many}`, which follows the last number shown before it."""

    one: str
    many: str


@frozen
class Text(Expression):
    parts: tuple[str | Placeholder, ...]


@frozen
class Unary(Expression):
    operator: Literal["-", "+", "not"]
    operand: Expression


@frozen
class Binary(Expression):
    """`operator` is one of: or and == != < <= > >= in `not in` contains .. + - * / mod"""

    operator: str
    left: Expression
    right: Expression


@frozen
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@frozen
class Member(Expression):
    subject: Expression
    name: Name


@frozen
class Index(Expression):
    subject: Expression
    indexes: tuple[Expression, ...]


@frozen
class Call(Expression):
    """`sum(x for ...)` is a call whose one argument is a `Comprehension`."""

    name: Name
    arguments: tuple[Expression, ...]


@frozen
class Loop(Node):
    """`x in items where condition`, or an option's `x from items where condition`."""

    name: Name
    items: Expression
    condition: Expression | None


@frozen
class Comprehension(Expression):
    """Several keys, as in `by a, b`, are one `ListOf`."""

    value: Expression
    loops: tuple[Loop, ...]
    key: Expression | None


@frozen
class Restricted(Expression):
    """The last argument of a call, with the `where` that follows it."""

    value: Expression
    condition: Expression


@frozen
class Allowance(Expression):
    """`once each period`, or `at most N times each period`. It is only ever the condition of a `Require`."""

    times: Expression | None
    period: Name


@frozen
class PileEnd(Expression):
    """`top of deck` is one card, and `top 3 of deck` a list of them."""

    end: Literal["top", "bottom"]
    count: Expression | None
    pile: Expression


@frozen
class ListOf(Expression):
    items: tuple[Expression, ...]


@frozen
class BagItem(Node):
    item: Expression
    count: Expression | None


@frozen
class BagOf(Expression):
    """With `loops`, there is exactly one item."""

    items: tuple[BagItem, ...]
    loops: tuple[Loop, ...]


@frozen
class TypeName(Node):
    name: Name
    container: Literal["bag", "list", "pile"] | None
    optional: bool


# Statements.


@frozen
class Statement(Node):
    pass


Block = tuple[Statement, ...]


@frozen
class Let(Statement):
    name: Name
    type: TypeName | None
    value: Expression


@frozen
class Assign(Statement):
    target: Expression
    operator: Literal["=", "+=", "-="]
    value: Expression


@frozen
class Run(Statement):
    call: Call


@frozen
class If(Statement):
    """`else if` is an `otherwise` that holds one `If`."""

    condition: Expression
    then: Block
    otherwise: Block


@frozen
class For(Statement):
    loops: tuple[Loop, ...]
    body: Block


@frozen
class While(Statement):
    condition: Expression
    body: Block


@frozen
class Repeat(Statement):
    times: Expression | None
    body: Block


@frozen
class Stop(Statement):
    pass


@frozen
class Return(Statement):
    value: Expression | None


@frozen
class Move(Statement):
    what: Expression
    source: Expression | None
    """Left out where `what` is a `PileEnd`."""
    destination: Expression
    up_to: bool


@frozen
class Draw(Statement):
    count: Expression
    source: Expression
    destination: Expression


@frozen
class Look(Statement):
    lookers: Expression
    cards: PileEnd


@frozen
class Shuffle(Statement):
    """`shuffle cards`, or `shuffle cards into pile`."""

    cards: Expression
    pile: Expression | None


@frozen
class Roll(Statement):
    """`roll count of faces into target`; without a count, `pick target from faces`."""

    count: Expression | None
    faces: Expression
    target: Expression


@frozen
class Require(Statement):
    name: Name
    condition: Expression
    description: Text | None
    assumed: bool = field(eq=False)
    """A mark is no part of the meaning of the rule that holds it."""


@frozen
class Label(Statement):
    text: Text


@frozen
class Assumed(Statement):
    ruling: Text
    confirmed: bool = field(default=False, eq=False)
    """Set by the overlay, where a variant confirms the ruling."""


@frozen
class Worth(Node):
    """What the items of a choice must add up to. Without `value`, they are numbers themselves."""

    bound: Literal["at least", "at most"] | None
    total: Expression
    value: Expression | None


@frozen
class Choose(Statement):
    """`body` holds `Require`, `Label` and `Assumed` lines."""

    chooser: Expression
    optional: bool
    target: Expression
    items: Expression
    condition: Expression | None
    action: Name | None
    prompt: Text | None
    skip_if_forced: bool
    body: Block
    amount: Expression | None = None
    """For a choice of several: a number, a range, or the name `any`."""
    worth: Worth | None = None


@frozen
class Option(Node):
    """`body` starts with its `Require` lines, which `Assumed` lines may stand among."""

    name: Name
    parameters: tuple[Loop, ...]
    description: Text | None
    assumed: bool
    body: Block


@frozen
class Menu(Statement):
    chooser: Expression
    prompt: Text | None
    skip_if_forced: bool
    options: tuple[Option, ...]


@frozen
class Together(Statement):
    negotiated: bool
    loop: Loop
    seconds: Expression | None
    body: Block


@frozen
class Announce(Statement):
    kind: Name
    audience: Expression | None
    text: Text
    reveals: bool = False
    """Written with `reveal`, so it is meant to tell a secret."""


@frozen
class End(Statement):
    reason: Name
    winners: Expression | None
    description: Text | None


# The statements of scenarios and fixtures.


@frozen
class Section(Statement):
    """A `given`, `when` or `expect` with its lines. Those of `expect` are `Expectation`s."""

    word: Literal["given", "when", "expect"]
    players: int | None
    body: Block


@frozen
class Needs(Statement):
    condition: Expression


@frozen
class Plays(Statement):
    player: Expression
    action: Name
    arguments: tuple[Expression, ...]


@frozen
class ChanceGives(Statement):
    outcomes: tuple[Expression, ...]


@frozen
class TimeRunsOut(Statement):
    pass


@frozen
class PlayOn(Statement):
    until: Expression | None


@frozen
class Expectation(Statement):
    pass


@frozen
class Holds(Expectation):
    condition: Expression


@frozen
class CanPlay(Expectation):
    play: Plays
    allowed: bool
    because: Name | None


@frozen
class Sees(Expectation):
    player: Expression
    cell: Expression
    size_only: bool
    seen: bool


@frozen
class WasTold(Expectation):
    player: Expression
    kind: Name
    told: bool


# Declarations.

Path = tuple[Name, ...]
"""A dotted name, such as `turn.pass`."""


@frozen
class Declaration(Node):
    description: Text | None = field(default=None, kw_only=True)
    assumed: bool = field(default=False, kw_only=True)
    private: bool = field(default=False, kw_only=True)
    owner: tuple[str, str] | None = field(default=None, kw_only=True)
    """The table and row of the entry that this stands in."""


@frozen
class GameHeader(Declaration):
    """The description is the game's title."""

    name: Name


@frozen
class VariantHeader(Declaration):
    name: Name
    base: Name


@frozen
class BuildsOn(Declaration):
    names: tuple[Name, ...]


@frozen
class Include(Declaration):
    path: str


@frozen
class Players(Declaration):
    fewest: int
    most: int
    table: Name | None
    condition: Expression | None
    gaps: frozenset[int] = frozenset()
    """The counts between `fewest` and `most` that are left out."""

    @property
    def counts(self) -> Sequence[int]:
        counts = range(self.fewest, self.most + 1)
        return tuple(count for count in counts if count not in self.gaps) if self.gaps else counts


@frozen
class Score(Declaration):
    name: Name


@frozen
class Goal(Declaration):
    aim: Literal["win", "score"]
    together: bool = False
    teams: Name | None = None
    """The state, def or column that gives each player's team."""
    total: Number | None = None
    """What the scores add up to at the end."""


@frozen
class Schedule(Declaration):
    part: Literal["setup", "round"]
    phases: tuple[Name, ...]


@frozen
class Const(Declaration):
    name: Name
    type: TypeName | None
    value: Expression


@frozen
class Column(Node):
    name: Name
    type: TypeName
    default: Expression | None
    assumed: bool


@frozen
class TableCell(Node):
    """As parsed, a table's row names no columns and may end in its description. The overlay names them."""

    column: Name | None
    value: Expression
    assumed: bool


@frozen
class Row(Declaration):
    name: Name
    cells: tuple[TableCell, ...]


@frozen
class Grid(Node):
    hexagonal: bool
    width: Expression
    height: Expression
    condition: Expression | None


@frozen
class Table(Declaration):
    """With `loops` or a `grid`, the overlay makes the rows, and `rows` gives some of them their own cells."""

    name: Name
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    loops: tuple[Loop, ...] = ()
    grid: Grid | None = None


@frozen
class Entry(Declaration):
    """A row written out on its own, with the declarations that belong to it."""

    table: Name
    name: Name
    cells: tuple[TableCell, ...]
    members: tuple[Declaration, ...]


@frozen
class Ruling(Declaration):
    """`assumed "..."` outside any rule. The description is the ruling."""


@frozen
class Subset(Declaration):
    name: Name
    table: Name
    condition: Expression


@frozen
class Links(Node):
    start: Name
    ends: tuple[Name, ...]


@frozen
class Graph(Declaration):
    name: Name
    table: Name
    links: tuple[Links, ...]


@frozen
class Parameter(Node):
    """A state index written without a name is named after its type."""

    name: Name
    type: TypeName
    numbers: Expression | None = None
    """The range of a state index that is a number."""


@frozen
class Period(Node):
    """Each run of a rule. Arguments that name indexes pick the cells of state that are meant."""

    rule: Name
    arguments: tuple[Name, ...] | None


@frozen
class SeenBy(Node):
    size_only: bool
    audience: Expression
    condition: Expression | None


@frozen
class State(Declaration):
    """One line of a `state` block."""

    name: Name
    indexes: tuple[Parameter, ...]
    type: TypeName
    initial: Expression | None
    seen_by: tuple[SeenBy, ...]
    at_least: Expression | None
    at_most: Expression | None
    only: Expression | None
    refilled_from: Expression | None
    reset: Period | None = None


@frozen
class Pool(Declaration):
    name: Name
    holders: tuple[Name, ...]


@frozen
class Routine(Declaration):
    """`= value` is parsed as a body of one `Return`, with `formula` set."""

    kind: Literal["def", "rule", "phase", "fixture"]
    name: Name
    parameters: tuple[Parameter, ...]
    result: TypeName | None
    body: Block
    formula: bool
    placed: tuple[Literal["before", "after"], Name] | None
    """Where a phase puts itself in the set-up or the round."""


@frozen
class Its(Declaration):
    """A row's own version of a def or rule. `= value` is a body of one `Return`."""

    name: Name
    parameters: tuple[Name, ...] | None
    body: Block


@frozen
class Hook(Declaration):
    moment: Literal["before", "after", "instead"]
    target: Path
    parameters: tuple[Name, ...] | None
    condition: Expression | None
    name: Name | None
    body: Block


@frozen
class Adjust(Declaration):
    target: Name
    parameters: tuple[Name, ...] | None
    mode: Literal["by", "to"]
    value: Expression
    condition: Expression | None
    name: Name | None


@frozen
class AddedOption(Declaration):
    option: Option
    rule: Name


@frozen
class Invariant(Declaration):
    name: Name
    condition: Expression


@frozen
class Hint(Declaration):
    target: Path
    parameters: tuple[Name, ...] | None
    value: Expression


@frozen
class Property(Node):
    name: Name
    value: Expression


@frozen
class Show(Declaration):
    name: Name
    shape: Name
    loops: tuple[Loop, ...]
    properties: tuple[Property, ...]


@frozen
class Scenario(Declaration):
    name: Name
    body: Block


# What only a variant says.


@frozen
class Set(Declaration):
    target: Path
    value: Expression


@frozen
class Replace(Declaration):
    replacement: Declaration


@frozen
class Remove(Declaration):
    kind: Name
    target: Path


@frozen
class Confirm(Declaration):
    """Clears `assumed` marks. The description, if there is one, is the one ruling that is meant."""

    kind: Name
    target: Path


@frozen
class Extend(Declaration):
    """More rows, columns, links or holders. With columns, a `Table` lists their cells for existing rows."""

    addition: Declaration


@frozen
class File:
    declarations: tuple[Declaration, ...]
    comments: tuple[Comment, ...]
    """In reading order. Their spans say where they stand among the declarations."""
