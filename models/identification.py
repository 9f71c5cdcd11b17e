"""Asking who speaks in a recording: what is checked before any method runs."""

import numpy as np

from twovox.dsp import (
    FRAME_RATE,
    AudioError,
    Progress,
    Recording,
    Source,
    TwovoxError,
    asset_path,
    no_progress,
    read_audio,
    stage,
)
from twovox.models.library import Library, clean_name
from twovox.models.methods import METHODS
from twovox.models.methods.protocol import Gallery, Method
from twovox.models.results import Diarization, Identification, Options

MIN_SPEECH_SECONDS = 0.5
_STRAY_VOICING_SECONDS, _SURE_PITCH = 0.1, 0.8
"""A minute of machine noise can hold a few doubtful pitches."""


class TooLittleSpeech(AudioError):
    """A recording that is too short to say who speaks."""


def identify(
    recording: Recording | Source,
    library: Library | None = None,
    method: str = "auto",
    options: Options = Options(),
    progress: Progress = no_progress,
) -> Identification:
    """Say who speaks, and when. With no library, talkers are told apart but not named."""
    if not isinstance(recording, Recording):
        recording = Recording(recording)
    gallery = candidates(library, method, options, stage(progress, 0, 0.2))
    recording.analyze(stage(progress, 0.2, 0.5))
    return answer(recording, METHODS[method], gallery, options, stage(progress, 0.5, 1))


def answer(
    recording: Recording,
    method: Method,
    gallery: Gallery,
    options: Options,
    progress: Progress = no_progress,
) -> Identification:
    """Like `identify`, for any method and any enrolled speakers."""
    frames = recording.frames
    if not has_speech(recording) and len(frames) >= MIN_SPEECH_SECONDS * FRAME_RATE:
        return nobody(recording, method.name, "No speech was found.")
    if frames.speech_seconds < MIN_SPEECH_SECONDS:
        raise TooLittleSpeech(
            f"Too short: there is {frames.speech_seconds:.2f} s of speech, and at least "
            f"{MIN_SPEECH_SECONDS:g} s is needed. Choose a longer stretch."
        )
    return method.identify(recording, gallery, options, progress)


def diarize(
    recording: Recording | Source, talkers: int | None = None, progress: Progress = no_progress
) -> Diarization:
    """Say who speaks when, with no library. ``talkers`` is their number, if that is known."""
    return identify(recording, options=Options(talkers), progress=progress)


def identify_if_long_enough(
    recording: Recording,
    library: Library | None = None,
    method: str = "auto",
    options: Options = Options(),
    progress: Progress = no_progress,
) -> Identification:
    """Like `identify`, but too little speech gives no talkers and a note."""
    try:
        return identify(recording, library, method, options, progress)
    except TooLittleSpeech as error:
        return nobody(recording, method, str(error))


def warm_up() -> None:
    """Compile or load the default method's kernels now, so that no answer is held up by that."""
    recording = Recording(read_audio(asset_path("demo/scene.flac"), end=2))
    method = METHODS["auto"]
    method.identify(recording, Gallery.of({"": method.enroll([recording])}), Options(talkers=2))


def candidates(
    library: Library | None, method: str, options: Options, progress: Progress = no_progress
) -> Gallery:
    """Return the speakers who may be present, or say why the question cannot be answered."""
    if method not in METHODS:
        raise TwovoxError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if options.talkers is not None and options.talkers < 1:
        raise TwovoxError("The number of talkers must be 1 or more.")
    if not 0 <= options.min_confidence <= 1:
        raise TwovoxError("The least confidence is a probability: give a number from 0 to 1.")
    gallery = library.gallery(METHODS[method], progress) if library else Gallery.of({})
    if options.among:
        names = list(dict.fromkeys(map(clean_name, options.among)))
        if absent := [name for name in names if name not in gallery.names]:
            raise TwovoxError(f"“{absent[0]}” is not enrolled. Check the list of speakers.")
        gallery = gallery.among(names)
    if options.closed_set and len(gallery.names) < (options.talkers or 1):
        known = f"only {len(gallery.names)} may be named" if gallery.names else "no one is enrolled"
        raise TwovoxError(
            f"A closed set promises that every talker is enrolled, but {known}. "
            "Enroll them, or allow unknown voices."
        )
    return gallery


def has_speech(recording: Recording) -> bool:
    sure = np.any(recording.frames.confidence > _SURE_PITCH, axis=1)
    return sure.sum() >= _STRAY_VOICING_SECONDS * FRAME_RATE


def nobody(recording: Recording, method: str, note: str) -> Identification:
    """Return the answer that has no talkers."""
    return Identification((), np.zeros(recording.frames.f0.shape, np.int16), (note,), method=method)
