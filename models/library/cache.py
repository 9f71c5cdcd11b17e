"""Speakers' models, kept in the library beside the audio that they are rebuilt from."""

import io
import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from twovox.dsp import Audio, Progress, Recording
from twovox.models.library.database import Database, LibraryError
from twovox.models.methods.protocol import Gallery, Method, Model

_SMALL_BYTES = 8192
"""Arrays up to this size stay in memory, so that enrolling one speaker rereads no one else's."""
_RECENT_ARRAYS = 256
"""One scene after another asks for much the same speakers."""


class ModelCache:
    """One method's models. Each array is a row, so that an answer reads only those it needs."""

    def __init__(
        self, database: Database, method: Method, take_audio: Callable[[int], Audio]
    ) -> None:
        self._database, self._method, self._take_audio = database, method, take_audio
        self._key = (method.name, method.model_key)
        self._unsaved: dict[tuple[int, int], Model] = {}
        self._small: dict[tuple[int, int], Model] = {}
        self._latest: tuple[list[tuple], Gallery] | None = None

    def gallery(self, progress: Progress) -> Gallery:
        """Return everyone's models, building on all cores those that are missing or stale."""
        with self._database.reading() as connection:
            speakers = connection.execute(
                "SELECT id, revision, name FROM speakers ORDER BY name"
            ).fetchall()
            if self._latest and self._latest[0] == speakers:
                return self._latest[1]
            rows = connection.execute(
                "SELECT speaker FROM models WHERE method = ? AND key = ?", self._key
            )
            built = {speaker for (speaker,) in rows}
        missing = [speaker for speaker, _, _ in speakers if speaker not in built]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done, _ in enumerate(pool.map(lambda id: self.build(id, {}), missing), 1):
                progress(done / len(missing))
        finally:
            pool.shutdown(cancel_futures=True)
        versions = {name: (speaker, revision) for speaker, revision, name in speakers}
        self._small = {version: self._small.get(version, {}) for version in versions.values()}
        gallery = Gallery(list(versions), self._fetcher(versions)) if versions else Gallery.of({})
        self._latest = speakers, gallery
        return gallery

    def build(self, speaker: int, analysed: Mapping[bytes, Recording]) -> Model:
        """Build and store a speaker's model. Takes found in ``analysed`` are not analysed again."""
        with self._database.reading() as connection:
            takes = connection.execute(
                "SELECT takes.id, digest, revision FROM takes"
                " JOIN speakers ON speakers.id = speaker WHERE speaker = ? ORDER BY takes.id",
                (speaker,),
            ).fetchall()
        if not takes:
            raise LibraryError("A speaker was removed from the library meanwhile. Try again.")
        version = (speaker, takes[0][2])
        if version in self._unsaved:
            return self._unsaved[version]
        model = self._method.enroll(
            [analysed.get(digest) or Recording(self._take_audio(id)) for id, digest, _ in takes]
        )
        path = self._database.path
        if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
            with self._database.writing() as connection:
                self._store(connection, version, model)
        else:
            self._unsaved[version] = model
        return model

    def _store(
        self, connection: sqlite3.Connection, version: tuple[int, int], model: Model
    ) -> None:
        unchanged = "SELECT 1 FROM speakers WHERE id = ? AND revision = ?"
        if not connection.execute(unchanged, version).fetchone():
            return
        row = (version[0], *self._key)
        connection.execute("DELETE FROM models WHERE speaker = ? AND method = ?", row[:2])
        id = connection.execute("INSERT INTO models VALUES (NULL, ?, ?, ?)", row).lastrowid
        for part, array in model.items():
            file = io.BytesIO()
            np.save(file, array, allow_pickle=False)
            npy = file.getvalue()
            connection.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?)", (id, part, zlib.crc32(npy), npy)
            )

    def _fetcher(self, versions: Mapping[str, tuple[int, int]]) -> Callable[[str, str], np.ndarray]:
        with self._database.explained():
            connection = self._database.connect()
        lock, small = threading.Lock(), self._small

        @lru_cache(_RECENT_ARRAYS)
        def read(speaker: int, part: str) -> np.ndarray:
            with lock, self._database.explained():
                rows = connection.execute(
                    "SELECT crc, npy FROM models JOIN parts ON model = models.id"
                    " WHERE speaker = ? AND method = ? AND key = ? AND name = ?",
                    (speaker, *self._key, part),
                ).fetchall()
            for crc, npy in rows:
                if zlib.crc32(npy) == crc:
                    return np.load(io.BytesIO(npy), allow_pickle=False)
            return self.build(speaker, {})[part]

        def fetch(name: str, part: str) -> np.ndarray:
            kept = small.get(versions[name], {})
            array = kept[part] if part in kept else read(versions[name][0], part)
            if array.nbytes <= _SMALL_BYTES:
                kept[part] = array
            return array

        weakref.finalize(fetch, connection.close)
        return fetch
