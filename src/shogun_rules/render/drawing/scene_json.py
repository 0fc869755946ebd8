"""A scene as data that is ready for JSON."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.engine.api import Json
from shogun_rules.render.drawing.art import Token
from shogun_rules.render.drawing.composing import Composer
from shogun_rules.render.drawing.scene import Fact, Map, Panel, Place, Scene, name_of, numbered_links


def scene_json(scene: Scene, composer: Composer) -> dict[str, Json]:
    return {
        "players": styles_json(composer),
        "scores": scores_json(scene, composer),
        "score_name": composer.score_name or None,
        "places": list(map(_place, scene.map.places)),
        "links": list(_links(scene.map)),
        "pieces": [
            {"at": piece.at.name, "lot": piece.lot or None, **_token(piece.token)}
            for piece in scene.map.pieces
        ],
        "panels": list(map(panel_json, scene.panels)),
        "tables": [list(map(list, grid)) for grid in scene.grids],
        "key": [entry._asdict() for entry in scene.key],
    }


def styles_json(composer: Composer) -> list[dict[str, Json]]:
    """How the things of each row of the players' table look, whether it has a seat or not."""
    return [
        {
            "player": style.player,
            "names": [name_of(style.table, style.player)],
            "title": style.name,
            "colour": style.colour,
            "emblem": style.number,
        }
        for style in composer.all_styles
    ]


def scores_json(scene: Scene, composer: Composer) -> dict[str, int | None]:
    return {style.player: score for style, score in zip(composer.styles, scene.scores, strict=True)}


def panel_json(panel: Panel) -> dict[str, Json]:
    owner = panel.owner
    return {
        "player": None if isinstance(owner, str) else owner.player,
        "heading": owner if isinstance(owner, str) else owner.name,
        "facts": list(map(_fact, panel.facts)),
    }


def _fact(fact: Fact) -> dict[str, Json]:
    cards = list(map(_token, fact.cards))
    return {"label": fact.label, "value": fact.value, "names": list(fact.names), "cards": cards}


def _token(token: Token) -> dict[str, Json]:
    return {
        "names": list(token.names),
        "owner": token.owner and token.owner.player,
        "colour": token.colour or (token.owner and token.owner.colour),
        "icon": token.icon or None,
        "count": token.copies,
        "label": token.label,
        "key": token.key,
    }


def _place(place: Place) -> dict[str, Json]:
    x, y = place.position or (None, None)
    return {
        "name": place.at.name,
        "shape": place.shape,
        "x": x,
        "y": y,
        "label": place.label,
        "note": place.note,
        "owner": place.owner and place.owner.player,
        "colour": place.colour or (place.owner and place.owner.colour),
        "closed": place.closed,
        "icon": place.icon or None,
        "lots": place.lots,
        "picks": place.picks or None,
    }


def _links(map_: Map) -> Iterator[dict[str, Json]]:
    for (start, end), style in numbered_links(map_.places, map_.links).items():
        yield {"from": map_.places[start].at.name, "to": map_.places[end].at.name, "style": style}
