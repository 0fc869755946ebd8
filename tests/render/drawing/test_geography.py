from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.render.drawing import layout
from shogun_rules.render.drawing.svg import Box
from shogun_rules.render.drawing.terrain import Terrain
from support.settings import budget


def terrain_of(shapes, given, links):
    points = layout.positions(given, list(links), 142) + 112
    return Terrain(shapes, points, links, *(points.max(axis=0) + 112))


def test_senjis_provinces_share_a_border_exactly_when_they_are_linked():
    rules = sr.load("senji")
    places, border = rules.tables["place"], rules.graphs["border"]
    names = list(places)
    pairs = list(combinations(range(len(names)), 2))
    links = {(a, b): "road" for a, b in pairs if names[b] in border[names[a]]}
    shapes = ["region" if cells["home"] else "water" for cells in places.values()]
    terrain = terrain_of(shapes, [(cells["x"], cells["y"]) for cells in places.values()], links)
    by_land = [(a, b) for a, b in pairs if shapes[a] == shapes[b] == "region"]
    assert [pair for pair in by_land if terrain.crossing(*pair) is None] == [p for p in by_land if p in links]


@pytest.mark.parametrize(("style", "touching"), [("road", True), ("crossing", False), (None, False)])
def test_water_parts_regions_that_have_a_crossing_or_no_link(style, touching):
    links = {(0, 1): "road"} | ({(1, 2): style} if style else {})
    terrain = terrain_of(["region"] * 3, [(0, 0), (1, 0), (2, 0)], links)
    assert terrain.crossing(0, 1) is None
    assert (terrain.crossing(1, 2) is None) == touching


def test_a_shore_lies_on_the_sea_that_it_is_linked_to_even_if_another_is_nearer():
    given = [(0, 0), (1, 0), (2, 0), (3, 0), (0, 2), (3, -2)]
    links = dict.fromkeys([(0, 1), (1, 2), (2, 3), (0, 5), (1, 5), (2, 4), (3, 4)], "road")
    terrain = terrain_of(["region"] * 4 + ["water"] * 2, given, links)
    assert [terrain.crossing(0, sea) is None for sea in (4, 5)] == [False, True]


def test_without_coordinates_a_ring_is_laid_out_as_a_ring():
    links = [(n, (n + 1) % 8) for n in range(8)]
    points = layout.positions([None] * 8, links, 100)
    for n, point in enumerate(points):
        nearest = np.linalg.norm(points - point, axis=1).argsort()[1:3]
        assert set(nearest) == {(n - 1) % 8, (n + 1) % 8}


def test_a_long_track_keeps_its_spacing():
    points = layout.positions([(n, 0) for n in range(100)], [], 120)
    assert np.diff(points[:, 0]) == pytest.approx(120)


coordinate = st.integers(-5, 5) | st.integers(-(10**15), 10**15)


@settings(max_examples=budget(40, 1000))
@given(st.lists(st.tuples(coordinate, coordinate), min_size=1, max_size=14))
def test_any_coordinates_give_each_place_a_room_of_its_own(given):
    points = layout.positions(given, [], 120)
    rooms = layout.rooms(points, [Box(-70, -60, 70, 60)] * len(given), lambda place, edge: True)
    assert all(room.right - room.left > 20 and room.bottom - room.top > 20 for room in rooms)
    for a, b in combinations(rooms, 2):
        assert a.right < b.left or b.right < a.left or a.bottom < b.top or b.bottom < a.top
