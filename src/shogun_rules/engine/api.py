"""All that a tool may use of the engine: the public classes, and the inspector.

Two parts are imported apart, because they are slow to import: the save reader, `engine.saves.recordings`, and
the validation's part of the inspector, `engine.inspector.testing`.
"""

from __future__ import annotations

from shogun_rules.engine.actions import Action
from shogun_rules.engine.chance import checked_seed
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game, Rules, from_bundle
from shogun_rules.engine.inspector import GameInspector, RulesInspector, inspect
from shogun_rules.engine.inspector.declarations import (
    ActionKind,
    Decision,
    EventShape,
    Parameter,
    StateVariable,
    Table,
)
from shogun_rules.engine.inspector.games import Breach, Question
from shogun_rules.engine.inspector.history import EXPIRE, Input, ScoreChange
from shogun_rules.engine.inspector.imagining import Imagination, with_fresh_luck
from shogun_rules.engine.inspector.live_prompt import LivePrompt
from shogun_rules.engine.inspector.live_view import LiveView
from shogun_rules.engine.inspector.picking import best_actions, best_of
from shogun_rules.engine.inspector.shows import EvaluatedShow, Shape, ShowEvaluator, ShownValue
from shogun_rules.engine.json_text import encoded
from shogun_rules.engine.loading import load
from shogun_rules.engine.luck import Luck, any_of, next_seed, shuffle, stream
from shogun_rules.engine.machine import CHANCE
from shogun_rules.engine.questions import CLOCK, Option, Prompt, Unavailable
from shogun_rules.engine.secrecy.views import Result
from shogun_rules.engine.tokens import digest, text_digest
from shogun_rules.engine.wording import Json

__all__ = [
    "CHANCE",
    "CLOCK",
    "EXPIRE",
    "Action",
    "ActionKind",
    "Breach",
    "Decision",
    "EvaluatedShow",
    "Event",
    "EventShape",
    "Game",
    "GameInspector",
    "Imagination",
    "Input",
    "Json",
    "LivePrompt",
    "LiveView",
    "Luck",
    "Option",
    "Parameter",
    "Prompt",
    "Question",
    "Result",
    "Rules",
    "RulesInspector",
    "ScoreChange",
    "Shape",
    "ShowEvaluator",
    "ShownValue",
    "StateVariable",
    "Table",
    "Unavailable",
    "any_of",
    "best_actions",
    "best_of",
    "checked_seed",
    "digest",
    "encoded",
    "from_bundle",
    "inspect",
    "load",
    "next_seed",
    "shuffle",
    "stream",
    "text_digest",
    "with_fresh_luck",
]
