"""The language server: which request gets which answer, and when each piece of work is done.

One thread analyses, so that completion can be answered meanwhile from the last analysis. The slow checks wait
for a pause in the typing, and have a thread of their own.
"""

from __future__ import annotations

import asyncio
import gc
import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from shogun_rules.cache import Memory
from shogun_rules.editor.index import Index
from shogun_rules.editor.lsp import answers
from shogun_rules.editor.lsp.diagnostics import SOURCE, ByFile, by_file, quick_fixes
from shogun_rules.editor.lsp.documents import Document
from shogun_rules.editor.lsp.workspace import Snapshot, path_of
from shogun_rules.errors import UsageError, printable
from shogun_rules.syntax.parser import rules_automaton

T = TypeVar("T")

SETTLING_SECONDS = 0.01
"""A request for completion follows its keystroke at once, and should be answered first."""
PAUSE_SECONDS = 0.6
_SOURCES = re.compile(r"^(?:variant|builds|include)\b[^#\n]*", re.MULTILINE)
"""The lines that say which other files are read."""
_log = logging.getLogger(__name__)


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__(SOURCE, version("shogun-rules"), types.TextDocumentSyncKind.Full)
        self.documents: dict[str, Document] = {}
        self.search_path: list[Path] = []
        self.indexes: dict[str, Index] = {}
        """For each open file, the latest that could be made."""
        self._memory = Memory(most_entries=400, most_characters=10_000_000)
        self._analyst, self._slow_checker = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._snapshot: Snapshot | None = None
        self._edited: dict[str, None] = {}
        self._refreshing: asyncio.Task[None] | None = None
        self._published: dict[Path, ByFile] = {}
        self._uris: dict[str, str] = {}

    @property
    def snapshot(self) -> Snapshot:
        self._snapshot = self._snapshot or self.new_snapshot()
        return self._snapshot

    def new_snapshot(self) -> Snapshot:
        """One that reads closed files anew, in case they have changed unannounced."""
        folders = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri]
        places = [*self.search_path, *(Path(path_of(uri)) for uri in folders if uri)]
        return Snapshot(self.documents, places, self.workspace.position_codec)

    def now(self, work: Callable[..., T], *arguments: Any) -> T:
        with self._memory.in_use():
            return work(*arguments)

    async def in_turn(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do the work on the analysing thread."""
        return await asyncio.wrap_future(self._analyst.submit(self.now, work, *arguments))

    def take_text(self, uri: str) -> None:
        path = path_of(uri)
        written = self.workspace.get_text_document(uri).source
        before = self.documents.get(path)
        self.documents[path] = Document(uri, written, self.workspace.position_codec)
        if before and _SOURCES.findall(before.text) != _SOURCES.findall(self.documents[path].text):
            self.indexes.pop(path, None)
        self._edited[path] = None
        self.refresh()

    def refresh(self) -> None:
        """Start the checks afresh, since a file has changed."""
        self._snapshot = None
        if self._refreshing:
            self._refreshing.cancel()
        self._refreshing = asyncio.ensure_future(self._refresh(self.snapshot))

    async def index_of(self, path: str, snapshot: Snapshot) -> Index | None:
        if index := await self.in_turn(lambda: snapshot.analysis(snapshot.project(path)).index):
            self.indexes[path] = index
        return self.indexes.get(path)

    async def _refresh(self, snapshot: Snapshot) -> None:
        try:
            await asyncio.sleep(SETTLING_SECONDS)
            for path in [path for path in reversed(self._edited) if path in snapshot.open]:
                project, found = await self.in_turn(_quick_diagnostics, snapshot, path)
                self._publish(snapshot, project, found, always=path)
                del self._edited[path]
                if path not in self.indexes:
                    await self.index_of(path, snapshot)
            await asyncio.sleep(PAUSE_SECONDS if snapshot.open else 0)
            await self._check_thoroughly(snapshot)
            gc.collect()
        except Exception:
            _log.exception("The rules could not be checked. This is a fault in shogun-rules.")

    async def _check_thoroughly(self, snapshot: Snapshot) -> None:
        projects = await self.in_turn(lambda: dict.fromkeys(map(snapshot.project, snapshot.open)))
        for closed in self._published.keys() - {project.first_file for project in projects}:
            self._publish(snapshot, closed, {})
        for path in snapshot.open:
            await self.index_of(path, snapshot)
        for project in projects:
            analysis = snapshot.analysis(project)
            await self.in_turn(getattr, analysis, "quick_diagnostics")
            work = self._slow_checker.submit(self.now, getattr, analysis, "all_diagnostics")
            found = await self.in_turn(by_file, snapshot, project, await asyncio.wrap_future(work))
            self._publish(snapshot, project.first_file, found)

    def _publish(self, snapshot: Snapshot, first_file: Path, found: ByFile, always: str = "") -> None:
        """Send a project's diagnostics for each file where they differ, and `always` for that file."""
        before = self._published.pop(first_file, {})
        for others in self._published.values():  # The file may have been part of another project.
            others.pop(always, None)
        if found:
            self._published[first_file] = found
        for path in dict.fromkeys(filter(None, [always, *found, *before])):
            if path == always or found.get(path) != before.get(path):
                if path in snapshot.open or path not in self._uris:
                    self._uris[path] = snapshot.document(path).uri
                uri = self._uris[path]
                number = self.workspace.get_text_document(uri).version if path in snapshot.open else None
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found.get(path, []), number)
                )


def _quick_diagnostics(snapshot: Snapshot, path: str) -> tuple[Path, ByFile]:
    project = snapshot.project(path)
    return project.first_file, by_file(snapshot, project, snapshot.analysis(project).quick_diagnostics)


def create_server() -> RulesServer:
    rules_automaton()  # Made before the cache is kept from the disk, so that the next start finds it there.
    # A full collection of garbage takes as long as a check, so it waits for a pause in the typing.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    server = RulesServer()
    _follow_the_files(server)
    _answer_about_names(server)
    _answer_about_files(server)
    return server


def _follow_the_files(server: RulesServer) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        places = options.get("searchPath") if isinstance(options, dict) else None
        if isinstance(places, list):
            root = Path(server.workspace.root_path or "")
            server.search_path = [(root / place).resolve() for place in places if isinstance(place, str)]

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.take_text(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.take_text(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        path = path_of(params.text_document.uri)
        server.documents.pop(path, None)
        server.indexes.pop(path, None)
        server.refresh()

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        server.refresh()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        server.refresh()


def _answer_about_names(server: RulesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
    async def completion(params: types.CompletionParams) -> types.CompletionList:
        snapshot = server.snapshot
        place = snapshot.place(params.text_document.uri, params.position)
        index = server.indexes.get(place.path) or await server.index_of(place.path, snapshot)
        return server.now(answers.completions, snapshot.document(place.path), place, index)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        abilities = server.client_capabilities.text_document
        formats = (abilities.hover.content_format if abilities and abilities.hover else None) or ()
        place = server.snapshot.place(params.text_document.uri, params.position)
        return await server.in_turn(
            answers.hover, server.snapshot, place, types.MarkupKind.Markdown in formats
        )

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location]:
        place = server.snapshot.place(params.text_document.uri, params.position)
        return await server.in_turn(answers.definitions, server.snapshot, place)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location]:
        snapshot = server.new_snapshot()
        place = snapshot.place(params.text_document.uri, params.position)
        return await server.in_turn(answers.references, snapshot, place, params.context.include_declaration)

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        place = server.snapshot.place(params.text_document.uri, params.position)
        return await server.in_turn(answers.renamable, server.snapshot, place)

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit:
        snapshot = server.new_snapshot()
        place = snapshot.place(params.text_document.uri, params.position)
        try:
            return await server.in_turn(answers.rename, snapshot, place, params.new_name)
        except UsageError as error:
            raise JsonRpcException(printable(str(error)), types.LSPErrorCodes.RequestFailed) from None


def _answer_about_files(server: RulesServer) -> None:
    def document(named: types.TextDocumentIdentifier) -> Document:
        return server.snapshot.document(path_of(named.uri))

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        return await server.in_turn(answers.symbols, document(params.text_document))

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    async def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        return await server.in_turn(answers.formatting, document(params.text_document))

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, answers.LEGEND)
    async def colours(params: types.SemanticTokensParams) -> types.SemanticTokens:
        return await server.in_turn(answers.semantic_tokens, document(params.text_document))

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        path, edited = path_of(params.text_document.uri), document(params.text_document)
        _, found = await server.in_turn(_quick_diagnostics, server.snapshot, path)
        return quick_fixes(edited, found.get(path, ()), params.range)
