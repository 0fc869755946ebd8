"""Works out the abstract value of an expression."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.audiences.clauses import Clause, is_blank, is_everyone
from shogun_rules.checker.audiences.knowledge import Audience, Guard, Knowledge
from shogun_rules.checker.audiences.values import (
    EVERYONE,
    Choice,
    Secrets,
    Share,
    Stored,
    Value,
    at_most,
    merged,
)
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op, Reduction

_DEEPEST_DEF = 12
_SAME_VALUE = (Op.CAST, Op.REQUIRE, Op.REQUIRE_ITEMS, Op.TO_BAG)
_EQUALITIES = (Op.EQUAL, Op.NOT_EQUAL)
_COMPARISONS = (*_EQUALITIES, Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST, Op.IN, Op.NOT_IN, Op.CONTAINS)
_LOSSY = (Op.MODULO, Op.DIVIDE, Op.COLUMN, Op.SIZE, Op.COPIES, Op.DISTANCE, Op.MIN_OF, Op.MAX_OF)
_TOTALS = (Reduction.SUM, Reduction.COUNT, Reduction.ANY, Reduction.ALL)


class Evaluator:
    def __init__(
        self, rules: typed.TypedRuleset, call: Callable[[typed.Function, list[Value]], Value]
    ) -> None:
        """`call` follows a def's lines."""
        self.knowledge = Knowledge(rules, self._seers)
        self._symbols = self.knowledge.symbols
        self._players = rules.players
        self._call = call
        self._depth = 0
        self._reads: dict[typed.Node, frozenset[typed.Variable | None]] = {}
        self._secrets_read: dict[typed.Function, list[typed.Variable]] = {}

    def value(self, node: typed.Expression) -> Value:
        symbols, path = self._symbols, self.knowledge.path
        symbols.spend()
        match node:
            case typed.Read():
                return self.read(node.local)
            case typed.Literal():
                return Value(symbols.of("literal", node.value))
            case typed.Cell():
                return path.unshown(self._cell(node))
            case typed.Operation():
                return self._operation(node)
            case typed.Fixed():
                return Value(symbols.of(node.static))
            case typed.Apply():
                return self._apply(node)
            case typed.Gather():
                return self._gather(node)
            case typed.Format():
                return Value(symbols.fresh(), merged(*(value.secrets for value in self.values(node.values))))
        return Value(symbols.fresh())

    def values(self, nodes: Iterable[typed.Expression]) -> list[Value]:
        return [self.value(node) for node in nodes]

    def read(self, local: typed.Local) -> Value:
        knowledge, path = self.knowledge, self.knowledge.path
        if local in path.carried:
            knowledge.answers_using_secrets |= path.answers
            if leak := path.carried[local]:
                knowledge.hides_choices = True
                knowledge.report(leak)
        return path.unshown(path.locals.get(local) or Value(self._symbols.fresh()))

    def bind(self, local: typed.Local, value: Value) -> None:
        self.knowledge.path.locals[local] = value
        self.knowledge.path.carried.pop(local, None)

    def unbind(self, locals_: Iterable[typed.Local]) -> None:
        for local in locals_:
            self.knowledge.path.locals.pop(local, None)
            self.knowledge.path.carried.pop(local, None)

    def stored(self, variable: typed.Variable, indexes: list[Value]) -> Stored:
        version = self.knowledge.path.versions.get(variable, 0)
        return Stored(variable, tuple(index.symbol for index in indexes), version)

    def audience(self, mask: typed.Expression) -> Audience:
        match mask:
            case typed.Literal(value=int(bits)) if bits >= 0:
                seats = (seat for seat in range(bits.bit_length()) if bits >> seat & 1)
                return tuple(self._symbols.of("literal", seat) for seat in seats)
            case typed.Operation(op=Op.AUDIENCE_UNION):
                return tuple(player for operand in mask.operands for player in self.audience(operand))
            case typed.Operation(op=Op.AUDIENCE_OF | Op.AUDIENCE_OF_ALL):
                return self._members(mask.operands[0])
        return (EVERYONE,) if is_everyone(mask) else ()

    def _members(self, players: typed.Expression) -> Audience:
        match players:
            case typed.Operation(op=op) if op is Op.LIST or op in _SAME_VALUE:
                return tuple(player for operand in players.operands for player in self._members(operand))
            case typed.Literal(value=tuple(seats)):
                return tuple(self._symbols.of("literal", seat) for seat in seats)
            case typed.Fixed(static=self._players):
                return (EVERYONE,)
        return (self.value(players).symbol,)

    def _seers(self, clause: Clause, cell: Stored) -> Audience:
        if self.reads(clause.mask):  # Working it out could lead back to this cell.
            return ()
        indexes = [index.local for index in cell.variable.indexes]
        for local, symbol in zip(indexes, cell.indexes, strict=True):
            self.bind(local, Value(symbol))
        seers = self.audience(clause.mask)
        self.unbind(indexes)
        return seers

    def reads(self, node: typed.Node) -> frozenset[typed.Variable | None]:
        if node not in self._reads:
            self._reads[node] = frozenset(reads_of(node))
        return self._reads[node]

    def guard(self, condition: typed.Expression) -> Guard:
        value = self.value(condition)
        pairs = (frozenset(side.symbol for side in self.values(test)) for test in _equalities(condition))
        return Guard(condition.at, value, self.reads(condition), tuple(pairs))

    @contextmanager
    def guarded(self, *guards: Guard) -> Iterator[None]:
        stack = self.knowledge.guards
        depth = len(stack)
        stack += guards
        yield
        del stack[depth:]

    def enter(self, loop: typed.Loop) -> list[Guard]:
        """Give a loop's local its value, and return what decides whether its body runs."""
        items = self.value(loop.items)
        self.bind(loop.local, Value(self._symbols.fresh(), items.secrets, at=loop.at))
        # To run over a switch itself is to take the cells that a negated clause does not show.
        reads = frozenset() if self._is_negated_switch(loop.items) else self.reads(loop.items)
        guards = [Guard(loop.at, Value(items.symbol) if items.size_is_public else items, reads)]
        if loop.condition:
            with self.guarded(*guards):
                guards.append(self.guard(loop.condition))
        return guards

    def _is_negated_switch(self, items: typed.Expression) -> bool:
        cell = bare(items)
        clauses = (clause for clauses in self.knowledge.clauses.values() for clause in clauses)
        return isinstance(cell, typed.Cell) and any(
            c.negated and cell.variable in c.switches for c in clauses
        )

    def _cell(self, node: typed.Cell) -> Value:
        knowledge, variable, indexes = self.knowledge, node.variable, self.values(node.indexes)
        cell = self.stored(variable, indexes)
        symbol = knowledge.path.holds.get(variable) or self._symbols.of(cell)
        secrets = at_most(Share.PART, merged(*(index.secrets for index in indexes)))
        if not variable.secret or self._is_public(cell):
            return Value(symbol, secrets)
        sized = knowledge.sees(EVERYONE, cell, size=True)
        return Value(symbol, {**secrets, cell: Share.WHOLE}, sized)

    def _is_public(self, cell: Stored) -> bool:
        # State that is shown at times may be read in later rounds only, though the first is followed too.
        unfilled = not cell.version and any(c.switches for c in self.knowledge.clauses[cell.variable])
        return (unfilled and not cell.variable.initial) or self.knowledge.sees(EVERYONE, cell)

    def _operation(self, node: typed.Operation) -> Value:
        op = node.op
        if op in _SAME_VALUE:
            return self.value(node.operands[0])
        if op in (Op.IF, Op.AND, Op.OR):
            guard = self.guard(node.operands[0])
            with self.guarded(guard):
                operands = [guard.value, *self.values(node.operands[1:])]
        else:
            operands = self.values(node.operands)
        symbol = self._symbols.of(op, *(operand.symbol for operand in operands))
        secrets = merged(*(operand.secrets for operand in operands))
        if not secrets or symbol in self.knowledge.path.shown:
            return Value(symbol)
        tests_presence = op in _EQUALITIES and any(_is_nothing(operand) for operand in node.operands)
        if (op is Op.SIZE or tests_presence) and any(operand.size_is_public for operand in operands):
            # What is left is the choice of the cell, if that was a secret.
            return Value(symbol, {secret: share for secret, share in secrets.items() if share < Share.WHOLE})
        return Value(symbol, at_most(_share_kept(node), secrets))

    def _apply(self, node: typed.Apply) -> Value:
        function, arguments = node.function, self.values(node.arguments)
        if function not in self._secrets_read:
            secret = (variable for variable in function.reads if variable and variable.secret)
            self._secrets_read[function] = sorted(secret, key=lambda variable: variable.name)
        variables, secrets = self._secrets_read[function], merged(*(a.secrets for a in arguments))
        versions = self.knowledge.path.versions
        self._symbols.spend(len(function.reads) // 10)
        latest = max((versions.get(variable, 0) for variable in function.reads if variable), default=0)
        symbol = self._symbols.of(function, latest, *(argument.symbol for argument in arguments))
        if (variables or secrets) and self._depth < _DEEPEST_DEF:
            self._depth += 1
            result = self._call(function, arguments)
            self._depth -= 1
            return self.knowledge.path.unshown(result._replace(symbol=symbol))
        cells = (self.stored(v, [Value(self._symbols.fresh()) for _ in v.indexes]) for v in variables)
        read: Secrets = {cell: Share.TRACE for cell in cells if not self._is_public(cell)}
        return Value(symbol, merged(secrets, read))

    def _gather(self, node: typed.Gather) -> Value:
        parts: list[Secrets] = []
        with self.guarded():
            for loop in node.loops:
                items, *tests = guards = self.enter(loop)
                self.knowledge.guards += guards
                parts += [at_most(Share.TRACE, items.value.secrets), *(_filter(t.value) for t in tests)]
            value = self.value(node.value).secrets
            parts.append(at_most(Share.PART, value) if node.kind in _TOTALS else value)
            if node.key:
                parts.append(at_most(Share.TRACE, self.value(node.key).secrets))
        self.unbind(loop.local for loop in node.loops)
        return Value(self._symbols.fresh(), merged(*parts))


def bare(node: typed.Expression) -> typed.Expression:
    """The expression without its conversions."""
    while isinstance(node, typed.Operation) and node.op in _SAME_VALUE:
        node = node.operands[0]
    return node


def _filter(test: Value) -> Secrets:
    """What the items that pass a test tell. A choice that picks them out, as a column does, shows in them."""
    return {
        secret: Share.WHOLE if isinstance(secret, Choice) and share is Share.TRACE else min(share, Share.PART)
        for secret, share in test.secrets.items()
    }


def _share_kept(node: typed.Operation) -> Share:
    if node.op in _COMPARISONS:
        if not any(isinstance(bare(operand), typed.Literal | typed.Fixed) for operand in node.operands):
            return Share.TRACE
        names_a_row = node.op in _EQUALITIES and node.operands[0].type.kind in ("row", "bool")
        return Share.WHOLE if names_a_row else Share.PART
    return Share.PART if node.op in _LOSSY else Share.WHOLE


def _is_nothing(node: typed.Expression) -> bool:
    return isinstance(node, typed.Literal) and is_blank(node) and node.value in (None, ())


def _equalities(condition: typed.Expression) -> Iterator[tuple[typed.Expression, ...]]:
    if isinstance(condition, typed.Operation):
        if condition.op in _EQUALITIES and condition.operands[0].type.kind == "row":
            yield condition.operands
        elif condition.op in (Op.AND, Op.NOT):
            for operand in condition.operands:
                yield from _equalities(operand)
