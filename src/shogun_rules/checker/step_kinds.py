"""The kinds of step in a scenario."""

from __future__ import annotations

from enum import Enum, auto


class StepKind(Enum):
    NEEDS = auto()
    """`needs`: the scenario is skipped unless a condition holds."""
    RUN = auto()
    """Start a rule of the game."""
    FINISHED = auto()
    """The rule that was started must be over, because its result is wanted."""
    SETTLE = auto()
    """Seeded chance decides the rolls and draws that are due."""
    PLAYS = auto()
    CHANCE = auto()
    """`chance gives`"""
    EXPIRE = auto()
    """`time runs out`"""
    PLAY_ONCE = auto()
    """One random action of a `play on until`."""
    PLAY_ON = auto()
    HOLDS = auto()
    """`expect` with a condition."""
    CAN_PLAY = auto()
    SEES = auto()
    SEES_SIZE = auto()
    TOLD = auto()
