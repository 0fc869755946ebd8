"""The typed ruleset: names are looked up, types are known, and hooks and adjustments are merged in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal as OneOf

from attrs import Factory, define

from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Domain, Goal, Template, Type
from shogun_rules.errors import Diagnostic
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import Walker, holds_nodes, holds_statements

# Named things. Nodes refer to these, and `walk` does not follow them.


@define(eq=False)
class Local:
    name: str
    type: Type
    at: Position


@define(eq=False)
class Static:
    """A value worked out once for each player count: a constant, a column, a subset or a graph."""

    name: str
    at: Position
    value: Expression
    distinct: bool = False
    """Whether it lists rows without repeats."""


@define(eq=False)
class Pile:
    """The state that makes a bag a pile. The bag itself still holds all the cards."""

    order: Variable
    """Its cards from the top, as far as the last that has a place, with none for each that has not."""
    known: Variable | None
    """For a secret pile, as much of the order as each player knows."""


@define(eq=False)
class Variable:
    name: str
    at: Position
    type: Type
    indexes: tuple[Loop, ...]
    secret: bool
    initial: Expression | None = None
    seers: Expression | None = None
    """Who sees a cell, as a mask with a bit for each player; -1 is everyone."""
    size_seers: Expression | None = None
    at_least: Expression | None = None
    at_most: Expression | None = None
    only: tuple[Local, Expression] | None = None
    refill: Cell | None = None
    refilled: Announce | None = None
    """The event of a refill."""
    pile: Pile | None = None
    implicit: bool = False
    """Whether the checker added it, with no `state` line."""


Effect = OneOf["decision", "chance", "block", "end", "step"]


@define(eq=False)
class Function:
    name: str
    at: Position
    kind: OneOf["def", "rule", "fixture"]
    parameters: tuple[Local, ...]
    result: Type | None
    body: Block = ()
    for_scenarios: bool = False
    implicit: bool = False
    """Whether the checker added it, so that it is none of the author's rules."""
    # What it does, itself or through those that it calls.
    reads: set[Variable | None] = Factory(set)
    """`None` stands for the round and other progress of the game."""
    needs_players: bool = False
    effects: set[Effect] = Factory(set)
    """With any of these it may stop part-way, and so is compiled into resumable pieces."""
    recursive: bool = False
    scores_for_caller: bool = False


# Expressions.


@define(eq=False)
class Node:
    at: Position


@define(eq=False)
class Expression(Node):
    type: Type


@define(eq=False)
class Literal(Expression):
    value: object


@define(eq=False)
class Read(Expression):
    local: Local


@define(eq=False)
class Fixed(Expression):
    static: Static


@define(eq=False)
class Cell(Expression):
    variable: Variable
    indexes: tuple[Expression, ...]


@define(eq=False)
class Progress(Expression):
    """`round`, or something that only scenarios ask about, such as `to_act`."""

    name: str


@define(eq=False)
class Operation(Expression):
    op: Op
    operands: tuple[Expression, ...]


@define(eq=False)
class Apply(Expression):
    function: Function
    arguments: tuple[Expression, ...]


@define(eq=False)
class Loop(Node):
    local: Local
    items: Expression
    condition: Expression | None = None


@define(eq=False)
class Gather(Expression):
    kind: Reduction
    value: Expression
    loops: tuple[Loop, ...]
    key: Expression | None = None


@define(eq=False)
class Format(Expression):
    template: Template
    values: tuple[Expression, ...]


# Statements.


@define(eq=False)
class Statement(Node):
    pass


Block = tuple[Statement, ...]
Target = Read | Cell | Progress
Placing = OneOf["top", "bottom", "shuffled in", "shuffled under"]
"""Where cards go in a pile."""


@define(eq=False)
class Assign(Statement):
    target: Target
    value: Expression
    declares: bool = False
    chosen: bool = False
    """The value is the answer to the decision just made, so a resample can ask again."""


@define(eq=False)
class Run(Statement):
    function: Function
    arguments: tuple[Expression, ...]
    result: Local | None = None


@define(eq=False)
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block = ()
    implicit: bool = False
    """Whether the checker added it, so that its branches are none of the author's."""


@define(eq=False)
class Expansion(If):
    """The plain lines that one line about a pile stands for. Its condition always holds."""

    summary: list[Statement] = Factory(list)
    """What it does to declared state, for following secrets. `walk` does not enter it."""


@define(eq=False)
class For(Statement):
    loops: tuple[Loop, ...]
    body: Block


@define(eq=False)
class While(Statement):
    condition: Expression
    body: Block


@define(eq=False)
class Stop(Statement):
    pass


@define(eq=False)
class Return(Statement):
    value: Expression | None


@define(eq=False)
class Move(Statement):
    what: Expression | None
    source: Cell
    destination: Cell
    up_to: bool
    placing: Placing = "top"
    places: Expression | None = None
    """Where `what` lies in a pile, if the line names it by that."""
    witnesses: Expression | None = None
    """Those who know what moves, although they may see neither cell."""


@define(eq=False)
class Draw(Statement):
    count: Expression
    source: Cell
    destination: Cell
    placing: Placing = "top"


@define(eq=False)
class Look(Statement):
    """Fixes the cards at one end of a pile. Like `Shuffle`, it is expanded before the rules are lowered."""

    lookers: Expression | None
    pile: Cell
    end: str
    count: Expression


@define(eq=False)
class Shuffle(Statement):
    pile: Cell


@define(eq=False)
class Roll(Statement):
    count: Expression | None
    faces: Expression
    target: Target


@define(eq=False)
class Condition(Node):
    name: str
    test: Expression
    reason: Format


@define(eq=False)
class Family:
    """The actions with one name and one list of parameters."""

    name: str
    domains: tuple[Domain, ...]


@define(eq=False)
class Option(Node):
    family: Family
    parameters: tuple[Loop, ...]
    outside: tuple[Condition, ...]
    """For each parameter, that its value is among the items."""
    conditions: tuple[Condition, ...]
    label: Format | None
    body: Block
    hint: Expression | None = None


@define(eq=False)
class Ask(Statement):
    chooser: Expression
    prompt: Format | None
    skip_if_forced: bool
    options: tuple[Option, ...]


@define(eq=False)
class Together(Statement):
    negotiated: bool
    local: Local
    players: Expression
    seconds: Expression | None
    body: Block


@define(eq=False)
class Announce(Statement):
    kind: str
    audience: Expression
    text: Format
    reveals: bool = False
    automatic: bool = False


@define(eq=False)
class End(Statement):
    reason: str
    winners: Expression | None
    text: Format


@define(eq=False)
class EnterPhase(Statement):
    name: str


@define(eq=False)
class Step(Statement):
    """A line of a scenario, for its runner to carry out."""

    kind: StepKind
    text: str
    values: tuple[Expression, ...] = ()
    name: str = ""
    because: str = ""
    expected: bool = True


# The ruleset and its other parts.


@define(eq=False)
class Table:
    name: str
    rows: tuple[str, ...]
    columns: dict[str, Static] = Factory(dict)


@define(eq=False)
class Invariant(Node):
    name: str
    condition: Expression


@define(eq=False)
class Pool:
    name: str
    at: Position
    holders: tuple[Variable, ...]


@define(eq=False)
class Show(Node):
    name: str
    shape: str
    loops: tuple[Loop, ...]
    keys: tuple[str, ...]
    values: tuple[Expression, ...]


@define(eq=False)
class Scenario:
    name: str
    at: Position
    players: int
    function: Function | None
    faults: tuple[Diagnostic, ...]
    """Why it no longer checks. Then it has no function."""


@define(eq=False)
class Description(Node):
    subject: tuple[str, ...]
    """The kind and name of what it describes, or nothing for a part of a rule."""
    text: Format


@define(eq=False)
class TypedRuleset:
    ruleset: Ruleset
    player_counts: Sequence[int]
    player_table: str
    players: Static
    goal: Goal
    tables: dict[str, Table]
    constants: dict[str, Static]
    subsets: dict[str, Static]
    graphs: dict[str, Static]
    statics: list[Static]
    """Each comes after those that it uses."""
    variables: list[Variable]
    functions: list[Function]
    main: Function
    score: Function | None
    score_variable: Variable | None
    standing: Function | None
    families: list[Family]
    invariants: list[Invariant]
    pools: list[Pool]
    shows: list[Show]
    descriptions: list[Description]
    scenarios: list[Scenario]
    warnings: list[Diagnostic]


_NODES = Walker(Node, holds_nodes)
children, walk = _NODES.children, _NODES.walk_unordered
walk_statements = Walker(Node, holds_statements).walk_unordered
"""As `walk`, but leaves out expressions, and so is much quicker."""


def expand(function: Function, change: Callable[[Statement], Block]) -> None:
    """Put what `change` gives in the place of each of the function's statements."""

    def changed(block: Block) -> Block:
        return tuple(new for old in block for new in change(old))

    for node in list(walk_statements(*function.body)):
        if isinstance(node, If):
            node.then, node.otherwise = changed(node.then), changed(node.otherwise)
        elif isinstance(node, For | While | Together | Option):
            node.body = changed(node.body)
    function.body = changed(function.body)
