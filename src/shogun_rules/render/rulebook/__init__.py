"""The rules in force, as a rulebook for people."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.engine.api import Rules, from_bundle, inspect
from shogun_rules.errors import RulesError, require_type
from shogun_rules.render.rulebook import house_rules
from shogun_rules.render.rulebook.book import Passage
from shogun_rules.render.rulebook.chapters import chapters
from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.differences import differences
from shogun_rules.render.rulebook.outline import add_outlines
from shogun_rules.render.rulebook.small_print import move_small_print
from shogun_rules.sources.bundle import Bundle


def rulebook(rules: Rules) -> Passage:
    """The whole book. Raises `RulesError` if the base game does not load without its variants."""
    require_type("rules", rules, Rules)
    context = BookContext(rules)
    book = chapters(context)
    if rules.variants:
        house_rules.mark(list(_books_by_layer(rules, book)))
    move_small_print(book)
    opening = [differences(book, context.ruleset.variants)] if rules.variants else []
    add_outlines(book)
    book.parts[:0] = opening
    return book


def _books_by_layer(rules: Rules, last: Passage) -> Iterator[tuple[tuple[str, ...], Passage]]:
    layers, told = inspect(rules).bundle.layers, 1
    yield (), chapters(BookContext(from_bundle(Bundle(layers[:1]))))
    for count in range(2, len(layers)):
        try:
            book = chapters(BookContext(from_bundle(Bundle(layers[:count]))))
        except RulesError:  # This variant needs a later one, and the two share the credit.
            continue
        yield rules.variants[told - 1 : count - 1], book
        told = count
    yield rules.variants[told - 1 :], last
