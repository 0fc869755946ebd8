"""What a ruleset declares."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache

from shogun_rules.checker.types import Goal, Type, row_of
from shogun_rules.compiler.program import FamilyInfo
from shogun_rules.engine.game import Rules
from shogun_rules.engine.inspector.counters import Counters
from shogun_rules.engine.inspector.declarations import (
    ActionKind,
    Decision,
    EventShape,
    Parameter,
    StateVariable,
    Table,
)
from shogun_rules.engine.secrecy.flows import secret_flows
from shogun_rules.engine.secrecy.views import Result
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.source import Position
from shogun_rules.words import spaced


class RulesInspector:
    """From `inspect(rules)`. Mappings are by name, in the order of declaration."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._program = rules._program

    @property
    def bundle(self) -> Bundle:
        """The source files of the game and its variants."""
        return self._rules._bundle

    @property
    def heading(self) -> Position:
        """Where the game's first line is."""
        return self._program.lines[0].at

    def players(self, count: int) -> tuple[str, ...]:
        """The players' names at this player count. Raises `UsageError` if the rules do not allow it."""
        return self._rules._machine(count).players

    @property
    def player_table(self) -> str:
        """The name of the table whose rows are the players."""
        return self._program.player_table

    @property
    def score_name(self) -> str | None:
        """What the rules call the score, or `None` if they keep none."""
        return self._program.score_name if self._program.score is not None else None

    @property
    def goal(self) -> Goal:
        """What the players aim at, and whether alone, in teams or together."""
        return self._program.goal

    def has_one_side(self, players: int) -> bool:
        """Whether all win or lose as one, against the game."""
        return self.goal.sides == "together" or players == 1

    def payoffs(self, result: Result) -> dict[str, float]:
        """What a result is worth to each player.

        That is their score, if they play for it. Otherwise the winners share 1 and the others -1, and a draw
        is 0. A lone player, and each of those who play together, gets 1 for a win and -1 for a loss.
        """
        players, winners = result.scores, result.winners
        if self.goal.for_score:
            return {player: float(score) for player, score in players.items()}
        if self.has_one_side(len(players)):
            return dict.fromkeys(players, 1.0 if winners else -1.0)
        if len(winners) in (0, len(players)):
            return dict.fromkeys(players, 0.0)
        return {p: 1 / len(winners) if p in winners else -1 / (len(players) - len(winners)) for p in players}

    @property
    def has_standing(self) -> bool:
        """Whether the rules have a `hint standing`."""
        return self._program.standing is not None

    @cached_property
    def variables(self) -> Mapping[str, StateVariable]:
        return {
            v.name: StateVariable(v.name, v.at, v.type, v.index_tables, v.secret)
            for v in self._program.variables
        }

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        return {
            name: Table(name, table.rows, {title: c.type.items for title, c in table.columns.items()})
            for name, table in self._program.tables.items()
        }

    @cached_property
    def row_titles(self) -> Mapping[str, Mapping[str, str]]:
        """Each table's rows, with the words that events and prompts use for them."""
        wording = self._rules._machine(self._rules.players[0]).wording
        return {
            name: {row: wording.words(index, row_of(name)) for index, row in enumerate(table.rows)}
            for name, table in self._program.tables.items()
        }

    @cached_property
    def constant_types(self) -> Mapping[str, Type]:
        return {name: constant.type for name, constant in self._program.constants.items()}

    @cached_property
    def subset_tables(self) -> Mapping[str, str]:
        """The table from which each subset takes its rows."""
        return {name: subset.type.items.table for name, subset in self._program.subsets.items()}

    @cached_property
    def graph_tables(self) -> Mapping[str, str]:
        """The table whose rows each graph links."""
        return {name: graph.type.items.items.table for name, graph in self._program.graphs.items()}

    @cached_property
    def texts(self) -> Mapping[Position, str]:
        """Each description, prompt, label and ruling with its constants filled in, by where it is written."""
        return self._rules._described()

    @cached_property
    def text_values(self) -> Mapping[Position, tuple[str | None, ...]]:
        """The values in each of `texts`, in words. One that is known only in play is `None`."""
        found = {}
        for info, words in zip(self._program.descriptions, self._rules._description_words(), strict=True):
            found[info.at] = tuple(
                None if text == f"‹{spaced(key)}›" else text
                for key, text in zip(info.template.keys, words, strict=True)
            )
        return found

    @cached_property
    def action_kinds(self) -> tuple[ActionKind, ...]:
        return tuple(map(_action_kind, self._program.families))

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(self._decision_at.values())

    @cached_property
    def _decision_at(self) -> dict[int, Decision]:
        decisions = {}
        for number, point in enumerate(self._program.points):
            if point.decision:
                prompt = point.decision.prompt
                types = dict(zip(prompt.keys, prompt.types, strict=True)) if prompt else {}
                kinds = tuple(_action_kind(option.family) for option in point.decision.options)
                places = tuple(option.at for option in point.decision.options)
                decisions[number] = Decision(point.line.rule, point.line.at, types, kinds, places)
        return decisions

    @cached_property
    def counters(self) -> Counters:
        return Counters(self.decisions, self._rules.actions, self._program.events)

    @cached_property
    def phases(self) -> tuple[str, ...]:
        """Every name that `Game.phase` can have."""
        sites = (site for site in self._program.events if site.automatic and site.kind == "phase")
        return tuple(dict.fromkeys(str(site.template.parts[0]) for site in sites))

    @cached_property
    def announced_kinds(self) -> frozenset[str]:
        """The kinds of event that the rules announce, without those that the engine adds."""
        return frozenset(site.kind for site in self._program.events if not site.automatic)

    @cached_property
    def event_shapes(self) -> tuple[EventShape, ...]:
        sites = self._program.events
        return tuple(EventShape(s.kind, s.automatic, s.template.keys, s.template.types) for s in sites)

    @cached_property
    def endings(self) -> tuple[Position, ...]:
        """Where each `end` is written."""
        return tuple(site.line.at for site in self._program.events if site.kind == "ended")

    @cached_property
    def reveals(self) -> tuple[Position, ...]:
        """Where each `reveal` is written."""
        return tuple(site.line.at for site in self._program.events if site.reveals)

    @cached_property
    def chance_types(self) -> tuple[Type, ...]:
        """The type of the outcome of each roll and draw. It is empty if the game has no chance."""
        sites = (site for site in self._program.events if site.automatic and site.kind in ("rolled", "drew"))
        return tuple(site.template.types[0].items for site in sites)

    @property
    def has_simultaneous_play(self) -> bool:
        """Whether the rules have a `together` or a `negotiate`."""
        return any(point.key.startswith("part ") for point in self._program.points)

    @property
    def has_secret_state(self) -> bool:
        return any(variable.secret for variable in self._program.variables)

    def rows_in_play(self, variable: str, players: int) -> list[list[str]]:
        """The rows along each index of a state variable, at this player count."""
        return self._rules._machine(players).cells.members[variable]

    @property
    def hides_choices(self) -> bool:
        """Whether a player may have to decide without knowing an earlier choice that a local still holds."""
        flows = secret_flows(self.bundle)
        return flows.hides_choices or not flows.complete

    def secret_cell_count(self, players: int) -> int:
        """How many cells of state may be hidden from somebody, at this player count."""
        return len(self._rules._machine(players).cells.secret)


@lru_cache(maxsize=16)
def inspector_of(rules: Rules) -> RulesInspector:
    return RulesInspector(rules)


def _action_kind(family: FamilyInfo) -> ActionKind:
    parameters = tuple(Parameter(domain.name, domain.type) for domain in family.domains)
    return ActionKind(family.name, parameters, range(family.first_id, family.first_id + family.size))
