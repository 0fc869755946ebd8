"""Lowers the statements of defs, rules and scenarios. A rule that may wait is cut into pieces."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from shogun_rules.checker import typed
from shogun_rules.checker.effects import effects_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import INT, NONE, TEXT, Template, bag_of, list_of
from shogun_rules.compiler import ir
from shogun_rules.compiler.limits import MAX_DEPTH
from shogun_rules.compiler.lowering import format1
from shogun_rules.compiler.lowering.calls import waits
from shogun_rules.compiler.lowering.changes import Changes
from shogun_rules.compiler.lowering.decisions import Decisions
from shogun_rules.compiler.lowering.expressions import NOTHING, Expressions
from shogun_rules.compiler.lowering.unit import Unit, arithmetic, number, read, test
from shogun_rules.compiler.lowering.watching import note_change, watching
from shogun_rules.compiler.program import ANSWER, DEPTH_LOCAL, PHASE, RESULT, StepInfo
from shogun_rules.syntax.source import Position

_STEPS_PER_WHILE = 20
"""An endless loop is the commonest runaway, so it is stopped soonest."""


class _Context(NamedTuple):
    in_scope: tuple[typed.Local, ...]
    stop_at: ir.Point | None = None
    """Where `stop` goes, in a loop that may wait. `None` is the end of the rule or part."""
    in_plain_loop: bool = False
    in_expansion: bool = False
    """Its branches are none of the author's."""

    def seeing(self, *added: typed.Local) -> _Context:
        return self._replace(in_scope=self.in_scope + added)


def declare(unit: Unit, function: typed.Function) -> None:
    """Make what others need in order to call it."""
    parameters = function.parameters
    if function in unit.calls.counts_depth:
        parameters += (typed.Local(DEPTH_LOCAL, INT, function.at),)
    if waits(function):
        unit.entries[function] = unit.new_point(f"start of {function.name}", function.at, parameters, None)
        unit.entries[function].is_entry = True
    else:
        unit.callables[function] = unit.new_function(parameters)
        unit.callables[function].is_scenario = function.kind == "fixture"
        unit.callables[function].def_result = function.result if function.kind == "def" else None


class Routine:
    def __init__(self, values: Expressions, function: typed.Function) -> None:
        self.values = values
        self.unit = unit = values.unit
        self.function = function
        self.changes = Changes(values, function)
        self._running = unit.entries[function].piece if waits(function) else unit.callables[function]
        self._parameters = self._running.point.in_scope if self._running.point else self._running.parameters
        self._depth = read(self._parameters[-1]) if function in unit.calls.counts_depth else None

    def lower(self) -> None:
        function, unit = self.function, self.unit
        unit.rule = function.name
        line = unit.at(function.at)
        with unit.into(self._running.body):
            if self._depth:
                with unit.when(test(Op.GREATER, self._depth, number(MAX_DEPTH))):
                    unit.emit(ir.Fail(ir.Failure.TOO_DEEP))
            if steps := unit.costs.entry_steps(function):
                unit.emit(ir.Charge(number(steps)))
            if function in unit.probed:
                unit.cover(line, function.kind)
            context = _Context(self._parameters)
            self._block(function.body, context)
            if function.result and not (unit.out and isinstance(unit.out[-1], ir.Return | ir.Exit)):
                # It gets here if each row has its own version, and it is given none.
                if function.result.optional:
                    self._immediate(
                        typed.Return(function.at, typed.Literal(function.at, NONE, None)), context
                    )
                else:
                    unit.emit(ir.Fail(ir.Failure.NO_VALUE))
            if waits(function):
                self._go_to(None)

    def _new_point(self, role: str, at: Position, context: _Context) -> ir.Point:
        assert self._running.point
        return self.unit.new_point(role, at, context.in_scope, self._running.point.start)

    def _begin(self, point: ir.Point) -> None:
        """Go on in the point's own piece."""
        self._running, self.unit.out = point.piece, point.piece.body

    def _go_to(self, point: ir.Point | None) -> None:
        out = self.unit.out
        if not (out and isinstance(out[-1], ir.Exit)):
            self.unit.emit(ir.Goto(point) if point else ir.Leave())

    @contextmanager
    def _arm(self, then: ir.Point | None) -> Iterator[None]:
        """One arm of a branch, which may start pieces of its own, and ends by going to `then`."""
        running = self._running
        with self.unit.into(self.unit.out):
            yield
            self._go_to(then)
        self._running = running

    def _waits(self, *nodes: typed.Node) -> bool:
        """`end` leaves the piece on the spot, so it needs no point."""
        return waits(self.function) and any(
            effects_of(node) for node in typed.walk_statements(*nodes) if not isinstance(node, typed.End)
        )

    def _block(self, nodes: typed.Block, context: _Context) -> None:
        for node in nodes:
            self.unit.at(node.at)
            with self._keeping_phase(node, context) as inner, watching(self.unit, self.function, node):
                if isinstance(node, typed.Expansion):
                    inner = inner._replace(in_expansion=True)
                (self._waiting if self._waits(node) else self._immediate)(node, inner)
            if isinstance(node, typed.Assign) and node.declares and isinstance(node.target, typed.Read):
                context = context.seeing(node.target.local)
            elif isinstance(node, typed.Run) and node.result:
                context = context.seeing(node.result)

    @contextmanager
    def _keeping_phase(self, node: typed.Statement, context: _Context) -> Iterator[_Context]:
        """When a phase that another one ran is over, the outer one is the running phase again."""
        unit, calls = self.unit, self.unit.calls
        runs = typed.walk_statements(node) if isinstance(node, typed.Run | typed.Together) else ()
        if (
            self.function in calls.within_phase
            and not format1.applies(unit)
            and any(isinstance(run, typed.Run) and run.function in calls.enters_phase for run in runs)
        ):
            outer = typed.Local("(phase)", TEXT.or_none, node.at)
            unit.emit(ir.Let(outer, ir.ReadRegister(outer.type, PHASE)))
            yield context.seeing(outer)
            unit.emit(ir.SetRegister(PHASE, read(outer)))
        else:
            yield context

    def _branch(self, nodes: typed.Block, context: _Context, *, implicit: bool = False) -> None:
        if nodes and not (implicit or context.in_expansion) and self.function in self.unit.probed:
            self.unit.cover(self.unit.at(nodes[0].at), "branch")
        self._block(nodes, context)

    def _immediate(self, node: typed.Statement, context: _Context) -> None:
        unit, values = self.unit, self.values
        match node:
            case typed.Assign():
                self.changes.assign(node, self._running.point)
            case typed.Run():
                self._call(node)
            case typed.If():
                with unit.when(values.of(node.condition)) as branch:
                    self._branch(node.then, context, implicit=node.implicit)
                with unit.into(branch.otherwise):
                    self._branch(node.otherwise, context, implicit=node.implicit)
            case typed.For():
                stops = any(isinstance(inner, typed.Stop) for inner in typed.walk_statements(*node.body))
                with values.loops(node.loops, node.body, stops):
                    self._branch(node.body, context._replace(in_plain_loop=True))
            case typed.While():
                with unit.into(unit.emit(ir.Forever()).body):
                    self._test_while(node, ir.Break())
                    self._branch(node.body, context._replace(in_plain_loop=True))
            case typed.Stop() if context.in_plain_loop:
                unit.emit(ir.Break())
            case typed.Stop():
                self._go_to(context.stop_at)
            case typed.Return() if waits(self.function):
                if node.value:
                    unit.emit(ir.SetRegister(RESULT, values.of(node.value)))
                self._go_to(None)
            case typed.Return():
                unit.emit(ir.Return(values.of(node.value) if node.value else None))
            case typed.Move():
                self.changes.move(node)
            case typed.Announce():
                self.changes.announce(node)
            case typed.EnterPhase():
                self.changes.enter_phase(node)
            case typed.End():
                self.changes.end(node)
            case typed.Step():
                types = tuple(item.type for item in node.values)
                info = StepInfo(node.kind, node.at, node.text, types, node.name, node.because, node.expected)
                self._step(info, *values.all(node.values))
            case _:
                raise NotImplementedError(f"{type(node).__name__} has no lowering")

    def _test_while(self, node: typed.While, way_out: ir.Statement) -> None:
        unit = self.unit
        unit.emit(ir.Charge(number(_STEPS_PER_WHILE + unit.costs.steps(node.condition, *node.body))))
        if not (isinstance(node.condition, typed.Literal) and node.condition.value):
            with unit.when(test(Op.NOT, self.values.of(node.condition))):
                unit.emit(way_out)

    def _step(self, step: StepInfo, *values: ir.Expression) -> None:
        self.unit.steps.append(step)
        self.unit.emit(ir.ScenarioStep(len(self.unit.steps) - 1, values))

    def _arguments(self, node: typed.Run) -> tuple[ir.Expression, ...]:
        arguments = self.values.all(node.arguments)
        if node.function in self.unit.calls.counts_depth:
            arguments += (arithmetic(Op.ADD, self._depth, number(1)) if self._depth else number(1),)
        self.changes.before_run(node)
        return arguments

    def _call(self, node: typed.Run) -> None:
        unit, callee, arguments = self.unit, node.function, self._arguments(node)
        result = node.result or unit.temporary(NONE)
        if not waits(callee):
            unit.emit(ir.Let(result, ir.Call(result.type, unit.callables[callee], arguments)))
            return
        # Only a scenario gets here: its runner plays the rule.
        self._step(
            StepInfo(StepKind.RUN, node.at, ""), number(unit.entries[callee].number), NOTHING, *arguments
        )
        if node.result:
            self._step(StepInfo(StepKind.FINISHED, node.at, ""))
            unit.emit(ir.Let(result, ir.ReadRegister(result.type, RESULT)))

    def _waiting(self, node: typed.Statement, context: _Context) -> None:
        """Lower a statement that may wait, and go on in the piece that follows it."""
        if isinstance(node, typed.Ask):
            self._ask(node, context)
            return
        unit, values = self.unit, self.values
        after = self._new_point("after", node.at, context)
        match node:
            case typed.Run():
                after.resumes = unit.entries[node.function].number
                unit.emit(ir.Enter(unit.entries[node.function], self._arguments(node), after))
                self._begin(after)
                if node.result:
                    unit.emit(ir.Let(node.result, ir.ReadRegister(node.result.type, RESULT)))
            case typed.Roll():
                self._roll(node, context, after)
            case typed.Draw():
                site = after.chance_site = unit.event(
                    "drew", node.at, Template((), ("items",), (node.source.type,))
                )
                self.changes.tell_of_refill(node)
                count = values.of(node.count)
                if unit.probing:
                    count = unit.keep(count)
                    note_change(unit, test(Op.GREATER, count, number(0)))
                source = values.load(node.source).slot
                unit.emit(ir.Draw(site, count, source, values.load(node.destination).slot, after))
                self._begin(after)
                self.changes.wrote()
            case typed.If():
                with unit.when(values.of(node.condition)), self._arm(after):
                    self._branch(node.then, context, implicit=node.implicit)
                with self._arm(after):
                    self._branch(node.otherwise, context, implicit=node.implicit)
                self._begin(after)
            case typed.While():
                head = self._new_point("loop", node.at, context)
                self._go_to(head)
                self._begin(head)
                self._test_while(node, ir.Goto(after))
                with self._arm(head):
                    self._branch(node.body, context._replace(stop_at=after))
                self._begin(after)
            case typed.For():
                self._for(node.loops, node.body, context._replace(stop_at=after), after)
                self._begin(after)
            case typed.Together():
                self._together(node, context, after)
                self._begin(after)
            case _:
                raise NotImplementedError(f"{type(node).__name__} has no lowering")

    def _for(
        self, loops: tuple[typed.Loop, ...], body: typed.Block, context: _Context, done: ir.Point
    ) -> None:
        unit, loop = self.unit, loops[0]
        remaining = typed.Local(f"rest of {loop.local.name}", list_of(loop.local.type), loop.at)
        rest = read(unit.emit(ir.Let(remaining, self.values.of(loop.items))).local)
        context = context.seeing(remaining)
        head = self._new_point("loop", loop.at, context)
        self._go_to(head)
        self._begin(head)
        with unit.into(unit.emit(ir.Forever()).body) if loop.condition else nullcontext():
            with unit.when(test(Op.NOT, test(Op.HAS_ITEMS, rest))):
                unit.emit(ir.Goto(done))
            unit.emit(ir.Let(loop.local, ir.Operation(loop.local.type, Op.FIRST, (rest,))))
            others = ir.Operation(rest.type, Op.REST, (rest,))
            unit.emit(ir.Let(remaining, self.values.metered(loop.items, ir.Meter.BUILD, others)))
            if loop.condition:
                unit.emit(ir.Charge(number(unit.costs.steps(loop.condition))))
                with unit.when(self.values.of(loop.condition)):
                    unit.emit(ir.Break())
        if steps := unit.costs.pass_steps(loops, body):
            unit.emit(ir.Charge(number(steps)))
        context = context.seeing(loop.local)
        with self._arm(head):
            if loops[1:]:
                self._for(loops[1:], body, context, head)
            else:
                self._branch(body, context)

    def _ask(self, node: typed.Ask, context: _Context) -> None:
        unit = self.unit
        point = self._new_point("ask", node.at, context)
        decisions = Decisions(self.values, node, point)
        legal = decisions.lower()
        unit.at(node.at)
        chooser = self.values.kept(node.chooser)
        with unit.when(test(Op.NOT_IN, chooser, unit.static(unit.rules.players))):
            unit.emit(ir.Fail(ir.Failure.NOT_SEATED))
        unit.emit(ir.Ask(chooser, point, legal, node.skip_if_forced))

        self._begin(point)
        unit.emit(ir.Let(decisions.answer, ir.ReadRegister(INT, ANSWER)))
        bodies_wait = any(self._waits(*option.body) for option in node.options)
        after = self._new_point("after", node.at, context) if bodies_wait else None
        rule = unit.rule
        for option in node.options:
            unit.rule = rule if _is_plain_choice(option) else f"{self.function.name}.{option.family.name}"
            with decisions.case(option), self._arm(after) if after else nullcontext():
                unit.cover(unit.at(option.at), "option")
                self._block(option.body, context.seeing(*(each.local for each in option.parameters)))
        unit.rule = rule
        if after:
            self._go_to(after)
            self._begin(after)

    def _roll(self, node: typed.Roll, context: _Context, after: ir.Point) -> None:
        unit, values = self.unit, self.values
        origin = None
        if isinstance(node.target, typed.Cell) and node.target.variable in unit.origins.variables:
            origin = self._new_point("roll", node.at, context)
            with unit.into(origin.piece.body):
                unit.emit(ir.Return(ir.Record(NONE, (values.of(node.faces), values.or_nothing(node.count)))))
        face = node.faces.type.items
        site = unit.event(
            "rolled", node.at, Template((), ("result",), (bag_of(face) if node.count else face,))
        )
        after.chance_site = site
        if origin:
            origin.chance_site = site
        count = values.of(node.count) if node.count else number(1)
        unit.emit(ir.Roll(site, count, values.of(node.faces), after))
        self._begin(after)
        self.changes.store_roll(node, site, origin)

    def _together(self, node: typed.Together, context: _Context, after: ir.Point) -> None:
        unit = self.unit
        inner = _Context((*context.in_scope, node.local))
        part = unit.new_point("part", node.at, inner.in_scope, None)
        after.resumes = part.number
        players, seconds = self.values.kept(node.players), self.values.or_nothing(node.seconds)
        unit.emit(ir.Begin(node.negotiated, players, seconds, node.local, part, after))
        self._begin(part)
        self._block(node.body, inner)
        self._go_to(None)


def _is_plain_choice(option: typed.Option) -> bool:
    return bool(option.body) and isinstance(option.body[0], typed.Assign) and option.body[0].chosen
