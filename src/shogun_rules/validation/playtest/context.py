"""What the games of one search share."""

from __future__ import annotations

from attrs import Factory, define

from shogun_rules.engine.inspector.testing import ProbedRules
from shogun_rules.validation.playtest.findings import Finding


@define
class SearchContext:
    probed: ProbedRules
    max_rounds: int
    warnings: dict[str, Finding] = Factory(dict)
    """By topic."""
    failed_resamples: int = 0
    questions_checked: int = 0
    known: set[object] = Factory(set)
    """The identities of the findings that are already reported. A game goes on past them if it can."""

    def warn(self, topic: str, finding: Finding) -> None:
        """Only the first warning on each topic is kept."""
        self.warnings.setdefault(topic, finding)
