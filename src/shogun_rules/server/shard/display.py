"""The board as one page shows it, sent as what has changed."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from shogun_rules.engine.api import Game, Json, encoded
from shogun_rules.render.drawing.art import EMBLEMS, ICONS
from shogun_rules.render.drawing.composing import Composer
from shogun_rules.render.drawing.map import drawn_map
from shogun_rules.render.drawing.pictures import standalone
from shogun_rules.render.drawing.scene import Map, Panel, Scene
from shogun_rules.render.drawing.scene_json import panel_json, scores_json, styles_json
from shogun_rules.render.drawing.svg import Mark

_PART = ('<g class="area"', '<g class="place"')


class _Drawing(NamedTuple):
    map: Map
    mark: Mark
    ground: list[str]
    parts: list[str]
    """The lines of the areas and places, which the page can replace one by one."""


class Artist:
    """Draws for all the pages of one table. What looks the same on several is drawn once."""

    def __init__(self, game: Game) -> None:
        self.composer = Composer(game.rules, len(game.players), None)
        self._latest: _Drawing | None = None

    def drawing(self, map_: Map) -> _Drawing:
        if self._latest is None or self._latest.map != map_:
            mark = drawn_map(map_)
            lines = mark.svg.split("\n")
            ground = ["" if line.startswith(_PART) else line for line in lines]
            self._latest = _Drawing(map_, mark, ground, [line for line in lines if line.startswith(_PART)])
        return self._latest


class Display:
    def __init__(self, artist: Artist, player: str | None) -> None:
        self._artist, self._composer = artist, artist.composer.for_viewer(player)
        self.forget()

    def forget(self) -> None:
        """The next `changes` are the whole picture."""
        self._shown: Scene | None = None
        self._drawing: _Drawing | None = None

    def art(self) -> dict[str, Json]:
        """What never changes."""
        players, score_name = styles_json(self._composer), self._composer.score_name
        return {"players": players, "score_name": score_name, "icons": ICONS, "emblems": EMBLEMS}

    def changes(self, game: Game) -> str:
        """What differs from the last call, as JSON text. A panel that is as it was is `null`."""
        scene, shown = self._composer.scene(game), self._shown
        self._shown = scene
        old = dict(enumerate(shown.panels if shown else ()))
        panels = ["null" if old.get(n) == one else _panel_text(one) for n, one in enumerate(scene.panels)]
        found: dict[str, Json] = {"scores": scores_json(scene, self._composer)}
        if shown is None or scene.grids != shown.grids:
            found["tables"] = scene.grids
        if shown is None or scene.map != shown.map:
            found |= {"key": [entry._asdict() for entry in scene.key], **self._map(scene.map)}
        return f'{{"panels":[{",".join(panels)}],{encoded(found)[1:]}'

    def _map(self, map_: Map) -> dict[str, Json]:
        """The whole `map`; or, if the ground is as it was, its changed `parts` by number."""
        old, new = self._drawing, self._artist.drawing(map_) if map_.places else None
        self._drawing = new
        if new is None:
            return {"map": ""}
        if old is None or new.ground != old.ground:
            return {"map": standalone(new.mark, "Map")}
        pairs = enumerate(zip(new.parts, old.parts, strict=True))
        return {"parts": {number: line for number, (line, before) in pairs if line != before}}


@lru_cache(maxsize=4096)
def _panel_text(panel: Panel) -> str:
    return encoded(panel_json(panel))
