"""The scenarios that an edit breaks, each with the changes that touch it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from attrs import evolve, frozen

from shogun_rules.errors import RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.overlay.names import Layers
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.footprints import Footprint, Footprints
from shogun_rules.validation.scenarios import ScenarioResult, Scenarios


@frozen
class Broken:
    result: ScenarioResult
    excused: bool
    """It passes once the variants' `set` lines are taken back: it only states the old numbers."""
    touched_by: tuple[Difference, ...]
    changed: bool
    """It held until a later variant was laid over it. That is information, and no fault."""


def breakage(
    failed: Sequence[ScenarioResult], before: Ruleset | None, after: Ruleset, changes: Sequence[Difference]
) -> list[Broken]:
    footprints = {result.name: Footprint(frozenset(), frozenset()) for result in failed}
    for ruleset in (before, after) if before and failed else ():
        with suppress(RulesError):  # A variant may mend a base that does not load.
            scenarios, index = Scenarios(_with_only(ruleset, footprints), traced=True), Footprints(ruleset)
            for name in footprints.keys() & scenarios.names:
                footprints[name] = footprints[name].joined(index.of(scenarios.trace(name), traced=True))
    excused = _passing_without_sets(after, list(footprints))
    return [
        Broken(
            r,
            r.name in excused,
            footprints[r.name].touched_by(changes),
            is_changed_by_a_variant(after.bundle, r),
        )
        for r in failed
    ]


def is_changed_by_a_variant(bundle: Bundle, failed: ScenarioResult) -> bool:
    """Whether a failing scenario holds without the variants that come after its own game or variant."""
    own = Bundle(bundle.layers[: Layers(bundle).of(failed.at) + 1])
    if len(own.layers) == len(bundle.layers):
        return False
    scenarios = _scenarios_of(own)
    return scenarios is None or scenarios.run(failed.name).passed


def by_cause(broken: Iterable[Broken]) -> dict[Difference | None, list[Broken]]:
    """Each under the likeliest of the changes that touch it: one to a rule, before one to a value."""
    groups: defaultdict[Difference | None, list[Broken]] = defaultdict(list)
    for entry in broken:
        likeliest = min(entry.touched_by, key=lambda c: c.is_to_a_value != entry.excused, default=None)
        groups[likeliest].append(entry)
    return dict(groups)


@lru_cache(maxsize=4)
def _scenarios_of(bundle: Bundle) -> Scenarios | None:
    with suppress(RulesError):  # A variant may mend a base that does not load.
        return Scenarios(overlay(bundle))
    return None


def _with_only(ruleset: Ruleset, scenarios: Container[str]) -> Ruleset:
    """Compiling the others would take as long as the rules themselves."""
    kept = (d for d in ruleset.declarations if not isinstance(d, tree.Scenario) or d.name.text in scenarios)
    return evolve(ruleset, declarations=tuple(kept))


def _passing_without_sets(ruleset: Ruleset, names: list[str]) -> set[str]:
    if names and any(change.verb == "set" for change in ruleset.changes):
        with suppress(RulesError):
            scenarios = Scenarios(_with_only(overlay(ruleset.bundle, keep_sets=False), names))
            return {name for name in names if scenarios.run(name).status == "passed"}
    return set()
