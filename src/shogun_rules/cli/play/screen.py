"""What `play` shows. Every word of it comes from one player's view, events or prompt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from shogun_rules.cli.play.tables import drawn, safe, two_columns
from shogun_rules.engine.api import Action, Event, Game, Option, Prompt
from shogun_rules.lab.bots import Bot
from shogun_rules.render.view_tables import ViewTables
from shogun_rules.render.vocabulary import Vocabulary
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import listed, spaced

_WIDEST = 100
_MOST_RETOLD = 60
"""The events told to a person who joins a game under way."""


def numbered(prompt: Prompt) -> dict[int, Option]:
    """Where the choice is of a number, that is the number to type: "2" must never mean 1."""
    values = [option.action.arguments for option in prompt.options]
    numbers = [v[0] for v in values if len(v) == 1 and type(v[0]) is int and v[0] >= 0]
    if len(set(numbers)) == len(values):
        return dict(zip(numbers, prompt.options, strict=True))
    return dict(enumerate(prompt.options, 1))


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


class Screen:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._console = _Console(highlight=False, markup=False, emoji=False)
        self._console.width = max(40, min(self._console.width, _WIDEST))
        self._words = Vocabulary(game.rules)
        self._descriptions = game.rules.descriptions
        self._explained: set[tuple[str | None, str]] = set()
        self._told: dict[str | None, int] = {}
        self._scores: dict[str, int] = {}
        """As the events that a spectator has been told give them."""
        self._round = game.round if game.round > 1 else 0
        self._shown: tuple[object, dict[str, object]] = (None, {})
        """The moment, and each section of the state as it was last drawn."""
        if game.round > 1:
            for player in game.players:
                self._told[player] = max(0, len(game.events(player)) - _MOST_RETOLD)

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        self._wrapped(safe(text, style), indent)

    def _wrapped(self, text: Text, indent: int) -> None:
        for part in text.wrap(self._console, self._console.width - indent):
            part.rstrip()
            self._console.print(Text(" " * indent) + part)

    def notice(self, text: str) -> None:
        self.line(text, "yellow")

    def pairs(self, pairs: Mapping[str, str]) -> None:
        self._draw(two_columns(pairs.items(), self._console.width))

    def clear(self) -> None:
        """The lines that have scrolled away go too."""
        if self._console.is_terminal:
            self._console.clear()
            self._console.file.write("\x1b[3J")
        self._shown = (None, {})

    def _draw(self, drawing: RenderableType) -> None:
        for segments in self._console.render_lines(drawing, pad=False):
            line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self._console.print(line)

    def opening(self, origin: str | None, bots: Mapping[str, Bot]) -> None:
        game = self._game
        people = len(game.players) - len(bots)
        self.line(f"{game.rules.title}, for {len(game.players)}", "bold")
        self.line(f"Rules: {origin or 'as saved'}")
        person = "you" if people == 1 else "taking turns at this keyboard"
        seats: dict[str, list[str]] = {}
        for player in game.players:
            seats.setdefault(f"{bots[player].name} bot" if player in bots else person, []).append(player)
        self.line("Players: " + "; ".join(f"{listed(names)} ({kind})" for kind, names in seats.items()))
        if people:
            self.line("Type a choice's number, or 'help'. Ctrl-C saves the game and leaves.")

    # What has happened.

    def _news(self, viewer: str | None) -> list[Event]:
        return self._game.events(viewer, self._told.get(viewer, 0))

    def tell(self, viewer: str | None) -> None:
        news = self._news(viewer)
        self._told[viewer] = self._told.get(viewer, 0) + len(news)
        self._events(viewer, news)

    def has_private_news(self, person: str) -> bool:
        news = Counter(event for event in self._news(person) if event.kind != "chose")
        return bool(news and news - Counter(self._game.events(None)))

    def taken_back(self, person: str) -> None:
        self._told |= {viewer: len(self._game.events(viewer)) for viewer in (person, None)}
        self.notice("Your last step is taken back.")

    def log(self, person: str) -> None:
        events, earlier = self._game.events(person), self._game.round - 1
        starts = (n for n, e in enumerate(events) if e.kind == "phase" and e.data.get("round", 0) >= earlier)
        self._events(person, events[next(starts, 0) :])

    def skip_public_news(self) -> None:
        self._told[None] = self._told.get(None, 0) + len(self._news(None))

    def _events(self, viewer: str | None, events: Iterable[Event]) -> None:
        """What something scores is told on the same line."""
        line = Text()
        for event in events:
            if event.kind == "chose":
                continue
            scored = event.kind == "scored" and event.data.keys() >= {"player", "score", "change"}
            told = safe(event.text, "green" if scored else "bold" if event.kind == "ended" else "")
            if scored and viewer is None:
                self._scores[event.data["player"]] = event.data["score"]
            if scored and line and line.cell_len + told.cell_len + 3 <= self._console.width:
                line.append(" ").append_text(told)
                continue
            if line:
                self._wrapped(line, 2)
            line = Text()
            if event.kind == "phase" and event.data.keys() == {"phase", "round"}:
                self._phase(viewer, event)
            else:
                line.append_text(told)
        if line:
            self._wrapped(line, 2)

    def _phase(self, viewer: str | None, event: Event) -> None:
        name = event.data["phase"]
        if viewer is None and event.data["round"] != self._round:
            if self._round and len(self._scores) == len(self._game.players):
                self.line()
                self.line(f"After round {self._round}, {self._ranking(self._scores)}", "bold")
            self._round = event.data["round"]
        self.line()
        self.line(event.text.removesuffix("."), "bold cyan")
        if (viewer, name) not in self._explained and (text := self._describe(name, ["phase"])):
            self._explained.add((viewer, name))
            self.line(text, "dim", indent=2)

    def ending(self, viewer: str | None) -> None:
        result = self._game.result
        assert result
        self.tell(viewer)
        self.everything(viewer)
        self.line()
        if self._words.declared.score_name:
            self.line(f"Final {self._ranking(result.scores)}")
        verb = "win" if result.winners[1:] else "wins"
        self.line(f"{listed(result.winners) or 'Nobody'} {verb}.", "bold green")

    def _ranking(self, scores: Mapping[str, int]) -> str:
        ranked = sorted(self._game.players, key=lambda player: -scores[player])
        name = spaced(self._words.declared.score_name or "")
        return f"{name}: {', '.join(f'{player} {scores[player]}' for player in ranked)}"

    # How things stand.

    def everything(self, viewer: str | None) -> None:
        self._shown = (None, {})
        self.changes(viewer)

    def changes(self, viewer: str | None) -> None:
        """The whole view when a phase starts, and after that the parts of it that have changed."""
        moment = (viewer, self._game.round, self._game.phase)
        before = self._shown[1] if self._shown[0] == moment else {}
        tables = ViewTables(self._words, self._game.view(viewer), self._console.width, viewer)
        drawings, now = drawn(tables, before, self._console.width)
        for drawing in drawings:
            self.line()
            if before and drawing is drawings[0]:
                self.line("Changed:", "dim")
            self._draw(drawing)
        self._shown = (moment, now)

    def question(self, prompt: Prompt, *, spelled: bool = False) -> None:
        self.line()
        self.line(prompt.text, "bold")
        notes = self._notes(prompt)
        rows = [
            (str(number), safe(option.text).append_text(safe(f"  {note}" if note else "", "dim")))
            for number, option in numbered(prompt).items()
            for note in [f"[{option.action}]" if spelled else notes.get(option.action, "")]
        ]
        cell = max(text.cell_len for _, text in rows) + 9
        across = max(1, min(self._console.width // cell, -(-len(rows) // 8)))
        down = -(-len(rows) // across)
        table = Table.grid(padding=(0, 1))
        for _ in range(across):
            table.add_column(justify="right", style="bold cyan", min_width=4, no_wrap=True)
            table.add_column(overflow="fold")
        for row in zip_longest(*(rows[start : start + down] for start in range(0, len(rows), down))):
            table.add_row(*(part for number, text in filter(None, row) for part in (f"{number})", text)))
        self._draw(table)

    def _notes(self, prompt: Prompt) -> dict[Action, str]:
        """Where the choice is of one described thing among several, what each of them does."""
        families = {family.name: family.parameters for family in self._words.declared.action_kinds}
        notes = {}
        for option in prompt.options:
            action = option.action
            if len(domains := families[action.name]) == len(action.arguments) == 1:
                note = self._describe(f"{domains[0].type.table}.{action.arguments[0]}", ["row"])
                if note.removesuffix(".") not in option.text:
                    notes[action] = note
        return notes

    def explain(self, prompt: Prompt) -> None:
        """The phase, and the rule that asks."""
        for name in dict.fromkeys([self._game.phase or "", prompt.rule]):
            if text := self._describe(name, ["phase", "rule"]):
                self.line(f"{spaced(name)}: {text}")
        self.line(
            f"For more, type 'about NAME'. The tables are {listed(list(self._words.tables)) or 'none'}."
        )

    def map(self) -> None:
        """Each place in play, with its neighbours."""
        words, subsets = self._words, self._game.rules.subsets(len(self._game.players))
        for name, links in words.graphs.items():
            table = words.declared.graph_tables[name]
            in_play = [
                row
                for subset, rows in subsets.items()
                if words.declared.subset_tables[subset] == table
                for row in rows
            ] or links
            neighbours = {
                row: [words.title(table, r) for r in links[row] if r in in_play]
                for row in links
                if row in in_play
            }
            self.line(spaced(name), "bold")
            self._draw(
                two_columns(
                    [(words.title(table, row), ", ".join(near)) for row, near in neighbours.items()],
                    self._console.width,
                )
            )
        if not words.graphs:
            self.notice("This game has no links to list. 'shogun-rules serve' draws its board.")

    def about(self, asked: str) -> None:
        words, rules = self._words, self._game.rules
        known = words.names() | {name: name for named in self._descriptions.values() for name in named}
        wanted = spaced(asked).casefold()
        names = {name for text, name in known.items() if spaced(text).casefold() == wanted}
        if not names:
            hint = did_you_mean(asked[:100], known) or f". The tables are {listed(list(words.tables))}."
            self.notice(f"Nothing is called '{asked:.100}'{hint}")
        for name in sorted(names):
            if name in rules.constants:
                self.line(f"{spaced(name)}: {words.constant(name, rules.constants[name])}", "bold")
            if text := self._describe(name, [kind for kind in self._descriptions if kind != "row"]):
                self.line(text)
            if name in words.tables:
                self.pairs({words.title(name, row): self._row(name, row) for row in words.tables[name]})
            for table in (table for table, rows in words.tables.items() if name in rows):
                self.pairs({f"{words.title(table, name)} ({spaced(table)})": self._row(table, name)})

    def _row(self, table: str, row: str) -> str:
        text = self._describe(f"{table}.{row}", ["row"])
        return " ".join(filter(None, [text, self._words.cells(table, row)]))

    def _describe(self, name: str, kinds: Sequence[str]) -> str:
        return " ".join(filter(None, (self._descriptions.get(kind, {}).get(name) for kind in kinds)))
