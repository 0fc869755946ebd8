"""From names and paths to rules."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from shogun_rules.engine.game import Rules, from_bundle
from shogun_rules.sources.finding import gather, without_scenario_files


def load(
    source: str | Path, variants: Iterable[str | Path] = (), search_path: Iterable[str | Path] = ()
) -> Rules:
    """Check and compile a game and its variants, each a shipped name or a path. Raises `RulesError`."""
    return from_bundle(without_scenario_files(gather(source, variants, search_path)))
