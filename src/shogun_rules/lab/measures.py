"""What the lab measures. A figure is one measure of one subject, such as the win rate of a seat."""

from __future__ import annotations

from typing import Literal, NamedTuple

WIN = 720_720
"""One win, in units that up to 16 joint winners share exactly. Whole numbers add up alike in any order."""

Figure = tuple[str, str]
"""A measure's name, and a subject."""

OUTCOMES = ("one winner", "a shared win", "no winner", "no end", "a fault")

FINISHED: Figure = ("", "finished")
"""Not reported: it counts the finished games, for the figures that a game may leave out."""


class Measure(NamedTuple):
    title: str
    """How a figure reads, with `{}` for its subject."""
    kind: Literal["mean", "per_game", "share", "win_share"]
    """A `per_game` figure that a finished game leaves out counts as 0. A `win_share` is in units of `WIN`."""
    main: bool = True
    """The few main figures get most of a comparison's allowance for false alarms."""
    percent: bool = False
    signed: bool = False


def _share(title: str, kind: Literal["per_game", "share", "win_share"], main: bool = True) -> Measure:
    return Measure(title, kind, main, percent=True)


MEASURES = {
    "seat_win_rate": _share("win rate of {}", "win_share"),
    "seat_score": Measure("score of {}", "mean", signed=True),
    "bot_win_rate": _share("win rate of the bot {}, per seat", "win_share"),
    "bot_score": Measure("score of the bot {}", "mean", signed=True),
    "length": Measure("{} in a game", "mean"),
    "score": Measure("{} score", "mean", signed=True),
    "score_gap": Measure("gap from {}", "mean"),
    "lead": Measure("lead {} in a game", "mean"),
    "leader_wins": _share("the leader at {} wins", "win_share"),
    "outcome": _share("games with {}", "share"),
    "ending": _share("games that end by {}", "per_game"),
    "holder_wins": _share("the holder of {} wins", "win_share"),
    "holder_keeps": _share("the holder of {} keeps it", "share"),
    "holder_edge": Measure("extra score a round for the holder of {}", "mean", signed=True),
    "holder_wins_by_round": _share("the holder of {} wins", "win_share", main=False),
    "score_by_rule": Measure("score from {}", "per_game", signed=True),
    "event": Measure("{} events in a game", "per_game", main=False),
    "option_chosen": Measure("{} chosen in a game", "per_game", main=False),
    "option_taken": _share("{} taken when offered", "share", main=False),
    "option_wins": _share("the chooser of {} wins", "win_share", main=False),
}
