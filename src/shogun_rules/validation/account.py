"""What each change did in play: how often it ran, and one short excerpt from a game."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import frozen

from shogun_rules.engine.api import Input, inspect
from shogun_rules.errors import RulesError
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import name_of
from shogun_rules.syntax.walk import walk
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest import Search
from shogun_rules.validation.playtest.observations import Probe

MOST_EXCERPTS = 8
_EVENTS_BEFORE, _EVENTS_AFTER = 4, 3
_MOST_TRIES = 8
"""Of steps in which the lines run, and neither change nor tell anything."""


@frozen
class Effect:
    change: Difference
    node: tree.Node | None
    """The rule, hook, option or the like that it adds or rewrites."""
    source: str
    subject: str
    """What was counted, as in "it ran"."""
    times: int | None
    games_with: int
    games: int
    excerpt: tuple[str, ...]
    """Events, with every secret shown."""

    @property
    def frequency(self) -> str:
        if not self.games_with:
            return f"{self.subject} in none of {self.games:,} games."
        share = f"{self.subject} in {self.games_with:,} of {self.games:,} games"
        return f"{share}, {self.times / self.games_with:.1f} times in each." if self.times else f"{share}."

    def to_json(self) -> dict[str, Any]:
        return {
            "change": self.change.headline,
            "source": self.source,
            "frequency": self.frequency,
            "games_with": self.games_with,
            "games": self.games,
            "excerpt": list(self.excerpt),
        }


def effects_of(edit: Edit, search: Search) -> Iterator[Effect]:
    """For each change that play can show. The games are of every style, so real play may differ."""
    seen, shown = search.observations, 0
    for change in edit.effective:
        subject, lines, keys = _traces(edit, search, change)
        if not keys:
            continue
        main = max(keys, key=seen.games_with.__getitem__)
        excerpt: tuple[str, ...] = ()
        if main in seen.examples and shown < MOST_EXCERPTS:
            with suppress(RulesError):
                excerpt, shown = _excerpt(search, main, lines), shown + 1
        times = seen.times[main] if isinstance(main, Probe) and main.kind != "def" else None
        source = str(edit.place_of(change))
        node = None if change.is_to_a_value else edit.node_of(change)
        yield Effect(change, node, source, subject, times, seen.games_with[main], seen.games, excerpt)


def _traces(edit: Edit, search: Search, change: Difference) -> tuple[str, set[str], list[Probe | int]]:
    """What shows that a change was at work: in words, as lines, and as probes or actions."""
    if change.verb == "removed":
        return "", set(), []
    if row := edit.row_of(change):
        naming = [action for action in search.rules.actions if row in map(str, action.arguments)]
        best = max(naming, key=lambda action: search.observations.games_with[action.id], default=None)
        return (f"'{best}' was played", set(), [best.id]) if best else ("", set(), [])
    node, subject = edit.node_of(change), "It ran"
    if isinstance(node, tree.Const) or change.kind == "const":
        node = next(edit.users_of(change.name), None) if change.verb == "changed" else None
        subject = f"'{name_of(node)}', which uses it, ran" if node else ""
    if node is None:
        return "", set(), []
    at = node.name.at if isinstance(node, tree.Option) else node.at
    probes = [Probe(b.line.at, b.line.rule, b.kind) for b in search.probed.branches if b.line.at == at]
    wanted = (
        ("branch", "runs" if search.sweep else "")
        if isinstance(node, tree.Adjust)
        else ("rule", "def", "option")
    )
    lines = {str(part.at) for part in walk(node)}
    if isinstance(node, tree.Hook) and node.target[1:]:
        return subject, lines, _of_hook_on_an_option(search, node)
    return subject, lines, [p for p in probes if p.kind in wanted]


def _of_hook_on_an_option(search: Search, hook: tree.Hook) -> list[Probe | int]:
    """Its lines become the option's own, so they run whenever that is taken and their condition holds."""
    kind, places = "branch", {line.at for line in hook.body[:1]}
    if not hook.condition or any(isinstance(line, tree.Require) for line in hook.body[:1]):
        target = hook.target[0].text, hook.target[-1].text
        kind, places = (
            "option",
            {
                at
                for decision in inspect(search.rules).decisions
                for at, option in zip(decision.option_positions, decision.action_kinds, strict=True)
                if (decision.rule, option.name) == target
            },
        )
    found = (b for b in search.probed.branches if b.kind == kind and b.line.at in places)
    return [Probe(b.line.at, b.line.rule, b.kind) for b in found]


def _excerpt(search: Search, main: Probe | int, lines: set[str]) -> tuple[str, ...]:
    """From the first step in which the lines change something, or else the first in which they run."""
    seen, probed = search.observations, search.probed
    busy = [p for p in seen.examples if isinstance(p, Probe) and p.kind == "effects" and str(p.at) in lines]
    # A hook's first line counts from the moment that it starts, which may be long before it does anything.
    busy = [p for p in busy if isinstance(main, int) or p.at != main.at] or busy
    recorded = seen.examples[max(busy, key=seen.games_with.__getitem__) if busy else main]
    counted = [b for b in probed.branches if b.kind == "effects" and b.line.at in {p.at for p in busy}]

    def effects() -> int:
        counts = probed.counts() if busy else {}
        return sum(counts.get(branch, 0) for branch in counted)

    def has_happened(step: Input | None) -> bool:
        if isinstance(main, int):
            return step is not None and step.text == str(probed.rules.actions[main])
        return effects() != at_start if busy else any(b.line.at == main.at for b in report.branches)

    at_start = effects()
    with probed.reporting(recorded.players) as report:
        game = probed.rules.new_game(recorded.players, recorded.seed)
    if has_happened(None):
        return ()  # No decision leads up to it.
    excerpt: tuple[str, ...] = ()
    tries = 0
    for step in recorded.inputs(probed.rules):
        before = game.copy()
        with probed.reporting(recorded.players) as report:
            step.give_to(game)
        if has_happened(step) or (excerpt and any(str(b.line.at) in lines for b in report.branches)):
            events, start, first = probed.events_during(before, step, lines)
            told = (n for n in range(start, len(events)) if events[n].source in lines)
            own = next((n for n in told if events[n].kind != "chose"), None)
            middle = next(n for n in (first, own, start + 1) if n is not None)
            window = tuple(e.text for e in events[max(0, middle - _EVENTS_BEFORE) : middle + _EVENTS_AFTER])
            if first is not None or own is not None or not lines:
                return window
            excerpt, tries = excerpt or window, tries + 1
            if tries == _MOST_TRIES:
                break
    return excerpt
