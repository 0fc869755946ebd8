"""What a name means where it is written. A variant may have things of its own under the base's names."""

from __future__ import annotations

from collections import defaultdict

from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of

Named = tree.Const | tree.Table | tree.Subset | tree.Graph | tree.State | tree.Routine


class Names:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._layers = {file.name: n for n, layer in enumerate(ruleset.bundle.layers) for file in layer.files}
        self._namesakes: dict[str, list[Named]] = defaultdict(list)
        for node in sorted(ruleset.declarations, key=self._home):
            if isinstance(node, Named) and kind_of(node) != "fixture":
                self._namesakes[node.name.text].append(node)

    def _home(self, node: tree.Declaration) -> int:
        return self._ruleset.homes.get(node.at, self._layers[node.at.file])

    def find(self, name: tree.Node) -> Named | None:
        if not isinstance(name, tree.Name):
            return None
        layer = self._layers[name.at.file]
        for node in reversed(self._namesakes.get(name.text, ())):
            home = self._home(node)
            if home == layer or (not node.private and home in self._ruleset.lineages[layer]):
                return node
        return None

    def lasting(self, node: tree.Declaration) -> str:
        """A name for it alone, which no later variant changes."""
        same = self._namesakes[node.name.text] if isinstance(node, Named) else []
        return self._qualified(node) if same and same[0] is not node else name_of(node)

    def compiled(self, node: Named) -> str:
        """Its name in the loaded rules."""
        keeper = min(self._namesakes[node.name.text], key=lambda other: other.private)
        return node.name.text if keeper is node else self._qualified(node)

    def _qualified(self, node: tree.Declaration) -> str:
        return f"{self._ruleset.bundle.layers[self._home(node)].name}.{name_of(node)}"
