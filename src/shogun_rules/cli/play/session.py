"""One game at the terminal: whose turn it is, and what their answers mean."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random

from shogun_rules.cli.play.keyboard import Keyboard, TimeUp
from shogun_rules.cli.play.screen import Screen, numbered
from shogun_rules.engine.api import CHANCE, Action, Game, Prompt, inspect
from shogun_rules.errors import Error
from shogun_rules.lab.bots import Bot, decide
from shogun_rules.overlay.layering import overlay
from shogun_rules.syntax import tree, walk

MOST_BOT_DECISIONS = 200_000
"""In a row, with no question for a person."""
_MOST_BOT_TALK = 200
"""The steps that each bot takes in a negotiation before a person may speak again."""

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
        self,
        game: Game,
        bots: Mapping[str, Bot],
        rng: Random,
        screen: Screen,
        keyboard: Keyboard,
        save: Callable[[Path | None], None],
        *,
        timed: bool,
    ) -> None:
        self._game, self._bots, self._rng = game, bots, rng
        self._screen, self._keyboard, self._save, self._timed = screen, keyboard, save, timed
        self._people = [player for player in game.players if player not in bots]
        self._has_secrets = len(self._people) > 1 and _may_hide_things(game)
        self._seated: str | None = None
        """Who is at the keyboard."""
        self._deadline: float | None = None
        self._content: dict[str, object] = {}
        """The bots that would leave the negotiation, each with what it knew when it chose to."""

    def run(self) -> None:
        while True:
            self._let_bots_play()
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

    def _apply(self, player: str, action: Action) -> None:
        block = inspect(self._game).block_token
        self._game.apply(player, action)
        if inspect(self._game).block_token is not block:
            self._deadline, self._content = None, {}

    def _let_bots_play(self) -> None:
        """Bots take one step each in turn, so that in a negotiation they answer each other."""
        game, decisions, talk = self._game, 0, 0
        while talk < _MOST_BOT_TALK:
            steps = sum(
                self._bot_step(player)
                for player in game.to_act
                if player not in self._people and player in game.to_act
            )
            if not self._people:
                self._screen.tell(None)
            if not steps:
                return
            decisions += steps
            talk = talk + 1 if self._negotiating() else 0
            if decisions > MOST_BOT_DECISIONS:
                raise Error(f"The bots have made {MOST_BOT_DECISIONS:,} decisions, and no end is in sight.")

    def _negotiating(self) -> bool:
        return inspect(self._game).block_kind == "negotiate" and bool(self._waiting())

    def _bot_step(self, player: str) -> bool:
        """A bot stays in a negotiation for as long as a person does, to answer what they may yet offer."""
        game = self._game
        if player == CHANCE:
            outcomes = game.actions(player)
            self._apply(player, self._rng.choices(outcomes, [float(o.probability or 0) for o in outcomes])[0])
            return True
        known = game.view(player) if self._negotiating() else None
        if known and self._content.get(player) == known:
            return False
        action = decide(self._bots[player], game, player, self._rng)
        if known:
            trial = game.copy()
            trial.apply(player, action)
            if player not in trial.to_act:
                self._content[player] = known
                return False
        self._apply(player, action)
        return True

    def _time_up(self) -> None:
        self._game.expire()
        self._deadline, self._content = None, {}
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
        if self._timed and game.time_limit is not None and self._deadline is None:
            self._deadline = time.monotonic() + game.time_limit
        prompt = game.prompt(person)
        assert prompt
        self._screen.skip_public_news()  # The ending, which all read together, starts from here.
        self._screen.tell(person)
        self._screen.changes(person)
        self._screen.question(prompt)
        if self._negotiating() and len(self._waiting()) > 1:
            self._screen.line("Type 'next' to hand over the keyboard, and stay in the talks.", "dim")
        while True:
            line = self._keyboard.read(self._cursor(person), self._deadline)
            if action := _meant(prompt, line):
                self._apply(person, action)
                return
            if self._command(person, prompt, line):
                return

    def _cursor(self, person: str) -> str:
        if self._deadline is None:
            return f"{person}> "
        minutes, seconds = divmod(max(0, round(self._deadline - time.monotonic())), 60)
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
        if not self._game.can_undo(person):
            self._screen.notice(
                "There is no step to take back, or it showed something, or others have acted since."
            )
            return False
        self._game.undo(person)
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


def _meant(prompt: Prompt, line: str) -> Action | None:
    """The one action that has this number, this text or these words."""
    options = numbered(prompt)
    if line.isdecimal():  # Digits of any script.
        return option.action if len(line) < 20 and (option := options.get(int(line))) else None
    for spell in (str, _loosely):
        for texts in ([str(o.action) for o in prompt.options], [o.text for o in prompt.options]):
            found = [o for o, text in zip(prompt.options, texts, strict=True) if spell(text) == spell(line)]
            if line and len(found) == 1:
                return found[0].action
    return None


def _loosely(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())
