"""The default method, on the demo's three voices."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from twovox import dsp, models
from twovox.dsp import RATE, Audio, Recording, scenes
from twovox.dsp.frames import runs
from twovox.models.methods.auto import AutoMethod, link_voiceprints, method, passages
from twovox.models.methods.auto.band import WIDE
from twovox.models.methods.auto.direction import ONE_SEAT, Directions, unshaded_power
from twovox.models.methods.protocol import Gallery
from twovox.models.results import Options

NAMES = ["Cori", "John", "LJSpeech"]
AUTO = AutoMethod()


@cache
def clip(name):
    samples = dsp.read_audio(dsp.asset_path(f"demo/{name}.flac")).samples
    return samples[:, 0] if samples.shape[1] == 1 else samples


@cache
def model(name, rate=RATE):
    takes = [soxr.resample(clip(f"enroll/{name}/{take}"), RATE, rate) for take in (1, 2)]
    return AUTO.enroll([Recording(Audio(take, rate)) for take in takes])


def identify(samples, enrolled=NAMES, **options):
    gallery = Gallery.of({name: model(name) for name in enrolled})
    return AUTO.identify(Recording(Audio(samples)), gallery, Options(**options))


def names(result):
    return [talker.name for talker in result.talkers]


def conversation(order, take=3):
    """Readers in turn, none with enrolled audio; returns the samples and each turn's middle."""
    turns = [
        clip(f"test/{name}" if name not in order[:index] else f"enroll/{name}/{take}")
        for index, name in enumerate(order)
    ]
    ends = np.cumsum([len(turn) for turn in turns]) / RATE
    return np.concatenate(turns), ends - [len(turn) / RATE / 2 for turn in turns]


def speaking_near(result, time):
    return [t.id for t in result.talkers if any(a - 0.3 < time < b + 0.3 for a, b in t.segments)]


@pytest.mark.parametrize("name", NAMES)
def test_one_talker_is_named_and_tops_the_ranking(name):
    result = identify(clip(f"test/{name}"))
    assert names(result) == [name]
    assert result.talkers[0].confidence > 0.9
    assert result.ranking[0].name == name
    assert result.ranking[0].score > 0 > result.ranking[1].score


@pytest.mark.parametrize("name", NAMES)
def test_a_stranger_is_unknown_unless_a_closed_set_is_promised(name):
    others = [other for other in NAMES if other != name]
    assert names(identify(clip(f"test/{name}"), others)) == [None]
    assert set(names(identify(clip(f"test/{name}"), others, closed_set=True))) <= set(others)


@pytest.mark.parametrize("pair", [("Cori", "John"), ("John", "LJSpeech"), ("LJSpeech", "Cori")])
def test_both_of_two_overlapping_talkers_are_named(pair):
    mixture = scenes.mix(*(clip(f"test/{name}")[: 4 * RATE] for name in pair), 3)
    assert set(names(identify(mixture))) == set(pair)


@pytest.mark.parametrize("pair", [("Cori", "LJSpeech"), ("John", "Cori"), ("LJSpeech", "John")])
def test_a_talker_far_below_another_is_named_in_a_closed_set(pair):
    mixture = scenes.mix(*(clip(f"test/{name}")[: 4 * RATE] for name in pair), 15)
    assert set(names(identify(mixture, talkers=2, closed_set=True))) == set(pair)


def test_a_stranger_who_overlaps_a_known_talker_stays_unknown():
    mixture = scenes.mix(*(clip(f"test/{name}")[: 4 * RATE] for name in ("John", "Cori")), 0)
    assert set(names(identify(mixture, ["John", "LJSpeech"]))) == {"John", None}


def test_each_pitch_goes_to_the_talker_whose_it_is():
    recording = Recording(Audio(scenes.mix(clip("test/John"), clip("test/LJSpeech"), 0)))
    result = identify(recording.source.samples)
    f0 = recording.frames.f0
    owner = {talker.name: result.owners == talker.id for talker in result.talkers}
    assert np.mean(f0[owner["John"]] < 160) > 0.9
    assert np.mean(f0[owner["LJSpeech"]] > 160) > 0.9
    assert not result.owners[np.isnan(f0)].any()


@pytest.mark.parametrize("kind", ["pink", "factory"])
def test_a_talker_in_loud_noise_is_ranked_first(kind):
    for name in NAMES:
        speech = clip(f"test/{name}")
        noisy = scenes.mix(speech, scenes.synthetic_noise(kind, len(speech) / RATE, seed=9), 0)
        assert names(identify(noisy, talkers=1, closed_set=True)) == [name]


@pytest.mark.parametrize("kind", ["pink", "factory"])
def test_a_talker_in_loud_noise_is_named_with_confidence(kind):
    for name in ("Cori", "John"):
        speech = clip(f"test/{name}")
        noisy = scenes.mix(speech, scenes.synthetic_noise(kind, len(speech) / RATE, seed=9), 3)
        (talker,) = identify(noisy).talkers
        assert talker.name == name and talker.confidence > 0.7


@pytest.mark.parametrize(("enrolled", "take"), [(NAMES, 3), (["John"], 3), ([], 1)])
def test_turns_go_to_the_same_talker_each_time(enrolled, take):
    order = [*NAMES, *NAMES]
    samples, middles = conversation(order, take)
    result = identify(samples, enrolled)
    assert names(result) == [name if name in enrolled else None for name in NAMES]
    assert [speaking_near(result, time) for time in middles] == [[1], [2], [3]] * 2


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_given_number_of_talkers_is_kept(count):
    assert len(identify(conversation(NAMES)[0], talkers=count).talkers) == count


def test_times_are_those_of_the_whole_recording():
    recording = Recording(Audio(clip("test/Cori"), start=100.0))
    (talker,) = AUTO.identify(recording, Gallery.of({}), Options()).talkers
    assert 100 <= talker.segments[0][0] < talker.segments[-1][1] < 106


def test_a_telephone_take_is_compared_in_its_band_and_costs_others_nothing():
    gallery = Gallery.of({"John": model("John", 8000), "Cori": model("Cori")})
    john, cori = (
        AUTO.identify(Recording(Audio(clip(f"test/{name}"))), gallery, Options())
        for name in ("John", "Cori")
    )
    assert names(john) == ["John"] and "telephone" in john.notes[0]
    assert names(cori) == ["Cori"] and not cori.notes


@pytest.mark.parametrize(("azimuths", "apart"), [((-50, 40), True), ((30, 30), False)])
def test_two_seats_are_told_apart_and_one_is_not(azimuths, apart):
    sources = [
        scenes.convolve(clip(f"test/{name}")[: 4 * RATE], scenes.simulated_response(azimuth, 0.3))
        for name, azimuth in zip(("Cori", "LJSpeech"), azimuths, strict=True)
    ]
    frames = dsp.analyze(Audio(scenes.overlay(sources)))
    passage = passages.Passage(frames, frames.speech, np.exp(frames.mel, dtype="f4"), None)
    directions = Directions.of(passage, np.zeros(64))
    assert (directions.spread > 1.2 * ONE_SEAT) == apart
    if apart:
        shares = directions.shares()
        first, second = (dsp.analyze(Audio(source)).mel.astype("f4") for source in sources)
        assert abs(np.corrcoef(shares.ravel(), np.tanh(first - second).ravel())[0, 1]) > 0.6


def seated(samples, azimuth):
    return scenes.convolve(samples, scenes.simulated_response(azimuth, 0.3))


@pytest.mark.parametrize(("azimuth", "talkers"), [(-60, 1), (60, 2)])
def test_seats_part_strangers_who_sound_alike(azimuth, talkers):
    turns = [seated(clip("test/Cori"), -60), seated(clip("enroll/Cori/3"), azimuth)]
    assert names(identify(np.concatenate(turns), [])) == [None] * talkers


def test_a_known_talker_keeps_one_name_after_changing_seats():
    turns = [seated(clip("test/Cori"), -60), seated(clip("enroll/Cori/3"), 60)]
    assert names(identify(np.concatenate(turns))) == ["Cori"]


def test_two_overlapping_strangers_in_a_room_stay_two():
    sources = [seated(clip(f"test/{n}")[: 4 * RATE], a) for n, a in (("Cori", -45), ("John", 45))]
    assert names(identify(scenes.overlay(sources), [])) == [None, None]


def test_what_one_ear_gains_and_the_other_loses_leaves_the_unshaded_power():
    speech = clip("test/Cori")
    pairs = np.c_[speech, 0.99 * speech], np.c_[2 * speech, speech / 2]
    front, side = (SimpleNamespace(frames=dsp.analyze(Audio(pair))) for pair in pairs)
    ratios = unshaded_power(side) / unshaded_power(front)
    assert np.median(ratios) == pytest.approx(1, abs=0.06)


def test_doubled_mono_is_heard_as_mono():
    mixture = scenes.mix(*(clip(f"test/{name}")[: 4 * RATE] for name in ("John", "Cori")), 0)
    mono, doubled = identify(mixture), identify(np.c_[mixture, mixture])
    assert [t.segments for t in mono.talkers] == [t.segments for t in doubled.talkers]


@pytest.mark.parametrize(("snr", "kept"), [(40, 1), (5, 2)])
def test_a_sound_with_no_sure_pitch_is_left_out_unless_noise_explains_that(snr, kept):
    pause = np.zeros(2 * RATE, "f4")
    speech = np.concatenate([clip("test/John")[: 3 * RATE], pause, clip("test/Cori")[: 3 * RATE]])
    frames = dsp.analyze(Audio(scenes.mix(speech, scenes.synthetic_noise("pink", 8), snr)))
    assert len(passages.cut(frames)) == 2
    frames.confidence[400:] *= 0.9
    assert len(passages.cut(frames)) == kept


@pytest.mark.parametrize(("frames", "odds", "name"), [(40, 2, None), (40, 6, 0), (200, 2, 0)])
def test_a_scrap_of_speech_needs_more_confidence_for_a_name(frames, odds, name):
    namer = AUTO.namer(Gallery.of({"Cori": model("Cori")}), WIDE)
    namer.ratios = lambda voice: np.array([odds], float)
    (named,) = method._name([SimpleNamespace(frames=frames)], namer, Options())
    assert named.speaker == name


def test_passages_are_short_and_hold_all_the_speech():
    frames = dsp.analyze(Audio(conversation([*NAMES, *NAMES])[0]))
    covered = np.zeros(len(frames), int)
    for rows in passages.cut(frames):
        covered[rows] += 1
        assert rows.stop - rows.start <= 420
    assert covered.max() == 1 and covered[frames.speech].mean() > 0.99
    assert len(runs(covered)) < len(passages.cut(frames))


def test_strangers_link_across_recordings_but_never_within_one():
    sittings = [("Cori", "12"), ("John", "12"), ("Cori", "3"), ("John", "3"), ("Cori", "3")]
    recordings = [
        np.concatenate([clip(f"enroll/{name}/{take}") for take in takes])
        for name, takes in sittings
    ]
    talkers = [identify(samples, [], talkers=1).talkers[0] for samples in recordings]
    prints, seconds = (
        np.array([t.embedding for t in talkers]),
        np.array([t.seconds for t in talkers]),
    )
    cori, john, cori_again, john_again, twin = link_voiceprints(
        prints, seconds, np.array([0, 1, 2, 3, 2])
    )
    assert cori in (cori_again, twin) and john == john_again != cori and cori_again != twin


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=30), st.sampled_from([1, 3, 15]))
def test_smoothing_is_a_running_mean(values, width):
    slow = np.convolve(np.pad(values, width // 2, mode="edge"), np.ones(width) / width, "valid")
    np.testing.assert_allclose(passages.smooth(np.array(values), width), slow, atol=1e-3)


def test_a_few_doubtful_pitches_are_not_speech():
    audio = Audio(clip("test/John"))
    frames = dsp.analyze(audio)
    assert models.identify(Recording(audio, frames=frames)).talkers
    doubtful = replace(frames, confidence=frames.confidence * 0.7)
    assert not models.identify(Recording(audio, frames=doubtful)).talkers
