"""What the project's own tools may ask of rules and games, beyond the public interface.

Answers are in the game's words: names, positions in the source, actions and JSON values. They hold every
secret, so a tool that speaks for one player must not pass them on. Tools import these from `engine.api`.
"""

from __future__ import annotations

from typing import overload

from shogun_rules.engine.game import Game, Rules
from shogun_rules.engine.inspector.games import GameInspector
from shogun_rules.engine.inspector.rules import RulesInspector, inspector_of

__all__ = ["GameInspector", "RulesInspector", "inspect"]


@overload
def inspect(subject: Game) -> GameInspector: ...
@overload
def inspect(subject: Rules) -> RulesInspector: ...
def inspect(subject: Game | Rules) -> GameInspector | RulesInspector:
    """The inspector of a game or of rules. It is cheap enough to call at every decision."""
    return GameInspector(subject) if isinstance(subject, Game) else inspector_of(subject)
