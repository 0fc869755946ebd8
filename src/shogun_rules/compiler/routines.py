"""Defs, rules and scenarios as Python functions.

A rule that may wait is cut into pieces at its labels. Whatever never waits stays ordinary Python.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from shogun_rules.checker import typed
from shogun_rules.checker.effects import effects_of
from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import Template, bag_of, list_of
from shogun_rules.compiler.changes import Changes
from shogun_rules.compiler.decisions import DecisionWriter
from shogun_rules.compiler.expressions import Values
from shogun_rules.compiler.program import StepInfo
from shogun_rules.compiler.resumption import Label
from shogun_rules.syntax.source import Position

_WHILE_CHARGE = 20


class _Context(NamedTuple):
    in_scope: tuple[typed.Local, ...]
    stop_at: Label | None = None
    """Where `stop` goes, unless a Python loop is open. `None` is the end of the rule or part."""
    in_python_loop: bool = False

    def seeing(self, *added: typed.Local) -> _Context:
        return self._replace(in_scope=self.in_scope + added)


def waits(function: typed.Function) -> bool:
    return function.kind == "rule" and bool(function.effects)


class RoutineWriter:
    def __init__(
        self, values: Values, function: typed.Function, entries: dict[typed.Function, Label]
    ) -> None:
        self.values = values
        self.unit = values.unit
        self.w = values.w
        self.labels = values.unit.labels
        self.function = function
        self.entries = entries
        self.changes = Changes(values, function)

    def write(self) -> None:
        function, unit, w = self.function, self.unit, self.w
        w.rule = function.name
        w.at(function.at)
        context = _Context(function.parameters)
        parameters = [unit.name_of(local) for local in function.parameters]
        with (
            self.labels.aside(),
            w.into([]) if waits(function) else unit.function(unit.name_of(function), parameters),
        ):
            if waits(function):
                self._begin(self.entries[function])
            if charge := unit.costs.entry_charge(function):
                self.values.charge(charge)
            if function in unit.probed:
                unit.branch(function.at, function.kind)
            self._block(function.body, context)
            if waits(function):
                self._go_to(None)
            elif function.kind == "fixture":
                w.write("yield from ()")

    def _begin(self, label: Label) -> None:
        """Go on writing in a new piece."""
        piece = self.unit.pieces[label.point] = self.w.define(f"piece{label.point}", ["s", "f"])
        self.unit.definitions.append(piece)
        self.w.out = piece.body
        self.labels.unpack(label)

    def _go_to(self, label: Label | None) -> None:
        if not (self.w.out and isinstance(self.w.out[-1], ast.Return)):
            self.w.write("return frame", frame=self.labels.frame(label) if label else "k")

    @contextmanager
    def _arm(self, then: Label | None) -> Iterator[None]:
        """One arm of a branch, which may start pieces of its own, and ends by going to `then`."""
        with self.labels.aside(), self.w.into(self.w.out):
            yield
            self._go_to(then)

    def _waits(self, *nodes: typed.Node) -> bool:
        """`end` returns from the piece on the spot, so it needs no label."""
        return waits(self.function) and any(
            effects_of(node) for node in typed.walk_statements(*nodes) if not isinstance(node, typed.End)
        )

    def _block(self, nodes: typed.Block, context: _Context) -> None:
        for node in nodes:
            self.w.at(node.at)
            if self._waits(node):
                self._waiting(node, context)
            else:
                self._immediate(node, context)
            if isinstance(node, typed.Assign) and node.declares and isinstance(node.target, typed.Read):
                context = context.seeing(node.target.local)
            elif isinstance(node, typed.Run) and node.result:
                context = context.seeing(node.result)

    def _branch(self, nodes: typed.Block, context: _Context) -> None:
        if nodes and self.function in self.unit.probed:
            self.unit.branch(nodes[0].at, "branch")
        self._block(nodes, context)

    def _immediate(self, node: typed.Statement, context: _Context) -> None:
        w, value = self.w, self.values.of
        match node:
            case typed.Assign():
                self.changes.assign(node)
            case typed.Run():
                self._call(node)
            case typed.If():
                with w.block("if test", test=value(node.condition)):
                    self._branch(node.then, context)
                with w.otherwise():
                    self._branch(node.otherwise, context)
            case typed.For():
                stops = any(isinstance(inner, typed.Stop) for inner in typed.walk_statements(*node.body))
                with self.values.loops(node.loops, node.body, stops):
                    self._branch(node.body, context._replace(in_python_loop=True))
            case typed.While():
                with w.block("while True"):
                    self.values.charge(_WHILE_CHARGE + self.unit.costs.pass_charge((), node.body))
                    w.write("if not test: break", test=value(node.condition))
                    self._branch(node.body, context._replace(in_python_loop=True))
            case typed.Stop():
                w.write("break") if context.in_python_loop else self._go_to(context.stop_at)
            case typed.Return() if waits(self.function):
                if node.value:
                    w.write("s[RESULT] = value", value=value(node.value))
                self._go_to(None)
            case typed.Return():
                w.write("return value", value=self.values.if_given(node.value))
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
                self._yield(info, self.values.all(node.values))

    def _yield(self, step: StepInfo, values: ast.expr) -> None:
        self.unit.steps.append(step)
        self.w.write("yield step, values", step=len(self.unit.steps) - 1, values=values)

    def _call(self, node: typed.Run) -> None:
        w, callee = self.w, node.function
        arguments = [self.values.of(argument) for argument in node.arguments]
        self.changes.before_run(node)
        if waits(callee):  # Only a scenario gets here: its runner plays the rule.
            self._yield(
                StepInfo(StepKind.RUN, node.at, ""),
                w.tuple_of([self.entries[callee].point, None, *arguments]),
            )
            if node.result:
                self._yield(StepInfo(StepKind.FINISHED, node.at, ""), w.tuple_of([]))
            result = w.expression("s[RESULT]")
        else:
            result = w.call(self.unit.name_of(callee), "s", *arguments)
            result = w.expression("(yield from call)", call=result) if callee.kind == "fixture" else result
        w.write("x = result", x=self.unit.name_of(node.result) if node.result else "_", result=result)

    def _waiting(self, node: typed.Statement, context: _Context) -> None:
        """Write a statement that may wait, and go on in the piece that follows it."""
        if isinstance(node, typed.Ask):
            self._ask(node, context)
            return
        w, value = self.w, self.values.of
        after = self._label("after", node.at, context)
        match node:
            case typed.Run():
                self.changes.before_run(node)
                caller = self.labels.frame(after)
                caller = w.call("deeper", caller) if node.function.recursive else caller
                frame = w.tuple_of([self.entries[node.function].point, caller, *map(value, node.arguments)])
                w.write("return frame", frame=frame)
                self._begin(after)
                if node.result:
                    w.write("x = s[RESULT]", x=self.unit.name_of(node.result))
                return
            case typed.Roll():
                self._roll(node, context, after)
                return
            case typed.Draw():
                site = self.unit.event("drew", node.at, Template((), ("items",), (node.source.type,)))
                slots = map(self.values.slot, (node.source, node.destination))
                w.write(
                    "return call",
                    call=w.call("draw", "s", self.labels.frame(after), site, value(node.count), *slots),
                )
                self._begin(after)
                self.changes.wrote()
                return
            case typed.If():
                with w.block("if test", test=value(node.condition)), self._arm(after):
                    self._branch(node.then, context)
                with self._arm(after):
                    self._branch(node.otherwise, context)
            case typed.While():
                head = self._label("loop", node.at, context)
                self._go_to(head)
                self._begin(head)
                self.values.charge(_WHILE_CHARGE + self.unit.costs.pass_charge((), (node.condition,)))
                if not (isinstance(node.condition, typed.Literal) and node.condition.value):
                    w.write(
                        "if not test: return frame",
                        test=value(node.condition),
                        frame=self.labels.frame(after),
                    )
                with self._arm(head):
                    self._branch(node.body, context._replace(stop_at=after))
            case typed.For():
                self._for(node.loops, node.body, context._replace(stop_at=after), after)
            case typed.Together():
                self._together(node, context, after)
        self._begin(after)

    def _label(self, role: str, at: Position, context: _Context) -> Label:
        return self.labels.new(role, at, context.in_scope)

    def _for(self, loops: tuple[typed.Loop, ...], body: typed.Block, context: _Context, done: Label) -> None:
        w, loop = self.w, loops[0]
        remaining = typed.Local(f"rest of {loop.local.name}", list_of(loop.local.type), loop.at)
        rest, item = self.unit.name_of(remaining), self.unit.name_of(loop.local)
        w.write("rest = items", rest=rest, items=self.values.of(loop.items))
        context = context.seeing(remaining)
        head = self._label("loop", loop.at, context)
        self._go_to(head)
        self._begin(head)
        self.labels.use(remaining)
        self.values.charge(w.expression("len(rest) + 1", rest=rest))
        finished = self.labels.frame(done)
        if loop.condition:
            with w.block("while True"):
                w.write(
                    "if not rest: return frame\nx = rest[0]; rest = rest[1:]",
                    rest=rest,
                    x=item,
                    frame=finished,
                )
                w.write("if test: break", test=self.values.of(loop.condition))
        else:
            w.write(
                "if not rest: return frame\nx = rest[0]; rest = rest[1:]", rest=rest, x=item, frame=finished
            )
        context = context.seeing(loop.local)
        with self._arm(head):
            if loops[1:]:
                self._for(loops[1:], body, context, head)
            else:
                self._branch(body, context)

    def _ask(self, node: typed.Ask, context: _Context) -> None:
        w = self.w
        label = self._label("ask", node.at, context)
        decision = DecisionWriter(self.values, node, label)
        decision.write()
        w.at(node.at)
        chooser = self.values.kept(node.chooser)
        w.write(
            "if p not in players: not_seated()",
            p=chooser,
            players=f"{self.unit.name_of(self.unit.rules.players)}_set",
        )
        w.write(
            "f = frame; ids = options(s, f)", frame=self.labels.frame(label), options=f"options{label.point}"
        )
        if node.skip_if_forced:
            w.write("if len(ids) == 1: s[ANSWER] = ids[0]; s[CHOOSER] = p; return f", p=chooser)
        w.write("s[ASKED] = (p, f, ids or stuck(s, f)); return None", p=chooser)

        self._begin(label)
        w.write("answer = s[ANSWER]")
        bodies_wait = any(self._waits(*option.body) for option in node.options)
        after = self._label("after", node.at, context) if bodies_wait else None
        rule = w.rule
        for option in node.options:
            w.rule = rule if _is_plain_choice(option) else f"{self.function.name}.{option.family.name}"
            with decision.case(option), self._arm(after) if after else nullcontext():
                self.unit.branch(option.at, "option")
                self._block(
                    option.body, context.seeing(*(parameter.local for parameter in option.parameters))
                )
        w.rule = rule
        if after:
            self._begin(after)

    def _roll(self, node: typed.Roll, context: _Context, after: Label) -> None:
        w, values = self.w, self.values
        one = typed.Literal(node.at, node.faces.type, 1)
        origin = None
        if isinstance(node.target, typed.Cell) and node.target.variable in self.unit.origins:
            origin = self._label("roll", node.at, context)
            with self.labels.aside(), self.unit.function(f"piece{origin.point}", ["f"]):
                self.labels.unpack(origin)
                w.write("return faces, n", faces=values.of(node.faces), n=values.if_given(node.count))
        face = node.faces.type.items
        result_type = bag_of(face) if node.count else face
        site = self.unit.event("rolled", node.at, Template((), ("result",), (result_type,)))
        call = w.call(
            "roll", "s", self.labels.frame(after), site, values.of(node.count or one), values.of(node.faces)
        )
        w.write("return call", call=call)
        self._begin(after)
        result = w.keep(w.expression("s[RESULT]" if node.count else "s[RESULT][0]"))
        if origin:
            w.write("s[CHOOSER] = -1")
        self.changes.store(node.at, node.target, result, self.labels.frame(origin, None) if origin else None)
        seers = self.changes.seers(node.target)
        slot = values.slot(node.target) if isinstance(node.target, typed.Cell) else None
        w.write(
            "if s[RESULT]: s[LOG].append((site, seers, x, slot))", site=site, seers=seers, x=result, slot=slot
        )

    def _together(self, node: typed.Together, context: _Context, after: Label) -> None:
        w = self.w
        inner = _Context((*context.in_scope, node.local))
        part, starts, seat = self._label("part", node.at, inner), w.fresh(), self.unit.name_of(node.local)
        w.write("starts = {}", starts=starts)
        with w.block("for p in players", p=seat, players=self.values.of(node.players)):
            w.write("starts[p] = frame", starts=starts, p=seat, frame=self.labels.frame(part, None))
        seconds = self.values.if_given(node.seconds)
        w.write(
            "return call",
            call=w.call("begin", "s", node.negotiated, seconds, starts, self.labels.frame(after)),
        )
        self._begin(part)
        self._block(node.body, inner)
        self._go_to(None)


def _is_plain_choice(option: typed.Option) -> bool:
    return bool(option.body) and isinstance(option.body[0], typed.Assign) and option.body[0].chosen
