"""The options that are worth showing greyed out: those that are on offer, and fail a `require`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from math import prod
from typing import NamedTuple

from shogun_rules.compiler.program import ConditionInfo, FamilyInfo, State
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.engine import questions
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.machine import Asked, Machine
from shogun_rules.engine.questions import Unavailable
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import Refusal

MOST_ALIKE = 8
"""If more of one option's actions fail the same condition, they are not listed one by one."""
MOST_SHUT = 3
"""If one reason shuts more options than this, they belong to another case, and are left out."""
MOST_TRIED = 2_000
"""The illegal actions of one option that are looked at."""


class Failure(NamedTuple):
    action_id: int
    condition: ConditionInfo
    values: tuple[object, ...]


def unavailable_options(machine: Machine, s: State, asked: Asked) -> tuple[Unavailable, ...]:
    if asked[0] == CHANCE_SEAT:
        return ()
    with machine.running(s):
        finder = _Finder(machine, s, asked)
        found = [finder.of(option.family) for option in machine.decision(asked[1]).options]
    shut = Counter(reason for each in found for reason in {option.refusal.text for option in each})
    return tuple(option for each in found for option in each if shut[option.refusal.text] <= MOST_SHUT)


def failures(machine: Machine, s: State, asked: Asked, family: FamilyInfo) -> Iterator[Failure]:
    """The actions of one option whose arguments are on offer, and that fail a condition."""
    seat, frame, legal = asked[0], asked[1], set(asked[2])
    decision, offset, tries = machine.decision(frame), 0, MOST_TRIED
    parameters = [domain.name for domain in family.domains]
    names_a_player, refusal = _names_a_player(machine, family), machine.functions[decision.refusal]
    # By how many parameters a condition knows: how many actions in a row it refuses alike.
    spans = [prod(domain.size for domain in family.domains[n:]) for n in range(len(parameters) + 1)]
    while offset < family.size and tries:
        action_id = family.first_id + offset
        if action_id in legal:
            offset += 1
            continue
        tries -= 1
        refuel(s)
        index, values = refusal(s, frame, action_id)
        condition = decision.conditions[index]
        span = spans[condition.parameters_known]
        offset += span - offset % span
        names_self = names_a_player and machine.catalogue.held_as(action_id) == [seat]
        if condition.name not in parameters and not names_self:
            yield Failure(action_id, condition, values)


def _names_a_player(machine: Machine, family: FamilyInfo) -> bool:
    return [domain.type.table for domain in family.domains] == [machine.program.player_table]


class _Finder:
    def __init__(self, machine: Machine, s: State, asked: Asked) -> None:
        self._machine, self._state, self._asked = machine, s, asked
        self._known: State | None = None

    def of(self, family: FamilyInfo) -> list[Unavailable]:
        alike: dict[str, list[Failure]] = {}
        for failure in failures(self._machine, self._state, self._asked, family):
            alike.setdefault(failure.condition.name, []).append(failure)
        has_legal = any(0 <= action_id - family.first_id < family.size for action_id in self._asked[2])
        # "Decline the offer from ..." need not be said of each player, when nobody has made one.
        fails_for_everyone = _names_a_player(self._machine, family) and not has_legal and len(alike) == 1
        few = [] if fails_for_everyone else [f for f in alike.values() if len(f) <= MOST_ALIKE]
        # One that is refused before all its arguments are known has no label, and may come up again.
        listed = {(o.text, o.refusal): o for o in map(self._singly, chain(*few)) if o}
        if listed or has_legal:
            return list(listed.values())
        return [self._summary(group[0], 0) for group in alike.values()][:1]

    def _singly(self, failure: Failure) -> Unavailable | None:
        """`None` if its words would be about nothing, as in "Bid for nothing"."""
        machine, action_id = self._machine, failure.action_id
        action = machine.catalogue[action_id]
        if failure.condition.parameters_known < len(action.parameters):
            return self._summary(failure, failure.condition.parameters_known)
        # A label is written for legal actions. For others it might read a secret, or meet a fault.
        known = self._known = self._known or views.masked(machine, self._state, self._asked[0])
        refuel(known)
        with suppress(Exception):
            words = questions.words_of(machine, known, self._asked, action_id)
            if any(value in (None, [], {"size": 0, "items": {}}) for value in words.data.values()):
                return None
            return Unavailable(words.text, self._refusal(failure), action)
        return Unavailable(questions.plain_words(machine, action_id), self._refusal(failure), action)

    def _summary(self, failure: Failure, arguments: int) -> Unavailable:
        text = questions.plain_words(self._machine, failure.action_id, arguments)
        return Unavailable(text, self._refusal(failure), None)

    def _refusal(self, failure: Failure) -> Refusal:
        return questions.refusal_by(self._machine, failure.condition, failure.values)
