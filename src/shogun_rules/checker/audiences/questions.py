"""Follows secrets into a decision: who is asked, what they are shown, and what the locals keep meanwhile."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.audiences import findings
from shogun_rules.checker.audiences.expressions import Evaluator, bare
from shogun_rules.checker.audiences.knowledge import Guard, name_of
from shogun_rules.checker.audiences.values import (
    EVERYONE,
    Choice,
    Secret,
    Share,
    Stored,
    Symbol,
    Value,
    at_least,
)
from shogun_rules.syntax.source import Position

_ALL = (EVERYONE,)


class Questions:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._knowledge = evaluator.knowledge
        self.in_block = False
        """Whether a player's part of a `together` or `negotiate` is running, which others cannot watch."""
        self._asked_after: dict[tuple[Choice, tuple[str, ...]], typed.Option] = {}

    def ask(self, node: typed.Ask) -> Symbol:
        """Follow a question up to its answer, and return who gives that."""
        knowledge, chooser = self._knowledge, self._evaluator.value(node.chooser)
        if not self.in_block:
            self._note_hidden_options(node, chooser.symbol)
            self.wait_for(node.at, chooser)
        self.carry(None)
        self._show_question(node, chooser.symbol)
        knowledge.settle()
        self.carry(chooser.symbol)
        return chooser.symbol

    def wait_for(self, at: Position, players: Value) -> None:
        """Everyone sees who is asked, and so that the conditions on the way here held."""
        knowledge = self._knowledge
        for guard in (*knowledge.guards, Guard(at, players)):
            secrets = knowledge.path.unshown(guard.value).secrets
            telling = [
                secret
                for secret, share in secrets.items()
                if share >= Share.PART or (isinstance(secret, Stored) and secret.variable in guard.reads)
            ]
            for secret in knowledge.hidden_from(_ALL, telling)[:1] if not guard.option else ():
                self._report(guard.at, secret, findings.who_is_asked(name_of(secret)))
            knowledge.tell(guard.value, _ALL, guard.at, None)

    def carry(self, chooser: Symbol | None) -> None:
        """Mark the locals that hold secret state or, given who decides, a choice that they do not know."""
        knowledge, path = self._knowledge, self._knowledge.path
        knowledge.symbols.spend(len(path.locals) // 10)
        for local, value in list(path.locals.items()):
            if not value.secrets or path.carried.get(local):
                continue
            for secret in knowledge.unknown_to(_ALL, path.unshown(value).secrets):
                if isinstance(secret, Stored):
                    message = findings.kept_secret(local.name, name_of(secret))
                elif chooser and not knowledge.knows(chooser, secret):
                    message = findings.kept_choice(local.name)
                else:
                    message = ""
                if message and not self.in_block:
                    path.carried[local] = self._knowledge.leak(value.at or local.at, secret, message)
                elif (
                    message
                    or path.hiding_place(secret)
                    or (isinstance(secret, Choice) and secret.among_secrets)
                ):
                    path.carried.setdefault(local, None)

    def answer(self, node: typed.Ask, option: typed.Option, choice: Choice) -> list[Guard]:
        """Take one option: give its parameters their values, and return what holds within it."""
        evaluator, knowledge = self._evaluator, self._knowledge
        knowledge.path.answers = frozenset([findings.Answer(node.at, option.family.name)])
        for parameter in option.parameters:
            held = bare(parameter.items).type.kind == "bag" and evaluator.value(parameter.items).secrets
            own = Choice(parameter.local.name, node.at, choice.chooser, knowledge.symbols.fresh(), bool(held))
            evaluator.bind(parameter.local, Value(own.symbol, {own: Share.WHOLE}, True, node.at))
        # That a player passes on a plain choice shows in what follows.
        is_menu = node.options[1:] and not _is_plain_choice(option)
        taken = Value(choice.symbol, {choice: Share.WHOLE} if is_menu else {})
        reads = frozenset(v for condition in option.conditions for v in evaluator.reads(condition.test))
        return [Guard(node.at, taken, reads, option=option)]

    def _show_question(self, node: typed.Ask, chooser: Symbol) -> None:
        evaluator, knowledge = self._evaluator, self._knowledge

        def show(value: Value) -> None:
            knowledge.tell(value, (chooser,), node.at, findings.asked_about)

        for value in evaluator.values(node.prompt.values if node.prompt else ()):
            show(value)
        for option in node.options:
            with evaluator.guarded():
                for parameter in option.parameters:
                    show(evaluator.value(parameter.items))
                    evaluator.bind(parameter.local, Value(knowledge.symbols.fresh()))
                for condition in option.conditions:
                    knowledge.guards.append(guard := evaluator.guard(condition.test))
                    # Any dependence on a secret shows in which actions are legal.
                    show(
                        guard.value._replace(
                            secrets={s: max(n, Share.PART) for s, n in guard.value.secrets.items()}
                        )
                    )
                    show(evaluator.value(condition.reason))
                for value in evaluator.values(option.label.values if option.label else ()):
                    show(value)
            evaluator.unbind(parameter.local for parameter in option.parameters)

    def _note_hidden_options(self, node: typed.Ask, chooser: Symbol) -> None:
        """Options that lead another player to the same question, with nothing shown, look alike."""
        knowledge, actions = self._knowledge, tuple(option.family.name for option in node.options)
        for guard in knowledge.guards:
            for choice in knowledge.unknown_to((chooser,), at_least(Share.WHOLE, guard.value.secrets)):
                if guard.option and isinstance(choice, Choice) and not node.prompt:
                    first = self._asked_after.setdefault((choice, actions), guard.option)
                    if first is not guard.option:
                        knowledge.hides_choices = True
                        self._report(choice.at, choice, findings.kept_in_place())

    def _report(self, at: Position, secret: Secret, message: str) -> None:
        self._knowledge.report(self._knowledge.leak(at, secret, message))


def _is_plain_choice(option: typed.Option) -> bool:
    return any(isinstance(line, typed.Assign) and line.chosen for line in option.body[:1])
