"""Actions, and the finite catalogue of all that a ruleset has."""

from __future__ import annotations

from bisect import bisect
from fractions import Fraction
from functools import lru_cache
from typing import Any

from attrs import field, frozen

from shogun_rules.checker.types import Domain
from shogun_rules.compiler.program import FamilyInfo, Program
from shogun_rules.engine.json_text import encoded

Argument = str | int | bool

_LONGEST_TEXT = 2_000


@frozen(cache_hash=True)
class Action:
    """One answer to a decision. It is equal to any with its stable text, `str(action)`, such as "bid 3"."""

    name: str
    parameters: tuple[str, ...] = field(default=(), eq=False)
    arguments: tuple[Argument, ...] = ()
    id: int = field(default=-1, eq=False)
    """Its place in `Rules.actions`. For an outcome of chance, the row's place in its table, or the number."""
    probability: Fraction | None = field(default=None, eq=False)
    """Set on the outcomes of chance."""
    types: tuple[str, ...] = field(default=(), eq=False)
    """Each argument's type: "Int", "Bool", or the name of its table."""

    @property
    def data(self) -> dict[str, Argument]:
        """Each argument by its parameter's name."""
        return dict(zip(self.parameters, self.arguments, strict=True))

    def to_json(self) -> dict[str, Any]:
        types = dict(zip(self.parameters, self.types, strict=False))
        fields = {"text": str(self), "name": self.name, "data": self.data, "types": types, "id": self.id}
        odds = self.probability
        return fields if odds is None else fields | {"probability": [odds.numerator, odds.denominator]}

    def __str__(self) -> str:
        return " ".join([self.name, *map(spelled, self.arguments)])

    def __repr__(self) -> str:
        return f"<Action {self}>"


def spelled(argument: Argument) -> str:
    return str(argument).lower() if isinstance(argument, bool) else str(argument)


class Catalogue:
    """Each action by its id, made when first asked for."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.made: dict[int, Action] = {}
        self._first_ids = [family.first_id for family in program.families]
        self.row_indexes = {name: {r: i for i, r in enumerate(t.rows)} for name, t in program.tables.items()}
        self.size = sum(family.size for family in program.families)
        self._parsed = lru_cache(maxsize=20_000)(self._parse)
        self.json_text = lru_cache(maxsize=20_000)(lambda action_id: encoded(self[action_id].to_json()))

    def __getitem__(self, action_id: int) -> Action:
        if action_id in self.made:
            return self.made[action_id]
        family = self.family(action_id)
        arguments = map(self._argument, family.domains, self.held_as(action_id))
        parameters = tuple(domain.name for domain in family.domains)
        types = tuple(str(domain.type) for domain in family.domains)
        action = Action(family.name, parameters, tuple(arguments), action_id, types=types)
        return self.made.setdefault(action_id, action)

    def family(self, action_id: int) -> FamilyInfo:
        return self._program.families[bisect(self._first_ids, action_id) - 1]

    def held_as(self, action_id: int) -> list[int]:
        """The arguments as the rules hold them."""
        family = self.family(action_id)
        rest, values = action_id - family.first_id, []
        for domain in reversed(family.domains):
            rest, place = divmod(rest, domain.size)
            values.append(bool(place) if domain.type.kind == "bool" else domain.lowest + place)
        return values[::-1]

    def ids(self, text: str) -> tuple[int, ...]:
        """The actions with this text. There are several only where options in different menus read alike."""
        return self._parsed(text) if len(text) <= _LONGEST_TEXT else ()

    def _argument(self, domain: Domain, value: int) -> Argument:
        if domain.type.kind != "row":
            return value
        rows = self._program.tables[domain.type.table].rows
        return rows[value] if rows else "none"  # An empty table still has one id, which is never legal.

    def _parse(self, text: str) -> tuple[int, ...]:
        name, *words = text.split() or [""]
        ids = []
        for family in self._program.families:
            if family.name == name and len(family.domains) == len(words):
                offset = 0
                for domain, word in zip(family.domains, words, strict=True):
                    place = self._place(domain, word)
                    if place is None:
                        break
                    offset = offset * domain.size + place
                else:
                    ids.append(family.first_id + offset)
        return tuple(ids)

    def _place(self, domain: Domain, word: str) -> int | None:
        if domain.type.kind == "row":
            return self.row_indexes[domain.type.table].get(word)
        if domain.type.kind == "bool":
            return {"false": 0, "true": 1}.get(word)
        if not (word.isascii() and word.removeprefix("-").isdigit() and word == str(int(word))):
            return None
        place = int(word) - domain.lowest
        return place if 0 <= place < domain.size else None
