"""Which lists and bags are so short that work on them has a fixed cost."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.lengths import Lengths
from shogun_rules.compiler.limits import SMALL


class Sizes(Lengths):
    def is_small(self, items: typed.Expression) -> bool:
        plain = items.type.collection and not items.type.items.collection
        return plain and self.most_items(items) <= SMALL
