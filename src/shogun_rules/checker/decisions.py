"""Choices and menus, with the conditions, hooks and hints of their options."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from attrs import evolve

from shogun_rules.checker import failures, periods, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import collection, convert, in_words, literal_of, number, operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.operators import binary
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.targets import is_new_local, receiver, target
from shogun_rules.checker.types import BOOL, INT, NONE, TEXT, Domain, Plural, Template, Type, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.words import spaced

HIGHEST_CHOICE = 99
"""The highest number that can be chosen, where the range's end is not constant. `ranges` may raise it."""

CheckBlock = Callable[[Scope, tree.Block], typed.Block]


def menu(scope: Scope, node: tree.Menu, block: CheckBlock) -> typed.Statement:
    options = []
    for written in node.options:
        with scope.context.line(written.at):
            option = OptionChecker(scope, node, written.name, block)
            for parameter in written.parameters:
                option.take(parameter.name, parameter.items, parameter.condition)
            options.append(option.finish(written.description, written.body))
    return ask(scope, node, options)


def choose(scope: Scope, node: tree.Choose, block: CheckBlock) -> list[typed.Statement]:
    """A choice is a menu of one option, and perhaps `pass`, that stores its parameter."""
    name, before = target_name(node), scope.inner()
    with receiver(scope, node.target) as receive:
        known = None if is_new_local(scope, node.target) else target(scope, node.target)
        option = OptionChecker(before, node, node.action or name, block)
        aliases = ["it"] if isinstance(known, typed.Cell) else ["it", name.text]
        candidate = option.take(
            name, node.items, node.condition, aliases, known.type.required if known else None
        )
        declaration, into = receive(candidate.type.or_none if node.optional else candidate.type)

    answer = typed.Read(node.at, candidate.type, candidate)
    options = [option.finish(*label_and_conditions(node), typed.Assign(node.at, into, answer, chosen=True))]
    if node.optional:
        nothing = typed.Assign(node.at, into, typed.Literal(node.at, NONE, None), chosen=True)
        options.append(
            OptionChecker(before, node, tree.Name(node.at, "pass"), block).finish(None, (), nothing)
        )
    return [*declaration, ask(before, node, options)]


def target_name(node: tree.Choose) -> tree.Name:
    name = node.target.subject if isinstance(node.target, tree.Index) else node.target
    if not isinstance(name, tree.Name):
        raise SourceError(node.target.at, "a choice goes into state or a local")
    return name


def label_and_conditions(node: tree.Choose) -> tuple[tree.Text | None, tree.Block]:
    label = next((line.text for line in node.body if isinstance(line, tree.Label)), None)
    return label, tuple(line for line in node.body if isinstance(line, tree.Require | tree.Assumed))


def ask(scope: Scope, node: tree.Menu | tree.Choose, options: list[typed.Option]) -> typed.Ask:
    checker = Expressions(scope)
    chooser = checker.as_type(node.chooser, scope.context.player)
    return typed.Ask(node.at, chooser, checker.described(node.prompt), node.skip_if_forced, tuple(options))


class OptionChecker:
    def __init__(
        self, scope: Scope, decision: tree.Menu | tree.Choose, name: tree.Name, block: CheckBlock
    ) -> None:
        scope.context.spend(len(scope.locals) / 300, name.at)
        self._chooser = partial(Expressions(scope).as_type, decision.chooser, scope.context.player)
        self.counting: list[typed.Statement] = []
        """Counts a use of the option, for each limit such as `once each round`."""
        self.scope = scope.inner()
        self.name = name
        self.block = block
        self.parameters: list[typed.Loop] = []
        self.outside: list[typed.Condition] = []
        self.conditions: list[typed.Condition] = []
        self.paths = [(scope.routine, name.text), (name.text,)]
        scope.context.option_paths.update(self.paths)

    def take(
        self,
        name: tree.Name,
        items: tree.Expression,
        where: tree.Expression | None,
        aliases: list[str] | None = None,
        expected: Type | None = None,
    ) -> typed.Local:
        values = collection(Expressions(self.scope).value(items, expected and list_of(expected)))
        type_ = values.type.items.required
        if type_.kind not in ("row", "int", "bool"):
            raise SourceError(
                items.at, f"a choice is of a row, a number, or true or false; not of {in_words(type_)}"
            )
        self.scope = evolve(self.scope.looping(name.at), can_stop=self.scope.can_stop)
        local = typed.Local(name.text, type_, name.at)
        self.scope.locals.update(dict.fromkeys(aliases or [name.text], local))
        values = convert(values, values.type._replace(item=type_))
        self.parameters.append(typed.Loop(name.at, local, values))

        read = typed.Read(name.at, type_, local)
        among = typed.Operation(items.at, BOOL, Op.IN, (read, values))
        words = Template((0, " is not one of the choices here"), (name.text,), (type_,))
        self.outside.append(
            typed.Condition(items.at, name.text, among, typed.Format(name.at, TEXT, words, (read,)))
        )
        if where:
            self._require(self.scope, name.text, where, None, where.at)
        return local

    def finish(self, label: tree.Text | None, lines: tree.Block, *first: typed.Statement) -> typed.Option:
        scope, context = self.scope, self.scope.context
        text = Expressions(scope).described(label, "option", f"{scope.routine}.{self.name.text}")
        body = self.block(scope, self._conditions(scope, lines, None))
        before: typed.Block = ()
        after: typed.Block = ()
        for hook in (hook for path in self.paths for hook in context.hooks.get(path, ())):
            context.spend(5 + len(hook.body) + (len(scope.locals) + len(before) + len(after)) / 300, hook.at)
            with context.line(hook.at):
                steps = self._hook(hook)
                before, after = (
                    (before + steps, after) if hook.moment == "before" else (before, after + steps)
                )
        leaves = len(body) - bool(body and isinstance(body[-1], typed.Stop | typed.Return | typed.End))
        body = (*first, *self.counting, *before, *body[:leaves], *after, *body[leaves:])
        family = _family(context, self.name.text, self.parameters)
        return typed.Option(
            self.name.at,
            family,
            tuple(self.parameters),
            tuple(self.outside),
            tuple(self.conditions),
            text,
            body,
            self._hint(),
        )

    def _scope_for(self, declaration: tree.Hook | tree.Hint) -> Scope:
        if declaration.parameters is None:
            return self.scope
        parameters = tuple(parameter.local for parameter in self.parameters)
        return self.scope.renamed(parameters, declaration.parameters, declaration.at)

    def _hook(self, hook: tree.Hook) -> typed.Block:
        if hook.moment == "instead":
            raise SourceError(
                hook.at, "'instead of' takes a rule or phase; for an option, use 'replace option'"
            )
        scope = self._scope_for(hook)
        Expressions(scope).described(hook.description)
        lines = self._conditions(scope, hook.body, hook.condition) if hook.moment == "before" else hook.body
        steps = self.block(scope, lines)
        if hook.condition and steps:
            return (typed.If(hook.at, Expressions(scope).as_type(hook.condition, BOOL), steps),)
        return steps

    def _hint(self) -> typed.Expression | None:
        context = self.scope.context
        if hint := context.hints.get(self.paths[0]):
            with context.optional_part(hint.at):
                value = Expressions(self._scope_for(hint)).as_type(hint.value, INT)
                failures.raise_any(context, hint.at, value)
                return value
        return None

    def _conditions(self, scope: Scope, lines: tree.Block, when: tree.Expression | None) -> tree.Block:
        """Take in the conditions at the top, and give back the lines below them."""
        for index, line in enumerate(lines):
            if isinstance(line, tree.Assumed):
                Expressions(scope).described(line.ruling)
            elif isinstance(line, tree.Require) and isinstance(line.condition, tree.Allowance):
                with scope.context.line(line.at):
                    self._limit(scope, line, line.condition, when)
            elif isinstance(line, tree.Require):
                test = line.condition
                if when:
                    test = tree.Binary(test.at, "or", tree.Unary(when.at, "not", when), test)
                self._require(scope, line.name.text, test, line.description, line.at)
            else:
                return lines[index:]
        return ()

    def _limit(
        self, scope: Scope, line: tree.Require, limit: tree.Allowance, when: tree.Expression | None
    ) -> None:
        checker, at = Expressions(scope), line.at
        counter = periods.use_counter(scope.context, f"{scope.routine}.{self.name.text}", limit)
        used = typed.Cell(at, INT, counter, (self._chooser(),))
        allowed = checker.if_given(limit.times, INT) or number(1, at)
        test = binary("<", used, allowed)
        if when:
            test = binary("or", operation(Op.NOT, BOOL, checker.as_type(when, BOOL)), test)
        times: tuple[str | int | Plural, ...] = (
            (0, Plural(0, " time", " times")) if limit.times else ("once",)
        )
        words = Template(
            ("This is allowed only ", *times, f" each {spaced(limit.period.text)}."), ("times",), (INT,)
        )
        reason = checker.described(line.description) or typed.Format(at, TEXT, words, (allowed,))
        scope.context.condition_names.add(line.name.text)
        self.conditions.append(typed.Condition(at, line.name.text, test, reason))
        self.counting.append(typed.Assign(at, used, binary("+", used, number(1, at))))

    def _require(
        self, scope: Scope, name: str, test: tree.Expression, why: tree.Text | None, at: Position
    ) -> None:
        checker = Expressions(scope)
        scope.context.condition_names.add(name)
        with scope.context.line(at):
            reason = checker.described(why) or typed.Format(
                at, TEXT, Template((f"it needs {show(test)}",)), ()
            )
            self.conditions.append(typed.Condition(at, name, checker.as_type(test, BOOL), reason))


def _family(context: CheckContext, name: str, parameters: list[typed.Loop]) -> typed.Family:
    """Options that read the same share their actions, whose numbers then span all their ranges."""
    domains = [_domain(context, parameter) for parameter in parameters]
    key = (name, tuple((domain.name, domain.type) for domain in domains))
    family = context.families.setdefault(key, typed.Family(name, tuple(domains)))
    widened = []
    for old, new in zip(family.domains, domains, strict=True):
        lowest = min(old.lowest, new.lowest)
        widened.append(old._replace(lowest=lowest, size=max(d.lowest + d.size for d in (old, new)) - lowest))
    family.domains = tuple(widened)
    return family


def _domain(context: CheckContext, parameter: typed.Loop) -> Domain:
    name, type_ = parameter.local.name, parameter.local.type
    if type_.kind == "row":
        return Domain(name, type_, 0, max(1, len(context.tables[type_.table].indexes)))
    if type_.kind == "bool":
        return Domain(name, type_, 0, 2)
    lowest, highest = 0, HIGHEST_CHOICE
    match parameter.items:
        case typed.Literal(value=tuple() as numbers) if numbers:
            lowest, highest = min(numbers), max(numbers)
        case typed.Operation(op=Op.RANGE, operands=(low, high)):
            lowest = min(0, literal_of(low)) if isinstance(low, typed.Literal) else 0
            highest = max(_ceiling(high), default=HIGHEST_CHOICE)
    return Domain(name, type_, lowest, max(1, highest + 1 - lowest))


def _ceiling(value: typed.Expression) -> list[int]:
    """A number that the value cannot exceed, if one is plain to see."""
    match value:
        case typed.Literal():
            return [literal_of(value)]
        case typed.Operation(op=Op.MIN, operands=(one, other)):
            return sorted(_ceiling(one) + _ceiling(other))[:1]
    return []
