"""Runs `shogun-rules serve` on loopback, and talks to it."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any, NamedTuple

from websockets.sync.client import connect

from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.store import Listing, Store, new_key
from shogun_rules.table import Table

PATIENCE = 60
COUNTING = """
state count: Int
phase play
  p1 chooses step from [1] as add
  count += step
  if count == 100000 then end done
"""


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any


class Server:
    """A process of its own. `log` is all that it printed, once it has been stopped."""

    def __init__(self, data, *arguments, port=0):
        self.data, self._arguments, self.port = data, arguments, port
        self.log = ""
        self.start()

    def start(self):
        """A second start takes the same port."""
        options = ["--data", self.data, "--port", self.port, "--pace", 0, *self._arguments]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "shogun_rules", "serve", *map(str, options)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.announced = self.process.stdout.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/", self.announced)
        assert found, self.announced + self.kill()
        self.port, self.url = int(found[1]), found[0]

    def kill(self):
        if not self.process.stdout.closed:
            self.process.kill()
            self.log += self.process.communicate()[0]
        return self.log

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert "Traceback" not in self.kill(), self.log

    def ask(self, method, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body)
            connection.request(method, path, data, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        is_json = reply.headers.get("content-type") == "application/json"
        return Reply(reply.status, json.loads(text) if is_json else text, reply.headers)

    def table(self, rules="tic_tac_toe", players=2, **fields):
        reply = self.ask("POST", "/api/tables", {"rules": rules, "players": players, **fields})
        assert reply.status == 201, reply.body
        return reply.body

    def update(self, key):
        reply = self.ask("GET", f"/api/seats/{key}")
        assert reply.status == 200, reply.body
        return reply.body

    def post(self, key, command, **fields):
        return self.ask("POST", f"/api/seats/{key}/{command}", fields)

    def act(self, key, action):
        reply = self.post(key, "act", token=token_of(self.update(key), action))
        assert reply.status == 200, reply.body
        return reply.body

    def socket(self, key, query="", **options):
        address = f"ws://127.0.0.1:{self.port}/api/seats/{key}/socket?{query}"
        return connect(address, proxy=None, open_timeout=PATIENCE, max_queue=None, **options)


async def update_of(room, player):
    return json.loads(await room.work(Sitting.update, player, None))


def token_of(update, action):
    (token,) = (one["token"] for one in update["prompt"]["options"] if one["action"]["text"] == action)
    return token


def received(socket):
    return json.loads(socket.recv(PATIENCE))


def all_received(socket):
    """Every message that is on its way. A reply comes after them, since messages keep their order."""
    socket.send('{"id": "last"}')
    messages = []
    while (message := received(socket)).get("id") != "last":
        messages.append(message)
    return messages


def eventually(check):
    """The first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def planted(data, game, **options):
    """Store a table before the server starts, so that a test can choose its seed and position."""
    table = Table(game, **options)
    seats = {player: new_key() for player, seat in table.seats.items() if not seat.bot}
    listing = Listing(game.rules.title, list(game.rules.variants), list(game.players), 0.0, seats, new_key())
    with closing(Store(data)) as store:
        store.add(listing, table.start(), over=game.over)
    return listing
