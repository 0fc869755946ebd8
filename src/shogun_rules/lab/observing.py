"""Turns one played game into what it adds to each figure."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from shogun_rules.engine.api import Decision, Game, Result, Rules, inspect
from shogun_rules.lab.measures import FINISHED, WIN, Counts
from shogun_rules.lab.playing import Match

OUTCOMES = ("one winner", "a shared win", "no winner", "no end", "a fault")
MOST_ARGUMENTS = 32
"""An option with one parameter is also reported for each argument, if there are no more than this."""
MOST_ROUNDS = 20
"""A tracked role is reported round by round, up to here."""


def observe(match: Match) -> Counts:
    """A game that did not finish counts towards its outcome, and towards nothing else."""
    game, result = match.game, match.result
    counts: Counts = {("outcome", name): (int(name == _outcome(match)), 1) for name in OUTCOMES}
    if game is None or result is None:
        return counts
    wins = {p: WIN // len(result.winners) if p in result.winners else 0 for p in match.players}
    counts[FINISHED] = (0, 1)
    counts["ending", result.reason] = (1, 1)
    counts["length", "rounds"] = (game.round, 1)
    counts["length", "decisions"] = (match.decisions, 1)
    _players(counts, match, result, wins)
    _scores(counts, result)
    _lead(counts, match, wins)
    for index, role in enumerate(match.roles):
        _role(counts, match, wins, index, role)
    _history(counts, game)
    _options(counts, match, wins)
    return counts


def _outcome(match: Match) -> str:
    if match.result is None:
        return "no end" if match.fault is None else "a fault"
    return {0: "no winner", 1: "one winner"}.get(len(match.result.winners), "a shared win")


def _add(counts: Counts, measure: str, subject: str, amount: int, out_of: int = 1) -> None:
    before = counts.get((measure, subject), (0, 0))
    counts[measure, subject] = (before[0] + amount, before[1] + out_of)


def _players(counts: Counts, match: Match, result: Result, wins: dict[str, int]) -> None:
    mixed = len({bot.name for bot in match.bots.values()}) > 1
    for player, bot in match.bots.items():
        for group, subject in (("seat", player), ("bot", bot.name))[: 1 + mixed]:
            _add(counts, f"{group}_win_rate", subject, wins[player])
            _add(counts, f"{group}_score", subject, result.scores[player])


def _scores(counts: Counts, result: Result) -> None:
    ranked = sorted(result.scores.values(), reverse=True)
    counts["score", "highest"] = (ranked[0], 1)
    counts["score", "average"] = (sum(ranked), len(ranked))
    counts["score", "lowest"] = (ranked[-1], 1)
    if len(ranked) > 1:
        counts["score_gap", "first to second"] = (ranked[0] - ranked[1], 1)
        counts["score_gap", "first to last"] = (ranked[0] - ranked[-1], 1)


def _sole_leader(scores: dict[str, int]) -> str | None:
    best = max(scores.values())
    leaders = [player for player, score in scores.items() if score == best]
    return leaders[0] if len(leaders) == 1 else None


def _lead(counts: Counts, match: Match, wins: dict[str, int]) -> None:
    played = [round_ for round_ in match.rounds if round_.number]
    leaders = [_sole_leader(round_.scores) for round_ in played]
    counts["lead", "changes"] = (sum(a != b for a, b in pairwise(filter(None, leaders))), 1)
    if len(leaders) > 1 and (halfway := leaders[len(leaders) // 2 - 1]):
        counts["leader_wins", "halfway"] = (wins[halfway], 1)


def _role(counts: Counts, match: Match, wins: dict[str, int], index: int, role: str) -> None:
    before, others = match.opening_scores, len(match.players) - 1
    for round_, following in zip(match.rounds, [*match.rounds[1:], None], strict=False):
        holder = round_.holders[index]
        if round_.number and holder in wins:
            _add(counts, "holder_wins", role, wins[holder])
            if round_.number <= MOST_ROUNDS:
                _add(counts, "holder_wins_by_round", f"{role} in round {round_.number}", wins[holder])
            if following:
                _add(counts, "holder_keeps", role, following.holders[index] == holder)
            if others:
                gains = {player: score - before[player] for player, score in round_.scores.items()}
                own = gains.pop(holder)
                _add(counts, "holder_edge", role, own * others - sum(gains.values()), others)
        before = round_.scores


def _history(counts: Counts, game: Game) -> None:
    totals: Counter[str] = Counter()
    for scored in inspect(game).history.score_changes():
        totals[scored.rule] += scored.change
    counts.update((("score_by_rule", rule), (total, 1)) for rule, total in totals.items())
    # The engine's own events are left out: one more roll or phase is no effect on the play.
    announced = inspect(game.rules).announced_kinds
    for kind, count in inspect(game).history.event_counts().items():
        if kind in announced:
            counts["event", kind] = (count, 1)


def _options(counts: Counts, match: Match, wins: dict[str, int]) -> None:
    names_of = _option_namer(match.rules)
    offered, chosen, won = defaultdict[str, int](int), defaultdict[str, int](int), defaultdict[str, int](int)
    for question, times in match.questions.items():
        for name in names_of(*question):
            offered[name] += times
    for (player, decision, action), times in match.choices.items():
        for name in names_of(decision, (action,)):
            chosen[name] += times
            won[name] += times * wins[player]
    for name, times in offered.items():
        counts["option_chosen", name] = (chosen[name], 1)
        counts["option_taken", name] = (chosen[name], times)
        if chosen[name]:
            counts["option_wins", name] = (won[name], chosen[name])


@lru_cache(maxsize=4)
def _option_namer(rules: Rules) -> Callable[[Decision, tuple[int, ...]], tuple[str, ...]]:
    """The names under which actions are counted: `rule.option`, and for some `rule.option argument`."""
    actions = rules.actions

    @lru_cache(maxsize=20_000)
    def of_action(decision: Decision, action_id: int) -> tuple[str, ...]:
        action = actions[action_id]
        kind = decision.kind_of(action)
        general = f"{decision.rule}.{action.name}"
        itemised = len(kind.parameters) == 1 and len(kind.ids) <= MOST_ARGUMENTS
        return (general, f"{decision.rule}.{action}") if itemised else (general,)

    @lru_cache(maxsize=4096)
    def of_actions(decision: Decision, ids: tuple[int, ...]) -> tuple[str, ...]:
        return tuple({name for action_id in ids for name in of_action(decision, action_id)})

    return of_actions
