"""`unreachable`: a place that the edit cuts off from the rest of a graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.edit import Edit
from shogun_rules.words import counted, listed

_MOST_NAMED = 5
_Graph = Mapping[str, Sequence[str]]


def unreachable(study: Study) -> Iterator[Concern]:
    old_graphs = study.base.graphs if study.rules.graphs and study.base else {}
    for name, graph in study.rules.graphs.items():
        mainland, old = _mainland(graph), old_graphs.get(name)
        if old is None:
            # A few links among many rows, such as tunnels, are not meant to join them all.
            expected = set(graph) if 4 * len(mainland) >= 3 * len(graph) else set()
        else:
            expected = _mainland(old)
            expected |= (graph.keys() - old.keys()) if 4 * len(expected) >= 3 * len(old) else set()
        if cut_off := [place for place in graph if place in expected and place not in mainland]:
            more = [f"{len(cut_off) - _MOST_NAMED} more"] * (len(cut_off) > _MOST_NAMED)
            names = listed([*(f"'{place}'" for place in cut_off[:_MOST_NAMED]), *more])
            message = f"No path in '{name}' joins {names} to the {counted(len(mainland), 'other place')}."
            evidence = {"graph": name, "cut_off": cut_off, "joined": len(mainland)}
            yield Concern("unreachable", message, str(_line(study.edit, name, cut_off)), evidence)


def _mainland(graph: _Graph) -> set[str]:
    """The largest connected part."""
    largest, met = set[str](), set[str]()
    for start in graph:
        if start not in met:
            met.add(start)
            part = [start]
            for place in part:
                part += (new := set(graph[place]) - met)
                met |= new
            largest = max(largest, set(part), key=len)
    return largest


def _line(edit: Edit, graph: str, cut_off: list[str]) -> Position:
    naming = [c for c in edit.effective if not set(cut_off).isdisjoint(c.name.split("."))]
    if changes := naming or [c for c in edit.effective if c.kind in ("link", "graph")] or edit.effective:
        return min(map(edit.place_of, changes))
    return next((node.at for node in edit.rules.all(tree.Graph) if node.name.text == graph), edit.rules.at)
