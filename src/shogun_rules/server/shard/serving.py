"""A shard's main loop, which answers the server's calls."""

from __future__ import annotations

import logging
import pickle
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock
from typing import Any

from shogun_rules.errors import Error
from shogun_rules.server.limits import MAX_TABLES
from shogun_rules.server.processes import follow_server, keep_pauses_short
from shogun_rules.server.shard.messages import LENGTH, Caller, Outcome, Status, framed
from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.store import Record
from shogun_rules.table import BotMove

_log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 0.05


class Sittings:
    """A shard's tables, by id. These methods are all that the server can call."""

    def __init__(self) -> None:
        self._sittings: dict[int, Sitting] = {}

    def open(self, table_id: int, record: Record, callers: Sequence[Caller]) -> Status:
        sitting = self._sittings[table_id] = Sitting(record, callers)
        return sitting.status()

    def work(self, table_id: int, method: Callable[..., object], *arguments: object) -> Outcome:
        return self._sittings[table_id].outcome_of(lambda sitting: method(sitting, *arguments))

    def decide(self, table_id: int) -> BotMove:
        return self._sittings[table_id].decide()

    def close(self, table_id: int) -> None:
        self._sittings.pop(table_id, None)


def serve_as_process(server: socket.socket) -> None:
    follow_server()
    keep_pauses_short()
    serve(server)


def serve(server: socket.socket) -> None:
    """Returns when the server hangs up.

    Calls are answered one by one, since threads share one core. One that proves slow goes on beside the rest.
    """
    sittings, sending = Sittings(), Lock()

    def answer(call_id: int, method: Callable[..., object], arguments: Sequence[Any]) -> None:
        try:
            reply = framed((call_id, method(sittings, *arguments), None))
        except Exception as error:
            if not isinstance(error, Error):
                _log.exception("A shard met an error.")
            reply = framed((call_id, None, str(error) or repr(error)))
        with sending, suppress(OSError):
            server.sendall(reply)

    # Threads start only as they are needed. With too few, slow tables would keep the others waiting.
    threads = ThreadPoolExecutor(2 * MAX_TABLES)
    with server, server.makefile("rb") as calls, threads, suppress(OSError, EOFError, pickle.UnpicklingError):
        while calls.read(LENGTH.size):
            wait([threads.submit(answer, *pickle.load(calls))], _PATIENCE_SECONDS)
