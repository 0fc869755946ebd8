"""A ruleset with all that the checker learnt of it, even where it has faults."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from shogun_rules.checker import typed
from shogun_rules.checker.check import check
from shogun_rules.checker.context import CheckContext, Meaning, Reported
from shogun_rules.checker.types import Type
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.validation.checking import stale_scenarios


class Checked:
    def __init__(self, bundle: Bundle, scenario_files: Collection[str] | None) -> None:
        """Checks the scenarios of those files only, or of all. Raises `RulesError` if the overlay fails."""
        ruleset = overlay(bundle)
        if scenario_files is not None:
            kept = (
                node
                for node in ruleset.declarations
                if not isinstance(node, tree.Scenario) or node.at.file in scenario_files
            )
            ruleset = evolve(ruleset, declarations=tuple(kept))
        self.ruleset = ruleset
        self.context = CheckContext(ruleset)
        self.meanings: dict[tuple[Position, str], Meaning] = {}
        self.context.meanings = self.meanings
        self.diagnostics: list[Diagnostic]
        try:
            result = check(ruleset, scenarios=True, context=self.context)
            self.diagnostics = [*result.warnings, *stale_scenarios(result)]
        except RulesError as error:
            self.diagnostics = list(error.diagnostics)

    def words(self, text: tree.Text | None) -> str:
        """A description, with the values that are known before play filled in."""
        if text is None or (found := self._descriptions.get(text.at)) is None:
            return plain(text)
        pairs = zip(found.template.keys, found.values, strict=True)
        return "".join(found.template.filled([self._in_words(value) or f"{{{key}}}" for key, value in pairs]))

    def value(self, node: tree.Const) -> str | None:
        """A constant's value, if it is a single one that the checker has worked out."""
        static = self._meaning(node)
        return self._in_words(static.value) if isinstance(static, typed.Static) else None

    def result(self, node: tree.Routine) -> Type | None:
        function = self._meaning(node)
        return function.result if isinstance(function, typed.Function) else None

    def _meaning(self, node: tree.Declaration) -> object:
        if symbol := self.context.symbols.get(id(node)):
            with suppress(Reported, SourceError, RulesError):
                return symbol.meaning.get(node.at)
        return None

    @cached_property
    def _descriptions(self) -> dict[Position, typed.Format]:
        return {description.at: description.text for description in self.context.descriptions}

    def _in_words(self, value: typed.Expression) -> str | None:
        match value:
            case typed.Literal(value=int() as row) if value.type.kind == "row":
                return self.context.tables[value.type.table].table.rows[row]
            case typed.Literal(value=bool() as truth):
                return str(truth).lower()
            case typed.Literal(value=int() | str()):
                return str(value.value)
        return None
