"""Saved games: the rule sources, a starting point, and every input as text."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import cattrs
from attrs import frozen

from shogun_rules.compiler.program import ROUND, State
from shogun_rules.engine.chance import checked_seed
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.inspector.history import Input, as_input
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.rules import Rules, from_bundle
from shogun_rules.engine.saves import snapshots
from shogun_rules.engine.secrecy.views import declared_state
from shogun_rules.errors import Error, IllegalAction, RulesError, SaveError, printable
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.sources.including import MOST_BYTES, MOST_FILES
from shogun_rules.syntax.limits import too_many_words
from shogun_rules.syntax.source import SourceFile

FORMAT = 1
MAX_SAVE_LENGTH = 64_000_000


@frozen
class _File:
    name: str
    text: str


@frozen
class _Layer:
    name: str
    files: list[_File]


@frozen
class Finding:
    """What is wrong with a game that `playtest` saved."""

    message: str
    input: tuple[str, str] | None
    """The next input, if it is that one which meets a fault."""


@frozen
class _Save:
    format: int
    game: str
    variants: list[str]
    players: int
    seed: str | None
    """Decimal text, since many JSON readers round long numbers. `None` where chance is manual."""
    snapshot: snapshots.Snapshot | None
    inputs: list[tuple[str, str]]
    finding: Finding | None
    digest: str
    sources: list[_Layer]


_converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _state_digest(machine: Machine, s: State) -> str:
    return _digest({"round": s[ROUND], "state": declared_state(machine, s, {})})


def dumps(game: Game, finding: Finding | None = None) -> str:
    machine, history, s = game._machine, game._history, game._state
    origin, program = history.origin, machine.program
    save = _Save(
        format=FORMAT,
        game=program.name,
        variants=list(program.variants),
        players=len(machine.players),
        seed=None if origin.seed is None else str(origin.seed),
        snapshot=snapshots.written(machine, origin) if origin.snapshot else None,
        inputs=[as_input(machine, entry) for entry in history.inputs(s)],
        finding=finding,
        digest=_state_digest(machine, s),
        sources=[
            _Layer(name, [_File(file.name, file.text) for file in files])
            for name, files in machine.bundle.layers
        ],
    )
    fields = _converter.unstructure(save)
    return json.dumps(fields | {"checksum": _digest(fields)}, separators=(",", ":"))


class Recording(NamedTuple):
    """A save that has been read and not yet played."""

    start: Game
    inputs: list[Input]
    finding: Finding | None
    digest: str | None
    """`None` under other rules than the saved ones, where the state may well differ."""

    def steps(self) -> Iterator[tuple[Input, Game]]:
        """Each input, with the one game that they all change. Raises `SaveError` at the first that fails."""
        game = self.start.copy()
        for number, step in enumerate(self.inputs, 1):
            try:
                step.give_to(game)
            except (IllegalAction, RulesError) as error:
                what = "is not legal" if isinstance(error, IllegalAction) else "meets a fault"
                words = printable(f"{step.player:.40}: {step.text:.100}")
                raise SaveError(
                    f"action {number} ({words}), in round {game.round}, {what}: {error}"
                ) from error
            yield step, game
        if self.digest not in (None, _state_digest(game._machine, game._state)):
            raise SaveError("playing the saved actions again gives another state than the one that was saved")


def read(text: str | bytes, rules: Rules | None = None) -> Recording:
    save = _parsed(text)
    start = _started(save, rules or _saved_rules(save))
    return Recording(
        start, [Input(*step) for step in save.inputs], save.finding, None if rules else save.digest
    )


def loads(text: str | bytes, rules: Rules | None = None) -> Game:
    recording = read(text, rules)
    game = recording.start
    for _, game in recording.steps():  # noqa: B007 - the last one is wanted
        pass
    return game


def _parsed(text: str | bytes) -> _Save:
    if not isinstance(text, str | bytes):
        raise SaveError(f"a save is text, not {type(text).__name__}")
    if len(text) > MAX_SAVE_LENGTH:
        raise SaveError(f"a save holds at most {MAX_SAVE_LENGTH:,} characters")
    try:
        fields = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        what = (
            "the save is cut off or damaged"
            if error.doc.lstrip().startswith("{")
            else "this is not a saved game"
        )
        raise SaveError(f"{what}: its JSON breaks at line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError):
        raise SaveError("this is not a saved game: it cannot be read as JSON") from None
    if not isinstance(fields, dict) or type(fields.get("format")) is not int or fields["format"] < 1:
        raise SaveError("this is not a saved game: it has no format version")
    if fields["format"] > FORMAT:
        raise SaveError(
            f"this save has the newer format {fields['format']}, and this release reads {FORMAT}: upgrade"
        )
    try:
        if fields.pop("checksum", None) != _digest(fields):
            raise SaveError("the save has been altered or damaged: its checksum does not match")
        return _converter.structure(fields, _Save)
    except (
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
        cattrs.ForbiddenExtraKeysError,
    ) as error:
        raise SaveError(f"the save is not in format {FORMAT}: {error!r:.200}") from None


def _saved_rules(save: _Save) -> Rules:
    layers = (Layer(s.name, tuple(SourceFile(f.name, f.name, f.text) for f in s.files)) for s in save.sources)
    bundle = Bundle(tuple(layers))
    files = [file.name for layer in bundle.layers for file in layer.files]
    if not (bundle.layers and all(layer.files for layer in bundle.layers)) or len(set(files)) < len(files):
        raise SaveError("the save's rule files are missing or repeated")
    texts = [file.text for file in bundle.files.values()]
    if len(texts) > MOST_FILES or sum(map(len, texts)) > MOST_BYTES or too_many_words(texts):
        raise SaveError("the save's rule files are over the limits of a game and its variants")
    try:
        return from_bundle(bundle)
    except RulesError as error:
        raise SaveError(f"the rules in the save do not load:\n{error}") from error


def _started(save: _Save, rules: Rules) -> Game:
    try:
        machine = rules._machine(save.players)
        seed = None if save.seed is None else checked_seed(int(save.seed))
        origin = snapshots.read(machine, save.snapshot, seed) if save.snapshot else Origin(seed)
        return Game(rules, machine, History(origin), origin.state(machine))
    except (Error, KeyError, IndexError, TypeError, ValueError) as error:
        why = str(error) if isinstance(error, Error) else f"{error!r:.200}"
        raise SaveError(f"the save's starting point does not fit the rules: {why}") from error
