"""Lowers a whole ruleset: its routines, and the formulas in its other declarations."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, MAX_NUMBER, NONE, TEXT, Template, list_of
from shogun_rules.compiler import ir, program
from shogun_rules.compiler.lowering.expressions import Expressions
from shogun_rules.compiler.lowering.liveness import set_live_locals
from shogun_rules.compiler.lowering.pools import evident_pools, tracking
from shogun_rules.compiler.lowering.routines import Routine, declare
from shogun_rules.compiler.lowering.unit import Probing, Unit, number, read, strides
from shogun_rules.compiler.program import DEPTH_LOCAL, FunctionId, Line, Program
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position


def lower(rules: typed.TypedRuleset, probing: Probing = Probing.NONE) -> ir.Module:
    return _Declarations(Unit(rules, probing)).lower()


class _Declarations:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.rules = unit.rules
        self.values = Expressions(unit)
        self._tracking = tracking(unit.rules)

    def lower(self) -> ir.Module:
        rules, unit, ruleset = self.rules, self.unit, self.rules.ruleset
        unit.at(ruleset.at)
        for function in unit.calls.functions:
            declare(unit, function)
        for function in unit.calls.functions:
            Routine(self.values, function).lower()
        unit.rule = ""
        variables = tuple(map(self._variable, rules.variables))
        invariants = tuple(map(self._invariant, rules.invariants))
        pools = [*(pool.holders for pool in rules.pools), *evident_pools(rules)]
        shows = tuple(map(self._show, rules.shows))
        descriptions, description_values = self._descriptions()
        statics = self._statics()
        set_live_locals(unit.points, unit.functions)
        chance = program.Point("chance", Line(ruleset.at, "chance"), (), None, None, 0, None, None)
        facts = Program(
            code=b"",
            name=ruleset.name,
            title=ruleset.title,
            variants=tuple(header.name.text for header in ruleset.variants),
            player_counts=rules.player_counts,
            player_table=rules.player_table,
            players=unit.statics[rules.players],
            plays_for_score=rules.goal.for_score,
            goal=rules.goal,
            slot_count=unit.slot_count,
            static_count=len(unit.statics),
            main=unit.entries[rules.main].number,
            score=self._id(rules.score),
            score_name=next((score.name.text for score in ruleset.all(tree.Score)), "score"),
            standing=self._id(rules.standing),
            description_values=description_values,
            runs_deep=bool(unit.calls.counts_depth),
            lines=tuple(unit.lines),
            points=(chance, *map(self._point, unit.points)),
            variables=variables,
            families=tuple(unit.families.values()),
            events=tuple(unit.events),
            templates=tuple(unit.templates),
            tables={
                name: program.TableInfo(t.rows, self._named(t.columns)) for name, t in rules.tables.items()
            },
            constants=self._named(rules.constants),
            subsets=self._named(rules.subsets),
            graphs=self._named(rules.graphs),
            invariants=invariants,
            pools=tuple(
                program.PoolInfo(p.name, p.at, tuple(v.name for v in p.holders)) for p in rules.pools
            ),
            pool_of={v.name: index for index, holders in enumerate(pools) for v in holders},
            shows=shows,
            descriptions=descriptions,
            scenarios=tuple(
                program.ScenarioInfo(s.name, s.at, s.players, self._id(s.function), s.faults)
                for s in rules.scenarios
            ),
            steps=tuple(unit.steps),
            branches=tuple(unit.branches),
        )
        return ir.Module(facts, unit.functions, unit.points, statics)

    def _id(self, function: typed.Function | None) -> FunctionId | None:
        return self.unit.callables[function].id if function else None

    def _point(self, point: ir.Point) -> program.Point:
        names = tuple(
            (v.name if v.name == DEPTH_LOCAL else f"{v.name} {v.at.line}:{v.at.column}", v.type)
            for v in point.live
        )
        return program.Point(
            point.key,
            point.line,
            names,
            point.piece.id,
            point.decision,
            point.start,
            point.resumes,
            point.chance_site,
        )

    def _named(self, statics: dict[str, typed.Static]) -> dict[str, program.StaticInfo]:
        return {name: program.StaticInfo(self.unit.statics[s], s.value.type) for name, s in statics.items()}

    def _statics(self) -> ir.Block:
        unit = self.unit
        with unit.into([]) as block:
            for static in self.rules.statics:
                unit.at(static.at)
                unit.emit(ir.Define(unit.static(static), self.values.bounded(static.value)))
        return block

    def _formula(
        self, at: Position, parameters: tuple[typed.Local, ...], value: typed.Expression
    ) -> FunctionId:
        unit = self.unit
        unit.at(at)
        with unit.function(parameters) as function:
            # The engine asks for some of these for every cell, or every item.
            if (steps := unit.costs.steps(value)) > _LIGHT_FORMULA:
                unit.emit(ir.Charge(number(steps)))
            unit.emit(ir.Return(self.values.of(value)))
        return function.id

    def _invariant(self, node: typed.Invariant) -> program.InvariantInfo:
        function = self._formula(node.at, (), node.condition)
        return program.InvariantInfo(node.name, node.at, function, _state_read(node.condition))

    def _variable(self, variable: typed.Variable) -> program.VariableInfo:
        unit, at, pile = self.unit, variable.at, variable.pile
        indexes = tuple(index.local for index in variable.indexes)

        def formula(value: typed.Expression | None) -> FunctionId | None:
            return self._formula(at, indexes, value) if value else None

        def listed(*values: typed.Expression) -> typed.Expression:
            return typed.Operation(at, list_of(values[0].type if values else INT), Op.LIST, values)

        low = variable.at_least or typed.Literal(at, INT, -MAX_NUMBER)
        high = variable.at_most or typed.Literal(at, INT, MAX_NUMBER)
        seers_read = reads_of(*filter(None, [variable.seers, variable.size_seers]))
        is_number = variable.type == INT
        has_bounds = is_number and (variable.at_least or variable.at_most)
        return program.VariableInfo(
            name=variable.name,
            at=at,
            type=variable.type,
            first_slot=unit.first_slots[variable],
            index_tables=tuple(local.type.table for local in indexes),
            strides=strides(unit.extents(variable)),
            cell_count=unit.cell_count(variable),
            secret=variable.secret,
            fixed_seers=not seers_read,
            seers_read=tuple(sorted(read.name for read in seers_read if read)),
            origins=unit.cell_count(variable) if variable in unit.origins.variables else None,
            members=self._formula(at, (), listed(*(index.items for index in variable.indexes))),
            initial=formula(variable.initial),
            seers=formula(variable.seers),
            size_seers=None if _is_nobody(variable.size_seers) else formula(variable.size_seers),
            bounds=formula(listed(low, high)) if has_bounds else None,
            only=self._formula(at, (*indexes, variable.only[0]), variable.only[1]) if variable.only else None,
            required=None if is_number else formula(variable.at_least),
            refill=formula(variable.refill and typed.Operation(at, INT, Op.SLOT, (variable.refill,))),
            clause_reads=_state_read(low, high, variable.only and variable.only[1]),
            tracking=self._tracking[variable],
            pile=program.PileInfo(pile.order.name, pile.known.name if pile.known else None) if pile else None,
            implicit=variable.implicit,
        )

    def _show(self, show: typed.Show) -> program.ShowInfo:
        unit = self.unit
        unit.at(show.at)
        with unit.function() as function:
            shapes = unit.emit(ir.StartCollecting(unit.temporary(list_of(NONE)))).collector
            with self.values.loops(show.loops, show.values, breaks=False):
                unit.emit(ir.Collect(shapes, self.values.record(show.values)))
            unit.emit(ir.Return(read(shapes)))
        types = tuple(value.type for value in show.values)
        return program.ShowInfo(show.name, show.at, function.id, show.shape, show.keys, types)

    def _descriptions(self) -> tuple[tuple[program.DescriptionInfo, ...], FunctionId]:
        """Outside a game, a description shows its constants, and a word for whatever else it mentions."""
        unit, infos = self.unit, []
        records: list[ir.Expression] = []
        with unit.function() as function:
            for description in self.rules.descriptions:
                template, values = description.text.template, list(description.text.values)
                for place, value in enumerate(values):
                    if reads_of(value) or _has_free_locals(value):
                        word = template.keys[place].replace("_", " ")
                        values[place] = typed.Literal(value.at, TEXT, f"‹{word}›")
                if values:
                    unit.at(description.at)
                records.append(unit.keep(self.values.record(tuple(values))) if values else _NO_VALUES)
                shown = Template(template.parts, template.keys, tuple(value.type for value in values))
                infos.append(program.DescriptionInfo(description.at, description.subject, shown))
            unit.emit(ir.Return(ir.Record(NONE, tuple(records))))
        return tuple(infos), function.id


_LIGHT_FORMULA = 10
_NO_VALUES = ir.Record(NONE, ())


def _state_read(*values: typed.Expression | None) -> tuple[str, ...]:
    return tuple(sorted(variable.name for variable in reads_of(*filter(None, values)) if variable))


def _is_nobody(mask: typed.Expression | None) -> bool:
    return isinstance(mask, typed.Literal) and mask.value == 0


def _has_free_locals(value: typed.Expression) -> bool:
    nodes = list(typed.walk(value))
    own = {node.local for node in nodes if isinstance(node, typed.Loop)}
    return any(isinstance(node, typed.Read) and node.local not in own for node in nodes)
