"""From a rule file's text to lines of tokens. Which words are keywords is decided later."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from shogun_rules.syntax import limits
from shogun_rules.syntax.source import Position

NAME, NUMBER, WORDS, QUOTE, UNQUOTE = "NAME", "NUMBER", "WORDS", "_QUOTE", "_UNQUOTE"
PLURAL, SYMBOL, BAD = "PLURAL", "symbol", "bad"


class Token:
    """`type` is the grammar's terminal, once layout has chosen it. A `BAD` token's text is a message."""

    __slots__ = ("at", "kind", "text", "type")

    def __init__(self, kind: str, text: str, at: Position) -> None:
        self.kind = self.type = kind
        self.text = text
        self.at = at


class Line(NamedTuple):
    margin: str
    indent: int
    tokens: list[Token]


class Fault(Exception):
    """A fault of syntax, before it is made into a diagnostic."""

    def __init__(self, at: Position, message: str) -> None:
        self.at, self.message = at, message


_TOKEN = re.compile(
    r"""\s*(?:
      (?P<NAME>[A-Za-z_]\w*(?![^\x00-\x7f]|\w))
    | (?P<slip>&&|\|\||//|\*\*|[*/]=|->|=>|<>|===|\.\.\.|[0-9]+\.[0-9]+)
    | (?P<symbol>\.\.|[-+=!<>]=|[-+*/=<>()\[\]{},.:?])
    | (?P<quote>\\?"|[“”„«])
    | (?P<NUMBER>[0-9]\w*)
    | (?P<end>\#|$)
    | (?P<other>[^\s\x00-/:-@\[-^`{-\x7f“”„«]+|.)
    )""",
    re.VERBOSE,
)
_IN_TEXT = re.compile(r'\\["\\]|\{\{|\}\}|[{"“”»]')
_PLURAL = re.compile(r'\{([^{}|"]*\|[^{}|"]*)\}')
_CLOSING_QUOTES = {'"': ('"',), '\\"': ('\\"',), "«": ("»",), "„": ("“", "”")}
_CURLY_CLOSERS = ("”", '"')
_DEEPEST_TEXT = 5
_SLIPS = {
    symbol: advice
    for symbols, advice in {
        "&& &": "write 'and'",
        "|| |": "write 'or'",
        "!": "write 'not'",
        "%": "write 'mod' for a remainder, or '* 10 / 100' for a percentage",
        "//": "a comment starts with '#', and '/' rounds down",
        "*= /=": "only '=', '+=' and '-=' change a value",
        "->": "a result's type follows ':'",
        "=> ≥": "write '>='",
        "≤": "write '<='",
        "<> ≠": "write '!='",
        "===": "write '=='",
        "... …": "a range is written as in 1..6",
        "– — −": "write '-'",
        "×": "write '*'",
        "' ‘ ’ `": "text stands in double quotes",
        ";": "give each statement a line of its own",
        "\\": "a line goes on by itself after an operator or a comma, or inside brackets",
    }.items()
    for symbol in symbols.split()
}


def read_lines(file: str, text: str) -> list[Line]:
    """The lines that hold any token. Quoted lines that follow each other become one text."""
    lines: list[Line] = []
    faults = 0
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _Scanner(file, number, line).scan()
        if not tokens:
            continue
        if tokens[0].kind == QUOTE and lines and lines[-1].tokens[-1].kind == UNQUOTE:
            lines[-1].tokens[-1:] = [Token(WORDS, " ", tokens[0].at), *tokens[1:]]
        elif tokens[0].kind == QUOTE and lines and _is_lone_assumed(lines[-1]):
            lines[-1].tokens.extend(
                tokens
            )  # A ruling, which layout might take for the mark on the line above.
        else:
            margin = line[: len(line) - len(line.lstrip())]
            margin = re.sub(r"[^\t]", " ", margin.replace("\u3000", "  "))
            lines.append(Line(margin, len(margin.expandtabs()), tokens))
        faults += tokens[-1].kind == BAD
        if faults == limits.FAULTS:
            break
    return lines


def _is_lone_assumed(line: Line) -> bool:
    return len(line.tokens) == 1 and line.tokens[0].text == "assumed"


class _Scanner:
    def __init__(self, file: str, number: int, line: str) -> None:
        self.file, self.number, self.line = file, number, line
        self.tokens: list[Token] = []

    def scan(self) -> list[Token]:
        try:
            if len(self.line) > limits.LINE_CHARACTERS:
                message = f"this line is over the limit of {limits.LINE_CHARACTERS:,} characters"
                raise Fault(self._at(limits.LINE_CHARACTERS), message)
            self._code(0, 0)
        except Fault as fault:
            # What follows the fault's own place was only read in looking for its end.
            self.tokens = [token for token in self.tokens if token.at < fault.at]
            self.tokens.append(Token(BAD, fault.message, fault.at))
        return self.tokens

    def _at(self, offset: int) -> Position:
        return Position(self.file, self.number, offset + 1)

    def _code(self, offset: int, texts: int) -> int | None:
        """Scan to the end of the line; or, inside `texts` texts, to just past the placeholder's end."""
        braces = 0
        while found := _TOKEN.match(self.line, offset):
            kind = found.lastgroup or ""
            text, offset = found[kind], found.end()
            at = Position(self.file, self.number, offset - len(text) + 1)
            if kind == SYMBOL:
                self.tokens.append(Token(SYMBOL, text, at))
                if texts:
                    braces += (text == "{") - (text == "}")
                    if not braces:
                        return offset
            elif kind == NAME and len(text) <= limits.NAME_CHARACTERS:
                self.tokens.append(Token(NAME, text, at))
            elif kind == "end":
                break
            elif kind == NUMBER:
                self.tokens.append(Token(NUMBER, _number(text, at), at))
            elif kind == "quote" and (texts or text != '\\"'):
                offset = self._text(offset, text, at, texts + 1)
            elif kind == "slip":
                advice = _SLIPS.get(text, "numbers are whole" if text[0].isdigit() else "multiply instead")
                raise Fault(at, f"'{text}' has no meaning here; {advice}")
            else:
                self.tokens.append(Token(NAME, _name(text, at), at))
        return None

    def _text(self, offset: int, quote: str, start: Position, texts: int) -> int:
        if texts > _DEEPEST_TEXT:
            raise Fault(start, f"texts are nested more than {_DEEPEST_TEXT} deep here")
        closers = _CLOSING_QUOTES.get(quote, _CURLY_CLOSERS)
        self.tokens.append(Token(QUOTE, '"', start))
        words, words_at = "", self._at(offset)
        while found := _IN_TEXT.search(self.line, offset):
            mark = found[0]
            words += self.line[offset : found.start()]
            offset = found.end()
            if mark != "{" and mark not in closers:
                words += mark[-1]
                continue
            if words:
                self.tokens.append(Token(WORDS, words, words_at))
            if mark != "{":
                self.tokens.append(Token(UNQUOTE, '"', self._at(offset - 1)))
                return offset
            offset = self._placeholder(found.start(), texts)
            words, words_at = "", self._at(offset)
        curly = " (the '”' on this line does not match it)" if quote == '"' and "”" in self.line else ""
        raise _Unclosed(start, f"this text has no closing quote{curly}")

    def _placeholder(self, offset: int, texts: int) -> int:
        if plural := _PLURAL.match(self.line, offset):
            self.tokens.append(Token(PLURAL, plural[1], self._at(offset)))
            return plural.end()
        try:
            end = self._code(offset, texts)
        except _Unclosed:
            end = None
        if end is None:
            raise _Unclosed(self._at(offset), "this '{' is never closed; write '{{' for a brace in text")
        return end


class _Unclosed(Fault):
    pass


def _number(text: str, at: Position) -> str:
    if not (text.isascii() and text.isdigit()):
        raise Fault(at, f"'{text[:40]}' is not a number, and a name cannot start with a digit")
    digits = text.lstrip("0") or "0"
    if len(digits) > len(str(limits.NUMBER)) or int(digits) > limits.NUMBER:
        raise Fault(at, f"this number is over the limit of {limits.NUMBER:,}")
    return digits


def _name(text: str, at: Position) -> str:
    for offset, character in enumerate(text):
        if not ("_" * bool(offset) + character).isidentifier():
            raise Fault(at._replace(column=at.column + offset), _stray(character))
    if len(text) > limits.NAME_CHARACTERS:
        raise Fault(at, f"this name is over the limit of {limits.NAME_CHARACTERS} characters")
    return unicodedata.normalize("NFC", text)


def _stray(character: str) -> str:
    """Name a character that the language has no use for."""
    code = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    if not character.isprintable():
        return f"the invisible character {code} has no meaning here; delete it"
    plain = unicodedata.normalize("NFKC", character)
    advice = _SLIPS.get(character) or (f"write '{plain}'" if plain != character and plain.isascii() else "")
    shown = f"'{character}'" if character.isascii() else f"'{character}' ({code})"
    return f"{shown} has no meaning here" + (f"; {advice}" if advice else "")
