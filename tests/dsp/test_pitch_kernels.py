"""Each kernel of the pitch trackers against a slow, obvious version."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import signal

from twovox.dsp import RATE, asset_path
from twovox.dsp.features.gammatone import GammatoneBank, bandwidths, erb_centres
from twovox.dsp.pitch import paper
from twovox.dsp.pitch.correlogram import Correlator
from twovox.dsp.pitch.decoder import LAG, Decoder, Dynamics, Observations, keep_columns
from twovox.dsp.pitch.evidence import FEATURES, GRID, cubic_taps
from twovox.dsp.pitch.network import CONTEXT, Network
from twovox.dsp.pitch.periphery import Periphery
from twovox.dsp.pitch.tile import TILE
from twovox.models.training.pitch_network import log_odds


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_gammatones_are_four_complex_poles_with_unit_gain(rng):
    centres = erb_centres(9, 50, 7500)
    noise = rng.standard_normal(3000)
    bands = GammatoneBank(centres).filter(noise)
    for channel, (centre, width) in enumerate(zip(centres, bandwidths(centres), strict=True)):
        slow = noise.astype(complex)
        for _ in range(4):
            slow = signal.lfilter([1], [1, -np.exp(2 * np.pi * (1j * centre - width) / RATE)], slow)
        assert np.corrcoef(slow.real, bands[:, channel])[0, 1] > 0.99999
        tone = np.sin(2 * np.pi * centre * np.arange(RATE) / RATE)
        rms = GammatoneBank(centres).filter(tone)[RATE // 2 :, channel].std()
        assert rms == pytest.approx(0.5**0.5, rel=0.01)


def test_high_channels_become_filtered_teager_envelopes(rng):
    centres = np.array([300.0, 2000.0])
    noise = rng.standard_normal(3200)
    low, high = GammatoneBank(centres).filter(noise).T.astype(float)
    high = np.pad(high, (2, 0))
    envelope = signal.lfilter(
        *signal.butter(3, 800, fs=RATE), high[1:-1] ** 2 - high[:-2] * high[2:]
    )
    envelope = signal.lfilter(*signal.butter(2, 64, "high", fs=RATE), envelope)
    got = Periphery(centres, 4).push(noise)
    np.testing.assert_allclose(got, np.c_[low, envelope][::4], atol=1e-4)


def test_correlogram_follows_its_definition(rng):
    channels = rng.standard_normal((1600, 2)).astype(np.float32)
    delays, halves = np.array([30, 3]), [128, 240]
    got = Correlator(delays, 160, halves, 2, 480).push(channels)
    assert got.shape == (2, 8, 2, 2 * TILE)
    for (w, half), frame, c, lag in product(
        enumerate(halves), (2, 7), (0, 1), (0, 1, 103, 104, 207)
    ):
        x = np.pad(channels[:, c], (999, 0)).astype(float)
        n = 999 + delays[c] + 160 * frame + np.arange(-half, half)
        slow = x[n] @ x[n - lag] / np.sqrt((x[n] @ x[n]) * (x[n - lag] @ x[n - lag]))
        assert got[w, frame, c, lag] == pytest.approx(slow, abs=1e-5)


def test_correlogram_of_silence_is_zero():
    got = Correlator(np.array([0]), 160, [128], 1, 160).push(np.zeros((800, 1), np.float32))
    assert got.size and not got.any()


def test_cubic_taps_are_exact_for_a_cubic():
    places = np.array([0.0, 0.3, 4.5, 7.9])
    first, weights = cubic_taps(places)
    np.testing.assert_allclose(
        ((first[:, None] + np.arange(4)) ** 3 * weights).sum(1), places**3, atol=1e-3
    )


def test_network_equals_the_one_that_was_trained(rng):
    weights = dict(np.load(asset_path("pitch.npz")))
    features = rng.uniform(-1, 1, (20, FEATURES, TILE)).astype(np.float32)
    slow = log_odds(weights, features[:, :, : len(GRID)].transpose(0, 2, 1), np)
    for got, expected in zip(Network(weights).push(features), slow, strict=True):
        np.testing.assert_allclose(got[CONTEXT:], expected, rtol=1e-3, atol=1e-2)


def peaks_of(curve, first, last):
    return [t for t in range(first, last + 1) if curve[t - 1] < curve[t] > curve[t + 1]]


def slow_high_selection(curve, wide):
    peaks = peaks_of(curve, 33, 198)
    if not peaks or any(abs(np.argmax(wide[t - 10 : t + 11]) - 10) > 2 for t in peaks):
        return []
    strong = [t for t in peaks_of(curve, 32, 403) if curve[t] > 0.2]
    kept = [t for t in strong if t < 200 and any(abs(other - 2 * t) <= 5 for other in strong)]
    return kept[:1] if kept and curve[kept[0]] > 0.6 else kept


def test_channel_and_peak_selection(rng):
    lags = np.arange(416)
    periods, heights = rng.uniform(30, 190, (2, 200, 1)), rng.uniform(0.1, 1.1, (2, 200, 1))
    low, high = heights * np.cos(2 * np.pi * lags / periods)
    wide = np.cos(2 * np.pi * lags / (periods[1] * rng.uniform(0.97, 1.03, (200, 1))))
    low, high, wide = (x[None].astype(np.float32) for x in (low, high, wide))
    got = [list(np.flatnonzero(row)) for row in paper.select_peaks(low, high, wide)[0]]
    clean = [any(curve[t] > 0.945 for t in peaks_of(curve, 2, 199)) for curve in low[0]]
    expected = [peaks_of(curve, 32, 199) * ok for curve, ok in zip(low[0], clean, strict=True)]
    expected += list(map(slow_high_selection, high[0], wide[0]))
    assert got == expected
    assert {min(len(peaks), 2) for peaks in got[200:]} == {0, 1, 2}


def test_empty_channels_score_as_in_the_authors_program():
    assert paper.ONE_PITCH_SCORES[:, -1].sum() == pytest.approx(-507.82, abs=0.01)
    assert paper.TWO_PITCH_SCORES[:, -1].sum() == pytest.approx(-469.02, abs=0.01)


def test_observation_scores_follow_the_papers_equations(rng):
    peaks = rng.random((1, 128, 201)) < 0.02 * (rng.random((1, 128, 1)) < 0.4)
    one, two, claimed = paper.ONE_PITCH_SCORES, paper.TWO_PITCH_SCORES, paper.CLAIMED_WITHIN
    (periods,), (scores,), _ = paper.score_periods(peaks, one, two, claimed, 32, 199)

    def distances(period):
        return np.array([np.abs(np.flatnonzero(row) - period).min(initial=401) for row in peaks[0]])

    channels = np.arange(128)
    for (first, second), score in list(
        zip(paper.PaperObserver.dynamics.members, scores, strict=True)
    )[1:]:
        near = distances(periods[first])
        slow = one[channels, near].sum()
        if second >= 0:
            own, other = two[channels, near], two[channels, distances(periods[second])]
            slow = np.where(near < claimed, own, np.maximum(own, other)).sum() - 50
        assert score == pytest.approx(slow / 6, abs=1e-3)


def observed(positions, scores):
    return Observations(positions, positions, positions, scores, np.zeros(len(scores), bool))


def test_decoder_finds_the_best_path(rng):
    members = np.array([(-1, -1), (0, -1), (1, -1), (0, 1)])
    dynamics = Dynamics(members, np.log(rng.random((3, 3))), 0.4, 2.4)
    positions, scores = (
        rng.uniform(0, 9, (5, 2)).astype("f4"),
        rng.normal(0, 3, (5, 4)).astype("f4"),
    )

    def worth(path):
        total, old = 0.0, []
        for t, state in enumerate(path):
            new = [positions[t, k] for k in members[state] if k >= 0]
            total += scores[t, state] + dynamics.switches[len(old), len(new)]
            total += max(
                sum(-abs(b - a - 0.4) / 2.4 for a, b in zip(before, after, strict=False))
                for before, after in product(permutations(old), permutations(new))
            )
            old = new
        return total

    decoder = Decoder(dynamics)
    assert not len(decoder.push(observed(positions, scores)))
    best = max(product(range(4), repeat=5), key=worth)
    np.testing.assert_array_equal(decoder.provisional(), members[list(best)])


def test_decoder_commits_what_it_would_have_guessed_a_fixed_lag_later(rng):
    dynamics = paper.PaperObserver.dynamics
    positions = rng.uniform(32, 199, (LAG + 9, 32)).astype("f4")
    scores = rng.normal(0, 9, (LAG + 9, 33)).astype("f4")
    whole = Decoder(dynamics).push(observed(positions, scores))
    stepwise = Decoder(dynamics)
    parts = [
        stepwise.push(observed(p[None], s[None])) for p, s in zip(positions, scores, strict=True)
    ]
    assert len(whole) == 9
    np.testing.assert_array_equal(np.concatenate(parts), whole)


def test_a_contour_keeps_its_column_when_another_starts_and_stops():
    nan = np.nan
    f0 = np.array([[100, nan], [210, 101], [102, 212], [214, nan], [nan, nan], [150, nan]], "f4")
    confidence = f0 / 1000
    keep_columns(f0, confidence, np.full(2, nan, "f4"))
    np.testing.assert_array_equal(
        f0, [[100, nan], [101, 210], [102, 212], [nan, 214], [nan, nan], [150, nan]]
    )
    np.testing.assert_array_equal(confidence, f0 / 1000)
