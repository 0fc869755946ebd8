"""Finds the secret state that comes straight from an answer or a roll, so that a resample can remake it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from shogun_rules.checker import typed
from shogun_rules.checker.effects import effects_of, reads_of


class Store(NamedTuple):
    """What one option puts into a secret."""

    line: typed.Assign
    given: dict[typed.Local, typed.Expression]
    """The local that a plain choice has filled, if the line reads it."""


class Origins:
    def __init__(self, rules: typed.TypedRuleset) -> None:
        self.stores: dict[typed.Ask, dict[typed.Variable, dict[typed.Option, Store]]] = {}
        self.lines: set[typed.Assign] = set()
        self.variables: set[typed.Variable] = set()
        for block in _blocks(rules):
            for index, node in enumerate(block):
                if isinstance(node, typed.Ask):
                    self._add(node, block[index + 1 :])
                elif isinstance(node, typed.Roll) and (variable := _secret(node.target)):
                    self.variables.add(variable)

    def _add(self, ask: typed.Ask, following: typed.Block) -> None:
        """Every option must fill the secret. Otherwise remaking it would tell which option was taken."""
        stores = {option: _stores(option, following) for option in ask.options}
        shared = [v for v in stores[ask.options[0]] if all(v in found for found in stores.values())]
        self.stores[ask] = {v: {option: found[v] for option, found in stores.items()} for v in shared}
        self.lines.update(found[v].line for found in stores.values() for v in shared)
        self.variables.update(shared)


def _blocks(rules: typed.TypedRuleset) -> Iterator[typed.Block]:
    for function in rules.functions:
        if function.effects:
            yield function.body
            for node in typed.walk_statements(*function.body):
                if isinstance(node, typed.If):
                    yield from (node.then, node.otherwise)
                elif isinstance(node, typed.For | typed.While | typed.Together | typed.Option):
                    yield node.body


def _secret(target: typed.Target) -> typed.Variable | None:
    return target.variable if isinstance(target, typed.Cell) and target.variable.secret else None


def _stores(option: typed.Option, following: typed.Block) -> dict[typed.Variable, Store]:
    known, lines = {parameter.local for parameter in option.parameters}, option.body
    given: dict[typed.Local, typed.Expression] = {}
    match option.body:
        case (typed.Assign(chosen=True, target=typed.Read(local=local), value=value),):
            known, lines, given = {local}, following, {local: value}
    found = {}
    for line in takewhile(_never_waits, lines):
        if isinstance(line, typed.Assign) and (variable := _secret(line.target)):
            if (
                _locals(line.value) <= known
                and not reads_of(line.value)
                and (_locals(line.value) or not given)
            ):
                found[variable] = Store(line, given)
        elif isinstance(line, typed.Assign) and isinstance(line.target, typed.Read):
            known = known - {line.target.local}
    return found


def _never_waits(line: typed.Statement) -> bool:
    return not any(map(effects_of, typed.walk_statements(line)))


def _locals(value: typed.Expression) -> set[typed.Local]:
    return {node.local for node in typed.walk(value) if isinstance(node, typed.Read)}
