"""Which rules and branches the games ran."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import frozen

from shogun_rules.engine.inspector.testing import Branch

_PARTS = ("branch", "option")
COUNTERS = ("runs", "effects", "changes")
"""The kinds of `Branch` that are no lines to reach."""


@frozen
class Coverage:
    """The rules include phases, hooks and defs. The branches include options and the bodies of loops."""

    rules: int
    branches: int
    missed_rules: tuple[Branch, ...]
    missed_branches: tuple[Branch, ...]

    @property
    def rules_run(self) -> int:
        return self.rules - len(self.missed_rules)

    @property
    def branches_run(self) -> int:
        return self.branches - len(self.missed_branches)

    @property
    def gaps(self) -> list[Branch]:
        """What never ran, in the order of the files, without the branches of a rule that never ran."""
        whole = {rule.line.rule for rule in self.missed_rules}
        parts = [branch for branch in self.missed_branches if branch.line.rule not in whole]
        return sorted([*self.missed_rules, *parts], key=lambda gap: (gap.line.at, gap.line.rule, gap.kind))


def coverage(branches: Sequence[Branch], ran: Collection[Branch]) -> Coverage:
    parts = [branch for branch in branches if branch.kind in _PARTS]
    rules = [
        branch for branch in branches if branch.kind not in (*_PARTS, *COUNTERS) and branch.line.in_named_rule
    ]
    missed = (tuple(branch for branch in group if branch not in ran) for group in (rules, parts))
    return Coverage(len(rules), len(parts), *missed)
