"""Whether a ruleset is sound, and what an edit changes. `validate` does it all."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shogun_rules.validation.concerns import Concern
    from shogun_rules.validation.verdict import Validation, validate

__all__ = ["Concern", "Validation", "validate"]


def __getattr__(name: str) -> object:
    # The playtest is slow to import, and `check` and the other parts of this package do not need it.
    if name in __all__:
        from shogun_rules.validation import verdict

        return getattr(verdict, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
