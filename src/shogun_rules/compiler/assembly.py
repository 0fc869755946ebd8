"""Puts a whole program together."""

from __future__ import annotations

import ast
import marshal
import math

from shogun_rules.cache import collector_paused
from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, MAX_NUMBER, TEXT, Template
from shogun_rules.compiler import program
from shogun_rules.compiler.expressions import Values
from shogun_rules.compiler.pools import evident_pools
from shogun_rules.compiler.program import CODE_FILE, Line, Point, Program
from shogun_rules.compiler.routines import RoutineWriter, waits
from shogun_rules.compiler.splicing import splice
from shogun_rules.compiler.unit import Unit, strides
from shogun_rules.errors import RulesError
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position


@collector_paused()
def compile_rules(rules: typed.TypedRuleset, *, probes: bool = False) -> Program:
    """With `probes`, the code also calls `ran`, `wrote`, `telling` and `gained`, for the validation."""
    assembler = _Assembler(rules, probes)
    try:
        return assembler.assemble()
    except (RecursionError, SyntaxError) as error:  # Python's own limits on nesting.
        lines = list(assembler.w.lines)
        at = lines[(getattr(error, "lineno", None) or assembler.w.line_number) - 1].at
        raise RulesError(
            [rules.ruleset.bundle.diagnostic(at, "this is nested too deeply; split it up")]
        ) from None


class _Assembler:
    def __init__(self, rules: typed.TypedRuleset, probes: bool) -> None:
        self.rules = rules
        self.unit = Unit(rules, probes)
        self.w = self.unit.w
        self.values = Values(self.unit)

    def assemble(self) -> Program:
        rules, unit, ruleset = self.rules, self.unit, self.rules.ruleset
        start = self.w.at(ruleset.at)
        entries = {
            f: unit.labels.new(f"start of {f.name}", f.at, f.parameters) for f in rules.functions if waits(f)
        }
        for function, entry in entries.items():
            entry.live.update(function.parameters)
        for function in [*rules.functions, *(s.function for s in rules.scenarios if s.function)]:
            RoutineWriter(self.values, function, entries).write()
        self.w.rule = ""
        variables = tuple(map(self._variable, rules.variables))
        invariants = tuple(
            program.InvariantInfo(
                node.name,
                node.at,
                self._formula(node.at, (), node.condition) or "",
                _state_read(node.condition),
            )
            for node in rules.invariants
        )
        pools = [*(set(pool.holders) for pool in rules.pools), *evident_pools(rules)]
        shows = tuple(map(self._show, rules.shows))
        descriptions = self._descriptions()
        self._statics()
        points = (Point("chance", Line(start.at, "chance"), (), None), *unit.labels.finish())
        splice(unit.pieces, {point for point in unit.pieces if points[point].decision is None})
        with self.w.into([]) as memos:
            for memo in unit.memos.values():
                self.w.write("memo = {}", memo=memo)
        module = ast.Module([*memos, *unit.definitions, *self.w.out], [])
        return Program(
            code=marshal.dumps(compile(module, CODE_FILE, "exec")),
            name=ruleset.name,
            title=ruleset.title,
            variants=tuple(header.name.text for header in ruleset.variants),
            player_counts=rules.player_counts,
            player_table=rules.player_table,
            players=unit.name_of(rules.players),
            plays_for_score=rules.plays_for_score,
            slot_count=unit.slot_count,
            main=entries[rules.main].point,
            score=unit.name_of(rules.score) if rules.score else None,
            score_name=next((score.name.text for score in ruleset.all(tree.Score)), "score"),
            standing=unit.name_of(rules.standing) if rules.standing else None,
            lines=tuple(self.w.lines),
            points=points,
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
            pool_of={v.name: number for number, holders in enumerate(pools) for v in holders},
            shows=shows,
            descriptions=descriptions,
            scenarios=tuple(
                program.ScenarioInfo(
                    s.name, s.at, s.players, unit.name_of(s.function) if s.function else None, s.faults
                )
                for s in rules.scenarios
            ),
            steps=tuple(unit.steps),
            branches=tuple(unit.branches),
        )

    def _named(self, statics: dict[str, typed.Static]) -> dict[str, program.StaticInfo]:
        return {name: program.StaticInfo(self.unit.name_of(s), s.value.type) for name, s in statics.items()}

    def _statics(self) -> None:
        for static in self.rules.statics:
            self.w.at(static.at)
            name = self.unit.name_of(static)
            value = self.values.of(static.value)
            self.w.write(
                "x = bounded(value)" if _may_grow(static.value) else "x = value", x=name, value=value
            )
            if static.distinct:
                self.w.write("members = frozenset(x)", members=f"{name}_set", x=name)

    def _formula(
        self, at: Position, parameters: tuple[typed.Local, ...], value: typed.Expression | None
    ) -> str | None:
        if value is None:
            return None
        name = self.w.fresh("formula")
        self.w.at(at)
        with self.unit.function(name, map(self.unit.name_of, parameters)):
            self.w.write("return value", value=self.values.of(value))
        return name

    def _variable(self, variable: typed.Variable) -> program.VariableInfo:
        at, extents = variable.at, self.unit.extents(variable)
        indexes = tuple(index.local for index in variable.indexes)

        def formula(value: typed.Expression | None) -> str | None:
            return self._formula(at, indexes, value)

        def listed(*values: typed.Expression) -> typed.Expression:
            return typed.Operation(at, INT, Op.LIST, values)

        low = variable.at_least or typed.Literal(at, INT, -MAX_NUMBER)
        high = variable.at_most or typed.Literal(at, INT, MAX_NUMBER)
        is_number = variable.type == INT
        return program.VariableInfo(
            name=variable.name,
            at=at,
            type=variable.type,
            first_slot=self.unit.first_slots[variable],
            index_tables=tuple(local.type.table for local in indexes),
            strides=strides(extents),
            cell_count=math.prod(extents),
            secret=variable.secret,
            fixed_seers=not reads_of(*filter(None, [variable.seers, variable.size_seers])),
            origins=self.unit.origins.get(variable),
            members=self._formula(at, (), listed(*(index.items for index in variable.indexes))) or "",
            initial=formula(variable.initial),
            seers=formula(variable.seers),
            size_seers=None if _is_nobody(variable.size_seers) else formula(variable.size_seers),
            bounds=formula(listed(low, high))
            if is_number and (variable.at_least or variable.at_most)
            else None,
            only=self._formula(at, (*indexes, variable.only[0]), variable.only[1]) if variable.only else None,
            required=None if is_number else formula(variable.at_least),
            refill=formula(variable.refill and typed.Operation(at, INT, Op.SLOT, (variable.refill,))),
            clause_reads=_state_read(low, high, variable.only and variable.only[1]),
        )

    def _show(self, show: typed.Show) -> program.ShowInfo:
        name = self.w.fresh("show")
        self.w.at(show.at)
        with self.unit.function(name, ()):
            self.w.write("shapes = []")
            with self.values.loops(show.loops, show.values, breaks=False):
                self.w.write("shapes.append(values)", values=self.values.all(show.values))
            self.w.write("return shapes")
        return program.ShowInfo(
            show.name, show.at, name, show.shape, show.keys, tuple(v.type for v in show.values)
        )

    def _descriptions(self) -> tuple[program.DescriptionInfo, ...]:
        """Outside a game, a description shows its constants, and a word for whatever else it mentions."""
        infos = []
        with self.unit.function("descriptions", ()):
            self.w.write("known = {}")
            for index, description in enumerate(self.rules.descriptions):
                template, values = description.text.template, list(description.text.values)
                for place, value in enumerate(values):
                    if reads_of(value) or _has_free_locals(value):
                        values[place] = typed.Literal(
                            value.at, TEXT, f"‹{template.keys[place].replace('_', ' ')}›"
                        )
                if values:
                    self.w.at(description.at)
                    self.w.write("known[index] = values", index=index, values=self.values.all(tuple(values)))
                shown = Template(template.parts, template.keys, tuple(value.type for value in values))
                infos.append(program.DescriptionInfo(description.at, description.subject, shown))
            self.w.write("return known")
        return tuple(infos)


def _state_read(*values: typed.Expression | None) -> tuple[str, ...]:
    return tuple(sorted(variable.name for variable in reads_of(*filter(None, values)) if variable))


def _is_nobody(mask: typed.Expression | None) -> bool:
    return isinstance(mask, typed.Literal) and mask.value == 0


def _may_grow(value: typed.Expression) -> bool:
    return value.type == INT and isinstance(value, typed.Operation) and value.op in (Op.ADD, Op.SUBTRACT)


def _has_free_locals(value: typed.Expression) -> bool:
    nodes = list(typed.walk(value))
    own = {node.local for node in nodes if isinstance(node, typed.Loop)}
    return any(isinstance(node, typed.Read) and node.local not in own for node in nodes)
