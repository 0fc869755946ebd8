"""A lowered module as Python code."""

from __future__ import annotations

import ast
import marshal

from shogun_rules.checker.operations import Op
from shogun_rules.compiler import ir
from shogun_rules.compiler.python.expressions import Expressions, function_name
from shogun_rules.compiler.python.runtime import CODE_FILE
from shogun_rules.compiler.python.writer import Gap, Writer

_SPLICING_BUDGET = 20
"""A short piece is copied to where it is jumped to, which saves most trips through the engine's loop.

This many statements may take the place of one jump.
"""

_FAILURES = {
    ir.Failure.OUT_OF_BOUNDS: "out_of_bounds",
    ir.Failure.UNLISTED_NUMBER: "unlisted",
    ir.Failure.NOT_SEATED: "not_seated",
    ir.Failure.NO_VALUE: "missing",
    ir.Failure.TOO_DEEP: "too_deep",
}
_PAY = "s[FUEL] = fuel = s[FUEL] - steps\nif fuel < 0: exhausted()"
_LOG = "s[TOLD] = told_so_far = s[TOLD] + 1\nif told_so_far > MAX_TOLD: told_too_much()\ns[LOG].append(entry)"


class TooDeep(Exception):
    """The code is beyond Python's own limits on nesting, at this one of `Program.lines`."""

    def __init__(self, line: int) -> None:
        self.line = line


def python_code(module: ir.Module) -> bytes:
    """A marshalled module, in which line number n stands for `Program.lines[n - 1]`."""
    writer = Writer()
    try:
        return marshal.dumps(compile(_Statements(module, writer).module(), CODE_FILE, "exec"))
    except (RecursionError, SyntaxError) as error:
        raise TooDeep((getattr(error, "lineno", None) or writer.line_number) - 1) from None


class _Statements:
    def __init__(self, module: ir.Module, writer: Writer) -> None:
        self._module = module
        self._w = writer
        self._values = Expressions(writer, module.program.slot_count)
        self._of, self._name = self._values.of, self._values.name
        self._remembered: set[int] = set()
        self._sizes = {point: _size(point.piece.body) for point in module.points}

    def module(self) -> ast.Module:
        w = self._w
        for function in self._module.functions:
            self._function(function)
        w.write("functions += names", names=w.tuple_of(map(function_name, self._module.functions)))
        with w.into([]) as statics:
            self._block(self._module.statics, 0)
        for number in sorted(self._remembered):
            w.write("memo = memory.new_table()", memo=f"memo{number}")
        return ast.Module(w.out + statics, [])

    def _function(self, function: ir.Function) -> None:
        w, point = self._w, function.point
        w.line_number = function.line + 1
        parameters = ["s", *["f"] * bool(point), *map(self._name, function.parameters)]
        definition = w.define(function_name(function), parameters)
        w.out.append(definition)
        with w.into(definition.body):
            if point:
                w.write("parts = f", parts=w.tuple_of(["_", "k", *map(self._name, point.live)], ast.Store))
            self._block(function.body, _SPLICING_BUDGET)
            w.write("yield from ()" if function.is_scenario else "pass")

    def _frame(self, point: ir.Point, caller: Gap = "k") -> ast.expr:
        return self._w.tuple_of([point.number, caller, *map(self._name, point.live)])

    def _block(self, block: ir.Block, budget: int) -> None:
        for statement in block:
            self._w.line_number = statement.line + 1
            if isinstance(statement, ir.Exit):
                self._exit(statement, budget)
            else:
                self._statement(statement, budget)

    def _statement(self, node: ir.Statement, budget: int) -> None:
        w, of, name, values = self._w, self._of, self._name, self._values
        match node:
            case ir.Let():
                w.write("x = value", x=name(node.local), value=of(node.value))
            case ir.If():
                with w.block("if test", test=of(node.condition)):
                    self._block(node.then, budget)
                with w.otherwise():
                    self._block(node.otherwise, budget)
            case ir.Return():
                w.write("return value", value=of(node.value) if node.value else None)
            case ir.Store():
                w.write("s[slot] = value", slot=of(node.slot), value=of(node.value))
            case ir.SetRegister():
                w.write("s[register] = value", register=node.register, value=of(node.value))
            case ir.For():
                self._for(node)
            case ir.Forever():
                with w.block("while True"):
                    self._block(node.body, 0)
            case ir.Break():
                w.write("break")
            case ir.Charge():
                w.write(_PAY, steps=of(node.steps))
            case ir.Fail():
                w.write("call", call=w.call(_FAILURES[node.failure], *values.all(node.details)))
            case ir.Recall():
                self._recall(node)
            case ir.Define():
                number = node.static.id
                w.write("x = statics[n] = value", x=f"k{number}", n=number, value=of(node.value))
                if node.static.distinct:
                    w.write("members = frozenset(x)", members=f"set{number}", x=f"k{number}")
            case ir.StartCollecting():
                w.write("x = []", x=name(node.collector))
            case ir.Collect(unless_last=True):
                pattern = "item = value\nif not x or x[-1] != item: x.append(item)"
                w.write(pattern, x=name(node.collector), value=of(node.value))
            case ir.Collect():
                w.write("x.append(value)", x=name(node.collector), value=of(node.value))
            case ir.CollectAll():
                pattern = "x += items\nif len(x) > MAX_ITEMS: too_many()"
                w.write(pattern, x=name(node.collector), items=of(node.items))
            case ir.Move():
                self._move(node)
            case ir.NoteOrigin(point=None):
                w.write("s[slot] = None", slot=of(node.slot))
            case ir.NoteOrigin(point=ir.Point() as point):
                w.write(
                    "s[TICKET] += 1; s[slot] = (chooser, s[TICKET], frame)",
                    slot=of(node.slot),
                    chooser=-1 if node.by_chance else w.expression("s[CHOOSER]"),
                    frame=self._frame(point, None) if node.by_chance else "f",
                )
            case ir.Tell():
                self._log(node.site, node.audience, *node.values)
            case ir.TellScore():
                self._log(node.site, node.audience, node.player, node.change, node.score)
            case ir.ScenarioStep():
                w.write("yield step, values", step=node.step, values=w.tuple_of(values.all(node.values)))
            case ir.Cover():
                w.write("ran(n)", n=node.branch)
            case ir.Count():
                w.write(
                    "counted(n, amount, times)",
                    n=node.branch,
                    amount=node.amount,
                    times=w.constant(node.times),
                )
            case ir.Wrote():
                w.write("wrote(s)")
            case ir.NegativeCost():
                w.write("gained(slot, amount)", slot=of(node.slot), amount=of(node.amount))
            case ir.Telling():
                self._telling(node)
            case _:
                raise NotImplementedError(f"{type(node).__name__} has no Python")

    def _log(self, *entry: ir.Expression) -> None:
        if all(isinstance(part, ir.Constant | ir.Read | ir.ReadRegister) for part in entry):
            self._w.write(_LOG, entry=self._w.tuple_of(self._values.all(entry)))
        else:
            self._w.write(f"entry = values\n{_LOG}", values=self._w.tuple_of(self._values.all(entry)))

    def _for(self, node: ir.For) -> None:
        w = self._w
        if isinstance(node.items, ir.Operation) and node.items.op is Op.RANGE:
            low, high = self._values.all(node.items.operands)
            items = w.expression("range(low, high + 1)", low=low, high=high)
        else:
            items = self._of(node.items)
        if node.steps:
            steps = w.expression("len(items) * n" if node.steps > 1 else "len(items)", n=node.steps)
            w.write(f"items = value\n{_PAY}", value=items, steps=steps)
        with w.block("for x in each", x=self._name(node.local), each="items" if node.steps else items):
            self._block(node.body, 0)
        if node.breaks_outer:
            with w.otherwise():
                w.write("continue")
            w.write("break")

    def _recall(self, node: ir.Recall) -> None:
        w, arguments = self._w, self._values.all(node.arguments)
        self._remembered.add(node.function.id)
        w.write(
            "try: x = memo[key]\nexcept KeyError: x = memory.work_out(s, memo, key, function, arguments)",
            x=self._name(node.local),
            memo=f"memo{node.function.id}",
            key=arguments[0] if len(arguments) == 1 else w.tuple_of(arguments),
            function=function_name(node.function),
            arguments=w.tuple_of(arguments),
        )

    def _move(self, node: ir.Move) -> None:
        w, what = self._w, node.what
        slots = self._values.all((node.source.slot, node.destination.slot))
        between_bags = node.source.type.collection and node.destination.type.collection
        if what is None:
            call = w.call("move_all", "s", *slots)
        elif what.type.collection:
            call = w.call("move", "s", self._of(what), *slots, node.up_to)
        elif between_bags and not node.up_to:
            call = w.call("move_one", "s", self._of(what), *slots)
        else:
            call = w.call("move", "s", w.tuple_of([self._of(what)]), *slots, node.up_to)
        w.write("call", call=call)

    def _telling(self, node: ir.Telling) -> None:
        w = self._w
        words = w.define("words", ["s"])
        with w.into(words.body):
            self._block(node.setup, 0)
            w.write("return values", values=self._of(node.words))
        w.out.append(words)
        w.write(
            "telling(s, to, secrets, words)", to=self._of(node.audience), secrets=w.constant(node.secrets)
        )

    def _exit(self, node: ir.Exit, budget: int) -> None:
        w, of, values = self._w, self._of, self._values
        match node:
            case ir.Goto() if self._sizes[node.point] <= budget:
                self._block(node.point.piece.body, budget - self._sizes[node.point])
            case ir.Goto():
                w.write("return frame", frame=self._frame(node.point))
            case ir.Enter() if self._sizes[node.entry] <= budget:
                w.write(
                    "names = values",
                    names=w.tuple_of(["k", *map(self._name, node.entry.live)], ast.Store),
                    values=w.tuple_of([self._frame(node.then), *values.all(node.arguments)]),
                )
                self._block(node.entry.piece.body, budget - self._sizes[node.entry])
            case ir.Enter():
                frame: list[Gap] = [node.entry.number, self._frame(node.then), *values.all(node.arguments)]
                w.write("return frame", frame=w.tuple_of(frame))
            case ir.Leave():
                w.write("return k")
            case ir.Ask():
                chooser = of(node.chooser)
                w.write(
                    "f = frame; ids = legal(s, f)",
                    frame=self._frame(node.point),
                    legal=function_name(node.options),
                )
                if node.skip_if_forced:
                    w.write("if len(ids) == 1: s[ANSWER] = ids[0]; s[CHOOSER] = p; return f", p=chooser)
                w.write("s[ASKED] = (p, f, ids or stuck(s, f)); return None", p=chooser)
            case ir.Roll():
                self._return("roll", self._frame(node.then), node.site, of(node.count), of(node.faces))
            case ir.Draw():
                operands = values.all((node.count, node.source, node.destination))
                self._return("draw", self._frame(node.then), node.site, *operands)
            case ir.Begin():
                w.write("starts = {}")
                with w.block("for p in players", p=self._name(node.local), players=of(node.players)):
                    w.write("starts[p] = frame", p=self._name(node.local), frame=self._frame(node.part, None))
                self._return("begin", node.negotiated, of(node.seconds), "starts", self._frame(node.then))
            case ir.Finish():
                shown = w.tuple_of(values.all(node.values))
                self._return("finish", node.site, of(node.winners), shown)
            case _:
                raise NotImplementedError(f"{type(node).__name__} has no Python")

    def _return(self, function: str, *arguments: Gap) -> None:
        self._w.write("return call", call=self._w.call(function, "s", *arguments))


def _size(block: ir.Block) -> int:
    size = 0
    for statement in block:
        size += 3 if isinstance(statement, ir.Ask) else 1
        if isinstance(statement, ir.If):
            size += _size(statement.then) + _size(statement.otherwise)
        elif isinstance(statement, ir.For | ir.Forever):
            size += _size(statement.body)
    return size
