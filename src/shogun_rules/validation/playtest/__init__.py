"""Searches generated games for faults, in any ruleset and with no work by its author."""

from shogun_rules.engine.inspector.testing import Branch
from shogun_rules.validation.playtest.findings import Failure, Finding
from shogun_rules.validation.playtest.report import Playtest
from shogun_rules.validation.playtest.search import (
    DEFAULT_GAMES,
    MAX_SEED,
    SaveKeeper,
    Search,
    check_settings,
    playtest,
)
from shogun_rules.validation.playtest.trial import MAX_ROUNDS

__all__ = [
    "DEFAULT_GAMES",
    "MAX_ROUNDS",
    "MAX_SEED",
    "Branch",
    "Failure",
    "Finding",
    "Playtest",
    "SaveKeeper",
    "Search",
    "check_settings",
    "playtest",
]
