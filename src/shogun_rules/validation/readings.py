"""What the rules do with each name: whether play depends on it, or it is only shown, tested or set."""

from __future__ import annotations

from collections import defaultdict
from enum import Flag, auto

from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import children


class Reading(Flag):
    NONE = 0
    RULE = auto()
    """What a rule does depends on it."""
    CONDITION = auto()
    """A `require` tests it."""
    WORDS = auto()
    """A text, a scenario or an invariant names it."""
    ASIDE = auto()
    """A picture, a hint or a time limit depends on it."""
    SIGHT = auto()
    """A `seen by` depends on it."""
    SPENT = auto()
    """Something is taken from it."""
    CLEARED = auto()
    """It is put back to nothing."""


_PASSED_ON = Reading.RULE | Reading.CONDITION | Reading.WORDS | Reading.ASIDE | Reading.SIGHT


class Readings:
    """What a def or a constant reads is read as that is. Names go by their spelling alone."""

    def __init__(self, rules: Ruleset) -> None:
        self.first_writes: dict[str, Position] = {}
        self._direct: defaultdict[str, Reading] = defaultdict(lambda: Reading.NONE)
        self._values_using: defaultdict[str, set[str]] = defaultdict(set)
        for node in rules.declarations:
            self._declaration(node)

    def of(self, name: str) -> Reading:
        found, users = self._direct[name], [name]
        for user in users:
            found |= self._direct[user] & _PASSED_ON
            users += self._values_using[user].difference(users)
        return found

    def _declaration(self, node: tree.Declaration) -> None:
        how: Reading | str = Reading.RULE
        own = [getattr(node, "name", None)]
        if isinstance(node, tree.Adjust):
            how, own = node.target.text, [node.name, node.target]
        elif kind_of(node) in ("def", "const"):
            how = name_of(node)
        elif kind_of(node) in ("scenario", "fixture", "invariant", "pool"):
            how = Reading.WORDS
        elif isinstance(node, tree.Show | tree.Hint):
            how = Reading.ASIDE
        elif isinstance(node, tree.Score):
            own = []
        elif isinstance(node, tree.State) and node.reset:
            self._direct[node.name.text] |= Reading.CLEARED
        for part in children(node):
            if not any(part is name for name in own):
                self._visit(part, Reading.WORDS if part is node.description else how)

    def _visit(self, node: tree.Node, how: Reading | str, unless: str = "") -> None:
        """`how` is the name of a def or a constant, within one. A name does not count as reading itself."""
        parts = children(node)
        match node:
            case tree.Name() if node.text != unless:
                if isinstance(how, str):
                    self._values_using[node.text].add(how)
                else:
                    self._direct[node.text] |= how
            case _ if how is Reading.WORDS:
                pass
            case tree.Text() | tree.Announce():
                how = Reading.WORDS
            case tree.Require():
                how, parts = Reading.CONDITION, parts[1:]
            case tree.SeenBy():
                how = Reading.SIGHT
            case tree.Column() | tree.TableCell():
                parts = parts[1:]
            case tree.Together() if node.seconds:
                self._visit(node.seconds, Reading.ASIDE)
                parts = [node.loop, *node.body]
            case tree.Assign():
                unless = self._written(node.target, _way_of(node)) if not isinstance(how, str) else ""
            case tree.Move() | tree.Draw() if node.source:
                self._written(node.source, Reading.SPENT)
        for part in parts:
            self._visit(part, how, unless)

    def _written(self, target: tree.Expression, way: Reading) -> str:
        while isinstance(target, tree.Index):
            target = target.subject
        name = target.text if isinstance(target, tree.Name) else ""
        self._direct[name] |= way
        self.first_writes.setdefault(name, target.at)
        return name


def _way_of(line: tree.Assign) -> Reading:
    if line.operator != "=":
        return Reading.SPENT if line.operator == "-=" else Reading.NONE
    match line.value:
        case tree.Number(value=0) | tree.BagOf(items=()) | tree.ListOf(items=()):
            return Reading.CLEARED
    return Reading.NONE
