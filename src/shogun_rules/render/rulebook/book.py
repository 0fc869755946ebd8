"""A rulebook as a tree of passages, apart from how it is laid out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from attrs import Factory, define, evolve

from shogun_rules.words import spaced, spanned

SECTIONS = ("chapter", "phase", "topic", "table", "variant")
"""The kinds of passage that have a heading."""
LONGEST_STEPS = 200
"""In characters. Longer steps are not repeated where there is room for one line."""


class Span(NamedTuple):
    """A run of words. A `value` comes from a constant or a cell; a `slot` is known only during play."""

    text: str
    role: Literal["words", "plural", "value", "slot"] = "words"
    assumed: bool = False
    source: str = ""
    """The constant or cell that a value shows."""


Prose = tuple[Span, ...]


class Step(NamedTuple):
    depth: int
    text: str
    change: Literal["", "added", "removed"] = ""


class LabelledValue(NamedTuple):
    """A cell of a row, a constant's value, or a clause of some state."""

    label: str
    text: str
    assumed: bool = False
    usual: bool = False
    """It holds its column's default."""


@define
class Change:
    verb: Literal["added", "changed", "removed"]
    variants: tuple[str, ...]
    before: Passage | None = None


@define
class Passage:
    key: str
    """Identifies the passage, with and without house rules."""
    kind: str
    title: str = ""
    prose: Prose = ()
    assumed: bool = False
    steps: tuple[Step, ...] = ()
    """The rule itself, turned into words."""
    cells: tuple[LabelledValue, ...] = ()
    wording: str = ""
    """In the rule language."""
    meaning: str = ""
    """The wording without what its parts tell, to find which passage a house rule changed."""
    parts: list[Passage] = Factory(list)
    see_also: list[Passage] = Factory(list)
    quiet: bool = False
    """It is bookkeeping, which a reader needs only if a house rule touches it."""
    acts: bool = False
    """It does something, where other passages work something out or end a turn."""
    unused: bool = False
    echo: bool = False
    """It repeats the passage with this key, which stands elsewhere."""
    change: Change | None = None
    bears_on: tuple[str, ...] = ()
    """The keys of the passages whose words also tell what this one does."""
    amendments: list[Passage] = Factory(list)
    """The house rules, told elsewhere, after which its words may no longer be the whole truth."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.prose)

    @property
    def verb(self) -> str:
        return self.change.verb if self.change else ""

    @property
    def amended_by(self) -> tuple[str, ...]:
        """The variants behind its amendments."""
        changes = (amendment.change for amendment in self.amendments)
        return tuple(dict.fromkeys(name for change in changes if change for name in change.variants))

    @property
    def distant_amendments(self) -> list[Passage]:
        """Those that do not stand right under it."""
        near = {part.key for part in self.parts}
        return [amendment for amendment in self.amendments if amendment.key not in near]

    @property
    def gist(self) -> str:
        """What a house rule does, in a sentence."""
        if self.verb == "removed":
            return f"“{self.title}” no longer applies."
        steps = " ".join(step.text for step in self.steps)
        told = self.text or (steps if len(steps) <= LONGEST_STEPS else "")
        if self.kind == "number":
            return f"{self.title} is now {self.cells[0].text}."
        is_outdated = self.before is not None and self.prose and self.before.text == self.text
        return told if told and not is_outdated else f"See “{self.title}”."

    @property
    def before(self) -> Passage | None:
        return self.change.before if self.change else None

    @property
    def told_steps(self) -> list[Step]:
        """The steps to print: those that the description does not cover, and any that they replaced."""
        was = self.before
        if was is None:
            return [] if self.prose else list(self.steps)
        same_words = was.text == self.text or bool(self.former_spans)
        if self.prose and not (same_words and was.meaning != self.meaning and was.steps != self.steps):
            return []
        told: list[Step] = []
        for verb, a, b, c, d in SequenceMatcher(None, was.steps, self.steps, autojunk=False).get_opcodes():
            if verb == "equal":
                told += self.steps[c:d]
            else:
                told += [step._replace(change="removed") for step in was.steps[a:b]]
                told += [step._replace(change="added") for step in self.steps[c:d]]
        return _around_changes(told) if self.prose else told

    @property
    def unexplained(self) -> bool:
        """A house rule changed it in a way that only its exact wording shows."""
        was = self.before
        if was is None or any(step.change for step in self.told_steps):
            return False
        if (was.title, was.text, was.cells) == (self.title, self.text, self.cells):
            return True
        return was.meaning != self.meaning and was.text == self.text and was.cells == self.cells

    @property
    def former_spans(self) -> Prose:
        """The old prose, span for span, if only values in it have changed."""
        old = self.before.prose if self.before else ()
        fixed = [
            [None if span.role in ("value", "plural") else span.text for span in side]
            for side in (old, self.prose)
        ]
        return old if fixed[0] == fixed[1] else ()

    def former(self, cell: LabelledValue) -> LabelledValue | None:
        """What the cell held before a house rule changed it."""
        if self.before is None:
            return None
        old = next((c for c in self.before.cells if c.label == cell.label), LabelledValue(cell.label, ""))
        return old if old.text != cell.text else None

    def echoed(self) -> Passage:
        return evolve(self, parts=[], see_also=[], echo=True, quiet=False)

    def find(self, key: str) -> Passage:
        """The part with this key, or an empty passage."""
        return next((part for part in self.parts if part.key == key), Passage(key, "chapter"))

    @property
    def shown_values(self) -> set[str]:
        """The names of the constants and cells whose values it shows."""
        if self.kind == "number":
            return {self.key.removeprefix("const-")}
        return {span.source for span in self.prose if span.role == "value"}

    def walk(self) -> Iterator[Passage]:
        """Itself and all within it, in reading order, without echoes."""
        if not self.echo:
            yield self
            for part in self.parts:
                yield from part.walk()


def _around_changes(steps: list[Step]) -> list[Step]:
    """The steps that changed, and those that they stand under."""
    kept, depth = [], 0
    for step in reversed(steps):
        if step.change or step.depth < depth:
            kept.append(step)
            depth = step.depth
    return kept[::-1]


def words(text: str) -> Prose:
    return (Span(text),) if text else ()


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def heading(name: str) -> str:
    return capitalised(spaced(name))


def player_counts(counts: Sequence[int]) -> str:
    return f"{spanned(counts)} player{'s' * (counts[-1] > 1)}"
