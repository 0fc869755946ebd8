"""Chooses between the native engine and Python, and plays a batch of games on either."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Literal, NamedTuple, get_args

import numpy as np

from shogun_rules.engine.api import Game, Rules, any_of, inspect
from shogun_rules.errors import RulesError, UsageError
from shogun_rules.lab.bots import Bot, is_built_in, ismcts, loop_breaker, playouts, simple
from shogun_rules.lab.plan import Engine, Setting
from shogun_rules.lab.playing import Match
from shogun_rules.lab.restricted import first_seats
from shogun_rules.lab.tally import MOST_FAILED_GAMES
from shogun_rules.native import api as native
from shogun_rules.native.api import Counts, NativeUnavailable, Status

_SECONDS_A_DECISION = 3e-5
_SECONDS_TO_BUILD, _CHARACTERS_BUILT_A_SECOND = 0.5, 50_000
_LONGEST_TRIAL = 2_000

_log = logging.getLogger(__name__)

BOT_SETTINGS = native.BotSettings(
    search=native.SearchSettings(
        exploration=ismcts.EXPLORATION,
        trust_in_hints=ismcts.TRUST_IN_HINTS,
        evidence=ismcts.EVIDENCE,
        fewest_pairs=ismcts.FEWEST_PAIRS,
        kept_deals=ismcts.KEPT_DEALS,
        deepest=ismcts.DEEPEST,
        decisive_lead=playouts.DECISIVE_LEAD,
        rating_work=playouts.RATING_WORK,
        longest_playout=playouts.LONGEST_PLAYOUT,
        longest_with_standing=playouts.LONGEST_WITH_STANDING,
        steps_before_standing=playouts.STEPS_BEFORE_STANDING,
        steps_before_score=playouts.STEPS_BEFORE_SCORE,
    ),
    stray_chance=loop_breaker.STRAY_CHANCE,
    most_repeats=loop_breaker.MOST_REPEATS,
    most_rounds=loop_breaker.MOST_ROUNDS,
    most_tried=simple.MOST_TRIED,
)


def native_run(setting: Setting, numbers: range, seeds: Sequence[int]) -> native.Run:
    """The games with these numbers, for the native engine. The bots must be built-in ones."""
    lineup = [_native_bot(bot, setting.rules) for bot in setting.lineup]
    turns = first_seats(len(lineup), numbers)
    return native.Run(
        lineup, BOT_SETTINGS, seeds, turns, setting.max_decisions, setting.roles, start=setting.start
    )


def _native_bot(bot: Bot, rules: Rules) -> native.Bot:
    if isinstance(bot, simple.RandomBot):
        return native.Bot(kind=native.BotKind.RANDOM)
    made = native.Bot(kind=native.BotKind.GREEDY, looks_ahead=True, always=-1, never=-1)
    if isinstance(bot, ismcts.IsmctsBot):
        made.kind, made.iterations, made.work = (
            native.BotKind.SEARCHING,
            bot.iterations or 0,
            ismcts.NATIVE_WORK,
        )
    elif isinstance(bot, simple.GreedyBot):
        numbers = inspect(rules).counters.numbers
        made.always, made.never = numbers.get(bot.always or "", -1), numbers.get(bot.never or "", -1)
        made.looks_ahead, made.randomness = bot.looks_ahead, bot.randomness
    return made


def check_engine(engine: object) -> None:
    if engine not in get_args(Engine):
        raise UsageError(f"engine is 'auto', 'native' or 'python', not {engine!r:.40}")


def chosen_engine(engine: object, settings: Sequence[Setting], games: int, *, build: bool = True) -> Engine:
    """The engine to play on. Without `build` it may stay "auto", for each worker to try for itself."""
    check_engine(engine)
    own = [bot.name for bot in settings[0].lineup if not is_built_in(bot)]
    if own and engine == "native":
        raise NativeUnavailable(f"The native engine cannot play: the bot '{own[0]}' is written in Python")
    if own or engine == "python" or (engine == "auto" and not _pays(settings, games)):
        return "python"
    if not build:
        return "auto" if engine == "auto" else "native"
    try:
        for setting in settings:
            native.native_rules(setting.rules)
    except NativeUnavailable as error:
        if engine == "native":
            raise
        _log.warning("Playing in Python, which is some 50 times slower. %s", error)
        return "python"
    return "native"


def _pays(settings: Sequence[Setting], games: int) -> bool:
    """Whether compiling would take less time than it saves."""
    unbuilt = [setting.rules for setting in settings if not native.is_ready(setting.rules)]
    if not unbuilt or any(isinstance(bot, ismcts.IsmctsBot) for bot in settings[0].lineup):
        return True
    characters = sum(len(file.text) for rules in unbuilt for file in inspect(rules).bundle.files.values())
    building = _SECONDS_TO_BUILD * len(unbuilt) + characters / _CHARACTERS_BUILT_A_SECOND
    return games * len(settings) * _length_of_a_game(settings[0]) * _SECONDS_A_DECISION > building


def _length_of_a_game(setting: Setting) -> int:
    decisions, rng = 1, Random(0)
    with suppress(RulesError):
        game = setting.start.copy() if setting.start else setting.rules.new_game(len(setting.lineup), 0)
        while game.to_act and decisions < min(setting.max_decisions, _LONGEST_TRIAL):
            player = any_of(rng, game.to_act)
            game.apply(player, any_of(rng, game.actions(player)))
            decisions += 1
    return decisions


class Played(NamedTuple):
    counts: Counts
    faults: dict[int, RulesError]
    """By row. Only the first `MOST_FAILED_GAMES` are sure to be here."""
    games: dict[int, Game]
    """By row, if they were asked for."""
    engine: Literal["native", "python"]


def play(
    setting: Setting, engine: Engine, numbers: range, seeds: Sequence[int], keep_games: bool = False
) -> Played:
    """The games with these numbers, counting from 1. The bots move one seat on after each."""
    rules, players = setting.rules, len(setting.lineup)
    turns = first_seats(players, numbers)
    played = Played(
        Counts(inspect(rules).counters, len(seeds), players, len(setting.roles)), {}, {}, "python"
    )
    scripts: dict[int, native.Numbers] | None = None
    if engine != "python":
        run = native_run(setting, numbers, seeds)._replace(all_inputs=keep_games)
        try:
            counts, scripts = native.native_rules(rules).play(run)
            played = Played(counts, {}, {}, "native")
        except NativeUnavailable:
            if engine == "native":
                raise
    counts, rounds = played.counts, []
    for row in range(len(seeds)) if scripts is None else scripts:
        status = Status.DEFERRED if scripts is None else Status(counts.status[row])
        is_told = status is Status.FAULT and len(played.faults) < MOST_FAILED_GAMES
        if not (status is Status.DEFERRED or is_told or keep_games):
            continue
        match = Match(setting, seeds[row], int(turns[row]), f"game {numbers[row]}")
        match.play(scripts[row].tolist() if scripts else ())
        more = match.write(counts, row)
        rounds += more if status is not Status.FINISHED else []
        if status not in (Status.DEFERRED, counts.status[row]):
            what = (
                f"The native engine and Python disagree on the game with seed {seeds[row]}. Python's is kept."
            )
            warnings.warn(what, RuntimeWarning, stacklevel=1)
        if match.fault:
            played.faults[row] = match.fault
        if keep_games and match.game:
            played.games[row] = match.game
    if rounds:
        counts.rounds = np.concatenate([counts.rounds, np.array(rounds, np.int64)])
        counts.rounds = counts.rounds[np.argsort(counts.rounds[:, 0], kind="stable")]
    return played
