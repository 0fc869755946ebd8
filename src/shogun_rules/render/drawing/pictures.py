"""A position as a map and panels, and those as one picture."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from shogun_rules.engine.api import EvaluatedShow, Game, Rules, ShowEvaluator, inspect
from shogun_rules.render.drawing import panels
from shogun_rules.render.drawing.art import PlayerStyle
from shogun_rules.render.drawing.map import drawn_map
from shogun_rules.render.drawing.scene import MAX_PLACES, Fact, Layer, not_drawn
from shogun_rules.render.drawing.shapes import layer_of, player_styles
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


class _Scene:
    """Keeps a layer for each `show`, and makes it again only when that show's shapes have changed."""

    def __init__(self, rules: Rules, players: int, viewer: str | None, *, sees_all: bool = False) -> None:
        self.evaluator = ShowEvaluator(rules, players, viewer, sees_all=sees_all)
        declared, seats = inspect(rules), self.evaluator.seats()
        self.styles = player_styles(declared.row_titles[declared.player_table], seats)
        self._faulty_seats = [show for show in seats if show.fault]
        self._layers: dict[EvaluatedShow, Layer] = {}

    def layers(self, game: Game | None) -> list[Layer]:
        shows = self.evaluator.shows(game) + self._faulty_seats
        self._layers = {show: self._layers.get(show) or layer_of(show, self.styles) for show in shows}
        return list(self._layers.values())


class Painter:
    """Draws one game as it goes on, for a player, a spectator (`None`), or someone who sees every secret."""

    def __init__(self, game: Game, player: str | None, *, sees_all: bool = False) -> None:
        self._player, self._sees_all = player, sees_all
        self._score_name = inspect(game.rules).score_name
        self._scene = _Scene(game.rules, len(game.players), player, sees_all=sees_all)
        self._words = None if self._scene.evaluator.has_shows else Vocabulary(game.rules)
        self._last: tuple[object, Picture] | None = None
        self._mapped = lru_cache(maxsize=1)(_mapped)
        self.styles = [self._scene.styles[name] for name in game.players]

    def picture(self, game: Game, to_act: Collection[str] = ()) -> Picture:
        drawn, scores = self._scene.layers(game), list(self._scene.evaluator.scores(game).values())
        winners = game.result.winners if game.result else ()
        roles: dict[str, Collection[str | None]]
        roles = {"you": [self._player], "to act": to_act, "winner": winners}
        statuses = [", ".join(role for role, who in roles.items() if name in who) for name in game.players]
        view = game.view(self._player) if self._words else None
        if view and self._sees_all:
            view["state"] = inspect(game).whole_state()
        basis = drawn, scores, statuses, view and view["state"]
        if self._last is None or self._last[0] != basis:
            map_, faults, key = self._mapped(tuple(each for each in drawn if not each.facts))
            facts = [fact for each in drawn for fact in each.facts] + faults
            marks = [*self._panels(facts, scores, statuses), *self._tables(view), *key]
            self._last = basis, Picture(map_, marks, scores)
        return self._last[1]

    def _tables(self, view: dict[str, Any] | None) -> list[Mark]:
        """The view as tables, for rules that have no `show`."""
        if not (self._words and view):
            return []
        found = ViewTables(self._words, view, width=110)
        marks = [panels.table_panel(tuple(map(tuple, grid))) for grid in found.grids.values() if grid[1:]]
        facts = tuple(Fact("Table", label, words) for label, words in found.facts.items())
        return [*marks, panels.named_panel("Table", facts)] if facts else marks

    def _panels(self, facts: list[Fact], scores: list[int | None], statuses: list[str]) -> list[Mark]:
        grouped: dict[PlayerStyle | str, list[Fact]] = {style: [] for style in self.styles}
        for fact in facts:
            grouped.setdefault(fact.panel, []).append(fact)
        marks = []
        for style, score, status in zip(self.styles, scores, statuses, strict=True):
            shown = (
                ("?" if score is None else str(score), spaced(self._score_name))
                if self._score_name
                else ("", "")
            )
            marks.append(panels.player_panel(style, status, *shown, tuple(grouped.pop(style))))
        for panel, group in grouped.items():
            marks.append(panels.named_panel(panel if isinstance(panel, str) else panel.name, tuple(group)))
        return marks


def _mapped(drawn: Sequence[Layer]) -> tuple[Mark | None, list[Fact], list[Mark]]:
    """The map, what could not be drawn on it, and its key."""
    places = {place.at: place for each in drawn for place in each.places}
    if len(places) > MAX_PLACES:
        return None, [not_drawn("map", f"a map holds at most {MAX_PLACES} places")], []
    pieces = [piece for each in drawn for piece in each.pieces]
    lost = dict.fromkeys(
        not_drawn(p.token.key, f"{p.at.words} is not on the map") for p in pieces if p.at not in places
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
    drawn = _Scene(rules, players, None).layers(None)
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
