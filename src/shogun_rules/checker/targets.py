"""What a statement may change."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.conversions import in_words
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError

Receive = Callable[[Type], tuple[list[typed.Statement], typed.Target]]


def target(scope: Scope, node: tree.Expression) -> typed.Target:
    return _changeable(scope, node, Expressions(scope).value(node))


def target_or_item(scope: Scope, node: tree.Expression) -> typed.Target | typed.Operation:
    """As `target`, or else one item of a list that may change."""
    match value := Expressions(scope).value(node):
        case typed.Operation(op=Op.ITEM, operands=(typed.Cell() | typed.Read() as whole, _)):
            _changeable(scope, node, whole)
            return value
    return _changeable(scope, node, value)


def _changeable(scope: Scope, node: tree.Expression, value: typed.Expression) -> typed.Target:
    if isinstance(value, typed.Cell):
        if scope.mode == "def":
            raise SourceError(node.at, "a def changes no state; make it a rule")
        return value
    if isinstance(value, typed.Read):
        if value.local not in scope.changeable:
            why = "only a local made by 'let' can, and not from within 'together' or 'negotiate'"
            raise SourceError(node.at, f"'{value.local.name}' cannot change here: {why}")
        return value
    if isinstance(value, typed.Progress) and value.name == "round" and scope.mode == "scenario":
        return value
    raise SourceError(node.at, _why_unchangeable(value))


def _why_unchangeable(value: typed.Expression) -> str:
    whole = value
    while isinstance(whole, typed.Operation) and whole.op in (Op.ITEM, Op.COPIES, Op.REQUIRE):
        whole = whole.operands[0]
    match whole:
        case typed.Cell(variable=typed.Variable(name=name)) | typed.Read(local=typed.Local(name=name)):
            if whole.type.kind == "bag":
                cure = "use 'move', or add or take copies with '+= {item: 2}' or '-= {item: 2}'"
                return f"'{name}' is a bag, and square brackets only count its copies; {cure}"
            return f"'{name}' is a list, and only a line such as '{name}[2] = ...' changes one of its items"
        case typed.Progress(name=name):
            return f"the game keeps '{name}' itself, so this cannot change it; declare state of your own"
        case typed.Apply(function=typed.Function(name=name)):
            return f"'{name}' is a def, worked out anew each time; change the state it reads, or 'adjust' it"
        case typed.Operation(op=Op.PLAYER_COUNT) | typed.Fixed(static=typed.Static(name="players")):
            return "the players do not change during a game; keep a list of those still in play as state"
        case typed.Operation(op=Op.COLUMN):
            return "a table's cells do not change in play; use state with an index, or 'set' it in a variant"
    return "only state and locals change in play; a variant can 'set' a constant or a cell"


def holder(checker: Expressions, node: tree.Expression) -> typed.Cell:
    cell = checker.value(node)
    if not isinstance(cell, typed.Cell) or not (cell.type.kind == "bag" or cell.type.optional):
        raise SourceError(node.at, "items move between bags, or '?' cells, that are declared as state")
    return cell


def is_new_local(scope: Scope, node: tree.Expression) -> bool:
    if not isinstance(node, tree.Name):
        return False
    if scope.has_local(node):
        return scope.locals[node.text] not in scope.changeable
    symbol = scope.find(node)
    return not (symbol and isinstance(symbol.declaration, tree.State) and not symbol.declaration.indexes)


@contextmanager
def receiver(scope: Scope, node: tree.Expression) -> Iterator[Receive]:
    """Where a choice or roll goes. If the line has a fault, later uses of a new local are not faults too."""
    new = is_new_local(scope, node)

    def receive(type_: Type) -> tuple[list[typed.Statement], typed.Target]:
        if new:
            assert isinstance(node, tree.Name)
            read = typed.Read(node.at, type_, scope.declare(node, type_, changeable=True))
            return [typed.Assign(node.at, read, typed.Literal(node.at, type_, None), declares=True)], read
        into = target(scope, node)
        if into.type not in (type_, type_.or_none):
            raise SourceError(node.at, f"this holds {in_words(into.type)}, but would get {in_words(type_)}")
        return [], into

    try:
        yield receive
    except Exception:
        if new and isinstance(node, tree.Name):
            scope.locals[node.text] = None
        raise
