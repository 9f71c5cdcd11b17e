"""Writing a recording's exports into a folder."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from twovox.dsp import (
    Progress,
    Recording,
    TwovoxError,
    annotations,
    atomic,
    no_progress,
    stage,
)
from twovox.models.export import manifest
from twovox.models.export.table import FORMATS, Format
from twovox.models.export.writers import Painter, Subject
from twovox.models.identification import identify_if_long_enough
from twovox.models.results import Identification


def export(
    recording: Recording,
    result: Identification | None,
    source_path: Path | str,
    folder: Path | str,
    formats: Collection[str] = ("csv",),
    progress: Progress = no_progress,
    *,
    stem: str = "",
    details: Mapping[str, object] | None = None,
    paint: Painter | None = None,
) -> list[Path]:
    """Write formats into a folder. Return the files, and last the record of how they were made.

    Without a result, the formats that need talkers get unnamed ones. ``stem`` comes from
    `free_stems`, ``details`` are further settings for the record, and "png" needs ``paint``.
    """
    unidentified = needs_talkers(formats) and result is None
    source_path, folder = Path(source_path), Path(folder)
    frames = recording.analyze(stage(progress, 0, 0.4 if unidentified else 1))
    if not len(frames):
        raise TwovoxError("There is nothing to export. Choose a stretch of 10 ms or more.")
    if unidentified:
        result = identify_if_long_enough(recording, progress=stage(progress, 0.4, 0.8))
    stem = stem or manifest.free_stems([source_path], folder, formats)[0]
    subject = Subject(recording, result, stem, lambda _: progress(0.9), paint)
    files = {
        name: (format, own)
        for key, format in FORMATS.items()
        if key in formats
        for name, own in _files(format, subject)
        if format.applies(own)
    }
    record = folder / f"{stem}{manifest.RECORD}"
    settings = provenance(recording) | {"method": result and result.method, **(details or {})}
    with manifest.recorded(record, source_path, list(files), settings):
        for name, (format, own) in files.items():
            with atomic(folder / name, like=source_path) as draft:
                format.write(draft, own)
    return [*(folder / name for name in files), record]


def provenance(recording: Recording) -> dict[str, Any]:
    """Return the version and the settings that a recording's frames were made with."""
    times = recording.frames.times[[0, -1]].tolist()
    return {"twovox": version("twovox"), **asdict(recording.settings), "frames_s": times}


def needs_talkers(formats: Collection[str]) -> bool:
    """Say whether any of the formats does, or that one of them does not exist."""
    if unknown := set(formats) - set(FORMATS):
        raise TwovoxError(f"There is no format {min(unknown)!r}. Choose from {', '.join(FORMATS)}.")
    return any(FORMATS[name].needs_talkers for name in formats)


def _files(format: Format, subject: Subject) -> Iterator[tuple[str, Subject]]:
    """Yield the name of each file of a format, and what it is written from."""
    if "{talker}" not in format.ending:
        yield subject.stem + format.ending, subject
        return
    labels = subject.result.labels
    names = annotations.distinct(map(manifest.talker_in_file_name, labels.values()))
    for talker, name in zip(labels, names, strict=True):
        yield subject.stem + format.ending.format(talker=name), replace(subject, talker=talker)
