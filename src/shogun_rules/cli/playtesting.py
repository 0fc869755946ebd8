"""What `playtest` and `validate` share: the search's options, and its report."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import indent
from typing import Any, Literal, NamedTuple

import click

from shogun_rules.cli.common import command_line, json_option, place_json, say, with_options, write_atomically
from shogun_rules.cli.outputs import OutputPath, Writes
from shogun_rules.cli.progress import progress_bar
from shogun_rules.engine.inspector.testing import Branch
from shogun_rules.sources.bundle import Bundle
from shogun_rules.validation.playtest import DEFAULT_GAMES, MAX_ROUNDS, Failure, Finding, Playtest, playtest
from shogun_rules.words import counted, listed

_MOST_PLACES = 5
_OPTIONS = (
    click.option(
        "--games",
        type=click.IntRange(1),
        default=DEFAULT_GAMES,
        show_default=True,
        metavar="N",
        help="How many games to search, shared among the player counts.",
    ),
    click.option(
        "--seed",
        type=click.IntRange(-(2**128), 2**128),
        default=0,
        metavar="S",
        help="Another seed searches other games.",
    ),
    click.option("--players", type=int, metavar="N", help="Search this player count only."),
    click.option(
        "--max-rounds",
        type=click.IntRange(1),
        default=MAX_ROUNDS,
        show_default=True,
        metavar="N",
        help="A game that lasts longer is a failure.",
    ),
    click.option(
        "--save",
        type=OutputPath(Writes.FAILED_GAME),
        metavar="FILE",
        help="Where to save a game that fails.  [default: a new file in this folder]",
    ),
    json_option,
)


def playtest_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_options(_OPTIONS, command)


class Searched(NamedTuple):
    bundle: Bundle
    found: Playtest
    saved: Path | None

    def summary(self) -> str:
        counts = listed([str(count) for count, games in self.found.games.items() if games])
        played = counted(sum(self.found.games.values()), "game")
        return f"{played} with {counts} players, {counted(self.found.decisions, 'decision')}"

    def show_findings(self, notes: Iterable[str] = ()) -> None:
        """The notes add to those of the failure."""
        for warning in self.found.warnings:
            self._show(warning, "warning")
        if failure := self.found.failure:
            self._show(failure.finding, "error", notes)
            self._tell(failure)

    def show_coverage(self, gaps: Iterable[Branch]) -> None:
        c = self.found.coverage
        rules, branches = c.rules - len(c.missed_rules), c.branches - len(c.missed_branches)
        say(f"Coverage: {rules} of {c.rules} rules ran, and {branches} of {c.branches} branches.")
        for gap in gaps:
            what = (
                f"a branch of '{gap.line.rule}'"
                if gap.kind == "branch"
                else f"the {gap.kind} '{gap.line.rule}'"
            )
            say(f"  {self.bundle.files[gap.line.at.file].path}:{gap.line.at.line}: {what} never ran")

    def to_json(self) -> dict[str, Any]:
        found, coverage = self.found, self.found.coverage
        return {
            "games": sum(found.games.values()),
            "games_by_players": found.games,
            "decisions": found.decisions,
            "failures": [self._failure_json(found.failure)] if found.failure else [],
            "warnings": list(map(self._finding_json, found.warnings)),
            "coverage": {
                "rules": coverage.rules,
                "rules_run": coverage.rules - len(coverage.missed_rules),
                "branches": coverage.branches,
                "branches_run": coverage.branches - len(coverage.missed_branches),
                "never_ran": [
                    {"kind": gap.kind, "rule": gap.line.rule, **place_json(self.bundle, gap.line.at)}
                    for gap in coverage.gaps
                ],
            },
        }

    def _show(
        self, finding: Finding, severity: Literal["error", "warning"], notes: Iterable[str] = ()
    ) -> None:
        first, *others = finding.places
        blame = "This is a fault in shogun-rules, not in the rules: " * (finding.kind == "engine")
        say(self.bundle.diagnostic(first.at, blame + finding.message, severity))
        for at, role in others[: _MOST_PLACES - 1]:
            note = self.bundle.diagnostic(at, role)
            say(f"{note.path}:{note.line}: note: {role}\n  {note.excerpt.splitlines()[0].strip()}")
        say("".join(f"{note}\n" for note in notes))

    def _tell(self, failure: Failure) -> None:
        game = f"In a game of {failure.players} with seed {failure.seed}"
        if failure.game is None:
            say(f"{game}, this happened during the set-up, before anyone chose anything.")
            return
        when = f"round {failure.game.round}" if failure.game.round else "the set-up"
        say(f"{game}, it was found after {counted(failure.decisions, 'decision')}, in {when}:")
        say(indent("\n".join(failure.last_steps()), "  "))
        say(f"To see the whole game:\n  {command_line('replay', str(self.saved))}")

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        places = [
            {"source": str(at), "role": role, **place_json(self.bundle, at)} for at, role in finding.places
        ]
        return {
            "kind": finding.kind,
            "message": finding.message,
            "source": places[0]["source"],
            "places": places,
        }

    def _failure_json(self, failure: Failure) -> dict[str, Any]:
        return self._finding_json(failure.finding) | {
            "players": failure.players,
            "seed": str(failure.seed),
            "decisions": failure.decisions,
            "last_steps": failure.last_steps(),
            "save": self.saved and str(self.saved),
        }


def search(bundle: Bundle, save: Path | None, **settings: Any) -> Searched:
    with progress_bar(settings["games"]) as progress:
        found = playtest(bundle, progress=progress, **settings)
    text = found.failure and found.failure.save()
    return Searched(bundle, found, _kept(text, save, bundle.layers[0].name) if text else None)


def _kept(text: str, path: Path | None, game: str) -> Path:
    """The default name comes from the contents, so it overwrites nothing else."""
    name = f"{game}-failure-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    try:
        write_atomically(path := path or Path(name), text)
    except OSError as error:  # The finding must not be lost for want of a place to save it.
        click.echo(f"{error.filename}: {error.strerror}; saving elsewhere", err=True)
        write_atomically(path := Path(tempfile.mkdtemp(), name), text)
    return path
