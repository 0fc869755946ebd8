"""One game at the terminal: whose turn it is, and what their answers mean."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path

from shogun_rules.cli.play.keyboard import Keyboard, TimeUp
from shogun_rules.cli.play.screen import Screen, numbered
from shogun_rules.engine.api import Game, Option, Prompt, inspect
from shogun_rules.errors import IllegalAction
from shogun_rules.overlay.layering import overlay
from shogun_rules.syntax import tree, walk
from shogun_rules.table import Table

_HELP = {
    "NUMBER": "Take that choice. Its words or its action's text serve too.",
    "view": "Show all that you know of the game.",
    "about [NAME]": "Explain this question; or a component, table, rule or piece of state.",
    "map": "List each place with its neighbours.",
    "actions": "List the choices with their actions' text.",
    "log": "Tell again what has happened in this round and the last.",
    "undo": "Take back your last step, if it showed nothing new and nobody has acted on it.",
    "next": "When several people are to act, let the next one go first.",
    "save [FILE]": "Save the game, and go on.",
    "quit": "Save the game, and leave. So does Ctrl-C.",
}


class Quit(Exception):
    """The person wants to leave."""


class Session:
    def __init__(
        self, table: Table, screen: Screen, keyboard: Keyboard, save: Callable[[Path | None], None]
    ) -> None:
        """The table's clock must be `time.monotonic`, as the keyboard's is."""
        self._table, self._game = table, table.game
        self._screen, self._keyboard, self._save = screen, keyboard, save
        self._people = [player for player, seat in table.seats.items() if not seat.bot]
        self._has_secrets = len(self._people) > 1 and _may_hide_things(table.game)
        self._seated: str | None = None
        """Who is at the keyboard."""

    def run(self) -> None:
        while True:
            self._table.run_bots(None if self._people else lambda: self._screen.tell(None))
            if self._game.over:
                break
            waiting = self._waiting()
            try:
                self._ask(self._seated if self._seated in waiting else waiting[0])
            except TimeUp:
                self._time_up()
        if len(self._people) > 1:
            self._hand_over(None)
        self._screen.ending(self._people[0] if len(self._people) == 1 else None)

    def _waiting(self) -> list[str]:
        return [player for player in self._game.to_act if player in self._people]

    def _take(self, person: str, option: Option) -> None:
        try:
            self._table.act(person, option.token)
        except IllegalAction:
            if self._table.deadline is None:
                raise
            raise TimeUp from None

    def _time_up(self) -> None:
        self._table.expire()
        self._screen.line()
        # What was being typed must not answer the next question.
        self._keyboard.wait("Time is up. Press Enter to go on. ")

    def _hand_over(self, person: str | None) -> None:
        if not self._has_secrets:
            self._seated = person
            return
        if self._seated is not None:
            if self._screen.has_private_news(self._seated):
                self._screen.tell(self._seated)
                self._keyboard.wait("Press Enter to hide this. ")
            self._screen.clear()
        self._keyboard.forget()
        self._seated = person
        if person is not None:
            self._screen.notice(f"It is {person}'s turn. The others look away.")
            self._keyboard.wait("Press Enter when ready. ")

    def _ask(self, person: str) -> None:
        """Returns once the game has changed, or another person is at the keyboard."""
        game = self._game
        if person != self._seated and len(self._people) > 1:
            self._hand_over(person)
        prompt = game.prompt(person)
        assert prompt
        self._screen.skip_public_news()  # The ending, which all read together, starts from here.
        self._screen.tell(person)
        self._screen.changes(person)
        self._screen.question(prompt)
        if inspect(game).block_kind == "negotiate" and len(self._waiting()) > 1:
            self._screen.line("Type 'next' to hand over the keyboard, and stay in the talks.", "dim")
        while True:
            line = self._keyboard.read(self._cursor(person), self._table.deadline)
            if option := _meant(prompt, line):
                self._take(person, option)
                return
            if self._command(person, prompt, line):
                return

    def _cursor(self, person: str) -> str:
        if (deadline := self._table.deadline) is None:
            return f"{person}> "
        minutes, seconds = divmod(max(0, round(deadline - time.monotonic())), 60)
        return f"{person} ({minutes}:{seconds:02} left)> "

    def _command(self, person: str, prompt: Prompt, line: str) -> bool:
        """Whether the question is no longer the one to answer."""
        screen = self._screen
        word, _, rest = line.removeprefix("/").partition(" ")
        match word.lower(), rest.strip():
            case "", "":
                screen.question(prompt)
            case "help" | "?", "":
                screen.pairs(_HELP)
                screen.line("If an action has a command's name, write the command with a slash: /undo.")
            case "view", "":
                screen.everything(person)
                screen.question(prompt)
            case "map", "":
                screen.map()
            case "about", "":
                screen.explain(prompt)
            case "about", name:
                screen.about(name)
            case "actions", "":
                screen.question(prompt, spelled=True)
            case "log", "":
                screen.log(person)
            case "undo", "":
                return self._undo(person)
            case "next", "":
                return self._next(person)
            case "save", name:
                try:
                    self._save(Path(name) if name else None)
                except (OSError, ValueError) as error:
                    screen.notice(f"Not saved: {getattr(error, 'strerror', error)}.")
            case "quit" | "exit", "":
                raise Quit
            case _ if line.isdigit():
                screen.notice(f"There is no choice {line:.20}.")
            case _:
                refusal = self._game.why_not(person, line)
                reason = refusal.text if refusal else "That is not a choice"
                screen.notice(
                    f"{reason}{'' if reason.endswith(('.', '?')) else '.'} Type a number, or 'help'."
                )
        return False

    def _undo(self, person: str) -> bool:
        try:
            self._table.undo(person)
        except IllegalAction as error:
            self._screen.notice(error.refusal.text if error.refusal else str(error))
            return False
        self._screen.taken_back(person)
        return True

    def _next(self, person: str) -> bool:
        waiting = self._waiting()
        if len(waiting) == 1:
            self._screen.notice("Nobody else is waiting for the keyboard.")
            return False
        self._hand_over(waiting[(waiting.index(person) + 1) % len(waiting)])
        return True


def _may_hide_things(game: Game) -> bool:
    """Where nothing is ever hidden, people need not look away."""
    return bool(inspect(game.rules).secret_cell_count(len(game.players))) or any(
        isinstance(step, tree.Together) or (isinstance(step, tree.Announce) and step.audience)
        for node in overlay(inspect(game.rules).bundle).declarations
        for step in walk.steps(node)
    )


def _meant(prompt: Prompt, line: str) -> Option | None:
    """The one option that has this number, this text or these words."""
    options = numbered(prompt)
    if line.isdecimal():  # Digits of any script.
        return options.get(int(line)) if len(line) < 20 else None
    for spell in (str, _loosely):
        for texts in ([str(o.action) for o in prompt.options], [o.text for o in prompt.options]):
            found = [o for o, text in zip(prompt.options, texts, strict=True) if spell(text) == spell(line)]
            if line and len(found) == 1:
                return found[0]
    return None


def _loosely(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())
