"""One person's speech gives the same name and the same pitch, however it was saved."""

import numpy as np
import pytest
import soundfile
import soxr

from tests.encoding import encode
from twovox import dsp, models

RATE = 16_000


def saved(name="a.wav", rate=RATE, change=lambda x: x, **how):
    def write(folder, samples):
        soundfile.write(folder / name, change(soxr.resample(samples, RATE, rate)), rate, **how)
        return folder / name

    return write


def encoded(name, codec, **settings):
    return lambda folder, x: encode(folder / name, x, RATE, codec, bit_rate=64_000, **settings)


def changed(change, subtype="FLOAT"):
    return saved(change=change, subtype=subtype)


def hiss(shape):
    return np.random.default_rng(0).normal(0, 1e-4, shape)


def with_holes(samples):
    samples = samples.copy()
    samples[::4001], samples[7::9001] = np.nan, np.inf
    return samples


KINDS = {
    **{f"{rate} Hz": saved(rate=rate) for rate in (8_000, 11_025, 44_100, 48_000, 192_000)},
    **{subtype: saved(subtype=subtype) for subtype in ("PCM_U8", "PCM_32", "DOUBLE", "ALAW")},
    "ADPCM": saved(subtype="IMA_ADPCM"),
    "telephone": saved(rate=8_000, subtype="ULAW"),
    "Vorbis": saved("a.ogg"),
    "AIFF": saved("a.aiff"),
    "phone memo": encoded("a.m4a", "aac"),
    "video": encoded("a.mp4", "aac", video=True),
    "Opus": encoded("a.webm", "libopus"),
    "MP3 named .wav": saved(format="MP3"),
    "both sides equal": changed(lambda x: np.hstack([x, x])),
    "right inverted": changed(lambda x: np.hstack([x, -x])),
    "left dead": changed(lambda x: np.hstack([0 * x, x])),
    "one of 8, with hiss": changed(lambda x: x * (np.arange(8) == 5) + hiss((len(x), 8))),
    "one of 64": changed(lambda x: x * (np.arange(64) == 63), "PCM_16"),
    "clipped": changed(lambda x: np.clip(3 * x / np.abs(x).max(), -1, 1), "PCM_16"),
    "offset": changed(lambda x: x / 2 + 0.4),
    "60 dB quieter": changed(lambda x: x / 1000),
    "floats on the scale of integers": changed(lambda x: x * 2**15),
    "not finite": changed(with_holes),
    "long leading silence": changed(lambda x: np.pad(x, ((20 * RATE, 0), (0, 0)))),
}


@pytest.fixture(scope="module", params=["Cori", "John"])
def clean(request, demo):
    audio = dsp.read_audio(demo / "test" / f"{request.param}.flac")
    samples = soxr.resample(audio.samples, audio.rate, RATE)
    return request.param, samples, dsp.analyze(dsp.Audio(samples))


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_name_and_pitch(enrolled, clean, tmp_path, kind):
    name, samples, expected = clean
    recording = dsp.Recording(dsp.AudioFile(KINDS[kind](tmp_path, samples)))
    frames = recording.frames[2000 * (kind == "long leading silence") :][: len(expected)]
    usable = expected.state[: len(frames)] == dsp.State.USABLE
    truth = np.fmax(*expected.f0[: len(frames)][usable].T)
    agrees = (np.abs(frames.f0[usable] / truth[:, None] - 1) < 0.03).any(axis=1)
    assert agrees.mean() > 0.85
    assert [talker.name for talker in models.identify(recording, enrolled).talkers] == [name]
