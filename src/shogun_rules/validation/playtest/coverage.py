"""Which rules and branches the games ran."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import frozen

from shogun_rules.compiler.program import Branch
from shogun_rules.engine.faults import is_authors


@frozen
class Coverage:
    """The rules include phases, hooks and defs. The branches include options and the bodies of loops."""

    rules: int
    branches: int
    missed_rules: tuple[Branch, ...]
    missed_branches: tuple[Branch, ...]

    @property
    def gaps(self) -> list[Branch]:
        """In the order of the files, and without the branches of a rule that never ran."""
        whole = {rule.line.rule for rule in self.missed_rules}
        parts = [branch for branch in self.missed_branches if branch.line.rule not in whole]
        return sorted([*self.missed_rules, *parts])


def coverage(branches: Sequence[Branch], ran: Collection[int]) -> Coverage:
    rules: dict[Branch, bool] = {}
    parts: dict[Branch, bool] = {}
    for number, branch in enumerate(branches):
        if branch.kind in ("branch", "option"):
            parts[branch] = number in ran
        elif is_authors(branch.line):
            rules[branch] = number in ran
    missed = (tuple(branch for branch, has_run in group.items() if not has_run) for group in (rules, parts))
    return Coverage(len(rules), len(parts), *missed)
