"""The rule language turned into English, for rules whose author wrote no description."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from shogun_rules.render.rulebook.book import Step, capitalised, heading
from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.words import listed, spaced

_NAMES = {
    "true": "yes",
    "false": "no",
    "none": "none",
    "nobody": "nobody",
    "all": "all",
    "players": "the players",
    "player_count": "the number of players",
    "round": "the round",
}
_OPERATORS = {
    "==": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "in": "is in",
    "not in": "is not in",
    "contains": "holds",
    "..": "to",
    "-": "−",
    "*": "×",
    "/": "÷",
}
_BINDING = {"or": 1, "and": 2, "..": 4, "+": 5, "-": 5, "*": 6, "/": 6, "mod": 6}
_COMPARISON = 3
_FUNCTIONS = {
    "size": "the number of items in {}",
    "count": "how often it holds that {}",
    "sum": "the total of {}",
    "any": "at least once, {}",
    "all": "every time, {}",
    "min": "the least of {}",
    "max": "the greatest of {}",
    "first": "the first of {}",
    "last": "the last of {}",
    "highest": "the highest of {}",
    "lowest": "the lowest of {}",
    "sorted": "{}, from the lowest up",
    "distinct": "{}, without repeats",
    "reversed": "{}, backwards",
    "abs": "{}, without its sign",
    "clockwise": "the players clockwise from {}",
    "left_of": "the player to the left of {}",
    "right_of": "the player to the right of {}",
}
_FUNCTIONS_OF_SEVERAL = {
    "take": "the first {} of {}",
    "position": "the position of {} in {}",
    "distance": "the fewest links of {} from {} to {}",
}


class Paraphrase:
    """Puts one rule into English. `signature` is the routine whose parameters it shares."""

    def __init__(self, context: BookContext, node: tree.Node, signature: tree.Routine | None = None) -> None:
        self._context = context
        self.kinds = kinds = _kinds(context, node, signature)
        # A letter says less than its type does, unless two names share that type.
        letters = {name: kind for name, kind in kinds.items() if len(name) == 1 and kind}
        shared = list(letters.values())
        self._locals = {name: f"‹{spaced(name)}›" for name in kinds} | {
            name: f"‹{spaced(kind)}›" for name, kind in letters.items() if shared.count(kind) == 1
        }
        self._locals["it"] = "the value so far" if isinstance(node, tree.Adjust) else "it"

    def steps(self, node: tree.Node) -> tuple[Step, ...]:
        return tuple(Step(depth, capitalised(text)) for depth, text in self._lines(node, 0))

    def _block(self, body: Iterable[tree.Node], depth: int) -> Iterator[tuple[int, str]]:
        for node in body:
            yield from self._lines(node, depth)

    def _under(self, head: str, body: Iterable[tree.Node], depth: int) -> Iterator[tuple[int, str]]:
        lines = list(self._block(body, depth + 1))
        if len(lines) == 1:
            yield depth, f"{head}: {lines[0][1]}"
        else:
            yield depth, head + (":" if lines else ".")
            yield from lines

    def _lines(self, node: tree.Node, depth: int) -> Iterator[tuple[int, str]]:
        say = self.value
        match node:
            case tree.Hook(moment="instead", body=()):
                when = f"when {say(node.condition)}: " if node.condition else ""
                yield depth, f"{when}skip “{heading(node.target[-1].text)}”."
            case tree.Hook(condition=tree.Expression() as condition):
                yield from self._under(f"when {say(condition)}", node.body, depth)
            case tree.Routine() | tree.Its() | tree.Hook():
                yield from self._block(node.body, depth)
            case tree.Option():
                if node.parameters:
                    yield depth, f"choose {listed([self._loop(p, 'from') for p in node.parameters])}."
                yield from self._block(node.body, depth)
            case tree.If():
                yield from self._under(f"if {say(node.condition)}", node.then, depth)
                if node.otherwise:
                    yield from self._under("otherwise", node.otherwise, depth)
            case tree.For():
                yield from self._under(self._loops(node.loops), node.body, depth)
            case tree.While():
                yield from self._under(f"as long as {say(node.condition)}", node.body, depth)
            case tree.Repeat():
                head = f"repeat {say(node.times)} times" if node.times else "repeat"
                yield from self._under(head, node.body, depth)
            case tree.Together():
                how = "all at once" if node.negotiated else "all at once and in secret"
                limit = f", within {say(node.seconds)} seconds" if node.seconds else ""
                yield from self._under(f"{self._loops([node.loop])}, {how}{limit}", node.body, depth)
            case tree.Choose():
                verb = "may choose" if node.optional else "chooses"
                where = f" where {say(node.condition)}" if node.condition else ""
                yield depth, f"{say(node.chooser)} {verb} {say(node.target)} from {say(node.items)}{where}."
                yield from self._block(node.body, depth + 1)
            case tree.Menu():
                names = ", ".join(spaced(option.name.text) for option in node.options)
                yield depth, f"{say(node.chooser)} chooses one of: {names}."
            case tree.Label() | tree.Assumed():
                pass
            case _:
                yield depth, self._sentence(node)

    def _sentence(self, node: tree.Node) -> str:
        say = self.value
        match node:
            case tree.Let():
                return f"let {say(node.name)} be {say(node.value)}."
            case tree.Assign(operator="="):
                return f"{say(node.target)} becomes {say(node.value)}."
            case tree.Assign(operator="+="):
                return f"add {say(node.value)} to {say(node.target)}."
            case tree.Assign():
                return f"take {say(node.value)} away from {say(node.target)}."
            case tree.Run(call=call):
                return f"follow “{heading(call.name.text)}”{self._arguments(call, ' with ')}."
            case tree.Stop():
                return "stop repeating."
            case tree.Return(value=tree.Binary() as test) if _binding(test) <= _COMPARISON:
                return f"this holds if {say(test)}."
            case tree.Return():
                return f"the result is {say(node.value)}." if node.value else "this rule is over."
            case tree.Move():
                what = "up to " * node.up_to + say(node.what)
                return f"move {what} from {say(node.source)} to {say(node.destination)}."
            case tree.Draw():
                return f"draw {say(node.count)} at random from {say(node.source)} to {say(node.destination)}."
            case tree.Roll(count=tree.Expression() as count):
                return f"roll {say(count)} dice with the faces {say(node.faces)}, as {say(node.target)}."
            case tree.Roll():
                return f"pick {say(node.target)} at random from {say(node.faces)}."
            case tree.Require():
                return f"allowed only if {say(node.condition)}."
            case tree.Announce():
                return f"tell {say(node.audience) if node.audience else 'everyone'}: {say(node.text)}"
            case tree.End():
                winners = say(node.winners) if node.winners else "whoever has the highest score"
                return f"the game ends, won by {winners}." + (
                    f" {say(node.description)}" if node.description else ""
                )
            case tree.Adjust():
                target, amount = f"“{heading(node.target.text)}”", say(node.value)
                change = f"add {amount} to {target}." if node.mode == "by" else f"{target} becomes {amount}."
                return f"when {say(node.condition)}: {change}" if node.condition else change
            case tree.Invariant():
                return f"it is always so that {say(node.condition)}."
            case tree.Subset():
                return f"each {spaced(node.table.text)} where {say(node.condition)}."
            case tree.Pool():
                return f"nothing is made or lost among {listed([say(name) for name in node.holders])}."
        return show(node)

    def value(self, node: tree.Node) -> str:
        say = self.value
        match node:
            case tree.Name():
                return self._name(node)
            case tree.Text():
                return (
                    f"“{''.join(part if isinstance(part, str) else self._gap(part) for part in node.parts)}”"
                )
            case tree.Unary(operator="not"):
                return f"it is not so that {self._operand(node.operand, _COMPARISON)}"
            case tree.Unary():
                return _OPERATORS.get(node.operator, "") + self._operand(node.operand, max(_BINDING.values()))
            case tree.Binary():
                level = _binding(node)
                left = self._operand(node.left, level)
                right = self._operand(node.right, level + (node.operator not in ("and", "or")))
                rounding = ", rounded down" * (node.operator == "/")
                text = f"{left} {_OPERATORS.get(node.operator, node.operator)} {right}"
                return f"({text}{rounding})" if rounding else text
            case tree.Conditional():
                return f"{say(node.then)} if {say(node.condition)}, otherwise {say(node.otherwise)}"
            case tree.Member() if self._is_table(node.subject):
                return say(node.name)
            case tree.Member():
                named = f"the {spaced(node.name.text)} of {self._operand(node.subject)}"
                value = None if show(node.subject) in self._locals else self._context.printed(node)
                return f"{value.text} ({named})" if value else named
            case tree.Index():
                return f"{self._operand(node.subject)} of {listed([self._operand(i) for i in node.indexes])}"
            case tree.Call():
                return self._call(node)
            case tree.Comprehension():
                ranked = f", ranked by {say(node.key)}" if node.key else ""
                return f"({say(node.value)} {self._loops(node.loops)}{ranked})"
            case tree.ListOf():
                return listed([say(item) for item in node.items]) or "nothing"
            case tree.BagOf():
                items = [
                    f"{self._operand(i.count)} × {say(i.item)}" if i.count else say(i.item)
                    for i in node.items
                ]
                return f"({items[0]} {self._loops(node.loops)})" if node.loops else listed(items) or "nothing"
        return show(node)

    def _gap(self, gap: tree.Placeholder) -> str:
        if isinstance(gap.value, tree.Plural):
            return gap.value.many
        return f"‹{spaced(gap.key)}›" if gap.key else self.value(gap.value)

    def _is_table(self, node: tree.Node) -> bool:
        return show(node) not in self._locals and isinstance(self._context.names.find(node), tree.Table)

    def _name(self, node: tree.Name) -> str:
        name = node.text
        if name in self._locals:
            return self._locals[name]
        match self._context.names.find(node):
            case tree.Const() as constant:
                return f"{self._context.constant(constant)} ({spaced(name)})"
            case tree.State() | tree.Graph():
                return f"the {spaced(name)}"
            case tree.Routine():
                return f"“{spaced(name)}”"
            case tree.Table() | tree.Subset():
                return f"every {spaced(name)}"
        return _NAMES.get(name) or self._context.title(name) or f"‹{spaced(name)}›"

    def _call(self, node: tree.Call) -> str:
        name, arguments = (
            node.name.text,
            [self._operand(argument, _COMPARISON + 1) for argument in node.arguments],
        )
        if not isinstance(self._context.names.find(node.name), tree.Routine):
            if name in _FUNCTIONS:
                return _FUNCTIONS[name].format(listed(arguments))
            if name in _FUNCTIONS_OF_SEVERAL:
                return _FUNCTIONS_OF_SEVERAL[name].format(*arguments)
        return f"“{spaced(name)}”" + (f" ({', '.join(arguments)})" if arguments else "")

    def _arguments(self, call: tree.Call, before: str) -> str:
        return (
            before + listed([self.value(argument) for argument in call.arguments]) if call.arguments else ""
        )

    def _operand(self, node: tree.Node, loosest: int = 9) -> str:
        return f"({self.value(node)})" if _binding(node) < loosest else self.value(node)

    def _loops(self, loops: Iterable[tree.Loop]) -> str:
        return "for each " + " and each ".join(self._loop(loop, "among") for loop in loops)

    def _loop(self, loop: tree.Loop, word: str) -> str:
        where = f" where {self.value(loop.condition)}" if loop.condition else ""
        return f"{self.value(loop.name)} {word} {self.value(loop.items)}{where}"


def _kinds(context: BookContext, node: tree.Node, signature: tree.Routine | None) -> dict[str, str]:
    """Each local name, with the name of its type where that is plain to see."""
    if isinstance(node, tree.Subset | tree.Players) and node.table:
        return {node.table.text: node.table.text}
    own = node.indexes if isinstance(node, tree.State) else signature.parameters if signature else ()
    kinds = {parameter.name.text: parameter.type.name.text for parameter in own}
    if isinstance(node, tree.Its | tree.Hook | tree.Adjust) and node.parameters:
        renamed = zip(node.parameters, own[isinstance(node, tree.Its) :], strict=False)
        kinds = {name.text: parameter.type.name.text for name, parameter in renamed}
    # An option sees the locals of its rule.
    for inner in chain(walk(node), walk(signature) if signature and isinstance(node, tree.Option) else ()):
        if isinstance(inner, tree.Loop):
            source = inner.items.subject if isinstance(inner.items, tree.Index) else inner.items
            name = source.name if isinstance(source, tree.Call) else source
            match context.names.find(name):
                case tree.Routine(result=tree.TypeName() as declared) | tree.State(type=declared):
                    kind = declared.name.text
                case tree.Table() | tree.Subset():
                    kind = show(name)
                case _:
                    kind = "player" if show(name) in ("players", "clockwise") else ""
            kinds.setdefault(inner.name.text, kind)
        elif isinstance(inner, tree.Let):
            kinds.setdefault(inner.name.text, "")
    return kinds


def _binding(node: tree.Node) -> int:
    match node:
        case tree.Conditional():
            return 0
        case tree.Unary(operator="not"):
            return 1
        case tree.Binary():
            return _BINDING.get(node.operator, _COMPARISON)
    return 9
