"""The structures that Python and the run-time library share, field for field."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_double, c_int64, c_void_p
from enum import IntEnum

NONE = -(2**63)


class Status(IntEnum):
    """How a native game ends."""

    FINISHED = 0
    CUT_SHORT = 1
    """At the limit of decisions."""
    FAULT = 2
    BREACH = 3
    """An invariant, a pool or a clause of some state does not hold."""
    NEGATIVE_COST = 4
    DEFERRED = 5
    """Only Python can tell how it goes on."""
    STOPPED = 6


class BotKind(IntEnum):
    RANDOM = 0
    GREEDY = 1
    SEARCHING = 2


class Command(IntEnum):
    START = 0
    LIST = 1
    APPLY = 2
    EXPIRE = 3
    READ = 4
    AUDIT = 5


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class SearchSettings(Structure):
    """Each is the constant of that name in `lab.bots.ismcts` or `lab.bots.playouts`."""

    _fields_ = (
        *_fields(c_double, "exploration trust_in_hints evidence decisive_lead"),
        *_fields(c_int64, "fewest_pairs kept_deals deepest rating_work"),
        *_fields(c_int64, "longest_playout longest_with_standing steps_before_standing steps_before_score"),
    )


class BotSettings(Structure):
    """The constants of `lab.bots.loop_breaker` and `lab.bots.simple`."""

    _fields_ = (
        ("search", SearchSettings),
        ("stray_chance", c_double),
        *_fields(c_int64, "most_repeats most_rounds most_tried"),
    )


class Bot(Structure):
    """`always` and `never` are option counters, or -1. A search with 0 `iterations` stops at `work`."""

    _fields_ = (
        *_fields(c_int64, "kind looks_ahead always never"),
        ("randomness", c_double),
        *_fields(c_int64, "iterations work"),
    )


class Plan(Structure):
    """`audited` checks the invariants at each decision. Without `counted`, only results are kept."""

    _fields_ = (
        ("settings", BotSettings),
        ("lineup", POINTER(Bot)),
        *_fields(c_int64, "max_decisions audited counted"),
        ("role_slots", POINTER(c_int64)),
        ("role_count", c_int64),
    )


class Arrays(Structure):
    """The addresses of the arrays of `Counts`, which the library calls by that name."""

    _fields_ = (
        *_fields(c_void_p, "summaries scores opening_scores events score_totals score_changes"),
        *_fields(c_void_p, "offered chosen chosen_by_winners covered"),
        ("rounds", POINTER(c_int64)),
        *_fields(c_int64, "round_count round_room"),
    )


class Step(Structure):
    _fields_ = (
        *_fields(c_int64, "command player argument line to_act round winners fuel"),
        ("result", c_void_p),
    )
