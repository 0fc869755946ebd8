"""The lab's entry points. What plays the games needs NumPy, which bots do not, so it is imported late."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType
from typing import Literal, TypeVar

from attrs import evolve

from shogun_rules.engine.api import Game, Rules
from shogun_rules.errors import UsageError, require_type
from shogun_rules.lab import reporting
from shogun_rules.lab.bots import Bot
from shogun_rules.lab.bots.simple import GreedyBot, RandomBot
from shogun_rules.lab.plan import (
    DEFAULT_BOT,
    DEFAULT_GAMES,
    MAX_DECISIONS,
    Engine,
    Plan,
    checked_roles,
    checked_run_seed,
    lineup_for,
    roles_of,
    whole_number,
)
from shogun_rules.lab.results import Comparison, Playouts, Report, WorkersLost
from shogun_rules.lab.tally import Tally

_Result = TypeVar("_Result", Report, Comparison)


def simulate(
    rules: Rules,
    *,
    games: int = DEFAULT_GAMES,
    players: int | None = None,
    bots: str | Bot | Iterable[str | Bot] = DEFAULT_BOT,
    seed: int = 0,
    track: str | Iterable[str] = (),
    rows: bool = False,
    save: str | Path | None = None,
    max_decisions: int = MAX_DECISIONS,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
    engine: Engine = "auto",
) -> Report:
    """Let bots play, and measure the games. After Ctrl-C, it returns the games finished so far.

    `bots` are names or objects; they are repeated to fill the seats, and move one seat on after each game.
    `track` names state that holds a player, to follow that role. `rows` keeps a row for each game, and `save`
    is a folder for the games themselves. `jobs` is a number of processes, or 0 for one on each core, and
    `scheduler` is a Dask address; neither changes the result. `progress` is told how many games are done.
    `engine` is "native", "python", or "auto" for native where that can be built and is worth building.
    If a worker is killed, it raises `WorkersLost`, whose `result` reports the finished games.
    """
    plan = _plan((rules,), games, players, bots, seed, track, rows, save, max_decisions)
    return _run(plan, lambda tally: reporting.report(plan, tally, 0), save, jobs, scheduler, progress, engine)


def compare(
    base: Rules,
    variant: Rules,
    *,
    games: int = DEFAULT_GAMES,
    players: int | None = None,
    bots: str | Bot | Iterable[str | Bot] = DEFAULT_BOT,
    seed: int = 0,
    track: str | Iterable[str] = (),
    rows: bool = False,
    save: str | Path | None = None,
    max_decisions: int = MAX_DECISIONS,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
    engine: Engine = "auto",
    adapt: bool = True,
) -> Comparison:
    """Play `games` seeds under each of two rulesets, and tell real differences from noise. See `simulate`.

    With `adapt`, the default bots first look for an option that their hints shun and that the variant makes
    a winner, and then take it under the variant. The differences follow every role, tracked or not.
    """
    from shogun_rules.lab.adapting import adaptation

    asked = _plan((base, variant), games, players, bots, seed, track, rows, save, max_decisions)
    roles = dict.fromkeys([*asked.track, *roles_of(base), *roles_of(variant)])
    adapted = None

    def prepare(plan: Plan) -> Plan:
        nonlocal adapted
        adapted = adaptation(plan) if adapt else None
        return plan._replace(
            track=tuple(roles), adapted=GreedyBot(always=adapted.option) if adapted else None
        )

    def summarise(tally: Tally) -> Comparison:
        return evolve(reporting.comparison(asked, tally), adapted=adapted)

    return _run(asked, summarise, save, jobs, scheduler, progress, engine, prepare)


def playouts(
    game: Game,
    count: int,
    seed: int = 0,
    policy: Literal["random", "hints"] = "random",
    engine: Engine = "auto",
) -> Playouts:
    """Play `count` games on from this position, with fresh luck. The game itself is left as it is.

    The secrets stay as they are, so pass a `resample` to see the game as one player does.
    """
    from shogun_rules.lab.rollouts import roll_out

    require_type("game", game, Game)
    if policy not in ("random", "hints"):
        raise UsageError(f"policy is 'random' or 'hints', not {policy!r:.40}")
    bot = RandomBot() if policy == "random" else GreedyBot(looks_ahead=False)
    return roll_out(game, whole_number("count", count, 1), checked_run_seed(seed), bot, engine)


def _plan(
    sides: tuple[Rules, ...],
    games: int,
    players: int | None,
    bots: str | Bot | Iterable[str | Bot],
    seed: int,
    track: str | Iterable[str],
    rows: bool,
    save: str | Path | None,
    max_decisions: int,
) -> Plan:
    for rules in sides:
        if not isinstance(rules, Rules):
            raise UsageError(f"the lab takes Rules, as `load` returns them, not {rules!r:.100}")
    return Plan(
        sides=sides,
        games=whole_number("games", games, 1),
        seed=checked_run_seed(seed),
        lineup=lineup_for(sides, players, bots),
        track=checked_roles(sides, track),
        max_decisions=whole_number("max_decisions", max_decisions, 1),
        rows=rows,
        saves=save is not None,
    )


def _run(
    plan: Plan,
    summarise: Callable[[Tally], _Result],
    save: str | Path | None,
    jobs: int,
    scheduler: str | None,
    progress: Callable[[int], object] | None,
    engine: Engine,
    prepare: Callable[[Plan], Plan] = lambda plan: plan,
) -> _Result:
    from shogun_rules.lab import workers
    from shogun_rules.lab.engines import chosen_engine
    from shogun_rules.lab.running import run

    require_type("save", save, (str, os.PathLike, NoneType))
    require_type("scheduler", scheduler, (str, NoneType))
    if not (progress is None or callable(progress)):
        raise UsageError(f"progress is a function that takes a number of games, not {progress!r:.100}")
    jobs = min(whole_number("jobs", jobs, 0) or workers.cores(), plan.games)
    if jobs > workers.MOST_JOBS:
        raise UsageError(f"jobs is at most {workers.MOST_JOBS}")
    folder = None if save is None else _folder_for_saves(Path(save))
    plan = plan._replace(
        engine=chosen_engine(engine, plan.settings(), plan.games // jobs, build=scheduler is None)
    )
    plan = prepare(plan)
    if scheduler is not None:
        pool = workers.cluster(plan, scheduler)
    else:
        pool = workers.processes(plan, jobs) if jobs > 1 else workers.this_process(plan)
    tally = Tally(len(plan.sides))
    try:
        run(plan, tally, pool, folder, progress)
    except WorkersLost as lost:
        lost.result = summarise(tally)
        raise
    return summarise(tally)


def _folder_for_saves(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob("game-*.json")):
        raise UsageError(f"{folder} already holds saved games; name another folder, or empty it")
    return folder
