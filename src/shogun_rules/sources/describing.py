"""How a report in JSON names its rules, and places in them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.catalogue import shipped_folders
from shogun_rules.syntax.source import Position


def is_shipped(bundle: Bundle) -> bool:
    """Whether the base game is one that comes with the package."""
    return Path(bundle.layers[0].files[0].path).is_relative_to(shipped_folders()[0])


def rules_json(bundle: Bundle) -> dict[str, Any]:
    """Which game and variants a report is about, and where its base was found."""
    game, *variants = bundle.layers
    names = [variant.name for variant in variants]
    return {"game": game.name, "variants": names, "base": game.files[0].path, "shipped": is_shipped(bundle)}


def place_json(bundle: Bundle, at: Position) -> dict[str, Any]:
    return {"path": bundle.files[at.file].path, "line": at.line, "column": at.column}
