"""The numbers that a player can be offered where a range's ends are not constant, as in `0..coins[p]`.

Every action needs an id at load. So this finds how far each end can go, and warns where nothing limits it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from shogun_rules.checker import sizes, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.decisions import HIGHEST_CHOICE
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.lengths import UNBOUNDED, Lengths
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.types import INT, MAX_ITEMS, Domain
from shogun_rules.errors import Diagnostic

_WIDEST = MAX_ITEMS - 1
_CEILINGS = (0, HIGHEST_CHOICE, 999, _WIDEST)
"""Where nothing limits a number, the first of these that holds its start value."""
_UP, _DOWN = 1, -1
_SAME_ITEMS = {
    *(Op.CAST, Op.REQUIRE, Op.REQUIRE_ITEMS, Op.TO_BAG, Op.DISTINCT, Op.REVERSE, Op.WITHOUT, Op.REPEAT),
    *(Op.FIRST, Op.LAST, Op.ITEM, Op.COLUMN, Op.BAG_MULTIPLY, Op.MERGE),
}
"""The operations whose numbers all come from their first operand."""

_Holder = typed.Local | typed.Variable | typed.Function


def widen(
    context: CheckContext, variables: list[typed.Variable], pools: list[typed.Pool]
) -> list[Diagnostic]:
    """Give each family of actions all the numbers that its options can offer, and return the warnings."""
    rules = (function for function in context.functions if function.kind == "rule")
    options = [n for rule in rules for n in typed.walk_statements(*rule.body) if isinstance(n, typed.Option)]
    bounds, warnings = _Bounds(context, variables, pools), {}
    spare = sizes.MAX_ACTIONS - sum(_count(family.domains) for family in context.families.values())
    for option in options:
        family = option.family
        for place, parameter in enumerate(option.parameters):
            if parameter.local.type != INT or isinstance(parameter.items, typed.Literal):
                continue
            low, high = (bounds.of(parameter.items, way) for way in (_DOWN, _UP))
            read = reads_of(parameter.items) if high > _WIDEST else set()
            unlimited = sorted((v for v in read if v and v.type == INT and not v.at_most), key=lambda v: v.at)
            start = max((bounds.of(v.initial, _UP) for v in unlimited if v.initial), default=0)
            ceiling = next((each for each in _CEILINGS if each >= start), _WIDEST)
            domains = list(family.domains)
            domains[place] = _holding(
                domains[place], low if low >= -_WIDEST else 0, high if high <= _WIDEST else ceiling
            )
            if (more := _count(domains) - _count(family.domains)) <= spare:
                family.domains, spare = tuple(domains), spare - more
            lowest, size = family.domains[place].lowest, family.domains[place].size
            if low < lowest or high >= lowest + size:
                cure = f"give '{unlimited[0].name}' an 'at most', or " if unlimited else ""
                limit = f"min({lowest + size - 1}, ...)" if high >= lowest + size else f"max({lowest}, ...)"
                message = (
                    f"only {lowest} to {lowest + size - 1:,} can be chosen here, and the game stops "
                    f"with a fault if this ever goes beyond them; {cure}limit it, as in '{limit}'"
                )
                at = parameter.items.at
                warnings[at] = context.files[at.file].diagnostic(at, message, "warning")
    return list(warnings.values())


def _count(domains: Iterable[Domain]) -> int:
    return math.prod(domain.size for domain in domains)


def _holding(domain: Domain, low: float, high: float) -> Domain:
    lowest, highest = math.floor(min(domain.lowest, low)), int(max(domain.lowest + domain.size - 1, high))
    return domain._replace(lowest=lowest, size=highest + 1 - lowest)


class _Bounds(Lengths):
    """How high or low a number, or any number in a list, can go."""

    def __init__(
        self, context: CheckContext, variables: list[typed.Variable], pools: list[typed.Pool]
    ) -> None:
        super().__init__({name: info.table for name, info in context.tables.items()})
        self._context, self._variables = context, variables
        self._pooled = {holder for pool in pools for holder in pool.holders}
        self._bounds: dict[tuple[typed.Expression | _Holder, int], float] = {}

    @cached_property
    def _sources(self) -> dict[_Holder, list[typed.Expression]]:
        """Every value that a local or state is given, or that a def or rule returns."""
        found: dict[_Holder, list[typed.Expression]] = defaultdict(list)
        roots = (*self._context.state_clauses, *(static.value for static in self._context.statics))
        for function, body in [
            (None, roots),
            *((f, f.body) for f in self._context.functions if not f.for_scenarios),
        ]:
            for node in typed.walk(*body):
                if isinstance(node, typed.Assign | typed.Roll) and not isinstance(
                    node.target, typed.Progress
                ):
                    holder = (
                        node.target.local if isinstance(node.target, typed.Read) else node.target.variable
                    )
                    found[holder].append(node.value if isinstance(node, typed.Assign) else node.faces)
                elif isinstance(node, typed.Loop):
                    found[node.local].append(node.items)
                elif isinstance(node, typed.Return) and node.value and function:
                    found[function].append(node.value)
                elif isinstance(node, typed.Apply | typed.Run):
                    for local, value in zip(node.function.parameters, node.arguments, strict=True):
                        if not (isinstance(value, typed.Read) and value.local is local):
                            found[local].append(value)
                    if isinstance(node, typed.Run) and node.result:
                        found[node.result].append(typed.Apply(node.at, node.result.type, node.function, ()))
                elif isinstance(node, typed.Move | typed.Draw) and node.source.type.items == INT:
                    found[node.destination.variable].append(node.source)
        return found

    def of(self, value: typed.Expression, way: int) -> float:
        """The highest if `way` is up, or else the lowest. It is infinite where nothing limits it."""
        if (value, way) not in self._bounds:
            try:
                self._bounds[value, way] = self._of(value, way)
            except RecursionError:
                return way * math.inf
        return self._bounds[value, way]

    def _of_any(self, values: Iterable[typed.Expression], way: int) -> float:
        return way * max((way * self.of(value, way) for value in values), default=0)

    def _of_holder(self, holder: _Holder, way: int) -> float:
        if (holder, way) not in self._bounds:
            # A value that is made from itself can grow for ever, but is taken not to sink below 0.
            self._bounds[holder, way] = math.inf if way == _UP else 0
            values = [
                v for v in self._sources.get(holder, ()) if not (way == _UP and self._only_takes(holder, v))
            ]
            values += [holder.initial] if isinstance(holder, typed.Variable) and holder.initial else []
            self._bounds[holder, way] = self._of_any(values, way)
        return self._bounds[holder, way]

    def _only_takes(self, holder: _Holder, value: typed.Expression) -> bool:
        """Whether the value is the holder's own, less something."""
        match value:
            case typed.Operation(
                op=Op.SUBTRACT | Op.WITHOUT,
                operands=(typed.Read(local=own) | typed.Cell(variable=own), taken),
            ):
                return own is holder and (value.op is Op.WITHOUT or self.of(taken, _DOWN) >= 0)
        return False

    def _of(self, value: typed.Expression, way: int) -> float:
        match value:
            case typed.Literal():
                return way * max((way * n for n in _numbers(value.value)), default=0)
            case typed.Fixed():
                return self.of(value.static.value, way)
            case typed.Read():
                return self._of_holder(value.local, way)
            case typed.Apply():
                return self._of_holder(value.function, way)
            case typed.Cell(variable=variable):
                declared = variable.at_most if way == _UP else variable.at_least
                if declared and variable.type == INT:
                    self._bounds[value, way] = way * math.inf  # The clause may read this state.
                    return self.of(declared, way)
                if way == _DOWN and variable.type == INT:  # Counts and money seldom say 'at least 0'.
                    return min(0, self._of_any(filter(None, [variable.initial]), way))
                return way * max(0, way * self._of_holder(variable, way))
            case typed.Gather(kind=Reduction.SUM | Reduction.COUNT):
                each = float(way == _UP) if value.kind is Reduction.COUNT else self.of(value.value, way)
                return self.most_passes(value.loops) * each if way * each > 0 else 0
            case typed.Gather():
                return self.of(value.value, way)
            case typed.Operation():
                return self._after_operation(value.op, value.operands, way)
        return math.inf if way == _UP else 0

    def _after_operation(self, op: Op, operands: tuple[typed.Expression, ...], way: int) -> float:
        def size_of(number: typed.Expression) -> float:
            return max(self.of(number, _UP), -self.of(number, _DOWN))

        match op, operands:
            case _, (first, *_) if op in _SAME_ITEMS:
                return self.of(first, way)
            case Op.RANGE, (low, high):
                return self.of(high if way == _UP else low, way)
            case Op.LIST | Op.BAG_ADD | Op.CONCATENATE, _:
                return self._of_any(operands, way)
            case Op.IF | Op.TAKE, _:
                return self._of_any(operands[1:], way)
            case Op.MIN | Op.MAX, _:
                return (min if op is Op.MIN else max)(self.of(operand, way) for operand in operands)
            case Op.MIN_OF, (typed.Operation(op=Op.LIST, operands=several),):
                return min(self.of(operand, way) for operand in several)
            case Op.MIN_OF | Op.MAX_OF, (items,):
                return way * max(0, way * self.of(items, way))
            case Op.ADD | Op.SUBTRACT, (one, other):
                sign = 1 if op is Op.ADD else -1
                return self.of(one, way) + sign * self.of(other, way * sign)
            case Op.MULTIPLY | Op.DIVIDE | Op.MODULO, (one, other):
                if way == _DOWN and min(self.of(one, way), self.of(other, way)) >= 0:
                    return 0
                if op is Op.MULTIPLY:
                    return way * (size_of(one) and size_of(other) and size_of(one) * size_of(other))
                return way * (
                    size_of(other) - 1
                    if op is Op.MODULO
                    else size_of(one) / min(UNBOUNDED, max(1, self.of(other, _DOWN)))
                )
            case _ if way == _DOWN:
                return 0
            case Op.ABS, (one,):
                return size_of(one)
            case (Op.SIZE | Op.COPIES | Op.DISTANCE, (items, *_)) | (Op.POSITION, (_, items)):
                return self.most_items(items)
            case Op.PLAYER_COUNT, _:
                return len(self._tables[self._context.player.table].rows)
        return math.inf

    def _most_items(self, items: typed.Expression) -> int:
        self._known[items] = UNBOUNDED  # It may be made from itself.
        match items:
            case typed.Cell(variable=variable):
                return self._items_in_play(variable)
            case typed.Read(local=holder) | typed.Apply(function=holder):
                values = (v for v in self._sources.get(holder, ()) if not self._only_takes(holder, v))
                return max(
                    (self.most_items(v) if v.type == items.type else UNBOUNDED for v in values), default=0
                )
            case typed.Gather(kind=Reduction.JOIN):
                return min(UNBOUNDED, self.most_passes(items.loops) * self.most_items(items.value))
            case typed.Operation(op=Op.REPEAT, operands=(_, count)):
                return int(max(0, min(UNBOUNDED, self.of(count, _UP))))
            case typed.Operation(op=Op.RANGE):
                return int(max(0, min(UNBOUNDED, self.of(items, _UP) + 1 - self.of(items, _DOWN))))
        return super()._most_items(items)

    def _items_in_play(self, bag: typed.Variable) -> int:
        """Moves and draws make no items, so a bag holds at most all that the state starts with."""
        total = 0
        for variable in self._variables:
            if variable.type.items != bag.type.items or (variable in self._pooled) < (bag in self._pooled):
                continue
            if variable.type.kind != "bag" and not variable.type.optional and variable is not bag:
                continue
            given = [v for v in self._sources.get(variable, ()) if not self._only_takes(variable, v)]
            if given and variable not in self._pooled and not variable.implicit:
                return UNBOUNDED
            if start := variable.initial:
                each = self.most_items(start) if start.type.collection else 1
                total += each * self.most_passes(variable.indexes)
        return min(UNBOUNDED, total)


def _numbers(value: object) -> Iterable[int]:
    if isinstance(value, tuple):
        return (number for item in value for number in _numbers(item))
    return [value] if isinstance(value, int) else []
