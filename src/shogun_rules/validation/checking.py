"""Every fault and warning that shows without playing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve, frozen

from shogun_rules.cache import cached, code_version
from shogun_rules.errors import Diagnostic, RulesError, RulesNotFound
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import rules_json
from shogun_rules.sources.finding import gather
from shogun_rules.words import listed

if TYPE_CHECKING:
    from shogun_rules.checker.audiences.findings import Leak
    from shogun_rules.checker.typed import TypedRuleset


@frozen
class CheckReport:
    bundle: Bundle | None
    """`None` if the files cannot be read or parsed."""
    diagnostics: tuple[Diagnostic, ...]

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    @property
    def ok(self) -> bool:
        return not self.errors

    def to_json(self) -> dict[str, Any]:
        """What `check --json` prints."""
        rules = rules_json(self.bundle) if self.bundle else None
        return {"ok": self.ok, "rules": rules, "diagnostics": list(map(asdict, self.diagnostics))}


def check_rules(
    source: str | Path, variants: Iterable[str | Path] = (), search_path: Iterable[str | Path] = ()
) -> CheckReport:
    """Find a game and its variants, and report every fault, of syntax too. Raises `RulesNotFound`."""
    try:
        bundle = gather(source, variants, search_path)
    except RulesNotFound:
        raise
    except RulesError as error:
        return CheckReport(None, tuple(error.diagnostics))
    return CheckReport(bundle, tuple(diagnose(bundle)))


def diagnose(bundle: Bundle) -> list[Diagnostic]:
    """The errors, or else the warnings. With no error, the rules load at every player count."""
    return [*_diagnosis(bundle).diagnostics, *bundle.warnings()]


def leaks_of(bundle: Bundle) -> tuple[Leak, ...]:
    """The warnings about secrets, in full. Rules with an error have none."""
    return _diagnosis(bundle).leaks


@frozen
class _Diagnosis:
    diagnostics: tuple[Diagnostic, ...]
    leaks: tuple[Leak, ...] = ()


def _diagnosis(bundle: Bundle) -> _Diagnosis:
    paths = [file.path for file in bundle.files.values()]
    code = code_version("engine/**/*.py", "checker/audiences/*.py", "validation/checking.py")
    return cached("check", f"{code} {bundle.digest()} {paths!a}", lambda: _diagnose(bundle))


def require_sound(bundle: Bundle) -> None:
    """Raises `RulesError` if the rules do not load."""
    if errors := [diagnostic for diagnostic in diagnose(bundle) if diagnostic.severity == "error"]:
        raise RulesError(errors)


def _diagnose(bundle: Bundle) -> _Diagnosis:
    # With a warm cache, none of these is ever imported.
    from shogun_rules.checker.audiences.statements import follow_secrets
    from shogun_rules.checker.check import check
    from shogun_rules.engine.inspector.testing import faults_by_player_count
    from shogun_rules.overlay.layering import overlay

    try:
        typed = check(overlay(bundle), scenarios=True)
        faults = faults_by_player_count(bundle, typed)
    except RulesError as error:
        return _Diagnosis(error.diagnostics)
    leaks = follow_secrets(typed).leaks
    warnings = (bundle.diagnostic(leak.at, leak.message, "warning") for leak in leaks)
    return _Diagnosis((*_merged(faults), *typed.warnings, *warnings, *stale_scenarios(typed)), leaks)


def _merged(faults: Mapping[int, Iterable[Diagnostic]]) -> Iterable[Diagnostic]:
    """Each fault once, naming its player counts unless it has them all."""
    counts: dict[Diagnostic, list[str]] = defaultdict(list)
    for count, at_count in faults.items():
        for fault in at_count:
            counts[fault].append(str(count))
    for fault, found in counts.items():
        always = len(found) == len(faults)
        yield fault if always else evolve(fault, message=f"with {listed(found)} players, {fault.message}")


def stale_scenarios(typed: TypedRuleset) -> Iterable[Diagnostic]:
    """A warning for each scenario's first fault, however many share it through a fixture."""
    names: dict[Diagnostic, list[str]] = defaultdict(list)
    for scenario in typed.scenarios:
        for fault in scenario.faults[:1]:
            names[fault].append(scenario.name)
    for fault, (name, *others) in names.items():
        subject = f"scenario '{name}' " + (f"and {len(others)} more are" if others else "is")
        yield evolve(fault, severity="warning", message=f"{subject} stale: {fault.message}")
