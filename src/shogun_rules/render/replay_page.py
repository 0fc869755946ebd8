"""A saved game as one page to step through."""

from __future__ import annotations

import base64
import json
import zlib

from markupsafe import Markup

from shogun_rules.engine.api import inspect
from shogun_rules.render.drawing.art import emblem
from shogun_rules.render.drawing.pictures import Painter, Picture, moment, standalone, title_of
from shogun_rules.render.page import page
from shogun_rules.render.replay import Replay
from shogun_rules.words import spaced

_DASHES = ("", "7 3", "2 3", "10 3 2 3", "13 5", "4 3 1 3 1 3")
_WITHHELD = "The replay stops at a fault. Its message may tell secrets, so it is not in this page."


class _Drawings:
    """A picture is much like the one before, so each part, and each line of a part, is kept once."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.parts: list[list[int]] = []
        self._numbers: dict[str, int] = {}

    def numbers(self, picture: Picture) -> list[int]:
        """The number of each part of the picture: the map, if there is one, and then the panels."""
        marks = [picture.map, *picture.panels] if picture.map else picture.panels
        for mark in marks:
            if mark.svg not in self._numbers:
                self._numbers[mark.svg] = len(self.parts)
                lines = standalone(mark, "Map" if mark is picture.map else "Panel").split("\n")
                self.parts.append([self.lines.setdefault(line, len(self.lines)) for line in lines])
        return [self._numbers[mark.svg] for mark in marks]


def replay_page(replay: Replay) -> str:
    """The page. It holds only the viewer's pictures and events. A step that changes neither is left out."""
    start, viewer = replay.game, replay.viewer
    painter, drawings = Painter(start, viewer.player, sees_all=viewer.sees_all), _Drawings()
    frames: list[dict[str, object]] = []
    shown: dict[str, object] = {}
    first = painter.picture(start)
    for step in replay.steps():
        picture = painter.picture(step.game)
        now: dict[str, object] = {
            "round": step.game.round,
            "moment": moment(step.game),
            "scores": picture.scores,
            "hasMap": picture.map is not None,
            "parts": drawings.numbers(picture),
        }
        changes = {key: value for key, value in now.items() if shown.get(key) != value}
        told = [["decision", step.decision]] if step.decision else []
        told += [[e.kind if e.kind in ("phase", "scored", "ended") else "event", e.text] for e in step.told()]
        if changes or told or step.input:
            frames.append(changes | {"told": told})
        shown = now
    data = json.dumps(
        {"lines": list(drawings.lines), "parts": drawings.parts, "frames": frames}, separators=(",", ":")
    )
    score_name, verdict = inspect(start.rules).score_name, replay.verdict
    return page(
        "replay.html",
        title=title_of(start.rules),
        viewer=viewer,
        last=len(frames) - 1,
        verdict=verdict and (str(verdict) if viewer.sees_all else _WITHHELD),
        score_name=spaced(score_name or "").capitalize(),
        players=[
            (style, _DASHES[number % len(_DASHES)], Markup(standalone(emblem(style, size=16), style.name)))
            for number, style in enumerate(painter.styles)
        ],
        # For previews that run no script.
        first_map=first.map and Markup(standalone(first.map, "Map")),
        first_panels=[Markup(standalone(panel, "Panel")) for panel in first.panels],
        data=base64.b64encode(zlib.compress(data.encode())).decode(),
    )
