"""Checks a whole ruleset, one kind of declaration after another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from shogun_rules.cache import collector_paused
from shogun_rules.checker import (
    closures,
    components,
    effects,
    failures,
    library,
    periods,
    ranges,
    refills,
    several,
    sizes,
    state,
    steps,
    typed,
)
from shogun_rules.checker.context import CheckContext, Lazy, Symbol
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.goals import Goals
from shogun_rules.checker.piles.expanding import Piles
from shogun_rules.checker.routines import Routines
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.secrecy import Secrecy
from shogun_rules.checker.shows import shows
from shogun_rules.checker.statements import block
from shogun_rules.checker.types import BOOL, INT
from shogun_rules.checker.usage import changed_parameters, namesakes, unused
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay.builder import MOST_FAULTS
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.overlay.names import Named
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.words import spanned


@collector_paused()
def check(
    ruleset: Ruleset, *, scenarios: bool = False, context: CheckContext | None = None
) -> typed.TypedRuleset:
    """Raise `RulesError` with every fault. A scenario's faults stay with that scenario.

    A caller that gives a new `context` of its own can read there what was learnt, even after a fault.
    """
    checker = _Checker(ruleset, context or CheckContext(ruleset))
    try:
        return checker.check(scenarios)
    except RulesError as error:
        # Where the budget ran out, the errors found until then may be its cause.
        found = dict.fromkeys([*islice(checker.context.faults, MOST_FAULTS), *error.diagnostics])
        raise (error if checker.finished else RulesError(found)) from None


class _Checker:
    def __init__(self, ruleset: Ruleset, context: CheckContext) -> None:
        self.ruleset = ruleset
        self.context = context
        self.context.library = partial(library.call, self.context)
        self.routines = Routines(self.context)
        self.symbols: list[Symbol] = []
        self.finished = False

    def check(self, with_scenarios: bool) -> typed.TypedRuleset:
        context, ruleset = self.context, self.ruleset
        (players,) = ruleset.all(tree.Players)
        self._declare()
        with context.line(players.at):
            components.add_players(context, players)
        self._stop_at_faults()
        self._attach()
        with context.line(players.at):
            context.players.get(players.at)
        for symbol in self.symbols:
            # A private def may serve only hints or drawings. If a rule uses it, its faults count there.
            node = symbol.declaration
            helper = node.private and isinstance(node, tree.Routine) and node.kind == "def"
            with (context.optional_part if helper else context.line)(node.at):
                self._define(symbol)
                if helper and not context.in_last_layer(node.at):
                    context.optional_defs.add(symbol.meaning.get(node.at))
        main = self._main()
        self._refills()
        several.add_restarts(context)
        periods.add_resets(context)
        piles = Piles(context)
        piles.expand(context.functions)
        goals = Goals(context)
        standing = self._standing()
        invariants = self._invariants()
        pools = state.pools(context)
        drawings = shows(context)
        self._descriptions()
        self._unattached()
        effects.spread_among_rules(context, goals.score_variable)
        secrecy = Secrecy(context)
        secrecy.check_skips()
        secrecy.check_rolls()
        sizes.check_state(context, self.symbols)
        sizes.check_actions(context)
        doubts = failures.report(
            context, [*invariants, *drawings, *context.descriptions, *context.state_clauses]
        )
        reused = namesakes(context, self.symbols)
        self._stop_at_faults(reused + changed_parameters(context))

        declared = [s.meaning.get(ruleset.at) for s in self.symbols if isinstance(s.declaration, tree.State)]
        variables = [*declared, *context.implicit_state.values()]
        warnings = [
            *ruleset.warnings,
            *reused,
            *doubts,
            *piles.warnings(),
            *ranges.widen(context, variables, pools),
            *unused(context, self.symbols),
        ]
        counts = players.counts
        scenarios = (
            [self._scenario(node, counts) for node in ruleset.all(tree.Scenario)] if with_scenarios else []
        )
        piles.expand([*context.functions, *(s.function for s in scenarios if s.function)])
        return typed.TypedRuleset(
            ruleset=ruleset,
            player_counts=counts,
            player_table=context.player.table,
            players=context.players.get(players.at),
            goal=goals.goal,
            tables={name: info.table for name, info in context.tables.items()},
            constants=self._statics(tree.Const),
            subsets=self._statics(tree.Subset),
            graphs=self._statics(tree.Graph),
            statics=context.statics,
            variables=variables,
            functions=context.functions,
            main=main,
            score=goals.score,
            score_variable=goals.score_variable,
            standing=standing,
            families=list(context.families.values()),
            invariants=invariants,
            pools=pools,
            shows=drawings,
            descriptions=context.descriptions,
            scenarios=scenarios,
            warnings=warnings,
        )

    def _stop_at_faults(self, likely_causes: Iterable[Diagnostic] = ()) -> None:
        if self.context.faults:
            self.finished = True
            order = {file.path: index for index, file in enumerate(self.context.files.values())}
            faults = sorted(self.context.faults, key=lambda d: (order[d.path], d.line, d.column))
            raise RulesError([*faults[:MOST_FAULTS], *self.ruleset.warnings, *likely_causes])

    def _statics(self, kind: type[tree.Declaration]) -> dict[str, typed.Static]:
        found = [symbol for symbol in self.symbols if isinstance(symbol.declaration, kind)]
        return {symbol.name: symbol.meaning.get(symbol.declaration.at) for symbol in found}

    def _declare(self) -> None:
        context = self.context
        checks: dict[type, Callable[[Symbol], object]] = {
            tree.Const: partial(components.constant, context),
            tree.Table: lambda symbol: context.tables[symbol.name],
            tree.Subset: partial(components.subset, context),
            tree.Graph: partial(components.graph, context),
            tree.State: partial(state.declare, context),
            tree.Routine: self.routines.declare,
        }
        names = self.ruleset.names
        for node in self.ruleset.declarations:
            if not isinstance(node, Named):
                continue
            symbol = Symbol(names.compiled(node), node, names.home(node), kind_of(node) == "fixture")
            context.symbols[id(node)] = symbol
            self.symbols.append(symbol)
            symbol.meaning = Lazy(context, node.name.text, node.at, partial(checks[type(node)], symbol))
            if isinstance(node, tree.Table):
                components.add_table(context, symbol.name, node)

    def _attach(self) -> None:
        for node in self.ruleset.declarations:
            if isinstance(node, tree.Hook | tree.Adjust | tree.Its):
                with self.context.line(node.at):
                    self.routines.attach(node)
            elif isinstance(node, tree.Hint):
                self.context.hints[tuple(part.text for part in node.target)] = node
        for symbol in self.symbols:
            # Being hooked on does not make a rule run.
            symbol.used = (
                isinstance(symbol.declaration, tree.Const) and symbol.name in self.ruleset.sizing_constants
            )

    def _define(self, symbol: Symbol) -> None:
        node = symbol.declaration
        if isinstance(node, tree.Routine) and node.kind == "fixture":
            return
        meaning = symbol.meaning.get(node.at)
        if isinstance(node, tree.Table):
            for column in meaning.columns.values():
                with self.context.line(node.at):
                    column.get(node.at)
            meaning.table.columns = {name: column.get(node.at) for name, column in meaning.columns.items()}
        elif isinstance(node, tree.State):
            state.define(self.context, meaning, node)
        elif isinstance(node, tree.Routine) and node.kind != "def":
            self.routines.define(meaning, node)

    def _refills(self) -> None:
        rules = {}
        for symbol in self.symbols:
            if isinstance(node := symbol.declaration, tree.State) and node.refilled_from:
                with self.context.line(node.at):
                    variable = symbol.meaning.get(node.at)
                    if variable.refilled and (rule := self.routines.refill(variable)):
                        rules[variable] = rule
        refills.run_in_draws(self.context, rules)

    def _main(self) -> typed.Function:
        context = self.context
        written: dict[str, tree.Schedule] = {node.part: node for node in self.ruleset.all(tree.Schedule)}
        if "round" not in written:
            context.report(self.ruleset.at, "the game needs a line that lists its phases, as in 'round play'")
        for part in ("setup", "round"):
            context.schedules[part] = self.routines.schedule(part, written.get(part))
        setup, round_ = context.schedules.values()
        rounds = typed.While(
            round_.at, typed.Literal(round_.at, BOOL, True), (typed.Run(round_.at, round_, ()),)
        )
        main = typed.Function("the game", self.ruleset.at, "rule", (), None)
        main.body = (typed.Run(self.ruleset.at, setup, ()), rounds)
        main.effects = {"end"}
        context.functions.append(main)
        return main

    def _standing(self) -> typed.Function | None:
        if hint := self.context.hints.pop(("standing",), None):
            with self.context.optional_part(hint.at):
                if len(hint.parameters or ()) != 1:
                    raise SourceError(hint.at, "this rates one player: 'hint standing(p) = ...'")
                assert hint.parameters
                scope = Scope(self.context)
                player = scope.declare(hint.parameters[0], self.context.player)
                body = (typed.Return(hint.at, Expressions(scope).as_type(hint.value, INT)),)
                failures.raise_any(self.context, hint.at, *body)
                return closures.of_lines(self.context, "the standing", hint.at, [player], INT, body).function
        return None

    def _invariants(self) -> list[typed.Invariant]:
        found = []
        for node in self.ruleset.all(tree.Invariant):
            with self.context.line(node.at):
                condition = Expressions(Scope(self.context)).as_type(node.condition, BOOL)
                found.append(typed.Invariant(node.at, node.name.text, condition))
        return found

    def _descriptions(self) -> None:
        """Check the descriptions of declarations that have no scope of their own."""
        checker = Expressions(Scope(self.context))
        for node in self.ruleset.declarations:
            if isinstance(
                node, tree.Const | tree.Table | tree.Subset | tree.Graph | tree.Pool | tree.Invariant
            ):
                checker.described(node.description, type(node).__name__.lower(), node.name.text)
            elif isinstance(node, tree.Ruling | tree.Players | tree.Score | tree.Goal | tree.Schedule):
                checker.described(node.description)
            if isinstance(node, tree.Table):
                for row in node.rows:
                    checker.described(row.description, "row", f"{node.name.text}.{row.name.text}")

    def _unattached(self) -> None:
        """Hooks and hints that name an option which does not exist."""
        context = self.context
        known = [".".join(path) for path in context.option_paths]
        for path, hooks in context.hooks.items():
            if path not in context.option_paths:
                with context.line(hooks[0].at):
                    name = tree.Name(hooks[0].target[0].at, ".".join(path))
                    raise context.unknown(name, "rule or option", known + context.names(tree.Routine))
        for path, hint in context.hints.items():
            if len(path) != 2 or path not in context.option_paths:
                with context.optional_part(hint.at):
                    name = tree.Name(hint.target[0].at, ".".join(path))
                    raise context.unknown(
                        name, "action", [name for name in known if "." in name] + ["standing"]
                    )

    def _player_counts_at(self, at: Position) -> Sequence[int] | None:
        """The player counts that held where this is written, if a later variant has replaced them."""
        layer_of = self.context.layers.of
        for change in self.ruleset.changes:
            if isinstance(change.before, tree.Players) and layer_of(change.at) > layer_of(at):
                return change.before.counts
        return None

    def _scenario(self, node: tree.Scenario, counts: Sequence[int]) -> typed.Scenario:
        context = self.context
        sections = [line for line in node.body if isinstance(line, tree.Section) and line.players is not None]
        written_for = self._player_counts_at(node.at) or counts
        usual = next((count for count in written_for if count in counts), counts[0])
        players = sections[0].players or 0 if sections else usual
        function = typed.Function(
            node.name.text, node.at, "fixture", (), None, for_scenarios=True, effects={"step"}
        )
        if players in written_for and players not in counts:
            function.body = (steps.never_applies(sections[0].at),)
            return typed.Scenario(node.name.text, node.at, counts[0], function, ())
        with context.collecting() as faults:
            if players not in counts:
                context.report(sections[0].at, f"this game is for {spanned(counts)} players")
            function.body = (
                *block(Scope(context, "scenario", for_scenarios=True), node.body),
                steps.settle(node.at),
            )
        return typed.Scenario(node.name.text, node.at, players, None if faults else function, tuple(faults))
