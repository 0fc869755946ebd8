"""`shogun-rules validate`"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import indent
from typing import Any

import attrs
import click

from shogun_rules.cli.common import (
    Chosen,
    place_json,
    print_json,
    rules_arguments,
    rules_json,
    rules_line,
    say,
)
from shogun_rules.cli.outputs import guard_outputs
from shogun_rules.cli.playtesting import playtest_options, search
from shogun_rules.errors import Diagnostic, RulesError, RulesNotFound
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.catalogue import shipped
from shogun_rules.sources.finding import gather
from shogun_rules.syntax.source import Position
from shogun_rules.validation.breakage import Broken, breakage
from shogun_rules.validation.checking import diagnose
from shogun_rules.validation.diff import Difference, diff
from shogun_rules.validation.footprints import Footprints
from shogun_rules.validation.scenarios import Scenarios
from shogun_rules.words import counted, listed

_MOST_IN_FULL = 5
_MOST_CHANGES = 40
_MOST_TOUCHING = 4


@click.command("validate")
@rules_arguments
@click.option(
    "--against",
    metavar="RULES",
    help="What the changes are from.  [default: the variants' base, or the shipped game of this name]",
)
@playtest_options
def command(chosen: Chosen, against: str | None, as_json: bool, **settings: Any) -> None:
    """Run check, diff, test and playtest, and give a verdict.

    A scenario that passes again once the variants' 'set' lines are taken back is only a notice.
    """
    guard_outputs(Chosen(against, (), chosen.search_path).files() if against else ())
    validation = _Validation(quiet=as_json)
    try:
        bundle = chosen.bundle()
    except RulesNotFound:
        raise
    except RulesError as error:
        validation.note_check(error.diagnostics)
    else:
        validation.run(bundle, _baseline(bundle, against, chosen.search_path), settings)
    validation.conclude()
    click.get_current_context().exit(1 if validation.to_do else 0)


def _baseline(bundle: Bundle, against: str | None, search_path: tuple[str, ...]) -> Bundle | None:
    if against:
        return gather(against, (), search_path)
    if bundle.layers[1:]:
        return Bundle(bundle.layers[:1])
    name = bundle.layers[0].name
    is_copy = not rules_json(bundle)["shipped"] and any(game.name == name for game in shipped())
    return gather(name, (), ()) if is_copy else None


class _Validation:
    """Each stage reports as it ends, and adds what the author must do."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._report: dict[str, Any] = dict.fromkeys(("rules", "against", "playtest"))
        self._report |= {"diagnostics": [], "differences": [], "scenarios": []}
        self._before: Ruleset | None = None
        self._changes: list[Difference] = []
        self._notices: list[str] = []
        self.to_do: list[str] = []

    def run(self, bundle: Bundle, baseline: Bundle | None, settings: dict[str, Any]) -> None:
        self._report["rules"] = rules_json(bundle)
        self._say(f"Validating {rules_line(bundle)}\n")
        found = diagnose(bundle)
        self.note_check(found)
        if self.to_do:
            self._trace_to_variants(bundle, next(d for d in found if d.severity == "error"))
            return
        self._after = overlay(bundle)
        if baseline:
            self._diff(baseline)
        self._test()
        self._playtest(settings)

    def note_check(self, found: Sequence[Diagnostic]) -> None:
        self._report["diagnostics"] = [attrs.asdict(diagnostic) for diagnostic in found]
        errors = [diagnostic for diagnostic in found if diagnostic.severity == "error"]
        self._say(f"Check: {counted(len(errors), 'error') if errors else 'no errors'}")
        for diagnostic in found:
            self._say(diagnostic)
        if errors:
            more = f", and the {len(errors) - 1} after it" * (len(errors) > 1)
            self.to_do.append(f"Mend the error at {errors[0].path}:{errors[0].line}{more}.")
        elif found:
            self._notices.append(
                f"Check has {counted(len(found), 'warning')}. Read above whether you meant that."
            )

    def _trace_to_variants(self, bundle: Bundle, error: Diagnostic) -> None:
        """A variant may cause an error in a line of the base, which is not its author's to mend."""
        for file in bundle.layers[0].files if bundle.layers[1:] else ():
            if file.path == error.path:
                with suppress(RulesError):
                    self._before, self._after = overlay(Bundle(bundle.layers[:1])), overlay(bundle)
                    footprint = Footprints(self._after).of([Position(file.name, error.line, 1)], traced=False)
                    if touching := footprint.touched_by(diff(self._before, self._after)):
                        self.to_do[0] = f"A line of the game no longer works. {self._look_at(touching[0])}"

    def _look_at(self, change: Difference) -> str:
        where = self._change_json(change)
        return f"Look first at {where['path']}:{where['line']} ({_headline(change)})."

    def _diff(self, baseline: Bundle) -> None:
        self._report["against"] = rules_json(baseline)
        with suppress(RulesError):  # A variant may mend a base that does not load.
            self._before = overlay(baseline)
            self._changes = diff(self._before, self._after)
        self._report["differences"] = list(map(self._change_json, self._changes))
        self._say(f"Changes from {rules_line(baseline)}: {len(self._changes) or 'none'}")
        for change in self._changes[:_MOST_CHANGES]:
            self._say(indent(str(change), "  "))
        if self._changes[_MOST_CHANGES:]:
            self._say("  ... 'shogun-rules diff' lists them all")

    def _test(self) -> None:
        results = list(Scenarios(self._after))
        broken = breakage([r for r in results if not r.passed], self._before, self._after, self._changes)
        by_name = {entry.result.name: entry for entry in broken}
        for result in results:
            entry = by_name.get(result.name)
            self._report["scenarios"].append(
                {
                    "name": result.name,
                    "passed": result.passed,
                    "status": "notice" if entry and entry.excused else result.status,
                    **place_json(self._after.bundle, result.at),
                    "diagnostics": [attrs.asdict(diagnostic) for diagnostic in result.diagnostics],
                    "touched_by": list(map(self._change_json, entry.touched_by)) if entry else [],
                }
            )
        skipped = [result.name for result in results if result.status == "skipped"]
        self._say(f"Scenarios: {len(results) - len(broken) - len(skipped)} of {len(results)} pass")
        self._note_broken([entry for entry in broken if not entry.excused])
        if excused := [entry for entry in broken if entry.excused]:
            for entry in excused:
                self._say(f"  notice: {entry.result.name} expects the old numbers{self._cause(entry)}")
            self._notices.append(
                f"The new numbers outdate {counted(len(excused), 'scenario')}, which is no fault."
            )
        if skipped:
            self._notices.append(f"The components do not serve {_some(skipped)}, which did not run.")

    def _note_broken(self, broken: list[Broken]) -> None:
        # A fault on one line of the variant may stop many scenarios, and removing those would only hide it.
        added = {file.path for layer in self._after.bundle.layers[1:] for file in layer.files}
        faults: defaultdict[Diagnostic, list[Broken]] = defaultdict(list)
        for entry in broken:
            first = entry.result.diagnostics[0]
            if first.path in added and self._after.bundle.files[entry.result.at.file].path not in added:
                faults[attrs.evolve(first, message=first.message.partition(" (reached from")[0])].append(
                    entry
                )
        for fault, stopped in faults.items():
            self._say(f"\nThis stops the {_some([entry.result.name for entry in stopped])}:\n{fault}")
            if (task := f"Mend the fault at {fault.path}:{fault.line}.") not in self.to_do:
                self.to_do.append(task)
            broken = [entry for entry in broken if entry not in stopped]
        for entry in broken[:_MOST_IN_FULL]:
            self._say(f"\nThe scenario '{entry.result.name}' fails:")
            for line in (*entry.result.diagnostics, *self._notes_on(entry.touched_by)):
                self._say(line)
        for entry in broken[_MOST_IN_FULL:]:
            self._say(f"The scenario '{entry.result.name}' fails too{self._cause(entry)}")
        base = {file.name for file in self._after.bundle.layers[0].files} if self._after.variants else set()
        inherited = [entry.result.name for entry in broken if entry.result.at.file in base]
        if inherited:
            self.to_do.append(
                f"The change breaks the game's {_some(inherited)}. If the game should no longer work that "
                f"way, add the line 'remove scenario {inherited[0]}' to the variant, or write a new one that "
                f"starts 'replace scenario {inherited[0]}'. Otherwise, mend the change."
            )
        if own := [entry.result.name for entry in broken if entry.result.at.file not in base]:
            self.to_do.append(f"The rules disagree with the {_some(own)}. Mend whichever is wrong.")
        if broken:
            self._say()

    def _playtest(self, settings: dict[str, Any]) -> None:
        bundle = self._after.bundle
        searched = search(bundle, **settings)
        failure = searched.found.failure
        self._report["playtest"] = searched.to_json()
        self._say(f"Playtest: {'a fault' if failure else 'no fault'} in {searched.summary()}")
        places = [place.at for place in failure.finding.places] if failure else []
        touching = Footprints(self._after).of(places, traced=False).touched_by(self._changes)
        if not self._quiet:
            searched.show_findings(
                self._notes_on([c for c in touching if c.place[:2] not in (at[:2] for at in places)])
            )
        if searched.found.warnings:
            self._notices.append(f"The playtest has {counted(len(searched.found.warnings), 'warning')}.")
        if failure:
            self._report["playtest"]["failures"][0]["touched_by"] = list(map(self._change_json, touching))
            added = {file.name for layer in bundle.layers[1:] for file in layer.files}
            at = next((at for at in places if at.file in added), places[0])
            advice = f"Look first at {bundle.files[at.file].path}:{at.line}."
            if added and touching and at.file not in added:
                advice = self._look_at(touching[0])
            self.to_do.append(f"A game goes wrong. {advice}")
            return
        own = {file.name for layer in bundle.layers[1:] or bundle.layers for file in layer.files}
        gaps = [gap for gap in searched.found.coverage.gaps if gap.line.at.file in own]
        if not self._quiet:
            searched.show_coverage(gaps)
        if gaps:
            self._notices.append(f"No game reached {counted(len(gaps), 'place')} in the rules, listed above.")

    def conclude(self) -> None:
        verdict = (
            "Not ready to play." if self.to_do else "Ready to play: nothing was found to break the game."
        )
        if self._quiet:
            summary = {
                "ok": not self.to_do,
                "verdict": verdict,
                "to_do": self.to_do,
                "notices": self._notices,
            }
            print_json(summary | self._report)
            return
        say(f"\nVerdict: {verdict}", "red" if self.to_do else "green")
        for number, task in enumerate(self.to_do, 1):
            say(f"  {number}. {task}")
        for notice in self._notices:
            say(f"  Note: {notice}")

    def _say(self, text: object = "") -> None:
        if not self._quiet:
            say(text)

    def _cause(self, entry: Broken) -> str:
        return f" ({'; '.join(map(_headline, entry.touched_by[:_MOST_TOUCHING]))})" * bool(entry.touched_by)

    def _notes_on(self, changes: Sequence[Difference]) -> Iterator[str]:
        for change in changes[:_MOST_TOUCHING]:
            where = self._change_json(change)
            yield f"{where['path']}:{where['line']}: note: this change touches it: {_headline(change)}"

    def _change_json(self, change: Difference) -> dict[str, Any]:
        side: Ruleset = self._before if self._before and change.verb == "removed" else self._after
        return {"text": str(change), **place_json(side.bundle, change.place)}


def _headline(change: Difference) -> str:
    return str(change).partition("\n")[0]


def _some(names: list[str]) -> str:
    shown = [f"'{name}'" for name in names[:3]] + [f"{len(names) - 3} more"] * (len(names) > 3)
    return f"scenario{'s' * (len(names) > 1)} {listed(shown)}"
