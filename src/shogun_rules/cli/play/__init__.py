"""`shogun-rules play`"""

from __future__ import annotations

import errno
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, cycle
from pathlib import Path

import click

from shogun_rules.cli.common import (
    command_line,
    rules_line,
    search_path_option,
    trusted_option,
    variant_option,
    write_atomically,
)
from shogun_rules.cli.failures import INTERRUPTED
from shogun_rules.cli.outputs import OutputPath, Writes, guard_outputs
from shogun_rules.cli.play.keyboard import Keyboard
from shogun_rules.cli.play.screen import Screen
from shogun_rules.cli.play.session import Quit, Session
from shogun_rules.engine.api import Game, inspect, load
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import UsageError, printable
from shogun_rules.lab.bots import make_bot
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.table import Table

_DEFAULT_BOT = "greedy"


@click.command("play")
@click.argument("rules", required=False)
@variant_option
@search_path_option
@click.option("--players", type=int, metavar="N", help="How many play. The default is the fewest.")
@click.option("--seed", type=int, metavar="S", help="Fixes the dice, the draws and the bots' luck.")
@click.option(
    "--as",
    "seats",
    multiple=True,
    metavar="PLAYER,...",
    help="The players that people take, or 'all'. The default is the first.",
)
@click.option("--watch", is_flag=True, help="Bots take every seat, and the game is narrated.")
@click.option(
    "--bots", default=_DEFAULT_BOT, metavar="A,B,...", help="The bots for the other seats, in turn."
)
@click.option("--no-clock", is_flag=True, help="Ignore the rules' time limits.")
@click.option("--save", type=OutputPath(Writes.GAME), metavar="FILE", help="Where to save the game.")
@click.option("--resume", type=click.Path(path_type=Path), metavar="SAVE", help="Go on with a saved game.")
@trusted_option
def command(
    rules: str | None,
    variants: tuple[str, ...],
    search_path: tuple[str, ...],
    players: int | None,
    seed: int | None,
    seats: tuple[str, ...],
    watch: bool,
    bots: str,
    no_clock: bool,
    save: Path | None,
    resume: Path | None,
    trusted: bool,
) -> None:
    """Play in the terminal, against bots or hot-seat.

    Ctrl-C saves the game and leaves. Type 'help' at any question for more.
    """
    if watch and seats:
        raise click.UsageError("Give --watch or --as, not both.")
    if resume:
        game = _resumed(saves.read_file(resume, trusted=trusted).played(), rules, variants, players)
    elif rules is None:
        raise click.UsageError("Name the game to play, or give --resume SAVE.")
    else:
        loaded = load(rules, variants, search_path)
        game = loaded.new_game(loaded.players[0] if players is None else players, seed)
    people = [] if watch else _people(game, seats)
    seated = _bots(game, people, bots)
    table = Table(game, seated, timed=not no_clock, seed=seed, clock=time.monotonic)
    again = ["--watch"] if watch else ["--as", ",".join(people)]
    again += ["--bots", bots] * (bots != _DEFAULT_BOT) + ["--no-clock"] * no_clock

    screen = Screen(game)
    saver = _Saver(game, save or resume, again)
    guard_outputs(resumed=resume)
    screen.opening(
        None if resume else rules_line(inspect(game.rules).bundle),
        {p: make_bot(b) for p, b in seated.items()},
    )
    session = Session(table, screen, Keyboard(), saver.save)
    try:
        with _hang_up_as_interrupt():
            session.run()
    except (Quit, EOFError):
        pass
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    finally:
        if saver.path or (people and not game.over):
            saver.save_somewhere()


def _resumed(game: Game, rules: str | None, variants: tuple[str, ...], players: int | None) -> Game:
    if variants or rules not in (None, game.rules.name) or players not in (None, len(game.players)):
        raise click.UsageError("A save holds its own rules and players: leave them out with --resume.")
    return game


def _people(game: Game, seats: tuple[str, ...]) -> list[str]:
    named = [name.strip() for given in seats for name in given.split(",")] or [game.players[0]]
    for name in named:
        if name not in (*game.players, "all"):
            hint = did_you_mean(name[:100], game.players) or f"; the players are {', '.join(game.players)}"
            raise UsageError(f"'{name}' is not in this game{hint}")
    everyone = "all" in named and "all" not in game.players
    return [player for player in game.players if everyone or player in named]


def _bots(game: Game, people: list[str], specs: str) -> dict[str, str]:
    others = [player for player in game.players if player not in people]
    kinds = specs.split(",")
    if len(kinds) > max(1, len(others)):
        raise UsageError(f"--bots names {len(kinds)} bots, and the seats left for them are {len(others)}")
    return dict(zip(others, cycle(kinds)))


@contextmanager
def _hang_up_as_interrupt() -> Iterator[None]:
    """Treat a closed terminal as Ctrl-C, so that the game is saved."""
    names = ("SIGHUP", "SIGTERM") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


class _Saver:
    """Saves one game, and overwrites no file but that game's own."""

    def __init__(self, game: Game, path: Path | None, options: list[str]) -> None:
        self._game, self._options = game, options
        self.path = path

    def save(self, path: Path | None = None) -> None:
        if path and path != self.path and path.exists():
            raise OSError(errno.EEXIST, "this file already exists", str(path))
        path = path or self.path or self._unused(Path())
        write_atomically(path, self._game.dumps(trusted=True))
        self.path = path
        if self._game.over:
            advice = f"To see it again:\n  {command_line('replay', str(path))}"
        else:
            advice = f"To go on:\n  {command_line('play', '--resume', str(path), *self._options)}"
        with suppress(OSError):  # The terminal may be gone.
            click.echo(printable(f"\nSaved to {path}. {advice}"))

    def save_somewhere(self) -> None:
        try:
            self.save()
        except OSError as error:
            self.save(self._unused(Path(tempfile.mkdtemp())))
            click.echo(printable(f"({error.filename}: {error.strerror})"), err=True)

    def _unused(self, folder: Path) -> Path:
        names = (f"{self._game.rules.name}{f'-{n}' if n > 1 else ''}.save.json" for n in count(1))
        return next(folder / name for name in names if not os.path.lexists(folder / name))
