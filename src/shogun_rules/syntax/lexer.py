"""From a rule file's text to lines of tokens. Which words are keywords is decided later."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from shogun_rules.syntax import limits
from shogun_rules.syntax.source import Position, SourceError, Span
from shogun_rules.syntax.tree import Comment

NAME, NUMBER, WORDS, QUOTE, UNQUOTE = "NAME", "NUMBER", "WORDS", "_QUOTE", "_UNQUOTE"
PLURAL, SYMBOL, BAD = "PLURAL", "symbol", "bad"


class Token:
    """`type` is the grammar's terminal, once layout has chosen it. A `BAD` token's text is a message."""

    __slots__ = ("at", "end", "kind", "text", "type")

    def __init__(self, kind: str, text: str, at: Position, end: int = 0) -> None:
        self.kind = self.type = kind
        self.text = text
        self.at = at
        self.end = end
        """The column just past its end; 0 for a token that only marks a line or block."""


class Line(NamedTuple):
    margin: str
    indent: int
    tokens: list[Token]


_TOKEN = re.compile(
    r"""\s*(?:
      (?P<NAME>[A-Za-z_]\w*(?![^\x00-\x7f]|\w))
    | (?P<foreign>&&|\|\||//|\*\*|[*/]=|->|=>|<>|===|\.\.\.|[0-9]+\.[0-9]+)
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
_SYMBOL_ADVICE = {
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


def read_lines(file: str, text: str) -> tuple[list[Line], list[Comment]]:
    """The lines that hold any token, and the comments. Quoted lines in a row become one text."""
    lines: list[Line] = []
    comments: list[Comment] = []
    faults = 0
    for number, line in enumerate(text.split("\n"), 1):
        scanner = Scanner(file, number, line)
        tokens = scanner.scan()
        if scanner.comment:
            comments.append(scanner.comment)
        if not tokens:
            continue
        if tokens[0].kind == QUOTE and lines and lines[-1].tokens[-1].kind == UNQUOTE:
            lines[-1].tokens[-1:] = [Token(WORDS, " ", tokens[0].at), *tokens[1:]]
        elif tokens[0].kind == QUOTE and lines and _is_lone_assumed(lines[-1]):
            # Joined here, or layout could take `assumed` for a mark on the line above it.
            lines[-1].tokens.extend(tokens)
        else:
            margin = line[: len(line) - len(line.lstrip())]
            margin = re.sub(r"[^\t]", " ", margin.replace("\u3000", "  "))
            lines.append(Line(margin, len(margin.expandtabs()), tokens))
        faults += tokens[-1].kind == BAD
        if faults == limits.FAULTS:
            break
    return lines, comments


def _is_lone_assumed(line: Line) -> bool:
    return len(line.tokens) == 1 and line.tokens[0].text == "assumed"


class Scanner:
    """Reads one line."""

    def __init__(self, file: str, number: int, line: str) -> None:
        self.file, self.number, self.line = file, number, line
        self.tokens: list[Token] = []
        self.comment: Comment | None = None

    def scan(self) -> list[Token]:
        try:
            if len(self.line) > limits.LINE_CHARACTERS:
                message = f"this line is over the limit of {limits.LINE_CHARACTERS:,} characters"
                raise SourceError(self._at(limits.LINE_CHARACTERS), message)
            self._code(0, 0)
        except SourceError as fault:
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
                self.tokens.append(Token(SYMBOL, text, at, offset + 1))
                if texts:
                    braces += (text == "{") - (text == "}")
                    if not braces:
                        return offset
            elif kind == NAME and len(text) <= limits.NAME_CHARACTERS:
                self.tokens.append(Token(NAME, text, at, offset + 1))
            elif kind == "end":
                if text and not texts:
                    comment = self.line[offset - 1 :].rstrip()
                    span = Span(at.line, at.column, at.line, at.column + len(comment))
                    self.comment = Comment(at, comment, span=span)
                break
            elif kind == NUMBER:
                self.tokens.append(Token(NUMBER, _number(text, at), at, offset + 1))
            elif kind == "quote" and (texts or text != '\\"'):
                offset = self._text(offset, text, at, texts + 1)
            elif kind == "foreign":
                advice = _SYMBOL_ADVICE.get(
                    text, "numbers are whole" if text[0].isdigit() else "multiply instead"
                )
                raise SourceError(at, f"'{text}' has no meaning here; {advice}")
            else:
                self.tokens.append(Token(NAME, _name(text, at), at, offset + 1))
        return None

    def _text(self, offset: int, quote: str, start: Position, texts: int) -> int:
        if texts > _DEEPEST_TEXT:
            raise SourceError(start, f"texts are nested more than {_DEEPEST_TEXT} deep here")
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
                self.tokens.append(Token(UNQUOTE, '"', self._at(offset - 1), offset + 1))
                return offset
            offset = self._placeholder(found.start(), texts)
            words, words_at = "", self._at(offset)
        curly = " (the '”' on this line does not match it)" if quote == '"' and "”" in self.line else ""
        raise _Unclosed(start, f"this text has no closing quote{curly}")

    def _placeholder(self, offset: int, texts: int) -> int:
        if plural := _PLURAL.match(self.line, offset):
            self.tokens.append(Token(PLURAL, plural[1], self._at(offset), plural.end() + 1))
            return plural.end()
        try:
            end = self._code(offset, texts)
        except _Unclosed:
            end = None
        if end is None:
            raise _Unclosed(self._at(offset), "this '{' is never closed; write '{{' for a brace in text")
        return end


class _Unclosed(SourceError):
    pass


def _number(text: str, at: Position) -> str:
    if not (text.isascii() and text.isdigit()):
        raise SourceError(at, f"'{text[:40]}' is not a number, and a name cannot start with a digit")
    digits = text.lstrip("0") or "0"
    if len(digits) > len(str(limits.NUMBER)) or int(digits) > limits.NUMBER:
        raise SourceError(at, f"this number is over the limit of {limits.NUMBER:,}")
    return digits


def _name(text: str, at: Position) -> str:
    for offset, character in enumerate(text):
        if not ("_" * bool(offset) + character).isidentifier():
            raise SourceError(at._replace(column=at.column + offset), _unexpected(character))
    if len(text) > limits.NAME_CHARACTERS:
        raise SourceError(at, f"this name is over the limit of {limits.NAME_CHARACTERS} characters")
    return unicodedata.normalize("NFC", text)


def _unexpected(character: str) -> str:
    """Name a character that the language has no use for."""
    code = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    if not character.isprintable():
        return f"the invisible character {code} has no meaning here; delete it"
    plain = unicodedata.normalize("NFKC", character)
    advice = _SYMBOL_ADVICE.get(character) or (
        f"write '{plain}'" if plain != character and plain.isascii() else ""
    )
    shown = f"'{character}'" if character.isascii() else f"'{character}' ({code})"
    return f"{shown} has no meaning here" + (f"; {advice}" if advice else "")
