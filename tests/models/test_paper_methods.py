from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from twovox import dsp
from twovox.dsp import gtf_ica, spans
from twovox.dsp.features.mfcc import log_mel, mfcc
from twovox.models import METHODS, Options
from twovox.models.diarization import pitch_assignment
from twovox.models.methods.papers import search
from twovox.models.methods.papers.gtf_ica import MONO_NOTE, GtfIcaMethod
from twovox.models.methods.protocol import Gallery
from twovox.models.scoring import diagonal_gmm

NAMES = ("Cori", "John", "LJSpeech")
each_method = pytest.mark.parametrize(
    "method",
    [METHODS[name] for name in ("usable-mfcc", "gtf-ica", "mfcc")],
    ids=lambda method: method.name,
)


@cache
def heard(name):
    return dsp.Recording(dsp.read_audio(dsp.asset_path(f"demo/{name}.flac")))


@cache
def gallery(method):
    takes = {name: [heard(f"enroll/{name}/{take}") for take in (1, 2, 3)] for name in NAMES}
    return Gallery.of({name: method.enroll(own) for name, own in takes.items()})


def clip(name):
    return heard(f"test/{name}").source.samples[:, 0]


def names(method, samples, among=NAMES, **options):
    recording = dsp.Recording(dsp.Audio(samples))
    result = method.identify(recording, gallery(method).among(among), Options(**options))
    return [talker.name for talker in result.talkers]


@each_method
@pytest.mark.parametrize("name", NAMES)
def test_one_talker_is_named_alone(method, name):
    result = method.identify(heard(f"test/{name}"), gallery(method), Options())
    assert [talker.name for talker in result.talkers] == [name]
    assert result.ranking[0].name == name
    assert result.ranking[0].score > 0 > result.ranking[-1].score


@each_method
def test_gain_and_leading_silence_change_nothing(method):
    late = np.pad(0.01 * clip("John"), (3 * dsp.RATE, 0))
    plain, quiet = (
        method.identify(recording, gallery(method), Options())
        for recording in (heard("test/John"), dsp.Recording(dsp.Audio(late)))
    )
    assert [talker.name for talker in quiet.talkers] == ["John"]
    assert quiet.ranking[0].score == pytest.approx(plain.ranking[0].score, rel=0.15)
    assert quiet.talkers[0].segments[0][0] > 2.9


@each_method
def test_a_stranger_is_unknown_unless_the_set_is_closed(method):
    others = ("Cori", "LJSpeech")
    assert names(method, clip("John"), others) == [None]
    assert names(method, clip("John"), ()) == [None]
    assert names(method, clip("John"), others, closed_set=True, talkers=1)[0] in others


@each_method
def test_three_talkers_in_turn_are_counted_and_placed(method):
    edges = np.cumsum([0, *(len(clip(name)) / dsp.RATE for name in NAMES)])
    recording = dsp.Recording(dsp.Audio(np.concatenate([clip(name) for name in NAMES])))
    result = method.identify(recording, gallery(method), Options())
    turns = dict(zip(NAMES, pairwise(edges), strict=True))
    assert {talker.name for talker in result.talkers} == set(NAMES)
    for talker in result.talkers:
        in_turn = spans.within(talker.segments, [turns[talker.name]])
        assert spans.seconds(in_turn) > 0.8 * talker.seconds
    assert not result.owners[np.isnan(recording.frames.f0)].any()


def test_usable_segments_name_both_of_a_mixture_and_share_out_its_pitches():
    method = METHODS["usable-mfcc"]
    recording = heard("scene")
    result = method.identify(recording, gallery(method), Options(2, closed_set=True))
    pitch = {t.name: np.median(recording.frames.f0[result.owners == t.id]) for t in result.talkers}
    assert pitch["Cori"] > 1.3 * pitch["John"]


def test_gtf_ica_says_when_it_has_one_microphone():
    method = METHODS["gtf-ica"]
    assert method.identify(heard("test/Cori"), gallery(method), Options()).notes == (MONO_NOTE,)
    assert not method.identify(heard("scene"), gallery(method), Options()).notes


def test_mean_subtraction_is_a_setting_and_other_settings_need_their_own_cohort():
    assert names(GtfIcaMethod(subtract_mean=True), clip("Cori"), talkers=1) == ["Cori"]
    with pytest.raises(dsp.TwovoxError, match="cohort"):
        GtfIcaMethod(settings=gtf_ica.LITERAL).enroll([heard("test/Cori")])


def test_mfcc_ignores_gain_and_its_deltas_are_slopes():
    mel = log_mel(heard("test/Cori").source)
    np.testing.assert_allclose(mfcc(mel + 9), mfcc(mel), atol=1e-3)
    ramp = mfcc(np.arange(9)[:, None] * np.linspace(0, 1, 64), deltas=True)
    np.testing.assert_allclose(ramp[4, 12:], ramp[5, :12] - ramp[4, :12], atol=1e-4)


def test_likelihoods_are_those_of_the_distribution_that_was_fitted():
    rng = np.random.default_rng(0)
    means, deviations = np.array([[-8.0, 30], [8, -30]]), np.array([1.0, 5.0])
    vectors = means[rng.integers(2, size=8000)] + deviations * rng.standard_normal((8000, 2))
    mixture = diagonal_gmm.fit(vectors, 2, 1e-6, vectors.std(axis=0))
    each = logsumexp(norm.logpdf(vectors[:, None], means, deviations).sum(axis=2), 1, b=0.5)
    starts = np.array([0, 100, 5000])
    found = diagonal_gmm.log_likelihoods(vectors, np.stack([mixture] * 200), starts)
    np.testing.assert_allclose(found[:, -1], np.add.reduceat(each, starts), rtol=0.01)


def test_a_mixture_of_one_frame_has_the_usual_shape():
    assert diagonal_gmm.fit(np.ones((1, 3)), 16, 0.1, np.ones(3)).shape == (16, 7)


@given(st.integers(0, 10_000))
def test_the_search_finds_the_best_pair_and_path(seed):
    likelihoods = 8 * np.random.default_rng(seed).standard_normal((5, 5))

    def score(path):
        changes = np.count_nonzero(np.diff(path))
        return likelihoods[range(5), path].sum() - search._CHANGE_COST * changes

    best = max(
        score(path) for pair in combinations(range(5), 2) for path in product(pair, repeat=5)
    )
    pair = np.array(search.best_set(likelihoods, 2, 0))
    assert score(pair[search.assign(likelihoods[:, pair])]) == pytest.approx(best)


def test_a_contour_keeps_its_talker_through_an_overlap():
    f0 = np.full((9, 2), np.nan)
    f0[:5, 0], f0[3:, 1] = 100, 200
    state = np.isfinite(f0).sum(axis=1) + 1
    frames = replace(heard("test/Cori").frames[:9], f0=f0, state=state)
    owners = pitch_assignment.assign_pitches(frames, {1: ((0.025, 0.1),), 2: ((0, 0.045),)})
    assert owners.T.tolist() == [[2] * 5 + [0] * 4, [0] * 3 + [1] * 6]
