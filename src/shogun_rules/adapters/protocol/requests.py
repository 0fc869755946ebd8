"""Checks a request against the signature of its method."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any, NamedTuple

from shogun_rules.adapters.protocol.lines import ProtocolError
from shogun_rules.syntax.suggest import did_you_mean

Method = Callable[..., Any]


class _Kind(NamedTuple):
    words: str
    fits: Callable[[Any], object]


_TEXT = _Kind("a string", lambda value: type(value) is str)
_COUNT = _Kind("a whole number, 0 or more", lambda value: type(value) is int and value >= 0)
_FLAG = _Kind("true or false", lambda value: type(value) is bool)
_TEXTS = _Kind("a list of strings", lambda value: type(value) is list and all(map(_TEXT.fits, value)))
_BY_PLAYER = _Kind(
    "an object of strings", lambda value: type(value) is dict and all(map(_TEXT.fits, value.values()))
)
_KINDS = {
    **dict.fromkeys(
        ["action", "bot", "cursor", "game", "journal", "name", "player", "rules", "save", "token"], _TEXT
    ),
    **dict.fromkeys(["players", "since", "start", "turn_limit", "undo"], _COUNT),
    **dict.fromkeys(["timed", "unavailable", "undoable"], _FLAG),
    **dict.fromkeys(["steps", "tokens", "variants"], _TEXTS),
    **dict.fromkeys(["bots", "names"], _BY_PLAYER),
    "chance": _Kind('"seeded" or "manual"', lambda value: value in ("seeded", "manual")),
    "seed": _Kind(
        "a whole number, or a string of up to 78 digits",
        lambda value: type(value) is int or (type(value) is str and re.fullmatch("-?[0-9]{1,78}", value)),
    ),
}


def id_of(request: Any) -> Any:
    if type(request) is not dict:
        raise _bad('a request is an object, such as {"id": 1, "method": "about"}')
    if type(request.get("id")) in (bool, list, dict):
        raise _bad("'id' must be a string or a number")
    return request.get("id")


def checked(request: dict[str, Any], methods: Mapping[str, Method]) -> tuple[Method, dict[str, Any]]:
    """The method that is asked for, and its arguments."""
    name, params = request.get("method"), request.get("params")
    _check_keys(request, ("id", "method", "params"), "a request")
    if type(name) is not str:
        raise _bad("a request needs a 'method', which is a string")
    if name not in methods:
        hint = did_you_mean(name[:100], methods) or f"; the methods are {', '.join(methods)}"
        raise ProtocolError("unknown_method", f"there is no method {name!r:.100}{hint}")
    if params is not None and type(params) is not dict:
        raise _bad("'params' must be an object")
    return methods[name], _arguments(name, _parameters(methods[name]), params or {})


def _arguments(method: str, parameters: Mapping[str, Parameter], params: dict[str, Any]) -> dict[str, Any]:
    _check_keys(params, parameters, f"'{method}'")
    arguments = {}
    for key, parameter in parameters.items():
        value, required = params.get(key), parameter.default is Parameter.empty
        if required and key not in params:
            raise _bad(f"'{method}' needs '{key}' in its 'params'")
        if value is None and not required:
            continue
        if type(value) is float and value.is_integer() and abs(value) < 2**53:  # Some languages write 4.0.
            value = int(value)
        nullable = parameter.annotation.endswith("| None")
        if not (_KINDS[key].fits(value) or (nullable and value is None)):
            raise _bad(f"'{key}' must be {_KINDS[key].words}{', or null' * nullable}")
        arguments[key] = value
    return arguments


@cache
def _parameters(method: Method) -> dict[str, Parameter]:
    return {name: parameter for name, parameter in signature(method).parameters.items() if name != "self"}


def _check_keys(given: dict[str, Any], known: Collection[str], taker: str) -> None:
    for key in given:
        if key not in known:
            hint = did_you_mean(key[:100], known) or f"; it takes {', '.join(known) or 'nothing'}"
            raise _bad(f"{taker} takes no {key!r:.100}{hint}")


def _bad(message: str) -> ProtocolError:
    return ProtocolError("bad_request", message)
