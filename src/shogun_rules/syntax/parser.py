"""From a rule file's text to its declarations."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from shogun_rules.cache import cached
from shogun_rules.errors import RulesError
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.reading import TOO_LARGE
from shogun_rules.syntax.source import Position, SourceError, SourceFile
from shogun_rules.syntax.walk import children

if TYPE_CHECKING:
    from shogun_rules.syntax.automaton import Automaton

_TOO_DEEP = (
    f"this is nested more than {limits.TREE_DEPTH} deep, counting each block, each 'else if' and each "
    "operator in a chain; move a part into a def, a rule or a table"
)


def parse(source: SourceFile) -> tuple[tree.Declaration, ...]:
    """The file's declarations, in order. Raises `RulesError` with its faults of syntax."""
    return parse_file(source).declarations


def parse_file(source: SourceFile) -> tree.File:
    """As `parse`, with the comments too."""
    if len(source.text) > limits.FILE_BYTES:
        raise RulesError([source.diagnostic(Position(source.name, 1, 1), TOO_LARGE)])
    if limits.too_many_words([source.text]):
        raise RulesError([source.diagnostic(Position(source.name, 1, 1), limits.TOO_MANY_WORDS)])
    if source.text.count("\n") > limits.FILE_LINES:
        message = f"this file is over the limit of {limits.FILE_LINES:,} lines"
        raise RulesError([source.diagnostic(Position(source.name, limits.FILE_LINES + 1, 1), message)])
    return cached("syntax", f"{source.name}\0{source.text}", lambda: _parse(source))


def _parse(source: SourceFile) -> tree.File:
    # Imported here so that a file found in the cache does not pay for loading Lark.
    from shogun_rules.syntax.layout import Layout
    from shogun_rules.syntax.lexer import read_lines
    from shogun_rules.syntax.pasted import misreadings

    lines, comments = read_lines(source.name, source.text)
    layout = Layout(rules_automaton(), lines).read()
    faults = layout.faults
    if not faults:
        try:
            declarations: tuple[tree.Declaration, ...] = rules_automaton().build(layout.tokens)
        except SourceError as fault:
            faults = [fault]
        else:
            faults = [SourceError(node.at, _TOO_DEEP) for node in map(_finish, declarations) if node]
    if faults:
        errors = [source.diagnostic(fault.at, fault.message) for fault in faults[: limits.FAULTS]]
        causes = [cause for cause in misreadings(source) if any(cause.line == e.line for e in errors)]
        raise RulesError(errors + causes)
    return tree.File(declarations, tuple(comments))


@cache
def rules_automaton() -> Automaton:
    from shogun_rules.syntax.automaton import Automaton, load_parser
    from shogun_rules.syntax.build import EXPRESSIONS, SMALL_PARTS, STATEMENTS
    from shogun_rules.syntax.build_declarations import DECLARATIONS

    return Automaton(load_parser(), SMALL_PARTS | EXPRESSIONS | STATEMENTS | DECLARATIONS)


def _finish(declaration: tree.Declaration) -> tree.Node | None:
    """Give parts with no grammar rule of their own their parent's span. Returns any node that is too deep."""
    from shogun_rules.syntax.automaton import set_span

    level: list[tree.Node] = [declaration]
    for _ in range(limits.TREE_DEPTH):
        below = []
        for node in level:
            for child in children(node):
                if child.span is None and not isinstance(child, tree.Name):
                    set_span(child, node.span)
                below.append(child)
        if not (level := below):
            return None
    return level[0]
