"""Which lines are the author's, and which of their changes bears on something."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from shogun_rules.engine.api import Rules, inspect
from shogun_rules.errors import RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import name_of
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import steps, walk
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.diff import diff
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.footprints import Footprints, effective
from shogun_rules.validation.readings import Readings

_MOST_AIMS = 8


class Edit:
    """With nothing to compare with, the whole game is the edit."""

    def __init__(self, changes: Changes, rules: Ruleset) -> None:
        self.changes = changes
        self.rules = rules
        self.has_base = changes.before is not changes.after
        self.effective = [c for c in effective(changes.differences) if c.kind not in ("scenario", "fixture")]
        """The changes that can make a game go differently."""
        self._variant_files = {file.name for layer in rules.bundle.layers[1:] for file in layer.files}

    @classmethod
    def of(cls, bundle: Bundle, baseline: Bundle | None = None) -> Edit:
        """Without a baseline, the edit is the variants."""
        rules, differences = overlay(bundle), []
        baseline = baseline or (Bundle(bundle.layers[:1]) if bundle.layers[1:] else bundle)
        if baseline is not bundle:
            with suppress(RulesError):  # A variant may mend a base that does not load.
                differences = diff(overlay(baseline), rules)
        return cls(Changes(baseline, bundle, tuple(differences)), rules)

    @property
    def is_a_variant(self) -> bool:
        return bool(self._variant_files)

    def wrote(self, at: Position) -> bool:
        return not self.has_base or at.file in self._variant_files or str(at) in self._change_at

    def is_new(self, at: Position) -> bool:
        """As `wrote`, unless the line and the one above it are only copied from the rule that is replaced."""
        change = self._change_at.get(str(at))
        old = {line.strip() for line in (change.before or "").splitlines()} if change else set()
        text = self.rules.bundle.files[at.file].text.split("\n")[max(0, at.line - 2) : at.line]
        return self.wrote(at) and not old.issuperset(line.strip() for line in text)

    def node_of(self, change: Difference) -> tree.Node | None:
        """The declaration or option that a change adds or rewrites."""
        return None if change.verb == "removed" else self._nodes.get(change.place)

    def lines_of(self, change: Difference) -> set[str]:
        node = self.node_of(change)
        return {str(part.at) for part in walk(node)} if node else {str(change.place)}

    def place_of(self, change: Difference) -> Position:
        """The author's line, which for a removal is the `remove`."""
        # A variant may change what stands at a line of its base, such as a grid's rows or the round's phases.
        is_own = (
            change.place.file in self._variant_files
            or self.changes.before.layers[0] != self.rules.bundle.layers[0]
        )
        if change.verb != "removed" and is_own:
            return change.place
        parts = set(change.name.split("."))
        if change.kind in ("setup", "round"):
            parts = set((change.before or "").split(", ")) ^ set((change.after or "").split(", "))
        said = max(self.rules.changes, key=lambda c: len(parts & set(c.name.split("."))), default=None)
        return said.at if said else self.rules.at

    def authors_line(self, at: Position) -> Position:
        """The line itself or, if a variant changes it from afar with `remove require`, the variant's."""
        change = self._change_at.get(str(at))
        is_of_base = self.is_a_variant and at.file not in self._variant_files
        return self.place_of(change) if change and is_of_base else at

    def statement_at(self, at: Position) -> tree.Node | None:
        """The statement, option, hook or the like that starts here."""
        return self._nodes.get(at) or self._statements.get(at)

    def is_in_a_rule(self, at: Position) -> bool:
        """False for lines that the checker makes of a `state` line, a schedule and the like."""
        node = self.statement_at(at)
        runs = tree.Routine | tree.Hook | tree.Its | tree.Adjust
        return node is not None and (isinstance(node, runs) or not isinstance(node, tree.Declaration))

    def block_from(self, first: tree.Node) -> tuple[tree.Node, ...]:
        """The lines of the block that starts with this one, or else the node alone."""
        for parent in self._statements.values():
            for block in (
                getattr(parent, "then", ()),
                getattr(parent, "otherwise", ()),
                getattr(parent, "body", ()),
            ):
                if block and block[0] is first:
                    return tuple(block)
        return (first,)

    def is_named_outside(self, rule: tree.Declaration, lines: Container[str]) -> bool:
        """Whether a line other than these runs the rule, or none does."""
        runs = (line for line in self._statements.values() if isinstance(line, tree.Run))
        places = [str(line.at) for line in runs if line.call.name.text == name_of(rule)]
        return not places or any(place not in lines for place in places)

    def main_line(self) -> Position:
        """Where to look when nothing points to one change: a new number, or else a rule."""
        likely = sorted(self.effective, key=lambda c: c.verb == "added" and c.is_to_a_value)
        return self.place_of(likely[0]) if likely else self.rules.at

    def blamed_for(self, places: Iterable[Position]) -> tuple[Difference, ...]:
        """The changes that touch these lines, and then those that set state which the lines use."""
        footprint = Footprints(self.rules).of(places, traced=False)
        setting = [c for c in self.effective if footprint.words.intersection(self._state_set_by(c))]
        return tuple(dict.fromkeys([*footprint.touched_by(self.changes.differences), *setting]))

    def options_of(self, rules: Rules) -> dict[str, Position]:
        """The options that bear most on the edit, as the lab names them, each with its line of the edit."""
        if not self.effective:
            return {}
        found: list[tuple[int, str, Position]] = []
        declared = inspect(rules)
        subjects = [(self._subjects(change), self.place_of(change)) for change in self.effective]
        names = declared.counters.options
        for decision, menu in zip(declared.decisions, declared.counters.menus, strict=True):
            for at, option in zip(decision.option_positions, menu, strict=True):
                words = self._words_within(at)
                if self.is_new(at):
                    found.append((0, names[option.counter], self.authors_line(at)))
                for subject, place in subjects:
                    if subject & words:
                        found.append((len(words), names[option.counter], place))
                    for action, item in zip(option.ids, option.item_counters, strict=False):
                        if subject & set(map(str, rules.actions[action].arguments)):
                            found.append((1, names[item], place))
        nearest: dict[str, Position] = {}
        for _, name, place in sorted(found, key=lambda entry: entry[0]):
            nearest.setdefault(name, place)
        return dict(list(nearest.items())[:_MOST_AIMS])

    def row_of(self, change: Difference) -> str | None:
        """The row that a change adds, or of which it sets a cell."""
        if change.is_to_a_cell:
            return change.name.split(".")[1]
        is_row = change.verb == "added" and any(
            t.name.text == change.kind for t in self.rules.all(tree.Table)
        )
        return change.name if is_row else None

    def users_of(self, name: str) -> Iterator[tree.Declaration]:
        """The rules, defs and the like that name something."""
        for node in self.rules.declarations:
            if self.is_in_a_rule(node.at) and name in _words(node):
                yield node

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.rules)

    def _subjects(self, change: Difference) -> set[str]:
        """The names of what it changes, with the rows that it is about and the rows that list those."""
        node = self.node_of(change)
        if isinstance(node, tree.Hook | tree.Adjust):
            name = (node.target[-1] if isinstance(node, tree.Hook) else node.target).text
            rows = self._row_words.keys() & (_words(node.condition) if node.condition else ())
        else:
            name, rows = self.row_of(change) or change.name.rpartition(".")[2], set()
        if isinstance(node, tree.Declaration) and node.owner:
            rows.add(node.owner[1])
        if not (rows or self.row_of(change)):
            rows = {row for row, words in self._row_words.items() if name in words}
        listed = {*rows, *filter(None, [self.row_of(change)])}
        return {name, *rows, *(row for row, words in self._row_words.items() if words & listed)}

    @cached_property
    def _row_words(self) -> dict[str, set[str]]:
        """The names in each row's cells, description and own rules."""
        words = {row.name.text: _words(row) for table in self.rules.all(tree.Table) for row in table.rows}
        for node in self.rules.all(tree.Its):
            if node.owner and node.owner[1] in words:
                words[node.owner[1]] |= _words(node) - {node.name.text}
        return words

    def _words_within(self, at: Position) -> set[str]:
        """The names that an option uses, itself or through the rules and defs that it runs."""
        node = self.statement_at(at)
        pending = sorted(_words(node)) if node else []
        words = set(pending)
        for word in pending:
            pending += (new := self._routine_words.get(word, set()) - words)
            words |= new
        return words

    def _state_set_by(self, change: Difference) -> Iterator[str]:
        node = self.node_of(change)
        for line in steps(node) if node else ():
            if isinstance(line, tree.Assign):
                yield from (name.text for name in walk(line.target) if isinstance(name, tree.Name))

    @cached_property
    def _routine_words(self) -> dict[str, set[str]]:
        return {name_of(node): _words(node) for node in self.rules.all(tree.Routine)}

    @cached_property
    def _statements(self) -> dict[Position, tree.Node]:
        played = (d for d in self.rules.declarations if isinstance(d, tree.Routine | tree.Hook | tree.Its))
        return {line.at: line for node in played for line in steps(node)}

    @cached_property
    def _nodes(self) -> dict[Position, tree.Node]:
        options = {at: line for at, line in self._statements.items() if isinstance(line, tree.Option)}
        # The compiler places an option at its name.
        options |= {option.name.at: option for option in options.values()}
        return options | {node.at: node for node in self.rules.declarations}

    @cached_property
    def _change_at(self) -> dict[str, Difference]:
        return {line: c for c in self.effective if c.verb != "removed" for line in self.lines_of(c)}


def _words(node: tree.Node) -> set[str]:
    return {part.text for part in walk(node) if isinstance(part, tree.Name)}
