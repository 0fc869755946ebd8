"""Copies short pieces into the places that jump to them, which saves most trips through the engine's loop."""

from __future__ import annotations

import ast
from copy import copy

_BUDGET = 16
"""The statements that one jump may grow by."""


def splice(pieces: dict[int, ast.FunctionDef], targets: set[int]) -> None:
    """Each piece begins by unpacking its frame. Only those in `targets` have no other use for it."""
    bodies = {point: pieces[point].body for point in targets}
    sizes = {point: _size(body) - 1 for point, body in bodies.items()}

    def expanded(statements: list[ast.stmt], budget: int) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for statement in statements:
            match statement:
                case ast.Return(value=ast.Tuple(elts=[ast.Constant(value=int(point)), *values])) if (
                    sizes.get(point, _BUDGET + 1) <= budget
                ):
                    unpacking, *body = bodies[point]
                    result += [*_passing(values, unpacking), *expanded(body, budget - sizes[point])]
                case ast.If():
                    branch = copy(statement)
                    branch.body, branch.orelse = (
                        expanded(branch.body, budget),
                        expanded(branch.orelse, budget),
                    )
                    result.append(branch)
                case _:
                    result.append(statement)
        return result

    for piece in pieces.values():
        piece.body = expanded(piece.body, _BUDGET)


def _size(statements: list[ast.stmt]) -> int:
    return sum(
        1 + _size(getattr(node, "body", [])) + _size(getattr(node, "orelse", [])) for node in statements
    )


def _passing(values: list[ast.expr], unpacking: ast.stmt) -> list[ast.stmt]:
    """Give the piece's locals their values, all at once, leaving out those that have them already."""
    assert isinstance(unpacking, ast.Assign)
    (frame,) = unpacking.targets
    assert isinstance(frame, ast.Tuple)
    pairs = [
        (name, value)
        for name, value in zip(frame.elts[1:], values, strict=True)
        if not (isinstance(value, ast.Name) and isinstance(name, ast.Name) and value.id == name.id)
    ]
    if not pairs:
        return []
    names, given = zip(*pairs, strict=True)
    sides = (names[0], given[0])
    if len(pairs) > 1:
        sides = (ast.Tuple(list(names), ast.Store()), ast.Tuple(list(given), ast.Load()))
        for side in sides:
            ast.copy_location(side, unpacking)
    return [ast.copy_location(ast.Assign([sides[0]], sides[1]), unpacking)]
