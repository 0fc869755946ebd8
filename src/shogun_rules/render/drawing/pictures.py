"""A position as a map and panels, and those as one picture."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from shogun_rules.engine.api import Game, Rules
from shogun_rules.render.drawing import panels
from shogun_rules.render.drawing.composing import Composer
from shogun_rules.render.drawing.map import drawn_map
from shogun_rules.render.drawing.scene import Panel, Scene
from shogun_rules.render.drawing.svg import FAINT, INK, Mark, opening, rectangle, row, shrunk, text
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
        self._player = player
        self._composer = Composer(game.rules, len(game.players), player, sees_all=sees_all)
        self._last: tuple[object, Picture] | None = None
        self._drawn_map = lru_cache(maxsize=1)(drawn_map)
        self.styles = self._composer.styles

    def picture(self, game: Game, to_act: Collection[str] = ()) -> Picture:
        scene = self._composer.scene(game)
        winners = game.result.winners if game.result else ()
        roles: dict[str, Collection[str | None]]
        roles = {"you": [self._player], "to act": to_act, "winner": winners}
        statuses = [", ".join(role for role, who in roles.items() if name in who) for name in game.players]
        if self._last is None or self._last[0] != (scene, statuses):
            marks = [self._panel(panel, scene, statuses) for panel in scene.panels]
            marks[len(statuses) : len(statuses)] = map(panels.table_panel, scene.grids)
            marks += [panels.key_panel(key)] if (key := scene.key) else []
            map_ = self._drawn_map(scene.map) if scene.map.places else None
            self._last = (scene, statuses), Picture(map_, marks, list(scene.scores))
        return self._last[1]

    def _panel(self, panel: Panel, scene: Scene, statuses: list[str]) -> Mark:
        owner, unit = panel.owner, self._composer.score_name
        if isinstance(owner, str):
            return panels.named_panel(owner, panel.facts)
        seat = self.styles.index(owner)
        score = "" if not unit else "?" if scene.scores[seat] is None else str(scene.scores[seat])
        return panels.player_panel(owner, statuses[seat], score, unit, panel.facts)


def standalone(mark: Mark, name: str) -> str:
    return f"{opening(mark.width, mark.height, name)}\n{mark.svg}\n</svg>"


def empty_map(rules: Rules, players: int) -> str | None:
    """The map with no pieces, as SVG; `None` if the rules show no places."""
    map_ = Composer(rules, players, None).empty_map()
    name = f"The map of {rules.title} for {players} players"
    return standalone(drawn_map(map_), name) if map_.places else None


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
