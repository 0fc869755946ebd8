"""Turns each line that touches a pile into moves on its bag, and changes to its order and to who knows it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from shogun_rules.checker import closures, names, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import convert, operation, read
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.operators import binary
from shogun_rules.checker.piles.declaring import cards_at, order_of, places_at_end, turning_place
from shogun_rules.checker.piles.writing import LineWriter, size
from shogun_rules.checker.types import BOOL, INT, TEXT, Template, bag_of, list_of
from shogun_rules.errors import Diagnostic
from shogun_rules.syntax.source import Position
from shogun_rules.words import spaced

_PLACES = list_of(INT)


class Piles:
    """Expands each function once. Make it when every rule has its lines."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._done: set[typed.Function] = set()
        rules = context.functions if context.has_piles else ()
        changed = (_shuffled(line) for rule in rules for line in typed.walk_statements(*rule.body))
        self._shuffled = {cell.variable for cell in changed if cell}

    def warnings(self) -> list[Diagnostic]:
        """For each read of a face-up pile that may come before its card has a place."""
        found = {}
        for at, pile in self._context.read_as_they_lie:
            if _may_be_loose(pile, self._shuffled):
                why = f"'{pile.name}' may have been shuffled, and chance cannot fix its order here"
                message = f"this may find no card: {why}; read it in a rule, in a line with no loop"
                found[at] = self._context.files[at.file].diagnostic(at, message, "warning")
        return list(found.values())

    def expand(self, functions: Iterable[typed.Function]) -> None:
        for function in list(functions) if self._context.has_piles else ():
            if function.kind != "def" and function not in self._done:
                self._done.add(function)
                typed.expand(function, partial(self._expanded, function))

    def _expanded(self, function: typed.Function, node: typed.Statement) -> typed.Block:
        lines, summary = _Lines(self._context, node.at, self._shuffled, function.kind == "rule"), [node]
        match node:
            case typed.Look():
                lines.look(node)
            case typed.Shuffle():
                lines.forget(node.pile)
                summary = []
            case typed.Move() if node.source.variable.pile or node.destination.variable.pile:
                lines.move(node)
            case typed.Draw() if node.source.variable.pile or node.destination.variable.pile:
                lines.draw(node)
            case _ if cell := _shuffled(node):
                lines.replace(cell, node)
            case _:
                return (node,)
        self._context.spend(20, node.at)
        return (_as_one(node.at, lines.block, summary),) if lines.block else ()


def _as_one(at: Position, lines: list[typed.Statement], summary: list[typed.Statement]) -> typed.Statement:
    return typed.Expansion(at, typed.Literal(at, BOOL, True), tuple(lines), implicit=True, summary=summary)


def _shuffled(node: typed.Node) -> typed.Cell | None:
    """The pile whose order the line undoes, if any."""
    match node:
        case (
            typed.Shuffle(pile=cell)
            | typed.Move(destination=cell, placing="shuffled in" | "shuffled under")
            | typed.Assign(target=typed.Cell() as cell)
            | typed.Roll(target=typed.Cell() as cell)
        ) if cell.variable.pile:
            return cell
    return None


def _may_be_loose(pile: typed.Variable, shuffled: set[typed.Variable]) -> bool:
    """Whether it can hold a card that has no place yet. If not, reading it takes no chance."""
    return bool(pile.initial) or pile in shuffled


class _Lines(LineWriter):
    """Writes the lines for one statement."""

    def __init__(
        self, context: CheckContext, at: Position, shuffled: set[typed.Variable], has_chance: bool
    ) -> None:
        super().__init__(context, at)
        self._shuffled = shuffled
        self._has_chance = has_chance
        self._players = names.fixed(context.players.get(at), at)

    # The statements.

    def look(self, node: typed.Look) -> None:
        if not (node.lookers or self._may_be_loose(node.pile)):
            return
        pile = self._cell(node.pile)
        places = self._let("places", places_at_end(self._context, pile, node.end, node.count))
        self._fix(pile, places)
        if lookers := node.lookers:
            self._if(
                binary(">", size(places), self._number(0)),
                lambda: self._show(lookers, pile, places, node.end),
            )

    def forget(self, pile: typed.Cell) -> None:
        def clear(viewer: typed.Expression | None) -> None:
            order = order_of(pile, viewer)
            self.block.append(typed.Assign(self._at, order, typed.Literal(self._at, order.type, ())))

        clear(None)
        if pile.variable.secret:
            self._for("viewer", self._players, clear)

    def replace(self, pile: typed.Cell, line: typed.Statement) -> None:
        """A line such as `deck = cards` leaves the pile shuffled."""
        pile = self._cell(pile)
        self.block.append(line)
        self.forget(pile)
        if not self._may_be_loose(pile):  # Only a scenario does this, and the rules expect a whole order.
            self.block.append(typed.Assign(self._at, order_of(pile), convert(pile, order_of(pile).type)))

    def move(self, node: typed.Move) -> None:
        source, destination = self._cell(node.source), self._cell(node.destination)
        cards = list_of(source.type.items)
        keeps_order = destination.variable.pile and node.placing in ("top", "bottom")
        if node.placing == "shuffled under":  # The cards that are there must not mix with the new ones.
            self._fix(destination, self._every_place(destination))
        if node.places:
            self._move_places(source, self._let("places", node.places), destination, node.placing)
        elif node.what is None and not keeps_order:
            self.block.append(typed.Move(self._at, None, source, destination, up_to=False))
            if source.variable.pile:
                self.forget(source)
        elif node.what is None and source.variable.pile:
            every = self._every_place(source)
            self._fix(source, every)
            self._move_places(source, every, destination, node.placing)
        else:
            named = self._as_list(node.what or source, cards)
            if node.up_to:
                named = self._library("available", cards, named, self._as_list(source, cards))
            named = self._let("cards", named)
            places = None
            if source.variable.pile:
                places = self._let("places", self._library("places_of", _PLACES, order_of(source), named))
            self._transfer(named, source, places, destination, node.placing)
        if node.placing == "shuffled in":
            self.forget(destination)

    def draw(self, node: typed.Draw) -> None:
        count = self._let("count", node.count)
        source, destination = self._cell(node.source), self._cell(node.destination)

        def through_order(taken: typed.Expression) -> None:
            places = self._let("places", places_at_end(self._context, source, "top", taken))
            self._fix(source, places)
            self._tell_of_draw(
                self._move_places(source, places, destination, node.placing), source, destination
            )

        def one_from_bag(_: typed.Expression) -> None:
            card = self._let(
                "cards", operation(Op.LIST, list_of(source.type.items), self._turn(source, destination))
            )
            self._transfer(card, source, None, destination, node.placing)
            self._tell_of_draw(card, source, destination)

        if not source.variable.pile:
            most = operation(Op.MIN, INT, count, size(self._as_list(source, list_of(source.type.items))))
            self._for("draw", binary("..", self._number(1), most), one_from_bag)
        elif destination.variable.pile:
            through_order(count)
        else:  # Below the end of its order, a pile is a plain bag.
            ordered = self._let("ordered", operation(Op.MIN, INT, count, size(order_of(source))))
            self._if(binary(">", ordered, self._number(0)), lambda: through_order(ordered))
            self.block.append(typed.Draw(self._at, binary("-", count, ordered), source, destination))

    # Their parts.

    def _every_place(self, pile: typed.Cell) -> typed.Expression:
        return self._let("places", binary("..", self._number(1), size(pile)))

    def _may_be_loose(self, pile: typed.Cell) -> bool:
        return _may_be_loose(pile.variable, self._shuffled)

    def _turn(self, source: typed.Cell, pile: typed.Cell) -> typed.Expression:
        """A random one of the source's cards that have no place. It stays where it is."""
        if not self._has_chance:  # A scenario takes the first.
            cards = self._as_list(source, list_of(source.type.items))
            return self._let("card", self._library("first_loose", source.type.items, cards, order_of(source)))
        turned = turning_place(self._context, pile.variable, self._at)
        self.block.append(typed.Draw(self._at, self._number(1), source, turned))
        card = self._let("card", convert(turned, source.type.items))
        self.block.append(typed.Move(self._at, None, turned, source, up_to=False))
        return card

    def _fix(self, pile: typed.Cell, places: typed.Expression) -> None:
        order = order_of(pile)

        def fix(place: typed.Expression) -> None:
            placed = self._library("with_card_at", order.type, order, place, self._turn(pile, pile))
            self.block.append(typed.Assign(self._at, order, placed))

        if self._may_be_loose(pile):
            self._for("place", self._library("loose_places", _PLACES, order, places), fix)

    def _move_places(
        self, source: typed.Cell, places: typed.Expression, destination: typed.Cell, placing: typed.Placing
    ) -> typed.Expression:
        cards = self._let("cards", cards_at(self._context, order_of(source), places))
        self._transfer(cards, source, places, destination, placing, named=False)
        return cards

    def _transfer(
        self,
        cards: typed.Expression,
        source: typed.Cell,
        places: typed.Expression | None,
        destination: typed.Cell,
        placing: typed.Placing,
        named: bool = True,
    ) -> None:
        """`places` says where the cards lie, if the source is a pile."""
        at, is_placed = self._at, destination.variable.pile
        if places and source.variable.secret:
            every = binary("..", self._number(1), size(cards))
            self._for("number", every, lambda n: self._move_known(n, cards, source, places, destination))
        else:
            self.block.append(
                typed.Move(at, convert(cards, bag_of(source.type.items)), source, destination, up_to=False)
            )
        above = self._number(0)
        if is_placed and placing == "bottom":
            above = self._let("above", binary("-", size(destination), size(cards)))

        def put(viewer: typed.Expression | None) -> None:
            """For the order itself, or for what one player knows of it."""
            seen = cards
            if viewer and is_placed:
                blank = typed.Literal(at, list_of(source.type.items.or_none), ())
                is_known = places and source.variable.secret
                before = (
                    (order_of(source, viewer), places)
                    if is_known
                    else (blank, typed.Literal(at, _PLACES, ()))
                )
                in_sight = self._sees_move(viewer, source, destination, named)
                seen = self._let("seen", self._library("cards_seen", blank.type, cards, *before, in_sight))
            if places and (not viewer or source.variable.secret):
                old = order_of(source, viewer)
                self.block.append(
                    typed.Assign(at, old, self._library("without_places", old.type, old, places))
                )
            if is_placed and (not viewer or destination.variable.secret):
                old = order_of(destination, viewer)
                self.block.append(
                    typed.Assign(at, old, self._library("with_cards", old.type, old, seen, above))
                )

        put(None)
        if (places and source.variable.secret) or (is_placed and destination.variable.secret):
            self._for("viewer", self._players, put)

    def _move_known(
        self,
        number_: typed.Expression,
        cards: typed.Expression,
        source: typed.Cell,
        places: typed.Expression,
        destination: typed.Cell,
    ) -> None:
        """Move one card, before the eyes of those who know what lies in its place."""
        at, viewer = self._at, typed.Local("viewer", self._context.player, self._at)
        place = operation(Op.LIST, _PLACES, operation(Op.ITEM, INT, places, number_))
        known = cards_at(self._context, order_of(source, read(viewer, at)), place)
        loop = typed.Loop(at, viewer, self._players, binary(">", size(known), self._number(0)))
        knowers = typed.Gather(at, self._players.type, Reduction.LIST, read(viewer, at), (loop,))
        card = operation(Op.ITEM, source.type.items, cards, number_)
        witnesses = operation(Op.AUDIENCE_OF_ALL, INT, knowers)
        self.block.append(typed.Move(at, card, source, destination, up_to=False, witnesses=witnesses))

    def _sees_move(
        self, viewer: typed.Expression, source: typed.Cell, destination: typed.Cell, named: bool
    ) -> typed.Expression:
        seers = self._seers(source, destination)
        sees = binary(
            "==", operation(Op.AUDIENCE_UNION, INT, seers, operation(Op.AUDIENCE_OF, INT, viewer)), seers
        )
        if named or source.variable is not destination.variable:
            return sees
        # To know which cards a pile holds does not tell which of them goes from one end to the other.
        slots = (operation(Op.SLOT, INT, cell) for cell in (source, destination))
        return binary("and", binary("!=", *slots), sees)

    def _seers(self, *cells: typed.Cell) -> typed.Expression:
        """Those who see any of the cells."""
        masks = []
        for cell in cells:
            variable = cell.variable
            if variable.seers is None:
                return self._number(-1)
            indexes = [index.local for index in variable.indexes]
            closure = closures.of_value(self._context, variable.name, indexes, variable.seers)
            masks.append(closure.call(self._at, *cell.indexes))
        return operation(Op.AUDIENCE_UNION, INT, *masks)

    def _show(self, lookers: typed.Expression, pile: typed.Cell, places: typed.Expression, end: str) -> None:
        at, variable = self._at, pile.variable

        def learn(looker: typed.Expression) -> None:
            known = order_of(pile, looker)
            seen = self._library("with_seen", known.type, known, order_of(pile), places)
            self.block.append(typed.Assign(at, known, seen))

        if variable.secret:
            self._for("looker", lookers, learn)
        indexes = {
            index.local.name: names.value_of(self._context, given.local, at)
            for index, given in zip(variable.indexes, pile.indexes, strict=True)
            if isinstance(given, typed.Read)
        }
        whose = [part for place in range(len(indexes)) for part in (", " if place else " of ", 4 + place)]
        pile_words = (f" of the {spaced(variable.name)}", *whose)
        texts = {"end": typed.Literal(at, TEXT, end), "state": typed.Literal(at, TEXT, variable.name)}
        about = {"lookers": lookers, "count": size(places)} | texts
        about |= {f"{name}_index" if name in (*about, "items") else name: v for name, v in indexes.items()}
        is_one = isinstance(lookers, typed.Operation) and lookers.op is Op.LIST and len(lookers.operands) == 1
        looks, sees = (" looks", " sees ") if is_one else (" look", " see ")
        self._tell("looked", self._number(-1), (0, looks, " at the ", 2, " ", 1, *pile_words, "."), about)
        about["items"] = cards_at(self._context, order_of(pile), places)
        audience = operation(Op.AUDIENCE_OF_ALL, INT, lookers)
        self._tell("saw", audience, (0, sees, len(about) - 1, "."), about)

    def _tell_of_draw(self, cards: typed.Expression, source: typed.Cell, destination: typed.Cell) -> None:
        """The same event as the engine gives for a draw from a bag."""
        slots = (operation(Op.SLOT, INT, cell) for cell in (source, destination))
        values = (self._seers(source, destination), *slots, size(cards), cards)
        text = typed.Format(self._at, TEXT, Template((), ("items",), (bag_of(source.type.items),)), values)
        drew = typed.Announce(self._at, "drew", self._number(-1), text, reveals=True, automatic=True)
        self._if(binary(">", size(cards), self._number(0)), lambda: self.block.append(drew))
