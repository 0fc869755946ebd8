"""The rules in force, as a rulebook for people."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.engine import inspection
from shogun_rules.engine.rules import Rules, from_bundle
from shogun_rules.errors import RulesError
from shogun_rules.render.rulebook import house_rules
from shogun_rules.render.rulebook.book import Passage, heading, words
from shogun_rules.render.rulebook.chapters import chapters
from shogun_rules.render.rulebook.edition import Edition
from shogun_rules.render.rulebook.tidying import tidy
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.naming import plain


def rulebook(rules: Rules) -> Passage:
    """Raises `RulesError` if the base game does not load without its variants."""
    edition = Edition(rules)
    book = chapters(edition)
    if rules.variants:
        house_rules.mark(list(_books_by_layer(rules, book)))
    tidy(book)
    if rules.variants:
        sections = [
            Passage(
                f"variant-{header.name.text}",
                "variant",
                heading(header.name.text),
                words(plain(header.description)),
                parts=list(house_rules.summary(book, header.name.text)),
            )
            for header in edition.ruleset.variants
        ]
        book.parts.insert(1, Passage("house-rules", "chapter", "House rules", parts=sections))
    return book


def _books_by_layer(rules: Rules, last: Passage) -> Iterator[tuple[tuple[str, ...], Passage]]:
    layers, told = inspection.bundle_of(rules).layers, 1
    yield (), chapters(Edition(from_bundle(Bundle(layers[:1]))))
    for count in range(2, len(layers)):
        try:
            book = chapters(Edition(from_bundle(Bundle(layers[:count]))))
        except RulesError:  # This variant needs a later one, and the two share the credit.
            continue
        yield rules.variants[told - 1 : count - 1], book
        told = count
    yield rules.variants[told - 1 :], last
