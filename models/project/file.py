"""Where a recording's project is kept, and saving it over nobody's work."""

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

import platformdirs

from twovox.dsp import TwovoxError, atomic
from twovox.models.project import record
from twovox.models.project.work import Project

SUFFIX = ".twovox"
_KEPT = "Its edits are not shown, and the file is kept."
_WAIT_SECONDS = 30


class ProjectFile:
    """The project of a recording as it is now, whatever happens to the audio's file afterwards."""

    def __init__(self, audio_path: Path | str) -> None:
        self._audio = Path(audio_path)
        self._stamp, self._fingerprint = _stamp(self._audio), _fingerprint(self._audio)
        self._beside = Path(f"{self._audio}{SUFFIX}")
        folder = platformdirs.user_data_path("twovox", appauthor=False) / "projects"
        self._private = folder / f"{self._fingerprint}{SUFFIX}"

    def load(self) -> Project | None:
        """Return the saved work, or None if there is none."""
        stamps = {path: stamp for path in (self._beside, self._private) if (stamp := _stamp(path))}
        return self._read(max(stamps, key=stamps.__getitem__)) if stamps else None

    def update(self, project: Project, base: Project, *, save: bool) -> Project:
        """Add to a project whatever another window has saved since ``base``, and ``save`` that."""
        from filelock import FileLock  # Slow to import, and most commands only read.

        locks = platformdirs.user_cache_path("twovox", appauthor=False, ensure_exists=True)
        with FileLock(locks / "projects.lock", _WAIT_SECONDS):
            with suppress(TwovoxError):
                saved = self.load()
                if saved and (saved.edits, saved.reference) != (base.edits, base.reference):
                    project = project.merged(saved, base)
            if save:
                self.save(project)
        return project

    def save(self, project: Project) -> Path:
        """Save beside the audio or, if that cannot be done, in the user's data folder."""
        if not self.trouble():
            with suppress(TwovoxError):
                return self._write(self._beside, project)
        self._private.parent.mkdir(0o700, parents=True, exist_ok=True)
        return self._write(self._private, project)

    def trouble(self) -> str:
        """Say if the audio's file is no longer what was opened."""
        name = self._audio.name
        if (stamp := _stamp(self._audio)) is None:
            return f"{name} has been moved or renamed. Your edits are saved, and open with it."
        if stamp != self._stamp and _fingerprint(self._audio) != self._fingerprint:
            return (
                f"The audio has changed in {name} since it was opened. Your edits are kept for"
                " the audio as it was, which is what you see. Open the file again for the new."
            )
        return ""

    def _write(self, path: Path, project: Project) -> Path:
        """A file there that cannot be loaded is kept under another name."""
        with atomic(path, like=self._audio) as draft:
            draft.write_text(record.encode(project, self._fingerprint), "utf-8")
            try:
                if path.exists():
                    self._read(path)
            except TwovoxError:
                backups = (Path(f"{path}.{number}.bak") for number in count(1))
                path.rename(next(backup for backup in backups if not backup.exists()))
        return path

    def _read(self, path: Path) -> Project:
        try:
            saved = json.loads(path.read_bytes())
            if saved["version"] > record.VERSION:
                problem = f"{path.name} was saved by a newer version of twovox."
            elif saved["audio"] != self._fingerprint:
                problem = f"The audio has changed since {path.name} was saved."
            else:
                return record.decode(saved)
        except Exception as error:  # No damage of any kind may keep the recording from opening.
            raise TwovoxError(f"{path.name} is damaged or cannot be read. {_KEPT}") from error
        raise TwovoxError(f"{problem} {_KEPT}")


def save_project(audio_path: Path | str, project: Project) -> Path:
    """Save a recording's work, in place of what was saved before."""
    return ProjectFile(audio_path).save(project)


def load_project(audio_path: Path | str) -> Project | None:
    """Return the work saved for a recording, or None if there is none."""
    return ProjectFile(audio_path).load()


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return what changes when a file does, its time first; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _fingerprint(path: Path) -> str:
    """Hash the size and up to 64 evenly spaced megabytes, so that hours of audio take no time."""
    try:
        size = path.stat().st_size
        hashed = hashlib.sha256(str(size).encode())
        with path.open("rb") as file:
            for position in range(0, size, max(2**20, size // 64)):
                file.seek(position)
                hashed.update(file.read(2**20))
    except OSError as error:
        raise TwovoxError(f"Cannot read {path}: {error.strerror}.") from error
    return hashed.hexdigest()[:32]
