"""What holds at one point of the rules, on the ways that lead there."""

from __future__ import annotations

from typing import NamedTuple

from attrs import Factory, define, evolve

from shogun_rules.checker import typed
from shogun_rules.checker.audiences.clauses import Clause
from shogun_rules.checker.audiences.findings import Answer, Leak
from shogun_rules.checker.audiences.values import Choice, Secret, Stored, Symbol, Symbols, Value, merged


class Suspect(NamedTuple):
    """A leak that is forgiven if the secret is shown or played before the next decision."""

    leak: Leak
    secret: Secret
    audience: tuple[Symbol, ...]
    symbol: Symbol


@define
class Path:
    locals: dict[typed.Local, Value] = Factory(dict)
    versions: dict[typed.Variable, int] = Factory(dict)
    """Each variable's latest change. Later changes have higher numbers."""
    holds: dict[typed.Variable, Symbol] = Factory(dict)
    """What was last put into state that has no index."""
    emptied: dict[typed.Variable, int] = Factory(dict)
    """The latest version whose secret has left the state."""
    switched_on: dict[Clause, bool] = Factory(dict)
    """The conditional clauses that may hold, and whether they surely do."""
    switched_for: dict[Clause, frozenset[Symbol]] = Factory(dict)
    """For those that were switched on for one cell alone, its indexes."""
    shown: set[Secret | Symbol] = Factory(set)
    """The secrets and values that the rules have shown to everyone."""
    shown_versions: set[tuple[typed.Variable, int]] = Factory(set)
    """The variables whose every cell they have shown."""
    known_by: set[tuple[Secret, Symbol]] = Factory(set)
    """Who has learned a secret, apart from those who see its cell."""
    kept_in: dict[Secret, Stored] = Factory(dict)
    """The secret cell that a value was last put into."""
    taken_from: dict[Secret, Stored] = Factory(dict)
    """The secret cell that it was last moved out of. Whoever sees that cell saw it go."""
    suspects: dict[Suspect, None] = Factory(dict)
    just_told: dict[Choice, Suspect] = Factory(dict)
    """The choices told since the last decision. That is a leak if they are then laid face down."""
    carried: dict[typed.Local, Leak | None] = Factory(dict)
    """The locals that have kept a secret across a decision, with the warning that is due if they are read."""
    answers: frozenset[Answer] = frozenset()
    """What the last decision may have been."""

    def copy(self, symbols: Symbols) -> Path:
        parts = {name: getattr(self, name).copy() for name in _CONTAINERS}
        symbols.spend(sum(map(len, parts.values())) // 200)
        return evolve(self, **parts)

    def absorb(self, other: Path, symbols: Symbols) -> None:
        """Become what holds where two ways meet. What either may have shown counts as shown."""
        for local, theirs in other.locals.items():
            mine = self.locals.setdefault(local, theirs)
            if mine is not theirs:
                self.locals[local] = either(self.unshown(mine), other.unshown(theirs), symbols)
        for latest, others in ((self.versions, other.versions), (self.emptied, other.emptied)):
            latest.update({v: version for v, version in others.items() if version > latest.get(v, -1)})
        self.holds = {v: symbol for v, symbol in self.holds.items() if other.holds.get(v) == symbol}
        self.switched_on |= other.switched_on
        self.switched_for |= other.switched_for
        self.shown |= other.shown
        self.shown_versions |= other.shown_versions
        self.known_by |= other.known_by
        self.kept_in |= other.kept_in
        self.taken_from |= other.taken_from
        self.suspects |= other.suspects
        self.just_told |= other.just_told
        self.carried |= {local: leak for local, leak in other.carried.items() if not self.carried.get(local)}
        self.answers |= other.answers

    def unshown(self, value: Value) -> Value:
        """The value, without the secrets that it no longer keeps from anyone."""
        if not value.secrets:
            return value
        secrets = {} if value.symbol in self.shown else value.secrets
        return value._replace(secrets={s: share for s, share in secrets.items() if not self.is_shown(s)})

    def is_shown(self, secret: Secret) -> bool:
        whole = isinstance(secret, Stored) and (secret.variable, secret.version) in self.shown_versions
        return whole or secret in self.shown

    def hiding_place(self, secret: Secret) -> Stored | None:
        """The cell that keeps it hidden. There is none for a bare choice, or once the cell is emptied."""
        place = self.kept_in.get(secret, secret)
        if isinstance(place, Choice) or place.version <= self.emptied.get(place.variable, -1):
            return None
        return place


_CONTAINERS = [name for name in Path.__annotations__ if name != "answers"]


def either(one: Value, other: Value, symbols: Symbols) -> Value:
    symbol = one.symbol if one.symbol == other.symbol else symbols.fresh()
    sized = all(value.size_is_public or not value.secrets for value in (one, other))
    return Value(symbol, merged(one.secrets, other.secrets), sized, one.at)


def joined(paths: list[Path], symbols: Symbols) -> Path | None:
    """Where these ways meet, or `None` if there is none."""
    for other in paths[1:]:
        paths[0].absorb(other, symbols)
    return paths[0] if paths else None
