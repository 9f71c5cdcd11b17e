"""Adding takes to the library: from files, folders or labelled stretches."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from twovox.dsp import (
    AudioError,
    AudioFile,
    Progress,
    Recording,
    Source,
    TwovoxError,
    find_audio,
    no_progress,
    spans,
    stage,
)
from twovox.dsp.annotations import Label, plain_name
from twovox.models.enrollment.checks import doubts
from twovox.models.identification import has_speech
from twovox.models.library import ENOUGH_SECONDS, Library, LibraryError, clean_name, lossless
from twovox.models.methods import METHODS
from twovox.models.results import Identification

MIN_SPEAKER_SECONDS = 1.0
_LABELLED_SECONDS = 120.0
"""The most that is taken from one speaker's labels: more would add little but size."""
_LISTED = 5
_UNTITLED = "The recording"

Opener = Callable[[Path], Source]


@dataclass(frozen=True)
class Enrollment:
    """What enrolling one speaker did."""

    name: str
    seconds: float
    """All the speech that the library now has of them."""
    added: int
    """How many takes were new."""
    warnings: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    """Why some sources were left out."""


def enroll(
    library: Library,
    name: str,
    sources: Iterable[Source | Path | str] | Path | str,
    progress: Progress = no_progress,
    open_file: Opener = AudioFile,
) -> Enrollment:
    """Add each source, file or file in a folder as a take, in one transaction.

    A bad source is listed in the result. If all are bad this raises, and changes nothing.
    """
    name = clean_name(name)
    before = _seconds_of(library, name)
    items = [
        item
        for source in ([sources] if isinstance(sources, Path | str) else sources)
        for item in (find_audio([source]) if isinstance(source, Path | str) else [source])
    ]
    takes, origins, warnings, failures = [], [], list[str](), []
    for number, item in enumerate(items):
        step = stage(progress, number / len(items) / 2, (number + 1) / len(items) / 2)
        try:
            source = open_file(item) if isinstance(item, Path) else item
            origin = source.path.name if isinstance(source, AudioFile) else ""
            take = _read_take(library, name, source, origin or _UNTITLED, warnings, step)
        except AudioError as error:
            failures.append(str(error))
            continue
        if take:
            takes.append(take)
            origins.append(origin)
    if len(failures) == len(items):
        raise AudioError("\n".join(failures) or "There is no recording to enroll.")
    total = before + sum(take.frames.speech_seconds for take in takes)
    if total < MIN_SPEAKER_SECONDS:
        raise AudioError(
            f"Too short: there is {total:.2f} s of speech, and a speaker needs at least "
            f"{MIN_SPEAKER_SECONDS:g} s. Enroll {ENOUGH_SECONDS:g} s or more."
        )
    added, method = 0, METHODS["auto"]
    if takes:
        titled = [(origin or _UNTITLED, take) for origin, take in zip(origins, takes, strict=True)]
        gallery = library.gallery(method, stage(progress, 0.5, 0.6))
        warnings += doubts(name, titled, gallery, stage(progress, 0.6, 1))
        progress(1.0)
        added = library.add_takes(name, takes, origins, method)
    total = _seconds_of(library, name)
    if total < ENOUGH_SECONDS:
        warnings.append(
            f"{name} has only {total:.1f} s of speech. "
            f"Add more: names are dependable from about {ENOUGH_SECONDS:g} s."
        )
    return Enrollment(name, total, added, tuple(warnings), tuple(failures))


def enroll_folders(
    library: Library,
    folder: Path | str,
    progress: Progress = no_progress,
    open_file: Opener = AudioFile,
) -> list[Enrollment]:
    """Enroll each sub-folder as a speaker who is named for it."""
    speakers = {path.name: [path] for path in sorted(Path(folder).glob("[!.]*")) if path.is_dir()}
    if not speakers:
        raise TwovoxError(
            f"{folder} is not a folder of speakers. Give each person a sub-folder, named for them."
        )
    return _enroll_each(library, speakers, progress, open_file)


def enroll_labels(
    library: Library,
    source: Source,
    labels: Sequence[Label],
    progress: Progress = no_progress,
    names: Sequence[str] = (),
) -> list[Enrollment]:
    """Enroll ``names``, or every `Label.speaker`, from where no one else is labelled."""
    turns: dict[str, list[spans.Span]] = {}
    for label in labels:
        if label.speaker and label.end > label.start:
            turns.setdefault(label.speaker, []).append((label.start, label.end))
    if not turns:
        raise TwovoxError("These labels mark no stretch of a speaker to enroll.")
    wanted = [name for name in map(plain_name, names or turns) if name in turns]
    if not wanted:
        raise TwovoxError(f"“{names[0]}” is not in these labels. They name {_some(list(turns))}.")
    takes = {name: _alone(source, turns, name) for name in wanted}
    covered = [
        Enrollment(name, _seconds_of(library, name), 0, (), (_never_alone(name, turns),))
        for name, take in takes.items()
        if not take.spans
    ]
    spelled = {plain_name(speaker.name): speaker.name for speaker in library.speakers()}
    speakers = {spelled.get(name, name): [take] for name, take in takes.items() if take.spans}
    return _enroll_each(library, speakers, progress) + covered


def solo_speech(source: Source, result: Identification, talker_id: int) -> spans.Excerpts:
    """Return where one talker speaks alone, as a take to enroll."""
    return _alone(source, {talker.id: talker.segments for talker in result.talkers}, talker_id)


def _alone(source: Source, turns: Mapping, speaker: object) -> spans.Excerpts:
    others = (span for other in turns if other != speaker for span in turns[other])
    unread = (-math.inf, source.start)
    kept, left = [], _LABELLED_SECONDS
    for start, end in spans.without(turns[speaker], [unread, *others]):
        if left > 0:
            kept.append((start, min(end, start + left)))
        left -= end - start
    return spans.Excerpts(source, tuple(kept))


def _never_alone(name: str, turns: Mapping[str, Sequence[spans.Span]]) -> str:
    over = [other for other in turns if other != name and spans.within(turns[name], turns[other])]
    advice = f" They are overlapped by {_some(over)}: remove any labels that are not speakers."
    return f"{name} is never labelled alone in this audio.{advice if over else ''}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:_LISTED]) + " and more" * (len(names) > _LISTED)


def _enroll_each(
    library: Library,
    speakers: Mapping[str, Sequence[Source | Path]],
    progress: Progress,
    open_file: Opener = AudioFile,
) -> list[Enrollment]:
    library.speakers()  # A library that cannot be used fails once, and not for each speaker.
    results = []
    for number, (name, sources) in enumerate(speakers.items()):
        step = stage(progress, number / len(speakers), (number + 1) / len(speakers))
        try:
            results.append(enroll(library, name, sources, step, open_file))
        except (AudioError, LibraryError) as error:
            results.append(Enrollment(name, _seconds_of(library, name), 0, (), (str(error),)))
    return results


def _seconds_of(library: Library, name: str) -> float:
    return next((speaker.seconds for speaker in library.speakers() if speaker.name == name), 0.0)


def _read_take(
    library: Library,
    name: str,
    source: Source,
    title: str,
    warnings: list[str],
    progress: Progress,
) -> Recording | None:
    """Return the take to add, or None if it is there already, and add to ``warnings``."""
    try:
        audio = lossless.gather(source)
    except lossless.TooLong as error:
        raise AudioError(f"{title} is too long. {error}") from error
    warnings += source.notes if isinstance(source, AudioFile) else ()
    holders = library.holders(audio)
    if name in holders:
        warnings.append(f"{title} is already enrolled for {name}, so it adds nothing.")
        return None
    take = Recording(audio)
    take.analyze(progress)
    if not has_speech(take):
        raise AudioError(
            f"{title} holds no speech in its {audio.duration:.2f} s. "
            f"Choose a recording of {name} talking for {ENOUGH_SECONDS:g} s or more."
        )
    warnings += [
        f"{title} is also enrolled for {other}. Remove the wrong one." for other in holders
    ]
    return take
