"""Who sits where."""

from __future__ import annotations

import re

from attrs import field, frozen

from shogun_rules.errors import UsageError, printable, require_type

MAX_NAME_LENGTH = 40


def _check_name(_seat: object, _field: object, name: str) -> None:
    require_type("name", name, str)
    if not name.strip() or len(name) > MAX_NAME_LENGTH:
        raise UsageError(f"a name has 1 to {MAX_NAME_LENGTH} characters, and is not blank")
    if "\n" in name or printable(name) != name:
        raise UsageError(f"a name is one line of visible characters, not {name!r}")


@frozen
class Seat:
    """A player's display name, and the name of the bot that plays for them, if one does."""

    name: str = field(validator=_check_name)
    bot: str | None = None


def is_built_in(bot: str) -> bool:
    """Whether making this bot imports no module."""
    return bool(re.fullmatch(r"\s*(\w+|ismcts:\d+)\s*", bot))
