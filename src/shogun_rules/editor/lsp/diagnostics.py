"""Errors and warnings in the protocol's form, and the quick fixes that they suggest."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from lsprotocol import types

from shogun_rules.editor.lsp.documents import Document
from shogun_rules.editor.lsp.workspace import Snapshot
from shogun_rules.editor.projects import Project
from shogun_rules.editor.recovery import holds_code
from shogun_rules.errors import Diagnostic, printable

SOURCE = "shogun-rules"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_SUGGESTION = re.compile(r"'([^']+)'[^']*; did you mean '([^']+)'\?")

ByFile = dict[str, list[types.Diagnostic]]


def by_file(snapshot: Snapshot, project: Project, diagnostics: Iterable[Diagnostic]) -> ByFile:
    """What a variant causes in the files of its base is shown on the variant's own first line."""
    found: ByFile = defaultdict(list)
    first = os.path.realpath(project.first_file)
    for diagnostic in dict.fromkeys(diagnostics):
        path = os.path.realpath(diagnostic.path)
        document = snapshot.document(path)
        message = printable(diagnostic.message)
        shown = types.Diagnostic(
            _range(document, diagnostic), message, _SEVERITIES[diagnostic.severity], source=SOURCE
        )
        if path != first and snapshot.project(path).first_file != project.first_file:
            cause = types.DiagnosticRelatedInformation(types.Location(document.uri, shown.range), message)
            shown.related_information = [cause]
            shown.message = printable(f"in {os.path.basename(path)}:{diagnostic.line}: {message}")
            shown.range, path = _first_line(snapshot.document(first)), first
        found[path].append(shown)
    return dict(found)


def quick_fixes(
    document: Document, diagnostics: Iterable[types.Diagnostic], within: types.Range
) -> list[types.CodeAction]:
    """One for each "did you mean" on those lines."""
    fixes = []
    for diagnostic in diagnostics:
        place = diagnostic.range
        suggestion = _SUGGESTION.search(diagnostic.message)
        if suggestion and within.start.line <= place.start.line <= within.end.line:
            (line, start), (_, end) = document.locate(place.start), document.locate(place.end)
            if document.line(line)[start - 1 : end - 1] == suggestion[1]:
                fixes.append(
                    types.CodeAction(
                        f"Change to '{suggestion[2]}'",
                        types.CodeActionKind.QuickFix,
                        [diagnostic],
                        is_preferred=True,
                        edit=types.WorkspaceEdit({document.uri: [types.TextEdit(place, suggestion[2])]}),
                    )
                )
    return fixes


def _range(document: Document, diagnostic: Diagnostic) -> types.Range:
    """The name that the message finds misspelt, or else the word or text at its place."""
    line, start = document.line(diagnostic.line), diagnostic.column - 1
    if suggestion := _SUGGESTION.search(diagnostic.message):
        misspelt = re.compile(rf"(?<!\w){re.escape(suggestion[1])}(?!\w)")
        if found := misspelt.search(line, start):
            return document.stretch(diagnostic.line, found.start() + 1, len(found[0]))
    if start >= len(line.rstrip()):  # The line ends too soon. An empty range would be hard to see.
        start = max(0, len(line.rstrip()) - 1)
    word = re.match(r'\w+|"[^"]*"?|.?', line[start:])
    return document.stretch(diagnostic.line, start + 1, len(word[0]) if word else 0)


def _first_line(document: Document) -> types.Range:
    number = next((n for n, line in enumerate(document.text.split("\n"), 1) if holds_code(line)), 1)
    return document.stretch(number, 1, len(document.line(number)))
