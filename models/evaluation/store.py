"""Finished work, kept beside the results so that an interrupted experiment can resume."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

import numpy as np

from twovox.dsp import TwovoxError
from twovox.models.evaluation.rows import Tally
from twovox.models.methods.protocol import Model

_FORMAT = 1


def fingerprint(*parts: object) -> str:
    """Return a key that changes with anything in the parts' reprs."""
    return hashlib.sha256(repr((_FORMAT, *parts)).encode(errors="replace")).hexdigest()[:32]


def code_digest() -> str:
    """Return a key that changes with any of the code or shipped models that trials run on."""
    hashed = hashlib.sha256()
    for package, pattern in (
        ("dsp", "*.py"),
        ("models", "*.py"),
        ("assets", "*.npz"),
        ("assets", "*.onnx"),
    ):
        for path in sorted(Path(str(files(f"twovox.{package}"))).rglob(pattern)):
            hashed.update(path.read_bytes())
    return hashed.hexdigest()


class Store:
    """Trials' tallies and speakers' models by fingerprint. Each write is one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE IF NOT EXISTS work (key TEXT PRIMARY KEY, value BLOB)")

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Store"]:
        path = folder / "finished.sqlite"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        except OSError as error:
            raise TwovoxError(
                f"Cannot write in {folder}: {error.strerror}. Choose another."
            ) from error
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection:
                yield cls(connection)
        except sqlite3.DatabaseError as error:
            raise TwovoxError(
                f"Cannot use {path}: {error}. Make room on the disk, or delete it to start afresh."
            ) from error

    def tally(self, key: str) -> Tally | None:
        return json.loads(value) if (value := self._read(key)) else None

    def model(self, key: str) -> Model | None:
        return dict(np.load(io.BytesIO(value))) if (value := self._read(key)) else None

    def add_tallies(self, tallies: Mapping[str, Tally]) -> None:
        self._write(
            {key: json.dumps(tally, default=float).encode() for key, tally in tallies.items()}
        )

    def add_models(self, models: Mapping[str, Model]) -> None:
        files = {key: io.BytesIO() for key in models}
        for key, file in files.items():
            np.savez(file, allow_pickle=False, **models[key])
        self._write({key: file.getvalue() for key, file in files.items()})

    def _read(self, key: str) -> bytes | None:
        row = self._connection.execute("SELECT value FROM work WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def _write(self, values: Mapping[str, bytes]) -> None:
        with self._connection:
            self._connection.executemany("REPLACE INTO work VALUES (?, ?)", values.items())
