"""A rulebook as one web page."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

from markupsafe import Markup

from shogun_rules.engine.api import Rules
from shogun_rules.render.drawing.pictures import empty_map
from shogun_rules.render.drawing.svg import with_id_prefix
from shogun_rules.render.page import page
from shogun_rules.render.rulebook.aid import player_aid
from shogun_rules.render.rulebook.book import SECTIONS, Passage, player_counts
from shogun_rules.render.rulebook.grid import Grid, has_note, is_telling
from shogun_rules.words import listed

_MOST_MAPS = 8


def as_html(book: Passage, rules: Rules) -> str:
    used_ids: set[str] = set()

    def is_first_use(key: str) -> bool:
        """Passages may share a key, as equal rulings do. Only the first has it as its id."""
        is_first = key not in used_ids
        used_ids.add(key)
        return is_first

    return page(
        "rulebook.html",
        book=book,
        aid=player_aid(book),
        maps=_maps(rules),
        players=player_counts(rules.players),
        anchors={passage.key for passage in book.walk()},
        is_first_use=is_first_use,
        sections=SECTIONS,
        grid_of=Grid,
        is_telling=is_telling,
        has_note=has_note,
        is_marked=_is_marked,
        listed=listed,
    )


def _is_marked(passage: Passage, parent: Passage | None) -> bool:
    """What came or went together with its parent needs no mark of its own."""
    if passage.change is None or passage is parent:
        return False
    return passage.verb == "changed" or parent is None or passage.change != parent.change


def _maps(rules: Rules) -> list[tuple[str, Markup]]:
    """Each different map, with the player counts that use it."""
    counts: dict[str, list[str]] = defaultdict(list)
    drawings = {}
    for count in islice(rules.players, _MOST_MAPS):
        if drawing := empty_map(rules, count):
            # Its opening tag names the player count.
            content = drawing.partition(">")[2]
            counts[content].append(str(count))
            drawings[content] = Markup(with_id_prefix(drawing, f"map{count}-"))
    return [(f"{' or '.join(counts[content])} players", drawing) for content, drawing in drawings.items()]
