"""JSON as text."""

from __future__ import annotations

import json

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def encoded(value: object) -> str:
    """Compact JSON text."""
    return _COMPACT.encode(value)
