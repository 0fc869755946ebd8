"""Puts a game's scene together from its `show` declarations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from functools import lru_cache
from weakref import WeakKeyDictionary

from shogun_rules.engine.api import EvaluatedShow, Game, Rules, ShowEvaluator, inspect
from shogun_rules.render.drawing.art import PlayerStyle
from shogun_rules.render.drawing.scene import MAX_PLACES, Fact, Grid, Layer, Map, Panel, Scene, not_drawn
from shogun_rules.render.drawing.shapes import LayerMaker, player_styles
from shogun_rules.render.vocabulary import Vocabulary
from shogun_rules.words import spaced


class Composer:
    """Follows one game for a player, a spectator (`None`), or someone who sees every secret.

    It keeps a layer for each `show`, and makes it again only when that show's shapes have changed.
    """

    def __init__(self, rules: Rules, players: int, viewer: str | None, *, sees_all: bool = False) -> None:
        self._viewer, self._sees_all = viewer, sees_all
        self._evaluator = ShowEvaluator(rules, players, viewer, sees_all=sees_all)
        declared, seats = inspect(rules), self._evaluator.seats()
        self._styles = player_styles(declared.player_table, declared.row_titles[declared.player_table], seats)
        self._faulty_seats = [show for show in seats if show.fault]
        self._words = None if self._evaluator.has_shows else Vocabulary(rules)
        self._maker = LayerMaker(self._styles)
        self._layers: WeakKeyDictionary[EvaluatedShow, Layer] = WeakKeyDictionary()
        self._latest: tuple[list[EvaluatedShow], Scene] | None = None
        self._map_layers: list[Layer] = []
        self._mapped = _mapped([])
        self._latest_panels: dict[PlayerStyle | str, tuple[list[Fact], Panel]] = {}
        """By owner, each with the facts that it was made of."""
        self.styles = [self._styles[name] for name in declared.players(players)]
        """Those of the seated players, in seat order."""
        self.all_styles = list(self._styles.values())
        self.score_name = spaced(declared.score_name or "")

    def for_viewer(self, viewer: str | None) -> Composer:
        """One for another viewer of the same game, in the same thread. What both see is worked out once."""
        twin = copy(self)
        twin._viewer, twin._evaluator = viewer, self._evaluator.for_viewer(viewer)
        twin._maker = LayerMaker(self._styles)
        return twin

    def scene(self, game: Game) -> Scene:
        shows, scores = self._evaluator.shows(game), tuple(self._evaluator.scores(game).values())
        if self._latest is None or self._words or self._latest[0] != shows:
            self._latest = shows, self._composed(game, self._layers_of(shows))
        return self._latest[1]._replace(scores=scores)

    def _composed(self, game: Game, layers: list[Layer]) -> Scene:
        """The scene without its scores."""
        map_layers = [layer for layer in layers if not layer.facts]
        if map_layers != self._map_layers:
            self._map_layers, self._mapped = map_layers, _mapped(map_layers)
        map_, faults = self._mapped
        grids, others = self._tables(game)
        facts = [*(fact for layer in layers for fact in layer.facts), *faults, *others]
        return Scene(map_, self._panels(facts), (), grids)

    def empty_map(self) -> Map:
        """The map before any set-up, with no pieces."""
        return _mapped([layer._replace(pieces=()) for layer in self._layers_of(self._evaluator.shows())])[0]

    def _layers_of(self, shows: list[EvaluatedShow]) -> list[Layer]:
        layers, shows = self._layers, shows + self._faulty_seats
        return [layers.get(show) or layers.setdefault(show, self._maker.layer(show)) for show in shows]

    def _tables(self, game: Game) -> tuple[tuple[Grid, ...], list[Fact]]:
        """The view as tables and facts, for rules that have no `show`."""
        if self._words is None:
            return (), []
        from shogun_rules.render.view_tables import ViewTables  # It needs Rich, which few scenes do.

        view = game.view(self._viewer)
        if self._sees_all:
            view["state"] = inspect(game).whole_state()
        found = ViewTables(self._words, view, width=110)
        grids = tuple(tuple(map(tuple, grid)) for grid in found.grids.values() if grid[1:])
        return grids, [Fact("Table", label, words) for label, words in found.facts.items()]

    def _panels(self, facts: Iterable[Fact]) -> tuple[Panel, ...]:
        grouped: dict[PlayerStyle | str, list[Fact]] = {style: [] for style in self.styles}
        for fact in facts:
            grouped.setdefault(fact.panel, []).append(fact)
        earlier, self._latest_panels = self._latest_panels, {}
        for owner, group in grouped.items():
            latest = earlier.get(owner)
            if latest is None or latest[0] != group:
                # A panel of someone who has no seat goes under their name.
                heading = owner if isinstance(owner, str) or owner in self.styles else owner.name
                latest = group, _panel(heading, tuple(group))
            self._latest_panels[owner] = latest
        return tuple(panel for _, panel in self._latest_panels.values())


@lru_cache(maxsize=4096)
def _panel(owner: PlayerStyle | str, facts: tuple[Fact, ...]) -> Panel:
    labelled: dict[str, list[Fact]] = {}
    for fact in facts:
        labelled.setdefault(fact.label, []).append(fact)
    joined = (
        Fact(
            owner,
            label,
            ", ".join(fact.value for fact in group if fact.value),
            tuple(card for fact in group for card in fact.cards),
            tuple(dict.fromkeys(name for fact in group for name in fact.names)),
        )
        for label, group in labelled.items()
    )
    return Panel(owner, tuple(joined))


def _mapped(layers: Sequence[Layer]) -> tuple[Map, list[Fact]]:
    """The map, and what could not be drawn on it."""
    places = {place.at: place for layer in layers for place in layer.places}
    if len(places) > MAX_PLACES:
        return Map(), [not_drawn("map", f"a map holds at most {MAX_PLACES} places")]
    pieces = [piece for layer in layers for piece in layer.pieces]
    lost = dict.fromkeys(
        not_drawn(p.token.key, f"{p.at.words} is not on the map") for p in pieces if p.at not in places
    )
    links = tuple(link for layer in layers for link in layer.links)
    return Map(tuple(places.values()), links, tuple(p for p in pieces if p.at in places)), list(lost)
