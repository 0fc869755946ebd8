"""What a statement may change."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.context import Mistake
from shogun_rules.checker.conversions import in_words
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import Type
from shogun_rules.syntax import tree

Receive = Callable[[Type], tuple[list[typed.Statement], typed.Target]]


def target(scope: Scope, node: tree.Expression) -> typed.Target:
    value = Expressions(scope).value(node)
    if isinstance(value, typed.Cell):
        if scope.mode == "def":
            raise Mistake(node.at, "a def changes no state; make it a rule")
        return value
    if isinstance(value, typed.Read):
        if value.local not in scope.changeable:
            why = "only a local made by 'let' can, and not from within 'together' or 'negotiate'"
            raise Mistake(node.at, f"'{value.local.name}' cannot change here: {why}")
        return value
    if isinstance(value, typed.Progress) and value.name == "round" and scope.mode == "scenario":
        return value
    raise Mistake(node.at, "only state and locals change in play; a variant can 'set' a constant or a cell")


def holder(checker: Expressions, node: tree.Expression) -> typed.Cell:
    cell = checker.value(node)
    if not isinstance(cell, typed.Cell) or not (cell.type.kind == "bag" or cell.type.optional):
        raise Mistake(node.at, "items move between bags, or '?' cells, that are declared as state")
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
            raise Mistake(node.at, f"this holds {in_words(into.type)}, but would get {in_words(type_)}")
        return [], into

    try:
        yield receive
    except Exception:
        if new and isinstance(node, tree.Name):
            scope.locals[node.text] = None
        raise
