"""Plays one game between bots, and notes what cannot be read from the game afterwards."""

from __future__ import annotations

from collections import defaultdict
from random import Random
from typing import NamedTuple

from shogun_rules.engine.api import Decision, Game, Question, Result, Rules, inspect
from shogun_rules.errors import Error, RulesError, printable
from shogun_rules.lab.bots import Bot, BotError, decide
from shogun_rules.lab.plan import Plan, roles_of


class Round(NamedTuple):
    """A round in which someone decided something. The set-up is round 0."""

    number: int
    holders: tuple[str | None, ...]
    """Who held each tracked role at the round's last decision."""
    scores: dict[str, int]
    """The scores as it ended. The last round has the final scores."""


class Match:
    """A game of the plan. After `play`, it has a `result`, or a `fault`, or was cut at the decision limit."""

    def __init__(self, plan: Plan, rules: Rules, number: int) -> None:
        self.rules = rules
        self.number = number
        self.seed = plan.seed_of(number)
        self.players = inspect(rules).players(len(plan.lineup))
        self.bots = dict(zip(self.players, plan.seating(number), strict=True))
        roles = roles_of(rules)
        self.roles = [name for name in plan.track if name in roles]
        self.game: Game | None = None
        self.result: Result | None = None
        self.fault: str | None = None
        self.decisions = 0
        self.opening_scores: dict[str, int] = {}
        self.rounds: list[Round] = []
        self.questions: defaultdict[Question, int] = defaultdict(int)
        """How often each decision offered each set of actions. A lone action is left out."""
        self.choices: defaultdict[tuple[str, Decision, int], int] = defaultdict(int)
        """By player, decision and action."""

    def play(self, max_decisions: int) -> None:
        try:
            self.game = game = self.rules.new_game(len(self.players), self.seed)
            self._play(game, max_decisions)
            self.result = game.result
        except RulesError as error:
            self.fault = str(error)

    def _play(self, game: Game, max_decisions: int) -> None:
        # Separate streams keep a pair of games in step for as long as the two rulesets allow.
        luck = {player: Random(f"{self.seed}:{seat}") for seat, player in enumerate(self.players)}
        arrival = Random(f"{self.seed}:arrival")
        inspector, roles, questions, choices = inspect(game), self.roles, self.questions, self.choices
        self.opening_scores = inspector.history.scores_after(0)
        round_ = game.round
        holders: tuple[str | None, ...] = ()
        while (waiting := game.to_act) and self.decisions < max_decisions:
            # Were the first seat always quickest, it would leave a negotiation before any offer reached it.
            player = arrival.choice(waiting) if len(waiting) > 1 else waiting[0]
            if roles:
                holders = tuple([inspector.value(role) for role in roles])
            question = inspector.question(player)
            bot = self.bots[player]
            try:
                action = decide(bot, game, player, luck[player])
            except RulesError:
                raise
            except Exception as error:
                raise self._bot_failure(bot, error) from error
            game.apply(player, action)
            self.decisions += 1
            if len(question.action_ids) > 1:
                questions[question] += 1
                choices[player, question.decision, action.id] += 1
            if game.round != round_ or game.over:
                scores = inspector.scores() if game.over else inspector.history.scores_after(round_)
                self.rounds.append(Round(round_, holders, scores))
                round_ = game.round

    def _bot_failure(self, bot: Bot, error: Exception) -> BotError:
        what = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        return BotError(
            printable(f"The bot '{bot.name}' failed in game {self.number} (seed {self.seed}): {what}")
        )
