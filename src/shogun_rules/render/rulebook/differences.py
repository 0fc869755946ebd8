"""The page on which a rulebook with house rules opens: what differs from the base game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve

from shogun_rules.render.rulebook.book import Change, Passage, heading, words
from shogun_rules.render.rulebook.house_rules import is_frame
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.words import counted, listed

# One printed page of A4 or Letter, below the book's title. See rulebook.css.
_LINES = 52
_CHARACTERS = 90
_HEADING_LINES = 4
_MOST_ROWS = 4
"""More changed rows of one table than this are counted, and not listed."""


def differences(book: Passage, variants: Sequence[tree.VariantHeader]) -> Passage:
    """A section for each variant. What has no room on the page is named, and marked in the book."""
    sections = [
        Passage(
            f"variant-{header.name.text}",
            "variant",
            heading(header.name.text),
            words(plain(header.description)),
            parts=_without_repeats(list(_changes(book, header.name.text))),
        )
        for header in variants
    ]
    _fit(sections)
    return Passage("house-rules", "chapter", "What differs tonight", parts=sections)


def _changes(passage: Passage, variant: str) -> Iterator[Passage]:
    """What one variant changed, each thing once, under a title that makes sense on its own."""
    parts = [part for part in passage.parts if not part.echo]
    rows = [part for part in parts if part.kind == "row" and part.change and variant in part.change.variants]
    if len(rows) > _MOST_ROWS and passage.verb not in ("added", "removed"):
        yield _row_count(passage, rows, variant)
        parts = [part for part in parts if part.kind != "row"]
    for part in parts:
        stands_alone = part.verb == "changed" or (part.verb == "added" and part.kind in ("rule", "ruling"))
        came_with_it = part.change == passage.change and not stands_alone
        # A ruling that goes with the old form of its rule is no news.
        is_outdated = part.kind == "ruling" and part.verb == "removed" and passage.change
        if part.change and variant in part.change.variants and not (came_with_it or is_outdated):
            loose = is_frame(passage) or (passage.kind == "phase" and part.kind == "rule")
            context = "" if loose or passage.title.lower() in part.title.lower() else passage.title
            title = ": ".join(filter(None, [context, part.title])) or part.kind.capitalize()
            title += " (nothing uses it)" * (part.unused and part.verb != "removed")
            kind = "number" if part.kind == "number" else "rule"
            is_minor = part.kind == "state" or (part.quiet and part.verb == "added")
            yield evolve(part.echoed(), kind=kind, title=title, quiet=is_minor, amendments=[])
        yield from _changes(part, variant)


def _row_count(table: Passage, rows: list[Passage], variant: str) -> Passage:
    counts = [f"{counted(count, 'row')} {verb}" for verb, count in Counter(row.verb for row in rows).items()]
    prose = words(f"{listed(counts)}. Each is marked in its table.")
    return Passage(table.key, "rule", table.title, prose, echo=True, change=Change("changed", (variant,)))


def _without_repeats(changes: list[Passage]) -> list[Passage]:
    """A number that one of the sentences shows needs no line of its own."""
    shown = {name for change in changes if change.kind != "number" for name in change.shown_values}
    return [change for change in changes if change.kind != "number" or not change.shown_values <= shown]


def _fit(sections: list[Passage]) -> None:
    """Keep as many changes as fit on the page, sharing it out among the variants."""
    changes = [change for section in sections for change in section.parts]
    left = float(_LINES - _HEADING_LINES * len(sections))
    if sum(map(_lines, changes)) <= left:
        return
    left -= 2 * len(sections)  # For the lines that name the rest.
    turns = {id(change): turn for section in sections for turn, change in enumerate(section.parts)}
    kept = set()
    for change in sorted(changes, key=lambda c: (c.quiet, c.assumed, turns[id(c)])):
        if _lines(change) <= left:
            left -= _lines(change)
            kept.add(id(change))
    for section in sections:
        if rest := [change.title for change in section.parts if id(change) not in kept]:
            names = "; ".join(rest[:3]) + f"; and {len(rest) - 3:,} more" * (len(rest) > 3)
            note = Passage(f"{section.key}-rest", "rule", "Also marked in the book", words(f"{names}."))
            section.parts = [*(change for change in section.parts if id(change) in kept), note]


def _lines(change: Passage) -> float:
    texts = [
        change.text + " changed" + " (was 00)" * bool(change.former_spans),
        " ".join(f"{c.label} {c.text}" for c in change.cells),
    ]
    texts += [step.text for step in change.told_steps]
    if before := change.before:
        texts += [before.text] * (before.text != change.text and not change.former_spans)
        texts += [*change.wording.splitlines(), *before.wording.splitlines()] * change.unexplained
    return 0.6 + max(
        1 + len(change.title) // 22 * 0.8, sum(1 + len(text) // _CHARACTERS for text in texts if text)
    )
