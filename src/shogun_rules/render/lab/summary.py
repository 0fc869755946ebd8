"""The findings and tables of a run of games, in reading order, for the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from shogun_rules.lab.results import Report
from shogun_rules.render.lab.numbers import FormattedEstimate, cells, label
from shogun_rules.words import counted, listed

MOST_OPTIONS = 10
MOST_FAULTS = 3
_NEARLY_ALWAYS = 0.99

OPTION_MEASURES = {
    "option_chosen": "chosen in a game",
    "option_taken": "taken when offered",
    "option_wins": "the chooser wins",
}
INTERVALS = (
    "A range is a 95% interval: the true figure for these bots very probably lies in it. "
    "Four times as many games make it half as wide."
)
_LEFT_OUT = "The figures leave such games out."
_OPTION_NOTE = "An option may go with winning because those who are ahead get to choose it."
_TOPICS = {
    "Who wins": ("seat_win_rate", "bot_win_rate", "leader_wins"),
    "Tracked roles": ("holder_wins", "holder_keeps", "holder_edge"),
    "How games go": ("length", "lead", "outcome", "ending"),
    "Final scores": ("seat_score", "bot_score", "score", "score_gap"),
    "Score by the rule that gave it, all players together": ("score_by_rule",),
}


class Row(NamedTuple):
    label: str
    cells: tuple[FormattedEstimate, ...]
    verdict: str = ""


class Table(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[Row]
    note: str = ""


class Summary(NamedTuple):
    title: str
    setting: str
    warnings: list[str]
    findings: list[str]
    tables: list[Table]
    details: list[Table]
    """Hundreds of rows, which are shown only to those who ask."""
    notes: list[str]


def summarise(report: Report) -> Summary:
    tables = [_figures(report, title, measures) for title, measures in _TOPICS.items()]
    tables.append(_options(report, "The commonest choices", _commonest(report)))
    details = [
        _figures(report, "Tracked roles, round by round", ("holder_wins_by_round",)),
        _figures(report, "Events", ("event",)),
        _options(report, "Every option", list(report.figures["option_chosen"])),
    ]
    return Summary(
        title=" + ".join([report.title, *report.variants]),
        setting=setting(report, counted(played(report), "game")),
        warnings=[*interruption(report, "games"), *mishaps(report)],
        findings=list(_findings(report)),
        tables=[table for table in tables if table.rows],
        details=[table for table in details if table.rows],
        notes=[INTERVALS],
    )


def played(report: Report) -> int:
    return report.finished + report.unfinished + report.faulty


def setting(report: Report, games: str) -> str:
    bots = listed([f"{count} {name}" for name, count in Counter(report.bots).items()])
    moving = ", changing seats" if len(set(report.bots)) > 1 else ""
    return f"{games} of {counted(len(report.players), 'player')}. Bots: {bots}{moving}. Seed {report.seed}."


def interruption(report: Report, unit: str) -> Iterator[str]:
    if report.interrupted:
        yield f"Interrupted after {played(report):,} of {report.asked:,} {unit}."


def mishaps(report: Report, where: str = "") -> Iterator[str]:
    if report.unfinished:
        first = report.unfinished_games[0]
        yield (
            f"{counted(report.unfinished, 'game')}{where} had no end after {report.max_decisions:,} "
            f"decisions. The first is game {first.number} (seed {first.seed}). {_LEFT_OUT}"
        )
    if report.faulty:
        yield f"The rules had a fault in {counted(report.faulty, 'game')}{where}. {_LEFT_OUT}"
        firsts = {fault.message: fault for fault in reversed(report.faults)}.values()
        for fault in sorted(firsts, key=lambda fault: fault.number)[:MOST_FAULTS]:
            yield f"Game {fault.number} (seed {fault.seed}):\n{fault.message}"


def general(option: str) -> str:
    """An option's name without its argument: `rule.option` for `rule.option argument`."""
    rule, dot, action = option.rpartition(".")
    return rule + dot + action.partition(" ")[0]


def _commonest(report: Report) -> list[str]:
    """Where an option is nearly always taken, the choice lies in its argument."""
    chosen, taken = report.figures["option_chosen"], report.figures["option_taken"]
    forced = {name for name, share in taken.items() if share.value > _NEARLY_ALWAYS}
    names = [
        name for name in chosen if name not in forced and (name == general(name) or general(name) in forced)
    ]
    return sorted(names, key=lambda name: -chosen[name].value)[:MOST_OPTIONS]


def _findings(report: Report) -> Iterator[str]:
    rates = report.figures["seat_win_rate"]
    if not report.finished:
        yield "No game was finished."
        return
    rounds = cells("length", report.figures["length"]["rounds"])[0]
    yield f"A game lasts {rounds.value} rounds on average."
    equal = sum(rate.value for rate in rates.values()) / len(rates)
    if not equal:
        yield "Nobody won any game."
    elif report.uneven_seats:
        seats = [
            f"{seat} wins {'more' if rates[seat].value > equal else 'less'}" for seat in report.uneven_seats
        ]
        yield f"The seats really differ: {listed(seats)} than an equal share."
    elif len(rates) > 1:
        yield "The differences between the seats' win rates could be noise."


def _figures(report: Report, title: str, measures: tuple[str, ...]) -> Table:
    rows = [
        Row(label(measure, subject), cells(measure, estimate))
        for measure in measures
        for subject, estimate in report.figures[measure].items()
        if estimate.value or measure != "outcome"
    ]
    return Table(title, ("",), rows)


def _options(report: Report, title: str, names: list[str]) -> Table:
    rows = [
        Row(name, tuple(cells(measure, report.figures[measure].get(name))[0] for measure in OPTION_MEASURES))
        for name in names
    ]
    return Table(title, tuple(OPTION_MEASURES.values()), rows, _OPTION_NOTE)
