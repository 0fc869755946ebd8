"""What OpenSpiel asks to know of a game before it is played."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.adapters.sequential import SequentialGame
from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER
from shogun_rules.engine.api import Rules, inspect
from shogun_rules.errors import RulesError

_MOST_NODES_WALKED = 10_000
_DEEPEST_WALK = 50


class Payoffs(NamedTuple):
    lowest: float
    highest: float
    total: float | None
    """What the players' returns add up to, if that is always the same."""


def payoffs(start: SequentialGame) -> Payoffs:
    goal = inspect(start.game.rules).goal
    if not goal.for_score:
        return Payoffs(-1, 1, 0 if start.game.players[1:] and goal.sides != "together" else None)
    # No declaration bounds a score, but solvers need to know of a small game that it is zero-sum.
    endings = _all_returns(start)
    if endings is None:
        return Payoffs(-MAX_NUMBER, MAX_NUMBER, goal.total)
    lowest, highest, totals = min(map(min, endings)), max(map(max, endings)), set(map(sum, endings))
    return Payoffs(
        lowest,
        max(highest, lowest + 1),
        totals.pop() if len(totals) == 1 and goal.sides != "together" else None,
    )


def _all_returns(start: SequentialGame) -> list[list[float]] | None:
    """The returns of every way to end the game, or `None` if the tree is too large to walk."""
    waiting, endings, nodes = [(start, 0)], [], 0
    try:
        while waiting:
            node, depth = waiting.pop()
            legal = node.legal()
            nodes += len(legal)
            if nodes > _MOST_NODES_WALKED or depth > _DEEPEST_WALK:
                return None
            if not legal:
                endings.append(node.returns())
            waiting += [(node.after(number), depth + 1) for number in legal]
    except RulesError:  # It is raised again for whoever plays that far.
        return None
    return endings


def most_outcomes(rules: Rules) -> int:
    """A bound on the numbers of chance's outcomes; 0 if there is no chance."""
    tables, types = inspect(rules).tables, inspect(rules).chance_types
    return max((len(tables[t.table].rows) if t.kind == "row" else MAX_ITEMS for t in types), default=0)


def has_imperfect_information(rules: Rules) -> bool:
    declared = inspect(rules)
    return declared.has_simultaneous_play or declared.has_secret_state or declared.hides_choices
