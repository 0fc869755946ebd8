"""The score, and what the players aim at: alone, in teams or all together."""

from __future__ import annotations

from shogun_rules.checker import closures, names, typed
from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.checker.conversions import convert, in_words, number, read
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Reduction
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import INT, Goal, Type, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position, SourceError


class Goals:
    """Made once every rule has its lines, since teams and a declared total change what `end` does."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self.goal = Goal()
        self.score: typed.Function | None = None
        self.score_variable: typed.Variable | None = None
        """Set if the score is just a player's own cell of state, whose changes are then told."""
        self._team: closures.Closure | None = None
        goals = context.ruleset.all(tree.Goal)
        for goal in goals:
            with context.line(goal.at):
                self._read_goal(goal)
        for score in context.ruleset.all(tree.Score):
            with context.line(score.at):
                self._read_score(score)
        for goal in goals:
            with context.line(goal.at):
                self._change_endings(goal)

    def _read_goal(self, node: tree.Goal) -> None:
        context = self._context
        total = node.total.value if node.total else None
        self.goal = Goal(
            node.aim == "score", "together" if node.together else "teams" if node.teams else "alone", total
        )
        scope = Scope(context)
        player = tree.Name(node.at, "the player")
        local, team = scope.declare(player, context.player), number(0, node.at)
        if name := node.teams:
            is_column = name.text in context.tables[context.player.table].columns
            written = (
                tree.Member(name.at, player, name) if is_column else _of(self._symbol(name), name, player)
            )
            team = Expressions(scope).value(written)
            if team.type.collection or team.type.optional or team.type.kind == "text":
                raise SourceError(
                    name.at, f"a team is a row, a number, or true or false; not {in_words(team.type)}"
                )
        if self.goal.sides != "alone":
            self._team = closures.of_value(context, "the team", [local], team)

    def _symbol(self, name: tree.Name) -> Symbol:
        symbol = self._context.find(name)
        if symbol is None or not isinstance(symbol.declaration, tree.State | tree.Routine):
            raise self._context.unknown(name, "state or def", self._context.names(tree.State, tree.Routine))
        return symbol

    def _read_score(self, node: tree.Score) -> None:
        context, at, name, team = self._context, node.at, node.name, self._team
        symbol, scope, holder = self._symbol(name), Scope(context), tree.Name(name.at, "the player")
        player = scope.declare(holder, context.player)
        is_shared = self.goal.sides == "together" and symbol.has_value
        team_type = team.function.result if team and self.goal.sides == "teams" else None
        if team and team_type and team_type != context.player and _takes(symbol, at) == team_type:
            own_team = scope.declare(holder, team_type)
            of_team = Expressions(scope).as_type(_of(symbol, name, holder), INT)
            value = closures.of_value(context, name.text, [own_team], of_team).call(
                at, team.call(at, read(player, at))
            )
        else:
            value = Expressions(scope).as_type(name if is_shared else _of(symbol, name, holder), INT)
            if team and not is_shared:
                supplied = {"team": team, "score": closures.of_value(context, name.text, [player], value)}
                value = context.library(
                    "team_score", at, INT, read(player, at), self._seated(at), supplied=supplied
                )
        self.score = closures.of_lines(
            context, "the score", at, [player], INT, (typed.Return(at, value),)
        ).function
        if isinstance(symbol.declaration, tree.State) and not team:
            self.score_variable = symbol.meaning.get(at)

    def _seated(self, at: Position) -> typed.Expression:
        return names.fixed(self._context.players.get(at), at)

    def _change_endings(self, node: tree.Goal) -> None:
        context, team = self._context, self._team
        if node.total and not context.ruleset.all(tree.Score):
            raise SourceError(
                node.total.at, "there is no score to add up; name it with a line such as 'score chips'"
            )

        def ending(line: typed.Statement) -> typed.Block:
            if not isinstance(line, typed.End):
                return (line,)
            if team and line.winners:
                arguments = (line.winners, self._seated(line.at))
                winners = context.library(
                    "with_partners", line.at, list_of(context.player), *arguments, supplied={"team": team}
                )
                line.winners = convert(winners, line.winners.type)
            return (
                (self._add_up(node.total, self.score, line.at), line)
                if node.total and self.score
                else (line,)
            )

        for function in list(context.functions) if team or node.total else ():
            typed.expand(function, ending)

    def _add_up(self, total: tree.Number, score: typed.Function, at: Position) -> typed.Statement:
        """Solvers rely on the total. State that can hold no other number makes a wrong one a fault."""
        due = number(total.value, total.at)
        variable = typed.Variable(
            "scores.total", total.at, INT, (), False, due, at_least=due, at_most=due, implicit=True
        )
        each = typed.Local("player", self._context.player, at)
        loop = typed.Loop(at, each, self._seated(at))
        scores = typed.Gather(at, INT, Reduction.SUM, typed.Apply(at, INT, score, (read(each, at),)), (loop,))
        return typed.Assign(at, typed.Cell(at, INT, self._context.add_state(total.at, variable), ()), scores)


def _of(symbol: Symbol, name: tree.Name, subject: tree.Name) -> tree.Expression:
    is_def = isinstance(symbol.declaration, tree.Routine)
    return tree.Call(name.at, name, (subject,)) if is_def else tree.Index(name.at, name, (subject,))


def _takes(symbol: Symbol, at: Position) -> Type | None:
    """The type of a def's first parameter, or of the first index of state."""
    meaning = symbol.meaning.get(at)
    taken = meaning.parameters if isinstance(meaning, typed.Function) else [i.local for i in meaning.indexes]
    return taken[0].type if taken else None
