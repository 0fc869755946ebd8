"""The library's values and errors as JSON."""

from __future__ import annotations

import json
from typing import Any

from attrs import asdict

from shogun_rules import errors
from shogun_rules.adapters.protocol.lines import MAX_LINE_BYTES, ProtocolError
from shogun_rules.engine.api import Game, Rules

Object = dict[str, Any]

_ROOM_FOR_A_REQUEST = 1_000
_ERROR_KINDS = {
    errors.UnknownAction: "unknown_action",
    errors.IllegalAction: "illegal_action",
    errors.RulesError: "rules",
    errors.SaveError: "save",
    errors.ResampleError: "resample",
    errors.UsageError: "usage",
}


def status(name: str, game: Game) -> Object:
    """The game's status, with only what is public."""
    return {
        "game": name,
        "players": game.players,
        "round": game.round,
        "phase": game.phase,
        "to_act": game.to_act,
        "time_limit": game.time_limit,
        "over": game.over,
        "result": (result := game.result) and result.to_json(),
    }


def sendable(save: str) -> str:
    """The save, unless it is too long for a request to bring back."""
    if len(json.dumps(save)) > MAX_LINE_BYTES - _ROOM_FOR_A_REQUEST:
        raise errors.SaveError(
            f"this save could not be sent back: a line holds at most {MAX_LINE_BYTES:,} bytes"
        )
    return save


def description(rules: Rules) -> Object:
    return {
        "name": rules.name,
        "title": rules.title,
        "variants": rules.variants,
        "players": list(rules.players),
        "plays_for_score": rules.plays_for_score,
        "constants": dict(rules.constants),
        "tables": rules.tables,
        "graphs": rules.graphs,
        "subsets": {str(count): rules.subsets(count) for count in rules.players},
        "descriptions": rules.descriptions,
    }


def error(raised: Exception) -> Object:
    if isinstance(raised, ProtocolError):
        return {"kind": raised.kind, "message": str(raised)}
    kind = next((kind for type_, kind in _ERROR_KINDS.items() if isinstance(raised, type_)), None)
    if kind is None:
        return {"kind": "internal", "message": f"this is a fault in shogun-rules: {raised!r:.300}"}
    fields: Object = {"kind": kind, "message": str(raised)}
    if isinstance(raised, errors.IllegalAction) and raised.refusal:
        fields["refusal"] = raised.refusal.to_json()
    if isinstance(raised, errors.RulesError):
        fields["diagnostics"] = [asdict(diagnostic) for diagnostic in raised.diagnostics]
    return fields
