"""What `simulate` and `compare` return."""

from __future__ import annotations

from typing import Any, Literal

from attrs import asdict, field, frozen

from shogun_rules.errors import Error
from shogun_rules.lab.options import is_one_value


@frozen
class Estimate:
    """A figure with its 95% interval, from this many games. A single game gives no interval."""

    value: float
    low: float | None
    high: float | None
    games: int


@frozen
class GameRow:
    """One finished game. `number` counts from 1, and `seed` is what `new_game` was given."""

    number: int
    seed: int
    winners: tuple[str, ...]
    scores: dict[str, int]
    reason: str
    rounds: int
    decisions: int
    bots: dict[str, str]


@frozen
class FailedGame:
    """A game that was cut at the decision limit, or in which the rules had a fault."""

    number: int
    seed: int
    rounds: int
    decisions: int
    bots: dict[str, str]
    message: str


@frozen
class Report:
    """What happened in a run of games. `figures` is by measure, and then by subject."""

    title: str
    variants: tuple[str, ...]
    players: tuple[str, ...]
    bots: tuple[str, ...]
    seed: int
    max_decisions: int
    asked: int
    finished: int
    unfinished: int
    faulty: int
    interrupted: bool
    uneven_seats: tuple[str, ...]
    """The seats whose share of the wins is further from an equal share than luck explains."""
    figures: dict[str, dict[str, Estimate]] = field(repr=False)
    histograms: dict[str, dict[int, int]] = field(repr=False)
    """How many games lasted each number of `rounds`, and how many players ended with each of the `scores`."""
    unfinished_games: tuple[FailedGame, ...] = field(repr=False)
    faults: tuple[FailedGame, ...] = field(repr=False)
    games: tuple[GameRow, ...] | None = field(repr=False)
    """The finished games in order, if rows were asked for."""
    engine: Literal["native", "python"] = field(default="python", eq=False)
    """Which one played. It is left out of comparisons, since both play the same games."""

    def to_json(self) -> dict[str, Any]:
        """The report as `simulate --json` prints it."""
        summary = asdict(self, value_serializer=_plain)
        summary["histograms"] = {
            name: [{"value": value, "count": count} for value, count in counts.items()]
            for name, counts in self.histograms.items()
        }
        summary["seed_text"] = str(self.seed)  # JavaScript rounds a number above 2**53.
        games = summary.pop("games")
        return {"summary": summary} if games is None else {"summary": summary, "games": games}


@frozen
class Difference:
    """One figure under both rulesets. `change` is the variant less the base.

    `p` is already adjusted for all the comparisons made, and the verdict is "real" if it is 0.05 or less.
    "identical" means the same in every pair of games, and "unmatched" that only one ruleset has the figure.
    """

    base: Estimate | None
    variant: Estimate | None
    change: Estimate | None
    p: float | None
    verdict: Literal["real", "noise", "identical", "unmatched"]


@frozen
class Adaptation:
    """Under the variant, the bots took this option whenever they could, although the hints shun it.

    The rates are those of one seat that does so, among others that follow the hints.
    """

    option: str
    win_rate: Estimate
    base_win_rate: Estimate | None
    """`None` if the option is new."""


@frozen
class Comparison:
    """Two rulesets, played on the same seeds. `differences` is by measure, and then by subject."""

    base: Report
    variant: Report
    differences: dict[str, dict[str, Difference]] = field(repr=False)
    adapted: Adaptation | None = None

    @property
    def untried(self) -> list[str]:
        """The options that the variant offered and its bots never took. Nothing is known of their effect."""
        taken = self.variant.figures["option_taken"]
        return [option for option, share in taken.items() if not share.value and not is_one_value(option)]

    @property
    def real(self) -> dict[tuple[str, str], Difference]:
        """The differences that luck does not explain, by measure and subject."""
        return {
            (measure, subject): difference
            for measure, subjects in self.differences.items()
            for subject, difference in subjects.items()
            if difference.verdict == "real"
        }

    def to_json(self) -> dict[str, Any]:
        """The comparison as `compare --json` prints it."""
        return {
            "real": [{"measure": measure, "subject": subject} for measure, subject in self.real],
            "adapted": self.adapted and asdict(self.adapted),
            "untried": self.untried,
            "differences": {
                measure: {subject: asdict(difference) for subject, difference in subjects.items()}
                for measure, subjects in self.differences.items()
            },
            "base": self.base.to_json(),
            "variant": self.variant.to_json(),
        }


@frozen
class Playouts:
    """What came of playing on from one position. A shared win is divided among the winners."""

    games: int
    unfinished: int
    """The games that were cut at the limit of decisions. Nobody wins them, and they have no scores."""
    decisions: int
    """In all the games together."""
    wins: dict[str, float]
    scores: dict[str, float]
    engine: Literal["native", "python"] = field(eq=False)


class WorkersLost(Error):
    """A worker process was killed, or the cluster went away. `result` covers the games that were finished."""

    result: Report | Comparison


def _plain(owner: object, attribute: object, value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
