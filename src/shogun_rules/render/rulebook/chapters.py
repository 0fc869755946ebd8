"""Puts a ruleset's passages into a rulebook's chapters."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from shogun_rules.engine.api import inspect
from shogun_rules.render.rulebook import components
from shogun_rules.render.rulebook.book import Passage, heading, player_counts, words
from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.flow import Flow, Rule, own_nodes
from shogun_rules.render.rulebook.paraphrase import Paraphrase, aim
from shogun_rules.render.rulebook.procedures import Procedures, ruling
from shogun_rules.syntax import tree
from shogun_rules.syntax.walk import edited, walk
from shogun_rules.words import listed, spaced

_WINS = re.compile(r"\b(wins?|winners?|won|victory)\b", re.IGNORECASE)
_MOST_ROWS_REPEATED = 8
"""A choice among more rows than this is not spelled out where it is made."""


def chapters(context: BookContext) -> Passage:
    """The whole book, with no word yet of what house rules changed."""
    flow = Flow(context.ruleset, context.names)
    procedures = Procedures(context, flow)
    play = {"setup": _chapter("setting-up", "Setting up"), "round": _chapter("rounds", "Playing a round")}
    told = set()
    for stage in flow.stages:
        section = (
            procedures.passages[stage.phase] if stage.phase else Passage(stage.key, "phase", stage.title)
        )
        section.kind, section.quiet = "phase", False
        play[stage.part].parts.append(section.echoed() if stage.key in told else section)
        if stage.key not in told:
            told.add(stage.key)
            procedures.fill(section, stage.rules, stage.phase)
    general = _chapter("general", "General rules")
    procedures.fill(general, flow.general)
    _place_rulings(context, procedures, general)

    tables = list(components.tables(context, flow, procedures.of_rows))
    rows = {part.key: part for table in tables for part in table.parts}
    for rule, passage in procedures.passages.items():
        _point_to_rows(context, rule, passage, rows)
    states = list(components.states(context))
    unused = [evolve(procedures.passages[rule], quiet=True, unused=True) for rule in flow.unused]
    parts = [
        _chapter("overview", "The aim", _overview(context, flow, procedures, states)),
        *play.values(),
        _chapter("winning", "How the game ends", _endings(context, flow, procedures)),
        general,
        _chapter("tables", "Tables", tables),
        _chapter("state", "On the table", states),
        _chapter("numbers", "Numbers", components.constants(context)),
        _chapter("checks", "What always holds", components.checks(context)),
        _chapter("unused", "Rules that nothing uses", unused),
    ]
    return Passage("book", "book", context.rules.title or heading(context.rules.name), parts=parts)


def _chapter(key: str, title: str, parts: Iterator[Passage] | list[Passage] | tuple[()] = ()) -> Passage:
    return Passage(key, "chapter", title, parts=list(parts))


def _place_rulings(context: BookContext, procedures: Procedures, general: Passage) -> None:
    """Puts each ruling that is outside any rule with its entry, or with most of the rules in its file."""
    for node in context.ruleset.all(tree.Ruling):
        passage = ruling(
            context, node.description, "-".join(("game", *(node.owner or ()))), assumed=node.assumed
        )
        if node.owner:
            procedures.of_rows[node.owner].append(passage)
            continue
        sections = procedures.sections_of_files.get(node.at.file, [])
        counts = Counter(section.key for section in sections)
        place = max(sections, key=lambda section: counts[section.key], default=general)
        if node.at.file == context.ruleset.at.file:
            place = general
        place.parts.insert(sum(part.kind != "topic" for part in place.parts), passage)


def _point_to_rows(context: BookContext, rule: Rule, passage: Passage, rows: dict[str, Passage]) -> None:
    """Rows that a rule chooses from, or that have their own version of it, are repeated beside it."""
    repeated = []
    for node in own_nodes(rule.node):
        table = context.names.find(node.items) if isinstance(node, tree.Choose) else None
        if isinstance(table, tree.Table) and len(table.rows) <= _MOST_ROWS_REPEATED:
            found = [rows[f"row-{context.names.lasting(table)}.{row.name.text}"] for row in table.rows]
            repeated += found if all(row.prose for row in found) else []
    for other in rule.attached:
        if other.owner and (row := rows.get(f"row-{'.'.join(other.owner)}")):
            if isinstance(other.node, tree.Its) and row.prose:
                repeated.append(row)
            elif all(row.key != seen.key for seen in passage.see_also):
                passage.see_also.append(row.echoed())
    passage.parts[:0] = [
        evolve(row.echoed(), cells=()) for row in {row.key: row for row in repeated}.values()
    ]


def _overview(
    context: BookContext, flow: Flow, procedures: Procedures, states: list[Passage]
) -> Iterator[Passage]:
    rules, ruleset = context.rules, context.ruleset

    def fact(node: tree.Declaration, title: str, text: str) -> Passage:
        passage = components.declared(context, node)
        return evolve(passage, title=title, prose=words(text + " " * bool(passage.prose)) + passage.prose)

    yield from _victory(flow, procedures, spaced(inspect(rules).score_name or ""))
    for players in ruleset.all(tree.Players):
        text = f"The game is for {player_counts(rules.players)}."
        if players.table:
            text += f" Each takes one {spaced(players.table.text)}."
        yield fact(players, "Players", text)
    for score in ruleset.all(tree.Score):
        name = score.name.text
        passage = fact(score, "Score", f"{heading(name)}.")
        described = next((state.prose for state in states if state.key == f"state-{name}"), ())
        yield evolve(passage, prose=passage.prose + words(" " * bool(described)) + described)
    for goal in ruleset.all(tree.Goal):
        yield fact(goal, "Goal", aim(goal))
    for part, title in (("setup", "Set-up"), ("round", "Each round")):
        for schedule in ruleset.all(tree.Schedule):
            if schedule.part == part and schedule.phases:
                names = listed([spaced(name.text) for name in schedule.phases])
                again = " Rounds repeat until the game ends." * (part == "round")
                yield fact(schedule, title, heading(f"{names}.{again}"))


def _victory(flow: Flow, procedures: Procedures, score: str) -> Iterator[Passage]:
    """The author's own sentence on who wins, or else what the `end` lines imply."""
    ends = [
        (rule, node)
        for rule in flow.rules
        for node in own_nodes(rule.node)
        if isinstance(node, tree.End) and rule not in flow.unused
    ]
    tellers: dict[Rule, None] = {}
    for rule, node in ends:
        named = flow.used_by(node.winners)[:1] if node.winners else []
        candidates = [*named, rule]
        tellers |= dict.fromkeys([r for r in candidates if _WINS.search(procedures.passages[r].text)][:1])
    for rule in tellers:
        yield evolve(procedures.passages[rule].echoed(), kind="rule", title="To win")
    if not tellers and score and all(node.winners is None for _, node in ends):
        yield Passage("to-win", "rule", "To win", words(f"Have the highest score ({score}) at the end."))
    elif not tellers:  # An ending's own words may say it.
        texts = (node.description.parts for _, node in ends if node.description)
        plain = (parts[0] for parts in texts if len(parts) == 1 and isinstance(parts[0], str))
        if told := " ".join(dict.fromkeys(filter(_WINS.search, plain))):
            yield Passage("to-win", "rule", "To win", words(told))


def _endings(context: BookContext, flow: Flow, procedures: Procedures) -> Iterator[Passage]:
    found: dict[Rule, None] = {}
    for rule in flow.rules:
        for node in own_nodes(rule.node):
            if isinstance(node, tree.End) and rule not in flow.unused:
                hooks = [c for c in rule.callers if isinstance(c.node, tree.Hook) and c.node.description]
                found |= dict.fromkeys([*hooks, rule])
                # Final scoring, and who wins.
                used = [r for step in _last_steps(rule, node) for r in flow.used_by(step)]
                found |= dict.fromkeys(r for r in used if r.node.description and r.file in (rule.file, ""))
    for rule in found:
        passage = evolve(procedures.passages[rule].echoed(), kind="rule")
        if _ends_among_other_things(rule):
            # Its description is of the whole rule, and may not mention the end.
            ending = edited(rule.node, lambda step: step if _ends(step) else None)
            passage = evolve(
                passage, prose=(), steps=Paraphrase(context, rule.node, rule.routine).steps(ending)
            )
        yield passage


def _last_steps(rule: Rule, end: tree.End) -> list[tree.Node]:
    """An `end`, after the steps that stand with it under one condition."""
    for node in own_nodes(rule.node):
        for block in (node.then, node.otherwise) if isinstance(node, tree.If) else ():
            if any(step is end for step in block):
                return list(block)
    return [end]


def _ends(node: tree.Node) -> bool:
    return any(isinstance(inner, tree.End) for inner in walk(node))


def _ends_among_other_things(rule: Rule) -> bool:
    steps = (
        []
        if isinstance(rule.node, tree.Adjust)
        else [s for s in rule.node.body if not isinstance(s, tree.Assumed)]
    )
    return any(map(_ends, steps)) and not all(map(_ends, steps))
