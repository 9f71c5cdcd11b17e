"""Writing a recording's exports into a folder."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from twovox.dsp import (
    Progress,
    Recording,
    TwovoxError,
    annotations,
    no_progress,
    stage,
    write_audio,
)
from twovox.models.export import formats as writers
from twovox.models.export import manifest
from twovox.models.identification import identify_if_long_enough
from twovox.models.results import Identification

FORMATS = {
    "csv": "Pitches, states and talkers every 10 ms (CSV)",
    "textgrid": "Talkers and states for Praat (TextGrid)",
    "pitchtier": "Each talker's pitch for Praat (PitchTier)",
    "rttm": "Who spoke when (RTTM)",
    "audacity": "Who spoke when, as Audacity labels",
    "usable-wav": "Each talker's usable speech (WAV)",
}

Painter = Callable[[Path, Recording, Identification], None]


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
    if unknown := set(formats) - set(FORMATS) - ({"png"} if paint else set()):
        raise TwovoxError(f"There is no format {min(unknown)!r}. Choose from {', '.join(FORMATS)}.")
    source_path, folder = Path(source_path), Path(folder)
    csv_only = result is None and set(formats) <= {"csv"}
    frames = recording.analyze(stage(progress, 0, 1 if csv_only else 0.4))
    if not len(frames):
        raise TwovoxError("There is nothing to export. Choose a stretch of 10 ms or more.")
    if result is None and not csv_only:
        result = identify_if_long_enough(recording, progress=stage(progress, 0.4, 0.8))
    stem = stem or manifest.free_stems([source_path], folder, formats)[0]
    files: dict[str, Callable[[Path], None]] = {}
    if "csv" in formats:
        files[".csv"] = partial(writers.write_csv, frames=frames, result=result)
    if result:
        files |= _talker_files(recording, result, formats, stem, lambda _: progress(0.9))
    if result and paint and "png" in formats:
        files[".png"] = lambda path: paint(path, recording, result)
    record, names = folder / f"{stem}{manifest.RECORD}", [stem + ending for ending in files]
    settings = provenance(recording) | {"method": result and result.method, **(details or {})}
    with manifest.recorded(record, source_path, names, settings):
        for name, write in zip(names, files.values(), strict=True):
            write(folder / name)
    return [*(folder / name for name in names), record]


def provenance(recording: Recording) -> dict[str, Any]:
    """Return the version and the settings that a recording's frames were made with."""
    times = recording.frames.times[[0, -1]].tolist()
    return {"twovox": version("twovox"), **asdict(recording.settings), "frames_s": times}


def _talker_files(
    recording: Recording,
    result: Identification,
    formats: Collection[str],
    stem: str,
    progress: Progress,
) -> Iterator[tuple[str, Callable[[Path], None]]]:
    frames = recording.frames
    turns = writers.turns(frames, result)
    if "textgrid" in formats:
        yield ".TextGrid", partial(writers.write_textgrid, frames=frames, result=result)
    if "rttm" in formats:
        yield ".rttm", partial(annotations.write_rttm, recording=stem, labels=turns)
    if "audacity" in formats:
        yield ".labels.txt", partial(annotations.write_audacity, labels=turns)
    names = annotations.distinct(map(manifest.talker_in_file_name, result.labels.values()))
    for talker, name in zip(result.labels, names, strict=True):
        if "pitchtier" in formats:
            write = partial(writers.write_pitchtier, frames=frames, result=result, talker_id=talker)
            yield f".{name}.PitchTier", write
        speech = writers.usable_speech(recording.source, frames, result, talker)
        if "usable-wav" in formats and speech.spans:
            yield f".{name}.usable.wav", partial(write_audio, audio=speech, progress=progress)
