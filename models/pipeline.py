"""The one way from audio to files: analyse, diarize, name, apply the edits, export.

The window, the command line, batches and evaluation all go through these steps.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from twovox.dsp import (
    AudioFile,
    Frames,
    PitchSettings,
    Progress,
    Recording,
    TwovoxError,
    no_progress,
    stage,
)
from twovox.models.diarization.channels import identify_channels
from twovox.models.diarization.matching import match_talkers
from twovox.models.edits import Edit, evidence
from twovox.models.export import Painter, export
from twovox.models.identification import identify, identify_if_long_enough
from twovox.models.library import Library
from twovox.models.project import Project, load_project
from twovox.models.results import Identification, Options


@dataclass(frozen=True)
class Request:
    """How a recording is read and identified. Channels are counted from 0."""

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
class Outcome:
    """A recording's analysis and talkers, as its edits leave them."""

    recording: Recording
    result: Identification | None
    edits: int = 0
    notes: tuple[str, ...] = ()


def find_talkers(
    recording: Recording,
    request: Request,
    edits: Sequence[Edit] = (),
    progress: Progress = no_progress,
    *,
    allow_short: bool = False,
) -> tuple[Frames, Identification]:
    """Analyse, diarize and name. Return the frames and the answer, both before the edits."""
    question = (request.library, request.method, request.options)
    if request.separate:
        return identify_channels(recording.source, *question, recording.settings, progress)
    frames = recording.analyze(stage(progress, 0, 0.5))
    heard = Recording(recording.source, recording.settings, evidence(edits, frames))
    ask = identify_if_long_enough if allow_short else identify
    return frames, ask(heard, *question, stage(progress, 0.5, 1))


def examine(
    path: Path,
    request: Request,
    progress: Progress = no_progress,
    *,
    talkers: bool = True,
    allow_short: bool = False,
) -> Outcome:
    """Take a file through every step but exporting. ``talkers`` can be left unsought."""
    source = request.open(path)
    recording = Recording(source, request.settings)
    project, notes = _saved_work(path, request)
    saved = project.identification
    if talkers or request.separate:
        frames, found = find_talkers(
            recording, request, project.edits, progress, allow_short=allow_short
        )
        if saved and saved.talkers and request.library is None:
            # Only the saved answer has names. Its embeddings are not stored.
            project = replace(project, identification=_with_embeddings(saved, found))
        else:
            project = project.with_result(frames, found)
    else:
        frames = recording.analyze(progress)
    frames, result = project.shown(frames)
    notes = (*source.notes, *notes, *(result.notes if result else ()))
    return Outcome(Recording(source, request.settings, frames), result, len(project.edits), notes)


def export_outcome(
    outcome: Outcome,
    request: Request,
    source_path: Path,
    folder: Path,
    formats: Collection[str],
    progress: Progress = no_progress,
    *,
    stem: str = "",
    paint: Painter | None = None,
) -> list[Path]:
    """Export, with a record of the whole request."""
    details = {
        "channels": request.channels and [channel + 1 for channel in request.channels],
        "separate_channels": request.separate,
        "library": request.library and str(request.library.path),
        **asdict(request.options),
        "edits": outcome.edits,
        "notes": outcome.notes,
    }
    what = (outcome.recording, outcome.result, source_path, folder, formats, progress)
    return export(*what, stem=stem, details=details, paint=paint)


def _with_embeddings(saved: Identification, found: Identification) -> Identification:
    embeddings = {talker.id: talker.embedding for talker in found.talkers}
    same = match_talkers(saved.talkers, found.talkers)
    talkers = (replace(one, embedding=embeddings.get(same.get(one.id, 0))) for one in saved.talkers)
    return replace(saved, talkers=tuple(talkers))


def _saved_work(path: Path, request: Request) -> tuple[Project, tuple[str, ...]]:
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
