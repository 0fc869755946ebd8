"""Follows secrets along the rules' control flow: blocks, branches, loops and calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from attrs import Factory, define

from shogun_rules.checker import typed
from shogun_rules.checker.audiences import findings, values
from shogun_rules.checker.audiences.changes import Changes, conditions_of
from shogun_rules.checker.audiences.expressions import Evaluator
from shogun_rules.checker.audiences.findings import Leak, SecretFlows
from shogun_rules.checker.audiences.knowledge import Guard
from shogun_rules.checker.audiences.paths import Path, either, joined
from shogun_rules.checker.audiences.questions import Questions
from shogun_rules.checker.audiences.values import Choice, Secrets, TooLong, Value, merged
from shogun_rules.checker.effects import effects_of

_MOST_PASSES = 4
_ROUNDS = 2
"""The second round meets what the first left behind."""


def follow_secrets(rules: typed.TypedRuleset) -> SecretFlows:
    follower, complete = _Follower(rules), True
    knowledge = follower.knowledge
    try:
        follower.game(rules.main)
    except (TooLong, RecursionError):
        complete = False
        if knowledge.clauses:
            at = knowledge.callers[-1] if knowledge.callers else rules.main.at
            knowledge.report(Leak(at, findings.too_long(values.MAX_STEPS), "", ()))
    answers = frozenset(knowledge.answers_using_secrets)
    return SecretFlows(tuple(knowledge.leaks.values()), knowledge.hides_choices, answers, complete)


@define
class _Exit:
    """Where the ways that leave a rule or a loop early meet again."""

    depth: int
    """How many guards there were on entering."""
    paths: list[Path] = Factory(list)
    results: list[Value] = Factory(list)
    guards: list[Guard] = Factory(list)
    """The conditions under which a way left, on which all later lines depend too."""


class _Follower:
    """Each method that follows lines returns whether any way leads on past them."""

    def __init__(self, rules: typed.TypedRuleset) -> None:
        self._evaluator = Evaluator(rules, self._apply)
        self.knowledge = self._evaluator.knowledge
        self._symbols = self.knowledge.symbols
        self._changes = Changes(rules, self._evaluator)
        self._questions = Questions(self._evaluator)
        self._running: list[typed.Function] = []
        self._returns: list[_Exit] = []
        self._stops: list[_Exit] = []
        self._asks: dict[typed.Statement, bool] = {}

    def game(self, main: typed.Function) -> None:
        self._returns.append(_Exit(0))
        for line in main.body:
            if not self._block(line.body * _ROUNDS if isinstance(line, typed.While) else (line,)):
                return

    def _block(self, block: typed.Block) -> bool:
        with self._evaluator.guarded():
            goes_on = all(map(self._statement, block))
        for line in block:
            if isinstance(line, typed.Assign) and line.declares and isinstance(line.target, typed.Read):
                self._evaluator.unbind([line.target.local])
            elif isinstance(line, typed.Run) and line.result:
                self._evaluator.unbind([line.result])
        return goes_on

    def _statement(self, node: typed.Statement) -> bool:
        knowledge, evaluator = self.knowledge, self._evaluator
        self._symbols.spend(1 + len(knowledge.guards) // 10)
        match node:
            case typed.Assign():
                self._changes.assign(node, self._conditions())
            case typed.Move():
                self._changes.move(node)
            case typed.Draw():
                self._changes.draw(node)
            case typed.Look():
                self._changes.look(node)
            case typed.Roll():
                self._changes.roll(node)
            case typed.Announce():
                self._changes.announce(node)
            case typed.EnterPhase():
                knowledge.show_guards()
            case typed.Run():
                return self._run(node)
            case typed.Expansion():
                return self._block(tuple(node.summary))
            case typed.If() | typed.Ask() | typed.For() | typed.While():
                return self._compound(node)
            case typed.Together():
                self._together(node)
            case typed.Return():
                if node.value:
                    value, guards = evaluator.value(node.value), self._conditions()
                    result = Value(self._symbols.fresh(), merged(value.secrets, guards)) if guards else value
                    self._returns[-1].results.append(result)
                return self._leave(self._returns[-1])
            case typed.Stop():
                return self._leave(self._stops[-1])
            case typed.End():
                evaluator.values([node.text, *([node.winners] if node.winners else [])])
                return False
        return True

    def _conditions(self) -> Secrets:
        """The secrets that decide, within the running rule, whether this line runs."""
        guards = self.knowledge.guards[self._returns[-1].depth :]
        unshown = self.knowledge.path.unshown
        return conditions_of(merged(*(unshown(guard.value).secrets for guard in guards)))

    def _leave(self, exit_: _Exit) -> bool:
        exit_.paths.append(self.knowledge.path.copy(self._symbols))
        exit_.guards += (guard for guard in self.knowledge.guards[exit_.depth :] if not guard.option)
        return False

    def _compound(self, node: typed.If | typed.Ask | typed.For | typed.While) -> bool:
        exits = [self._returns[-1], *self._stops[-1:]]
        counts = [len(exit_.guards) for exit_ in exits]
        if isinstance(node, typed.If):
            goes_on = self._if(node)
        else:
            goes_on = self._ask(node) if isinstance(node, typed.Ask) else self._loop(node)
        guards = self.knowledge.guards
        for exit_, count in zip(exits, counts, strict=True):
            for guard in exit_.guards[count:]:
                self._symbols.spend(len(guards) // 10)
                if not any(guard is other for other in guards):
                    guards.append(guard)
        return goes_on

    def _branches(self, branches: Sequence[Callable[[], bool]]) -> bool:
        start, ends = self.knowledge.path, []
        for branch in branches:
            self.knowledge.path = start.copy(self._symbols)
            if branch():
                ends.append(self.knowledge.path)
        return self._meet(ends)

    def _meet(self, paths: list[Path]) -> bool:
        self.knowledge.path = joined(paths, self._symbols) or self.knowledge.path
        return bool(paths)

    def _if(self, node: typed.If) -> bool:
        if isinstance(node.condition, typed.Literal):
            return self._block(node.then if node.condition.value else node.otherwise)
        with self._evaluator.guarded(self._evaluator.guard(node.condition)._replace(at=node.at)):
            return self._branches([partial(self._block, node.then), partial(self._block, node.otherwise)])

    def _ask(self, node: typed.Ask) -> bool:
        earlier = self.knowledge.path.answers if node.skip_if_forced else frozenset()
        choice = Choice("option", node.at, self._questions.ask(node), self._symbols.fresh())

        def take(option: typed.Option) -> bool:
            with self._evaluator.guarded(*self._questions.answer(node, option, choice)):
                self.knowledge.path.answers |= earlier
                goes_on = self._block(option.body)
            self._evaluator.unbind(parameter.local for parameter in option.parameters)
            return goes_on

        return self._branches([partial(take, option) for option in node.options])

    def _together(self, node: typed.Together) -> None:
        knowledge, questions = self.knowledge, self._questions
        questions.wait_for(node.at, self._evaluator.value(node.players))
        knowledge.settle()
        player = self._symbols.fresh()
        questions.carry(player)
        self._evaluator.bind(node.local, Value(player))
        questions.in_block, knowledge.in_together = True, not node.negotiated
        self._returns.append(exit_ := _Exit(len(knowledge.guards)))
        self._stops.append(exit_)
        if self._block(node.body):
            exit_.paths.append(knowledge.path)
        self._meet(exit_.paths)
        del self._returns[-1], self._stops[-1]
        questions.in_block = knowledge.in_together = False

    def _loop(self, node: typed.For | typed.While) -> bool:
        """The body is taken to run, and is followed again while one pass leaves something new to the next."""
        knowledge, outer = self.knowledge, list(self.knowledge.path.locals)
        endless = isinstance(node, typed.While) and isinstance(node.condition, typed.Literal)
        skipped = knowledge.path.copy(self._symbols)
        self._stops.append(exit_ := _Exit(len(knowledge.guards)))
        for _ in range(_MOST_PASSES):
            before = self._left_over(node, outer)
            goes_on = self._pass(node)
            if not goes_on or self._left_over(node, outer) <= before:
                break
        self._stops.pop()
        if goes_on:
            knowledge.path.answers |= skipped.answers
        if endless and not (goes_on and exit_.paths):
            return self._meet(exit_.paths)
        # An endless loop too may be left after a whole pass, by a `stop` in the next.
        return self._meet([*exit_.paths, knowledge.path if goes_on else skipped])

    def _left_over(self, loop: typed.Statement, outer: list[typed.Local]) -> set[object]:
        """What the next pass could make a finding of. `outer` are the locals from outside the loop."""
        path = self.knowledge.path
        secret = (local for local in outer if local in path.locals and path.locals[local].secrets)
        suspects = path.suspects if self._may_ask(loop) else {}
        return {*((local, local in path.carried) for local in secret), *(s.leak.at for s in suspects)}

    def _pass(self, node: typed.For | typed.While) -> bool:
        knowledge, evaluator = self.knowledge, self._evaluator
        if isinstance(node, typed.While):
            with evaluator.guarded(evaluator.guard(node.condition)._replace(at=node.at)):
                return self._block(node.body)
        sweeps = len(knowledge.sweeps)
        with evaluator.guarded():
            for loop in node.loops:
                knowledge.guards += [guard._replace(at=node.at) for guard in evaluator.enter(loop)]
                if not self._may_ask(node):
                    knowledge.sweeps.append(knowledge.path.locals[loop.local].symbol)
            goes_on = self._block(node.body)
        del knowledge.sweeps[sweeps:]
        for loop in node.loops if goes_on else ():
            evaluator.read(loop.local)  # The items to come have been kept as long as this one.
        evaluator.unbind(loop.local for loop in node.loops)
        return goes_on

    def _may_ask(self, node: typed.Statement) -> bool:
        if node not in self._asks:
            self._asks[node] = any("decision" in effects_of(line) for line in typed.walk_statements(node))
        return self._asks[node]

    def _run(self, node: typed.Run) -> bool:
        arguments = [value._replace(at=node.at) for value in self._evaluator.values(node.arguments)]
        result: Value | None = Value(self._symbols.fresh())
        if node.function not in self._running:
            self.knowledge.callers.append(node.at)
            result = self._call(node.function, arguments)
            self.knowledge.callers.pop()
        if result and node.result:
            self._evaluator.bind(node.result, result)
        return result is not None

    def _apply(self, function: typed.Function, arguments: list[Value]) -> Value:
        """A def changes nothing, so it is followed on a copy of the path."""
        path = self.knowledge.path
        self.knowledge.path = path.copy(self._symbols)
        result = self._call(function, arguments)
        self.knowledge.path = path
        return result or Value(self._symbols.fresh())

    def _call(self, function: typed.Function, arguments: list[Value]) -> Value | None:
        """The result, or `None` if every way ends the game."""
        knowledge, locals_ = self.knowledge, self.knowledge.path.locals.keys() | set()
        # A hook has the same parameters as the rule that runs it, and is handed their values.
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            if parameter not in locals_ or function.kind == "def":
                self._evaluator.bind(parameter, argument)
        self._running.append(function)
        self._returns.append(exit_ := _Exit(len(knowledge.guards)))
        if self._block(function.body):
            exit_.paths.append(knowledge.path)
        del self._running[-1], self._returns[-1]
        if not self._meet(exit_.paths):
            return None
        self._evaluator.unbind(knowledge.path.locals.keys() - locals_)
        result, *others = exit_.results or [Value(self._symbols.fresh())]
        for other in others:
            result = either(result, other, self._symbols)
        return result
