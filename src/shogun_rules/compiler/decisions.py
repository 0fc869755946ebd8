"""The functions that answer questions about a decision: what is legal, why not, and how it reads."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.types import Domain
from shogun_rules.compiler.costs import is_distinct
from shogun_rules.compiler.expressions import Values
from shogun_rules.compiler.origins import Store
from shogun_rules.compiler.program import ConditionInfo, Decision, OptionInfo
from shogun_rules.compiler.resumption import Label
from shogun_rules.compiler.unit import strides


class DecisionWriter:
    def __init__(self, values: Values, ask: typed.Ask, label: Label) -> None:
        self.values = values
        self.unit = values.unit
        self.w = values.w
        self.ask = ask
        self.label = label

    def write(self) -> None:
        ask = self.ask
        conditions: list[ConditionInfo] = []
        with self._function("options"):
            self.w.write("ids = []")
            for option in ask.options:
                self._list(option)
            self.w.write("return ids")
        with self._function("why", "answer"):
            for option in ask.options:
                with self.case(option):
                    self._refuse(option, conditions)
        if ask.prompt and ask.prompt.values:
            with self._function("prompt"):
                self.w.at(ask.prompt.at)
                self.w.write("return values", values=self.values.all(ask.prompt.values))
        labels = {o: o.label.values for o in ask.options if o.label and o.label.values}
        hints = {o: (o.hint,) for o in ask.options if o.hint}
        self._for_each_option("label", labels)
        self._for_each_option("hint", hints)
        for variable, stores in self.unit.remade.stores.get(ask, {}).items():
            self._stored(variable, stores)
        reads = reads_of(*(hint for (hint,) in hints.values()))
        self.label.decision = Decision(
            ask.prompt.template if ask.prompt else None,
            tuple(
                OptionInfo(o.at, self.unit.families[o.family], o.label.template if o.label else None)
                for o in ask.options
            ),
            tuple(conditions),
            tuple(sorted(v.name for v in reads if v and v.secret)) if hints else None,
        )

    @contextmanager
    def case(self, option: typed.Option) -> Iterator[None]:
        """The lines for when `answer` is one of this option's actions, with its parameters set."""
        w, family = self.w, self.unit.families[option.family]
        w.at(option.at)
        test = "if answer == first" if family.size == 1 else "if first <= answer < beyond"
        alone = len(self.ask.options) == 1
        with (
            nullcontext()
            if alone
            else w.block(test, first=family.first_id, beyond=family.first_id + family.size)
        ):
            places = strides([domain.size for domain in family.domains])
            for parameter, domain, stride in zip(option.parameters, family.domains, places, strict=True):
                value = w.expression("answer - n", n=family.first_id)
                value = w.expression("x // n", x=value, n=stride) if stride > 1 else value
                value = (
                    w.expression("x % n", x=value, n=domain.size)
                    if domain is not family.domains[0]
                    else value
                )
                value = w.expression("x + n", x=value, n=domain.lowest) if domain.lowest else value
                pattern = "x = value == 1" if domain.type.kind == "bool" else "x = value"
                w.write(pattern, x=self.unit.name_of(parameter.local), value=value)
            yield

    @contextmanager
    def _function(self, role: str, *parameters: str) -> Iterator[None]:
        self.w.at(self.ask.at)
        with self.unit.labels.aside(), self.unit.function(f"{role}{self.label.point}", ["f", *parameters]):
            self.unit.labels.unpack(self.label)
            yield

    def _for_each_option(
        self, role: str, wanted: Mapping[typed.Option, tuple[typed.Expression, ...]]
    ) -> None:
        if wanted:
            with self._function(role, "answer"):
                for option, values in wanted.items():
                    with self.case(option):
                        self.w.at(values[0].at)
                        self.w.write("return values", values=self.values.all(values))

    def _stored(self, variable: typed.Variable, stores: Mapping[typed.Option, Store]) -> None:
        with self._function(f"stored{self.unit.first_slots[variable]}_", "answer"):
            for option, (line, given) in stores.items():
                with self.case(option), self.values.bound({k: self.values.kept(v) for k, v in given.items()}):
                    self.w.write("return value", value=self.values.of(line.value))

    def _list(self, option: typed.Option) -> None:
        w, family = self.w, self.unit.families[option.family]
        stages = _stages(option)
        charge = self.unit.costs.pass_charge(option.parameters, tuple(c.test for c in option.conditions))
        places = strides([domain.size for domain in family.domains])
        action = w.constant(
            family.first_id - sum(d.lowest * n for d, n in zip(family.domains, places, strict=True))
        )
        # A bag is sorted, so its repeats are cheapest to drop after the conditions, by the last id alone.
        in_order = bool(option.parameters) and option.parameters[-1].items.type.kind == "bag"
        with ExitStack() as stack:
            repeated = [condition.test for conditions in stages[1:] for condition in conditions]
            stack.enter_context(self.values.unchanging(option.parameters, repeated))
            for depth, conditions in enumerate(stages):
                if depth:
                    parameter, stride = option.parameters[depth - 1], places[depth - 1]
                    name = self.unit.name_of(parameter.local)
                    w.at(parameter.at)
                    items = self.values.items(parameter.items, charge)
                    if not (is_distinct(parameter.items) or (in_order and depth == len(option.parameters))):
                        items = w.call("unique", items)
                    stack.enter_context(w.block("for x in items", x=name, items=items))
                    action = w.expression("a + x * n" if stride > 1 else "a + x", a=action, x=name, n=stride)
                for condition in conditions:
                    w.at(condition.at)
                    stack.enter_context(w.block("if test", test=self.values.of(condition.test)))
            for parameter, domain in zip(option.parameters, family.domains, strict=True):
                self._check_number(parameter, domain)
            pattern = (
                "if not ids or ids[-1] != action: ids.append(action)" if in_order else "ids.append(action)"
            )
            w.write(pattern, action=w.keep(action) if in_order else action)

    def _check_number(self, parameter: typed.Loop, domain: Domain) -> None:
        if domain.type.kind == "int" and not isinstance(parameter.items, typed.Literal):
            self.w.at(parameter.at)
            self.w.write(
                "if not low <= x <= high: unlisted(x, low, high)",
                x=self.unit.name_of(parameter.local),
                low=domain.lowest,
                high=domain.lowest + domain.size - 1,
            )

    def _refuse(self, option: typed.Option, listed: list[ConditionInfo]) -> None:
        w = self.w
        for depth, conditions in enumerate(_stages(option)):
            for condition in [option.outside[depth - 1], *conditions] if depth else conditions:
                w.at(condition.at)
                with w.block("if not test", test=self.values.of(condition.test)):
                    values: ast.expr = self.values.all(condition.reason.values)
                    w.write("return index, values", index=len(listed), values=values)
                listed.append(ConditionInfo(condition.name, condition.at, condition.reason.template))


def _stages(option: typed.Option) -> list[list[typed.Condition]]:
    """The conditions to test once no parameter is known, once the first is, and so on."""
    depths = {parameter.local: depth + 1 for depth, parameter in enumerate(option.parameters)}
    stages: list[list[typed.Condition]] = [[] for _ in range(len(depths) + 1)]
    depth = 0
    for condition in option.conditions:
        read = [
            depths.get(node.local, 0) for node in typed.walk(condition.test) if isinstance(node, typed.Read)
        ]
        depth = max([depth, *read])
        stages[depth].append(condition)
    return stages
