"""`validate`: runs each stage in turn, and gives the verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from shogun_rules.errors import RulesError
from shogun_rules.lab.plan import Engine
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.catalogue import shipped
from shogun_rules.sources.describing import is_shipped, rules_json
from shogun_rules.sources.finding import gather
from shogun_rules.validation.account import effects_of
from shogun_rules.validation.breakage import breakage
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.checking import check_rules
from shogun_rules.validation.concerns import Concern, secrets_dropped, secrets_shown
from shogun_rules.validation.detectors import Study, concerns_of_play, endless_gains, unreachable
from shogun_rules.validation.diff import diff
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest import MAX_ROUNDS, Failure, SaveKeeper, Search, check_settings
from shogun_rules.validation.scenarios import Scenarios
from shogun_rules.validation.stages import CheckStage, PlaytestStage, ScenarioStage, check_stage
from shogun_rules.words import counted

Stage = CheckStage | Changes | ScenarioStage | Search | PlaytestStage


@frozen(repr=False)
class Validation:
    """What `validate` found. The stages after the check are `None` if that found an error."""

    check: CheckStage
    changes: Changes | None = None
    """Also `None` if there was nothing to compare with."""
    scenarios: ScenarioStage | None = None
    playtest: PlaytestStage | None = None
    concerns: tuple[Concern, ...] = ()
    """What breaks nothing, but may not be what the author meant."""

    @property
    def ok(self) -> bool:
        """Whether nothing breaks, so that the game is ready to play."""
        return not self.to_do

    def passes(self, *, strict: bool = False) -> bool:
        """As `ok`. With `strict`, there must also be no concern and no changed scenario."""
        return self.ok and not (strict and (self.concerns or (self.scenarios and self.scenarios.changed)))

    @property
    def verdict(self) -> str:
        if not self.ok:
            return "Not ready to play."
        if self.concerns:
            return f"Ready to play, with {counted(len(self.concerns), 'concern')} to look at."
        return "Ready to play: nothing was found to break the game."

    @property
    def to_do(self) -> list[str]:
        """What the author must mend."""
        return [task for stage in self._judging_stages() for task in stage.to_do()]

    @property
    def notices(self) -> list[str]:
        """What the author should know, though it is no fault."""
        return [notice for stage in self._judging_stages() for notice in stage.notices()]

    def to_json(self) -> dict[str, Any]:
        """What `validate --json` prints."""
        checked, changes = self.check.report.to_json(), self.changes
        return {
            "ok": self.ok,
            "verdict": self.verdict,
            "to_do": self.to_do,
            "notices": self.notices,
            "concerns": [concern.to_json() for concern in self.concerns],
            "rules": checked["rules"],
            "against": rules_json(changes.before) if changes else None,
            "playtest": self.playtest.to_json() if self.playtest else None,
            "diagnostics": checked["diagnostics"],
            "differences": list(map(changes.brief_json, changes.differences)) if changes else [],
            "effects": [effect.to_json() for effect in self.playtest.effects] if self.playtest else [],
            "scenarios": self.scenarios.to_json() if self.scenarios else [],
        }

    def __repr__(self) -> str:
        return f"<Validation: {' '.join([self.verdict, *self.to_do])}>"

    def _judging_stages(self) -> list[CheckStage | ScenarioStage | PlaytestStage]:
        return [stage for stage in (self.check, self.scenarios, self.playtest) if stage]


def validate(
    source: str | Path,
    variants: Iterable[str | Path] = (),
    search_path: Iterable[str | Path] = (),
    *,
    against: str | Path | None = None,
    games: int | None = None,
    seed: int = 0,
    players: int | None = None,
    max_rounds: int = MAX_ROUNDS,
    engine: Engine = "auto",
    keep_save: SaveKeeper | None = None,
    progress: Callable[[int], object] | None = None,
    on_stage: Callable[[Stage], object] = lambda stage: None,
) -> Validation:
    """Check the rules, list their changes, run their scenarios, playtest them and look for concerns.

    Faults in the rules are in the result; rules that are not found raise `RulesNotFound`. `on_stage` is
    given each stage as it ends, and the search as it starts.
    The other keywords after `against` are those of `playtest`.
    """
    check_settings(games, seed, max_rounds, engine)
    if not isinstance(search_path, str | Path) and isinstance(search_path, Iterable):
        search_path = list(search_path)  # It is read twice.
    check = check_stage(check_rules(source, variants, search_path))
    bundle = check.report.bundle
    baseline = bundle and (gather(against, (), search_path) if against else _default_baseline(bundle))
    on_stage(check)
    if bundle is None or not check.report.ok:
        return Validation(check)

    before, after = None, overlay(bundle)
    changes = Changes(baseline or bundle, bundle, ())
    if baseline:
        with suppress(RulesError):  # A variant may mend a base that does not load.
            before = overlay(baseline)
            changes = Changes(baseline, bundle, tuple(diff(before, after)))
        on_stage(changes)

    results = tuple(Scenarios(after))
    broken = breakage([result for result in results if not result.passed], before, after, changes.differences)
    on_stage(scenarios := ScenarioStage(changes, results, tuple(broken)))

    edit = Edit(changes, after)
    search = Search(bundle, edit, games, seed, players, max_rounds, engine)
    on_stage(search)
    report = search.run(keep_save, progress)
    blamed = tuple(_blamed(edit, failure) for failure in report.failures)
    on_stage(played := PlaytestStage(changes, report, blamed))

    study = Study(edit, search)
    concerns = [*secrets_shown(changes, after), *secrets_dropped(changes, before, after), *unreachable(study)]
    if report.ok:  # Games that break off would give false figures.
        concerns += concerns_of_play(study)
        played = evolve(played, effects=tuple(effects_of(edit, search)), unjudged=tuple(study.unjudged()))
    elif all(failure.finding.kind != "no_end" for failure in report.failures):
        concerns += endless_gains(study)  # A pump may be what drives a number past its bound.
    return Validation(check, changes if baseline else None, scenarios, played, tuple(concerns))


def _blamed(edit: Edit, failure: Failure) -> tuple[Difference, ...]:
    """A game that does not end has no line at fault, so any change may be its cause."""
    blamed = edit.blamed_for(place.at for place in failure.finding.places)
    blamed = blamed or (tuple(edit.effective) if failure.finding.kind == "no_end" else ())
    return tuple(evolve(c, place=edit.place_of(c)) for c in blamed) if edit.is_a_variant else blamed


def _default_baseline(bundle: Bundle) -> Bundle | None:
    """The variants' base or, for a copy of a shipped game, the shipped one."""
    if bundle.layers[1:]:
        return Bundle(bundle.layers[:1])
    name = bundle.layers[0].name
    is_copy = not is_shipped(bundle) and any(game.name == name for game in shipped())
    return gather(name) if is_copy else None
