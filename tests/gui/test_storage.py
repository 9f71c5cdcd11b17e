from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twovox import dsp
from twovox.gui.state.storage import AudioStore, FrameStore, Pyramid

cuts = st.lists(st.integers(0, 20_000), max_size=6).map(sorted)
SAMPLES = np.random.default_rng(0).normal(size=(20_000, 2)).astype(np.float32)


def stored(cuts=(), samples=SAMPLES, rate=8000):
    store = AudioStore(rate, samples.shape[1])
    for block in np.split(samples, cuts):
        store.append(block)
    return store


@given(cuts, st.floats(-1, 3), st.floats(0, 3))
def test_a_store_returns_what_memory_would_however_it_was_filled(cuts, start, length):
    store, expected = stored(cuts), dsp.Audio(SAMPLES, 8000).between(start, start + length)
    np.testing.assert_array_equal(store.between(start, start + length).samples, expected.samples)
    streamed = np.concatenate([SAMPLES[:0], *store.source(start, start + length).blocks()])
    np.testing.assert_array_equal(streamed, expected.samples)


@given(cuts, st.integers(0, 15_000), st.integers(1, 5000), st.integers(1, 300))
def test_coarse_copies_hold_the_maximum_of_the_rows_they_cover(cuts, first, length, columns):
    pyramid = Pyramid(SAMPLES)
    for block in np.split(SAMPLES, cuts):
        pyramid.append(block)
    rows, start, step = pyramid.read(first, first + length, columns)
    assert start <= first and len(rows) >= min(columns, length) - 1
    expected = SAMPLES[start : start + len(rows) * step].reshape(-1, step, 2).max(axis=1)
    np.testing.assert_array_equal(rows, expected)


@pytest.mark.parametrize("width", [0.01, 0.5, 10, 100])
def test_a_single_click_shows_at_its_time_at_every_zoom(width):
    samples = np.zeros((800_000, 1), np.float32)
    samples[400_123] = -0.7
    time = 400_123 / 8000
    times, extremes = stored([12_345], samples).outline(time - width / 2, time + width / 2, 200)
    assert len(times) <= 4 * 200 + 3
    assert extremes[:, 0, 0].max() == pytest.approx(0.7)
    assert times[extremes[:, 0, 0].argmax()] == pytest.approx(time, abs=width / 200)


def test_damaged_samples_do_not_spoil_the_scale():
    samples = SAMPLES.clip(-0.5, 0.5)
    samples[[5, 900], 0] = np.nan, np.inf
    assert stored(samples=samples).peaks.tolist() == [0.5, 0.5]


def test_a_recording_too_large_for_the_disk_is_refused_before_it_is_read():
    with pytest.raises(dsp.AudioError, match="Make room"):
        AudioStore(192_000, 64).check_room(1e9)


@pytest.mark.parametrize("name", ["scene.flac", "test/John.flac"])
def test_frames_come_back_unchanged_and_earlier_reads_stay_as_they_were(demo, name):
    frames = dsp.analyze(dsp.AudioFile(demo / name, end=2))
    store = FrameStore(frames[:37])
    early = store.read()
    store.append(frames[37:])
    assert len(early) == 37
    for field in fields(frames):
        np.testing.assert_array_equal(
            getattr(store.read(), field.name), getattr(frames, field.name)
        )
