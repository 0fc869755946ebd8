"""Who knows which secret at the line being followed, and what happens when one is shown or hidden."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from shogun_rules.checker import typed
from shogun_rules.checker.audiences.clauses import Clause, clauses_of, is_blank, is_everyone, is_worked_out
from shogun_rules.checker.audiences.findings import Answer, Leak
from shogun_rules.checker.audiences.paths import Path, Suspect
from shogun_rules.checker.audiences.values import (
    EVERYONE,
    Choice,
    Secret,
    Share,
    Stored,
    Symbol,
    Symbols,
    Value,
    at_least,
)
from shogun_rules.checker.effects import reads_of
from shogun_rules.syntax.source import Position

Audience = tuple[Symbol, ...]


class Guard(NamedTuple):
    """A condition, a loop or an option on which the running line depends."""

    at: Position
    value: Value
    reads: frozenset[typed.Variable | None] = frozenset()
    equal: tuple[frozenset[Symbol], ...] = ()
    """The pairs of values that it compares with `==` or `!=`."""
    option: typed.Option | None = None


class Knowledge:
    def __init__(self, rules: typed.TypedRuleset, seers: Callable[[Clause, Stored], Audience]) -> None:
        """`seers` works out whom a clause names for one cell."""
        self.symbols = Symbols()
        self.path = Path()
        self.guards: list[Guard] = []
        self.callers: list[Position] = []
        self.sweeps: list[Symbol] = []
        """The items of the running loops that ask nobody, and so do the same for each item at once."""
        self.leaks: dict[Position, Leak] = {}
        self.hides_choices = False
        self.in_together = False
        self.answers_using_secrets: set[Answer] = set()
        self.seers = seers
        self.clauses = {variable: clauses_of(variable) for variable in rules.variables if variable.secret}
        self._switched_by: defaultdict[typed.Variable, list[Clause]] = defaultdict(list)
        self._named_by_state: set[Clause] = set()
        for clause in (clause for clauses in self.clauses.values() for clause in clauses):
            if reads_of(clause.mask) or is_worked_out(clause.mask):
                self._named_by_state.add(clause)
            for switch in clause.switches:
                self._switched_by[switch].append(clause)
                if clause.negated or (switch.initial and not is_blank(switch.initial)):
                    self.path.switched_on[clause] = False

    # Who knows.

    def knows(self, player: Symbol, secret: Secret) -> bool:
        path = self.path
        if path.is_shown(secret) or (secret, player) in path.known_by:
            return True
        if isinstance(secret, Choice) and self.same(player, secret.chooser):
            return True
        if secret in path.taken_from and self.sees(player, path.taken_from[secret]):
            return True
        places = (secret, path.kept_in.get(secret))
        return any(self.sees(player, p) or path.is_shown(p) for p in places if isinstance(p, Stored))

    def sees(self, player: Symbol, cell: Stored, size: bool = False) -> bool:
        for clause in self.clauses[cell.variable]:
            if (size or not clause.size_only) and self.may_hold(clause):
                if is_everyone(clause.mask) or (player != EVERYONE and clause in self._named_by_state):
                    return True
                if any(seer == EVERYONE or self.same(player, seer) for seer in self.seers(clause, cell)):
                    return True
        return False

    def may_hold(self, clause: Clause) -> bool:
        if not clause.switches or clause in self.path.switched_on:
            return True
        return any(not clause.switches.isdisjoint(guard.reads) for guard in self.guards)

    def same(self, one: Symbol, other: Symbol) -> bool:
        return one == other or any({one, other} in guard.equal for guard in self.guards)

    def unknown_to(self, audience: Audience, secrets: Iterable[Secret]) -> list[Secret]:
        return [secret for secret in secrets if not all(self.knows(player, secret) for player in audience)]

    def hidden_from(self, audience: Audience, secrets: Iterable[Secret]) -> list[Secret]:
        """Those that state is still keeping from someone in the audience."""
        return self.unknown_to(audience, filter(self.path.hiding_place, secrets))

    # Showing and hiding.

    def tell(
        self, value: Value, audience: Audience, at: Position, message: Callable[[str], str] | None
    ) -> None:
        """Let the audience see a value. With a message, it is a leak if that tells of a hidden secret."""
        path, secrets = self.path, self.path.unshown(value).secrets
        for secret in self.unknown_to(audience, at_least(Share.PART, secrets)) if message else ():
            assert message
            leak = self.leak(at, secret, message(self.words_for(secret)))
            suspect = Suspect(leak, secret, audience, value.symbol)
            if path.hiding_place(secret):
                path.suspects[suspect] = None
            elif isinstance(secret, Choice):
                path.just_told[secret] = suspect
        if secrets and EVERYONE in audience:
            path.shown.add(value.symbol)
        for secret in at_least(Share.WHOLE, secrets):
            if isinstance(secret, Choice) and not path.hiding_place(secret):
                self.teach(secret, audience)

    def reveal(self, value: Value, audience: Audience) -> None:
        """Show a value on purpose."""
        path = self.path
        for secret in at_least(Share.WHOLE, value.secrets):
            # One item of a bag is not the bag.
            if isinstance(secret, Choice) or not secret.variable.type.collection:
                self.teach(secret, audience)
        if EVERYONE in audience:
            path.shown.update([value.symbol] if value.secrets else [])
            path.suspects = {s: None for s in path.suspects if s.symbol != value.symbol}
            path.just_told = {c: s for c, s in path.just_told.items() if c.symbol != value.symbol}

    def teach(self, secret: Secret, audience: Audience) -> None:
        if EVERYONE not in audience:
            self.path.known_by.update((secret, player) for player in audience)
        elif isinstance(secret, Stored) and not set(secret.indexes).isdisjoint(self.sweeps):
            self.path.shown_versions.add((secret.variable, secret.version))
        else:
            self.path.shown.add(secret)

    def show_guards(self, audience: Audience = (EVERYONE,)) -> None:
        """Something that the audience sees has happened, so they learn why."""
        for guard in self.guards:
            if guard.value.secrets:
                self.tell(guard.value, audience, guard.at, None)

    def hide(self, value: Value, cell: Stored) -> None:
        """A value has gone into a secret cell."""
        path = self.path
        for choice, suspect in list(path.just_told.items()):
            if choice.symbol == value.symbol and self.sees(choice.chooser, cell):
                path.shown -= {choice, value.symbol}
                path.kept_in[choice] = cell
                path.suspects[suspect] = None
        for secret in at_least(Share.WHOLE, value.secrets):
            if not path.is_shown(secret) and (isinstance(secret, Choice) or not path.hiding_place(secret)):
                path.kept_in[secret] = cell

    def changed(
        self,
        variable: typed.Variable,
        value: typed.Expression | None,
        replaces: bool,
        indexes: Iterable[Value] = (),
    ) -> None:
        """Note a change of state. `value` is what was assigned, if anything, and `indexes` say where."""
        path = self.path
        if replaces:
            path.emptied[variable] = path.versions.get(variable, 0)
        path.versions[variable] = self.symbols.fresh()
        path.holds.pop(variable, None)
        blank = value is not None and is_blank(value)
        for clause in self.clauses.get(variable, ()) if replaces and value and not blank else ():
            if not path.switched_on.get(clause):  # A new secret is taken to start hidden.
                path.switched_on.pop(clause, None)
        one_cell = frozenset(index.symbol for index in indexes).difference(self.sweeps)
        for clause in self._switched_by.get(variable, ()):
            path.switched_for[clause] = one_cell
            if not isinstance(value, typed.Literal):
                path.switched_on[clause] = False
            elif blank == clause.negated:
                path.switched_on[clause] = True
            else:
                path.switched_on.pop(clause, None)
            if clause in path.switched_on:
                self._forgive()

    # Reporting.

    def _forgive(self) -> None:
        self.path.suspects = dict.fromkeys(filter(self._is_still_hidden, self.path.suspects))

    def _is_still_hidden(self, suspect: Suspect) -> bool:
        """It leaves out the conditions around the present line, and what was shown of other cells."""
        path, place = self.path, self.path.hiding_place(suspect.secret)
        if place is None:
            return False
        switched_on, guards, self.guards = path.switched_on, self.guards, []
        path.switched_on = {
            clause: surely
            for clause, surely in switched_on.items()
            if path.switched_for.get(clause, frozenset()).issubset(place.indexes)
        }
        hidden = bool(self.unknown_to(suspect.audience, [suspect.secret]))
        path.switched_on, self.guards = switched_on, guards
        return hidden

    def settle(self) -> None:
        """A decision is due: what was given away and is still hidden is a leak."""
        self._forgive()
        for suspect in self.path.suspects:
            self.report(suspect.leak)
        self.path.suspects, self.path.just_told = {}, {}

    def report(self, leak: Leak) -> None:
        self.leaks.setdefault(leak.at, leak)

    def leak(self, at: Position, secret: Secret, message: str) -> Leak:
        return Leak(at, message, name_of(secret), tuple(reversed(self.callers)))

    def words_for(self, secret: Secret) -> str:
        if isinstance(secret, Stored):
            return f"the secret '{secret.variable.name}'"
        place = self.path.kept_in.get(secret)
        return f"the choice '{secret.name}'" + (f" (kept in '{place.variable.name}')" if place else "")


def name_of(secret: Secret) -> str:
    return secret.name if isinstance(secret, Choice) else secret.variable.name
