"""What a name means where it is written. A variant may declare things of its own under the base's names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import name_of
from shogun_rules.syntax.source import Position

Named = tree.Const | tree.Table | tree.Subset | tree.Graph | tree.State | tree.Routine


class Layers:
    """Which layer wrote each line, and whose names it may use. Layer 0 is the base game."""

    def __init__(self, bundle: Bundle) -> None:
        self.lineages: list[frozenset[int]] = []
        """For each layer: itself, the base, and all that it builds on."""
        self._bundle = bundle
        self._of_file = {file.name: n for n, layer in enumerate(bundle.layers) for file in layer.files}

    def of(self, at: Position) -> int:
        return self._of_file[at.file]

    def name(self, layer: int) -> str:
        return self._bundle.layers[layer].name

    def sees(self, user: int, home: int, private: bool = False) -> bool:
        """Whether the layer `user` may use a name that belongs to the layer `home`."""
        return home == user or (not private and home in self.lineages[user])


class Names:
    """Looks up the top-level names of a merged ruleset."""

    def __init__(
        self, declarations: Iterable[tree.Declaration], layers: Layers, homes: Mapping[Position, int]
    ) -> None:
        self._layers, self._homes = layers, homes
        self.declared: dict[str, list[Named]] = defaultdict(list)
        """The declarations of each name in the order of their layers, a fixture last in its own."""
        named = (node for node in declarations if isinstance(node, Named))
        for node in sorted(named, key=lambda node: (self.home(node), _is_fixture(node))):
            self.declared[node.name.text].append(node)

    def home(self, node: tree.Declaration) -> int:
        """The layer that its name belongs to, even if a later one replaced the declaration."""
        return self._homes.get(node.at, self._layers.of(node.at))

    def find(self, name: tree.Node, fixtures: bool = False) -> Named | None:
        """The declaration in the nearest layer that the name's own layer sees."""
        if isinstance(name, tree.Name):
            for node in reversed(self.declared.get(name.text, ())):
                visible = self._layers.sees(self._layers.of(name.at), self.home(node), node.private)
                if visible and (fixtures or not _is_fixture(node)):
                    return node
        return None

    def lasting(self, node: tree.Declaration) -> str:
        """A unique name for the declaration that stays the same when more variants are added."""
        same = self.declared[node.name.text] if isinstance(node, Named) else []
        first = next((other for other in same if not _is_fixture(other)), node)
        return name_of(node) if first is node else self._qualified(node)

    def compiled(self, node: Named) -> str:
        """Its name in the loaded rules. Of several with one name, all but one carry their layer's name."""
        bare = min(self.declared[node.name.text], key=lambda other: (_is_fixture(other), other.private))
        return node.name.text if bare is node else "fixture " * _is_fixture(node) + self._qualified(node)

    def _qualified(self, node: tree.Declaration) -> str:
        return f"{self._layers.name(self.home(node))}.{name_of(node)}"


def _is_fixture(node: Named) -> bool:
    return isinstance(node, tree.Routine) and node.kind == "fixture"
