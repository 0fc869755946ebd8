"""Answers each line with exactly one line, in order."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import IO

from shogun_rules.adapters.protocol import lines, replies, requests
from shogun_rules.adapters.protocol.session import METHODS, Session

_encode = json.JSONEncoder(separators=(",", ":")).encode


def schema() -> str:
    return files("shogun_rules.adapters.protocol").joinpath("schema.json").read_text(encoding="utf-8")


def serve(session: Session, source: IO[bytes], sink: IO[bytes]) -> None:
    for line in lines.read_lines(source):
        sink.write(f"{answer(session, line)}\n".encode("ascii"))
        sink.flush()


def answer(session: Session, line: bytes) -> str:
    request_id = lines.leading_id(line)
    try:
        request = lines.parse(line)
        request_id = requests.id_of(request)
        method, arguments = requests.checked(request, METHODS)
        return _encode({"id": request_id, "result": method(session, **arguments)})
    except Exception as error:  # Even a fault of our own must not cost the other games.
        return _encode({"id": request_id, "error": replies.error(error)})
