"""The database: how each table began, its keys, and each step and line of talk since."""

from __future__ import annotations

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from attrs import asdict, define, frozen

from shogun_rules.engine.api import Json
from shogun_rules.errors import Error

VERSION = 1
FILE_NAME = "tables.sqlite3"

_SCHEMA = """
CREATE TABLE host (key TEXT NOT NULL);
CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT, listing TEXT NOT NULL, start BLOB NOT NULL,
                     over INTEGER NOT NULL);
CREATE TABLE steps (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, number INTEGER NOT NULL,
                    step TEXT NOT NULL, PRIMARY KEY (table_id, number)) WITHOUT ROWID;
CREATE TABLE talk (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, number INTEGER NOT NULL,
                   line TEXT NOT NULL, PRIMARY KEY (table_id, number)) WITHOUT ROWID
"""


class StoreError(Error):
    """The database cannot be opened, read or written."""


@frozen
class Listing:
    """What the host's list says of a table. It never changes."""

    title: str
    variants: list[str]
    players: list[str]
    created: float
    seats: dict[str, str]
    """The key of each person's seat, by player."""
    spectator: str


@define
class StoredTable:
    id: int
    listing: Listing
    over: bool


@frozen
class Record:
    """All that is needed to take a table up again."""

    start: Json
    steps: list[Json]
    talk: list[Json]


@frozen
class NewSteps:
    table_id: int
    steps: list[tuple[int, Json]]
    """Each with its number."""
    over: bool | None
    """Whether the game is over, if these steps change that."""


def new_key() -> str:
    return secrets.token_urlsafe(18)


class Store:
    """Any thread may use it. What a method writes is on the disk when it returns."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / FILE_NAME, Lock()
        # It holds every key and every secret.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        with self._explained():
            self._connection = sqlite3.connect(self._path, 1, isolation_level=None, check_same_thread=False)
        try:
            self.host_key = self._prepared()
        except StoreError:
            self.close()
            raise

    def _prepared(self) -> str:
        with self._explained():
            # The exclusive lock keeps a second server off the same tables.
            self._connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise StoreError(f"{self._path} has version {version}, and this release reads {VERSION}.")
            for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
                self._connection.execute(f"PRAGMA {setting}")
        with self._transaction() as database:
            if version == 0:
                for statement in _SCHEMA.split(";"):
                    database.execute(statement)
                database.execute("INSERT INTO host VALUES (?)", [new_key()])
                database.execute(f"PRAGMA user_version = {VERSION}")
            return str(database.execute("SELECT key FROM host").fetchone()[0])

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def add(self, listing: Listing, start: Json, *, over: bool) -> StoredTable:
        values = [json.dumps(asdict(listing)), zlib.compress(json.dumps(start).encode()), over]
        with self._transaction() as database:
            added = database.execute("INSERT INTO tables (listing, start, over) VALUES (?, ?, ?)", values)
        assert added.lastrowid
        return StoredTable(added.lastrowid, listing, over)

    def remove(self, table_id: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM tables WHERE id = ?", [table_id])

    def tables(self) -> list[StoredTable]:
        with self._transaction() as database:
            rows = database.execute("SELECT id, listing, over FROM tables ORDER BY id").fetchall()
        return [StoredTable(id_, Listing(**json.loads(listing)), bool(over)) for id_, listing, over in rows]

    def add_steps(self, batch: Sequence[NewSteps]) -> None:
        """All are stored, or none."""
        values = [
            value
            for new in batch
            for number, step in new.steps
            for value in (new.table_id, number, json.dumps(step))
        ]
        # One statement, since each call of SQLite gives way to the other threads and then waits for them.
        insert = "INSERT INTO steps VALUES " + ", ".join(["(?, ?, ?)"] * (len(values) // 3))
        if endings := [(new.over, new.table_id) for new in batch if new.over is not None]:
            with self._transaction() as database:
                database.execute(insert, values)
                database.executemany("UPDATE tables SET over = ? WHERE id = ?", endings)
        else:
            with self._lock, self._explained():
                self._connection.execute(insert, values)

    def add_talk(self, table_id: int, number: int, line: Json) -> None:
        with self._transaction() as database:
            database.execute("INSERT INTO talk VALUES (?, ?, ?)", [table_id, number, json.dumps(line)])

    def record(self, table_id: int) -> Record:
        with self._transaction() as database:
            starts, steps, talk = (
                [value for (value,) in database.execute(query, [table_id])]
                for query in (
                    "SELECT start FROM tables WHERE id = ?",
                    "SELECT step FROM steps WHERE table_id = ? ORDER BY number",
                    "SELECT line FROM talk WHERE table_id = ? ORDER BY number",
                )
            )
        try:
            start = json.loads(zlib.decompress(starts[0]))
            return Record(start, list(map(json.loads, steps)), list(map(json.loads, talk)))
        except (IndexError, TypeError, ValueError, zlib.error) as error:
            raise StoreError(f"{self._path}: table {table_id} is damaged: {error}") from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            reason = "another server is using it. Stop that one, or give another --data" if is_busy else error
            raise StoreError(f"{self._path}: {reason}") from error
