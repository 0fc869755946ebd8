"""The standard layout of a rule file. It changes only white space, and breaks or joins no line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from shogun_rules.editor.formatter.columns import aligned, with_comments
from shogun_rules.editor.formatter.indentation import indents
from shogun_rules.editor.formatter.spacing import Spacing
from shogun_rules.editor.lexemes import written_lines
from shogun_rules.errors import RulesError
from shogun_rules.sources.including import SUFFIX, visible_entries
from shogun_rules.syntax.parser import parse_file
from shogun_rules.syntax.pasted import misreadings
from shogun_rules.syntax.reading import clean, encoding_of, read_source
from shogun_rules.syntax.source import Position, SourceFile

__all__ = ["format_file", "format_text", "rule_files"]


def format_text(text: str, path: str = "<rules>") -> str:
    """The text in the standard layout, with the line ends of its first line.

    Raises `RulesError` if it does not parse.
    """
    mark = "\ufeff" * text.startswith("\ufeff")
    line_end = found[0] if (found := re.search("\r\n?|\n", text)) else "\n"
    before = parse_file(SourceFile(path, path, clean(text)))
    # Not cleaned, so that accents and no-break spaces stay as the author typed them.
    source = SourceFile(path, path, re.sub("\r\n?", "\n", text.removeprefix(mark)))
    result = _laid_out(source)
    if misreadings(source):  # A line that was passed over may be in no doubt once its margin is plain.
        result = _laid_out(source._replace(text=result))
    try:
        is_same = parse_file(SourceFile(path, path, clean(result))).declarations == before.declarations
    except RulesError:
        is_same = False
    if not is_same:
        message = (
            "in the standard layout this file would be over a limit or read differently; it is left as it is"
        )
        raise RulesError([source.diagnostic(Position(path, 1, 1), message)])
    return mark + result.replace("\n", line_end)


def _laid_out(source: SourceFile) -> str:
    declarations = parse_file(source).declarations
    lines = written_lines(source.text)
    spacing = Spacing(source, declarations)
    margins = indents(lines, spacing)
    code = {line.number: spacing.joined(line) for line in lines if line.lexemes}
    code |= aligned(declarations, lines, spacing)
    indented = {number: " " * margin + code.get(number, "") for number, margin in margins.items()}
    finished = with_comments(indented, lines)
    for number in spacing.doubtful & code.keys():
        finished[number] = " " * margins[number] + lines[number - 1].text.strip()
    # Any run of blank lines becomes one.
    return "".join(
        "\n" * (number - 1 not in finished) + finished[number] + "\n" for number in finished
    ).lstrip("\n")


def format_file(path: Path) -> bytes | None:
    """What the file should hold, in its own encoding; or `None` if it holds that already."""
    read_source(path, path.name)  # This refuses what is too large, or is not text.
    data = path.read_bytes()
    _, encoding = encoding_of(data)
    result = format_text(data.decode(encoding), str(path)).encode(encoding)
    return None if result == data else result


def rule_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file, and the rule files within each folder, but for hidden ones and links."""
    for path in paths:
        if path.is_dir():
            entries = (entry for entry in visible_entries(path) if not entry.is_symlink())
            yield from rule_files(e for e in entries if e.is_dir() or e.suffix.lower() == SUFFIX)
        else:
            yield path
