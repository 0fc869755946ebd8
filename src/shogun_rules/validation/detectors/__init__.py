"""Finds the concerns that show in play, or on the map. Each module raises one kind."""

from __future__ import annotations

from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.dominant import dominant
from shogun_rules.validation.detectors.endless_gain import endless_gains
from shogun_rules.validation.detectors.no_effect import no_effects
from shogun_rules.validation.detectors.seat_advantage import seat_advantages
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.detectors.unreachable import unreachable
from shogun_rules.validation.detectors.unused import unused

__all__ = ["Study", "concerns_of_play", "endless_gains", "unreachable"]


def concerns_of_play(study: Study) -> list[Concern]:
    """The gravest first. A concern that follows from an earlier one is left out."""
    found = list(endless_gains(study))
    if not found:
        found += dominant(study)
        found += seat_advantages(study)
    idle = list(unused(study))
    idle += no_effects(study, as_a_whole=not (found or idle))
    by_line: dict[tuple[str, str], Concern] = {}
    for concern in (*found, *idle):
        by_line.setdefault((concern.kind, concern.source), concern)
    return list(by_line.values())
