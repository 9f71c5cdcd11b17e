"""The default method's mixtures, for one talker and for two, against slow, obvious versions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from twovox.models.methods.auto.band import TELEPHONE, WIDE
from twovox.models.methods.auto.levels import to_levels, to_power
from twovox.models.methods.auto.mixtures import Mixtures, evidence, whitening
from twovox.models.methods.auto.overlap import Overlap
from twovox.models.methods.auto.speaker import Spectra

POOLS, SPEAKERS = 5, 4
seeds = st.integers(0, 999)


def random_mixtures(rng, sounds):
    roots = rng.normal(0, 0.3, (sounds, 2, POOLS, POOLS))
    means = rng.normal(0, 2, (sounds, 2, POOLS, 1)) + rng.normal(0, 1, (sounds, 2, POOLS, SPEAKERS))
    weights = np.log(rng.dirichlet(np.ones(sounds) * 5, SPEAKERS)).T
    parts = weights, means, roots @ roots.mT + 0.2 * np.eye(POOLS)
    return Mixtures(*(np.ascontiguousarray(part, "f4") for part in parts))


def density(frames, means, covariances):
    return sum(
        stats.multivariate_normal.logpdf(frames[:, part], means[part], covariances[part])
        for part in range(2)
    )


@given(seeds)
def test_whitening_inverts_the_cholesky_factor(seed):
    covariances = random_mixtures(np.random.default_rng(seed), 3).covariances
    slow = np.linalg.inv(np.linalg.cholesky(covariances))
    np.testing.assert_allclose(whitening(covariances), slow, atol=1e-4)


@pytest.mark.parametrize("frames", [2, 130])
def test_one_talker_scores_the_ratio_of_two_mixtures_densities(frames):
    rng = np.random.default_rng(frames)
    mixtures, features = random_mixtures(rng, 6), rng.normal(0, 2, (frames, 2, POOLS)).astype("f4")
    logs = [
        [density(features, means[..., k], cov) + weights[k] for k in range(SPEAKERS)]
        for weights, means, cov in zip(
            mixtures.log_weights, mixtures.means, mixtures.covariances, strict=True
        )
    ]
    slow = special.logsumexp(logs, axis=0)
    np.testing.assert_allclose(mixtures.fit(features).scores, slow[:-1] - slow[-1], atol=2e-3)


def test_a_filter_shows_as_miscolouring_and_a_free_microphone_wins_it_back():
    mixtures = random_mixtures(np.random.default_rng(1), 1)
    clean = np.repeat(mixtures.means[..., 0], 9, axis=0)
    filtered = clean + np.array([[1, 0.5, 0, -0.5, -1], [0] * POOLS], "f4")
    before, after = (mixtures.fit(x).evidence(np.ones(9, "f4"))[0] for x in (clean, filtered))
    assert before[2] == pytest.approx(0, abs=1e-3) and after[2] > 5
    assert after[:2].sum() == pytest.approx(before[:2].sum(), abs=1e-2)


@given(seeds)
def test_a_frame_of_double_weight_counts_as_two(seed):
    rng = np.random.default_rng(seed)
    mixtures, features = random_mixtures(rng, 6), rng.normal(0, 2, (3, 2, POOLS)).astype("f4")
    weighed = mixtures.fit(features).evidence(np.array([2, 0, 1], "f4"))
    repeated = mixtures.fit(features[[0, 0, 2]]).evidence(np.ones(3, "f4"))
    np.testing.assert_allclose(weighed, repeated, rtol=1e-3, atol=1e-2)


def test_one_wild_frame_outweighs_twenty_in_the_ratio_but_not_in_the_votes():
    scores = np.array([[2] * 20 + [-100], [0] * 20 + [100]], "f4")
    ratios, *_, votes = evidence(scores, np.ones(21, "f4"), np.zeros(3)).T
    assert ratios[0] < ratios[1] and votes[0] > votes[1]


def joined(a, b, ratio_db):
    """The mean of two sounds at once, and the first one's share of the power."""
    louder = 1 / (1 + 10 ** (-ratio_db / 10))
    first, second = a[0] + np.log(louder), b[0] + np.log(1 - louder)
    share = np.clip(0.5 + (first - second) / 7.2, 0, 1)
    level = np.maximum(first, second) + (3.6 - np.abs(first - second)).clip(min=0) ** 2 / 14.4
    return np.array([level, share * a[1] + (1 - share) * b[1]]), share


@pytest.mark.parametrize(("ratio_db", "equalised"), [(0, False), (9, False), (3, True)])
def test_two_talkers_score_the_sum_over_all_pairs_of_sounds(ratio_db, equalised):
    """Four sounds make 16 pairs, which is as many as the search keeps."""
    rng = np.random.default_rng(ratio_db)
    mixtures, features = random_mixtures(rng, 4), rng.normal(0, 2, (6, 2, POOLS)).astype("f4")
    leaning = rng.normal(0, 0.3, (6, POOLS)).astype("f4")
    means, weights, pairs = mixtures.means, mixtures.log_weights, [(0, 1), (2, 0), (3, 3)]
    overlap = Overlap(mixtures, features, ratio_db, leaning)
    if equalised:
        overlap.equalise()
        general = product(means[..., -1], repeat=2)
        expected = np.mean([joined(a, b, ratio_db)[0][0] for a, b in general], axis=0)
        misfit = features[::2, 0].mean(axis=0) - expected
        features[:, 0] -= 0.6 * (misfit - misfit.mean())
    logs = np.zeros((4, 4, 3, len(pairs)))
    for i, j, (column, (a, b)) in product(range(4), range(4), enumerate(pairs)):
        _, share = joined(means[i, ..., -1], means[j, ..., -1], ratio_db)
        covariances = (
            np.outer(share, share) * mixtures.covariances[i]
            + np.outer(1 - share, 1 - share) * mixtures.covariances[j]
            + np.multiply.outer([0.3, 0.75], np.diag(share * (1 - share)))
        )
        mean, _ = joined(means[i, ..., a], means[j, ..., b], ratio_db)
        prior = weights[i, a] + weights[j, b] + leaning[::2] @ share
        logs[i, j, :, column] = density(features[::2], mean, covariances) + prior
    got = overlap.log_likelihoods(*np.transpose(pairs))
    slow = special.logsumexp(logs, axis=(0, 1)) + POOLS * np.log(2 * np.pi)
    np.testing.assert_allclose(got, slow, atol=5e-3)


@given(seeds)
def test_the_search_finds_who_made_a_mixture(seed):
    rng = np.random.default_rng(seed)
    mixtures = random_mixtures(rng, 12)
    sounds = rng.integers(12, size=(80, 2))
    frames = [joined(mixtures.means[i, ..., 2], mixtures.means[j, ..., 0], 5)[0] for i, j in sounds]
    overlap = Overlap(mixtures, np.array(frames, "f4"), 5, np.zeros((80, POOLS), "f4"))
    assert [own[:, 0].argmax() for own in overlap.evidence(2, 0)] == [2, 0]


@pytest.mark.parametrize("band", [WIDE, TELEPHONE])
def test_a_speakers_sums_equal_a_dense_sum(band):
    rng = np.random.default_rng(0)
    levels = rng.integers(100, 200, (24, 64)).astype("u1")
    sounds, shares = rng.integers(6, size=(20, 4)).astype("u1"), rng.random((20, 4), "f4")
    noise, power = rng.random((30, 64), "f4"), to_power(levels)
    features = band.features(power / band.level(power) + noise[:24]).reshape(20, -1)
    dense = ((sounds[..., None] == np.arange(6)) * shares[..., None]).sum(axis=1)
    got = Spectra(levels, sounds, shares, np.zeros(6), np.eye(6)).sums_in(noise, band)
    np.testing.assert_allclose(got, dense.T @ features, atol=1e-4)


@given(st.floats(1e-6, 1e3))
def test_a_level_keeps_power_within_a_fifth_of_a_decibel(power):
    assert to_power(to_levels(np.array([power])))[0] == pytest.approx(power, rel=0.045)
