"""The differences between two rulesets, with the files that they stand in."""

from __future__ import annotations

from typing import Any

import attrs
from attrs import frozen

from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import place_json, rules_json
from shogun_rules.validation.checking import require_sound
from shogun_rules.validation.diff import diff
from shogun_rules.validation.difference import Difference


@frozen
class Changes:
    before: Bundle
    after: Bundle
    differences: tuple[Difference, ...]

    def source_of(self, change: Difference) -> str:
        """The change's `path:line`."""
        place = self._place_json(change)
        return f"{place['path']}:{place['line']}"

    def brief_json(self, change: Difference) -> dict[str, Any]:
        return {"text": str(change), **self._place_json(change)}

    def to_json(self) -> dict[str, Any]:
        differences = [
            attrs.asdict(change, filter=attrs.filters.exclude("place")) | self.brief_json(change)
            for change in self.differences
        ]
        return {
            "before": rules_json(self.before),
            "after": rules_json(self.after),
            "differences": differences,
        }

    def _place_json(self, change: Difference) -> dict[str, Any]:
        is_gone = change.verb == "removed" and change.place.file in self.before.files
        return place_json(self.before if is_gone else self.after, change.place)


def changes_between(before: Bundle, after: Bundle) -> Changes:
    """What differs by meaning. Raises `RulesError` if the second rules do not load."""
    require_sound(after)
    return Changes(before, after, tuple(diff(overlay(before), overlay(after))))
