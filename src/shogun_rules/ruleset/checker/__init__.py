"""Names and types: from a ruleset as written to a typed one."""

from shogun_rules.ruleset.checker.whole import check

__all__ = ["check"]
