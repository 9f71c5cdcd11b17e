from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.decomposition import fastica

from twovox import dsp
from twovox.dsp import gtf_ica
from twovox.dsp.features.gammatone import GammatoneBank
from twovox.dsp.gtf_ica.ica import rotate
from twovox.dsp.gtf_ica.level import AFTER, SpeechLevel


@pytest.fixture(scope="module")
def speech(demo):
    return dsp.read_audio(demo / "scene.flac").between(0, 3)


@pytest.fixture(scope="module")
def found(speech):
    return gtf_ica.features(speech)


@dataclass
class Chopped:
    audio: dsp.Audio
    size: int
    rate, channels, start = dsp.RATE, 2, 0.0

    def blocks(self, progress=dsp.no_progress):
        return iter(np.split(self.audio.samples, range(self.size, 3 * dsp.RATE, self.size)))


def mixed_sources(count=6, samples=2000):
    rng = np.random.default_rng(0)
    mixing = np.eye(count) + 0.3 * rng.standard_normal((count, count))
    return mixing, mixing @ rng.laplace(size=(count, samples))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("steps", [1, 2, gtf_ica.CONVERGED])
def test_the_update_is_scikit_learns_from_the_same_start(steps):
    mixed = mixed_sources()[1]
    mixed -= mixed.mean(axis=1, keepdims=True)
    white = gtf_ica.unmix(mixed[None], replace(gtf_ica.LITERAL, steps=0))[0] @ mixed
    theirs = fastica(white.T, whiten=False, w_init=np.eye(6), max_iter=steps)[1]
    ours = rotate(white[None].astype(np.float32), steps)[0]
    signs = np.sign(np.vecdot(ours, theirs))[:, None]
    np.testing.assert_allclose(ours, signs * theirs, atol=1e-4)
    assert np.abs(ours - np.eye(6)).max() > 0.05


def test_converged_ica_undoes_a_mixture():
    mixing, mixed = mixed_sources()
    unmixing = gtf_ica.unmix(mixed[None], replace(gtf_ica.LITERAL, steps=gtf_ica.CONVERGED))[0]
    gains = np.sort(np.abs(unmixing @ mixing), axis=1)
    assert (gains[:, -2] < 0.15 * gains[:, -1]).all()


def test_cepstra_match_a_plain_reading_of_the_paper(speech):
    settings = replace(gtf_ica.RECIPE, quiet_share=0, level=0.05)
    stream = gtf_ica.CepstrumStream(dsp.RATE, 2, settings, during=(0.899, 0.901))
    (cepstra,) = stream.read(speech)

    pair = np.concatenate(list(dsp.conditioned(speech)))
    padded = np.pad(pair, ((240, 240 * (AFTER + 1)), (0, 0)))
    power = [np.mean(padded[n : n + 480] ** 2) for n in range(0, len(padded) - 479, 240)]
    gain = settings.level / SpeechLevel(0).push(np.array(power))[0][60]
    ears = []
    for side in pair.T:
        drive = 87.6 * np.maximum(gain * GammatoneBank(gtf_ica.CENTRES).filter(side), 0)
        assert drive[14160:14640].max() > 1
        compressed = np.where(drive < 1, drive, 1 + np.log(np.maximum(drive, 1)))
        ears.append(compressed[14160:14640].T * np.hamming(480) / (1 + np.log(87.6)))
    correlations = [np.correlate(left, right, "full") for left, right in zip(*ears, strict=True)]
    spectra = np.abs(np.fft.fft(correlations, 1024))
    expected = np.fft.ifft(np.log1p(spectra / settings.log_floor)).real[:, :513]
    np.testing.assert_allclose(cepstra.values[0], expected, atol=1e-4)


@pytest.mark.parametrize("size", [97, 7001])
def test_block_size_changes_nothing(speech, found, size):
    chopped = gtf_ica.features(Chopped(speech, size))
    np.testing.assert_array_equal(chopped.times, found.times)
    np.testing.assert_allclose(chopped.vectors, found.vectors, atol=1e-3)


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_gain_changes_nothing(speech, found, gain):
    scaled = gtf_ica.features(dsp.Audio(speech.samples * gain))
    np.testing.assert_allclose(scaled.vectors, found.vectors, atol=1e-2)


def test_a_long_pause_before_the_speech_changes_little(speech, found):
    pause = 1e-5 * np.random.default_rng(0).standard_normal((6 * dsp.RATE, 2))
    late = gtf_ica.features(dsp.Audio(np.concatenate([pause, speech.samples])))
    _, ours, theirs = np.intersect1d(
        found.times.round(3), (late.times - 6).round(3), return_indices=True
    )
    assert len(ours) > 0.95 * len(found.times)
    assert (
        np.abs(late.vectors[theirs] - found.vectors[ours]).mean()
        < 0.02 * found.vectors.std(0).mean()
    )


def test_the_matrix_at_a_cursor_is_that_of_the_stream(demo):
    audio = dsp.read_audio(demo / "scene.flac").between(0, 9)
    times, matrices = next(batch for batch in gtf_ica.matrices(audio) if batch[0][0] > 5)
    before, after = gtf_ica.CONTEXT
    near = audio.between(times[0] - before - 0.1, times[0] + after + 0.1)
    np.testing.assert_allclose(gtf_ica.matrix_at(near, times[0] + 0.004), matrices[0], atol=0.02)


def test_one_microphone_is_its_own_partner(speech, found):
    left = speech.samples[:, :1]
    mono, doubled = (gtf_ica.features(dsp.Audio(np.tile(left, n))) for n in (1, 2))
    assert found.stereo and not mono.stereo and not doubled.stereo
    np.testing.assert_allclose(mono.vectors, doubled.vectors, atol=1e-3)


def test_silence_has_no_frames_and_no_matrix():
    silence = dsp.Audio(np.zeros((dsp.RATE, 2), np.float32))
    assert gtf_ica.features(silence).vectors.shape == (0, 30)
    assert gtf_ica.matrix_at(silence, 0.5) is None
    assert gtf_ica.mean_matrix(silence) is gtf_ica.stretch_matrix(silence) is None


def test_a_pure_tone_stays_finite_in_the_literal_reading():
    tone = dsp.Audio(np.sin(np.arange(4000, dtype=np.float32) / 8))
    assert np.isfinite(gtf_ica.features(tone, replace(gtf_ica.LITERAL, steps=3)).vectors).all()


def test_a_stretch_of_one_speaker_is_more_like_them_than_like_another(demo):
    cori, again, john = (
        gtf_ica.stretch_matrix(dsp.read_audio(demo / f"{name}.flac", end=4))
        for name in ("enroll/Cori/1", "test/Cori", "test/John")
    )
    assert gtf_ica.similarity(cori, again) > gtf_ica.similarity(cori, john)


@pytest.mark.parametrize("diagonals", [1, 5])
def test_the_central_diagonals_are_summed(diagonals):
    matrix, reach = np.random.default_rng(0).standard_normal((30, 30)), diagonals // 2
    expected = [row[max(0, i - reach) : i + reach + 1].sum() for i, row in enumerate(matrix)]
    np.testing.assert_allclose(gtf_ica.diagonal_sums(matrix, diagonals), expected)


@pytest.mark.parametrize("bad", [{"diagonals": 4}, {"steps": -1}, {"level": 0}, {"quiet_share": 1}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(dsp.TwovoxError):
        gtf_ica.Settings(**bad)


@pytest.mark.parametrize("ridge", [1e-4, 0.4, 10])
def test_whitening_is_the_inverse_square_root_whatever_the_ridge(ridge):
    samples = np.random.default_rng(0).standard_normal((2, 30, 200), np.float32)
    samples[1, 1:] += 0.5 * samples[1, :1]
    found = gtf_ica.unmix(samples, replace(gtf_ica.RECIPE, steps=0, ridge=ridge))
    for frame, whitening in zip(samples, found, strict=True):
        values, vectors = np.linalg.eigh(np.cov(frame, bias=True))
        np.testing.assert_allclose(
            whitening, vectors / np.sqrt(values + ridge) @ vectors.T, atol=1e-4
        )
