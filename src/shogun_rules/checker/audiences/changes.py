"""Follows secrets through the lines that change state or tell of it."""

from __future__ import annotations

from functools import partial

from shogun_rules.checker import typed
from shogun_rules.checker.audiences import findings
from shogun_rules.checker.audiences.expressions import Evaluator
from shogun_rules.checker.audiences.knowledge import Audience
from shogun_rules.checker.audiences.paths import Suspect
from shogun_rules.checker.audiences.values import (
    EVERYONE,
    Choice,
    Secrets,
    Share,
    Stored,
    Value,
    at_least,
    at_most,
    merged,
)
from shogun_rules.checker.conversions import operation
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import BOOL, INT
from shogun_rules.syntax.source import Position

_ALL = (EVERYONE,)


class Changes:
    def __init__(self, rules: typed.TypedRuleset, evaluator: Evaluator) -> None:
        self._score = rules.score_variable
        self._evaluator = evaluator
        self._knowledge = evaluator.knowledge
        self._chosen: set[typed.Variable] = set()
        """The secret state that players fill with their choices."""

    def assign(self, node: typed.Assign, guards: Secrets) -> None:
        """`guards` are the secrets on which it depends whether this line runs."""
        knowledge, target = self._knowledge, node.target
        value = self._evaluator.value(node.value)
        if isinstance(target, typed.Read):
            before = knowledge.path.locals.get(target.local)
            if guards and not (node.declares or node.chosen):
                value = Value(knowledge.symbols.fresh(), merged(value.secrets, guards))
            at = before.at if before and not node.declares else None
            self._evaluator.bind(target.local, value._replace(at=at or node.at))
        elif isinstance(target, typed.Cell):
            if target.type == BOOL and not target.variable.secret:
                # To set a flag only if a secret is so is to copy that fact.
                facts: Secrets = {s: share for s, share in guards.items() if isinstance(s, Stored)}
                value = Value(knowledge.symbols.fresh(), merged(value.secrets, facts)) if facts else value
            self._store(node, target, value)

    def _store(self, node: typed.Assign, target: typed.Cell, value: Value) -> None:
        knowledge, variable = self._knowledge, target.variable
        adds = variable in self._evaluator.reads(node.value)
        indexes = self._locate(node.at, target, "scored" if variable is self._score else None)
        if not variable.secret:
            # A secret that earns or costs something is played on purpose.
            is_copy = not (variable is self._score or (adds and variable.type == INT))
            message = partial(findings.copied, variable=variable.name) if is_copy else None
            knowledge.tell(value, _ALL, node.at, message)
        knowledge.changed(variable, node.value, replaces=not adds, indexes=indexes)
        if not variable.secret and not variable.indexes:
            knowledge.path.holds[variable] = value.symbol
        if variable.secret:
            choices = [secret for secret in value.secrets if isinstance(secret, Choice)]
            if choices:
                self._chosen.add(variable)
            if not adds:
                knowledge.hide(value, self._evaluator.stored(variable, indexes))
            for card in (choice for choice in choices if adds and choice.among_secrets):
                added = Value(card.symbol, {card: value.secrets[card]})
                knowledge.hide(added, self._evaluator.stored(variable, indexes))

    def move(self, node: typed.Move) -> None:
        knowledge, evaluator = self._knowledge, self._evaluator
        what = evaluator.value(node.what or node.source)
        source = evaluator.stored(node.source.variable, self._locate(node.at, node.source, None))
        indexes = self._locate(node.at, node.destination, None)
        places = (source, evaluator.stored(node.destination.variable, indexes))
        in_sight = any(not p.variable.secret or knowledge.sees(EVERYONE, p) for p in places)
        if in_sight and knowledge.in_together:
            # A choice of several is kept in state that the checker adds.
            for choice in (s for s in what.secrets if isinstance(s, Choice) or s.variable.implicit):
                knowledge.report(knowledge.leak(node.at, choice, findings.SHOWN_EARLY))
        if in_sight:
            knowledge.reveal(what, _ALL)
        else:
            knowledge.path.taken_from |= dict.fromkeys(what.secrets, source)
        knowledge.changed(source.variable, None, replaces=not (node.what and node.source.type.collection))
        knowledge.changed(node.destination.variable, None, replaces=False)
        if not in_sight:
            knowledge.hide(what, evaluator.stored(node.destination.variable, indexes))

    def draw(self, node: typed.Draw) -> None:
        cells = (node.source, node.destination)
        audience = tuple(
            player
            for cell in cells
            for player in self._audience(self._evaluator.stored(cell.variable, self._indexes(cell)))
        )
        self._knowledge.tell(self._evaluator.value(node.count), audience, node.at, None)
        for cell in cells:
            self._locate(node.at, cell, "drew", audience)
            self._knowledge.changed(cell.variable, None, replaces=False)

    def look(self, node: typed.Look) -> None:
        """Places are not followed, so whoever looks at some of a pile is taken to know its whole order."""
        if node.lookers and (pile := node.pile.variable.pile):
            audience = self._evaluator.audience(operation(Op.AUDIENCE_OF_ALL, INT, node.lookers))
            self._knowledge.teach(self._evaluator.stored(pile.order, self._indexes(node.pile)), audience)

    def roll(self, node: typed.Roll) -> None:
        knowledge, faces = self._knowledge, self._evaluator.value(node.faces)
        count = self._evaluator.values([node.count] if node.count else [])
        if isinstance(node.target, typed.Cell):
            self._locate(node.at, node.target, "rolled")
            knowledge.changed(node.target.variable, node.faces, replaces=True)
        elif isinstance(node.target, typed.Read):
            for value in (faces, *count):
                knowledge.tell(value, _ALL, node.at, None)
            knowledge.show_guards()
            self._evaluator.bind(node.target.local, Value(knowledge.symbols.fresh()))

    def announce(self, node: typed.Announce) -> None:
        knowledge, audience = self._knowledge, self._evaluator.audience(node.audience)
        whom = "everyone" if EVERYONE in audience else "another player"
        message = partial(findings.told, node.kind, whom)
        for value in self._evaluator.values(node.text.values):
            if node.reveals:
                knowledge.reveal(value, audience)
            else:
                knowledge.tell(value, audience, node.at, message)
        for guard in knowledge.guards:
            # The playtest judges an event that happens because of state; it cannot vary a choice.
            choices: Secrets = {s: share for s, share in guard.value.secrets.items() if isinstance(s, Choice)}
            if not node.reveals and not guard.option and knowledge.hidden_from(audience, choices):
                knowledge.tell(Value(guard.value.symbol, choices), audience, node.at, message)
        knowledge.show_guards(audience)

    def _indexes(self, cell: typed.Cell) -> list[Value]:
        return self._evaluator.values(cell.indexes)

    def _audience(self, cell: Stored, size: bool = True) -> Audience:
        """Who sees a cell or, with `size`, at least its size. It leaves out those whom state names."""
        knowledge = self._knowledge
        if not cell.variable.secret:
            return _ALL
        clauses = (c for c in knowledge.clauses[cell.variable] if size or not c.size_only)
        return tuple(seer for c in clauses if knowledge.may_hold(c) for seer in knowledge.seers(c, cell))

    def _locate(
        self, at: Position, cell: typed.Cell, event: str | None, audience: Audience | None = None
    ) -> list[Value]:
        """The indexes of a cell that changes. Whoever sees the change, or is told of it, learns them."""
        knowledge, indexes = self._knowledge, self._indexes(cell)
        if audience is None:
            counted = cell.type.collection and event != "rolled"
            audience = self._audience(self._evaluator.stored(cell.variable, indexes), counted)
        for index in indexes:
            for secret in knowledge.hidden_from(audience, at_least(Share.PART, index.secrets)):
                # To carry out a secret order is to show it on purpose.
                is_order = isinstance(secret, Choice) or secret.variable in self._chosen
                if event in ("drew", "rolled") or not is_order:
                    message = findings.cell_named(event, cell.variable.name, knowledge.words_for(secret))
                    leak = knowledge.leak(at, secret, message)
                    knowledge.path.suspects[Suspect(leak, secret, audience, index.symbol)] = None
            knowledge.tell(index, audience, at, None)
        if EVERYONE in audience:
            knowledge.show_guards()
        return indexes


def conditions_of(secrets: Secrets) -> Secrets:
    """What a value tells of the conditions under which it was set."""
    return merged(
        at_most(Share.PART, secrets), {s: share for s, share in secrets.items() if isinstance(s, Choice)}
    )
