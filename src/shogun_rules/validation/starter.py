"""What an author starts from: a small game, or a commented variant with examples from its own base."""

from __future__ import annotations

import errno
import textwrap
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from shogun_rules.errors import UsageError, printable
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.catalogue import games_named
from shogun_rules.sources.including import SUFFIX
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show


def write_starter(path: Path, bundle: Bundle, validate_command: str) -> str:
    """Write a new variant of these rules, and return its name. An existing file raises `OSError`."""
    name = variant_name(path)
    if name in (layer.name for layer in bundle.layers):
        raise UsageError(f"'{name}' is the name of what the variant changes; choose another")
    _create(path, starter_variant(name, overlay(bundle), validate_command))
    return name


def write_starter_game(path: Path, commands: Iterable[str]) -> str:
    """Write a small game that plays, and return its name. An existing file raises `OSError`."""
    name = variant_name(path, "game")
    if any(games_named(name, ())):
        raise UsageError(f"'{name}' is the name of a shipped game; choose another")
    rules = files("shogun_rules.validation").joinpath("starter_game.rules").read_text(encoding="utf-8")
    advice = [
        *_prose("A small game, to change into your own. To play it, and to test it after each change, run:"),
        *(f"#   {line}" for command in commands for line in printable(command).splitlines()),
    ]
    _create(path, "\n".join([*advice, "", rules.replace("game starter", f"game {name}", 1)]))
    return name


def variant_name(path: Path, kind: str = "variant") -> str:
    """The name for a variant, or a game, in this file. Raises `UsageError` if the file's name gives none."""
    name = "_".join(path.name.removesuffix(SUFFIX).replace("-", " ").split())
    if not name.isidentifier() or len(name) > limits.NAME_CHARACTERS:
        raise UsageError(
            f"'{name}' cannot name a {kind}: use up to {limits.NAME_CHARACTERS} letters, digits and "
            "underscores, starting with a letter"
        )
    return name


def _create(path: Path, text: str) -> None:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise OSError(errno.EEXIST, "this file already exists, and is left as it is", str(path)) from None
    try:
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except BaseException:
        path.unlink()
        raise


def starter_variant(name: str, ruleset: Ruleset, validate_command: str) -> str:
    """The text of a variant that changes nothing. Each example works once its `#` is deleted."""
    lines = [f'variant {name} of {ruleset.name} "Say here what your house rule does"']
    if ruleset.variants:
        lines.append(f"builds on {ruleset.variants[-1].name.text}")
    lines += [
        "",
        *_prose("A line that starts with # does nothing. To use an example, delete its # and edit it."),
        *_prose("After each change, run:"),
        *(f"#   {line}" for line in printable(validate_command).splitlines()),
    ]
    for section in (_constants, _cell, _hook, _checks):
        if text := list(section(ruleset)):
            lines += ["", *text]
    return "\n".join(lines).rstrip() + "\n"


def _prose(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), 98)]


def _example(text: str) -> list[str]:
    return [f"#{line}" for line in text.splitlines()]


def _public_constants(ruleset: Ruleset) -> list[tree.Const]:
    return [constant for constant in ruleset.all(tree.Const) if not constant.private]


def _constants(ruleset: Ruleset) -> Iterator[str]:
    if constants := _public_constants(ruleset):
        yield from _prose("CHANGE A NUMBER. These are the game's constants, with their present values.")
    for constant in constants:
        yield ""
        yield from _prose(plain(constant.description))
        yield from _example(f"set {constant.name.text} = {show(constant.value)}")


def _cell(ruleset: Ruleset) -> Iterator[str]:
    tables = [table for table in ruleset.all(tree.Table) if not table.private]
    examples = [
        f"set {table.name.text}.{row.name.text}.{cell.column.text} = {show(cell.value)}"
        for table in tables
        for row in table.rows[:1]
        for cell in [cell for cell in row.cells if isinstance(cell.value, tree.Number)][:1]
        if cell.column and not row.private
    ]
    if examples:
        yield from _prose("CHANGE A COMPONENT. Name its table, its row and the column.")
        yield from _example("\n".join(examples))


def _hook(ruleset: Ruleset) -> Iterator[str]:
    phases = [phase.text for schedule in ruleset.all(tree.Schedule) for phase in schedule.phases]
    private = {routine.name.text for routine in ruleset.all(tree.Routine) if routine.private}
    public = ", ".join(phase for phase in phases if phase not in private)
    yield from _prose("ADD A STEP, before or after the set-up, the round, or any phase or rule.")
    yield from _prose(f"The phases are: {public}." if public else "")
    yield from _example('before round\n  announce house_rule "Round {round} is played by our rules."')


def _checks(ruleset: Ruleset) -> Iterator[str]:
    yield from _prose("SAY WHAT MUST ALWAYS HOLD. `validate` plays many games to find one where it does not.")
    yield from _example("invariant over_by_midnight: round < 1000")
    yield ""
    yield from _prose("TEST IT. A scenario sets a scene, plays a rule, and says what must then be true.")
    yield from _example(
        'scenario house_rule_works "Say here what it shows."\n'
        "  when\n    setup()\n    play on\n"
        "  expect not over"
    )
