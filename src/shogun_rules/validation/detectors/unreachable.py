"""`unreachable`: a place that the edit cuts off from the rest of a graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from shogun_rules.engine.api import Rules, inspect
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.edit import Edit
from shogun_rules.words import counted, listed

_MOST_NAMED = 5
_Graph = Mapping[str, Sequence[str]]


def unreachable(study: Study) -> Iterator[Concern]:
    base = study.base if study.rules.graphs else None
    for name in study.rules.graphs:
        for players in (None, *study.search.counts):
            graph = _in_play(study.rules, name, players)
            is_in_base = base and name in base.graphs and players in (None, *base.players)
            if cut_off := _cut_off(graph, _in_play(base, name, players) if base and is_in_base else None):
                more = [f"{len(cut_off) - _MOST_NAMED} more"] * (len(cut_off) > _MOST_NAMED)
                names = listed([*(f"'{place}'" for place in cut_off[:_MOST_NAMED]), *more])
                rest = len(graph) - len(cut_off)
                when = f" in play with {counted(players, 'player')}" if players else ""
                message = f"No path in '{name}' joins {names} to the {counted(rest, 'other place')}{when}."
                evidence = {"graph": name, "cut_off": cut_off, "joined": rest, "players": players}
                yield Concern("unreachable", message, str(_line(study.edit, name, cut_off)), evidence)
                break


def _in_play(rules: Rules, name: str, players: int | None) -> _Graph:
    """The graph. If its table's subsets differ with the player count, only the places that are in one."""
    graph, declared = rules.graphs[name], inspect(rules)
    subsets = [each for each, table in declared.subset_tables.items() if table == declared.graph_tables[name]]
    if not (players and subsets):
        return graph
    rows = {n: {row for each in subsets for row in rules.subsets(n)[each]} for n in rules.players}
    if all(other == rows[players] for other in rows.values()) or set().union(*rows.values()) != set(graph):
        return graph
    return {
        place: [p for p in near if p in rows[players]]
        for place, near in graph.items()
        if place in rows[players]
    }


def _cut_off(graph: _Graph, old: _Graph | None) -> list[str]:
    """The places that have lost their way to most of those that they were joined to, or never had one."""
    parts, new = _parts(graph), graph.keys() - (old or {}).keys()
    old_parts = _parts(old) if old else [set(graph)]
    # A few links among many rows, such as tunnels, are not meant to join them all.
    is_a_map = bool(old and all(old.values())) or any(
        4 * len(part) >= 3 * len(old or graph) for part in (old_parts if old else parts)
    )
    lost = set(new) if is_a_map else set()
    successors = [part for part in parts if part <= new and len(part) > 1]
    for whole in sorted(old_parts, key=len, reverse=True):
        mainland = max(parts, key=lambda part: len(part & whole), default=set())
        if whole.isdisjoint(graph):
            # A board may have two sides. One that is drawn afresh, with new names, takes an old one's place.
            mainland = max(successors, key=len, default=set())
            successors = [part for part in successors if part is not mainland]
        lost -= mainland & new
        lost |= whole - mainland if old else set()
    return [place for place in graph if place in lost]


def _parts(graph: _Graph) -> list[set[str]]:
    """The connected parts."""
    parts, met = [], set[str]()
    for start in graph:
        if start not in met:
            met.add(start)
            part = [start]
            for place in part:
                part += (new := set(graph[place]) - met)
                met |= new
            parts.append(set(part))
    return parts


def _line(edit: Edit, graph: str, cut_off: list[str]) -> Position:
    naming = [c for c in edit.effective if not set(cut_off).isdisjoint(c.name.split("."))]
    if changes := naming or [c for c in edit.effective if c.kind in ("link", "graph")] or edit.effective:
        return min(map(edit.place_of, changes))
    return next((node.at for node in edit.rules.all(tree.Graph) if node.name.text == graph), edit.rules.at)
