"""Identifying and exporting whole folders, and knowing a stranger from one file to the next."""

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from twovox.dsp import (
    Progress,
    TwovoxError,
    atomic,
    find_audio,
    no_progress,
    stage,
)
from twovox.dsp.annotations import csv_text
from twovox.dsp.io.files import Paths
from twovox.models.diarization.matching import match_talkers, with_ids
from twovox.models.enrollment.takes import Enrollment, enroll, solo_speech
from twovox.models.export import Painter, check_replaceable, free_stems, needs_talkers
from twovox.models.export.manifest import is_exported_audio
from twovox.models.identification import candidates
from twovox.models.library import Library
from twovox.models.pipeline import Request, examine, export_outcome
from twovox.models.results import Identification, Talker
from twovox.models.workers import for_each_file

_STRANGER_TAKES = 5


@dataclass(frozen=True, eq=False)
class FileResult:
    """What became of one file: an error, or its talkers and whatever was written."""

    path: Path
    identification: Identification | None = None
    """Without its ``owners``, which a large folder could not hold in memory."""
    notes: tuple[str, ...] = ()
    error: str = ""
    written: tuple[Path, ...] = ()

    @property
    def labels(self) -> dict[int, str]:
        """Each talker's label by id. After `link_strangers`, a label is one voice in all files."""
        return self.identification.labels if self.identification else {}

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
    needs_talkers(formats)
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
    printed = [(n, talker) for n, talker in strangers if talker.embedding is not None]
    if len({number for number, _ in printed}) > 1:
        from twovox.models.methods.auto import link_voiceprints

        groups = link_voiceprints(
            np.array([talker.embedding for _, talker in printed]),
            np.array([talker.seconds for _, talker in printed]),
            np.array([number for number, _ in printed]),
        )
        voices.update(zip(((n, one.id) for n, one in printed), groups.tolist(), strict=True))
    numbers = {voice: n for n, voice in enumerate(dict.fromkeys(voices.values()), 1)}
    linked = list(results)
    for n, result in enumerate(results):
        if found := result.identification:
            own = {t.id: numbers[voices[n, t.id]] for t in found.talkers if t.name is None}
            found = replace(found, numbers=own, numbers_taken=len(numbers))
            linked[n] = replace(result, identification=found)
    return linked


def numbered_as(
    shown: Identification, found: Identification, listed: Identification
) -> Identification:
    """Give a file's strangers the numbers that they have in a folder's results.

    ``shown`` and ``found`` are after and before its edits, either of which may have been listed.
    """
    theirs = [talker for talker in listed.talkers if talker.id in listed.numbers]
    numbers: dict[int, int] = {}
    for ours in (shown.talkers, found.talkers):
        free = [talker for talker in theirs if listed.numbers[talker.id] not in numbers.values()]
        same = match_talkers([t for t in ours if not t.name and t.id not in numbers], free)
        numbers |= {id: listed.numbers[other] for id, other in same.items()}
    return replace(shown, numbers=numbers, numbers_taken=listed.numbers_taken)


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
    check_replaceable(path)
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
    outcome = examine(path, request, progress)
    assert outcome.result is not None
    brief = replace(outcome.result, owners=outcome.result.owners[:0].copy())
    return FileResult(path, brief, outcome.notes)


def _export_one(
    request: Request,
    folder: Path,
    formats: Collection[str],
    stems: dict[Path, str],
    paint: Painter | None,
    path: Path,
    progress: Progress,
) -> FileResult:
    talkers = needs_talkers(formats) or request.library is not None
    outcome = examine(path, request, stage(progress, 0, 0.9), talkers=talkers, allow_short=True)
    step = stage(progress, 0.9, 1)
    written = export_outcome(
        outcome, request, path, folder, formats, step, stem=stems[path], paint=paint
    )
    return FileResult(path, notes=outcome.notes, written=tuple(written))


def _named(result: FileResult, stranger: Talker, name: str) -> FileResult:
    """Name a stranger, who joins anyone of that name. The other strangers keep their numbers."""
    found = result.identification
    assert found is not None
    talkers = [replace(t, name=name, confidence=1.0) if t is stranger else t for t in found.talkers]
    ids = {talker.id: stranger.id if talker.name == name else talker.id for talker in talkers}
    return replace(result, identification=with_ids(replace(found, talkers=tuple(talkers)), ids))
