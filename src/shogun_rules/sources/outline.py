"""The little that finding files needs to know about each one. With a warm cache, nothing is parsed."""

from __future__ import annotations

import re
from typing import NamedTuple

from shogun_rules.cache import cached
from shogun_rules.syntax.source import Position, SourceFile


class Mention(NamedTuple):
    """A name or path, and where a file says it."""

    text: str
    line: int
    column: int

    def within(self, file: SourceFile) -> Position:
        return Position(file.name, self.line, self.column)


class Outline(NamedTuple):
    name: Mention | None = None
    """From the header, if the file starts with one."""
    base: Mention | None = None
    """Only a variant has one."""
    description: str = ""
    includes: tuple[Mention, ...] = ()
    builds_on: tuple[Mention, ...] = ()
    tests: frozenset[str] | None = None
    """The names of its scenarios and fixtures, if it declares nothing else."""
    targets: frozenset[str] = frozenset()
    """The names that it replaces, removes, hooks on or adjusts."""


def outline(file: SourceFile) -> Outline:
    """Raises `RulesError` for a syntax error."""
    return cached("outline", file.text, lambda: _read_outline(file))


def partial_outline(file: SourceFile) -> Outline:
    """What can be made out in a file that does not parse, so that the other files are still read."""
    name = base = None
    includes = []
    for number, line in enumerate(file.text.split("\n"), 1):
        if match := re.match(r'include\s+"([^"\\{]+)"', line):
            includes.append(Mention(match[1], number, 1))
        elif name is None and (match := re.match(r"game\s+(\w+)|variant\s+(\w+)\s+of\s+(\w+)", line)):
            name = Mention(match[1] or match[2], number, 1)
            base = Mention(match[3], number, match.start(3) + 1) if match[3] else None
    return Outline(name, base, includes=tuple(includes))


def _read_outline(file: SourceFile) -> Outline:
    from shogun_rules.syntax import tree
    from shogun_rules.syntax.naming import kind_of, name_of, plain
    from shogun_rules.syntax.parser import parse

    def mention(name: tree.Name) -> Mention:
        return Mention(name.text, name.at.line, name.at.column)

    nodes = parse(file)
    includes: list[Mention] = []
    builds_on: list[Mention] = []
    targets: set[str] = set()
    members = [member for node in nodes if isinstance(node, tree.Entry) for member in node.members]
    for node in (*nodes, *members):
        match node:
            case tree.Include():
                includes.append(Mention(node.path, node.at.line, node.at.column))
            case tree.BuildsOn():
                builds_on += map(mention, node.names)
            case tree.Replace():
                targets.add(name_of(node.replacement))
            case tree.Remove() | tree.Hook():
                targets.update(name.text for name in node.target)
            case tree.Adjust():
                targets.add(node.target.text)
    only_tests = all(kind_of(node) in ("scenario", "fixture") for node in nodes)
    found = Outline(
        includes=tuple(includes),
        builds_on=tuple(builds_on),
        tests=frozenset(map(name_of, nodes)) if only_tests else None,
        targets=frozenset(targets),
    )
    header = nodes[0] if nodes else None
    if not isinstance(header, tree.GameHeader | tree.VariantHeader):
        return found
    base = mention(header.base) if isinstance(header, tree.VariantHeader) else None
    return found._replace(name=mention(header.name), base=base, description=plain(header.description))
