"""The answers to the editor's requests, in the protocol's form."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from lsprotocol import types

from shogun_rules.editor import renaming
from shogun_rules.editor.analysis import Analysis
from shogun_rules.editor.completion import complete
from shogun_rules.editor.cursor import Cursor
from shogun_rules.editor.describing import About, about
from shogun_rules.editor.formatter import format_text
from shogun_rules.editor.highlighting import Style, highlights
from shogun_rules.editor.index import Index, Occurrence
from shogun_rules.editor.lsp.documents import Document
from shogun_rules.editor.lsp.workspace import Snapshot
from shogun_rules.editor.outline import Item, outline
from shogun_rules.editor.recovery import readable_declarations
from shogun_rules.editor.renaming import Place, file_named, occurrence_at, place_of
from shogun_rules.errors import RulesError, printable
from shogun_rules.syntax.source import Position

LEGEND = types.SemanticTokensLegend([style.value for style in Style], [])
# Each is the name of both a kind of symbol and a kind of completion.
_KINDS = {
    "const": "Constant",
    "state": "Variable",
    "local": "Variable",
    "table": "Enum",
    "subset": "Enum",
    "graph": "Struct",
    "row": "EnumMember",
    "column": "Field",
    "def": "Function",
    "built-in": "Function",
    "rule": "Method",
    "phase": "Method",
    "fixture": "Method",
    "option": "Event",
    "game": "Module",
    "variant": "Module",
    "include": "File",
    "keyword": "Keyword",
}


def completions(document: Document, place: Place, index: Index | None) -> types.CompletionList:
    cursor = Cursor(document.text, place.line, place.column)
    typed = document.stretch(place.line, cursor.start, place.column - cursor.start)
    items = [
        types.CompletionItem(
            each.label,
            kind=types.CompletionItemKind[_KINDS.get(each.kind, "Property")],
            detail=printable(each.detail) or None,
            documentation=printable(each.description) or None,
            sort_text=f"!{each.label}" if each.kind == "local" else None,
            text_edit=types.TextEdit(typed, each.inserted or each.label) if each.inserted else None,
        )
        for each in complete(cursor, index, file_named(index, place.path) if index else None)
    ]
    return types.CompletionList(False, items)


def hover(snapshot: Snapshot, place: Place, markdown: bool) -> types.Hover | None:
    index, found = _name_at(snapshot, place)
    if not (index and found and (told := about(index, found))):
        return None
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    text = _markdown(told) if markdown else "\n\n".join(filter(None, told))
    return types.Hover(types.MarkupContent(kind, printable(text)), _location(snapshot, index, found).range)


def definitions(snapshot: Snapshot, place: Place) -> list[types.Location]:
    """The one in force comes first. From a replacement, this leads to what it replaces."""
    index, found = _name_at(snapshot, place)
    if not (index and found):
        own = index and file_named(index, place.path)
        file = index.file_meant_at(Position(own, place.line, place.column)) if index and own else None
        return [snapshot.location(Place(os.path.realpath(file.path), 1, 1), 0)] if file else []
    declared = index.declarations(found.subject)[::-1]
    others = [each for each in declared if each.name.at != found.name.at]
    return [_location(snapshot, index, each) for each in others or declared]


def references(snapshot: Snapshot, place: Place, with_declarations: bool) -> list[types.Location]:
    uses = renaming.uses(_related(snapshot, place), place)
    wanted = {at: use for at, use in uses.items() if with_declarations or not use.declaration}
    return [snapshot.location(at, len(use.name.text)) for at, use in wanted.items()]


def renamable(snapshot: Snapshot, place: Place) -> types.Range | None:
    index, found = _name_at(snapshot, place)
    return _location(snapshot, index, found).range if index and found else None


def rename(snapshot: Snapshot, place: Place, new: str) -> types.WorkspaceEdit:
    changes = defaultdict(list)
    for at, use in renaming.rename(_related(snapshot, place), place, new).items():
        location = snapshot.location(at, len(use.name.text))
        changes[location.uri].append(types.TextEdit(location.range, new))
    return types.WorkspaceEdit(dict(changes))


def symbols(document: Document) -> list[types.DocumentSymbol]:
    def symbol(item: Item) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            printable(item.name),
            types.SymbolKind[_KINDS.get(item.kind, "Property")],
            document.range(item.span),
            document.range(item.name_span),
            detail=printable(item.description),
            children=list(map(symbol, item.parts)),
        )

    return list(map(symbol, outline(readable_declarations(document.text))))


def formatting(document: Document) -> list[types.TextEdit]:
    """A file that does not parse is left as it is; its errors are shown already."""
    try:
        text = format_text(document.written)
    except RulesError:
        return []
    return [] if text == document.written else [types.TextEdit(document.whole(), text)]


def semantic_tokens(document: Document) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for found in highlights(document.text):
        start, end = (document.position(found.line, column) for column in (found.column, found.end))
        offset = start.character - (last.character if start.line == last.line else 0)
        style = LEGEND.token_types.index(found.style.value)
        data += [start.line - last.line, offset, end.character - start.character, style, 0]
        last = start
    return types.SemanticTokens(data)


def _name_at(snapshot: Snapshot, place: Place) -> tuple[Index | None, Occurrence | None]:
    index = snapshot.analysis(snapshot.project(place.path)).index
    return index, occurrence_at(index, place) if index else None


def _related(snapshot: Snapshot, place: Place) -> list[Analysis]:
    index, found = _name_at(snapshot, place)
    if not (index and found):
        return []
    return snapshot.related(place.path, found.name.text, renaming.origin(index, found).path)


def _location(snapshot: Snapshot, index: Index, occurrence: Occurrence) -> types.Location:
    return snapshot.location(place_of(index, occurrence), len(occurrence.name.text))


def _markdown(told: About) -> str:
    """The author's words stay words: they can end no code block, and start no link, image or tag."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", told.code))])
    words = re.sub(r"[\\`*_\[\]<>&~|]|^[#+-]", r"\\\g<0>", told.description.strip())
    return f"{fence}rules\n{told.code}\n{fence}\n\n{words}".rstrip()
