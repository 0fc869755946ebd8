"""A game's `show` declarations and scores, as one viewer knows them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import cycle, islice
from operator import itemgetter
from typing import Any, Generic, TypeVar

from attrs import evolve, frozen

from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import ENDING, FIRST_CELL, ROUND, ShowInfo, State
from shogun_rules.engine.cells import size_of
from shogun_rules.engine.game import Game, Rules
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.secrecy.tracking import ReadTracker
from shogun_rules.engine.wording import Wording
from shogun_rules.errors import RulesError

MAX_SHAPES = 5_000
"""The most shapes that one `show` may give."""

_NUMBER = re.compile(r"((?<!\w)-?\d+)")
_DRAWN_AS_TEXT = ("value", "count", "label", "note", "face")
_STAND_INS: dict[str, list[Any]] = {"int": [1, 100], "bool": [True], "text": ["?"]}

T = TypeVar("T")
_Hidden = dict[int, int | None]
"""The slot of each cell that the viewer does not see, with its size if they see that."""


@frozen
class ShownItem:
    """An item of a list, or all the copies of an item in a bag."""

    words: str
    copies: int
    row: str = ""
    """Its name, if it is a row."""


@frozen
class ShownValue:
    """The value of one property of a shape."""

    data: int | bool | str | None = None
    """A number, a truth value, a text or a row's name. `None` for `none`, a collection or a secret."""
    words: str = ""
    """Empty for `none`, `false` and an empty collection."""
    table: str = ""
    """The table of a row, or of a collection's rows."""
    items: tuple[ShownItem, ...] = ()


Shape = Mapping[str, ShownValue]
"""The properties that one pass of a `show`'s loops gives, by name, and the row that each loop is at."""


@frozen(eq=False)
class EvaluatedShow:
    """The shapes that one `show` gives, or the fault that stopped it. It compares by identity."""

    name: str
    kind: str
    """The word after `as`, such as "piece"."""
    shapes: tuple[Shape, ...] = ()
    fault: str | None = None


@frozen
class _Secret:
    """Stands for the value of a hidden cell."""

    size: int | None


@frozen
class _Evaluation(Generic[T]):
    """A result, which holds for as long as the slots that it read look the same."""

    result: T
    read: Callable[[State], object]
    basis: object

    @staticmethod
    def of(result: T, slots: Iterable[int], seen: State) -> _Evaluation[T]:
        read = itemgetter(ROUND, *(slot for slot in slots if slot >= FIRST_CELL))
        return _Evaluation(result, read, read(seen))

    def holds(self, seen: State) -> bool:
        return self.read(seen) == self.basis


class ShowEvaluator:
    """Evaluates for one player, for a spectator (`None`), or for someone who sees every secret.

    Hidden state is blanked before a show runs, so equal views give equal results.
    """

    def __init__(self, rules: Rules, players: int, viewer: str | None, *, sees_all: bool = False) -> None:
        self._machine = machine = rules._machine(players)
        self._seat, self._sees_all = machine.seat(viewer), sees_all
        self._shows = [show for show in machine.program.shows if show.shape != "seat"]
        self._latest: dict[int, _Evaluation[EvaluatedShow]] = {}
        self._anyones_latest: dict[int, _Evaluation[EvaluatedShow]] = {}
        self._scores: _Evaluation[dict[str, int | None]] | None = None

    def for_viewer(self, viewer: str | None) -> ShowEvaluator:
        """One for another viewer, in the same thread. A show that looks alike to both is run once."""
        twin = copy(self)
        twin._seat, twin._latest, twin._scores = self._machine.seat(viewer), {}, None
        return twin

    @property
    def has_shows(self) -> bool:
        """Whether the rules show anything but the players' colours."""
        return bool(self._shows)

    def seats(self) -> list[EvaluatedShow]:
        """The shows of the kind `seat`, which read the start values of the state."""
        start = self._machine.fresh(None)
        shows = self._machine.program.shows
        return [self._evaluate(show, start, {}, start).result for show in shows if show.shape == "seat"]

    def shows(self, game: Game | None = None) -> list[EvaluatedShow]:
        """All other shows, in this game or else before any set-up.

        A show that has read nothing new since the last call is the same object as it was then.
        """
        machine, results = self._machine, []
        s = game._state if game else machine.fresh(None)
        secret = self._hidden(s)
        seen, known, hidden = self._with_known_order(views.concealed(s, secret)), None, _Hidden()
        for number, show in enumerate(self._shows):
            latest = self._latest.get(number)
            if latest is None or not latest.holds(seen):
                latest = self._anyones_latest.get(number)
                if latest is None or not latest.holds(seen):
                    if known is None:
                        known = self._with_known_order(views.masked(machine, s, self._seat)) if secret else s
                        hidden = {slot: size_of(s[slot]) if sized else None for slot, sized in secret.items()}
                    latest = self._anyones_latest[number] = self._evaluate(show, known, hidden, seen)
                self._latest[number] = latest
            results.append(latest.result)
        return results

    def _with_known_order(self, s: State) -> State:
        """Changes a copy of the state, so that a secret pile's order is what the viewer knows of it."""
        cells = self._machine.cells
        if not self._sees_all and self._seat is not None and self._seat in self._machine.seats:
            for pile in cells.secret_piles:
                s[cells.order_slot(pile)] = s[cells.known_slot(pile, self._seat)]
        return s

    def _hidden(self, s: State) -> Mapping[int, bool]:
        return {} if self._sees_all else views.hidden_from(self._machine, s, self._seat)

    def scores(self, game: Game) -> dict[str, int | None]:
        """Each player's score. It is `None` if it depends on a secret, or meets a fault."""
        machine, s = self._machine, game._state
        if machine.program.score is None:
            return {machine.names[seat]: score for seat, score in machine.scores(s).items()}
        hidden = {} if s[ENDING] else self._hidden(s)
        seen = views.concealed(s, hidden)
        if self._scores is None or not self._scores.holds(seen):
            scores: dict[str, int | None] = dict.fromkeys(machine.players)
            tracker, slots = ReadTracker(s), set[int]()
            for seat in machine.seats:
                tracker.forget()
                with suppress(RulesError), machine.running(tracker):
                    score = machine.functions[machine.program.score](tracker, seat)
                    if not tracker.has_read(hidden):
                        scores[machine.names[seat]] = score
                slots.update(tracker.values, tracker.sizes)
            self._scores = _Evaluation.of(scores, slots, seen)
        return dict(self._scores.result)

    def _evaluate(
        self, show: ShowInfo, known: State, hidden: _Hidden, seen: State
    ) -> _Evaluation[EvaluatedShow]:
        tracker = ReadTracker(known)
        try:
            shapes = self._shapes(show, tracker, hidden)
            fault = f"a show draws at most {MAX_SHAPES:,} shapes" if len(shapes) > MAX_SHAPES else None
        except RulesError as error:
            shapes, fault = [], f"{error.diagnostics[0].message} ({show.at})"
        shapes = [] if fault else self._without_made_up_numbers(show, shapes, tracker, hidden)
        result = EvaluatedShow(show.name, show.shape, tuple(shapes), fault)
        return _Evaluation.of(result, tracker.values | tracker.sizes, seen)

    def _shapes(self, show: ShowInfo, s: ReadTracker, hidden: _Hidden) -> list[Shape]:
        with self._machine.running(s):
            passes = list(map(list, self._machine.functions[show.function](s)[: MAX_SHAPES + 1]))
        if "cell" in show.keys:
            # Where a fact's value is a cell of secret state, the checker adds that cell's slot.
            cell, value = show.keys.index("cell"), show.keys.index("value")
            for values in passes:
                if values[cell] in hidden:
                    values[value] = _Secret(hidden[values[cell]])
                    s.values[values[cell]] -= 1  # Nothing is worked out from this reading.
        return [_shape(self._machine, show.name, tuple(values)) for values in passes]

    def _without_made_up_numbers(
        self, show: ShowInfo, shapes: list[Shape], tracker: ReadTracker, hidden: _Hidden
    ) -> list[Shape]:
        """A blanked secret reads as 0 or empty, and a number worked out from that would be wrong.

        So the show runs again with other stand-ins for the secrets, and a number that changes is withheld.
        """
        sizes = {slot for slot in tracker.sizes if hidden.get(slot) is None}
        secrets = hidden.keys() & {*sizes, *(slot for slot, reads in tracker.values.items() if reads)}
        for large in (False, True) if shapes and secrets else ():
            for slot in secrets:
                tracker[slot] = _stand_in(self._machine, slot, hidden[slot], large)
            with suppress(RulesError):
                others = self._shapes(show, tracker, hidden)
                if others == shapes:
                    continue
                if len(others) != len(shapes) or list(map(_position, others)) != list(map(_position, shapes)):
                    break  # The show's loops depend on a secret, so the shapes cannot be paired.
                shapes = list(map(_agreed, shapes, others))
        return shapes


@lru_cache(maxsize=8192)
def _stand_in(machine: Machine, slot: int, size: int | None, large: bool) -> object:
    """A small or a large value for this cell, and of this size if one is given."""
    program, type_ = machine.program, machine.cells.at[slot].variable.type
    item = type_.items
    choices = _STAND_INS.get(item.kind, [])
    if item.kind == "row":
        is_player = item.table == program.player_table
        choices = list(machine.seats if is_player else range(len(program.tables[item.table].rows)))
    choices = choices[::-1] if large else choices[:1]
    if type_.collection:
        return tuple(sorted(islice(cycle(choices), len(choices) if size is None else size)))
    return choices[0] if choices and size != 0 else None


@lru_cache(maxsize=8192)
def _shape(machine: Machine, name: str, values: tuple[Any, ...]) -> Shape:
    """Most shapes are the same from step to step, and from one viewer to the next."""
    show = next(show for show in machine.program.shows if show.name == name)
    return {
        key: _shown(machine.wording, value, type_)
        for key, value, type_ in zip(show.keys, values, show.types, strict=True)
        if key != "cell"
    }


def _shown(wording: Wording, value: Any, type_: Type) -> ShownValue:
    if isinstance(value, _Secret):
        return _secret(value.size, type_)
    if isinstance(value, views.Unseen):
        return _secret(len(value), type_)
    if value is None or value == ():
        return ShownValue()
    words = "" if value is False else wording.words(value, type_)
    if type_.item is None:
        return ShownValue(wording.json(value, type_), words, type_.table)
    counts = Counter(value).items() if type_.kind == "bag" else [(item, 1) for item in value]
    item, table = type_.item, type_.item.table
    items = tuple(
        ShownItem(wording.words(one, item), copies, (table and wording.json(one, item)) or "")
        for one, copies in counts
    )
    return ShownValue(words=words, table=table, items=items)


def _secret(size: int | None, type_: Type) -> ShownValue:
    if size == 0:
        return ShownValue()
    return ShownValue(words=f"{size} hidden" if size and type_.collection else "hidden")


def _position(shape: Shape) -> object:
    return shape.get("panel"), shape.get("at")


def _agreed(shape: Shape, other: Shape) -> Shape:
    """The shape without the numbers in which the other differs from it."""
    agreed = dict(shape)
    for key in shape.keys() & _DRAWN_AS_TEXT:
        value, second = shape[key], other[key]
        if value == second or (key == "count" and value.data == 0):  # With a count of 0, nothing is drawn.
            continue
        if type(value.data) is int:
            agreed[key] = ShownValue(words="hidden" if key == "value" else "?")
        elif value.items and len(value.items) == len(second.items):
            pairs = zip(value.items, second.items, strict=True)
            items = tuple(evolve(a, words=_agreed_text(a.words, b.words)) for a, b in pairs)
            agreed[key] = evolve(value, words=_agreed_text(value.words, second.words), items=items)
        elif not value.table:
            agreed[key] = evolve(value, words=_agreed_text(value.words, second.words))
    return agreed


def _agreed_text(text: str, other: str) -> str:
    """The text with "?" for each number that differs in the other, if both hold as many numbers."""
    pieces, others = _NUMBER.split(text), _NUMBER.split(other)
    if len(pieces) == len(others):
        pieces[1::2] = [a if a == b else "?" for a, b in zip(pieces[1::2], others[1::2], strict=True)]
    return "".join(pieces)
