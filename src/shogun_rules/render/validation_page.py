"""A validation as one page: the verdict, each concern with its plot or game, and what each change did."""

from __future__ import annotations

from typing import Any, NamedTuple

from shogun_rules.engine.saves import recordings as saves
from shogun_rules.render.page import page
from shogun_rules.render.plain_words import in_plain_words
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from shogun_rules.sources.bundle import Bundle
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.playtest import Failure
from shogun_rules.validation.verdict import Validation

_LONGEST_GAME = 3_000
"""In decisions. Each is a picture to draw."""


class _Issue(NamedTuple):
    """A fault or a concern."""

    kind: str
    source: str
    message: str
    rates: dict[str, dict[str, Any]]
    """The win rates to plot, by their labels."""
    game: str | None
    """A page of its own."""


def validation_page(validation: Validation) -> str:
    bundle, stage = validation.check.report.bundle, validation.playtest
    failures = [_of_failure(failure) for failure in stage.report.failures] if stage else []
    return page(
        "validation.html",
        title=_title(bundle),
        validation=validation,
        issues=[*failures, *map(_of_concern, validation.concerns)],
        effects=list(zip(stage.effects if stage else (), in_plain_words(validation), strict=True)),
    )


def _title(bundle: Bundle | None) -> str:
    return " + ".join(layer.name for layer in bundle.layers) if bundle else "Validation"


def _of_failure(failure: Failure) -> _Issue:
    finding, save = failure.finding, failure.save() if failure.decisions <= _LONGEST_GAME else None
    return _Issue(finding.kind, str(finding.places[0].at), finding.message, {}, _game_page(save))


def _of_concern(concern: Concern) -> _Issue:
    labels = {"base_win_rate": "base", "win_rate": "with the edit"}
    rates = {label: concern.evidence[key] for key, label in labels.items() if concern.evidence.get(key)}
    return _Issue(concern.kind, concern.source, concern.message, rates, _game_page(concern.save))


def _game_page(save: str | None) -> str | None:
    return replay_page(Replay(saves.read(save, trusted=True), Viewer(sees_all=True))) if save else None
