"""The board as one page shows it, sent as what has changed."""

from __future__ import annotations

from functools import lru_cache

from shogun_rules.engine.api import Game, Json
from shogun_rules.render.drawing.art import EMBLEMS, ICONS
from shogun_rules.render.drawing.composing import Composer
from shogun_rules.render.drawing.map import drawn_map
from shogun_rules.render.drawing.pictures import standalone
from shogun_rules.render.drawing.scene import Map, Scene
from shogun_rules.render.drawing.scene_json import panel_json, scores_json, styles_json

_PART = ('<g class="area"', '<g class="place"')
_panel_json = lru_cache(maxsize=4096)(panel_json)


class Display:
    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        self.forget()

    def forget(self) -> None:
        """The next `changes` are the whole picture."""
        self._shown: Scene | None = None
        self._lines: list[str] = []

    def art(self) -> dict[str, Json]:
        """What never changes."""
        players, score_name = styles_json(self._composer), self._composer.score_name
        return {"players": players, "score_name": score_name, "icons": ICONS, "emblems": EMBLEMS}

    def changes(self, game: Game) -> dict[str, Json]:
        """What differs from the last call. A panel that is as it was is `None`."""
        scene, shown = self._composer.scene(game), self._shown
        self._shown = scene
        old = dict(enumerate(shown.panels if shown else ()))
        found: dict[str, Json] = {
            "scores": scores_json(scene, self._composer),
            "panels": [None if old.get(n) == one else _panel_json(one) for n, one in enumerate(scene.panels)],
        }
        if shown is None or scene.grids != shown.grids:
            found["tables"] = scene.grids
        if shown is None or scene.map != shown.map:
            found |= {"key": [entry._asdict() for entry in scene.key], **self._map(scene.map)}
        return found

    def _map(self, map_: Map) -> dict[str, Json]:
        """The whole `map`; or, if the ground is as it was, its changed `parts` by number."""
        old, self._lines = self._lines, []
        if not map_.places:
            return {"map": ""}
        mark = drawn_map(map_)
        lines = self._lines = mark.svg.split("\n")
        if _ground(lines) != _ground(old):
            return {"map": standalone(mark, "Map")}
        parts = (pair for pair in zip(lines, old, strict=True) if pair[0].startswith(_PART))
        return {"parts": {number: line for number, (line, before) in enumerate(parts) if line != before}}


def _ground(lines: list[str]) -> list[str]:
    return ["" if line.startswith(_PART) else line for line in lines]
