"""Drives the language server through pygls's client, as an editor would."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from support.checking import HERE

_PATIENCE = 120


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    """The place in the text of a protocol's position."""
    start = [0, *(found.end() for found in re.finditer("\r\n?|\n", text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def covered(text, range_):
    return text[offset(text, range_.start) : offset(text, range_.end)]


def edited(text, edits):
    for edit in sorted(edits, key=lambda edit: offset(text, edit.range.start), reverse=True):
        text = text[: offset(text, edit.range.start)] + edit.new_text + text[offset(text, edit.range.end) :]
    return text


class Editor:
    def __init__(self):
        self.client = LanguageClient("editor", "1")
        self.texts, self.published, self._versions = {}, {}, {}
        self._loop = asyncio.new_event_loop()
        self._news = asyncio.Event()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params
            self._news.set()

        self._run(self.client.start_io(sys.executable, "-m", "shogun_rules", "lsp"))
        hover = types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
        abilities = types.ClientCapabilities(text_document=types.TextDocumentClientCapabilities(hover=hover))
        self.capabilities = self.ask("initialize", types.InitializeParams(abilities)).capabilities
        self.client.initialized(types.InitializedParams())

    def quit(self):
        self.ask("shutdown", None)
        self.client.exit(None)
        self._run(self.client.stop())
        self._loop.close()

    def ask(self, method, params):
        async def request():
            return await self.client.protocol.send_request_async(method, params)

        return self._run(request())

    def type(self, path, text):
        """Open the file with this text, or change it to that. The cursor goes to the mark, or to the end."""
        self.uri = uri = path if isinstance(path, str) else path.as_uri()
        before = re.split("\r\n?|\n", text.partition(HERE)[0])
        self.cursor = types.Position(len(before) - 1, units(before[-1]))
        self.document = types.TextDocumentIdentifier(uri)
        text = text.replace(HERE, "")
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        if uri in self.texts:
            change = types.TextDocumentContentChangeWholeDocument(text)
            named = types.VersionedTextDocumentIdentifier(version, uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))
        else:
            item = types.TextDocumentItem(uri, "rules", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text
        return self

    def close_all(self):
        for uri in self.texts:
            self.client.text_document_did_close(
                types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
            )
        self.texts = {}

    def diagnostics(self, path=None, until=lambda found: True):
        """Those of the file's latest text, once they are as wanted."""
        uri = path.as_uri() if path else self.uri
        version = self._versions[uri] if uri in self.texts else None
        while not ((last := self.published.get(uri)) and last.version == version and until(last.diagnostics)):
            self._news.clear()
            self._run(self._news.wait())
        return list(last.diagnostics)

    def completions(self):
        params = types.CompletionParams(self.document, self.cursor)
        return {item.label: item for item in self.ask("textDocument/completion", params).items}

    def hover(self):
        found = self.ask("textDocument/hover", types.HoverParams(self.document, self.cursor))
        return found and found.contents.value

    def definitions(self):
        return self._lines(
            self.ask("textDocument/definition", types.DefinitionParams(self.document, self.cursor))
        )

    def references(self):
        params = types.ReferenceParams(types.ReferenceContext(True), self.document, self.cursor)
        return self._lines(self.ask("textDocument/references", params))

    def rename(self, name):
        """The new text of each file that changes, by its name."""
        edit = self.ask("textDocument/rename", types.RenameParams(self.document, self.cursor, name))
        return {_path(uri).name: edited(self._text(uri), edits) for uri, edits in edit.changes.items()}

    def _lines(self, locations):
        """Each as its file's name and its line, with the name in angle brackets."""
        found = []
        for location in locations:
            text = self._text(location.uri)
            marked = edited(text, [types.TextEdit(location.range, f"<{covered(text, location.range)}>")])
            found.append(
                f"{_path(location.uri).name}: {marked.split(chr(10))[location.range.start.line].strip()}"
            )
        return found

    def _text(self, uri):
        return self.texts[uri] if uri in self.texts else _path(uri).read_text(encoding="utf-8")

    def _run(self, work):
        return self._loop.run_until_complete(asyncio.wait_for(work, _PATIENCE))


def _path(uri):
    return Path(to_fs_path(uri))
