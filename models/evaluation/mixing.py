"""One scene from the user's own files, made as the experiments make theirs."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from twovox.dsp import Audio, PitchSettings, Progress, no_progress
from twovox.models.evaluation import references, splits
from twovox.models.evaluation.acoustics import Noise
from twovox.models.evaluation.corpus import Clip
from twovox.models.evaluation.script import Scene, Voice

_PEAK = 0.9


def mix_files(
    target: Path,
    interferer: Path,
    tir_db: float,
    noise: Path | None = None,
    snr_db: float = 10.0,
    progress: Progress = no_progress,
) -> tuple[Audio, np.ndarray]:
    """Return the files' first minute mixed, and each clean source's pitch as (frames, 2) Hz."""
    first, second = (Voice(path.stem, (Clip.of(path),)) for path in (target, interferer))
    script = splits.mixed((first, second), tir_db)
    if noise:
        script = replace(script, noises=((Noise(noise.stem, Clip.of(noise)), 0),), snr_db=snr_db)
    tracks: list[np.ndarray] = []
    for voice in (first, second):
        progress(len(tracks) / 2)
        tracks.append(references.tracked_pitch(voice.clips[0], PitchSettings()))
    samples = Scene(script).audio.samples
    return Audio(samples * (_PEAK / np.abs(samples).max())), references.as_columns(tracks)
