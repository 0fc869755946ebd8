"""How well the bots play, and whether their games look like real ones. Exits with 1 if a target is missed."""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from random import Random

import shogun_rules as sr
from shogun_rules.lab import Estimate, Report, Turn, make_bot, simulate

GAMES = ("senji", "edo")
ISMCTS_GAMES = {"random": 20, "greedy": 200}
"""By rival."""
SOURCES_OF_HONOUR = {
    "war": ("settle_battle",),
    "hanafuda": ("discard_set", "welcome_samurai"),
    "diplomacy": ("host_relative", "unhost_relative", "execute_hostage", "form_alliance"),
}

Findings = Iterator[tuple[str, bool | None]]
"""Each line to print, and whether it meets its target, if it has one."""


class TimedIsmcts:
    """Notes the CPU time of each move that has more than one option."""

    name = "ismcts"

    def __init__(self) -> None:
        self._bot = make_bot("ismcts")
        self.seconds: list[float] = []

    def choose(self, turn: Turn) -> sr.Action:
        start = time.process_time()
        action = self._bot.choose(turn)
        if len(turn.actions) > 1:
            self.seconds.append(time.process_time() - start)
        return action


def percent(share: Estimate) -> str:
    return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%}) of {share.games} games"


def played(name: str, games: int, **settings: object) -> Report:
    report = simulate(sr.load(name), games=games, seed=1, **settings)
    if report.finished < games:
        sys.exit(f"Only {report.finished} of {games} games of {name} were finished.")
    return report


def greedy() -> Findings:
    for name in GAMES:
        wins = played(name, 400, players=4, bots="greedy,random,random,random").figures["bot_win_rate"][
            "greedy"
        ]
        yield f"{name}: greedy beats three random bots in {percent(wins)}", wins.value >= 0.8


def realism() -> Findings:
    for players in sr.load("senji").players:
        report = played("senji", 2000, players=players, bots="greedy")
        rounds, lengths = report.figures["length"]["rounds"], report.histograms["rounds"]
        usual = sum(count for length, count in lengths.items() if 5 <= length <= 12) / report.finished
        yield (
            f"senji, {players} players: {rounds.value:.1f} rounds ({rounds.low:.1f} to {rounds.high:.1f}), "
            f"from {min(lengths)} to {max(lengths)}; {usual:.0%} last 5 to 12",
            5 <= rounds.value <= 12,
        )
        honour = {rule: found.value for rule, found in report.figures["score_by_rule"].items()}
        gained = sum(amount for amount in honour.values() if amount > 0)
        shares = {
            source: sum(honour.get(rule, 0) for rule in rules) / gained
            for source, rules in SOURCES_OF_HONOUR.items()
        }
        yield (
            "  " + ", ".join(f"{source} {share:.0%}" for source, share in shares.items()),
            min(shares.values()) >= 0.1,
        )
        yield f"  {seats(report)}", None
    for players in sr.load("edo").players:
        report = played("edo", 2000, players=players, bots="greedy")
        figures = report.figures
        unwon, on_points = figures["outcome"]["no winner"], figures["ending"]["points"]
        yield f"edo, {players} players: {figures['length']['rounds'].value:.1f} rounds", None
        yield f"  no winner in {percent(unwon)}", unwon.value <= 0.05
        yield f"  ends on points in {percent(on_points)}", on_points.value > 0.5
        yield f"  {seats(report)}", None


def seats(report: Report) -> str:
    rates = ", ".join(f"{seat} {rate.value:.0%}" for seat, rate in report.figures["seat_win_rate"].items())
    return f"wins: {rates}; uneven: {', '.join(report.uneven_seats) or 'none'}"


def balance(bot: str, games: int) -> Findings:
    """With four players, each seat should be within 5 points of an equal share."""
    wins = played("senji", games, players=4, bots=bot).figures["seat_win_rate"]
    for faction, share in wins.items():
        yield f"senji, {bot}: {faction} wins {percent(share)}", share.low <= 0.3 and share.high >= 0.2
    rounds = played("edo", games, players=4, bots=bot, track="start_player").figures["holder_wins_by_round"]
    share = next(iter(rounds.values()))
    yield f"edo, {bot}: the first start player wins {percent(share)}", share.low <= 0.3 and share.high >= 0.2


def hanabi() -> Findings:
    for bot in ("random", "greedy", "ismcts:100"):
        score = played("hanabi", 40, players=3, bots=bot).figures["seat_score"]["p1"]
        yield f"hanabi: three {bot} bots score {score.value:.1f} ({score.low:.1f} to {score.high:.1f})", None


def move_times(name: str, bot: TimedIsmcts) -> tuple[str, bool]:
    median, worst = statistics.median(bot.seconds), max(bot.seconds)
    return f"{name}: {len(bot.seconds):,} moves; median {median:.2f} s of CPU, worst {worst:.2f} s", worst < 1


def ismcts(name: str, rival: str, games: int, bot: str = "ismcts") -> Findings:
    played(name, 1, engine="native")  # Compiling is no part of a move.
    start = time.process_time()
    report = played(name, games, players=4, bots=[bot, rival, rival, rival], engine="native")
    seconds, wins = time.process_time() - start, report.figures["bot_win_rate"][bot]
    yield (
        f"{name}: {bot} beats three {rival} bots in {percent(wins)}",
        wins.low > 0.25 if rival == "random" else wins.value >= 0.45,
    )
    # An option is counted again for each of its values, under a name with a space.
    choices = sum(each.value for option, each in report.figures["option_chosen"].items() if " " not in option)
    move = seconds / (games * choices / 4)
    yield f"  {move:.3f} s of CPU for a mean move, if each seat makes a quarter of the choices", move <= 0.1


def tic_tac_toe() -> Findings:
    """Tries every line of play against the bot, from either side."""
    bot = TimedIsmcts()
    for side in ("p1", "p2"):
        rng, seen, waiting = Random(1), set(), [sr.load("tic_tac_toe").new_game(2)]
        ends = losses = 0
        while waiting:
            game = waiting.pop()
            if (board := str(game.view(None)["state"])) in seen:
                continue
            seen.add(board)
            if game.over:
                ends += 1
                losses += game.result.winners not in ((), (side,))
                continue
            player = game.to_act[0]
            for action in [bot.choose(Turn(game, side, rng))] if player == side else game.actions(player):
                waiting.append(game.copy())
                waiting[-1].apply(player, action)
        yield (
            f"tic_tac_toe: ismcts as {side} loses {losses} of the {ends} ends that a rival can reach",
            not losses,
        )
    yield move_times("tic_tac_toe", bot)


def main() -> None:
    parts = {part.__name__: part for part in (greedy, realism, tic_tac_toe, hanabi)}
    parts["greedy_balance"] = partial(balance, "greedy", 6000)
    parts["quick_ismcts_balance"] = partial(balance, "ismcts:12", 400)
    for name, rival in product(GAMES, ISMCTS_GAMES):
        parts[f"ismcts_{name}_{rival}"] = partial(ismcts, name, rival, ISMCTS_GAMES[rival])
    parts["quick_ismcts_senji_greedy"] = partial(ismcts, "senji", "greedy", 200, "ismcts:60")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part; may be repeated")
    missed = False
    for name in parser.parse_args().only or parts:
        for line, met in parts[name]():
            print(line + {True: ": met", False: ": MISSED", None: ""}[met], flush=True)
            missed |= met is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
