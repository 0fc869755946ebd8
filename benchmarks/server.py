"""Holds many tables of four clients on loopback, and measures the time from a click to each update.

Every client is a WebSocket that asks for the picture, as the page does. Each table takes a random step once
a second. A step that is late, since the one before is unanswered, is timed from when it was due.
"""

import argparse
import asyncio
import gc
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice

import psutil
import uvloop
from websockets.asyncio.client import ClientConnection, connect

from shogun_rules.server.running import allow_many_connections

PLAYERS = 4
MOST_MILLISECONDS = 100


@contextmanager
def running_server() -> Iterator[tuple[psutil.Process, int]]:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "shogun_rules", "serve", "--port", "0", "--data", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield psutil.Process(process.pid), int(re.search(r":(\d+)/", process.stdout.readline())[1])
            finally:
                process.kill()


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))


def megabytes(server: psutil.Process) -> float:
    """Of all the server's processes. What they share is counted for each."""
    return sum(process.memory_info().rss for process in (server, *server.children())) / 1e6


def new_table(port: int, game: str) -> list[str]:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/api/tables", json.dumps({"rules": game, "players": PLAYERS}))
        return list(json.load(connection.getresponse())["seats"].values())


class Party:
    """The clients of one table. To spare the machine, they parse only the updates that they answer."""

    def __init__(self, sockets: list[ClientConnection], seed: int) -> None:
        self.sockets, self.rng = sockets, random.Random(seed)
        self.updates: dict[ClientConnection, str] = {}
        self.replies: asyncio.Queue[dict] = asyncio.Queue()
        self.due: float | None = None
        self.delays: list[float] = []
        self.steps = self.refusals = self.bytes = 0

    async def listen(self, socket: ClientConnection) -> None:
        async for text in socket:
            if text.startswith('{"type":"reply"'):
                self.replies.put_nowait(json.loads(text))
            elif text.startswith('{"type":"update"'):
                self.updates[socket] = text
                if self.due is not None:
                    self.delays.append(time.monotonic() - self.due)
                    self.bytes += len(text)

    async def play(self, start: float, seconds: int) -> None:
        first = start + self.rng.random()
        for due in (first + second for second in range(seconds)):
            await asyncio.sleep(due - time.monotonic())
            asked = [socket for socket in self.sockets if '"prompt":null' not in self.updates[socket]]
            if not asked or time.monotonic() > start + seconds + 1:
                return
            socket, self.due = self.rng.choice(asked), due
            option = self.rng.choice(json.loads(self.updates[socket])["prompt"]["options"])
            await socket.send(json.dumps({"command": "act", "token": option["token"]}))
            is_refused = "refusal" in await self.replies.get()
            self.steps += not is_refused
            self.refusals += is_refused


async def measure(server: psutil.Process, port: int, games: list[str], seconds: int) -> bool:
    idle, parties, listening = megabytes(server), [], []
    async with AsyncExitStack() as stack:
        for number, game in enumerate(games):
            keys = await asyncio.to_thread(new_table, port, game)
            addresses = (f"ws://127.0.0.1:{port}/api/seats/{key}/socket?picture=1" for key in keys)
            sockets = [await stack.enter_async_context(connect(one, proxy=None)) for one in addresses]
            parties.append(Party(sockets, number))
            listening += [asyncio.create_task(parties[-1].listen(socket)) for socket in sockets]
        while any(len(party.updates) < PLAYERS for party in parties):
            await asyncio.sleep(0.1)

        gc.disable()  # Else this process's own pauses would be timed as the server's.
        start, cpu, own_cpu = time.monotonic(), cpu_seconds(server), time.process_time()
        await asyncio.gather(*(party.play(start, seconds) for party in parties))
        await asyncio.sleep(0.5)
        cpu, own_cpu, memory = cpu_seconds(server) - cpu, time.process_time() - own_cpu, megabytes(server)

    delays = [1000 * delay for party in parties for delay in party.delays]
    steps, percentiles = (
        sum(party.steps for party in parties),
        statistics.quantiles(delays, n=100, method="inclusive"),
    )
    print(f"{len(games)} tables of {' and '.join(dict.fromkeys(games))}, {PLAYERS} clients each, {seconds} s")
    print(f"steps: {steps:,} of {len(games) * seconds:,} due; {sum(p.refusals for p in parties)} refused")
    print(f"updates: {len(delays):,}, of {sum(p.bytes for p in parties) / len(delays) / 1000:.1f} kB each")
    print(
        f"click to update: median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms "
        f"(the aim is under {MOST_MILLISECONDS}), most {max(delays):.0f} ms"
    )
    print(f"server CPU: {1000 * cpu / steps:.1f} ms a step, {cpu / seconds:.0%} of a core")
    print(f"clients' CPU, on the same machine: {own_cpu / seconds:.0%} of a core")
    print(f"server memory: {memory:.0f} MB, from {idle:.0f} MB with no table")
    return percentiles[98] < MOST_MILLISECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--games", nargs="+", default=["senji", "edo"], help="The tables take these in turn.")
    options = parser.parse_args()
    allow_many_connections()
    games = list(islice(cycle(options.games), options.tables))
    with running_server() as (server, port):
        sys.exit(0 if uvloop.run(measure(server, port, games, options.seconds)) else 1)


if __name__ == "__main__":
    main()
