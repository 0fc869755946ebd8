"""A shard's main loop, which answers the server's calls."""

from __future__ import annotations

import logging
import pickle
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

from shogun_rules.errors import Error
from shogun_rules.lab.workers import follow_parent
from shogun_rules.server.processes import keep_pauses_short
from shogun_rules.server.shard.messages import LENGTH, Caller, Outcome, Status, framed
from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.store import Record
from shogun_rules.table import BotMove

_log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 0.025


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
    follow_parent()
    keep_pauses_short()
    Loop(server).run()


class Loop:
    """One thread reads the calls and answers them in turn, which is quickest, since threads share one core.

    If a call proves slow, a new thread takes over the reading, and the old one ends with its call.
    """

    def __init__(self, server: socket.socket) -> None:
        self._server, self._calls, self._sittings = server, server.makefile("rb"), Sittings()
        self._awaited: int | None = None
        """The id of the call that the reading thread is answering."""
        self._handing_over, self._sending, self._hung_up = Lock(), Lock(), Event()

    def run(self) -> None:
        """Returns when the server hangs up."""
        with self._server, self._calls:
            Thread(target=self._read, daemon=True).start()
            earlier = None
            while not self._hung_up.wait(_PATIENCE_SECONDS):
                with self._handing_over:
                    if earlier is not None and earlier == self._awaited:
                        self._awaited = None
                        Thread(target=self._read, daemon=True).start()
                    earlier = self._awaited

    def _read(self) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            while self._calls.read(LENGTH.size):
                call_id, method, arguments = pickle.load(self._calls)
                self._awaited = call_id
                self._answer(call_id, method, arguments)
                with self._handing_over:
                    if self._awaited != call_id:
                        return
                    self._awaited = None
        self._hung_up.set()

    def _answer(self, call_id: int, method: Callable[..., object], arguments: Sequence[Any]) -> None:
        try:
            reply = framed((call_id, method(self._sittings, *arguments), None))
        except Exception as error:
            if not isinstance(error, Error):
                _log.exception("A shard met an error.")
            reply = framed((call_id, None, str(error) or repr(error)))
        with self._sending, suppress(OSError):
            self._server.sendall(reply)
