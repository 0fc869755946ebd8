"""The short chapters that a table reads before its first game. They repeat passages that come later."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from shogun_rules.render.rulebook.book import Change, Passage, words
from shogun_rules.words import listed

_SHORT_ROUND = 25
"""A round of no more passages than this is told once, in full."""
_LONG_MENU = 5
_LONGEST_LIST = 50
"""In characters. Rows whose names take more are counted."""


def add_outlines(book: Passage) -> None:
    """Lists the components, and outlines a long round. Its details then follow the end of the game."""
    keys = [chapter.key for chapter in book.parts]
    ending, rounds = book.find("winning"), book.find("rounds")
    ending.parts = _told_once(ending.parts)
    if sum(1 for _ in rounds.walk()) > _SHORT_ROUND:
        book.parts[keys.index("rounds")] = evolve(rounds, parts=list(map(_phase, rounds.parts)))
        place = keys.index("winning" if ending.parts else "rounds") + 1
        book.parts.insert(place, evolve(rounds, key="round-details", title="The round in detail"))
    components = [_component(table) for table in book.find("tables").parts if table.kind == "table"]
    components += [state.echoed() for state in book.find("state").parts if _is_stock(state)]
    if components:
        chapter = Passage("components", "chapter", "Components", parts=components)
        book.parts.insert(keys.index("overview") + 1, chapter)


def _is_stock(state: Passage) -> bool:
    """Whether it counts something that the game starts with."""
    return bool(state.prose) and any(c.label == "at the start" and c.text != "0" for c in state.cells)


def _component(table: Passage) -> Passage:
    names = [row.title for row in table.parts if row.kind == "row" and row.verb != "removed"]
    contents = listed(names) if 0 < len(listed(names)) <= _LONGEST_LIST else f"{len(names):,} in its table"
    contents = next((cell.text for cell in table.cells if cell.label == "layout"), contents)
    prose = table.prose + words(f" ({contents})" if table.prose else f"{contents}.")
    line = Passage(table.key, "rule", table.title, prose, echo=True)
    if variants := [name for part in (table, *table.parts) if part.change for name in part.change.variants]:
        line.change = Change(table.change.verb if table.change else "changed", tuple(dict.fromkeys(variants)))
    return line


def _phase(phase: Passage) -> Passage:
    """Its own sentence, its choices, the opening of each topic, and what house rules touch."""
    turn = turn_menu(phase)
    lines: dict[str, Passage] = {}
    for part in phase.parts:
        if part.kind == "topic":
            opening = next((p for p in part.parts if p.kind != "ruling"), part)
            if opening.kind == "rule" and opening.prose:
                lines[opening.key] = evolve(opening.echoed(), title=part.title)
        elif part.kind == "row" or (part.kind == "rule" and not phase.prose):
            lines[part.key] = part.echoed()
        for line in _essentials(part, turn):
            lines.setdefault(line.key, line)
    return evolve(phase.echoed(), parts=_told_once(list(lines.values())))


def _essentials(passage: Passage, turn: str | None) -> Iterator[Passage]:
    if passage.kind == "option" and menu_of(passage) == turn:
        if effect := effect_of(passage):
            # The conditions on a choice are not repeated, so a change to them is.
            conditions = [part for part in passage.parts if part.kind == "condition" and part.change]
            amendments = [*passage.amendments, *effect.amendments, *conditions * (not passage.change)]
            change = effect.change or (passage.change and evolve(passage.change, before=None))
            yield evolve(effect.echoed(), title=passage.title, change=change, amendments=amendments)
        elif passage.acts:
            yield evolve(passage.echoed(), kind="rule")
        return
    if passage.kind == "rule" and (passage.amendments or (passage.change and passage.acts)):
        yield passage.echoed()
    for part in passage.parts:
        if not part.echo:
            yield from _essentials(part, turn)


def _told_once(lines: list[Passage]) -> list[Passage]:
    """Without the house rules that already stand under the sentence that they amend."""
    told = {amendment.key for line in lines for amendment in line.amendments}
    return [line for line in lines if line.key not in told or line.amendments]


def turn_menu(phase: Passage) -> str | None:
    """A phase's longest menu, which is its turn."""
    if re.search(r"^ +negotiate for ", phase.wording, re.MULTILINE):
        return None  # At a table, people simply talk.
    menus = Counter(menu_of(passage) for passage in phase.walk() if passage.kind == "option")
    return next((menu for menu, count in menus.most_common(1) if count >= _LONG_MENU), None)


def menu_of(option: Passage) -> str:
    return option.key.rpartition(".")[0]


def effect_of(option: Passage) -> Passage | None:
    """The rule that tells what an option does, which says more than its button."""
    return next((part for part in option.parts if part.kind == "rule" and part.acts and part.prose), None)
