"""The probes that tell whether a line changes anything, itself or through the rules that it runs.

One counter goes up at each change of state. A watched line adds up how far that moves while it runs.
The lines of the variants are watched or, if there are none, those of the game.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op
from shogun_rules.compiler import ir
from shogun_rules.compiler.lowering.unit import Unit, read, test
from shogun_rules.compiler.program import Branch, Line


def note_change(unit: Unit, condition: ir.Expression | None = None) -> None:
    """The next statement changes the state, if the condition holds."""
    count = ir.Count(_changes(unit))
    if condition is None:
        unit.emit(count)
    else:
        with unit.when(condition):
            unit.emit(count)


@contextmanager
def watching(unit: Unit, function: typed.Function, node: typed.Statement) -> Iterator[None]:
    """Goes round the lowering of one statement."""
    layers, line = unit.rules.ruleset.bundle.layers, Line(node.at, unit.rule)
    if function not in unit.probed or (layers[1:] and not unit.rules.ruleset.layers.of(node.at)):
        yield
    elif isinstance(node, typed.Assign) and (it := _adjusted(function, node)):
        before = unit.emit(ir.Let(unit.temporary(it.type), read(it))).local
        yield
        unit.emit(ir.Count(_counter(unit, line, "runs")))
        with unit.when(test(Op.NOT_EQUAL, read(it), read(before))):
            unit.emit(ir.Count(_counter(unit, line, "effects")))
    elif _is_meant_to_change(unit, node):
        unit.emit(ir.Count(_counter(unit, line, "runs")))
        unit.emit(ir.Count(_counter(unit, line, "effects"), -1, _changes(unit)))
        yield
        unit.emit(ir.Count(_counter(unit, line, "effects"), 1, _changes(unit)))
    else:
        yield


def _adjusted(function: typed.Function, node: typed.Assign) -> typed.Local | None:
    """The value that the line changes, if it is an `adjust`."""
    if function.kind == "def" and isinstance(node.target, typed.Read) and not node.declares:
        return node.target.local if node.target.local.name == "it" else None
    return None


def _is_meant_to_change(unit: Unit, node: typed.Statement) -> bool:
    """A line that sets a fixed value is often there only to make sure."""
    match node:
        case typed.Assign(target=typed.Cell() as cell):
            return not (cell.variable.implicit or isinstance(node.value, typed.Literal))
        case typed.Run():
            return node.function in unit.calls.changes_state and not node.result
    return isinstance(node, typed.Move | typed.Draw)


def _changes(unit: Unit) -> int:
    return _counter(unit, Line(unit.rules.ruleset.at, ""), "changes")


def _counter(unit: Unit, line: Line, kind: str) -> int:
    return unit.branches.setdefault(Branch(line, kind), len(unit.branches))
