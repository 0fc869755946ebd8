"""The entries of a game's log. They are plain tuples, because one is made at every step of play.

An event's entry is its site, its audience and its values. Any other starts with one of the tags below.
"""

from __future__ import annotations

from typing import Any

Entry = tuple[Any, ...]

ACTION = -1  # seat, action id, point
EXPIRY = -2  # audience, point
SECRET_PARTS = -3
PART = -4  # seat
PARTS_DONE = -5
RECOUNTED = -6  # audience, and the fields of an `Event` from a saved resample, its data as JSON
CLOCK_STARTED = -7  # audience, point, seconds


def is_input(entry: Entry) -> bool:
    return entry[0] in (ACTION, EXPIRY)
