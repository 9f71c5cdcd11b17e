"""Identifying and exporting whole folders, and knowing a stranger from one file to the next."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from twovox.dsp import (
    AudioFile,
    PitchSettings,
    Progress,
    Recording,
    TwovoxError,
    analyze,
    atomic,
    find_audio,
    no_progress,
    stage,
)
from twovox.dsp.annotations import csv_text
from twovox.dsp.io.files import Paths
from twovox.models.diarization.channels import identify_channels
from twovox.models.edits import (
    NameTalker,
    TalkerEdit,
    apply_edits,
    carry_over,
    evidence,
    with_voiceprints_of,
)
from twovox.models.enrollment.takes import Enrollment, enroll, solo_speech
from twovox.models.export import Painter, export, free_stems
from twovox.models.export.manifest import is_exported_audio
from twovox.models.identification import candidates, identify, identify_if_long_enough
from twovox.models.library import Library
from twovox.models.project import Project, load_project
from twovox.models.results import Identification, Options, Talker
from twovox.models.workers import for_each_file

_STRANGER_TAKES = 5


@dataclass(frozen=True)
class Request:
    """How every file of a batch is read and identified. Channels are counted from 0."""

    library: Library | None = None
    method: str = "auto"
    options: Options = Options()
    settings: PitchSettings = PitchSettings()
    start: float = 0.0
    end: float | None = None
    channels: tuple[int, ...] | None = None
    separate: bool = False
    """Each channel is its own talker."""
    use_edits: bool = True
    """Apply the corrections that were saved with a file."""

    def open(self, path: Path) -> AudioFile:
        return AudioFile(path, start=self.start, end=self.end, channels=self.channels)


@dataclass(frozen=True, eq=False)
class FileResult:
    """What became of one file: an error, or its talkers and whatever was written."""

    path: Path
    identification: Identification | None = None
    """Without its ``owners``, which a large folder could not hold in memory."""
    labels: dict[int, str] = field(default_factory=dict)
    """Each talker's label by id. After `link_strangers`, a label means one voice in all files."""
    notes: tuple[str, ...] = ()
    error: str = ""
    written: tuple[Path, ...] = ()

    @property
    def talkers(self) -> tuple[Talker, ...]:
        return self.identification.talkers if self.identification else ()


def identify_files(
    paths: Paths, request: Request = Request(), progress: Progress = no_progress
) -> Iterator[FileResult]:
    """Identify files, and the files in folders, on all cores. Results come as they finish."""
    _prepare(request, progress)
    yield from _results(partial(_identify_one, request), find_audio(paths), progress)


def export_files(
    paths: Paths,
    folder: Path | str,
    formats: Collection[str] = ("csv",),
    request: Request = Request(),
    progress: Progress = no_progress,
    paint: Painter | None = None,
) -> Iterator[FileResult]:
    """Analyse files on all cores, and export each into ``folder`` under a stem of its own.

    Each is written as soon as it is done, so strangers are numbered within their own file.
    """
    _prepare(request, progress)
    files = find_audio(paths, skip=partial(is_exported_audio, Path(folder)))
    stems = dict(zip(files, free_stems(files, Path(folder), formats), strict=True))
    work = partial(_export_one, request, Path(folder), formats, stems, paint)
    yield from _results(work, files, progress)


def link_strangers(results: Sequence[FileResult]) -> list[FileResult]:
    """Relabel strangers so that one voice has one number, in order of first appearance."""
    strangers = [
        (number, talker)
        for number, result in enumerate(results)
        for talker in result.talkers
        if talker.name is None
    ]
    voices: dict[tuple[int, int], object] = {(n, one.id): (n, one.id) for n, one in strangers}
    printed = [(n, talker) for n, talker in strangers if talker.voiceprint is not None]
    if len({number for number, _ in printed}) > 1:
        from twovox.models.methods.auto import link_voiceprints

        groups = link_voiceprints(
            np.array([talker.voiceprint for _, talker in printed]),
            np.array([talker.seconds for _, talker in printed]),
            np.array([number for number, _ in printed]),
        )
        voices.update(zip(((n, one.id) for n, one in printed), groups.tolist(), strict=True))
    numbers = {voice: n for n, voice in enumerate(dict.fromkeys(voices.values()), 1)}
    return [
        replace(
            result,
            labels={t.id: t.name or f"Unknown {numbers[voices[n, t.id]]}" for t in result.talkers},
        )
        for n, result in enumerate(results)
    ]


def enroll_stranger(
    library: Library,
    name: str,
    label: str,
    results: Sequence[FileResult],
    request: Request = Request(),
    progress: Progress = no_progress,
) -> tuple[Enrollment, list[FileResult]]:
    """Enroll a stranger from the files where they speak most, and name them in every result."""
    heard = [
        (result, talker)
        for result in results
        for talker in result.talkers
        if talker.name is None and result.labels[talker.id] == label
    ]
    takes = []
    for result, talker in sorted(heard, key=lambda pair: -pair[1].seconds)[:_STRANGER_TAKES]:
        assert result.identification is not None
        takes.append(solo_speech(request.open(result.path), result.identification, talker.id))
    enrollment = enroll(library, name, takes, progress)
    named = {result: _named(result, talker, enrollment.name) for result, talker in heard}
    return enrollment, [named.get(result, result) for result in results]


def write_table(path: Path | str, results: Iterable[FileResult]) -> None:
    """Write a CSV row for each talker of each file, or one for a file that has none."""
    with (
        atomic(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["file", "talker", "enrolled", "confidence", "speech_s", "error"])
        for result in results:
            cells = [
                [
                    csv_text(result.labels[talker.id]),
                    "yes" if talker.name else "no",
                    f"{talker.confidence:.3f}",
                    f"{talker.seconds:.2f}",
                ]
                for talker in result.talkers
            ]
            for row in cells or [[""] * 4]:
                writer.writerow([csv_text(str(result.path)), *row, csv_text(result.error)])


def _prepare(request: Request, progress: Progress) -> None:
    """Refuse a bad request, and build missing models, once and not for each file."""
    candidates(request.library, request.method, request.options, progress)


def _results(
    work: "partial[FileResult]", files: Sequence[Path], progress: Progress
) -> Iterator[FileResult]:
    for path, outcome in for_each_file(work, files, progress):
        yield FileResult(path, error=str(outcome)) if isinstance(outcome, TwovoxError) else outcome


def _identify_one(request: Request, path: Path, progress: Progress) -> FileResult:
    _, result, notes = _examine(request, path, identify, progress)
    assert result is not None
    brief = replace(result, owners=result.owners[:0].copy())
    return FileResult(path, brief, result.labels, notes)


def _export_one(
    request: Request,
    folder: Path,
    formats: Collection[str],
    stems: dict[Path, str],
    paint: Painter | None,
    path: Path,
    progress: Progress,
) -> FileResult:
    needs_talkers = request.library is not None or set(formats) != {"csv"}
    ask = identify_if_long_enough if needs_talkers else None
    recording, result, notes = _examine(request, path, ask, stage(progress, 0, 0.9))
    details = {
        "channels": request.channels and [channel + 1 for channel in request.channels],
        "separate_channels": request.separate,
        "library": request.library and str(request.library.path),
        **asdict(request.options),
        "notes": notes,
    }
    step = stage(progress, 0.9, 1)
    written = export(
        recording,
        result,
        path,
        folder,
        formats,
        step,
        stem=stems[path],
        details=details,
        paint=paint,
    )
    return FileResult(path, notes=notes, written=tuple(written))


def _examine(
    request: Request, path: Path, ask: Callable[..., Identification] | None, progress: Progress
) -> tuple[Recording, Identification | None, tuple[str, ...]]:
    """Return a file's analysis and talkers as its saved edits leave them, and what to tell."""
    source = request.open(path)
    project, notes = _saved_work(request, path)
    question = (request.library, request.method, request.options)
    result: Identification | None = None
    if request.separate:
        frames, result = identify_channels(source, *question, request.settings, progress)
    else:
        frames = analyze(source, request.settings, stage(progress, 0, 0.5 if ask else 1))
        if ask:
            heard = Recording(source, request.settings, evidence(project.edits, frames))
            result = ask(heard, *question, stage(progress, 0.5, 1))
    edits, corrected = project.edits, project.identification
    if corrected and any(isinstance(edit, TalkerEdit) for edit in edits):
        if result and request.library:
            edits = carry_over(edits, corrected, result)
        elif corrected.owners.shape == frames.f0.shape:
            result = with_voiceprints_of(result, corrected) if result else corrected
    frames, result = apply_edits(edits, frames, result)
    notes = (*source.notes, *notes, *(result.notes if result else ()))
    return Recording(source, request.settings, frames), result, notes


def _saved_work(request: Request, path: Path) -> tuple[Project, tuple[str, ...]]:
    try:
        project = load_project(path) if request.use_edits else None
    except TwovoxError as error:
        return Project(), (str(error),)
    if project is None or not project.edits:
        return Project(), ()
    made_with = (project.settings, project.channels, project.separate, 0, None)
    asked = (request.settings, request.channels, request.separate, request.start, request.end)
    if made_with != asked:
        return Project(), (
            "The saved edits were not applied: they are for the whole file, "
            "with the pitch settings and channels that they were made with.",
        )
    return project, (f"Saved edits were applied ({len(project.edits)}).",)


def _named(result: FileResult, stranger: Talker, name: str) -> FileResult:
    assert result.identification is not None
    named = NameTalker(result.identification.labels[stranger.id], name)
    renamed = named.revise(result.identification, None)
    labels = {talker.id: talker.name or result.labels[talker.id] for talker in renamed.talkers}
    return replace(result, identification=renamed, labels=labels)
