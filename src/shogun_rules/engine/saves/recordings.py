"""Opens saves, and plays them again. This is all that tools need of saves."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from shogun_rules.compiler.program import PARTS, WORK
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.engine.chance import checked_seed
from shogun_rules.engine.game import Game, Rules, from_bundle
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.inspector.history import Input
from shogun_rules.engine.machine import heavy_steps
from shogun_rules.engine.saves import snapshots
from shogun_rules.engine.saves.format import (
    MAX_SAVE_LENGTH,
    MAX_WORK,
    Finding,
    Save,
    over_limit,
    parsed,
    read_json,
    state_digest,
)
from shogun_rules.engine.saves.writing import written
from shogun_rules.errors import Error, IllegalAction, RulesError, SaveError, printable, require_type
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.sources.including import MOST_BYTES, MOST_FILES
from shogun_rules.syntax.limits import too_many_words
from shogun_rules.syntax.source import SourceFile

__all__ = [
    "Finding",
    "Recording",
    "dumps",
    "is_overworked",
    "loads",
    "overworked",
    "read",
    "read_file",
    "read_json",
]


@frozen
class Recording:
    """A save that has been read and not yet played."""

    start: Game
    inputs: list[Input]
    finding: Finding | None
    digest: str | None
    """`None` under other rules than the saved ones, where the state may well differ."""
    trusted: bool

    def steps(self) -> Iterator[tuple[Input, Game]]:
        """Each input, with the one game that they all change. Raises `SaveError` at the first that fails."""
        game, listing = self.start.copy(), 0
        for number, step in enumerate(self.inputs, 1):
            try:
                listing += _steps_to_list(game, step.player)
                step.give_to(game)
            except (IllegalAction, RulesError) as error:
                what = "is not legal" if isinstance(error, IllegalAction) else "meets a fault"
                raise SaveError(f"{_located(number, step, game)}, {what}: {error}") from error
            if is_overworked(game, listing) and not self.trusted:
                raise overworked(_located(number, step, game))
            yield step, game
        if self.digest not in (None, state_digest(game._machine, game._state)):
            raise SaveError("playing the saved actions again gives another state than the one that was saved")

    def played(self) -> Game:
        game = self.start
        for _, game in self.steps():  # noqa: B007 - the last one is wanted
            pass
        return game


def is_overworked(game: Game, more_steps: int = 0) -> bool:
    """Whether playing this game again has taken more steps than an untrusted save may."""
    # The margin is for values that the game had remembered, and that are now worked out afresh.
    return bool(game._state[WORK] + more_steps > MAX_WORK * 5 // 4)


def overworked(place: str) -> SaveError:
    return over_limit(f"by {place}, the rules have taken over {MAX_WORK:,} steps")


def _located(number: int, step: Input, game: Game) -> str:
    return printable(f"action {number} ({step.player:.40}: {step.text:.100}), in round {game.round}")


def _steps_to_list(game: Game, player: str) -> int:
    """In a simultaneous block, a player's options are listed again before each of their steps."""
    machine, s = game._machine, game._state
    if not s[PARTS]:
        return 0
    refuel(s)
    machine.asked(s, machine.seat_of.get(player))
    return heavy_steps(s)


def dumps(game: Game, finding: Finding | None = None) -> str:
    """For the tools' own records, which are written however large they are."""
    return written(game._machine, game._history, game._state, finding, trusted=True)


def loads(text: str | bytes, rules: Rules | None = None, *, trusted: bool = False) -> Game:
    return read(text, rules, trusted=trusted).played()


def read_file(path: Path, rules: Rules | None = None, *, trusted: bool = False) -> Recording:
    with path.open("rb") as file:
        return read(file.read(-1 if trusted else MAX_SAVE_LENGTH + 1), rules, trusted=trusted)


def read(text: str | bytes, rules: Rules | None = None, *, trusted: bool = False) -> Recording:
    require_type("rules", rules, (Rules, type(None)))
    save = parsed(text, trusted)
    start = _started(save, rules or _saved_rules(save))
    inputs = [Input(*step) for step in save.inputs]
    return Recording(start, inputs, save.finding, None if rules else save.digest, trusted)


def _saved_rules(save: Save) -> Rules:
    layers = (Layer(s.name, tuple(SourceFile(f.name, f.name, f.text) for f in s.files)) for s in save.sources)
    bundle = Bundle(tuple(layers), save_format=save.format)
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


def _started(save: Save, rules: Rules) -> Game:
    try:
        machine = rules._machine(save.players)
        seed = None if save.seed is None else checked_seed(int(save.seed))
        origin = snapshots.read(machine, save.snapshot, seed) if save.snapshot else Origin(seed)
        return Game(rules, machine, History(origin), origin.state(machine))
    except (Error, KeyError, IndexError, TypeError, ValueError) as error:
        why = str(error) if isinstance(error, Error) else f"{error!r:.200}"
        raise SaveError(f"the save's starting point does not fit the rules: {why}") from error
