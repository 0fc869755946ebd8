"""The names under which the lab counts what happens in a game."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import frozen

from shogun_rules.compiler.program import EventSite
from shogun_rules.engine.actions import Action
from shogun_rules.engine.inspector.declarations import ActionKind, Decision

MOST_ARGUMENTS = 32
"""An option with one parameter is also counted for each argument, if there are no more than this."""


@frozen
class OptionCounters:
    """Where one option's actions are counted, as places in `Counters.options`."""

    ids: range
    counter: int
    item_counters: tuple[int, ...]
    """One for each action, or none."""


class Counters:
    def __init__(
        self, decisions: Sequence[Decision], actions: Sequence[Action], sites: Iterable[EventSite]
    ) -> None:
        self._actions = actions
        self.numbers: dict[str, int] = {}
        """The place of each of `options`."""
        self.menus = [tuple(self._option(d, kind) for kind in d.action_kinds) for d in decisions]
        """For each decision."""
        self._menu_of = dict(zip(decisions, self.menus, strict=True))
        self.options = tuple(self.numbers)
        """Each `rule.option`, and some of them again as `rule.option argument`."""
        sites = list(sites)
        self.events = tuple(dict.fromkeys(site.kind for site in sites if not site.automatic))
        """The engine's own events are left out: one more roll or phase is no effect on the play."""
        self.score_rules = tuple(
            dict.fromkeys(s.line.rule for s in sites if s.automatic and s.kind == "scored")
        )
        self.endings = tuple(dict.fromkeys(site.reason for site in sites if site.reason))

    def _option(self, decision: Decision, kind: ActionKind) -> OptionCounters:
        def number(name: object) -> int:
            return self.numbers.setdefault(f"{decision.rule}.{name}", len(self.numbers))

        itemised = len(kind.parameters) == 1 and len(kind.ids) <= MOST_ARGUMENTS
        return OptionCounters(
            kind.ids,
            number(kind.name),
            tuple(number(self._actions[i]) for i in (kind.ids if itemised else ())),
        )

    def of_action(self, decision: Decision, action_id: int) -> tuple[int, ...]:
        """The one or two places in `options` under which an action is counted."""
        option = next(option for option in self._menu_of[decision] if action_id in option.ids)
        return (option.counter, *option.item_counters[action_id - option.ids.start :][:1])
