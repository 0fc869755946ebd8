"""How quickly the language server answers after an edit to a variant of Senji.

It drives a real server through pygls's client. CPU time is the whole server's, from the edit to the answer,
and is read from /proc, so this runs on Linux.
"""

import argparse
import asyncio
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from rich.console import Console
from rich.table import Table

from shogun_rules.editor.lsp.server import PAUSE_SECONDS
from shogun_rules.sources.finding import gather

# Each is added to the variant, with a new number every time, so that no earlier result can serve.
ERRORS = {
    "errors: none": "set winning_honour = {n}",
    "errors: a misspelt name": "after battle\n  gain(atacker, {n})",
    "errors: a half-typed line": "after battle\n  gain(attacker, {n} +",
}
COMPLETIONS = {
    "completion: what to hook": "set winning_honour = {n}\nafter ",
    "completion: any value": "after battle\n  gain(attacker, {n} + ",
}


class Session:
    def __init__(self, uri: str) -> None:
        self.uri, self.version = uri, 0
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.client = LanguageClient("benchmark", "1")
        self._published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._published.put_nowait(params)
        )

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.client._server.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        cpu, wall = self.cpu_seconds(), time.perf_counter()
        yield
        self.times[name].append((self.cpu_seconds() - cpu, time.perf_counter() - wall))

    def edit(self, text: str) -> None:
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def diagnostics(self) -> list[types.Diagnostic]:
        while (params := await self._published.get()).version != self.version:
            pass
        return list(params.diagnostics)

    async def settle(self) -> None:
        """Wait until the server has done the work that follows a pause in the typing."""
        before = -1.0
        while self.cpu_seconds() - before > 0.005:
            before = self.cpu_seconds()
            await asyncio.sleep(PAUSE_SECONDS + 0.1)


async def measure(path: Path, repeats: int) -> dict[str, list[tuple[float, float]]]:
    text = gather("senji", ["tea_ceremony"]).layers[-1].files[0].text
    path.write_text(text, encoding="utf-8")
    session = Session(path.as_uri())
    client, document = session.client, types.TextDocumentIdentifier(session.uri)
    await client.start_io(sys.executable, "-m", "shogun_rules", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    with session.timed("errors: on opening"):
        item = types.TextDocumentItem(session.uri, "rules", 0, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        assert await session.diagnostics() == []
    for n in range(100, 100 + repeats):
        await session.settle()
        for name, lines in (ERRORS | COMPLETIONS).items():
            edited = f"{text}\n{lines.format(n=n + 1000 * session.version)}"
            with session.timed(name):
                session.edit(edited)
                if name in ERRORS:
                    assert bool(await session.diagnostics()) == (name != "errors: none")
                else:
                    end = types.Position(edited.count("\n"), len(edited.rpartition("\n")[2]))
                    found = await client.text_document_completion_async(types.CompletionParams(document, end))
                    assert "battle" in {item.label for item in found.items}
            if name in COMPLETIONS:
                await session.diagnostics()
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return session.times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    repeats = parser.parse_args().repeats
    with TemporaryDirectory() as folder:
        os.environ["SHOGUN_RULES_CACHE"] = str(Path(folder, "cache"))
        times = asyncio.run(measure(Path(folder, "mine.rules"), repeats))
    table = Table("answer", "CPU ms, median", "CPU ms, worst", "wall ms, median")
    for name, pairs in times.items():
        cpu, wall = zip(*pairs, strict=True)
        figures = (statistics.median(cpu), max(cpu), statistics.median(wall))
        table.add_row(name, *(f"{1000 * figure:.0f}" for figure in figures))
    Console().print(table)


if __name__ == "__main__":
    main()
