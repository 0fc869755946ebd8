"""From the lines of a rule to typed statements."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.checker import decisions, failures, several, steps, typed
from shogun_rules.checker.conversions import collection, convert, in_words, operation, present
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.names import is_only_a_row
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.operators import binary
from shogun_rules.checker.piles import statements as piles
from shogun_rules.checker.piles.declaring import as_pile
from shogun_rules.checker.piles.reading import turn_up
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.targets import holder, receiver, target, target_or_item
from shogun_rules.checker.types import BOOL, INT, TEXT, Template, Type, bag_of, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError

_IN_DEFS = (
    tree.Let
    | tree.Assign
    | tree.If
    | tree.For
    | tree.While
    | tree.Repeat
    | tree.Stop
    | tree.Return
    | tree.Assumed
)
_IN_RULES_ONLY = (
    tree.Choose | tree.Menu | tree.Together | tree.Draw | tree.Roll | tree.Look | tree.Announce | tree.End
)
_STEPS = tree.Needs | tree.Plays | tree.ChanceGives | tree.TimeRunsOut | tree.PlayOn | tree.Expectation

Statements = list[typed.Statement]


def block(scope: Scope, nodes: tree.Block) -> typed.Block:
    return tuple(_lines(scope.inner(), nodes))


def _lines(scope: Scope, nodes: tree.Block) -> Statements:
    statements: Statements = []
    for node in nodes:
        with scope.context.line(node.at):
            turning = turn_up(Expressions(scope), node)
            checked = [*turning, *_statement(scope, node)]
            if turning and isinstance(loop := checked[-1], typed.While):
                loop.body += tuple(turning)
            statements += steps.settled(checked) if scope.mode == "scenario" else checked
    return statements


def _statement(scope: Scope, node: tree.Statement) -> Statements:
    _check_allowed(scope, node)
    checker, at = Expressions(scope), node.at
    # A block copies the locals, and a play looks through the actions.
    plays = isinstance(node, tree.Plays | tree.CanPlay)
    scope.context.spend(2 + len(scope.locals) / 300 + plays * len(scope.context.families) / 100, at)
    match node:
        case tree.Let():
            return _let(scope, node)
        case tree.Assign():
            return _assign(scope, node)
        case tree.Run():
            return [_run(checker, node.call)]
        case tree.If():
            condition: typed.Expression = typed.Literal(at, BOOL, True)
            with scope.context.line(at):
                condition = checker.as_type(node.condition, BOOL)
            return [typed.If(at, condition, block(scope, node.then), block(scope, node.otherwise))]
        case tree.For():
            loops, inner = checker.loops(node.loops)
            return [typed.For(at, loops, block(inner, node.body))]
        case tree.While():
            return [_while(scope, checker.as_type(node.condition, BOOL), node)]
        case tree.Repeat(times=tree.Expression() as times):
            rounds = binary("..", typed.Literal(at, INT, 1), checker.as_type(times, INT))
            loop = typed.Loop(at, typed.Local("repetition", INT, at), failures.note(scope.context, rounds))
            return [typed.For(at, (loop,), block(scope.looping(at), node.body))]
        case tree.Repeat():
            return [_while(scope, typed.Literal(at, BOOL, True), node)]
        case tree.Stop():
            if not scope.can_stop:
                raise SourceError(
                    at, "'stop' leaves a loop, and there is none here; 'return' leaves the rule"
                )
            return [typed.Stop(at)]
        case tree.Return():
            return _return(scope, node)
        case tree.Move():
            return [_move(checker, node)]
        case tree.Draw():
            source, destination, placing = _holders(checker, node.source, node.destination)
            return [typed.Draw(at, checker.as_type(node.count, INT), source, destination, placing)]
        case tree.Look():
            return [piles.look(checker, node)]
        case tree.Shuffle(pile=tree.Expression() as pile):
            source, destination, placing = _holders(checker, node.cards, pile)
            if isinstance(pile, tree.PileEnd) and placing == "top":
                raise SourceError(pile.at, "cards are shuffled into a pile, or into the 'bottom of' one")
            placing = "shuffled under" if placing == "bottom" else "shuffled in"
            return [typed.Move(at, None, source, as_pile(destination), False, placing)]
        case tree.Shuffle():
            return [typed.Shuffle(at, as_pile(checker.value(node.cards)))]
        case tree.Roll():
            return _roll(scope, node)
        case tree.Choose(amount=tree.Expression()):
            return several.choose(scope, node, block)
        case tree.Choose():
            return decisions.choose(scope, node, block)
        case tree.Menu():
            return [decisions.menu(scope, node, block)]
        case tree.Together():
            return [_together(scope, node)]
        case tree.Announce():
            scope.context.event_kinds.add(node.kind.text)
            audience = checker.audience(node.audience) or typed.Literal(at, INT, -1)
            return [typed.Announce(at, node.kind.text, audience, checker.text(node.text), node.reveals)]
        case tree.End():
            return [_end(checker, node)]
        case tree.Assumed():
            checker.described(node.ruling)
            return []
        case tree.Section():
            return _lines(scope, node.body)
        case tree.Require(condition=tree.Allowance()):
            raise SourceError(
                at, "this limit belongs at the top of an option, or under a line with 'chooses'"
            )
        case tree.Require():
            raise SourceError(at, "'require' belongs at the top of an option, or under a line with 'chooses'")
        case tree.Label():
            raise SourceError(
                at, "'label' belongs under a line with 'chooses'; an option's label is its description"
            )
    return steps.step(checker, node)


def _check_allowed(scope: Scope, node: tree.Statement) -> None:
    if scope.mode == "def" and not isinstance(node, _IN_DEFS):
        raise SourceError(node.at, "a def only works out a value; make it a rule to do this")
    if scope.mode == "rule" and isinstance(node, _STEPS | tree.Section):
        raise SourceError(node.at, "this line belongs in a scenario")
    if scope.mode == "scenario" and isinstance(node, _IN_RULES_ONLY):
        raise SourceError(node.at, "a scenario cannot do this itself; run a rule that does")


def _run(checker: Expressions, call: tree.Call) -> typed.Run:
    function = checker.function(call.name)
    if function is None:
        raise checker.context.unknown(call.name, "rule", checker.routines())
    if function.kind == "def":
        raise SourceError(call.at, f"'{call.name.text}' is a def: it gives a value and does nothing")
    return typed.Run(call.at, function, checker.arguments(call, function))


def _result(
    scope: Scope, node: tree.Expression, expected: Type | None
) -> tuple[Statements, typed.Expression]:
    """A value that may be the result of running a rule, with the statement that runs it."""
    checker = Expressions(scope)
    if isinstance(node, tree.Call) and scope.mode != "def":
        function = checker.function(node.name)
        if function and function.kind != "def" and function.result:
            run = _run(checker, node)
            run.result = typed.Local("result", function.result, node.at)
            return [run], typed.Read(node.at, function.result, run.result)
    return [], checker.value(node, expected)


def _let(scope: Scope, node: tree.Let) -> Statements:
    try:
        declared = scope.context.type(node.type) if node.type else None
        before, value = _result(scope, node.value, declared)
        type_ = declared or value.type
        if type_.items.kind == "unknown":
            example = f"{type_.kind} of player" if type_.collection else "player?"
            raise SourceError(
                node.name.at, f"say what this holds, as in 'let {node.name.text}: {example} = ...'"
            )
        value = convert(value, type_)
    except Exception:
        scope.locals[node.name.text] = None
        raise
    local = scope.declare(node.name, type_, changeable=True)
    return [*before, typed.Assign(node.at, typed.Read(node.at, type_, local), value, declares=True)]


def _assign(scope: Scope, node: tree.Assign) -> Statements:
    name = node.target
    if (
        isinstance(name, tree.Name)
        and node.operator == "="
        and not (scope.has_local(name) or scope.find(name))
    ):
        try:
            target(scope, name)
        except SourceError as error:
            scope.locals[name.text] = None
            how = f"a new local starts with 'let {name.text} = ...'"
            joint = " If not, " if error.message.endswith("?") else "; "
            raise SourceError(name.at, error.message + joint + how) from None
    assignable = evolve(scope, changeable=scope.changeable | scope.adjustable)
    changed = target_or_item(assignable, node.target)
    one_item = node.operator != "=" and is_only_a_row(scope, node.value)
    before, value = _result(scope, node.value, changed.type.items if one_item else changed.type)
    if node.operator != "=":
        if changed.type.collection and not value.type.collection:
            value = operation(Op.LIST, changed.type, convert(value, changed.type.items))
        value = binary(node.operator[0], changed, value)
    value = convert(value, changed.type)
    if isinstance(changed, typed.Operation):
        whole, place = changed.operands
        assert isinstance(whole, typed.Cell | typed.Read)
        changed, value = whole, scope.context.library("with_item", node.at, whole.type, whole, place, value)
    return [*before, typed.Assign(node.at, changed, value)]


def _while(scope: Scope, condition: typed.Expression, node: tree.While | tree.Repeat) -> typed.Statement:
    body = block(scope.looping(node.at), node.body)
    if scope.mode == "scenario":
        body += (steps.settle(node.at),)
    return typed.While(node.at, condition, body)


def _return(scope: Scope, node: tree.Return) -> Statements:
    if node.value is None:
        if scope.result:
            raise SourceError(node.at, f"this must return {in_words(scope.result)}")
        return [typed.Return(node.at, None)]
    if scope.result is None:
        raise SourceError(
            node.value.at, "no result is declared here; add its type, as in 'rule name(...): Int'"
        )
    before, value = _result(scope, node.value, scope.result)
    return [*before, typed.Return(node.at, convert(value, scope.result))]


def _holders(
    checker: Expressions, start: tree.Expression, end: tree.Expression
) -> tuple[typed.Cell, typed.Cell, typed.Placing]:
    if isinstance(start, tree.PileEnd):
        raise SourceError(
            start.at, f"after 'from', name the pile alone; or write 'move {start.end} 2 of ... to ...'"
        )
    end, placing = piles.destination(end)
    source, destination = holder(checker, start), holder(checker, end)
    if placing:
        as_pile(destination)
    if source.type.items != destination.type.items:
        holds = f"{destination.variable.name} holds {destination.type.items}"
        raise SourceError(destination.at, f"{holds}, but {source.variable.name} holds {source.type.items}")
    return source, destination, placing or "top"


def _move(checker: Expressions, node: tree.Move) -> typed.Statement:
    if node.source is None:
        assert isinstance(node.what, tree.PileEnd)
        if checker.scope.mode == "scenario":
            raise SourceError(
                node.at, "a scenario names the card that it moves; or run a rule that does this"
            )
        source, destination, placing = _holders(checker, node.what.pile, node.destination)
        places = piles.places(checker, node.what)
        return typed.Move(node.at, checker.value(node.what), source, destination, False, placing, places)
    source, destination, placing = _holders(checker, node.source, node.destination)
    item, what = source.type.items, None
    if not checker.is_all(node.what):
        single = isinstance(node.what, tree.Name | tree.Member)
        what = checker.value(node.what, item if single else bag_of(item))
        if what.type == INT != item:
            raise SourceError(what.at, "say what moves, as in {item: 2}; 'draw 2' takes items at random")
        several_ = list_of(item) if destination.variable.pile else bag_of(item)  # A pile keeps their order.
        what = convert(what, several_ if what.type.collection else item)
    return typed.Move(node.at, what, source, destination, node.up_to, placing)


def _roll(scope: Scope, node: tree.Roll) -> Statements:
    checker = Expressions(scope)
    with receiver(scope, node.target) as receive:
        faces = collection(checker.value(node.faces))
        face = faces.type.items.required
        if face.kind not in ("row", "int"):
            raise SourceError(faces.at, "chance picks among rows or numbers")
        count = checker.if_given(node.count, INT)
        type_ = bag_of(face) if count else face
        faces = convert(faces, list_of(face))
        declaration, into = receive(type_)
    return [*declaration, typed.Roll(node.at, count, faces, into)]


def _together(scope: Scope, node: tree.Together) -> typed.Statement:
    checker, player = Expressions(scope), scope.context.player
    (loop,), inner = checker.loops((node.loop,))
    convert(loop.items, list_of(player))
    member = present(typed.Read(loop.at, loop.local.type, loop.local))
    players = typed.Gather(loop.at, list_of(player), Reduction.LIST, member, (loop,))
    seconds = checker.if_given(node.seconds, INT)
    # Each part has its own copy of the locals, so a change to one would be lost.
    inner = evolve(inner, changeable=frozenset(), adjustable=frozenset(), result=None)
    return typed.Together(node.at, node.negotiated, loop.local, players, seconds, block(inner, node.body))


def _end(checker: Expressions, node: tree.End) -> typed.Statement:
    player, winners = checker.context.player, None
    if node.winners:
        winners = checker.players_or_one(node.winners)
        if not winners.type.collection:
            winners = operation(Op.LIST, list_of(player.or_none), convert(winners, player.or_none))
        winners = convert(winners, list_of(player.or_none))
    words = Template((node.reason.text.replace("_", " ").capitalize() + ".",))
    text = checker.described(node.description) or typed.Format(node.at, TEXT, words, ())
    return typed.End(node.at, node.reason.text, winners, text)
