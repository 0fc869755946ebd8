"""The limits on a game's state and actions as a whole."""

from __future__ import annotations

import math

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.syntax import tree

MAX_CELLS = 100_000
MAX_ACTIONS = 1_000_000


def check_state(context: CheckContext, symbols: list[Symbol]) -> None:
    cells = 0
    for symbol in symbols:
        if isinstance(node := symbol.declaration, tree.State):
            with context.line(node.at):
                pile = (declared := symbol.meaning.get(node.at)).pile
                for variable in filter(None, (declared, pile and pile.order, pile and pile.known)):
                    tables = (context.tables[index.local.type.table] for index in variable.indexes)
                    cells += math.prod(len(table.indexes) for table in tables)
            if cells > MAX_CELLS:
                context.report(node.at, f"with this, the state has over {MAX_CELLS:,} cells")
                return


def check_actions(context: CheckContext) -> None:
    sizes = {
        family: math.prod(domain.size for domain in family.domains) for family in context.families.values()
    }
    if sum(sizes.values()) > MAX_ACTIONS:
        largest = max(sizes, key=sizes.__getitem__)
        nodes = (node for function in context.functions for node in typed.walk(*function.body))
        places = (node.at for node in nodes if isinstance(node, typed.Option) and node.family is largest)
        message = f"with this, the game has over {MAX_ACTIONS:,} actions; ask for one thing at a time"
        context.report(next(places, context.ruleset.at), message)
