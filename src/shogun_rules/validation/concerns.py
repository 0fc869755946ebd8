"""Concerns: what breaks no game, but may not be what the author of an edit meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import asdict, field, filters, frozen

from shogun_rules.checker.audiences.findings import Leak
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.checking import leaks_of
from shogun_rules.validation.footprints import Footprints


@frozen
class Concern:
    kind: str
    """Such as `secret_shown`."""
    message: str
    source: str
    """The `file:line` in the edit."""
    evidence: dict[str, Any] = field(hash=False)
    """What shows it, as JSON-ready data. Its keys depend on the kind."""
    save: str | None = field(default=None, eq=False, repr=False)
    """The text of a saved game that shows it, if the evidence is a game."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self, filter=filters.exclude("save"))

    def __str__(self) -> str:
        return f"{self.source}: {self.message} ({self.kind})"


def secrets_shown(changes: Changes, rules: Ruleset) -> Iterator[Concern]:
    """The warnings about secrets that the edit brings. With nothing to compare with, that is all of them."""
    before, after = changes.before, changes.after
    leaks = leaks_of(after)
    old = {_identity(before, leak) for leak in leaks_of(before)} if leaks and before is not after else set()
    for leak in leaks:
        if _identity(after, leak) not in old:
            evidence = {
                "secret": leak.secret,
                "shown_at": str(leak.at),
                "line": _line(after, leak.at),
                "reached_from": list(map(str, leak.callers)),
            }
            message = f"{leak.message[0].upper()}{leak.message[1:]}."
            yield Concern("secret_shown", message, str(_place_in_edit(leak, changes, rules)), evidence)


def secrets_dropped(changes: Changes, before: Ruleset | None, after: Ruleset) -> Iterator[Concern]:
    """Secret state that is declared again for another reason, and loses its `seen by` on the way."""
    secrets = {
        state.name.text: state for state in (before.all(tree.State) if before else ()) if state.seen_by
    }
    for new in after.all(tree.State):
        old = secrets.get(name := new.name.text)
        is_replaced = any((c.verb, c.kind, c.name) == ("changed", "state", name) for c in changes.differences)
        if old and is_replaced and not new.seen_by and _contents(old) != _contents(new):
            message = (
                f"'{name}' was a secret, and with no 'seen by' it is now public; "
                "give it its old clause, or say 'seen by all' if it is meant to be shown."
            )
            line = _line(changes.after, new.at)
            evidence = {"secret": name, "shown_at": str(new.at), "line": line, "reached_from": []}
            yield Concern("secret_shown", message, str(new.at), evidence)


def _contents(state: tree.State) -> tuple[object, ...]:
    return state.type, state.initial, state.at_most


def _identity(bundle: Bundle, leak: Leak) -> tuple[str, str]:
    """The same for one leak in two versions of a file, whose lines may have moved."""
    return leak.message, _line(bundle, leak.at)


def _line(bundle: Bundle, at: Position) -> str:
    return bundle.diagnostic(at, "").excerpt.partition("\n")[0].strip()


def _place_in_edit(leak: Leak, changes: Changes, rules: Ruleset) -> Position:
    """The leak's own line if the edit wrote it; else the edit's line that leads there, or that touches it."""
    layers, places = changes.after.layers, (leak.at, *leak.callers)
    added = {file.name for layer in layers[1:] for file in layer.files}
    if own := [at for at in places if at.file in added]:
        return own[0]
    footprints = Footprints(rules)
    for at in places:
        for change in footprints.of([at], traced=False).touched_by(changes.differences):
            if change.verb != "removed":
                return at if not added and change.place.file == at.file else change.place
    return leak.at
