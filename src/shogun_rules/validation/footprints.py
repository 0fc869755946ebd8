"""Which of an edit's changes can have had a part in something that ran."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import walk
from shogun_rules.validation.difference import Difference

_RUN_KINDS = ("rule", "phase", "def", "before", "after", "instead", "adjust", "its", "scenario", "fixture")
_OF_THE_WHOLE_GAME = ("setup", "round", "players", "score")
_WITH_EFFECT = ("added", "removed", "changed", "reordered")
_WITHOUT_EFFECT = ("hint", "show", "ruling", "title")


def effective(changes: Iterable[Difference]) -> list[Difference]:
    """Without those that only describe, draw or advise."""
    return [c for c in changes if c.verb in _WITH_EFFECT and c.kind not in _WITHOUT_EFFECT]


class Footprint(NamedTuple):
    lines: frozenset[str]
    """Each `file:line` of the declarations that ran."""
    words: frozenset[str]
    """The names that those use."""

    def joined(self, other: Footprint) -> Footprint:
        return Footprint(self.lines | other.lines, self.words | other.words)

    def touched_by(self, changes: Iterable[Difference]) -> tuple[Difference, ...]:
        return tuple(filter(self._is_touched_by, effective(changes)))

    def _is_touched_by(self, change: Difference) -> bool:
        if str(change.place) in self.lines or change.kind in _OF_THE_WHOLE_GAME:
            return True
        if change.kind in _RUN_KINDS:
            return False
        parts = change.name.split(".")
        if change.kind in ("cell", "column", "option") and parts[1:]:
            return parts[-1] in self.words
        return not self.words.isdisjoint([change.kind, *parts])


class Footprints:
    def __init__(self, ruleset: Ruleset) -> None:
        self._nodes = {id(d): list(walk(d)) for d in ruleset.declarations}
        self._at: dict[str, tree.Declaration] = {}
        self._names = ruleset.names
        self._adjustments: defaultdict[str, list[tree.Adjust]] = defaultdict(list)
        for declaration in ruleset.declarations:
            self._at |= dict.fromkeys((str(node.at) for node in self._nodes[id(declaration)]), declaration)
            if isinstance(declaration, tree.Adjust):
                self._adjustments[declaration.target.text].append(declaration)

    def of(self, places: Iterable[Position], *, traced: bool) -> Footprint:
        """Unless the places are a whole trace, every def that they use is taken to have run."""
        followed = ("const", "state", "subset", "fixture", *(() if traced else ("def",)))
        found = {id(d): d for at in places if (d := self._at.get(str(at)))}
        pending, words = list(found), set[str]()
        for key in pending:
            used = [node for node in self._nodes[key] if isinstance(node, tree.Name)]
            words.update(name.text for name in used)
            in_test = kind_of(found[key]) in ("scenario", "fixture")
            # An adjustment with a condition is a branch, and so stands in a trace if it applied.
            adjusting = [
                a for a in self._adjustments.get(name_of(found[key]), ()) if not (traced and a.condition)
            ]
            named = [d for name in used if (d := self._names.find(name, in_test)) and kind_of(d) in followed]
            for declaration in (*adjusting, *named):
                if id(declaration) not in found:
                    found[id(declaration)] = declaration
                    pending.append(id(declaration))
        lines = (str(node.at) for key in found for node in self._nodes[key])
        return Footprint(frozenset(lines), frozenset(words))
