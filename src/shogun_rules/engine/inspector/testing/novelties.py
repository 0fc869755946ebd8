"""What later variants have added that a scenario cannot have been written for."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.compiler.program import Program
from shogun_rules.syntax.source import Position


class Novelties:
    def __init__(self, rules: typed.TypedRuleset, program: Program) -> None:
        self._layer_of = rules.ruleset.layers.of
        self._last_layer = len(rules.ruleset.bundle.layers) - 1
        lines = (line for function in rules.functions for line in typed.walk_statements(*function.body))
        self._questions = {line.at: line for line in lines if isinstance(line, typed.Ask)}
        self._first_played: dict[str, int] = {}
        """For each action, the first layer with a scenario that names it."""
        for step in sorted(program.steps, key=lambda step: -self._layer_of(step.at)):
            self._first_played[step.name] = self._layer_of(step.at)

    def has_later_variants(self, scenario: Position) -> bool:
        return self._layer_of(scenario) < self._last_layer

    def is_later(self, line: Position, scenario: Position) -> bool:
        return self._layer_of(line) > self._layer_of(scenario)

    def is_new_question(self, question: Position, scenario: Position) -> bool:
        """A replaced rule may ask an old question again, which the older scenarios know by its actions."""
        names = {option.family.name for option in self._options(question)} - {"pass"}
        home = self._layer_of(scenario)
        return self.is_later(question, scenario) and all(
            self._first_played.get(name, home + 1) > home for name in names
        )

    def ways_to_decline(self, question: Position) -> list[str]:
        """The names of the actions that do nothing but go on."""
        options = self._options(question)
        return [o.family.name for o in options if not o.parameters and all(map(_does_nothing, o.body))]

    def _options(self, question: Position) -> tuple[typed.Option, ...]:
        return self._questions[question].options if question in self._questions else ()


def _does_nothing(line: typed.Statement) -> bool:
    is_pass = isinstance(line, typed.Assign) and line.chosen
    return is_pass or isinstance(line, typed.Stop | typed.Return | typed.Announce)
