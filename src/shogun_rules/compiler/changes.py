"""The statements that change state or tell of it, and never wait."""

from __future__ import annotations

import ast

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, MAX_NUMBER, Template
from shogun_rules.compiler.expressions import Values
from shogun_rules.compiler.program import EVERYONE
from shogun_rules.compiler.writer import Piece
from shogun_rules.syntax.source import Position


class Changes:
    def __init__(self, values: Values, function: typed.Function) -> None:
        self.values = values
        self.unit = values.unit
        self.w = values.w
        self.function = function

    def assign(self, node: typed.Assign) -> None:
        value = self.values.of(node.value)
        grows = node.value.type == INT and not isinstance(node.value, typed.Literal | typed.Cell)
        if grows and not node.declares and isinstance(node.target, typed.Read):
            value = self.w.keep(value)
            self.w.write("if not low <= x <= high: bounded(x)", x=value, low=-MAX_NUMBER, high=MAX_NUMBER)
        if self.unit.probes and (stock := _stock_taken_from(node)):
            value = self.w.keep(value)
            self.w.write("if x > s[slot]: gained(slot, x - s[slot])", x=value, slot=self.values.slot(stock))
        self.store(node.at, node.target, value, origin="f" if node in self.unit.remade.lines else None)

    def store(self, at: Position, target: typed.Target, value: ast.expr, origin: Piece) -> None:
        """`origin` is the frame of the choice or roll that made the value, if one did."""
        w, unit = self.w, self.unit
        if isinstance(target, typed.Read):
            w.write("x = value", x=unit.name_of(target.local), value=value)
            return
        if isinstance(target, typed.Progress):
            w.write("s[ROUND] = value", value=value)
            self.wrote()
            return
        variable = target.variable
        if variable.type != INT and variable not in unit.origins:
            w.write("s[slot] = value", slot=self.values.slot(target), value=value)
        else:
            value, slot = w.keep(value), w.keep(self.values.slot(target))
            if variable.type == INT:
                self._check_bounds(target, slot, value)
            if variable is unit.rules.score_variable:
                self._tell_of_score(at, target, slot, value)
            w.write("s[slot] = value", slot=slot, value=value)
            if variable in unit.origins:
                record = (
                    "s[TICKET] += 1; s[slot + n] = (s[CHOOSER], s[TICKET], origin)"
                    if origin
                    else "s[slot + n] = None"
                )
                w.write(record, slot=slot, n=unit.origins[variable], origin=origin)
        self.wrote()

    def wrote(self) -> None:
        if self.unit.probes:
            self.w.write("wrote(s)")

    def _about(self, cell: typed.Cell, clause: typed.Expression | None, default: int) -> ast.expr:
        """A clause of a state's declaration, for this cell."""
        if clause is None or isinstance(clause, typed.Literal):
            return self.values.of(clause) if clause else self.w.constant(default)
        pairs = zip(cell.variable.indexes, cell.indexes, strict=True)
        with self.values.bound({index.local: self.values.kept(given) for index, given in pairs}):
            return self.values.kept(clause)

    def seers(self, target: typed.Target) -> ast.expr:
        if isinstance(target, typed.Cell):
            return self._about(target, target.variable.seers, EVERYONE)
        return self.w.constant(EVERYONE)

    def _check_bounds(self, cell: typed.Cell, slot: ast.expr, value: ast.expr) -> None:
        low = self._about(cell, cell.variable.at_least, -MAX_NUMBER)
        high = self._about(cell, cell.variable.at_most, MAX_NUMBER)
        self.w.write(
            "if not low <= x <= high: out_of_bounds(slot, x, low, high)",
            x=value,
            slot=slot,
            low=low,
            high=high,
        )

    def _tell_of_score(self, at: Position, cell: typed.Cell, slot: ast.expr, value: ast.expr) -> None:
        w = self.w
        with w.block("if x != s[slot]", x=value, slot=slot):
            w.write(
                "s[LOG].append((site, seers, player, x - s[slot], x))",
                site=w.expression("s[CAUSE]") if self.function.scores_for_caller else self._score_site(at),
                seers=self.seers(cell),
                player=self.values.of(cell.indexes[0]),
                x=value,
                slot=slot,
            )

    def _score_site(self, at: Position) -> int:
        return self.unit.event("scored", at, Template(()))

    def before_run(self, node: typed.Run) -> None:
        if node.function.scores_for_caller and not self.function.scores_for_caller:
            self.w.write("s[CAUSE] = site", site=self._score_site(node.at))

    def move(self, node: typed.Move) -> None:
        w, what = self.w, node.what
        source, destination = self.values.slot(node.source), self.values.slot(node.destination)
        between_bags = node.source.type.collection and node.destination.type.collection
        if what is None and between_bags:
            pattern = "if s[a]: x = s[a]; s[a] = (); s[b] = bag_plus(s[b], x)"
            w.write(pattern, a=w.keep(source), b=destination, x=w.fresh())
        elif what is None:
            w.write("move(s, held(s, a), a, b)", a=w.keep(source), b=destination)
        elif between_bags and not (what.type.collection or node.up_to):
            w.write("move_one(s, item, a, b)", item=self.values.of(what), a=source, b=destination)
        else:
            items = self.values.of(what) if what.type.collection else self.values.all((what,))
            w.write("move(s, items, a, b, up_to)", items=items, a=source, b=destination, up_to=node.up_to)
        self.wrote()

    def announce(self, node: typed.Announce) -> None:
        site = self.unit.event(node.kind, node.at, node.text.template, automatic=False, reveals=node.reveals)
        if self.unit.probes and not node.reveals:
            self._probe_words(node)
        entry: list[Piece] = [site, *map(self.values.of, (node.audience, *node.text.values))]
        self.w.write("s[LOG].append(entry)", entry=self.w.tuple_of(entry))

    def _probe_words(self, node: typed.Announce) -> None:
        w = self.w
        if secrets := tuple(sorted(v.name for v in reads_of(*node.text.values) if v and v.secret)):
            words = w.define(w.fresh("words"), ["s"])
            with w.into(words.body):
                w.write("return values", values=self.values.all(node.text.values))
            w.out.append(words)
            audience = self.values.of(node.audience)
            w.write(
                "telling(s, to, secrets, words)", to=audience, secrets=w.constant(secrets), words=words.name
            )

    def enter_phase(self, node: typed.EnterPhase) -> None:
        site, name = self.unit.event("phase", node.at, Template((node.name,))), self.w.constant(node.name)
        self.w.write("s[PHASE] = name; s[LOG].append((site, EVERYONE, s[ROUND]))", site=site, name=name)

    def end(self, node: typed.End) -> None:
        site = self.unit.event("ended", node.at, node.text.template)
        winners = self.values.if_given(node.winners)
        call = self.w.call(
            "finish", "s", site, self.w.constant(node.reason), winners, self.values.all(node.text.values)
        )
        self.w.write("return call", call=call)


def _stock_taken_from(node: typed.Assign) -> typed.Cell | None:
    """The target of a `-=`, if it is a number with a lower bound, such as money."""
    match node.value:
        case typed.Operation(op=Op.SUBTRACT, operands=(typed.Cell() as cell, _)) if cell is node.target:
            return cell if cell.variable.at_least else None
    return None
