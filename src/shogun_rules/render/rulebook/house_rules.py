"""Marks what variants changed, by comparing the book with the one that the base game would have.

So a sentence is marked when a number in it changes, however far away that was set.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from attrs import evolve

from shogun_rules.render.rulebook.book import Change, Passage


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
    _restore(base, _index(book) | {p.key: p for p in book.walk() if _is_frame(p)}, removed)
    for passage in book.walk():
        for each in (passage, *(part for part in passage.parts if part.echo)):
            each.change = changes.get(each.key)


def _is_frame(passage: Passage) -> bool:
    """Whether it is only a heading for other passages."""
    return passage.kind in ("book", "chapter", "topic") or (passage.kind == "phase" and not passage.wording)


def _index(book: Passage) -> dict[str, Passage]:
    found = {}
    for passage in book.walk():
        if not _is_frame(passage):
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
    cells = tuple(cell[:3] for cell in passage.cells)
    return passage.title, passage.text, passage.assumed, passage.meaning, cells, steps, passage.unused


def _restore(old: Passage, new: dict[str, Passage], removed: set[str]) -> None:
    """Puts each removed passage back where it stood, to be shown struck out."""
    place, position = new.get(old.key), 0
    for part in old.parts:
        if place is not None:
            present = [other.key for other in place.parts]
            if part.key in present:
                position = present.index(part.key) + 1
            elif part.key in removed or (_is_frame(part) and any(p.key in removed for p in part.walk())):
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


def summary(passage: Passage, variant: str) -> Iterator[Passage]:
    """What one variant changed, each thing once, under a title that makes sense on its own."""
    for part in passage.parts:
        if part.echo:
            continue
        stands_alone = part.verb == "changed" or (part.verb == "added" and part.kind in ("rule", "ruling"))
        came_with_it = part.change == passage.change and not stands_alone
        if part.change and variant in part.change.variants and not came_with_it:
            loose = _is_frame(passage) or (passage.kind == "phase" and part.kind == "rule")
            context = "" if loose or passage.title.lower() in part.title.lower() else passage.title
            title = ": ".join(filter(None, [context, part.title])) or part.kind.capitalize()
            title += " (nothing uses it)" * (part.unused and part.verb != "removed")
            yield evolve(part.echoed(), kind="number" if part.kind == "number" else "rule", title=title)
        yield from summary(part, variant)
