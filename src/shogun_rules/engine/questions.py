"""What a player is being asked, and why an answer is refused."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from attrs import field, frozen

from shogun_rules.checker.types import Domain, Template
from shogun_rules.compiler.program import ASKED, BLOCK, ENDING, ConditionInfo, Decision, State
from shogun_rules.engine.actions import Action
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.log import EXPIRY, Entry
from shogun_rules.engine.machine import Asked, Machine
from shogun_rules.engine.wording import LONGEST_KEPT, MAX_WORDS, Json, Words, too_many_words
from shogun_rules.errors import Refusal, UsageError, printable
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import listed, spaced


class _WithToken:
    """A token is made when it is first read, since it costs more than all the rest of its option."""

    __slots__ = ("_token",)
    _token: str | Callable[[], str]


@frozen
class Option(_WithToken):
    """A legal action, with words for its button and the values that those words show."""

    action: Action
    text: str
    data: dict[str, Json] = field(hash=False)
    undoable: bool | None = field(default=None, eq=False, repr=False)
    """Whether the step could be taken back at once. `None` unless the prompt was asked to say."""

    @property
    def token(self) -> str:
        """For `Game.apply`. It serves once, and only while the question and this option are as they were."""
        token = getattr(self, "_token", "")
        return token if isinstance(token, str) else _with_token(self, token()).token

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.action, self.text, self.data, self.undoable, self.token)

    def to_json(self) -> dict[str, Json]:
        fields = {"action": self.action.to_json(), "text": self.text, "data": self.data, "token": self.token}
        return fields if self.undoable is None else fields | {"undoable": self.undoable}


def _with_token(option: Option, token: str | Callable[[], str]) -> Option:
    object.__setattr__(option, "_token", token)
    return option


def _unpickled(action: Action, text: str, data: dict[str, Json], undoable: bool | None, token: str) -> Option:
    return _with_token(Option(action, text, data, undoable), token)


@frozen
class Unavailable:
    """An option to show greyed out. It has no `action` if it stands for several that fail alike."""

    text: str
    refusal: Refusal
    action: Action | None

    def to_json(self) -> dict[str, Json]:
        action = self.action and self.action.to_json()
        return {"text": self.text, "refusal": self.refusal.to_json(), "action": action}


@frozen
class Prompt:
    """What is being asked of a player. `rule` and `source` tell which rule asks."""

    text: str
    data: dict[str, Json] = field(hash=False)
    options: tuple[Option, ...]
    rule: str
    source: str
    unavailable: tuple[Unavailable, ...] = field(default=(), repr=False)
    """Empty unless the prompt was asked for them."""

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Json]:
        return {
            "text": self.text,
            "data": self.data,
            "options": [option.to_json() for option in self.options],
            "rule": self.rule,
            "source": self.source,
            "unavailable": [option.to_json() for option in self.unavailable],
        }


class Legal(NamedTuple):
    """An answer that has been judged legal."""

    asked: Asked
    action_id: int


UNKNOWN_ACTION = "unknown_action"
STALE = "stale"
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


def prompt(
    machine: Machine,
    s: State,
    asked: Asked,
    token: Callable[[Action, Words, Words], str],
    undoable: Callable[[int], bool] | None,
) -> Prompt:
    with machine.running(s):
        question, words = shown_by_question(machine, s, asked)
    if asked[0] == CHANCE_SEAT:
        actions = outcomes(machine, s, asked)
        line = machine.program.events[Pending(*asked[1]).site].line
    else:
        actions = tuple(machine.catalogue[action_id] for action_id in asked[2])
        line = machine.program.points[asked[1][0]].line
    options = tuple(
        _with_token(
            Option(action, shown.text, _own(shown.data), undoable(action.id) if undoable else None),
            partial(token, action, question, shown),
        )
        for action, shown in zip(actions, words, strict=True)
    )
    return Prompt(question.text, _own(question.data), options, line.rule, str(line.at))


def _own(data: dict[str, Json]) -> dict[str, Json]:
    """A deep copy, which the caller may change."""
    return marshal.loads(marshal.dumps(data)) if data else {}


def shown_by_question(machine: Machine, s: State, asked: Asked) -> tuple[Words, list[Words]]:
    """The words of the question, and of each option."""
    seat, frame, ids = asked
    if seat == CHANCE_SEAT:
        due = Pending(*frame)
        text = (
            "What does the die show?"
            if due.faces
            else f"What is drawn from {machine.cells.at[due.source].name}?"
        )
        faces = [Words(spaced(str(outcome(machine, due.site, value).arguments[0])), {}) for value in ids]
        return Words(text, {"remaining": due.remaining}), faces
    options, length = [], 0
    for action_id in ids:
        options.append(words_of(machine, s, asked, action_id))
        length += len(options[-1].text)
        if length > MAX_WORDS:
            raise too_many_words(machine.program.points[frame[0]].line.at)
    decision = machine.decision(frame)
    if not decision.prompt:
        return Words("Choose.", {}), options
    values = () if decision.prompt_values is None else machine.functions[decision.prompt_values](s, frame)
    key = frame[0], None, *values
    return machine.labels.get(key) or _kept(machine, key, _filled(machine, decision.prompt, values)), options


def words_of(machine: Machine, s: State, asked: Asked, action_id: int) -> Words:
    """The words of an action's button."""
    decision, frame = machine.decision(asked[1]), asked[1]
    label = _label(decision, action_id)
    shown = decision.label_values if label and label.keys else None
    values = () if shown is None else machine.functions[shown](s, frame, action_id)
    key = frame[0], action_id, *values
    return machine.labels.get(key) or _kept(machine, key, _option_words(machine, decision, action_id, values))


def _kept(machine: Machine, key: tuple[object, ...], words: Words) -> Words:
    return machine.labels.keep(key, words) if len(words.text) <= LONGEST_KEPT else words


def _label(decision: Decision, action_id: int) -> Template | None:
    for _, family, label in decision.options:
        if 0 <= action_id - family.first_id < family.size:
            return label
    return None


def _option_words(machine: Machine, decision: Decision, action_id: int, values: Sequence[object]) -> Words:
    if label := _label(decision, action_id):
        return _filled(machine, label, values)
    family = machine.catalogue.family(action_id)
    if family.domains and all(o.family == family or o.family.name == "pass" for o in decision.options):
        return Words(_capitalised(", ".join(_arguments(machine, action_id))), {})
    return Words(plain_words(machine, action_id), {})


def plain_words(machine: Machine, action_id: int, arguments: int | None = None) -> str:
    """An action's name, and all of its arguments or the first few."""
    name = spaced(machine.catalogue.family(action_id).name)
    return _capitalised(" ".join([name, *_arguments(machine, action_id)[:arguments]]))


def _arguments(machine: Machine, action_id: int) -> list[str]:
    pairs = zip(
        machine.catalogue.held_as(action_id), machine.catalogue.family(action_id).domains, strict=True
    )
    return [machine.wording.words(value, domain.type) for value, domain in pairs]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _filled(machine: Machine, template: Template, values: Sequence[object]) -> Words:
    return Words(machine.wording.fill(template, values), machine.wording.data(template, values))


def refusal_by(machine: Machine, condition: ConditionInfo, values: Sequence[object]) -> Refusal:
    return Refusal(condition.name, machine.wording.fill(condition.reason, values), str(condition.at))


def stale(machine: Machine, s: State) -> Refusal:
    return Refusal(STALE, "That choice is out of date: the game has moved on.", _waiting_at(machine, s))


def judge(machine: Machine, s: State, player: object, action: object) -> Legal | Refusal:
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
            return Legal(asked, listing[text])
        source = str(machine.program.events[asked[1][2]].line.at)
        return Refusal("possible_outcome", f"{_quoted(action)} cannot come up here", source)
    ids = machine.catalogue.ids(text)
    for action_id in ids:
        if action_id in asked[2]:
            return Legal(asked, action_id)
    return _refusal(machine, s, asked, action, ids)


def _quoted(action: object) -> str:
    shown = str(action) if isinstance(action, Action | str) else type(action).__name__
    return f"'{printable(shown[:100])}'"


def _not_asked(machine: Machine, s: State, seat: int | None) -> Refusal:
    if s[ENDING]:
        return Refusal("game_not_over", "The game is over", s[ENDING].source)
    who = "A spectator" if seat is None else machine.names[seat]
    waited_for = listed(machine.to_act(s)) or "nobody"
    return Refusal("to_act", f"{who} is not to act; the game waits for {waited_for}", _waiting_at(machine, s))


def _waiting_at(machine: Machine, s: State) -> str:
    # Where another player's part stands is their secret, so name the block.
    frame = s[BLOCK].then if s[BLOCK] else s[ASKED] and s[ASKED][1]
    frame = frame[1] if isinstance(frame, Pending) else frame
    return str(machine.program.points[frame[0]].line.at if frame else machine.program.lines[0].at)


def _refusal(machine: Machine, s: State, asked: Asked, action: object, ids: tuple[int, ...]) -> Refusal:
    frame = asked[1]
    point = machine.program.points[frame[0]]
    assert point.decision
    families = [option.family for option in point.decision.options]
    for action_id in ids:
        if machine.catalogue.family(action_id) in families:
            with machine.running(s):
                index, values = machine.functions[point.decision.refusal](s, frame, action_id)
                return refusal_by(machine, point.decision.conditions[index], values)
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
