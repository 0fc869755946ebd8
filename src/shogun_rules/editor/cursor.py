"""What the text before the cursor says, read from its words alone, since the line is seldom complete."""

from __future__ import annotations

import re
from functools import cached_property

from shogun_rules.editor.recovery import blanked, holds_code, indent_of
from shogun_rules.syntax.layout import Layout
from shogun_rules.syntax.lexer import BAD, read_lines
from shogun_rules.syntax.parser import rules_automaton

_MOST_CHARACTERS = 2000
"""Of each line, so that the patterns below stay quick."""
_STOP = "§"
"""No rule takes this character, so the parser stops at it, and tells what it would have taken."""
_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')
_HOOK = re.compile(
    r"\s*(?:private\s+)?(?:before|after|instead\s+of|adjust|its|hint)\s+(\w+)(?:\.(\w+))?(?:\s*\(([\w\s,]*)\))?"
)
_ADDED_OPTION = re.compile(r"\boption\b.*\bin\s+(\w+)")
_DECLARING = (
    re.compile(r"[(,\[]\s*(\w+)\s*:\s*(\w+)"),  # A parameter, and its type.
    re.compile(r"(?:\bfor|,)\s+(\w+)\s+in\s+(\w*)"),
    re.compile(r"[(,]\s*(\w+)\s+from\s+(\w*)"),
)
_LASTING = re.compile(r"\b(?:let|chooses?|pick|into)\s+(\w+)(?![\w\[])(?:\s*:\s*(\w+)|\s+from\s+(\w+))?")
"""These locals last beyond their own line."""


class Cursor:
    def __init__(self, text: str, line: int, column: int) -> None:
        self.line = line
        self._text = text
        lines = text.split("\n")
        self._whole_line = lines[line - 1]
        before = self._whole_line[: column - 1]
        typed = len(re.split(r"\W", before)[-1])
        self.start = column - typed
        """The column at which the word being typed starts."""
        self._before = before[: len(before) - typed]
        self._above = lines[: line - 1]
        dotted = re.split(r"[^\w.]|\.\.", self._before)[-1]
        self.path = dotted.split(".")[:-1]
        """The names before the word, where dots join them to it. One is "" if it is no plain name."""
        self.words: list[str] = re.findall(r"\w+|\S", self._before.removesuffix(dotted))
        """The line's words and symbols before the path."""

    @property
    def other_lines(self) -> str:
        """The file without this line, which is the same from key to key."""
        return blanked(self._text, [self.line])

    @cached_property
    def enclosing(self) -> list[str]:
        """The lines whose blocks this one stands in, outermost first."""
        return [line for line, encloses in self._in_scope if encloses]

    @property
    def in_scenario(self) -> bool:
        lines = (*self.enclosing, self._before)
        return any(re.match(r"\s*(?:\w+\s+)?(?:scenario|fixture)\s", line) for line in lines)

    @property
    def is_in_entry(self) -> bool:
        """Whether it is directly under a line that starts with no keyword, and outside all brackets."""
        is_inside = any(self._before.count(a) > self._before.count(b) for a, b in ("()", "[]", "{}"))
        starts = [line.split()[0] for line in self.enclosing]
        return len(starts) == 1 and starts[0] not in rules_automaton().terminals and not is_inside

    @cached_property
    def accepted(self) -> set[str]:
        """The grammar's terminals that may come next. There are none in a comment, or in a text's words."""
        first = len(self._above)
        if indent_of(self._before + _STOP):
            starts = (
                n
                for n in reversed(range(first))
                if holds_code(self._above[n]) and not indent_of(self._above[n])
            )
            first = next(starts, first)
        lines, _ = read_lines("", "\n".join([*self._above[first:], self._before + _STOP]))
        stop = lines[-1].tokens[-1] if lines else None
        if not (stop and stop.kind == BAD and stop.at[1:] == (self.line - first, self.start)):
            return set()
        automaton = rules_automaton()
        failure = Layout(automaton, lines).read().last_failure
        if failure and failure[:2] == (len(lines) - 1, len(lines[-1].tokens) - 1):
            return automaton.accepted(failure.stack)
        return {"NAME"}  # The parser was lost before it came here.

    @cached_property
    def keywords(self) -> list[str]:
        terminals = rules_automaton().terminals
        return sorted(word for word in terminals if word.isalpha() and terminals[word] in self.accepted)

    @cached_property
    def locals(self) -> dict[str, str]:
        """Each local in scope, with the word that may tell its type."""
        found: dict[str, str] = {}
        for line, encloses in (*self._in_scope, (self._whole_line, True)):
            code = _TEXT.sub("", line[:_MOST_CHARACTERS])
            if line is not self._whole_line:
                found |= {match[1]: match[2] or match[3] or "" for match in _LASTING.finditer(code)}
            if encloses:
                found |= {match[1]: match[2] for pattern in _DECLARING for match in pattern.finditer(code)}
                if (hook := _HOOK.match(code)) and hook[3]:
                    found |= dict.fromkeys(re.findall(r"\w+", hook[3]), "")
        return found

    @cached_property
    def hooked(self) -> list[tuple[str, str | None]]:
        """The rules whose own parameters are in scope, each with its option if one is named."""
        found: list[tuple[str, str | None]] = []
        for line in (*self.enclosing, self._before):
            code = _TEXT.sub("", line[:_MOST_CHARACTERS])
            if (hook := _HOOK.match(code)) and (hook[2] or hook[3] is None):
                found.append((hook[1], None if hook[3] else hook[2]))
            elif option := _ADDED_OPTION.search(code):
                found.append((option[1], None))
        return found

    @cached_property
    def _in_scope(self) -> list[tuple[str, bool]]:
        """The lines above whose locals reach this one, and for each whether this one is in its block."""
        found = []
        indent = indent_of(self._before + _STOP)
        for line in filter(holds_code, reversed(self._above)):
            if not indent:
                break
            if indent_of(line) <= indent:
                found.append((line, indent_of(line) < indent))
                indent = indent_of(line)
        return found[::-1]
