"""The errors that the library raises on purpose."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

import attrs

_ORDINARY = frozenset(
    "\n"
    "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004"  # Spaces.
    "\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
    "\u00ad\u180e\u200b\u200c\u200d\u2060"  # Joiners, and marks of where a word may break.
    "\u061c\u200e\u200f"  # Direction marks. Unlike overrides, they cannot reverse the letters of a word.
    "\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2"  # Visible signs of Arabic and Syriac.
)
# A regional flag is spelt in tag characters, which anywhere else could carry hidden text.
_FLAG_OR_CHARACTER = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f|[^ -~]")


def printable(text: str) -> str:
    """The text, with terminal controls and characters that can disguise text spelt out as escapes."""
    return text if text.isprintable() else _FLAG_OR_CHARACTER.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    found = match[0]
    is_emoji = "\U0001f300" <= found[0] <= "\U0001faff"  # It may be newer than Python's tables.
    return found if found in _ORDINARY or is_emoji else repr(found)[1:-1]


@attrs.frozen
class Diagnostic:
    """One fault in a rule file, with its place and the line that it stands on."""

    path: str
    line: int
    column: int
    message: str
    severity: Literal["error", "warning"] = "error"
    excerpt: str = ""
    """The line itself and, below it, a caret under the fault."""

    def __str__(self) -> str:
        head = f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.message}"
        return printable(f"{head}\n{self.excerpt}" if self.excerpt else head)


@attrs.frozen
class Refusal:
    """Why an action is not legal. `condition` names the one that fails, and `source` is its `file:line`."""

    condition: str
    text: str
    source: str

    def __str__(self) -> str:
        return f"{self.text} ({self.condition}, {self.source})"

    def to_json(self) -> dict[str, str]:
        return attrs.asdict(self)


class Error(Exception):
    """The base of every error that the library raises on purpose."""


class RulesError(Error):
    """The rules have a fault, found on loading them or while they ran."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class RulesNotFound(RulesError):
    """A game or variant that the caller named does not exist, or cannot be read."""


class IllegalAction(Error):
    """The rules do not allow this now. The game is unchanged."""

    def __init__(self, message: str, refusal: Refusal | None = None) -> None:
        super().__init__(message)
        self.refusal = refusal


class UnknownAction(IllegalAction):
    """No decision in this game has such an action."""


class SaveError(Error):
    """A saved game cannot be opened."""


class ResampleError(Error):
    """No other deal of the secrets was found within the limit of tries."""


class UsageError(Error, ValueError):
    """An argument makes no sense for this game, such as an unknown player."""


def require_type(name: str, value: object, kind: type | tuple[type, ...]) -> None:
    """Raise `UsageError` unless the argument called `name` is of this type, or of one of these types."""
    if not isinstance(value, kind):
        kinds = kind if isinstance(kind, tuple) else (kind,)
        wanted = " or ".join("None" if one is type(None) else one.__name__ for one in kinds)
        raise UsageError(f"{name} must be of type {wanted}, not {value!r:.100}")
