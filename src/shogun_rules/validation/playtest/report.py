"""What a playtest found."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from attrs import frozen

from shogun_rules.engine.api import Rules
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import place_json, rules_json
from shogun_rules.validation.playtest.coverage import Coverage
from shogun_rules.validation.playtest.findings import Failure, Finding


@frozen
class Playtest:
    bundle: Bundle
    rules: Rules
    games: dict[int, int]
    """How many were played at each player count."""
    decisions: int
    failures: tuple[Failure, ...]
    """Each distinct one."""
    saves: tuple[Path | None, ...]
    """Where each failure's game was saved, if it was."""
    warnings: tuple[Finding, ...]
    coverage: Coverage
    engine: Literal["native", "python"]
    """With "native", Python has played only a few of the games."""

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def ok(self) -> bool:
        return self.failure is None

    def to_json(self) -> dict[str, Any]:
        """What `playtest --json` prints."""
        return {"ok": self.ok, "rules": rules_json(self.bundle), **self.findings_json()}

    def findings_json(self) -> dict[str, Any]:
        coverage = self.coverage
        return {
            "games": sum(self.games.values()),
            "games_by_players": {str(players): games for players, games in self.games.items()},
            "decisions": self.decisions,
            "engine": self.engine,
            "failures": list(map(self._failure_json, self.failures, self.saves)),
            "warnings": list(map(self._finding_json, self.warnings)),
            "coverage": {
                "rules": coverage.rules,
                "rules_run": coverage.rules_run,
                "branches": coverage.branches,
                "branches_run": coverage.branches_run,
                "never_ran": [
                    {"kind": gap.kind, "rule": gap.line.rule, **place_json(self.bundle, gap.line.at)}
                    for gap in coverage.gaps
                ],
            },
        }

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        places = [
            {"source": str(at), "role": role, **place_json(self.bundle, at)} for at, role in finding.places
        ]
        return {
            "kind": finding.kind,
            "message": finding.message,
            "source": places[0]["source"],
            "places": places,
        }

    def _failure_json(self, failure: Failure, saved: Path | None) -> dict[str, Any]:
        return self._finding_json(failure.finding) | {
            "players": failure.players,
            "seed": str(failure.seed),
            "decisions": failure.decisions,
            "last_steps": failure.last_steps(),
            "save": saved and str(saved),
        }
