"""A choice of several items, as a loop that asks for one at a time.

Items are taken in the order of their bag, so each set has one route. An item is offered only if the choice
can then be finished. The items so far are the chooser's secret state, so views and resamples follow them.
"""

from __future__ import annotations

from functools import partial, reduce
from typing import NamedTuple

from attrs import evolve

from shogun_rules.checker import closures, effects, state, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import convert, in_words, literal_of, number, operation, read
from shogun_rules.checker.decisions import CheckBlock, OptionChecker, ask, label_and_conditions, target_name
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.operators import binary
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.targets import is_new_local, receiver, target
from shogun_rules.checker.types import BOOL, INT, MAX_ITEMS, MAX_NUMBER, TEXT, Template, bag_of, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError
from shogun_rules.words import spaced


class _Between(NamedTuple):
    low: typed.Expression
    high: typed.Expression

    def holds(self, value: typed.Expression) -> typed.Expression:
        return binary("and", binary(">=", value, self.low), binary("<=", value, self.high))


def choose(scope: Scope, node: tree.Choose, block: CheckBlock) -> list[typed.Statement]:
    before = evolve(scope.inner(), can_stop=False)
    with receiver(scope, node.target) as receive:
        known = None if is_new_local(scope, node.target) else target(scope, node.target)
        choice = _Choice(before, node, block, known)
        declaration, into = receive(choice.bag)
    return [*declaration, *choice.lines(into)]


def add_restarts(context: CheckContext) -> None:
    """In a `negotiate`, another player may take what a half-made choice needs. Then it can start again."""
    if context.restarts:
        for node in effects.reached(block for block in effects.blocks(context) if block.negotiated):
            if isinstance(node, typed.Ask) and (restart := context.restarts.pop(node, None)):
                node.options += (restart(),)


class _Choice:
    def __init__(
        self, scope: Scope, node: tree.Choose, block: CheckBlock, known: typed.Target | None
    ) -> None:
        self._scope, self._node, self._block = scope, node, block
        self._context, self._at = context, at = scope.context, node.at
        name = target_name(node)
        self._checker = checker = OptionChecker(scope, node, node.action or name, block)
        self._item = checker.take(
            name, node.items, node.condition, ["it"], known.type.items if known else None
        )
        self.bag = bag_of(self._item.type)
        fresh = state.for_each_player(context, f"{checker.name.text}.chosen", at, self.bag)
        state.keep_to_owner(fresh)
        chooser = Expressions(scope).as_type(node.chooser, context.player)
        self._chosen = typed.Cell(at, self.bag, context.add_state((fresh.name, self.bag), fresh), (chooser,))
        self._size = operation(Op.SIZE, INT, self._chosen)
        self._amount = self._amount_allowed()
        self._worth, self._total = self._worth_allowed()
        self._option = checker.finish(*label_and_conditions(node))
        self._among = self._items_allowed()

    def lines(self, into: typed.Target) -> typed.Block:
        at, node, chosen = self._at, self._node, self._chosen
        nothing = typed.Literal(at, self.bag, ())
        has_begun = binary(">", self._size, number(0, at))
        counts = tuple(self._checker.counting)
        counting = (typed.If(at, has_begun, counts, implicit=True),) if counts else ()

        def finishing() -> typed.Block:
            return (
                *counting,
                typed.Assign(at, into, chosen),
                typed.Assign(at, chosen, nothing),
                typed.Stop(at),
            )

        choosable = self._choosable()
        is_complete = self._is_complete()
        options = [self._next_item(choosable, finishing())]
        if self._amount.low is not self._amount.high:
            test = binary("and", has_begun, is_complete) if node.optional else is_complete
            options.append(
                self._plain("done", "complete", test, "The choice is not complete yet.", finishing())
            )
        if node.optional:
            untouched = operation(Op.NOT, BOOL, has_begun)
            options.append(self._plain("pass", "not_begun", untouched, "The choice has begun.", finishing()))
        question = ask(self._scope, node, options)
        question.prompt = self._prompt(question.prompt)
        self._context.restarts[question] = partial(self._restart, has_begun, is_complete, choosable)
        asking: typed.Statement = typed.While(at, typed.Literal(at, BOOL, True), (question,))
        most = self._amount.high
        if not isinstance(most, typed.Literal) or literal_of(most) <= 0:
            taking_none = (typed.Assign(at, into, nothing),)
            asking = typed.If(at, binary(">", most, number(0, at)), (asking,), taking_none, implicit=True)
        # A time limit may have cut an earlier choice short.
        return typed.Assign(at, chosen, nothing), asking

    def _restart(
        self, has_begun: typed.Expression, is_complete: typed.Expression, choosable: typed.Expression
    ) -> typed.Option:
        at = self._at
        can_go_on = binary("or", is_complete, binary(">", operation(Op.SIZE, INT, choosable), number(0, at)))
        stuck = binary("and", has_begun, operation(Op.NOT, BOOL, can_go_on))
        clear = (typed.Assign(at, self._chosen, typed.Literal(at, self.bag, ())),)
        return self._plain("start_again", "stuck", stuck, "The choice can still be finished.", clear)

    def _between(self, node: tree.Expression) -> _Between:
        checker = Expressions(self._scope)
        if isinstance(node, tree.Binary) and node.operator == "..":
            return _Between(checker.as_type(node.left, INT), checker.as_type(node.right, INT))
        exactly = checker.as_type(node, INT)
        return _Between(exactly, exactly)

    def _amount_allowed(self) -> _Between:
        amount, scope = self._node.amount, self._scope
        assert amount
        if (
            isinstance(amount, tree.Name)
            and amount.text == "any"
            and not (scope.has_local(amount) or scope.find(amount))
        ):
            return _Between(number(0, amount.at), number(MAX_ITEMS, amount.at))
        return self._between(amount)

    def _worth_allowed(self) -> tuple[closures.Closure, _Between]:
        worth, at = self._node.worth, self._at
        value, total = number(0, at), _Between(number(-MAX_NUMBER, at), number(MAX_NUMBER, at))
        if worth:
            if not worth.value and self._item.type != INT:
                what = in_words(self._item.type)
                raise SourceError(worth.at, f"say what {what} is worth, as in 'worth 5 by it.value'")
            value = Expressions(self._checker.scope).if_given(worth.value, INT) or read(self._item, at)
            given = self._between(worth.total)
            total = _Between(
                total.low if worth.bound == "at most" else given.low,
                total.high if worth.bound == "at least" else given.high,
            )
        return closures.of_value(self._context, "worth", [self._item], value), total

    def _items_allowed(self) -> typed.Expression:
        """The bag of the items that pass the option's own conditions."""
        at, (parameter,) = self._at, self._option.parameters
        parameter.items = convert(parameter.items, self.bag)
        tests = [condition.test for condition in self._option.conditions]
        if not tests:
            return parameter.items
        loop = typed.Loop(at, self._item, parameter.items, reduce(lambda a, b: binary("and", a, b), tests))
        passing = typed.Gather(at, list_of(self._item.type), Reduction.LIST, read(self._item, at), (loop,))
        return closures.of_value(self._context, "among", [], convert(passing, self.bag)).call(at)

    def _choosable(self) -> typed.Expression:
        """The items that may come next. As a def of two lines, it is worked out once for all of them."""
        at, items = self._at, list_of(self._item.type)
        arguments = (self._among, self._chosen, *self._amount)
        if self._node.worth:
            worth = {"worth": self._worth}
            value = self._context.library("choosable", at, items, *arguments, *self._total, supplied=worth)
        else:
            value = self._context.library("choosable_by_count", at, items, *arguments)
        found = read(typed.Local("found", items, at), at)
        body = (typed.Assign(at, found, value, declares=True), typed.Return(at, found))
        return closures.of_lines(self._context, "choosable", at, [], items, body).call(at)

    def _is_complete(self) -> typed.Expression:
        at, each = self._at, typed.Local("item", self._item.type, self._at)
        test = binary("and", self._amount.holds(self._size), binary("contains", self._among, self._chosen))
        if not self._node.worth:
            return test
        loop = typed.Loop(at, each, self._chosen)
        worth = typed.Gather(at, INT, Reduction.SUM, self._worth.call(at, read(each, at)), (loop,))
        return binary("and", test, self._total.holds(worth))

    def _next_item(self, choosable: typed.Expression, finishing: typed.Block) -> typed.Option:
        at, option, chosen, item = self._at, self._option, self._chosen, read(self._item, self._at)
        with_item = binary("+", chosen, operation(Op.LIST, self.bag, item))

        def condition(name: str, test: typed.Expression, why: str) -> typed.Condition:
            words = Template((0, why), (self._item.name,), (item.type,))
            return typed.Condition(at, name, test, typed.Format(at, TEXT, words, (item,)))

        copies = [operation(Op.COPIES, INT, bag, item) for bag in (option.parameters[0].items, chosen)]
        is_last = binary("==", operation(Op.LAST, item.type.or_none, with_item), item)
        option.conditions += (
            condition("not_yet_chosen", binary(">", *copies), " is chosen already"),
            condition(
                "in_order", is_last, " comes before one that is chosen already; choose in the order listed"
            ),
            condition(
                "can_finish",
                binary("in", item, choosable),
                " leaves no way to finish this choice with the later items",
            ),
        )
        self._context.condition_names.update(each.name for each in option.conditions)
        hooks = (line for line in option.body if line not in self._checker.counting)
        is_full = binary(">=", self._size, self._amount.high)
        option.body = (
            typed.Assign(at, chosen, with_item),
            *hooks,
            typed.If(at, is_full, finishing, implicit=True),
        )
        if option.hint:
            rating = {"rating": closures.of_value(self._context, "rating", [self._item], option.hint)}
            arguments = (item, self._among, chosen, *self._amount)
            option.hint = self._context.library(
                "rating_with_rest", option.hint.at, INT, *arguments, supplied=rating
            )
        return option

    def _plain(
        self, action: str, name: str, test: typed.Expression, why: str, body: typed.Block
    ) -> typed.Option:
        at = self._at
        option = OptionChecker(self._scope, self._node, tree.Name(at, action), self._block).finish(None, ())
        self._context.condition_names.add(name)
        option.conditions += (typed.Condition(at, name, test, typed.Format(at, TEXT, Template((why,)), ())),)
        option.body += body
        return option

    def _prompt(self, written: typed.Format | None) -> typed.Format:
        """Its data let a frontend offer the whole choice as one form."""
        template = written.template if written else Template((f"Choose {spaced(self._item.name)}.",))
        most = operation(Op.MIN, INT, self._amount.high, operation(Op.SIZE, INT, self._among))
        form = {"among": self._among, "chosen": self._chosen, "fewest": self._amount.low, "most": most}
        values = dict(zip(template.keys, written.values if written else (), strict=True))
        values |= {key: value for key, value in form.items() if key not in values}
        template = Template(template.parts, tuple(values), tuple(value.type for value in values.values()))
        return typed.Format(written.at if written else self._at, TEXT, template, tuple(values.values()))
