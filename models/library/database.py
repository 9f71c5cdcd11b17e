"""The library's file: its schema, its transactions and what can go wrong with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from twovox.dsp import TwovoxError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"2vox")
WAIT_SECONDS = 60
"""How long to wait for another program's transaction."""

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE speakers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL DEFAULT (random())
);
CREATE TABLE takes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    digest BLOB NOT NULL,
    origin TEXT NOT NULL,
    added TEXT NOT NULL,
    duration REAL NOT NULL,
    seconds REAL NOT NULL,
    UNIQUE (speaker, digest)
);
CREATE TABLE audio (
    take INTEGER PRIMARY KEY REFERENCES takes ON DELETE CASCADE,
    file BLOB NOT NULL
);
CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    method TEXT NOT NULL,
    key TEXT NOT NULL,
    UNIQUE (speaker, method)
);
CREATE TABLE parts (
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    name TEXT NOT NULL,
    crc INTEGER NOT NULL,
    npy BLOB NOT NULL,
    UNIQUE (model, name)
)
"""


class LibraryError(TwovoxError):
    """A speaker library that cannot be used, or a change to it that cannot be made."""


class Database:
    """Short transactions on a library file, each on a connection of its own.

    The journal is SQLite's default rollback journal: a write-ahead log would keep erased voices.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Yield a consistent view. A library that does not exist yet reads as empty."""
        with self.explained():
            if self.path.exists():
                with closing(self.connect()) as connection:
                    connection.execute("BEGIN")
                    if self._has_schema(connection):
                        yield connection
                        return
            with closing(sqlite3.connect(":memory:")) as connection:
                connection.executescript(_SCHEMA)
                yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Yield a transaction that commits unless the body raises, creating the file if need be."""
        with self.explained():
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            with closing(self.connect()) as connection:
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA secure_delete = ON")
                if not self.path.stat().st_size:
                    self.path.chmod(0o600)
                    connection.execute("PRAGMA page_size = 16384")
                    connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("BEGIN IMMEDIATE")
                if not self._has_schema(connection):
                    for statement in _SCHEMA.split(";"):
                        connection.execute(statement)
                yield connection
                connection.execute("COMMIT")

    def check(self) -> None:
        """Walk the whole file, so that no change is made on top of damage."""
        with self.reading() as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self.damaged()

    def connect(self) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?mode=rw"
        return sqlite3.connect(
            uri, WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )

    def damaged(self) -> LibraryError:
        return LibraryError(
            f"{self.path} is damaged, or is not a twovox speaker library. It was left as it is. "
            "Restore it from a backup, or choose another library."
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn SQLite's and the system's errors into plain words."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged() from error
            advice = {
                sqlite3.SQLITE_BUSY: "Another program is using it: try again when it has finished.",
                sqlite3.SQLITE_FULL: "Make room on the disk, and try again.",
            }.get(code, "Check that it is a file that you may read and write.")
            reason = getattr(error, "strerror", error)
            raise LibraryError(
                f"Cannot use the speaker library {self.path}: {reason}. {advice}"
            ) from error

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite takes a file of one byte for an empty database.
        if not (application or version or tables or self.path.stat().st_size == 1):
            return False
        if application != APPLICATION_ID:
            raise self.damaged()
        if version > VERSION:
            raise LibraryError(
                f"{self.path} was written by a newer version of twovox (library format {version}). "
                "It was left as it is. Update twovox, or choose another library."
            )
        return True
