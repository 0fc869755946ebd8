"""Lowers the functions that answer questions about a decision: what is legal, why not, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.lengths import is_distinct
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, NONE, Domain, list_of
from shogun_rules.compiler import ir
from shogun_rules.compiler.lowering.expressions import Expressions
from shogun_rules.compiler.lowering.origins import Store
from shogun_rules.compiler.lowering.unit import arithmetic, number, read, strides, test
from shogun_rules.compiler.program import ConditionInfo, Decision, FunctionId, OptionInfo


class Decisions:
    def __init__(self, values: Expressions, ask: typed.Ask, point: ir.Point) -> None:
        self.values = values
        self.unit = values.unit
        self.ask = ask
        self.point = point
        self.answer = self.unit.temporary(INT)
        """The id of the action that is taken, or asked about."""

    def lower(self) -> ir.Function:
        """Gives the function that lists the legal actions."""
        ask, unit = self.ask, self.unit
        with self._function() as legal:
            ids = unit.emit(ir.StartCollecting(unit.temporary(list_of(INT)))).collector
            for option in ask.options:
                self._list(option, ids)
            unit.emit(ir.Return(read(ids)))
        conditions: list[ConditionInfo] = []
        with self._function(self.answer) as refusal:
            for option in ask.options:
                with self.case(option):
                    self._refuse(option, conditions)
        stores = unit.origins.stores.get(ask, {})
        hinted = reads_of(*(option.hint for option in ask.options if option.hint))
        self.point.decision = Decision(
            prompt=ask.prompt.template if ask.prompt else None,
            options=tuple(
                OptionInfo(o.at, unit.families[o.family], o.label.template if o.label else None)
                for o in ask.options
            ),
            conditions=tuple(conditions),
            legal=legal.id,
            prompt_values=self._prompt(),
            refusal=refusal.id,
            label_values=self._labels(),
            hint=self._hints(),
            stores={variable.name: self._stored(each) for variable, each in stores.items()},
            hint_reads=tuple(sorted(variable.name for variable in hinted if variable and variable.secret)),
        )
        return legal

    @contextmanager
    def case(self, option: typed.Option) -> Iterator[None]:
        """The statements for when `answer` is one of this option's actions, with its parameters set."""
        unit, answer = self.unit, read(self.answer)
        family = unit.families[option.family]
        first, last = number(family.first_id), number(family.first_id + family.size - 1)
        unit.at(option.at)
        chosen = test(Op.EQUAL, answer, first) if family.size == 1 else test(Op.WITHIN, first, answer, last)
        with unit.when(chosen) if self.ask.options[1:] else nullcontext():
            places = strides([domain.size for domain in family.domains])
            for index, (parameter, domain) in enumerate(zip(option.parameters, family.domains, strict=True)):
                value = arithmetic(Op.SUBTRACT, answer, first)
                if places[index] > 1:
                    value = arithmetic(Op.DIVIDE, value, number(places[index]))
                if index:
                    value = arithmetic(Op.MODULO, value, number(domain.size))
                if domain.lowest:
                    value = arithmetic(Op.ADD, value, number(domain.lowest))
                if domain.type.kind == "bool":
                    value = test(Op.EQUAL, value, number(1))
                unit.emit(ir.Let(parameter.local, value))
            yield

    @contextmanager
    def _function(self, *parameters: typed.Local) -> Iterator[ir.Function]:
        self.unit.at(self.ask.at)
        with self.unit.function(parameters, self.point) as function:
            yield function

    def _prompt(self) -> FunctionId | None:
        prompt = self.ask.prompt
        if not (prompt and prompt.values):
            return None
        with self._function() as function:
            self.unit.at(prompt.at)
            self.unit.emit(ir.Return(self.values.record(prompt.values)))
        return function.id

    def _labels(self) -> FunctionId | None:
        labels = {o: o.label.values for o in self.ask.options if o.label and o.label.values}
        if not labels:
            return None
        with self._function(self.answer) as function:
            for option, shown in labels.items():
                with self.case(option):
                    self._work_out(*shown)
                    self.unit.emit(ir.Return(self.values.record(shown)))
        return function.id

    def _hints(self) -> FunctionId | None:
        hints = {option: option.hint for option in self.ask.options if option.hint}
        if not hints:
            return None
        with self._function(self.answer) as function:
            for option, hint in hints.items():
                with self.case(option):
                    self._work_out(hint)
                    self.unit.emit(ir.Return(self.values.of(hint)))
            self.unit.emit(ir.Return(number(0)))
        return function.id

    def _work_out(self, *nodes: typed.Expression) -> None:
        """These run for each legal action, and there may be very many."""
        self.unit.at(nodes[0].at)
        self.unit.emit(ir.Charge(number(self.unit.costs.steps(*nodes))))

    def _stored(self, stores: Mapping[typed.Option, Store]) -> FunctionId:
        with self._function(self.answer) as function:
            for option, (line, given) in stores.items():
                with self.case(option), self.values.bound({k: self.values.kept(v) for k, v in given.items()}):
                    self.unit.emit(ir.Return(self.values.of(line.value)))
        return function.id

    def _list(self, option: typed.Option, ids: typed.Local) -> None:
        unit, values, family = self.unit, self.values, self.unit.families[option.family]
        stages = _stages(option)
        steps = unit.costs.pass_steps(option.parameters, tuple(c.test for c in option.conditions))
        # A bag is sorted, so its repeats are cheapest to drop after the conditions, by the last id alone.
        in_order = bool(option.parameters) and option.parameters[-1].items.type.kind == "bag"
        with ExitStack() as stack:
            repeated = [condition.test for conditions in stages[1:] for condition in conditions]
            stack.enter_context(values.unchanging(option.parameters, repeated))
            for depth, conditions in enumerate(stages):
                if depth:
                    parameter = option.parameters[depth - 1]
                    unit.at(parameter.at)
                    if is_distinct(parameter.items) or (in_order and depth == len(option.parameters)):
                        items = values.items(parameter.items)
                    else:
                        repeats = values.metered(parameter.items, ir.Meter.BUILD)
                        items = ir.Operation(repeats.type, Op.DISTINCT, (repeats,))
                    stack.enter_context(unit.into(unit.emit(ir.For(parameter.local, items, steps)).body))
                for condition in conditions:
                    unit.at(condition.at)
                    stack.enter_context(unit.when(values.of(condition.test)))
            for parameter, domain in zip(option.parameters, family.domains, strict=True):
                self._check_number(parameter, domain)
            terms = tuple(
                _from_zero(p.local, d) for p, d in zip(option.parameters, family.domains, strict=True)
            )
            places = strides([domain.size for domain in family.domains])
            action = (
                ir.Offset(INT, family.first_id, terms, places, family.size)
                if terms
                else number(family.first_id)
            )
            unit.emit(ir.Collect(ids, action, unless_last=in_order))

    def _check_number(self, parameter: typed.Loop, domain: Domain) -> None:
        if domain.type.kind == "int" and not isinstance(parameter.items, typed.Literal):
            self.unit.at(parameter.at)
            value, low, high = (
                read(parameter.local),
                number(domain.lowest),
                number(domain.lowest + domain.size - 1),
            )
            with self.unit.when(test(Op.NOT, test(Op.WITHIN, low, value, high))):
                self.unit.emit(ir.Fail(ir.Failure.UNLISTED_NUMBER, (value, low, high)))

    def _refuse(self, option: typed.Option, listed: list[ConditionInfo]) -> None:
        unit = self.unit
        for depth, conditions in enumerate(_stages(option)):
            for condition in [option.outside[depth - 1], *conditions] if depth else conditions:
                unit.at(condition.at)
                with unit.when(test(Op.NOT, self.values.of(condition.test))):
                    reason = self.values.record(condition.reason.values)
                    unit.emit(ir.Return(ir.Record(NONE, (number(len(listed)), reason))))
                listed.append(ConditionInfo(condition.name, condition.at, condition.reason.template, depth))


def _from_zero(local: typed.Local, domain: Domain) -> ir.Expression:
    return arithmetic(Op.SUBTRACT, read(local), number(domain.lowest)) if domain.lowest else read(local)


def _stages(option: typed.Option) -> list[list[typed.Condition]]:
    """The conditions to test once no parameter is known, once the first is, and so on."""
    depths = {parameter.local: depth + 1 for depth, parameter in enumerate(option.parameters)}
    stages: list[list[typed.Condition]] = [[] for _ in range(len(depths) + 1)]
    depth = 0
    for condition in option.conditions:
        used = [
            depths.get(node.local, 0) for node in typed.walk(condition.test) if isinstance(node, typed.Read)
        ]
        depth = max([depth, *used])
        stages[depth].append(condition)
    return stages
