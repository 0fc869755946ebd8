"""What passes between the server and a shard. Each message is a pickle, after its length."""

from __future__ import annotations

import pickle
from struct import Struct
from typing import NamedTuple

from shogun_rules.engine.api import Json
from shogun_rules.server.refusals import Refused

LENGTH = Struct("!Q")


def framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


class ShardError(Exception):
    """A shard has ended, or has met an error that nothing expects."""


class Caller(NamedTuple):
    """One of a table's open connections."""

    id: int
    player: str | None
    wants_picture: bool


class Status(NamedTuple):
    """All that the server knows of a table."""

    over: bool
    wake_at: float | None
    bot_to_act: bool
    summary: dict[str, Json]
    """For the host's list."""


class Outcome(NamedTuple):
    """What came of some work at a table. Store its `steps` and `talk` before telling anyone the rest."""

    result: object
    refused: Refused | None
    status: Status
    steps: list[tuple[int, Json]]
    talk: list[tuple[int, Json]]
    """Like the steps, each with its number."""
    news: list[tuple[int, str]]
    """Messages, each with its caller's id."""
