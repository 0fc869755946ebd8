"""The canonical source text of expressions and their parts."""

from __future__ import annotations

from collections.abc import Iterable

from shogun_rules.syntax import tree

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _RANGE, _SUM, _PRODUCT, _SIGN, _TERM = range(10)
_LEVELS = {"or": _OR, "and": _AND, "..": _RANGE, "+": _SUM, "-": _SUM} | dict.fromkeys(
    ["*", "/", "mod"], _PRODUCT
)
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "{": "{{", "}": "}}"})
# As names, these would be read as keywords before a sign or a bracket.
_LEADING_KEYWORDS = ("not", "if")


def expression(node: tree.Node) -> str:
    match node:
        case tree.Name():
            return node.text
        case tree.Number():
            return str(node.value)
        case tree.Text():
            parts = (
                part.translate(_ESCAPES) if isinstance(part, str) else expression(part) for part in node.parts
            )
            return f'"{"".join(parts)}"'
        case tree.Plural():
            return f"{node.one}|{node.many}"
        case tree.Placeholder():
            inner = f"{node.key}: {value(node.value)}" if node.key else value(node.value)
            return f"{{ {inner} }}" if inner.startswith("{") else f"{{{inner}}}"
        case tree.Unary(operator="not"):
            return f"not {_operand(node.operand, _NOT)}"
        case tree.Unary():
            return node.operator + _operand(node.operand, _SIGN)
        case tree.Binary():
            level = _level(node)
            left = _operand(node.left, level + (level in (_COMPARISON, _RANGE)))
            right = _operand(node.right, level + 1)
            return f"{left}..{right}" if level == _RANGE else f"{left} {node.operator} {right}"
        case tree.Conditional():
            return f"if {value(node.condition)} then {value(node.then)} else {value(node.otherwise)}"
        case tree.Member():
            return f"{term(node.subject)}.{node.name.text}"
        case tree.Index():
            return f"{term(node.subject)}[{listed(node.indexes)}]"
        case tree.Call(arguments=(tree.Comprehension() as only,)):
            return f"{node.name.text}({_comprehension(only)})"
        case tree.Call():
            return f"{node.name.text}({listed(node.arguments)})"
        case tree.Loop():
            return loop(node, "in")
        case tree.Comprehension():
            return f"[{_comprehension(node)}]"
        case tree.Restricted():
            return f"{value(node.value)} where {value(node.condition)}"
        case tree.Allowance():
            times = f"at most {_operand(node.times, _SUM)} times" if node.times else "once"
            return f"{times} each {node.period.text}"
        case tree.Worth():
            bound = f"{node.bound} " if node.bound else ""
            return f"worth {bound}{_operand(node.total, _RANGE)}{optional(' by ', node.value)}"
        case tree.PileEnd():
            count = f" {quantity(node.count)}" if node.count else ""
            return f"{node.end}{count} of {expression(node.pile)}"
        case tree.ListOf():
            return f"[{listed(node.items)}]"
        case tree.BagItem():
            return value(node.item) + optional(": ", node.count)
        case tree.BagOf():
            return f"{{{listed(node.items)}{' for ' if node.loops else ''}{listed(node.loops)}}}"
        case tree.TypeName():
            return f"{node.container} of " * bool(node.container) + node.name.text + "?" * node.optional
    raise TypeError(f"{type(node).__name__} is not part of an expression")


def value(node: tree.Node) -> str:
    return _operand(node, _CONDITIONAL)


def term(node: tree.Node) -> str:
    """The expression, in brackets unless it binds as tightly as a name."""
    return _operand(node, _TERM)


def quantity(node: tree.Node) -> str:
    """The expression, in brackets unless it is a number, a name or a call."""
    return term(node) if isinstance(node, tree.Number | tree.Name | tree.Call) else f"({expression(node)})"


def listed(nodes: Iterable[tree.Node]) -> str:
    return ", ".join(map(expression, nodes))


def optional(before: str, node: tree.Node | None) -> str:
    return "" if node is None else before + value(node)


def loop(node: tree.Loop, word: str) -> str:
    return f"{node.name.text} {word} {value(node.items)}{optional(' where ', node.condition)}"


def _comprehension(node: tree.Comprehension) -> str:
    key = node.key
    keys = (
        f" by {listed(key.items)}"
        if isinstance(key, tree.ListOf) and key.items[1:]
        else optional(" by ", key)
    )
    return f"{value(node.value)} for {listed(node.loops)}{keys}"


def _operand(node: tree.Node, loosest: int) -> str:
    is_keyword = isinstance(node, tree.Name) and node.text in _LEADING_KEYWORDS
    return f"({expression(node)})" if is_keyword or _level(node) < loosest else expression(node)


def _level(node: tree.Node) -> int:
    match node:
        case tree.Conditional():
            return _CONDITIONAL
        case tree.Binary():
            return _LEVELS.get(node.operator, _COMPARISON)
        case tree.Unary():
            return _NOT if node.operator == "not" else _SIGN
        case tree.PileEnd():
            return _SIGN
    return _TERM
