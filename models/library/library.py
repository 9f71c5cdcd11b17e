"""Speakers and their takes."""

import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from twovox.dsp import Audio, Progress, Recording, atomic, no_progress
from twovox.models.library import drafts, lossless
from twovox.models.library.cache import ModelCache
from twovox.models.library.database import Database, LibraryError
from twovox.models.methods.protocol import Gallery, Method

ENOUGH_SECONDS = 10.0
"""With less speech than this, a speaker is often missed."""
MAX_SPEAKERS = 2_000
MAX_NAME_LENGTH = 100
STRANGER = re.compile(r"Unknown \d+")
"""The labels of voices that are not enrolled, which no speaker may have as a name."""

_Row = tuple[bytes, str, str, float, float, bytes]
"""A take as it is stored: digest, origin, time added, duration, seconds of speech, audio."""


@dataclass(frozen=True)
class Speaker:
    """An enrolled person, with their seconds of speech and their number of takes."""

    name: str
    seconds: float
    takes: int

    @property
    def too_little(self) -> bool:
        return self.seconds < ENOUGH_SECONDS


@dataclass(frozen=True)
class Take:
    """One enrolled recording: ``duration`` is its length, and ``seconds`` the speech in it."""

    id: int
    origin: str
    added: datetime
    duration: float
    seconds: float


def clean_name(name: str) -> str:
    """Return a name as it is stored, or say why it cannot be one."""
    name = unicodedata.normalize("NFC", name.strip())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise LibraryError(f"A name needs from 1 to {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise LibraryError(f"{name!r} holds a line break or a control character. Leave it out.")
    if STRANGER.fullmatch(name):
        raise LibraryError(f"“{name}” is how twovox labels strangers. Choose another name.")
    return name


class Library:
    """Enrolled speakers, by default in the user's data folder. The first change creates the file.

    Each change is one transaction. Any number of threads and programs may use a library at once.
    """

    def __init__(self, path: Path | str | None = None) -> None:
        default = platformdirs.user_data_path("twovox", appauthor=False) / "speakers.db"
        self.path = Path(path or default)
        self._database = Database(self.path)
        self._caches: dict[tuple[str, str], ModelCache] = {}
        self._checked = False
        drafts.clear_abandoned()

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """Reach worker processes as a path."""
        return Library, (self.path,)

    def speakers(self) -> list[Speaker]:
        """Return everyone, in name order."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT name, round(sum(seconds), 2), count(*) FROM speakers"
                " JOIN takes ON speaker = speakers.id GROUP BY speakers.id"
            )
            return sorted((Speaker(*row) for row in rows), key=lambda one: one.name.casefold())

    def takes(self, name: str) -> list[Take]:
        """Return a speaker's takes, oldest first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT id, origin, added, duration, seconds FROM takes WHERE speaker = ?"
                " ORDER BY id",
                (_find(connection, name),),
            )
            return [Take(id, at, datetime.fromisoformat(on), *rest) for id, at, on, *rest in rows]

    def take_audio(self, take_id: int) -> Audio:
        """Return a take exactly as it was enrolled."""
        with self._database.reading() as connection:
            row = connection.execute(
                "SELECT name, file, digest FROM audio JOIN takes ON takes.id = take"
                " JOIN speakers ON speakers.id = speaker WHERE take = ?",
                (take_id,),
            ).fetchone()
        if row is None:
            raise LibraryError("That take is no longer in the library.")
        return self._decoded(*row)

    def holders(self, audio: Audio) -> list[str]:
        """Return the speakers who have this very audio as a take."""
        digest = lossless.digest(audio)
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT name FROM speakers JOIN takes ON speaker = speakers.id WHERE digest = ?",
                (digest,),
            )
            return [name for (name,) in rows]

    def add_takes(
        self,
        name: str,
        takes: Sequence[Recording],
        origins: Sequence[str] = (),
        method: Method | None = None,
    ) -> int:
        """Add takes, all or none, and return how many were new. `models.enroll` also vets them.

        ``origins`` say where each came from. ``method`` has its model built at once.
        """
        name, now = clean_name(name), datetime.now(UTC).isoformat(timespec="seconds")
        rows, analysed = [], {}
        for take, origin in zip(takes, origins or [""] * len(takes), strict=True):
            audio = lossless.gather(take.source)
            digest, seconds = lossless.digest(audio), take.frames.speech_seconds
            origin = origin.encode(errors="replace").decode()
            rows.append((digest, origin, now, audio.duration, seconds, lossless.encode(audio)))
            analysed[digest] = take
        with self._changing() as connection:
            added = _insert(connection, name, rows)
            speaker = _find(connection, name)
        if method and added:
            self._cache(method).build(speaker, analysed)
        return added

    def remove_take(self, take_id: int) -> None:
        """Erase a take, and its speaker if it was their last."""
        with self._changing() as connection:
            owner = connection.execute("SELECT speaker FROM takes WHERE id = ?", (take_id,))
            for (speaker,) in owner.fetchall():
                connection.execute("DELETE FROM takes WHERE id = ?", (take_id,))
                _takes_changed(connection, speaker)

    def rename(self, name: str, new_name: str) -> None:
        """Give a speaker a name that no one else has."""
        new_name = clean_name(new_name)
        with self._changing(name) as connection:
            try:
                connection.execute(
                    "UPDATE speakers SET name = ? WHERE id = ?", (new_name, _find(connection, name))
                )
            except sqlite3.IntegrityError:
                raise LibraryError(
                    f"“{new_name}” is already enrolled. Merge the two, or choose another name."
                ) from None

    def merge(self, name: str, into: str) -> None:
        """Move a speaker's takes to another speaker."""
        if clean_name(name) == clean_name(into):
            raise LibraryError("Choose two different speakers to merge.")
        with self._changing(name, into) as connection:
            source, target = _find(connection, name), _find(connection, into)
            connection.execute(
                "UPDATE OR IGNORE takes SET speaker = ? WHERE speaker = ?", (target, source)
            )
            connection.execute("DELETE FROM speakers WHERE id = ?", (source,))
            _takes_changed(connection, target)

    def remove(self, *names: str) -> None:
        """Erase speakers: their names, audio and models are overwritten in the file."""
        with self._changing(*names) as connection:
            ids = [(_find(connection, name),) for name in names]
            connection.executemany("DELETE FROM speakers WHERE id = ?", ids)

    def export(self, path: Path | str, names: Sequence[str] = ()) -> None:
        """Write a new library file with the takes of ``names``, or of everyone."""
        path = Path(path)
        names = names or [speaker.name for speaker in self.speakers()]
        if not names:
            raise LibraryError(f"No one is enrolled in {self.path}, so there is nothing to export.")
        if os.path.lexists(path):
            raise LibraryError(f"{path} already exists. Choose a new name for the export.")
        with atomic(path, like=self.path) as draft, drafts.noted(draft):
            Library(draft)._copy(self, names, no_progress)

    def import_from(self, path: Path | str, progress: Progress = no_progress) -> int:
        """Add another library's takes, joining equal names. Return how many were new."""
        other = Library(path)
        names = [speaker.name for speaker in other.speakers()]
        if not names:
            raise LibraryError(f"{path} does not exist, or no one is enrolled in it.")
        if self.path.exists() and self.path.samefile(path):
            return 0
        return self._copy(other, names, progress)

    def gallery(self, method: Method, progress: Progress = no_progress) -> Gallery:
        """Return everyone's models under a method, building those that are missing or stale."""
        return self._cache(method).gallery(progress)

    def _cache(self, method: Method) -> ModelCache:
        cache = ModelCache(self._database, method, self.take_audio)
        return self._caches.setdefault((method.name, method.model_key), cache)

    def _copy(self, other: "Library", names: Sequence[str], progress: Progress) -> int:
        added = 0
        with other._database.reading() as source, self._changing() as target:
            for done, name in enumerate(names):
                progress(done / len(names))
                rows = source.execute(
                    "SELECT digest, origin, added, duration, seconds, file FROM takes"
                    " JOIN audio ON take = id WHERE speaker = ? ORDER BY id",
                    (_find(source, name),),
                ).fetchall()
                for digest, *_, file in rows:
                    other._decoded(name, file, digest)
                added += _insert(target, clean_name(name), rows)
        return added

    def _decoded(self, name: str, file: bytes, digest: bytes) -> Audio:
        audio = lossless.decode(file, digest)
        if audio is None:
            raise LibraryError(
                f"A take of “{name}” in {self.path} is damaged. "
                "Restore the library from a backup, or remove that speaker and enroll them again."
            )
        return audio

    @contextmanager
    def _changing(self, *names: str) -> Iterator[sqlite3.Connection]:
        """Begin a change to enrolled speakers. A wrong name must not create an empty file."""
        with self._database.reading() as connection:
            for name in names:
                _find(connection, name)
        if not self._checked:
            self._database.check()
            self._checked = True
        with self._database.writing() as connection:
            yield connection


def _find(connection: sqlite3.Connection, name: str) -> int:
    query = "SELECT id FROM speakers WHERE name = ?"
    if row := connection.execute(query, (clean_name(name),)).fetchone():
        return row[0]
    raise LibraryError(f"“{name}” is not enrolled. Check the name against the list of speakers.")


def _insert(connection: sqlite3.Connection, name: str, takes: Iterable[_Row]) -> int:
    connection.execute("INSERT OR IGNORE INTO speakers (name) VALUES (?)", (name,))
    if connection.execute("SELECT count(*) FROM speakers").fetchone()[0] > MAX_SPEAKERS:
        raise LibraryError(
            f"A library holds at most {MAX_SPEAKERS:,} speakers. Remove some, or start another."
        )
    speaker, added = _find(connection, name), 0
    for *take, file in takes:
        row = connection.execute(
            "INSERT OR IGNORE INTO takes VALUES (NULL, ?, ?, ?, ?, ?, ?)", (speaker, *take)
        )
        if row.rowcount:
            connection.execute("INSERT INTO audio VALUES (?, ?)", (row.lastrowid, file))
            added += 1
    if added:
        _takes_changed(connection, speaker)
    return added


def _takes_changed(connection: sqlite3.Connection, speaker: int) -> None:
    for statement in (
        "DELETE FROM models WHERE speaker = :id",
        "UPDATE speakers SET revision = random() WHERE id = :id",
        "DELETE FROM speakers WHERE id = :id AND id NOT IN (SELECT speaker FROM takes)",
    ):
        connection.execute(statement, {"id": speaker})
