"""The speed of GTF-ICA features on one core, against scikit-learn's FastICA on each frame."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.common import Figure, best_of, long_recording, main, timed
from twovox import dsp
from twovox.dsp import gtf_ica

_UNIT = "times real time"


def run(data: Path) -> Iterator[Figure]:
    audio = dsp.read_audio(long_recording(data, 30, rate=dsp.RATE))
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        gtf_ica.features(audio.between(0, 1))
        with timed() as peer:
            for cepstra in gtf_ica.CepstrumStream(audio.rate, 2).read(audio.between(1, 2)):
                for frame in cepstra.values:
                    FastICA(random_state=0).fit(frame.T.astype(np.float64))
        for name, source in (("stereo", audio), ("mono", dsp.Audio(audio.samples[:, 0]))):
            speed = source.duration / best_of(partial(gtf_ica.features, source)).cpu
            rival = ("FastICA to convergence", 1 / peer.cpu) if name == "stereo" else ()
            yield Figure(f"GTF-ICA features, {name}, one core", speed, _UNIT, *rival)


if __name__ == "__main__":
    main(run)
