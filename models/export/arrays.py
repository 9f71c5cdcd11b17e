"""A selection's correlograms and GTF-ICA matrices as a NumPy file."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from twovox import dsp
from twovox.dsp import Audio, Frames, PitchSettings, Progress, TwovoxError, gtf_ica, no_progress
from twovox.models.export.folder import provenance
from twovox.models.export.protection import check_replaceable

MAX_SECONDS = 10


def export_arrays(
    audio: Audio,
    frames: Frames,
    settings: PitchSettings,
    path: Path | str,
    progress: Progress = no_progress,
) -> None:
    """Write an ``.npz`` file for these frames. ``audio`` may reach beyond them, as context."""
    if not 0 < len(frames) <= MAX_SECONDS * dsp.FRAME_RATE:
        raise TwovoxError(
            f"Select from 0.01 to {MAX_SECONDS} s: correlograms take about 10 MB a second."
        )
    check_replaceable(path)
    times, correlograms = frames.times, []
    for number, time in enumerate(times):
        progress(number / len(times))
        correlograms.append(dsp.correlogram_at(audio, time, settings))
    before, after = gtf_ica.CONTEXT
    recipe = replace(gtf_ica.RECIPE, quiet_share=0.0)
    batches = list(gtf_ica.matrices(audio.between(times[0] - before, times[-1] + after), recipe))
    matrix_times = np.concatenate([np.zeros(0), *(batch[0] for batch in batches)])
    none = np.zeros((0, gtf_ica.BANDS, gtf_ica.BANDS), np.float32)
    matrices = np.concatenate([none, *(batch[1] for batch in batches)])
    inside = (matrix_times >= times[0]) & (matrix_times <= times[-1])
    made = provenance(dsp.Recording(audio, settings, frames)) | {"gtf_ica": asdict(recipe)}
    with dsp.atomic(path) as draft, draft.open("wb") as file:
        np.savez(
            file,
            time_s=times,
            f0_hz=frames.f0,
            correlogram=np.array([one.values for one in correlograms], np.float32),
            correlogram_lag_s=correlograms[0].lags,
            correlogram_centre_hz=correlograms[0].centres,
            gtf_ica=matrices[inside],
            gtf_ica_time_s=matrix_times[inside],
            gtf_ica_centre_hz=gtf_ica.CENTRES,
            settings=json.dumps(made),
        )
