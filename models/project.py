"""The work done on one recording, kept in a versioned JSON file beside it."""

import hashlib
import json
import os
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import Any, get_args

import numpy as np
import platformdirs

from twovox.dsp import PitchSettings, TwovoxError, atomic
from twovox.dsp.annotations import Label
from twovox.models.edits import Edit
from twovox.models.results import Identification, Match, Talker

VERSION = 1
SUFFIX = ".twovox"
_RANKED = 10
"""The file travels with the audio, so it must not list a whole library."""
_EDITS = {kind.__name__: kind for kind in get_args(Edit)}


@dataclass(frozen=True, eq=False)
class Project:
    """What cannot be computed again from the audio, and the last answer."""

    settings: PitchSettings = PitchSettings()
    channels: tuple[int, ...] | None = None
    edits: tuple[Edit, ...] = ()
    identification: Identification | None = None
    """Of the whole recording, before the edits."""
    reference: tuple[Label, ...] = ()
    separate: bool = False
    """Each channel is its own talker."""


def save_project(audio_path: Path | str, project: Project) -> Path:
    """Save beside the audio or, if that is read-only, in the user's data folder.

    A file there that cannot be loaded is kept under another name.
    """
    fingerprint = _fingerprint(Path(audio_path))
    beside, private = _places(Path(audio_path), fingerprint)
    path = beside if os.access(beside.parent, os.W_OK) else private
    result = project.identification
    record = {
        "version": VERSION,
        "audio": fingerprint,
        "settings": asdict(project.settings),
        "channels": project.channels,
        "separate": project.separate,
        "edits": [{"kind": type(edit).__name__, **asdict(edit)} for edit in project.edits],
        "identification": result and _from_result(result),
        "reference": [astuple(label) for label in project.reference],
    }
    with atomic(path) as draft:
        draft.write_text(json.dumps(record, default=lambda array: array.tolist()), "utf-8")
        try:
            if path.exists():
                _load(path, fingerprint)
        except TwovoxError:
            backups = (Path(f"{path}.{number}.bak") for number in range(1, 1000))
            path.rename(next(backup for backup in backups if not backup.exists()))
    return path


def load_project(audio_path: Path | str) -> Project | None:
    """Return the work saved for a recording, or None if there is none."""
    fingerprint = _fingerprint(Path(audio_path))
    saved = [path for path in _places(Path(audio_path), fingerprint) if path.exists()]
    return _load(max(saved, key=lambda path: path.stat().st_mtime), fingerprint) if saved else None


def _places(audio_path: Path, fingerprint: str) -> tuple[Path, Path]:
    private = platformdirs.user_data_path("twovox", appauthor=False) / "projects"
    return Path(f"{audio_path}{SUFFIX}"), private / f"{fingerprint}{SUFFIX}"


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


def _load(path: Path, fingerprint: str) -> Project:
    kept = "Its edits are not shown, and the file is kept."
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise TwovoxError(f"{path.name} was saved by a newer version of twovox. {kept}")
        if record["audio"] != fingerprint:
            raise TwovoxError(f"The audio has changed since {path.name} was saved. {kept}")
        return Project(
            PitchSettings(**record["settings"]),
            record["channels"] and tuple(map(int, record["channels"])),
            tuple(_checked(_EDITS[edit.pop("kind")](**edit)) for edit in record["edits"]),
            record["identification"] and _to_result(record["identification"]),
            tuple(_checked(Label(*label)) for label in record["reference"]),
            bool(record["separate"]),
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise TwovoxError(f"{path.name} is damaged or cannot be read. {kept}") from error


def _checked(value: Any) -> Any:
    for field in fields(value):
        expected: Any = int | float if field.type is float else field.type
        if not isinstance(getattr(value, field.name), expected):
            raise TypeError(field.name)
    return value


def _from_result(result: Identification) -> dict[str, Any]:
    owners = result.owners.T.ravel()
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    return {
        "method": result.method,
        "talkers": [asdict(talker) for talker in result.talkers],
        "ranking": [astuple(match) for match in result.ranking[:_RANKED]],
        "owners": {"ids": owners[starts], "frames": np.diff(starts, append=len(owners))},
        "notes": result.notes,
    }


def _to_result(record: dict[str, Any]) -> Identification:
    talkers = tuple(
        Talker(
            int(talker["id"]),
            talker["name"],
            float(talker["confidence"]),
            tuple((float(start), float(end)) for start, end in talker["segments"]),
            talker["voiceprint"] and np.array(talker["voiceprint"], np.float32),
        )
        for talker in record["talkers"]
    )
    ranking = tuple(Match(str(name), float(score)) for name, score in record["ranking"])
    ids, lengths = (np.array(record["owners"][key], int) for key in ("ids", "frames"))
    owners = np.repeat(ids.astype(np.int16), lengths).reshape(2, -1).T.copy()
    return Identification(record["method"], talkers, ranking, owners, tuple(record["notes"]))
