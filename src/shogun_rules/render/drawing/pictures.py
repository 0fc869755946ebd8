"""A position as a map and panels, and those as one picture."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from shogun_rules.engine import inspection
from shogun_rules.engine.game import Game
from shogun_rules.engine.rules import Rules
from shogun_rules.render.drawing import panels
from shogun_rules.render.drawing.art import Livery
from shogun_rules.render.drawing.atlas import drawn_map
from shogun_rules.render.drawing.onlooker import Onlooker
from shogun_rules.render.drawing.scene import MAX_PLACES, Drawn, Fact, trouble
from shogun_rules.render.drawing.svg import FAINT, INK, Mark, opening, rectangle, row, shrunk, text
from shogun_rules.render.view_tables import ViewTables
from shogun_rules.render.vocabulary import Vocabulary
from shogun_rules.words import spaced

_MARGIN = 16
_BANNER = 58


class Picture(NamedTuple):
    map: Mark | None
    panels: list[Mark]
    scores: list[int | None]


class Painter:
    """Draws one game as it goes on, for a player, a spectator (`None`), or someone who sees every secret."""

    def __init__(self, game: Game, player: str | None, *, sees_all: bool = False) -> None:
        self._machine = machine = inspection.workings(game)[0]
        self._player, self._sees_all = player, sees_all
        self._onlooker = Onlooker(machine, machine.seat(player), sees_all=sees_all)
        shows_nothing = all(show.shape == "seat" for show in machine.program.shows)
        self._words = Vocabulary(game.rules) if shows_nothing else None
        self._last: tuple[object, Picture] | None = None
        self._mapped = lru_cache(maxsize=1)(_mapped)
        self.liveries = [self._onlooker.liveries[seat] for seat in machine.seats]

    def picture(self, game: Game, to_act: Collection[str] = ()) -> Picture:
        _, s = inspection.workings(game)
        drawn, scores = self._onlooker.look(s), self._onlooker.scores(s)
        winners = game.result.winners if game.result else ()
        roles: dict[str, Collection[str | None]]
        roles = {"you": [self._player], "to act": to_act, "winner": winners}
        statuses = [", ".join(role for role, who in roles.items() if name in who) for name in game.players]
        view = game.view(self._player) if self._words else None
        if view and self._sees_all:
            view["state"] = inspection.whole_state(game)
        basis = drawn, scores, statuses, view and view["state"]
        if self._last is None or self._last[0] != basis:
            map_, troubles, key = self._mapped(tuple(each for each in drawn if not each.facts))
            facts = [fact for each in drawn for fact in each.facts] + troubles
            marks = [*self._panels(facts, scores, statuses), *self._tables(view), *key]
            self._last = basis, Picture(map_, marks, scores)
        return self._last[1]

    def _tables(self, view: dict[str, Any] | None) -> list[Mark]:
        """For rules that show nothing."""
        if not (self._words and view):
            return []
        found = ViewTables(self._words, view, width=110)
        marks = [panels.table_panel(tuple(map(tuple, grid))) for grid in found.grids.values() if grid[1:]]
        facts = tuple(Fact("Table", label, words) for label, words in found.facts.items())
        return [*marks, panels.named_panel("Table", facts)] if facts else marks

    def _panels(self, facts: list[Fact], scores: list[int | None], statuses: list[str]) -> list[Mark]:
        grouped: dict[Livery | str, list[Fact]] = {livery: [] for livery in self.liveries}
        for fact in facts:
            grouped.setdefault(fact.panel, []).append(fact)
        program, marks = self._machine.program, []
        for livery, score, status in zip(self.liveries, scores, statuses, strict=True):
            shown = (
                ("?" if score is None else str(score), spaced(program.score_name))
                if program.score
                else ("", "")
            )
            marks.append(panels.player_panel(livery, status, *shown, tuple(grouped.pop(livery))))
        for panel, group in grouped.items():
            marks.append(panels.named_panel(panel if isinstance(panel, str) else panel.name, tuple(group)))
        return marks


def _mapped(drawn: Sequence[Drawn]) -> tuple[Mark | None, list[Fact], list[Mark]]:
    """The map, what could not be drawn on it, and its key."""
    places = {place.at: place for each in drawn for place in each.places}
    if len(places) > MAX_PLACES:
        return None, [trouble("map", f"a map holds at most {MAX_PLACES} places")], []
    pieces = [piece for each in drawn for piece in each.pieces]
    lost = dict.fromkeys(
        trouble(p.token.key, f"{p.at.words} is not on the map") for p in pieces if p.at not in places
    )
    pieces = [piece for piece in pieces if piece.at in places]
    links = tuple(link for each in drawn for link in each.links)
    key = tuple(
        dict.fromkeys((t.icon or t.key, t.key) for _, _, t in pieces if t.key and (t.icon or not t.owner))
    )
    map_ = drawn_map(list(places.values()), links, pieces) if places else None
    return map_, list(lost), [panels.key_panel(key)] if key else []


def standalone(mark: Mark, name: str) -> str:
    return f"{opening(mark.width, mark.height, name)}\n{mark.svg}\n</svg>"


def empty_map(rules: Rules, players: int) -> str | None:
    """The map with no pieces, as SVG; `None` if the rules show no places."""
    machine = inspection.machine_of(rules, players)
    drawn = Onlooker(machine, None).look(machine.fresh(None))
    map_, _, _ = _mapped([each._replace(pieces=()) for each in drawn])
    return map_ and standalone(map_, f"The map of {rules.title} for {players} players")


def title_of(rules: Rules) -> str:
    return " + ".join([rules.title, *map(spaced, rules.variants)])


def moment(game: Game) -> str:
    """Where the game stands, in a few words."""
    stage = f"Round {game.round}" if game.round else "Set-up"
    return f"{stage}: game over" if game.over else f"{stage}: {spaced(game.phase)}" if game.phase else stage


def whole_picture(game: Game, player: str | None) -> str:
    picture = Painter(game, player).picture(game, game.to_act)
    sheet = _arranged(picture)
    title = title_of(game.rules)
    banner = shrunk(row([text(title, 28, INK, "serif bold"), text(moment(game), 17, FAINT)], 18), sheet.width)
    width, height = sheet.width + 2 * _MARGIN, sheet.height + _BANNER + _MARGIN
    drawn = (
        rectangle(width, height, "#f6f1e4")
        + banner.at(_MARGIN, (_BANNER - banner.height) / 2)
        + sheet.at(_MARGIN, _BANNER)
    )
    return standalone(Mark(width, height, drawn), f"{title}. {moment(game)}") + "\n"


def _arranged(picture: Picture) -> Mark:
    """Columns a panel wide. The map spans all but the last, and each panel drops where it lands highest."""
    pitch = panels.WIDTH + panels.GAP
    marks = list(picture.panels)
    if picture.map:
        span = max(1, min(5, round(picture.map.width / pitch)))
        marks.insert(0, shrunk(picture.map, span * pitch - panels.GAP, most=2))
    spans = [round((mark.width + panels.GAP) / pitch) for mark in marks]
    depths, parts = (
        [0.0] * (max(*spans, spans[0] + 1) if picture.map else max(*spans, 2 + (len(marks) > 4))),
        [],
    )
    for mark, span in zip(marks, spans, strict=True):
        top, first = min((max(depths[n : n + span]), n) for n in range(len(depths) - span + 1))
        parts.append(mark.at(first * pitch, top))
        depths[first : first + span] = [top + mark.height + panels.GAP] * span
    return Mark(len(depths) * pitch - panels.GAP, max(depths) - panels.GAP, "\n".join(parts))
