"""From an expression as written to a typed one."""

from __future__ import annotations

from shogun_rules.checker import failures, grids, names, numbered, typed
from shogun_rules.checker.context import TablePart
from shogun_rules.checker.conversions import (
    audience,
    collection,
    convert,
    in_words,
    literal_of,
    operation,
    present,
    unify,
)
from shogun_rules.checker.functions import BUILT_IN, FOREIGN_NAMES, counted
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.operators import binary
from shogun_rules.checker.piles.declaring import as_pile, cards_at, order_of, places_at_end
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import BOOL, INT, MAX_ITEMS, TEXT, Plural, Template, Type, bag_of, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import SourceError

MAX_FIXED_ITEMS = 5_000_000
"""In a whole ruleset. A few characters, such as `1..5000`, can ask for many."""


class Expressions:
    """Checks the expressions of one scope. `expected` only tells which table a row's name is from."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.context = scope.context

    def within(self, scope: Scope) -> Expressions:
        return Expressions(scope)

    def as_type(self, node: tree.Expression, wanted: Type) -> typed.Expression:
        return convert(self.value(node, wanted), wanted)

    def if_given(self, node: tree.Expression | None, wanted: Type) -> typed.Expression | None:
        return self.as_type(node, wanted) if node else None

    def value(self, node: tree.Expression, expected: Type | None = None) -> typed.Expression:
        self.context.spend(1, node.at)
        value = self._value(node, expected)
        value.at = node.at
        if isinstance(value, typed.Literal) and isinstance(value.value, tuple):
            self.context.fixed_items += len(value.value)
            if self.context.fixed_items > MAX_FIXED_ITEMS:
                raise SourceError(
                    node.at, f"with this, the fixed lists and bags hold over {MAX_FIXED_ITEMS:,} items"
                )
        return value

    def _value(self, node: tree.Expression, expected: Type | None) -> typed.Expression:
        item = expected.item if expected else None
        match node:
            case tree.Name():
                return names.resolve(self.scope, node, expected)
            case tree.Number():
                return typed.Literal(node.at, INT, node.value)
            case tree.Member():
                return self._member(node)
            case tree.Index():
                return self._index(node)
            case tree.Binary():
                return failures.note(self.context, binary(node.operator, *self.sides(node, expected)))
            case tree.Call():
                return self._call(node)
            case tree.Text():
                text = self.text(node)
                return text if text.values else typed.Literal(node.at, TEXT, "".join(map(str, node.parts)))
            case tree.Unary(operator="not"):
                return operation(Op.NOT, BOOL, self.as_type(node.operand, BOOL))
            case tree.Unary():
                operand = self.value(node.operand, expected)
                return (
                    operand if node.operator == "+" else binary("-", typed.Literal(node.at, INT, 0), operand)
                )
            case tree.Conditional():
                condition = self.as_type(node.condition, BOOL)
                then = self.value(node.then, expected)
                shared, sides = unify(then, self.value(node.otherwise, expected or then.type))
                return operation(Op.IF, shared, condition, *sides)
            case tree.Comprehension():
                return self.gather(node, item)
            case tree.ListOf():
                return self._list(node, item)
            case tree.BagOf():
                return failures.note(self.context, self._bag(node, item))
            case tree.PileEnd():
                return self._pile_end(node)
            case tree.Restricted():
                how = "'x for x in xs', or with distance, group, groups or longest_trail"
                raise SourceError(node.condition.at, f"'where' goes with {how}")
        raise AssertionError(node)

    def stretch(self, node: tree.PileEnd) -> tuple[typed.Cell, str, typed.Expression]:
        """The pile, which of its ends, and how many cards."""
        pile = as_pile(self.value(node.pile))
        return pile, node.end, self.if_given(node.count, INT) or typed.Literal(node.at, INT, 1)

    def _pile_end(self, node: tree.PileEnd) -> typed.Expression:
        context, (pile, end, count) = self.context, self.stretch(node)
        if not (id(node) in context.turned_up or self.scope.for_scenarios or self.scope.for_drawing):
            if pile.variable.secret:
                why = "chance may have to fix a face-down card first, and only a line of a rule can do that"
                cure = f"read it in a line of its own, as in 'let card = {show(node)}'"
                raise SourceError(node.at, f"{why}; {cure}")
            context.read_as_they_lie.append((node.at, pile.variable))
        places = places_at_end(context, pile, end, count)
        cards = cards_at(context, order_of(pile, context.turned_up.get(id(node))), places)
        return cards if node.count else operation(Op.FIRST, pile.type.items.or_none, cards)

    def sides(
        self, node: tree.Binary, expected: Type | None = None
    ) -> tuple[typed.Expression, typed.Expression]:
        """Check first the side that tells more of the other's type."""
        vague = names.is_only_a_row(self.scope, node.left)
        if node.operator in ("in", "not in"):
            if vague or not isinstance(node.right, tree.ListOf | tree.BagOf):
                right = self.value(node.right)
                return self.value(node.left, right.type.item), right
            left = self.value(node.left)
            return left, self.value(node.right, list_of(left.type))
        if vague:
            right = self.value(node.right)
            return self.value(node.left, right.type), right
        left = self.value(node.left, expected)
        one_item = node.operator == "contains" and names.is_only_a_row(self.scope, node.right)
        return left, self.value(node.right, left.type.item if one_item else left.type)

    def loops(self, nodes: tuple[tree.Loop, ...]) -> tuple[tuple[typed.Loop, ...], Scope]:
        scope, loops = self.scope, []
        for node in nodes:
            items = collection(Expressions(scope).value(node.items))
            if items.type.items.kind == "unknown":
                raise SourceError(items.at, "this is always empty")
            scope = scope.looping(node.at)
            local = scope.declare(node.name, items.type.items)
            condition = Expressions(scope).if_given(node.condition, BOOL)
            loops.append(typed.Loop(node.at, local, items, condition))
        return tuple(loops), scope

    def gather(self, node: tree.Comprehension, item: Type | None, keyed: bool = False) -> typed.Gather:
        loops, scope = self.loops(node.loops)
        if node.key and not keyed:
            raise SourceError(node.key.at, "'by' goes with sorted, highest and lowest")
        inner = Expressions(scope)
        value = inner.value(node.value, item)
        if isinstance(node.key, tree.ListOf) and node.key.items:
            key: typed.Expression | None = operation(
                Op.LIST, list_of(INT), *(inner.as_type(each, INT) for each in node.key.items)
            )
        else:
            key = inner.if_given(node.key, INT)
        return typed.Gather(node.at, _list_type(value), Reduction.LIST, value, loops, key)

    def text(self, node: tree.Text) -> typed.Format:
        parts: list[str | int | Plural] = []
        places: dict[tree.Placeholder, int] = {}
        values: dict[str, typed.Expression] = {}
        types: list[Type] = []
        number = None
        self.context.spend(len(node.parts) / 4, node.at)
        for part in node.parts:
            if isinstance(part, str):
                self.context.spend(len(part) / 500, node.at)
                parts.append(part)
            elif isinstance(part.value, tree.Plural):
                if number is None:
                    raise SourceError(part.at, "this word agrees with a number, so show one before it")
                parts.append(Plural(number, part.value.one, part.value.many))
            else:
                if part not in places:
                    key = part.key or _key_for(part.value)
                    while key in values:
                        key = f"{key}_{len(values) + 1}"
                    places[part], values[key] = len(values), self.value(part.value)
                    types.append(values[key].type)
                parts.append(places[part])
                number = places[part] if types[places[part]].kind == "int" else number
        template = Template(tuple(parts), tuple(values), tuple(types))
        return typed.Format(node.at, TEXT, template, tuple(values.values()))

    def described(self, node: tree.Text | None, *subject: str) -> typed.Format | None:
        """Check a description, and keep it for rulebooks."""
        if node is not None:
            with self.context.line(node.at):
                text = self.text(node)
                if not self.scope.for_scenarios:
                    self.context.descriptions.append(typed.Description(node.at, subject, text))
                return text
        return None

    def audience(self, node: tree.Expression | None) -> typed.Expression | None:
        """A mask of players, or `None` for everyone."""
        if node is None or self.is_all(node):
            return None
        return audience(self.players_or_one(node), self.context.player)

    def players_or_one(self, node: tree.Expression) -> typed.Expression:
        player = self.context.player
        return self.value(node, player if isinstance(node, tree.Name) else list_of(player))

    def is_all(self, node: tree.Expression) -> bool:
        return isinstance(node, tree.Name) and node.text == "all" and "all" not in self.scope.locals

    def graph(self, node: tree.Expression) -> typed.Static | None:
        if isinstance(node, tree.Name) and node.text not in self.scope.locals:
            symbol = self.scope.find(node)
            if symbol and isinstance(symbol.declaration, tree.Graph):
                graph: typed.Static = symbol.meaning.get(node.at)
                return graph
        return None

    def function(self, name: tree.Name) -> typed.Function | None:
        symbol = self.scope.find(name)
        if symbol and isinstance(symbol.declaration, tree.Routine):
            function: typed.Function = symbol.meaning.get(name.at)
            return function
        return self.context.schedules.get(name.text) if self.scope.for_scenarios else None

    def routines(self) -> list[str]:
        return self.context.names(tree.Routine, fixtures=self.scope.for_scenarios)

    def arguments(self, call: tree.Call, function: typed.Function) -> tuple[typed.Expression, ...]:
        given = counted(call, [parameter.name for parameter in function.parameters])
        return tuple(
            self.as_type(node, local.type) for node, local in zip(given, function.parameters, strict=True)
        )

    def _call(self, node: tree.Call) -> typed.Expression:
        name = node.name
        if supplied := (self.scope.supplied or {}).get(name.text):
            return supplied(*map(self.value, node.arguments))
        function = self.function(name)
        if function and function.kind == "def":
            assert function.result
            return typed.Apply(node.at, function.result, function, self.arguments(node, function))
        if name.text in BUILT_IN:
            return BUILT_IN[name.text](self, node)
        if function:
            how = f"write 'let x = {name.text}(...)' first" if function.result else "it gives no value"
            raise SourceError(
                name.at, f"'{name.text}' is a {function.kind}, which needs a line of its own; {how}"
            )
        if self.scope.find(name):
            raise SourceError(name.at, f"'{name.text}' is not a def; state and graphs take square brackets")
        if name.text in FOREIGN_NAMES:
            raise SourceError(
                name.at, f"there is no def '{name.text}'; did you mean '{FOREIGN_NAMES[name.text]}'?"
            )
        raise self.context.unknown(name, "def", [*self.routines(), *BUILT_IN])

    def _index(self, node: tree.Index) -> typed.Expression:
        subject = node.subject
        if isinstance(subject, tree.Name):
            symbol = self.scope.find(subject)
            local = self.scope.locals.get(subject.text)
            indexed_state = (
                symbol and isinstance(symbol.declaration, tree.State) and symbol.declaration.indexes
            )
            if symbol and indexed_state and not (local and local.type.collection):
                return self._cell(symbol.meaning.get(subject.at), node)
            grid = symbol and grids.geometry(self.context, symbol.name, node.at)
            if grid and not (local and local.type.collection):
                if len(node.indexes) != 2:
                    raise SourceError(
                        node.at, f"a grid finds a cell by its place, as in {subject.text}[x, y]"
                    )
                return grid.cell_at.call(node.at, *(self.as_type(index, INT) for index in node.indexes))
        if len(node.indexes) != 1:
            self.value(subject)
            raise SourceError(node.indexes[1].at, "only state takes more than one index")
        if graph := self.graph(subject):
            neighbours = graph.value.type.items
            links = typed.Fixed(subject.at, graph.value.type, graph)
            return operation(
                Op.NEIGHBOURS, neighbours, links, self.as_type(node.indexes[0], neighbours.items)
            )
        items = collection(self.value(subject))
        if items.type.kind == "bag":
            return operation(Op.COPIES, INT, items, self.as_type(node.indexes[0], items.type.items.or_none))
        return operation(Op.ITEM, items.type.items, items, self.as_type(node.indexes[0], INT))

    def _cell(self, variable: typed.Variable, node: tree.Index) -> typed.Expression:
        if len(node.indexes) != len(variable.indexes):
            due = "1 index" if len(variable.indexes) == 1 else f"{len(variable.indexes)} indexes"
            form = f"{variable.name}[{', '.join(index.local.name for index in variable.indexes)}]"
            raise SourceError(node.at, f"{form} takes {due}, but is given {len(node.indexes)}")
        pairs = zip(node.indexes, variable.indexes, strict=True)
        indexes = tuple(self._as_index(given, index.local.type) for given, index in pairs)
        return typed.Cell(node.at, variable.type, variable, indexes)

    def _as_index(self, node: tree.Expression, row: Type) -> typed.Expression:
        if row.table in self.context.number_ranges:
            return numbered.row_for(self.context, self.as_type(node, INT), row)
        return self.as_type(node, row)

    def _member(self, node: tree.Member) -> typed.Expression:
        context, subject, name = self.context, node.subject, node.name
        hint = None
        if isinstance(subject, tree.Name):
            local = self.scope.locals.get(subject.text)
            shadowed = local and local.type.table and name.text in context.tables[local.type.table].columns
            symbol = self.scope.find(subject)
            if symbol and isinstance(symbol.declaration, tree.Table | tree.Subset) and not shadowed:
                info = context.table(subject)
                if name.text in info.indexes:
                    return names.row(context, info, name)
                if subject.text not in self.scope.locals and subject.text not in context.rows:
                    raise context.unknown(name, info.table.name, info.indexes)
            having = [info for info in names.tables_with_row(context, subject) if name.text in info.columns]
            hint = Type("row", having[0].table.name) if len(having) == 1 else None
        value = self.value(subject, hint)
        if value.type.kind != "row":
            why = "only a table's rows have cells"
            if value.type.kind == "bag" and name.text in context.rows:
                why = f"'[{name.text}]' counts its copies"
            elif value.type.collection and name.text in BUILT_IN:
                why = f"write '{name.text}(...)'"
            raise SourceError(name.at, f"{in_words(value.type)} has no '{name.text}'; {why}")
        info = context.tables[value.type.table]
        if name.text not in info.columns:
            symbol = self.scope.find(name)
            if symbol and isinstance(symbol.declaration, tree.State | tree.Routine):
                form = "{}[{}]" if isinstance(symbol.declaration, tree.State) else "{}({})"
                raise SourceError(
                    name.at, f"'{name.text}' is no column; write {form.format(name.text, show(subject))}"
                )
            raise context.unknown(name, f"column of {info.table.name} named", info.columns)
        context.note(name, TablePart("column", info))
        if isinstance(value, typed.Literal) and value.value is not None:
            cell = info.cells[literal_of(value), name.text].get(name.at)
            return typed.Literal(node.at, cell.type, cell.value) if isinstance(cell, typed.Literal) else cell
        column = info.columns[name.text].get(name.at)
        cells = typed.Fixed(name.at, column.value.type, column)
        return operation(Op.COLUMN, column.value.type.items, cells, present(value))

    def _items(self, nodes: list[tree.Expression], item: Type | None) -> tuple[Type, list[typed.Expression]]:
        values = []
        for node in nodes:
            values.append(self.value(node, item))
            item = item or values[0].type
        return unify(*values)

    def _list(self, node: tree.ListOf, item: Type | None) -> typed.Expression:
        shared, values = self._items(list(node.items), item)
        type_ = _list_type(values[0]) if values else list_of(shared)
        if all(isinstance(value, typed.Literal) for value in values):
            return typed.Literal(node.at, type_, tuple(map(literal_of, values)))
        return operation(Op.LIST, type_, *values)

    def _bag(self, node: tree.BagOf, item: Type | None) -> typed.Expression:
        loops, scope = self.loops(node.loops)
        inner = Expressions(scope)
        shared, values = inner._items([entry.item for entry in node.items], item)
        if shared.collection:
            raise SourceError(node.at, "a bag holds single items; add bags together with +")
        one = typed.Literal(node.at, INT, 1)
        counts = [inner.as_type(entry.count, INT) if entry.count else one for entry in node.items]
        type_, values = bag_of(shared.required), [present(value) for value in values]
        parts = [operation(Op.REPEAT, type_, *pair) for pair in zip(values, counts, strict=True)]
        if loops:
            return operation(Op.TO_BAG, type_, typed.Gather(node.at, type_, Reduction.JOIN, parts[0], loops))
        if all(isinstance(value, typed.Literal) for value in values + counts):
            numbers = [literal_of(count) for count in counts]
            if min(numbers, default=0) >= 0 and sum(numbers) <= MAX_ITEMS:
                pairs = zip(map(literal_of, values), numbers, strict=True)
                return typed.Literal(node.at, type_, tuple(sorted(v for v, n in pairs for _ in range(n))))
        if len(parts) == 1:
            return operation(Op.LIST, type_, *values) if counts[0] is one else parts[0]
        return operation(Op.MERGE, type_, operation(Op.LIST, list_of(type_), *parts))


def _list_type(item: typed.Expression) -> Type:
    if item.type.items.collection:
        raise SourceError(item.at, "lists stand at most two deep")
    return list_of(item.type)


def _key_for(node: tree.Expression) -> str:
    """The name under which frontends find a value that a text shows."""
    match node:
        case tree.Name():
            return node.text
        case tree.Member():
            return f"{_key_for(node.subject)}_{node.name.text}"
        case tree.Index():
            return _key_for(node.subject)
        case tree.Call():
            return node.name.text
    return "value"
