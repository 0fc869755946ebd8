"""Marks what variants changed, by comparing the book with the one that the base game would have.

So a sentence is marked when a number in it changes, however far away that was set.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from attrs import evolve

from shogun_rules.render.rulebook.book import Change, Passage

_ATTACHED = ("rule-before-", "rule-after-", "rule-instead-", "rule-adjust-")


def mark(books: Sequence[tuple[tuple[str, ...], Passage]]) -> None:
    """Each book comes with the variants that it adds to the one before. The last is marked, in place."""
    base, book = books[0][1], books[-1][1]
    indexes = [_index(each) for _, each in books]
    old, new = indexes[0], indexes[-1]

    def variants(key: str) -> tuple[str, ...]:
        return tuple(
            name
            for (names, _), earlier, later in zip(books[1:], indexes, indexes[1:], strict=False)
            if _differs(earlier.get(key), later.get(key))
            for name in names
        )

    changes = {}
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if was and not was.unused and (now is None or now.unused):
            changes[key] = Change("removed", variants(key))
        elif now and (was is None or (was.unused and not now.unused)):
            changes[key] = Change("added", variants(key))
        elif _differs(was, now):
            changes[key] = Change("changed", variants(key), was)
    removed = {key for key, change in changes.items() if change.verb == "removed"}
    for passage in list(book.walk()):
        passage.parts = [part for part in passage.parts if part.key not in removed]
    _restore(base, _index(book) | {p.key: p for p in book.walk() if is_frame(p)}, removed)
    for passage in book.walk():
        passage.change = changes.get(passage.key)
    amendments = _amendments(book)
    for passage in book.walk():
        for each in (passage, *(part for part in passage.parts if part.echo)):
            each.change = changes.get(each.key)
            if each.verb not in ("added", "removed") and (each.prose or not each.quiet):
                each.amendments = amendments.get(each.key, [])


def _amendments(book: Passage) -> dict[str, list[Passage]]:
    """By the key of each passage, the house rules elsewhere that change what its words say."""
    found: dict[str, list[Passage]] = defaultdict(list)
    for parent in book.walk():
        for part in parent.parts:
            if part.echo or not part.change:
                continue
            if part.kind == "number" and part.before:
                keys = tuple(p.key for p in book.walk() if _spells_out(p, part.before))
            elif part.before:
                keys = part.bears_on if part.before.meaning != part.meaning else ()
            else:  # A rule that comes or goes by itself changes the rule that calls it, which is marked.
                keys = part.bears_on if part.key.startswith(_ATTACHED) else ()
            # A row's description tells what its own rules do.
            told = (
                parent if parent.kind == "row" and parent.change and parent.prose and not part.prose else part
            )
            for key in keys:
                if key != told.key and all(other.key != told.key for other in found[key]):
                    found[key].append(told.echoed())
    return found


def _spells_out(passage: Passage, number: Passage) -> bool:
    """Whether it uses a constant, and its words give that constant's value as plain text."""
    plain = " ".join(span.text for span in passage.prose if span.role == "words")
    return (
        passage.kind != "number"
        and number.cells[0].text in re.findall(r"\w+", plain)
        and not number.shown_values.isdisjoint(re.findall(r"\w+", passage.meaning))
    )


def is_frame(passage: Passage) -> bool:
    """Whether it is only a heading for other passages."""
    return passage.kind in ("book", "chapter", "topic") or (passage.kind == "phase" and not passage.wording)


def _index(book: Passage) -> dict[str, Passage]:
    found = {}
    for passage in book.walk():
        if not is_frame(passage):
            found[passage.key] = passage
        if passage.unused:
            for part in passage.parts:
                part.unused = True
    return found


def _differs(was: Passage | None, now: Passage | None) -> bool:
    if was is None or now is None:
        return was is not now
    if was.kind == now.kind == "table":
        before, after = ([part.key for part in side.parts] for side in (was, now))
        common = {*before} & {*after}
        if [key for key in before if key in common] != [key for key in after if key in common]:
            return True
    return _said(was) != _said(now)


def _said(passage: Passage) -> Hashable:
    # Where steps are shown, the numbers in them count too.
    steps = () if passage.prose or passage.quiet else passage.steps
    # To confirm what was assumed changes no rule.
    cells = tuple((cell.label, cell.text) for cell in passage.cells)
    return passage.title, passage.text, passage.meaning, cells, steps, passage.unused


def _restore(old: Passage, new: dict[str, Passage], removed: set[str]) -> None:
    """Puts each removed passage back where it stood, to be shown struck out."""
    place, position = new.get(old.key), 0
    for part in old.parts:
        if place is not None:
            present = [other.key for other in place.parts]
            if part.key in present:
                position = present.index(part.key) + 1
            elif part.key in removed or (is_frame(part) and any(p.key in removed for p in part.walk())):
                ghost = evolve(part, parts=[], see_also=[])
                place.parts.insert(position, ghost)
                position += 1
                if not part.echo:
                    new[part.key] = ghost
        if not part.echo:
            _restore(part, new, removed)
    if place is None:
        # Its heading is gone, so it is told among the general rules.
        new["general"].parts += [part for part in old.parts if part.key in removed and not part.echo]
