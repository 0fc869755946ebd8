"""A lowered module as C: the functions that play needs, and a table of those that the library calls."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shogun_rules.checker.types import shape_of
from shogun_rules.compiler import ir
from shogun_rules.compiler.c.expressions import Expressions, Literal
from shogun_rules.compiler.c.statements import Statements
from shogun_rules.compiler.program import FunctionId, Program

_MOST_KEYS = 4
"""A def with more parameters than this is never remembered."""

_CACHING = """if (!m->epoch) return {call};
Memo *memo = &m->cache[memo_hash({key}) % CACHE_SIZE];
if (memo->epoch == m->epoch && is_about(memo, {key}) && memo->steps <= m->fuel)
    return m->fuel -= memo->steps, memo->value;
Value fuel = m->fuel, value = {call};
*memo = (Memo){{{number}, (int32_t)(fuel - m->fuel), m->epoch, {{{arguments}}}, value}};
return value;"""
_ON_SPARE_FUEL = "Value fuel = begin_recall(m), value = {call};\nend_recall(m, fuel);\n"
_REMEMBERING = (
    "Memo *memo = &m->memos[memo_hash({key}) % MEMO_SIZE];\nif (is_about(memo, {key})) return memo->value;\n"
    + _ON_SPARE_FUEL
    + "remember(m, memo, (Memo){{{number}, 0, 0, {{{arguments}}}, value}}, {depth});\n"
)


class Source(NamedTuple):
    declarations: str
    definitions: list[str]
    """They may be compiled apart, each after the declarations."""
    literals: list[Literal]


def c_source(module: ir.Module) -> Source:
    return _Module(module).source()


def _entries(program: Program) -> Iterator[FunctionId | None]:
    yield from (program.score, program.standing)
    yield from (invariant.function for invariant in program.invariants)
    for v in program.variables:
        yield from (v.seers, v.size_seers, v.bounds, v.only, v.required, v.refill)
    for point in program.points:
        yield point.piece
        if decision := point.decision:
            yield from (decision.legal, decision.hint, *decision.stores.values())


class _Module:
    def __init__(self, module: ir.Module) -> None:
        self._values = Expressions(module.program, self._callee)
        self._statements = Statements(module.program, self._values, self._recaller)
        self._entries = {number for number in _entries(module.program) if number is not None}
        self._pending = [module.functions[number] for number in sorted(self._entries)]
        self._needed = set(self._pending)
        self._written: dict[str, tuple[str, str]] = {}
        self._costly: dict[ir.Function, bool] = {}

    def source(self) -> Source:
        for function in self._pending:
            name, is_entry = f"f{function.id}", function.id in self._entries
            self._written[name] = self._statements.function(name, function, is_entry=is_entry)
        table = "".join(f"[{number}] = f{number}, " for number in sorted(self._entries))
        return Source(
            '#include "rules.h"\n' + "".join(f"{header};\n" for header, _ in self._written.values()),
            [
                *(f"{header} {body}\n" for header, body in self._written.values()),
                f"const Function compiled_functions[] = {{{table}}};\n",
            ],
            list(self._values.literals),
        )

    def _plain(self, function: ir.Function) -> str:
        if function not in self._needed:
            self._needed.add(function)
            self._pending.append(function)
        return f"f{function.id}"

    def _is_costly(self, function: ir.Function) -> bool:
        """Whether a def loops, or may count steps."""
        if function not in self._costly:
            self._costly[function] = any(
                isinstance(part, ir.For | ir.Forever | ir.Charge | ir.Metered | ir.Fill)
                or (isinstance(part, ir.Function) and self._is_costly(part))
                for part in ir.parts(*function.body)
            )
        return self._costly[function]

    def _callee(self, function: ir.Function) -> str:
        """While actions are listed or rated the state stands still, so a costly def is worked out once.

        A value that is found again pays the same steps, which keeps this engine level with Python's.
        """
        if function.def_result and self._is_costly(function) and _has_keys(function):
            return self._wrapper(function, "cached", _CACHING)
        return self._plain(function)

    def _recaller(self, function: ir.Function) -> str:
        if not self._is_costly(function):
            return self._plain(function)
        body = _REMEMBERING if _has_keys(function) else _ON_SPARE_FUEL
        return self._wrapper(function, "recalled", body + "return value;")

    def _wrapper(self, function: ir.Function, prefix: str, body: str) -> str:
        name, given = f"{prefix}{function.id}", [f"v{place}" for place in range(len(function.parameters))]
        if name not in self._written:
            assert function.def_result
            arguments = ", ".join([*given, *["0"] * (_MOST_KEYS - len(given))])
            text = body.format(
                call=f"{self._plain(function)}({', '.join(['m', *given])})",
                key=f"{function.id}, {arguments}",
                number=function.id,
                arguments=arguments,
                depth=shape_of(function.def_result).depth,
            )
            parameters = ", ".join(["Machine *m", *(f"Value {each}" for each in given)])
            self._written[name] = f"Value {name}({parameters})", f"{{\n{text}\n}}"
        return name


def _has_keys(function: ir.Function) -> bool:
    parameters = function.parameters
    return len(parameters) <= _MOST_KEYS and not any(local.type.collection for local in parameters)
