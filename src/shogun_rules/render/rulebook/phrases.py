"""Expressions and conditions of the rule language, as English phrases."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from attrs import evolve

from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.locals import local_kinds, local_phrases, noun_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import with_article
from shogun_rules.syntax.printer import show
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
    "lacks": "does not hold",
    "..": "to",
    "-": "−",
    "*": "×",
    "/": "÷",
}
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "contains": "lacks"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_PLURAL_VERBS = {"holds": "hold", "does not hold": "do not hold"}
_DENIALS = {"is": "is not", "has": "does not have", "can": "cannot", "may": "may not", "must": "need not"}
_FLAGS = (tree.Routine, tree.State)
_BINDING = {"or": 1, "and": 2, "..": 4, "+": 5, "-": 5, "*": 6, "/": 6, "mod": 6}
_COMPARISON = 3
_FUNCTIONS = {
    "size": "the number of items in {}",
    "count": "the number of yeses in {}",
    "sum": "the total of {}",
    "any": "there is a yes in {}",
    "all": "all of {} are yes",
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
    "common": "the items common to {}",
    "neighbours": "the cells next to {}",
    "rays": "the straight runs of cells that lead away from {}",
    "clockwise": "the players clockwise from {}",
    "left_of": "the player to the left of {}",
    "right_of": "the player to the right of {}",
}
_FUNCTIONS_OF_SEVERAL = {
    "take": "the first {} of {}",
    "position": "the position of {} in {}",
    "distance": "the fewest links of {} from {} to {}",
    "group": "all that can be reached along {} from {}",
    "groups": "the groups that {} joins among {}",
    "longest_trail": "the most links of {}, none used twice, in one trail from {}",
    "lines": "the lines through {} that are {} cells long",
}


class Phrases:
    """Words one rule's expressions. `signature` is the routine whose parameters it shares."""

    def __init__(self, context: BookContext, node: tree.Node, signature: tree.Routine | None = None) -> None:
        self._context = context
        self.kinds = local_kinds(context, node, signature)
        self._locals = local_phrases(self.kinds)
        self._locals["it"] = "the usual result" if isinstance(node, tree.Adjust) else "it"

    def value(self, node: tree.Node) -> str:
        say = self.value
        match node:
            case tree.Name():
                return self._name(node)
            case tree.Text():
                return (
                    f"“{''.join(part if isinstance(part, str) else self._gap(part) for part in node.parts)}”"
                )
            case _ if is_test(node):
                return f"whether {self.test(node)}"
            case tree.Unary():
                return _OPERATORS.get(node.operator, "") + self._operand(node.operand, max(_BINDING.values()))
            case tree.Binary():
                level = _binding(node)
                left = self._operand(node.left, level)
                right = self._operand(node.right, level + 1)
                rounding = ", rounded down" * (node.operator == "/")
                text = f"{left} {_OPERATORS.get(node.operator, node.operator)} {right}"
                return f"({text}{rounding})" if rounding else text
            case tree.Conditional():
                return f"{say(node.then)} if {self.test(node.condition)}, otherwise {say(node.otherwise)}"
            case tree.Member() if self._is_table(node.subject):
                return say(node.name)
            case tree.Member():
                named = f"the {spaced(node.name.text)} of {self._operand(node.subject)}"
                value = None if show(node.subject) in self._locals else self._context.printed(node)
                return f"{value.text} ({named})" if value else named
            case tree.Index(indexes=(x, y)) if self._is_table(node.subject):
                place = f"column {self._operand(x)} and row {self._operand(y)}"
                return f"the {spaced(show(node.subject))} in {place}"
            case tree.PileEnd():
                count = f" {say(node.count)}" if node.count else ""
                return f"the {node.end}{count} of {say(node.pile)}"
            case tree.Restricted():
                return f"{say(node.value)}, taking a step only if {self._step_test(node.condition)}"
            case tree.Allowance():
                times = f"at most {say(node.times)} times" if node.times else "once"
                return f"{times} each {spaced(node.period.text)}"
            case tree.Index():
                return self._item(node)
            case tree.Call():
                return self._call(node)
            case tree.Comprehension():
                keys = node.key.items if isinstance(node.key, tree.ListOf) else filter(None, [node.key])
                ranked = f", ranked by {', then by '.join(map(say, keys))}" if node.key else ""
                return self._each(node) + ranked
            case tree.ListOf():
                return listed([say(item) for item in node.items]) or "nothing"
            case tree.BagOf():
                items = [
                    f"{self._operand(i.count)} × {say(i.item)}" if i.count else say(i.item)
                    for i in node.items
                ]
                return f"{items[0]}, {self._loops(node.loops)}" if node.loops else listed(items) or "nothing"
        return show(node)

    def _item(self, node: tree.Index) -> str:
        subject, indexes = self._operand(node.subject), listed([self._operand(i) for i in node.indexes])
        match self._context.names.find(node.subject) if show(node.subject) not in self._locals else None:
            case tree.State(indexes=(_, *_)):
                return f"{subject} of {indexes}"
            case tree.Graph():
                return f"what {subject} links to {indexes}"
        return f"the entry for {indexes} in {subject}"

    def _step_test(self, condition: tree.Expression) -> str:
        outer = self._locals
        self._locals = (
            {"previous": "the place left", "walked": "the steps so far"} | outer | {"it": "the place entered"}
        )
        text, self._locals = self.test(condition), outer
        return text

    def _gap(self, gap: tree.Placeholder) -> str:
        if isinstance(gap.value, tree.Plural):
            return gap.value.many
        if gap.key or show(gap.value) in self._locals:
            return f"‹{spaced(gap.key) if gap.key else noun_of(self.value(gap.value))}›"
        return f"‹{self.value(gap.value)}›"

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
        if re.fullmatch("p[0-9]+", name) and not self._context.title(name):
            return f"player {name[1:]}"
        return _NAMES.get(name) or self._context.title(name) or f"the {spaced(name)}"

    def _call(self, node: tree.Call) -> str:
        name, arguments = (
            node.name.text,
            [self._operand(argument, _COMPARISON + 1) for argument in node.arguments],
        )
        if not isinstance(self._context.names.find(node.name), tree.Routine):
            match node.arguments:
                case (tree.Comprehension() as each,):
                    if short := self._gathered(name, each):
                        return short
                    arguments = [self.value(each)]
            if name in _FUNCTIONS:
                return _FUNCTIONS[name].format(listed(arguments))
            if name in _FUNCTIONS_OF_SEVERAL:
                return _FUNCTIONS_OF_SEVERAL[name].format(*arguments)
        if not arguments:
            return f"“{spaced(name)}”"
        return f"the “{spaced(name.removesuffix('_of'))}” of {listed(arguments)}"

    def _operand(self, node: tree.Node, loosest: int = 9) -> str:
        # A loop's words run on, so one that others follow needs brackets too.
        is_loose = _binding(node) < loosest or (loosest > _COMPARISON + 1 and _has_loop(node))
        return f"({self.value(node)})" if is_loose else self.value(node)

    def test(self, node: tree.Node, holds: bool = True) -> str:
        """A condition as a clause, or with `holds` false its opposite."""
        match node:
            case tree.Unary(operator="not"):
                return self.test(node.operand, not holds)
            case tree.Binary(operator="and" | "or"):
                word = node.operator if holds else {"and": "or", "or": "and"}[node.operator]
                return (
                    f"{self._clause(node.left, node, holds)} {word} {self._clause(node.right, node, holds)}"
                )
            case tree.Binary() if node.operator in _OPPOSITES:
                return self._comparison(node, node.operator if holds else _OPPOSITES[node.operator])
            case tree.Call(name=tree.Name(text="any" | "all"), arguments=(tree.Comprehension() as each,)):
                return self._quantified(each, node.name.text == "all", holds)
        named = (
            node.subject
            if isinstance(node, tree.Index)
            else node.name
            if isinstance(node, tree.Call)
            else node
        )
        if show(named) not in self._locals and isinstance(self._context.names.find(named), _FLAGS):
            subjects = node.indexes if isinstance(node, tree.Index) else getattr(node, "arguments", ())
            return self._predicate(show(named), subjects, holds)
        if isinstance(node, tree.Member):
            return self._predicate(node.name.text, (node.subject,), holds)
        if isinstance(node, tree.Name) and isinstance(constant := self._context.names.find(node), tree.Const):
            return (
                f"{self._predicate(node.text, (), holds)} (it is set to {self._context.constant(constant)})"
            )
        said = self.value(node)
        if isinstance(node, tree.Name):
            return f"{said} is {'yes' if holds else 'no'}"
        return said if holds else f"it is not so that {said}"

    def _clause(self, node: tree.Node, whole: tree.Binary, holds: bool) -> str:
        """One side of an `and` or an `or`, in brackets where its end would be unclear."""
        inner = node.operand if isinstance(node, tree.Unary) else node
        is_mixed = isinstance(inner, tree.Binary) and inner.operator in ("and", "or")
        is_mixed = is_mixed and not (isinstance(node, tree.Binary) and node.operator == whole.operator)
        runs_on = isinstance(inner, tree.Conditional) or (_is_quantifier(inner) and node is whole.left)
        return f"({self.test(node, holds)})" if is_mixed or runs_on else self.test(node, holds)

    def _comparison(self, node: tree.Binary, operator: str) -> str:
        left = (
            f"({self.value(node.left)})"
            if _has_loop(node.left)
            else self._operand(node.left, _COMPARISON + 1)
        )
        right = self._operand(node.right, _COMPARISON + 1)
        verb = _OPERATORS[operator]
        if operator in ("in", "not in"):
            if isinstance(
                self._context.names.find(node.right), tree.Table | tree.Subset
            ) and right.startswith("every "):
                verb, right = verb.removesuffix(" in"), with_article(right.removeprefix("every "))
            elif show(node.right) == "players":
                verb = verb.replace(" in", " one of")
        counted = node.left.subject if isinstance(node.left, tree.Index) else node.left
        if isinstance(self._context.names.find(counted), tree.State) and re.search("[^su]s$", show(counted)):
            verb = _PLURAL_VERBS.get(verb, verb.replace("is", "are", 1))
        return f"{left} {verb} {right}"

    def _predicate(self, name: str, subjects: Sequence[tree.Node], holds: bool) -> str:
        """A def, state or column that says yes or no. One named like `may_enter` reads as a sentence."""
        said = [self._operand(subject, _COMPARISON + 1) for subject in subjects]
        verb, _, rest = spaced(name).partition(" ")
        if said and rest and verb in _DENIALS:
            others = f" ({listed(said[1:])})" if said[1:] else ""
            return f"{said[0]} {verb if holds else _DENIALS[verb]} {rest}{others}"
        return f"“{spaced(name)}” {'holds' if holds else 'does not hold'}" + f" for {listed(said)}" * bool(
            said
        )

    def _quantified(self, node: tree.Comprehension, every: bool, holds: bool) -> str:
        """`any(...)` or `all(...)`."""
        if every and holds:
            return f"{self._loops(node.loops)}, {self.test(node.value)}"
        # "Not all" is "some not".
        *outer, last = node.loops
        wanted = tree.Unary(node.at, "not", node.value) if every else node.value
        condition = tree.Binary(node.at, "and", last.condition, wanted) if last.condition else wanted
        found = " and some ".join(map(self._loop, [*outer, evolve(last, condition=condition)]))
        return f"there is {'some' if holds or every else 'no'} {found}"

    def _each(self, node: tree.Comprehension) -> str:
        if len(node.loops) == 1 and node.value == node.loops[0].name:
            return f"each {self._loop(node.loops[0])}"
        return f"{self.value(node.value)}, {self._loops(node.loops)}"

    def _gathered(self, name: str, node: tree.Comprehension) -> str | None:
        """A function of a loop, where English has a shorter way to say it."""
        *outer, last = node.loops
        if name == "size":
            return f"1 {self._loops(node.loops)}"
        if name == "count":
            condition = (
                tree.Binary(node.at, "and", last.condition, node.value) if last.condition else node.value
            )
            return f"1 {self._loops([*outer, evolve(last, condition=condition)])}"
        if outer or node.value != last.name:
            return f"the different values of {self._each(node)}" if name == "distinct" else None
        if name in ("first", "last") and not node.key:
            return f"the {name} {self._loop(last)}"
        if name in ("highest", "lowest") and node.key and not isinstance(node.key, tree.ListOf):
            key = self._attribute(node.key, last.name) or f"value of {self.value(node.key)}"
            return f"each {self._loop(last)}{',' * bool(last.condition)} with the {name} {key}"
        return None

    def _attribute(self, node: tree.Node, owner: tree.Name) -> str:
        """The `x` of `owner.x`, `x[owner]` or the def `x(owner)`; or else nothing."""
        match node:
            case tree.Member(subject=subject, name=name) if subject == owner:
                return spaced(name.text)
            case tree.Index(subject=tree.Name() as name, indexes=(index,)) if index == owner:
                return spaced(name.text) * isinstance(self._context.names.find(name), tree.State)
            case tree.Call(name=name, arguments=(argument,)) if argument == owner:
                return f"“{spaced(name.text)}”" * isinstance(self._context.names.find(name), tree.Routine)
        return ""

    def _loops(self, loops: Iterable[tree.Loop]) -> str:
        return "for each " + " and each ".join(map(self._loop, loops))

    def _loop(self, loop: tree.Loop, word: str = "in") -> str:
        """What a loop runs over, in the singular: "card in the hand whose value is 3"."""
        phrase = self.value(loop.name)
        noun, items = noun_of(phrase), self._operand(loop.items, _COMPARISON + 1)
        if items in (f"every {noun}", f"the {noun}s"):
            text = noun
        elif items.startswith("every ") or show(loop.items) == "players":
            kind = "player" if show(loop.items) == "players" else items.removeprefix("every ")
            text = noun if noun.startswith(f"{kind} ") else kind + f" ({phrase})" * (noun not in kind.split())
        elif items.startswith(f"each {noun} "):
            text = items.removeprefix("each ")
        elif show(loop.items).startswith("clockwise("):
            text = f"{noun}, {items.removeprefix('the players ')}"
        else:
            text = f"{noun} {'from' if _binding(loop.items) == _BINDING['..'] else word} {items}"
        return f"{text} {self._which(loop.name, loop.condition)}" if loop.condition else text

    def _which(self, name: tree.Name, condition: tree.Expression) -> str:
        """A loop's condition as a relative clause."""
        said, first = self.test(condition), condition
        while isinstance(first, tree.Binary) and first.operator in ("and", "or"):
            first = first.left
        first = first.operand if isinstance(first, tree.Unary) else first
        if isinstance(first, tree.Binary) and said.startswith(start := f"{self.value(first.left)} "):
            if first.left == name:
                return f"that {said.removeprefix(start)}"
            if owned := self._attribute(first.left, name):
                return f"whose {owned} {said.removeprefix(start)}"
        return f"where {said}"


def _is_quantifier(node: tree.Node) -> bool:
    match node:
        case tree.Call(name=tree.Name(text="any" | "all"), arguments=(tree.Comprehension(),)):
            return True
    return False


def _has_loop(node: tree.Node) -> bool:
    inner = node.arguments[-1] if isinstance(node, tree.Call) and node.arguments else node
    return isinstance(inner, tree.Comprehension) or (isinstance(inner, tree.BagOf) and bool(inner.loops))


def is_test(node: tree.Node) -> bool:
    """Whether its form shows that it says yes or no."""
    return 0 < _binding(node) <= _COMPARISON or _is_quantifier(node)


def _binding(node: tree.Node) -> int:
    match node:
        case tree.Conditional():
            return 0
        case tree.Unary(operator="not"):
            return 1
        case tree.Binary():
            return _BINDING.get(node.operator, _COMPARISON)
    return 9
