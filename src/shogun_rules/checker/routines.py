"""Defs, rules and phases, with the hooks, adjustments and rows' own versions merged in."""

from __future__ import annotations

from collections import defaultdict

from attrs import evolve

from shogun_rules.checker import effects, names, refills, typed
from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.checker.conversions import convert, in_words, read
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operators import binary
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.statements import block
from shogun_rules.checker.types import BOOL, INT
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import dotted
from shogun_rules.syntax.source import Position, SourceError


class Routines:
    def __init__(self, context: CheckContext) -> None:
        self.context = context
        self._attached: defaultdict[str, list[tree.Hook | tree.Adjust | tree.Its]] = defaultdict(list)

    def attach(self, node: tree.Hook | tree.Adjust | tree.Its) -> None:
        """File a hook, an adjustment or a row's own version under what it changes."""
        context = self.context
        path = node.target if isinstance(node, tree.Hook) else (_changed_by(node),)
        name = path[0]
        symbol = context.find(name)
        routine = symbol.declaration if symbol and isinstance(symbol.declaration, tree.Routine) else None
        if isinstance(node, tree.Hook):
            if len(path) == 1 and name.text in ("setup", "round") and not routine:
                self._attached[f"the {name.text}"].append(node)
                return
            if symbol and isinstance(symbol.declaration, tree.State) and dotted(path[1:]) == "refill":
                if not symbol.declaration.refilled_from:
                    raise SourceError(
                        name.at, f"'{name.text}' has no 'refilled from', so it is never refilled"
                    )
                self._attached[refills.rule_name(symbol.name)].append(node)
                return
            if len(path) > 1 or not routine:
                if len(path) > 1 and context.namesakes(name.text) and not symbol:
                    raise context.unknown(name, "rule", ())
                context.hooks[tuple(part.text for part in path)].append(node)
                return
        if symbol and isinstance(node, tree.Adjust) and isinstance(symbol.declaration, tree.Const):
            how = f"'set' it, or make it depend on the game with 'replace def {name.text} = ...'"
            raise SourceError(name.at, f"'{name.text}' is a constant; {how}")
        if not (symbol and routine):
            raise context.unknown(
                name, "def" if isinstance(node, tree.Adjust) else "rule or def", context.names(tree.Routine)
            )
        if isinstance(node, tree.Hook) and routine.kind == "def":
            raise SourceError(name.at, f"'{name.text}' is a def; change its value with 'adjust'")
        if isinstance(node, tree.Adjust) and routine.kind != "def":
            raise SourceError(
                name.at, f"'{name.text}' is a {routine.kind}; add to it with 'before' or 'after'"
            )
        self._attached[symbol.name].append(node)

    def declare(self, symbol: Symbol) -> typed.Function:
        """A rule gets its body later, since rules may run each other. Defs and fixtures get theirs now."""
        node = symbol.declaration
        assert isinstance(node, tree.Routine)
        parameters = tuple(typed.Local(p.name.text, self.context.type(p.type), p.at) for p in node.parameters)
        if len({parameter.name for parameter in parameters}) < len(parameters):
            raise SourceError(node.parameters[-1].at, "two parameters have the same name")
        function = typed.Function(symbol.name, node.at, "rule", parameters, None)
        function.result = self.context.type(node.result) if node.result else None
        if node.kind in ("rule", "phase"):
            return function
        function.for_scenarios = node.kind == "fixture"
        function.kind = "fixture" if function.for_scenarios and not node.formula else "def"
        self.define(function, node)
        effects.summarise(self.context, function)
        return function

    def define(self, function: typed.Function, node: tree.Routine) -> None:
        scope = self._scope(function, node.name.text)
        Expressions(scope).described(node.description, node.kind, function.name)
        if function.kind == "def" and function.result is None:
            function.body = self._inferred(function, scope, node)
        else:
            function.body = self._body(evolve(scope, result=function.result), node.body, node)
        scope = evolve(scope, result=function.result)
        own = [added for added in self._attached[function.name] if isinstance(added, tree.Its)]
        if own:
            function.body = self._dispatch(function, scope, own, node) + function.body
        elif function.result and not node.body:
            raise SourceError(node.name.at, f"this has no lines, and no row gives 'its {node.name.text}'")
        if function.kind == "def":
            self._adjust(function, scope)
        else:
            self._hook(function, scope)
        if node.kind == "phase":
            function.body = (typed.EnterPhase(node.at, node.name.text), *function.body)
        self.context.functions.append(function)

    def schedule(self, part: str, node: tree.Schedule | None) -> typed.Function:
        at = node.at if node else self.context.ruleset.at
        function = typed.Function(f"the {part}", at, "rule", (), None)
        scope = self._scope(function, part)
        calls = tuple(
            tree.Run(name.at, tree.Call(name.at, name, ())) for name in (node.phases if node else ())
        )
        function.body = block(scope, calls)
        self._hook(function, scope)
        if part == "round":
            counter = typed.Progress(at, INT, "round")
            function.body = (
                typed.Assign(at, counter, binary("+", counter, typed.Literal(at, INT, 1))),
                *function.body,
            )
        self.context.functions.append(function)
        return function

    def refill(self, variable: typed.Variable) -> typed.Function | None:
        """The rule that refills a bag, if anything is hooked on it, or if a pile's order may be at stake."""
        name = refills.rule_name(variable.name)
        if name not in self._attached and not self.context.has_piles:
            return None
        function = refills.rule(variable)
        function.implicit = name not in self._attached
        self._hook(function, self._scope(function, name))
        self.context.functions.append(function)
        return function

    def _scope(self, function: typed.Function, routine: str) -> Scope:
        scope = Scope(self.context, "scenario" if function.kind == "fixture" else function.kind, routine)
        scope.for_scenarios = function.for_scenarios
        return scope.renamed(function.parameters, None, function.at)

    def _inferred(self, function: typed.Function, scope: Scope, node: tree.Routine) -> typed.Block:
        line = node.body[0] if node.formula else None
        if not (isinstance(line, tree.Return) and line.value):
            raise SourceError(node.name.at, f"say what this gives, as in 'def {node.name.text}(...): Int'")
        value = Expressions(scope).value(line.value)
        if value.type.items.kind == "unknown":
            raise SourceError(
                node.name.at, f"say what this gives, as in 'def {node.name.text}(...): player? = ...'"
            )
        function.result = value.type
        return (typed.Return(line.at, value),)

    def _body(self, scope: Scope, lines: tree.Block, node: tree.Declaration) -> typed.Block:
        if scope.result and lines and not _always_leaves(lines):
            self.context.report(node.at, f"this can reach its end without returning {in_words(scope.result)}")
        return block(scope, lines)

    def _part(self, function: typed.Function, name: str, at: Position, body: typed.Block) -> typed.Function:
        part = evolve(function, name=name, at=at, body=body, reads=set(), effects=set())
        if part.kind == "def":
            effects.summarise(self.context, part)
        self.context.functions.append(part)
        return part

    def _dispatch(
        self, function: typed.Function, scope: Scope, own: list[tree.Its], node: tree.Routine
    ) -> typed.Block:
        subject = function.parameters[0] if function.parameters else None
        cases: list[typed.Statement] = []
        for its in own:
            with self.context.line(its.at):
                if its.owner is None:
                    raise SourceError(its.at, "'its' belongs in an entry")
                table, row = self.context.table(tree.Name(its.at, its.owner[0])).table.name, its.owner[1]
                if subject is None or subject.type.table != table:
                    raise SourceError(
                        its.name.at, f"the first parameter of '{its.name.text}' must be a {table}"
                    )
                inner = scope.renamed(function.parameters[1:], its.parameters, its.at)
                Expressions(inner).described(its.description)
                body = self._body(inner, its.body, its)
                if function.kind == "rule":
                    run = _passing_on(self._part(function, f"{row}.{function.name}", its.at, body))
                    body = (run, _returning(run))
                this = names.row(self.context, self.context.tables[table], tree.Name(its.at, row))
                is_this = binary("==", typed.Read(its.at, subject.type, subject), this)
                cases.append(typed.If(its.at, is_this, body))
        if cases and subject and not node.body:
            having = {its.owner[1] for its in own if its.owner}
            for row_node in self.context.tables[subject.type.table].declaration.rows:
                if row_node.name.text not in having:
                    self.context.report(row_node.at, f"'{row_node.name.text}' needs 'its {node.name.text}'")
        return tuple(cases)

    def _adjust(self, function: typed.Function, scope: Scope) -> None:
        adjustments = [added for added in self._attached[function.name] if isinstance(added, tree.Adjust)]
        if not adjustments:
            return
        assert function.result
        at, type_ = function.at, function.result
        it = typed.Read(at, type_, typed.Local("it", type_, at))
        plain = self._part(function, function.name, at, function.body)
        body: list[typed.Statement] = [
            typed.Assign(at, it, typed.Apply(at, type_, plain, _reads(plain)), True)
        ]
        for node in adjustments:
            with self.context.line(node.at):
                inner = scope.renamed(function.parameters, node.parameters, node.at)
                inner.locals["it"] = it.local
                checker = Expressions(inner)
                checker.described(node.description)
                value = checker.value(node.value, type_)
                change = typed.Assign(
                    node.at, it, convert(binary("+", it, value) if node.mode == "by" else value, type_)
                )
                body.append(_when(checker, node.condition, change))
        function.body = (*body, typed.Return(at, it))

    def _hook(self, function: typed.Function, scope: Scope) -> None:
        hooks = [added for added in self._attached[function.name] if isinstance(added, tree.Hook)]
        calls: dict[str, list[typed.Statement]] = {"before": [], "instead": [], "after": []}
        for node in hooks:
            with self.context.line(node.at):
                calls[node.moment] += self._hook_call(function, scope, node)
        body: typed.Block = (*reversed(calls["instead"]), *function.body)
        ending = []
        if calls["after"] and any(isinstance(node, typed.Return) for node in typed.walk_statements(*body)):
            run = _passing_on(self._part(function, function.name, function.at, body))
            body, ending = (run,), [_returning(run)]
        function.body = (*calls["before"], *body, *calls["after"], *ending)

    def _hook_call(self, function: typed.Function, scope: Scope, node: tree.Hook) -> typed.Block:
        instead = node.moment == "instead"
        inner = scope.renamed(function.parameters, node.parameters, node.at)
        inner.result = function.result if instead else None
        inner.adjustable = frozenset(function.parameters if node.moment == "before" else ())
        checker = Expressions(inner)
        checker.described(node.description)
        if node.moment == "before" and node.body and isinstance(node.body[-1], tree.Return):
            skip = f"to skip the rule, write 'instead of {scope.routine} when ...'"
            raise SourceError(node.body[-1].at, f"'return' leaves only these added lines; {skip}")
        if inner.result and not node.body:
            raise SourceError(node.at, f"this must return {in_words(inner.result)}")
        name = f"{'instead of' if instead else node.moment} {scope.routine}"
        name = node.name.text if node.name else f"{node.owner[1]} {name}" if node.owner else name
        part = self._part(function, name, node.at, self._body(inner, node.body, node))
        part.result = inner.result
        changed = _hand_back_parameter(part, inner.adjustable)
        run = _passing_on(part)
        steps: typed.Block = (run, _returning(run)) if instead else (run,)
        if changed and run.result:
            steps += (typed.Assign(node.at, changed, read(run.result, node.at)),)
        if not (instead or node.condition):
            return steps
        always = typed.Literal(node.at, BOOL, True)
        return (typed.If(node.at, checker.if_given(node.condition, BOOL) or always, steps),)


def _hand_back_parameter(hook: typed.Function, parameters: frozenset[typed.Local]) -> typed.Read | None:
    """If a hook changes a parameter, make that its result."""
    lines = list(typed.walk_statements(*hook.body))
    targets = (line.target for line in lines if isinstance(line, typed.Assign))
    changed = {t.local: t for t in targets if isinstance(t, typed.Read) and t.local in parameters}
    if not changed:
        return None
    first, *others = sorted(changed.values(), key=lambda target: target.at)
    if others:
        raise SourceError(others[0].at, "a hook changes one parameter; give this one a 'before' of its own")
    for line in lines:
        if isinstance(line, typed.Return):
            line.value = first
    hook.result, hook.body = first.type, (*hook.body, typed.Return(hook.at, first))
    return first


def _changed_by(node: tree.Adjust | tree.Its) -> tree.Name:
    return node.target if isinstance(node, tree.Adjust) else node.name


def _reads(function: typed.Function) -> tuple[typed.Expression, ...]:
    return tuple(typed.Read(function.at, local.type, local) for local in function.parameters)


def _passing_on(part: typed.Function) -> typed.Run:
    result = part.result and typed.Local("result", part.result, part.at)
    return typed.Run(part.at, part, _reads(part), result)


def _returning(run: typed.Run) -> typed.Statement:
    return typed.Return(run.at, typed.Read(run.at, run.result.type, run.result) if run.result else None)


def _when(
    checker: Expressions, condition: tree.Expression | None, statement: typed.Statement
) -> typed.Statement:
    return typed.If(statement.at, checker.as_type(condition, BOOL), (statement,)) if condition else statement


def _always_leaves(lines: tree.Block) -> bool:
    for line in lines:
        match line:
            case tree.Return() | tree.End():
                return True
            case tree.If() if _always_leaves(line.then) and _always_leaves(line.otherwise):
                return True
            case tree.Menu() if all(_always_leaves(option.body) for option in line.options):
                return True
            case tree.Section() if _always_leaves(line.body):
                return True
            case tree.Repeat(times=None) if not _may_stop(line.body):
                return True
    return False


def _may_stop(lines: tree.Block) -> bool:
    return any(
        isinstance(line, tree.Stop)
        or (isinstance(line, tree.If) and _may_stop(line.then + line.otherwise))
        or (isinstance(line, tree.Menu) and any(_may_stop(option.body) for option in line.options))
        for line in lines
    )
