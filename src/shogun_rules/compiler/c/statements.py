"""The body of a lowered function as C."""

from __future__ import annotations

from collections.abc import Callable

from shogun_rules.checker.operations import Op
from shogun_rules.compiler import ir
from shogun_rules.compiler.c.expressions import Expressions
from shogun_rules.compiler.program import DEPTH_LOCAL, Program


class Statements:
    def __init__(self, program: Program, values: Expressions, recaller: Callable[[ir.Function], str]) -> None:
        self._program = program
        self._values = values
        self._recaller = recaller
        self._out: list[str] = []
        self._exits: list[str] = []
        """For each open loop, the label to which a `Break` goes."""

    def function(self, name: str, function: ir.Function, *, is_entry: bool) -> tuple[str, str]:
        """Its header and its body. An entry has the one signature that the library can call."""
        values, self._out = self._values, []
        values.start_function()
        given = [values.name(local) for local in function.parameters]
        known = {name: f"arguments[{place}]" for place, name in enumerate(given)} if is_entry else {}
        if function.point:
            known |= {values.name(local): f"f->locals[{i}]" for i, local in enumerate(function.point.live)}
        if any(local.name == DEPTH_LOCAL for local in function.parameters):
            self._out.append("check_stack(m);")
        self._block(function.body)
        declarations = [
            f"Collector {name};"
            if local in values.collectors
            else f"Value {name} = {known.get(name, 'NONE')};"
            for local, name in values.names.items()
            if is_entry or name not in given
        ]
        parameters = (
            ["const Frame *f", "const Value *arguments"] if is_entry else [f"Value {n}" for n in given]
        )
        header = f"Value {name}({', '.join(['Machine *m', *parameters])})"
        return header, "\n".join(["{", *declarations, *self._out, "return NONE;", "}"])

    def _block(self, block: ir.Block) -> None:
        for statement in block:
            self._values.line = statement.line
            if isinstance(statement, ir.If):
                self._if(statement)
            elif isinstance(statement, ir.For | ir.Forever):
                self._loop(statement)
            elif isinstance(statement, ir.Exit):
                self._out.append(self._exit(statement))
            else:
                self._out.append(self._statement(statement))

    def _if(self, node: ir.If) -> None:
        self._out.append(f"if ({self._values.of(node.condition)}) {{")
        self._block(node.then)
        if node.otherwise:
            self._out.append("} else {")
            self._block(node.otherwise)
        self._out.append("}")

    def _loop(self, node: ir.For | ir.Forever) -> None:
        leaves_outer = isinstance(node, ir.For) and node.breaks_outer
        label = self._exits[-1] if leaves_outer else self._values.temporary()
        self._out.append("{ " + (self._for(node) if isinstance(node, ir.For) else "for (;;) {"))
        self._exits.append(label)
        self._block(node.body)
        self._exits.pop()
        self._out.append("} }" if leaves_outer else f"}} {label}:; }}")

    def _for(self, node: ir.For) -> str:
        values, items = self._values, node.items
        item, at, end = values.name(node.local), values.temporary(), values.temporary()
        if isinstance(items, ir.Operation) and items.op is Op.RANGE:
            low, high = map(values.of, items.operands)
            start, size, each = f"Value {at} = {low}, {end} = {high} + 1;", f"larger({end} - {at}, 0)", at
        elif numbers := _as_range(items):
            start, size, each = (
                f"Value {at} = {numbers.start}, {end} = {numbers.stop};",
                str(len(numbers)),
                at,
            )
        else:
            whole = values.temporary()
            start = f"Value {whole} = {values.of(items)}; "
            start += f"const Value *{at} = AS_LIST({whole})->items, *{end} = {at} + AS_LIST({whole})->count;"
            size, each = f"size_of({whole})", f"*{at}"
        # More items than there are steps could overflow the product.
        paid = f" pay(m, smaller({size}, STEP_LIMIT + 1) * {node.steps}, {node.line});" * bool(node.steps)
        return f"{start}{paid} for (; {at} < {end}; {at}++) {{ {item} = {each};"

    def _statement(self, node: ir.Statement) -> str:
        values, of, line = self._values, self._values.of, node.line
        match node:
            case ir.Let():
                return f"{values.name(node.local)} = {of(node.value)};"
            case ir.Return():
                return f"return {of(node.value) if node.value else 'NONE'};"
            case ir.Store():
                return f"{{ Value stored = {of(node.value)}; m->s[{of(node.slot)}] = stored; }}"
            case ir.SetRegister():
                return f"m->s[{node.register}] = {of(node.value)};"
            case ir.Break():
                return f"goto {self._exits[-1]};"
            case ir.Charge():
                return f"pay(m, {of(node.steps)}, {line});"
            case ir.Fail():
                return f"fault(m, {line});"
            case ir.Recall():
                call = values.call(f"{self._recaller(node.function)}(m", node.arguments, ")")
                return f"{values.name(node.local)} = {call};"
            case ir.StartCollecting():
                values.collectors.add(node.collector)
                return f"{values.name(node.collector)} = new_collector(m);"
            case ir.Collect():
                verb = "collect_unless_last" if node.unless_last else "collect"
                return f"{verb}(m, &{values.name(node.collector)}, {of(node.value)});"
            case ir.CollectAll():
                name = values.name(node.collector)
                return f"{name} = collect_all(m, {name}, {of(node.items)}, {line});"
            case ir.Move():
                return self._move(node) + ";"
            case ir.NoteOrigin(point=None):
                return f"m->s[{of(node.slot)}] = NONE;"
            case ir.NoteOrigin(point=ir.Point() as point):
                made = f"-1, {self._frame(point, 'NULL')}" if node.by_chance else "m->s[CHOOSER], f"
                return f"m->s[{of(node.slot)}] = new_origin(m, {made});"
            case ir.Tell():
                # Only the work of finding the audience and the values matters here.
                shown = "".join(f"(void){of(each)}; " for each in (node.audience, *node.values))
                return f"{shown}tell(m, {of(node.site)}, {line});"
            case ir.TellScore():
                return values.call("tell_score(m", (node.site, node.player, node.change), f", {line})") + ";"
            case ir.Cover():
                return f"cover(m, {node.branch});"
            case ir.Count():
                times = "1" if node.times is None else f"m->covered[{node.times}]"
                return f"if (!m->thinking) m->covered[{node.branch}] += {node.amount} * {times};"
            case ir.NegativeCost():
                return f"negative_cost(m, {line});"
        raise NotImplementedError(f"{type(node).__name__} has no C")

    def _move(self, node: ir.Move) -> str:
        what, slots = node.what, (node.source.slot, node.destination.slot)
        from_bag, to_bag = int(node.source.type.collection), int(node.destination.type.collection)
        how = f"{from_bag}, {to_bag}, {int(node.up_to)}, {node.line})"
        if what is None:
            return self._values.call("move_all(m", slots, f", {from_bag}, {to_bag}, {node.line})")
        if what.type.collection:
            return self._values.call("move(m", (what, *slots), f", {how}")
        if from_bag and to_bag and not node.up_to:
            return self._values.call("move_one(m", (what, *slots), f", {node.line})")
        return self._values.applied(
            (what, *slots), lambda v: f"move(m, single(m, {v[0]}), {v[1]}, {v[2]}, {how}"
        )

    def _frame(self, point: ir.Point, caller: str = "f->caller", given: list[str] | None = None) -> str:
        held = [self._values.name(local) for local in point.live] if given is None else given
        made = f"new_frame(m, {point.number}, {caller}, {len(held)})"
        if not held:
            return made
        name = self._values.temporary()
        stores = "".join(f"{name}->locals[{place}] = {value}; " for place, value in enumerate(held))
        return f"({{ Frame *{name} = {made}; {stores}{name}; }})"

    def _exit(self, node: ir.Exit) -> str:
        values, line = self._values, node.line
        match node:
            case ir.Goto():
                return f"return VALUE({self._frame(node.point)});"
            case ir.Enter():
                given = [values.of(argument) for argument in node.arguments]
                return f"return VALUE({self._frame(node.entry, self._frame(node.then), given)});"
            case ir.Leave():
                return "return VALUE(f->caller);"
            case ir.Ask():
                chooser, frame = values.of(node.chooser), self._frame(node.point)
                return f"return ask(m, {chooser}, {frame}, {int(node.skip_if_forced)});"
            case ir.Roll():
                roll = values.call("roll(m", (node.count, node.faces), f", {line})")
                return f"{roll}; return VALUE({self._frame(node.then)});"
            case ir.Draw():
                operands = (node.count, node.source, node.destination)
                draw = values.call(f"draw(m, {node.site}", operands, f", {line})")
                return f"{draw}; return VALUE({self._frame(node.then)});"
            case ir.Begin():
                return (
                    f"{{ Value rows = {values.of(node.players)}; List *parts = new_list(m, size_of(rows));\n"
                    f"for (int i = 0; i < parts->count; i++) {{\n"
                    f"{values.name(node.local)} = column(m, rows, i);\n"
                    f"parts->items[i] = VALUE({self._frame(node.part, 'NULL')}); }}\n"
                    f"return begin(m, {int(node.negotiated)}, {values.of(node.seconds)}, rows, VALUE(parts), "
                    f"{self._frame(node.then)}); }}"
                )
            case ir.Finish():
                winners = values.of(node.winners)
                text = values.filled(self._program.events[node.site].template, node.values, "MAX_TEXT")
                return f"{{ Value rows = {winners}; {text}; finish(m, {node.site}, rows); return 0; }}"
        raise NotImplementedError(f"{type(node).__name__} has no C")


def _as_range(items: ir.Expression) -> range | None:
    """A fixed list of consecutive numbers, such as all the rows of a table."""
    match items:
        case ir.Constant(value=(int(first), *others) as numbers) if not isinstance(first, bool):
            counted = range(first, first + 1 + len(others))
            return counted if numbers == tuple(counted) else None
    return None
