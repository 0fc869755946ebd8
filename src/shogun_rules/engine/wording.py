"""Values as frontends get them (JSON) and as people read them (words)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from attrs import define, field

from shogun_rules.checker.types import TEXT, Template, Type
from shogun_rules.compiler.limits import MAX_TEXT
from shogun_rules.compiler.program import Program
from shogun_rules.compiler.python.faults import Fault
from shogun_rules.engine.json_text import encoded
from shogun_rules.engine.memo import Memo
from shogun_rules.syntax.source import Position
from shogun_rules.words import listed, spaced

MAX_WORDS = 200_000_000
"""The characters in one prompt with its options, or in one list of events."""

LONGEST_KEPT = 500
"""A longer text is made afresh each time."""

Json = Any


@define
class Words:
    """A text, and the values that it shows. They are shared, and must not be changed."""

    text: str
    data: dict[str, Json]
    _members: str = field(default="", init=False, eq=False)

    @property
    def members(self) -> str:
        """Both as JSON text, without the braces."""
        self._members = self._members or encoded({"text": self.text, "data": self.data})[1:-1]
        return self._members


class Wording:
    def __init__(self, program: Program, statics: Sequence[Any]) -> None:
        self._program = program
        self._statics = statics
        self._encoders: dict[Type, Callable[[Any], Json]] = {}
        self._texts: Memo[tuple[Template, tuple[Any, ...]], str] = Memo(8192)

    def forget(self) -> None:
        """Drop the texts that `fill` has kept."""
        self._texts.clear()

    def json(self, value: Any, type_: Type) -> Json:
        return self.encoder(type_)(value)

    def encoder(self, type_: Type) -> Callable[[Any], Json]:
        if type_ not in self._encoders:
            encode = self._required_encoder(type_)
            self._encoders[type_] = (lambda v: None if v is None else encode(v)) if type_.optional else encode
        return self._encoders[type_]

    def _required_encoder(self, type_: Type) -> Callable[[Any], Json]:
        if type_.kind == "row":
            return self._program.tables[type_.table].rows.__getitem__
        if type_.item is None:
            return lambda value: value
        item = self.encoder(type_.item)
        if type_.kind == "list":
            return lambda values: list(map(item, values))
        key = item if type_.item.kind == "row" else lambda value: str(value).lower()

        def encode(bag: Any) -> Json:
            copies: dict[str, int] = {}
            for name in map(key, bag):
                copies[name] = copies.get(name, 0) + 1
            return {"size": len(bag), "items": copies}

        return encode

    def words(self, value: Any, type_: Type) -> str:
        of_players = type_.items.table == self._program.player_table
        if value is None or value == ():
            return "nobody" if of_players and type_.kind != "bag" else "nothing"
        if type_.item:
            copies = Counter(value)
            # Rows with titles are mostly one of a kind, where "1" would only be noise.
            counted = len(copies) < len(value) or not self._titles(type_.item)
            if type_.kind == "bag" and type_.item.kind == "row" and counted:
                return listed(
                    _within_limit(f"{count} {self.words(item, type_.item)}" for item, count in copies.items())
                )
            return listed(_within_limit(self.words(item, type_.item) for item in value))
        if type_.kind == "row":
            titles = self._titles(type_)
            return (titles and titles[value]) or spaced(self._program.tables[type_.table].rows[value])
        return ("yes" if value else "no") if type_.kind == "bool" else str(value)

    def _titles(self, type_: Type) -> Sequence[str | None]:
        table = self._program.tables.get(type_.table)
        column = table and table.columns.get("title")
        return self._statics[column.id] or () if column and column.type.items.required == TEXT else ()

    def fill(self, template: Template, values: Sequence[Any]) -> str:
        key = template, tuple(values)
        if (text := self._texts.get(key)) is None:
            text = joined(template, [self.words(*pair) for pair in zip(values, template.types, strict=True)])
            if len(text) <= LONGEST_KEPT:
                self._texts.keep(key, text)
        return text

    def data(self, template: Template, values: Sequence[Any]) -> dict[str, Json]:
        return {k: self.json(v, t) for k, v, t in zip(template.keys, values, template.types, strict=True)}


def joined(template: Template, words: Sequence[str]) -> str:
    return "".join(_within_limit(template.filled(words)))


def _within_limit(parts: Iterable[str]) -> list[str]:
    kept, length = [], 0
    for part in parts:
        length += len(part)
        if length > MAX_TEXT:
            raise Fault(f"a text here grows beyond {MAX_TEXT:,} characters")
        kept.append(part)
    return kept


def too_many_words(at: Position) -> Fault:
    return Fault(f"the texts that are asked for at once grow beyond {MAX_WORDS:,} characters", at=at)
