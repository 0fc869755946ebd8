"""Plays one game between bots in Python, and counts what the lab measures.

`native/library/matches.c` does the same, draw for draw.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random

from shogun_rules.engine.api import (
    Action,
    Decision,
    Game,
    Luck,
    Question,
    Rules,
    any_of,
    inspect,
    stream,
    with_fresh_luck,
)
from shogun_rules.errors import Error, RulesError, printable
from shogun_rules.lab.bots import BotError, decide, is_built_in
from shogun_rules.lab.plan import Setting
from shogun_rules.native.api import Counts, Status


class Match:
    """After `play`, its game is over, or has a `fault`, or was cut at the limit of decisions."""

    def __init__(self, setting: Setting, seed: int, turn_of_table: int, title: str) -> None:
        self._setting = setting
        self._seed = seed
        self._title = title
        self._bots = setting.seating(turn_of_table)
        self.game: Game | None = None
        self.fault: RulesError | None = None
        self._decisions = 0
        self._opening_scores: dict[str, int] = {}
        self._rounds: list[list[int]] = []
        self._questions: Counter[Question] = Counter()
        self._choices: Counter[tuple[str, Decision, int]] = Counter()

    def play(self, script: Iterable[Sequence[int]] = ()) -> None:
        """`script` holds the first inputs as another engine played them: a seat and an action's id."""
        rules, start = self._setting.rules, self._setting.start
        try:
            self.game = (
                with_fresh_luck(start, self._seed) if start else rules.new_game(len(self._bots), self._seed)
            )
            self._play(self.game, [action for _, action in script])
            _ = self.game.result
        except RulesError as error:
            self.fault = error

    def _play(self, game: Game, script: list[int]) -> None:
        setting, inspector, counted = self._setting, inspect(game), self._setting.start is None
        seats = {player: seat for seat, player in enumerate(game.players)}
        # Each player has luck of their own, which keeps a pair of games in step as far as the rules allow.
        turns, luck, arrival = dict.fromkeys(seats, 0), Luck(), Luck(stream(self._seed, 0))
        own_luck = {
            p: Random(f"{self._seed}:{seats[p]}") for p, bot in self._bots.items() if not is_built_in(bot)
        }
        self._opening_scores = inspector.history.scores_after(0) if counted else {}
        while (waiting := game.to_act) and self._decisions < setting.max_decisions:
            # Were the first seat always quickest, it would leave a negotiation before any offer reached it.
            arrival.count = self._decisions
            player = any_of(arrival, waiting) if len(waiting) > 1 else waiting[0]
            holders = [seats.get(inspector.value(role), -1) for role in setting.roles]
            question, round_ = inspector.question(player), game.round
            if self._decisions < len(script):
                action = game.rules.actions[script[self._decisions]]
            else:
                luck.start, luck.count = stream(self._seed, (seats[player] + 1) << 40 | turns[player]), 0
                action = self._decided(game, player, own_luck.get(player, luck))
            turns[player] += 1
            game.apply(player, action)
            self._decisions += 1
            if counted and len(question.action_ids) > 1:
                self._questions[question] += 1
                self._choices[player, question.decision, action.id] += 1
            if counted and (game.round != round_ or game.over):
                scores = inspector.scores() if game.over else inspector.history.scores_after(round_)
                self._rounds.append([round_, *scores.values(), *holders])

    def _decided(self, game: Game, player: str, rng: Random) -> Action:
        bot = self._bots[player]
        try:
            return decide(bot, game, player, rng)
        except RulesError:
            raise
        except Exception as error:
            what = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            raise BotError(
                printable(f"The bot '{bot.name}' failed in {self._title} (seed {self._seed}): {what}")
            ) from error

    def write(self, counts: Counts, row: int) -> list[list[int]]:
        """Fill in a row of the counts. Gives the rows for `counts.rounds`."""
        game = self.game
        result = game.result if game and not self.fault else None
        counts.status[row] = Status.FINISHED if result else Status.FAULT if self.fault else Status.CUT_SHORT
        counts.decisions[row], counts.round[row] = self._decisions, game.round if game else 0
        if not (game and result):
            return []
        counts.ending[row] = counts.counters.endings.index(result.reason)
        counts.winners[row] = sum(1 << seat for seat, p in enumerate(game.players) if p in result.winners)
        counts.scores[row] = _clipped(result.scores.values())
        if self._setting.start is None:
            counts.opening_scores[row] = _clipped(self._opening_scores.values())
            self._write_history(counts, row, game)
            self._write_options(counts, row, result.winners)
        return [_clipped([row, *numbers]) for numbers in self._rounds]

    @staticmethod
    def _write_history(counts: Counts, row: int, game: Game) -> None:
        history, totals, changes = inspect(game).history, Counter[str](), Counter[str]()
        for scored in history.score_changes():
            totals[scored.rule] += scored.change
            changes[scored.rule] += 1
        counts.score_totals[row] = _clipped(totals[rule] for rule in counts.counters.score_rules)
        counts.score_changes[row] = [changes[rule] for rule in counts.counters.score_rules]
        events = history.event_counts()
        counts.events[row] = [events.get(kind, 0) for kind in counts.counters.events]

    def _write_options(self, counts: Counts, row: int, winners: tuple[str, ...]) -> None:
        offered, chosen, by_winners = ([0] * len(counts.counters.options) for _ in range(3))
        for question, times in self._questions.items():
            for counter in _counters_of(self._setting.rules, question):
                offered[counter] += times
        for (player, decision, action), times in self._choices.items():
            for counter in counts.counters.of_action(decision, action):
                chosen[counter] += times
                by_winners[counter] += times * (player in winners)
        counts.offered[row], counts.chosen[row], counts.chosen_by_winners[row] = offered, chosen, by_winners


@lru_cache(maxsize=4096)
def _counters_of(rules: Rules, question: Question) -> set[int]:
    counters = inspect(rules).counters
    return {each for action in question.action_ids for each in counters.of_action(question.decision, action)}


def _clipped(numbers: Iterable[int]) -> list[int]:
    """A sum of the rules' numbers can, with effort, be made too large for the arrays."""
    return [max(-(2**62), min(number, 2**62)) for number in numbers]
