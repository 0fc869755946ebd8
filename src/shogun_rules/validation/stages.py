"""The stages of a validation. Each holds what it found, and says what its author must do and should know."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from shogun_rules.engine.inspector.testing import Branch
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.source import Position
from shogun_rules.validation.account import Effect
from shogun_rules.validation.breakage import Broken
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.checking import CheckReport
from shogun_rules.validation.diff import diff
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.footprints import Footprints
from shogun_rules.validation.playtest import Failure, Playtest
from shogun_rules.validation.scenarios import ScenarioResult
from shogun_rules.words import counted, listed


@frozen
class CheckStage:
    report: CheckReport
    blame: str | None
    """The change to look at, if a variant has caused the first error in a line of its base."""

    def to_do(self) -> list[str]:
        errors = self.report.errors
        if not errors:
            return []
        if self.blame:
            return [f"A line of the game no longer works. {self.blame}"]
        more = f", and the {len(errors) - 1} after it" * (len(errors) > 1)
        return [f"Mend the error at {errors[0].path}:{errors[0].line}{more}."]

    def notices(self) -> list[str]:
        if self.report.errors or not self.report.diagnostics:
            return []
        warnings = counted(len(self.report.diagnostics), "warning")
        return [f"Check has {warnings}. Read below whether you meant that."]


@frozen
class ScenarioStage:
    changes: Changes
    results: tuple[ScenarioResult, ...]
    broken: tuple[Broken, ...]

    @property
    def changed(self) -> list[Broken]:
        """The scenarios of the base that a variant makes come out differently."""
        return [entry for entry in self.broken if entry.changed]

    @property
    def failing(self) -> list[Broken]:
        """The edit's own scenarios that fail, and any that failed before it."""
        return [entry for entry in self.broken if not entry.changed]

    @property
    def stopped(self) -> dict[Diagnostic, list[Broken]]:
        """The changed scenarios that meet a fault in a variant's line, by that fault."""
        bundle = self.changes.after
        added = {file.path for layer in bundle.layers[1:] for file in layer.files}
        by_fault: dict[Diagnostic, list[Broken]] = defaultdict(list)
        for entry in self.changed:
            fault, home = entry.result.diagnostics[0], bundle.files[entry.result.at.file].path
            if fault.path in added and home not in added:
                by_fault[evolve(fault, message=fault.message.partition(" (reached from")[0])].append(entry)
        return dict(by_fault)

    def to_do(self) -> list[str]:
        names = [entry.result.name for entry in self.failing]
        return [f"The rules disagree with the {scenarios_named(names)}. Mend whichever is wrong."] * bool(
            names
        )

    def notices(self) -> list[str]:
        notices = [
            f"A scenario meets a fault at {fault.path}:{fault.line}. Mend it, unless no game can get there."
            for fault in self.stopped
        ]
        if changed := self.changed:
            notices.append(
                f"The edit changes {counted(len(changed), 'scenario')} of the base, which is no fault. "
                "If you meant that, --accept writes the lines that say so."
            )
        if skipped := [result.name for result in self.results if result.status == "skipped"]:
            notices.append(f"The components do not serve {scenarios_named(skipped)}, which did not run.")
        return notices

    def to_json(self) -> list[dict[str, Any]]:
        listing: dict[str, dict[str, Any]] = {
            result.name: result.to_json(self.changes.after) | {"touched_by": [], "changed": False}
            for result in self.results
        }
        for entry in self.broken:
            listing[entry.result.name] |= {
                "status": "notice" if entry.excused and entry.changed else entry.result.status,
                "changed": entry.changed,
                "touched_by": list(map(self.changes.brief_json, entry.touched_by)),
            }
        return list(listing.values())


@frozen
class PlaytestStage:
    changes: Changes
    report: Playtest
    blamed: tuple[tuple[Difference, ...], ...]
    """For each failure, the changes that may have had a part in it."""
    effects: tuple[Effect, ...] = ()
    unjudged: tuple[str, ...] = ()

    @property
    def gaps(self) -> list[Branch]:
        """What never ran of the variants or, with none, of the game. A failed search tells of none."""
        layers = self.changes.after.layers
        own = {file.name for layer in layers[1:] or layers for file in layer.files}
        return [gap for gap in self.report.coverage.gaps if gap.line.at.file in own] if self.report.ok else []

    def to_do(self) -> list[str]:
        return list(dict.fromkeys(map(self._task, self.report.failures, self.blamed)))

    def _task(self, failure: Failure, blamed: Sequence[Difference]) -> str:
        bundle, places = self.changes.after, [place.at for place in failure.finding.places]
        added = {file.name for layer in bundle.layers[1:] for file in layer.files}
        at = next((at for at in places if at.file in added), places[0])
        advice = f"Look first at {bundle.files[at.file].path}:{at.line}."
        if added and blamed and at.file not in added:
            advice = _look_at(self.changes, blamed[0])
        return f"A game {'does not end' if failure.finding.kind == 'no_end' else 'goes wrong'}. {advice}"

    def notices(self) -> list[str]:
        notices = []
        if warnings := self.report.warnings:
            notices.append(f"The playtest has {counted(len(warnings), 'warning')}.")
        if gaps := self.gaps:
            notices.append(f"No game reached {counted(len(gaps), 'place')} in the rules, listed below.")
        return [*notices, *self.unjudged]

    def to_json(self) -> dict[str, Any]:
        found = self.report.findings_json()
        for failure, blamed in zip(found["failures"], self.blamed, strict=True):
            failure["touched_by"] = list(map(self.changes.brief_json, blamed))
        return found


def scenarios_named(names: Sequence[str]) -> str:
    """The first few, as in "scenarios 'a', 'b', 'c' and 2 more"."""
    shown = [f"'{name}'" for name in names[:3]] + [f"{len(names) - 3} more"] * (len(names) > 3)
    return f"scenario{'s' * (len(names) > 1)} {listed(shown)}"


def check_stage(report: CheckReport) -> CheckStage:
    blame = _blame_a_variant(report.bundle, report.errors[0]) if report.bundle and report.errors else None
    return CheckStage(report, blame)


def _blame_a_variant(bundle: Bundle, error: Diagnostic) -> str | None:
    """A variant may cause an error in a line of the base, which is not its author's to mend."""
    base = Bundle(bundle.layers[:1])
    file = next((file for file in base.files.values() if file.path == error.path), None)
    if file and bundle.layers[1:]:
        with suppress(RulesError):
            after = overlay(bundle)
            changes = Changes(base, bundle, tuple(diff(overlay(base), after)))
            footprint = Footprints(after).of([Position(file.name, error.line, 1)], traced=False)
            if touching := footprint.touched_by(changes.differences):
                return _look_at(changes, touching[0])
    return None


def _look_at(changes: Changes, change: Difference) -> str:
    return f"Look first at {changes.source_of(change)} ({change.headline})."
