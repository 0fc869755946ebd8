"""Moves private and bookkeeping rules to a last chapter, unless a house rule changes them."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.render.rulebook.book import Passage


def move_small_print(book: Passage) -> None:
    small_print = Passage("small-print", "chapter", "Small print")
    _move(book, small_print.parts)
    if small_print.parts:
        book.parts.append(small_print)


def _move(passage: Passage, small_print: list[Passage]) -> None:
    kept = []
    for part in passage.parts:
        _move(part, small_print)
        if part.kind in ("chapter", "topic") and not part.parts:
            continue
        if not part.quiet or _is_needed(part, passage):
            kept.append(part)
            continue
        if part.unused:
            continue
        # The rest of what it holds is for the reader.
        if part.kind != "table":
            kept += part.parts
        if passage.kind != "row" and part.kind != "condition" and part.verb != "removed":
            small_print.append(part if part.kind == "table" else evolve(part, parts=[]))
    passage.parts = kept


def _is_needed(part: Passage, parent: Passage) -> bool:
    if part.verb == "removed":
        return parent.verb != "removed" and not part.unused
    if part.verb == parent.verb == "added" and parent.kind == "row" and parent.prose:
        return False
    touched = any(inner.change for inner in part.walk())
    return touched or (not part.unused and (part.assumed or any(p.kind == "option" for p in part.parts)))
