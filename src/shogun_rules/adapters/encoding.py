"""A player's view and prompt as a fixed number of floats, laid out by the types that the rules declare."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shogun_rules.checker.types import BOOL, INT, MAX_ITEMS, MAX_NUMBER, Type, bag_of
from shogun_rules.engine.api import Game, Json, Rules, RulesInspector, StateVariable, inspect
from shogun_rules.errors import UsageError

LIST_PLACES = 16
MAX_FEATURES = 10_000_000

Floats = NDArray[np.float32]
_Bounds = tuple[int, int]
_FLAG, _COUNT, _NUMBER = (0, 1), (0, MAX_ITEMS), (-MAX_NUMBER, MAX_NUMBER)


class _Encoder(NamedTuple):
    """How one value is written. `write` takes the zeroed floats, its first place in them, and the value."""

    bounds: list[_Bounds]
    write: Callable[[memoryview[float], int, Json], None]


def _write_number(out: memoryview[float], at: int, value: Json) -> None:
    out[at] = value


def _one_of(names: Iterable[object]) -> _Encoder:
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}

    def write(out: memoryview[float], at: int, value: Json) -> None:
        if value is not None:
            out[at + places[value]] = 1

    return _Encoder([_FLAG] * len(places), write)


def _counts(names: Sequence[str]) -> _Encoder:
    places = {name: place for place, name in enumerate(names, 1)}

    def write(out: memoryview[float], at: int, bag: Json) -> None:
        out[at] = bag["size"]
        for name, count in bag["items"].items():
            out[at + places[name]] = count

    return _Encoder([_COUNT] * (1 + len(names)), write)


def _in_order(item: _Encoder) -> _Encoder:
    width, write_item = len(item.bounds), item.write

    def write(out: memoryview[float], at: int, items: Json) -> None:
        out[at] = len(items)
        for place, value in enumerate(items[:LIST_PLACES]):
            write_item(out, at + 1 + place * width, value)

    return _Encoder([_COUNT, *_repeated(item.bounds, LIST_PLACES)], write)


def _bag_of_numbers() -> _Encoder:
    ordered = _in_order(_Encoder([_NUMBER], _write_number))

    def write(out: memoryview[float], at: int, bag: Json) -> None:
        ordered.write(out, at, [int(key) for key, count in bag["items"].items() for _ in range(count)])

    return _Encoder(ordered.bounds, write)


def _optional(code: _Encoder) -> _Encoder:
    def write(out: memoryview[float], at: int, value: Json) -> None:
        if value is not None:
            out[at] = 1
            code.write(out, at + 1, value)

    return _Encoder([_FLAG, *code.bounds], write)


def _secret(code: _Encoder) -> _Encoder:
    write_seen = code.write

    def write(out: memoryview[float], at: int, value: Json) -> None:
        if type(value) is not dict or "hidden" not in value:
            write_seen(out, at + 3, value)
        else:
            out[at] = 1
            if "size" in value:
                out[at + 1], out[at + 2] = 1, value["size"]

    return _Encoder([_FLAG, _FLAG, _COUNT, *code.bounds], write)


def _each(code: _Encoder, count: int) -> _Encoder:
    """The encoder of `count` values in a row: one index of a state variable."""
    width, write_one = len(code.bounds), code.write

    def write(out: memoryview[float], at: int, cells: Json) -> None:
        for value in cells.values():
            write_one(out, at, value)
            at += width

    return _Encoder(_repeated(code.bounds, count), write)


def _repeated(bounds: list[_Bounds], count: int) -> list[_Bounds]:
    _check_size(len(bounds) * count)
    return bounds * count


def _check_size(size: int) -> None:
    if size > MAX_FEATURES:
        raise UsageError(f"an observation of this game would hold more than {MAX_FEATURES:,} numbers")


def _code(declared: RulesInspector, type_: Type) -> _Encoder:
    if type_.kind == "row":
        return _one_of(declared.tables[type_.table].rows)
    if type_.optional:
        return _optional(_code(declared, type_.required))
    if type_ in (INT, BOOL):
        return _Encoder([_NUMBER if type_ == INT else _FLAG], _write_number)
    if type_.kind == "list":
        return _in_order(_code(declared, type_.items))
    if type_ == bag_of(INT):
        return _bag_of_numbers()
    if type_ == bag_of(BOOL):
        return _counts(["false", "true"])
    if type_.kind == "bag" and type_.items.kind == "row":
        return _counts(declared.tables[type_.items.table].rows)
    return _Encoder([], lambda *_: None)  # Text has no numbers.


class Encoding:
    """The layout for one ruleset and player count. `parts` names each stretch, and gives its shape."""

    def __init__(self, rules: Rules, players: int) -> None:
        declared, game = inspect(rules), rules.new_game(players, chance="manual")
        self.parts: dict[str, tuple[slice, tuple[int, ...]]] = {}
        self._bounds: list[_Bounds] = []
        self._seat = self._add("seat", _one_of(game.players))
        self._to_act = self._add("to_act", _one_of(game.players))
        self._round = self._add("round", _code(declared, INT))
        self._phase = self._add("phase", _one_of(declared.phases))
        state = game.view(None)["state"]
        self._state = [self._add_variable(declared, v, state[v.name]) for v in declared.variables.values()]

        # A rule's locals, such as the place that it asks about, reach the player only through the prompt.
        asks = [(str(decision.at), decision.prompt_types) for decision in declared.decisions]
        self._decision = self._add("decision", _one_of(source for source, _ in asks))
        self._prompts: dict[tuple[str, ...], list[Callable[[memoryview[float], Json], None]]] = {}
        shared = {}
        for source, types in asks:
            names = {f"prompt.{key}: {type_}": type_ for key, type_ in types.items()}
            for name, type_ in names.items():
                if name not in shared:
                    shared[name] = self._add(name, _code(declared, type_))
            self._prompts[source, *types] = [shared[name] for name in names]
        self.low, self.high = np.array(self._bounds, np.float32).T.copy()
        del self._bounds

    def _add(
        self, name: str, code: _Encoder, counts: tuple[int, ...] = ()
    ) -> Callable[[memoryview[float], Json], None]:
        at, size = len(self._bounds), len(code.bounds)
        _check_size(at + size)
        self._bounds += code.bounds
        if size:
            self.parts[name] = slice(at, at + size), (*counts, size // prod(counts))
        return lambda out, value: code.write(out, at, value)

    def _add_variable(
        self, declared: RulesInspector, variable: StateVariable, sample: Json
    ) -> Callable[[memoryview[float], Json], None]:
        counts = []
        for _ in variable.index_tables:
            counts.append(len(sample))
            sample = next(iter(sample.values()), {})
        code = _code(declared, variable.type)
        code = _secret(code) if variable.secret else code
        for count in reversed(counts):
            code = _each(code, count)
        return self._add(f"state.{variable.name}", code, tuple(counts))

    def write(self, floats: Floats, game: Game, player: str | None) -> None:
        """Fill `floats` with the player's observation, which is made from `view` and `prompt` alone."""
        floats.fill(0)
        out: memoryview[float] = floats.data  # type: ignore[assignment]
        view = game.view(player)
        self._seat(out, player)
        for waiting in set(view["to_act"]).intersection(view["players"]):
            self._to_act(out, waiting)
        self._round(out, view["round"])
        self._phase(out, view["phase"])
        for write, value in zip(self._state, view["state"].values(), strict=True):
            write(out, value)
        if prompt := game.prompt(player):
            self._decision(out, prompt.source)
            for write, value in zip(
                self._prompts[prompt.source, *prompt.data], prompt.data.values(), strict=True
            ):
                write(out, value)

    def named(self, floats: Floats) -> dict[str, Floats]:
        return {name: floats[stretch].reshape(shape) for name, (stretch, shape) in self.parts.items()}


encoding_of = lru_cache(maxsize=16)(Encoding)
