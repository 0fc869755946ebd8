"""What a player is being asked, and why an answer is refused."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from attrs import field, frozen

from shogun_rules.checker.types import Domain
from shogun_rules.compiler.program import ASKED, BLOCK, ENDING, Decision, State
from shogun_rules.engine.actions import Action
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.log import EXPIRY, Entry
from shogun_rules.engine.machine import Asked, Machine
from shogun_rules.engine.wording import MAX_WORDS, Json, too_many_words
from shogun_rules.errors import Refusal, UsageError, printable
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import listed, spaced


@frozen
class Option:
    """A legal action, with words for its button and the values that those words show."""

    action: Action
    text: str
    data: dict[str, Json] = field(hash=False)


@frozen
class Prompt:
    """What is being asked of a player. `rule` and `source` tell which rule asks."""

    text: str
    data: dict[str, Json] = field(hash=False)
    options: tuple[Option, ...]
    rule: str
    source: str

    def __str__(self) -> str:
        return self.text


UNKNOWN_ACTION = "unknown_action"
CLOCK = "(clock)"
"""Who gives the input "expire"."""


def outcome(machine: Machine, site: int, value: int, probability: Fraction | None = None) -> Action:
    event = machine.program.events[site]
    name, type_ = "draw" if event.kind == "drew" else "roll", event.template.types[0].items
    return Action(
        name, ("outcome",), (machine.wording.json(value, type_),), value, probability, (str(type_),)
    )


def written_input(machine: Machine, entry: Entry) -> tuple[str, str]:
    """Who gave one of the log's inputs, and its text."""
    if entry[0] == EXPIRY:
        return CLOCK, "expire"
    _, seat, answer, where = entry
    action = outcome(machine, where, answer) if seat == CHANCE_SEAT else machine.catalogue[answer]
    return machine.names[seat], str(action)


def outcomes(machine: Machine, s: State, asked: Asked) -> tuple[Action, ...]:
    due = Pending(*asked[1])
    items = due.outcomes(s)
    return tuple(outcome(machine, due.site, v, Fraction(items.count(v), len(items))) for v in asked[2])


def prompt(machine: Machine, s: State, asked: Asked) -> Prompt:
    seat, frame, _ = asked
    if seat == CHANCE_SEAT:
        due = Pending(*frame)
        line = machine.program.events[due.site].line
        text = (
            "What does the die show?"
            if due.faces
            else f"What is drawn from {machine.cells.at[due.source].name}?"
        )
        options = tuple(Option(a, spaced(str(a.arguments[0])), {}) for a in outcomes(machine, s, asked))
        return Prompt(text, {"remaining": due.remaining}, options, line.rule, str(line.at))
    point = machine.program.points[frame[0]]
    assert point.decision
    with machine.running(s):
        options = tuple(_options(machine, s, asked))
        text, data = "Choose.", {}
        if template := point.decision.prompt:
            shown = point.decision.prompt_values
            values = () if shown is None else machine.functions[shown](s, frame)
            text, data = machine.wording.fill(template, values), machine.wording.data(template, values)
    return Prompt(text, data, options, point.line.rule, str(point.line.at))


def _options(machine: Machine, s: State, asked: Asked) -> Iterator[Option]:
    decision, length = machine.decision(asked[1]), 0
    for action_id in asked[2]:
        option = _option(machine, s, asked, decision, action_id)
        length += len(option.text)
        if length > MAX_WORDS:
            raise too_many_words(machine.program.points[asked[1][0]].line.at)
        yield option


def _option(machine: Machine, s: State, asked: Asked, decision: Decision, action_id: int) -> Option:
    action, family, wording = (
        machine.catalogue[action_id],
        machine.catalogue.family(action_id),
        machine.wording,
    )
    label = next(option.label for option in decision.options if option.family.first_id == family.first_id)
    if label:
        shown = decision.label_values if label.keys else None
        values = () if shown is None else machine.functions[shown](s, asked[1], action_id)
        return Option(action, wording.fill(label, values), wording.data(label, values))
    words = [
        wording.words(v, d.type)
        for v, d in zip(machine.catalogue.held_as(action_id), family.domains, strict=True)
    ]
    alone = words and all(
        option.family == family or option.family.name == "pass" for option in decision.options
    )
    text = ", ".join(words) if alone else " ".join([spaced(family.name), *words])
    return Option(action, text[:1].upper() + text[1:], {})


def judge(machine: Machine, s: State, player: object, action: object) -> tuple[Asked, int] | Refusal:
    """The question and the id of this answer to it, or why it is none."""
    try:
        seat = machine.seat(player)
    except UsageError as error:
        return Refusal("seated", str(error), str(machine.program.lines[0].at))
    action = action.action if isinstance(action, Option) else action
    asked = machine.asked(s, seat)
    if asked is None:
        return _not_asked(machine, s, seat)
    text = str(action) if isinstance(action, Action | str) else ""
    if seat == CHANCE_SEAT:
        listing = {str(possible): possible.id for possible in outcomes(machine, s, asked)}
        if text in listing:
            return asked, listing[text]
        source = str(machine.program.events[asked[1][2]].line.at)
        return Refusal("possible_outcome", f"{_quoted(action)} cannot come up here", source)
    ids = machine.catalogue.ids(text)
    for action_id in ids:
        if action_id in asked[2]:
            return asked, action_id
    return _refusal(machine, s, asked, action, ids)


def _quoted(action: object) -> str:
    shown = str(action) if isinstance(action, Action | str) else type(action).__name__
    return f"'{printable(shown[:100])}'"


def _not_asked(machine: Machine, s: State, seat: int | None) -> Refusal:
    if s[ENDING]:
        return Refusal("game_not_over", "The game is over", s[ENDING].source)
    # Where another player's part stands is their secret, so name the block.
    frame = s[BLOCK].then if s[BLOCK] else s[ASKED] and s[ASKED][1]
    frame = frame[1] if isinstance(frame, Pending) else frame
    at = machine.program.points[frame[0]].line.at if frame else machine.program.lines[0].at
    who = "A spectator" if seat is None else machine.names[seat]
    return Refusal(
        "to_act", f"{who} is not to act; the game waits for {listed(machine.to_act(s)) or 'nobody'}", str(at)
    )


def _refusal(machine: Machine, s: State, asked: Asked, action: object, ids: tuple[int, ...]) -> Refusal:
    frame = asked[1]
    point = machine.program.points[frame[0]]
    assert point.decision
    families = [option.family for option in point.decision.options]
    for action_id in ids:
        if machine.catalogue.family(action_id) in families:
            with machine.running(s):
                index, values = machine.functions[point.decision.refusal](s, frame, action_id)
                condition = point.decision.conditions[index]
                return Refusal(
                    condition.name, machine.wording.fill(condition.reason, values), str(condition.at)
                )
    if ids:
        offered = ", ".join(family.name for family in families)
        return Refusal(
            "offered",
            f"{_quoted(action)} does not answer this decision, which takes {offered}",
            str(point.line.at),
        )
    text = action[:100] if isinstance(action, str) else ""
    hint = did_you_mean(text, (str(machine.catalogue[i]) for i in asked[2]))
    for family in families:
        if [family.name] == text.split()[:1] and any(d.type.kind != "row" for d in family.domains):
            hint = f"; it takes {listed(list(map(_wanted, family.domains)))}"
    return Refusal(UNKNOWN_ACTION, f"There is no action {_quoted(action)}{hint}", str(point.line.at))


def _wanted(domain: Domain) -> str:
    kinds = {"int": f"{domain.lowest} to {domain.lowest + domain.size - 1}", "bool": "true or false"}
    return f"{domain.name} ({kinds.get(domain.type.kind, domain.type.table)})"
