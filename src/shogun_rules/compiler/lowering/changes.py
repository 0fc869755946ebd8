"""Lowers the statements that change state or tell of it, and never wait.

Each finds all its operands before it changes anything.
"""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, MAX_NUMBER, NONE, TEXT, Template
from shogun_rules.compiler import ir
from shogun_rules.compiler.ir import Meter
from shogun_rules.compiler.lowering import format1
from shogun_rules.compiler.lowering.expressions import NOTHING, Expressions, Place
from shogun_rules.compiler.lowering.unit import Probing, arithmetic, number, test
from shogun_rules.compiler.lowering.watching import note_change
from shogun_rules.compiler.program import CAUSE, EVERYONE, PHASE, RESULT, ROUND, WITNESSES
from shogun_rules.syntax.source import Position


class Changes:
    def __init__(self, values: Expressions, function: typed.Function) -> None:
        self.values = values
        self.unit = values.unit
        self.function = function

    def assign(self, node: typed.Assign, asked_at: ir.Point | None) -> None:
        """`asked_at` is the decision whose answer the running piece has taken, if any."""
        unit, values, target = self.unit, self.values, node.target
        if isinstance(target, typed.Read):
            unit.emit(
                ir.Let(target.local, values.of(node.value) if node.declares else values.bounded(node.value))
            )
        elif isinstance(target, typed.Progress):
            unit.emit(ir.SetRegister(ROUND, values.of(node.value)))
            if unit.probing:
                note_change(unit)
            self.wrote()
        else:
            place = values.locate(target)
            old: dict[typed.Expression, ir.Expression] = {target: ir.Load(target.type, place.slot)}
            with values.bound(old):
                value = values.metered(node.value, Meter.STORE)
            if unit.probing and _takes_from_a_stock(node):
                value = unit.keep(value)
                with unit.when(test(Op.GREATER, value, old[target])):
                    unit.emit(ir.NegativeCost(place.slot, arithmetic(Op.SUBTRACT, value, old[target])))
            self._store(node.at, place, value, asked_at if node in unit.origins.lines else None)

    def store_roll(self, node: typed.Roll, site: int, origin: ir.Point | None) -> None:
        """Put the dice where they belong, and tell those who see them there."""
        unit, target = self.unit, node.target
        dice = ir.ReadRegister(node.faces.type, RESULT)
        result = unit.keep(dice if node.count else ir.Operation(target.type, Op.FIRST, (dice,)))
        seers: ir.Expression = number(EVERYONE)
        slot: ir.Expression = NOTHING
        if isinstance(target, typed.Cell):
            place = self.values.locate(target)
            stored = ir.Metered(target.type, result, Meter.STORE) if node.count else result
            self._store(node.at, place, stored, origin, by_chance=True)
            if format1.applies(unit):  # It looked for the cell again, after the change.
                place = self.values.locate(target)
            seers, slot = self._clause(place, target.variable.seers, EVERYONE), place.slot
        else:
            assert isinstance(target, typed.Read)
            unit.emit(ir.Let(target.local, result))
        with unit.when(test(Op.HAS_ITEMS, dice)):
            shown = ir.Metered(dice.type, result, Meter.TELL) if node.count else result
            unit.emit(ir.Tell(number(site), seers, (shown, slot)))

    def _store(
        self,
        at: Position,
        place: Place,
        value: ir.Expression,
        origin: ir.Point | None,
        by_chance: bool = False,
    ) -> None:
        unit, variable = self.unit, place.cell.variable
        if variable.type == INT:
            value = unit.keep(value)
            low = self._clause(place, variable.at_least, -MAX_NUMBER)
            high = self._clause(place, variable.at_most, MAX_NUMBER)
            with unit.when(test(Op.NOT, test(Op.WITHIN, low, value, high))):
                unit.emit(ir.Fail(ir.Failure.OUT_OF_BOUNDS, (place.slot, value, low, high)))
            if variable is unit.rules.score_variable:
                self._tell_of_score(at, place, value)
        if unit.probing:
            value, old = unit.keep(value), ir.Load(variable.type, place.slot)
            # A probe must not read a secret: what a step has read decides whether it can be undone.
            note_change(unit, None if variable.secret else test(Op.NOT_EQUAL, old, value))
        unit.emit(ir.Store(value, place.slot))
        if variable in unit.origins.variables:
            record = arithmetic(Op.ADD, place.slot, number(unit.cell_count(variable)))
            unit.emit(ir.NoteOrigin(record, origin, by_chance))
        self.wrote()

    def wrote(self) -> None:
        if self.unit.probing is Probing.ALL:
            self.unit.emit(ir.Wrote())

    def _clause(self, place: Place, clause: typed.Expression | None, default: int) -> ir.Expression:
        """A clause of a state's declaration, for this cell."""
        if clause is None:
            return number(default)
        names = (index.local for index in place.cell.variable.indexes)
        with self.values.bound(dict(zip(names, place.indexes, strict=True))):
            return self.values.kept(clause)

    def _tell_of_score(self, at: Position, place: Place, score: ir.Expression) -> None:
        unit, old = self.unit, ir.Load(INT, place.slot)
        with unit.when(test(Op.NOT_EQUAL, score, old)):
            site = ir.ReadRegister(INT, CAUSE) if self.function.scores_for_caller else self._score_site(at)
            seers = self._clause(place, place.cell.variable.seers, EVERYONE)
            unit.emit(ir.TellScore(site, seers, place.indexes[0], arithmetic(Op.SUBTRACT, score, old), score))

    def _score_site(self, at: Position) -> ir.Expression:
        return number(self.unit.event("scored", at, Template(())))

    def before_run(self, node: typed.Run) -> None:
        if node.function.scores_for_caller and not self.function.scores_for_caller:
            self.unit.emit(ir.SetRegister(CAUSE, self._score_site(node.at)))

    def move(self, node: typed.Move) -> None:
        values = self.values
        if format1.applies(self.unit) and format1.finds_destination_late(node):
            format1.move_all(values, node)
        else:
            if node.witnesses:
                self.unit.emit(ir.SetRegister(WITNESSES, values.of(node.witnesses)))
            what = values.of(node.what) if node.what else None
            if self.unit.probing:
                what = what and self.unit.keep(what)
                note_change(self.unit, test(Op.HAS_ITEMS, what) if what and what.type.collection else None)
            self.unit.emit(ir.Move(what, values.load(node.source), values.load(node.destination), node.up_to))
            if node.witnesses:
                self.unit.emit(ir.SetRegister(WITNESSES, number(0)))
        self.wrote()

    def announce(self, node: typed.Announce) -> None:
        unit, values = self.unit, self.values
        site = unit.event(
            node.kind, node.at, node.text.template, automatic=node.automatic, reveals=node.reveals
        )
        if unit.probing is Probing.ALL and not node.reveals:
            self._probe_words(node)
        audience = values.of(node.audience)
        shown = tuple([values.metered(value, Meter.TELL) for value in node.text.values])
        unit.emit(ir.Tell(number(site), audience, shown))

    def tell_of_refill(self, node: typed.Draw) -> None:
        """Ahead of a draw that will need one. A game from a save of format 1 keeps the events that it had."""
        unit, values, variable = self.unit, self.values, node.source.variable
        if not (variable.refill and variable.refilled) or format1.applies(unit):
            return
        count, place = values.kept(node.count), values.locate(node.source)
        left = arithmetic(Op.SIZE, ir.Load(variable.type, place.slot, size_only=True))
        indexes = {index.local: given for index, given in zip(variable.indexes, place.indexes, strict=True)}
        with unit.when(test(Op.GREATER, count, left)):
            destination = unit.keep(values.load(node.destination).slot)
            with values.bound(indexes):
                discards = values.load(variable.refill, size_only=True)
                has_any = test(Op.GREATER, arithmetic(Op.SIZE, discards), number(0))
                with unit.when(test(Op.AND, has_any, test(Op.NOT_EQUAL, discards.slot, destination))):
                    self.announce(variable.refilled)
        unit.at(node.at)

    def _probe_words(self, node: typed.Announce) -> None:
        if secrets := tuple(sorted(v.name for v in reads_of(*node.text.values) if v and v.secret)):
            with self.unit.into([]) as setup:
                words = ir.Record(NONE, self.values.all(node.text.values))
            self.unit.emit(ir.Telling(self.values.of(node.audience), secrets, setup, words))

    def enter_phase(self, node: typed.EnterPhase) -> None:
        site = self.unit.event("phase", node.at, Template((node.name,)))
        self.unit.emit(ir.SetRegister(PHASE, ir.Constant(TEXT, node.name)))
        self.unit.emit(ir.Tell(number(site), number(EVERYONE), (ir.ReadRegister(INT, ROUND),)))

    def end(self, node: typed.End) -> None:
        site = self.unit.event("ended", node.at, node.text.template)
        self.unit.events[site] = self.unit.events[site]._replace(reason=node.reason)
        winners = self.values.or_nothing(node.winners)
        self.unit.emit(ir.Finish(site, winners, self.values.shown(node.text)))


def _takes_from_a_stock(node: typed.Assign) -> bool:
    """Whether it is a `-=` on a number with a lower bound, such as money."""
    match node.value:
        case typed.Operation(op=Op.SUBTRACT, operands=(typed.Cell() as cell, _)) if cell is node.target:
            return cell.variable.at_least is not None
    return False
