"""Saying why a line cannot be read, in the author's words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from shogun_rules.syntax import limits
from shogun_rules.syntax.automaton import END_OF_LINE, Automaton, Stack
from shogun_rules.syntax.lexer import BAD, NAME, NUMBER, QUOTE, SYMBOL, Line, Token
from shogun_rules.syntax.line import BRACKETS, Failure, Reading, read_line
from shogun_rules.syntax.source import SourceError

_FOREIGN_KEYWORDS = {
    "elif": "else if",
    "elsif": "else if",
    "elseif": "else if",
    "break": "stop",
    "var": "let",
    "function": "def",
    "func": "def",
    "foreach": "for",
    "is": "==",
    "then": "expect",
    "if": "when",
    "when": "if",
    "delete": "remove",
    "change": "set",
    "choose": "chooses",
    "=": "==",
    "==": "=",
}
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_OPERATORS = _COMPARISONS | {"or", "and", "not", "in", "contains", "..", "+", "-", "*", "/", "mod"}
_VALUE_STARTS = {"top", "bottom", "(", "[", "{", "+", "-", "not", "if"}
_MOST_LISTED = 12
_PLACES = {
    "else": "this 'else' has no 'if'; it must line up with one",
    "option": "an 'option' stands in a menu, indented under a line such as: p chooses",
    **{word: f"'{word}' stands inside a rule or phase" for word in ("if", "for", "while", "return")},
    **{
        word: f"'{word}' starts a declaration, so it is not indented"
        for word in ("rule", "phase", "def", "const")
    },
}
_FORMS = {
    form.split()[0]: form
    for form in (
        'game NAME "Title"',
        'variant NAME of GAME "Title"',
        'include "FILE"',
        "players 2..4",
        "const NAME = VALUE",
        "table NAME(COLUMN: TYPE, ...)",
        "grid NAME WIDTH by HEIGHT",
        "once each RULE",
        "subset NAME of TABLE where CONDITION",
        "graph NAME of TABLE",
        "pool NAME: BAG, BAG",
        "invariant NAME: CONDITION",
        "def NAME(PARAMETER: TYPE, ...) = VALUE",
        'rule NAME(PARAMETER: TYPE, ...) "description"',
        "adjust DEF by AMOUNT when CONDITION",
        "set NAME = VALUE",
        "remove KIND NAME",
        "confirm KIND NAME",
        "let NAME = VALUE",
        "for NAME in ITEMS where CONDITION",
        "repeat NUMBER times",
        "move WHAT from BAG to BAG",
        "draw NUMBER from BAG to BAG",
        "roll NUMBER of FACES into NAME",
        "pick NAME from ITEMS",
        'announce KIND "text"',
        'reveal KIND to WHO "text"',
        "instead of RULE when CONDITION",
        'end REASON won by WHO "text"',
        'require NAME: CONDITION "why"',
    )
}


def explain(
    automaton: Automaton, lines: Sequence[Line], first: int, start: Stack, failure: Failure
) -> SourceError:
    tokens = lines[failure.line].tokens
    found = tokens[failure.token] if failure.token < len(tokens) else None
    if found and found.kind == BAD:
        return SourceError(found.at, found.text)
    if found and failure.reason == "too deep":
        return SourceError(found.at, f"brackets are nested more than {limits.BRACKET_DEPTH} deep here")
    if failure.reason == "needs block":
        return SourceError(lines[first].tokens[0].at, "this line needs an indented block below it")
    for changed, fault in _repairs(automaton, lines, first, failure):
        if isinstance(read_line(automaton, changed, first, start), Reading):
            return fault
    if failure.reason == "stray block":
        message = f"this line is indented, but line {lines[first].tokens[0].at.line} does not open a block"
        return SourceError(lines[failure.line + 1].tokens[0].at, message)
    word = lines[first].tokens[0]
    if word.text in _PLACES and failure[:2] <= (first, 2) and not _starts_line(automaton, word, start):
        return SourceError(word.at, _PLACES[word.text])
    opener = _unclosed(lines, first)
    if opener and (found is None or found.at.line > opener.at.line):
        return SourceError(opener.at, f"this '{opener.text}' is never closed")

    accepted = automaton.accepted(failure.stack)
    words = {text for text, terminal in automaton.terminals.items() if terminal in accepted}
    advice = _advice(tokens, failure.token, words) or _form(automaton, lines[first].tokens[0], start)
    if found is None:
        last = tokens[-1]
        at = last.at._replace(column=last.at.column + len(last.text))
        return SourceError(at, f"the line ends too soon: expected {_expected(accepted, words)}{advice}")
    if (failure.line, failure.token) == (first, 0) and len(words) > _MOST_LISTED:
        return SourceError(found.at, f"a line here cannot start with {_describe(found)}")
    return SourceError(
        found.at, f"expected {_expected(accepted, words)}, but found {_describe(found)}{advice}"
    )


def _repairs(
    automaton: Automaton, lines: Sequence[Line], first: int, failure: Failure
) -> Iterator[tuple[Sequence[Line], SourceError]]:
    """Small changes that might make the line right, each with what to say if it does."""
    for row in (first, failure.line):
        last = lines[row].tokens[-1]
        opens_block = row + 1 < len(lines) and lines[row + 1].indent > lines[first].indent
        if opens_block and last.kind == SYMBOL and last.text == ":" and len(lines[row].tokens) > 1:
            message = "a block needs no ':'; its indentation is enough"
            yield respelled(lines, row, len(lines[row].tokens) - 1, ""), SourceError(last.at, message)
    near = [(failure.line, column) for column in range(failure.token, max(failure.token - 3, -1), -1)]
    for row, column in dict.fromkeys([(first, 0), *near]):
        for token in lines[row].tokens[column : column + 1]:
            for keyword in close_keywords(automaton, token):
                yield respelled(lines, row, column, keyword), mistyped(token, keyword)


def close_keywords(automaton: Automaton, token: Token) -> list[str]:
    if token.kind in (NAME, SYMBOL) and token.text in _FOREIGN_KEYWORDS:
        return [_FOREIGN_KEYWORDS[token.text]]
    if token.kind != NAME:
        return []
    close = get_close_matches(token.text.lower(), automaton.terminals, n=4, cutoff=0.65)
    shuffled = [word for word in automaton.terminals if sorted(word) == sorted(token.text)]
    return [word for word in dict.fromkeys(shuffled + close) if word != token.text]


def respelled(lines: Sequence[Line], row: int, column: int, words: str) -> list[Line]:
    tokens = list(lines[row].tokens)
    at = tokens[column].at
    tokens[column : column + 1] = [
        Token(NAME if word.isalpha() else SYMBOL, word, at) for word in words.split()
    ]
    return [*lines[:row], lines[row]._replace(tokens=tokens), *lines[row + 1 :]]


def mistyped(token: Token, keyword: str) -> SourceError:
    return SourceError(token.at, f"'{token.text}' does not fit here; did you mean '{keyword}'?")


def last_bracketed_line(lines: Sequence[Line], first: int) -> int:
    """The line on which the brackets of the first one close; the first, if they never do."""
    depth = 0
    for row in range(first, len(lines)):
        depth += sum(BRACKETS.get(token.text, 0) for token in lines[row].tokens if token.kind == SYMBOL)
        if depth <= 0:
            return row
    return first


def _unclosed(lines: Sequence[Line], first: int) -> Token | None:
    """The first bracket of this line and those under it that is not closed before the next line."""
    open_brackets: list[Token] = []
    for row in range(first, len(lines)):
        line = lines[row]
        if row > first and line.indent <= lines[first].indent and line.tokens[0].text not in BRACKETS:
            break
        for token in line.tokens:
            if token.kind == SYMBOL and BRACKETS.get(token.text) == 1:
                open_brackets.append(token)
            elif token.kind == SYMBOL and token.text in BRACKETS and open_brackets:
                open_brackets.pop()
    return open_brackets[0] if open_brackets and last_bracketed_line(lines, first) == first else None


def _form(automaton: Automaton, word: Token, start: Stack) -> str:
    known = word.text in _FORMS and _starts_line(automaton, word, start)
    return f"; the form is: {_FORMS[word.text]}" if known else ""


def _starts_line(automaton: Automaton, keyword: Token, start: Stack) -> bool:
    return automaton.advance(start, automaton.terminals[keyword.text]) is not None


def _expected(accepted: set[str], words: set[str]) -> str:
    if END_OF_LINE in accepted and "assumed" in words:  # Nearly any line may end in these.
        accepted, words = accepted - {QUOTE}, words - {"assumed"}
    if {NAME, NUMBER} <= accepted:
        kinds, words = ["a value"], words - _VALUE_STARTS
    else:
        names = {NAME: "a name", NUMBER: "a number", QUOTE: "text in quotes"}
        kinds = [name for terminal, name in names.items() if terminal in accepted]
    if "*" in words:
        words = words - _OPERATORS - {"(", "[", "."}
    elif "=" in words:
        words = words - {"[", "."}
    listed = [f"'{word}'" for word in sorted(words)][:_MOST_LISTED] + kinds
    if END_OF_LINE in accepted:
        listed.append("the end of the line")
    return " or ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]])) or "an operator"


def _describe(token: Token) -> str:
    return "text in quotes" if token.kind == QUOTE else f"'{token.text}'"


def _advice(tokens: list[Token], column: int, accepted: set[str]) -> str:
    before = [token.text for token in tokens[:column]]
    found = tokens[column].text if column < len(tokens) else ""
    if before[:1] == ["require"] and column == 2 and ":" in accepted:
        return "; a condition has a name, as in: require affordable: coins >= 3"
    if before[-1:] == ["each"] and before[0] in ("for", "before", "after"):
        return "; leave out 'each'"
    if "move" in before and column > 1 and tokens[column - 1].kind == NUMBER and "from" in accepted:
        return f"; for several of one item, write {{{found}: {before[-1]}}}"
    if found in (",", ")") and accepted == {":"} and "(" in before:
        return f"; each has a type, as in '{before[-1]}: Int'"
    if found == "by" and "for" in accepted:
        return "; 'by' follows a loop, as in highest(p for p in players by score[p])"
    if found == "=" and "==" in accepted and "=" not in before:
        return "; '==' compares"
    if found == "=" and before[-1:] == ['"']:
        return "; the description comes after the value"
    if found in _COMPARISONS and "and" in accepted:
        return "; join two comparisons with 'and'"
    if found == "if" and "," in accepted and "where" in accepted:
        return "; a loop's condition starts with 'where'"
    if found == "for" and "where" in accepted:
        return "; a comma starts the next part of a loop"
    if found == "of" and before[-2:] in (["of", "list"], ["of", "bag"]):
        return "; a type cannot name a list or bag inside another"
    if before[-1:] in (["if"], ["not"]) and column > 1 and before[-2] in _OPERATORS - {"not"}:
        return f"; after an operator, put the '{before[-1]}' and what follows it in round brackets"
    if found in (":", "=") and column == 1 and "{" in accepted:
        return f"; a cell needs no '{found}'"
    if found in ("=", "+=", "-=") and column == 1 and not accepted and tokens[0].at.column == 1:
        return "; outside a rule, write 'const' before a new value, or 'set' before a changed one"
    if not found and before[-1] == "continue":
        return "; to pass over some items, give the loop a 'where'"
    if not found and before[-2:-1] in ([], ["then"], ["else"]) and "(" in accepted:
        return f"; to run a rule, write {before[-1]}()"
    if found == "where" and "for" in accepted:
        return "; 'where' follows a loop, as in: x for x in items where ..."
    if found in _OPERATORS | {","} and {"{", "assumed"} <= accepted:
        return "; spaces part the cells of a row, and a cell that is worked out stands in round brackets"
    return ""
