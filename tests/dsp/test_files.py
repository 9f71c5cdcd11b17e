import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twovox import dsp
from twovox.dsp import spans


def test_folders_are_searched_at_any_depth_for_audio_only(tmp_path):
    for name in ("b.WAV", "a/deep/c.m4a", "a/notes.txt", "._b.WAV", ".trash/d.wav", "none/x.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    named = [tmp_path / name for name in ("b.WAV", "a/notes.txt", "none", "missing.wav")]
    assert dsp.find_audio([tmp_path, *named]) == [tmp_path / "a/deep/c.m4a", *named]


def test_one_path_is_not_taken_for_a_list_of_letters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [path.name for path in dsp.find_audio("talk")] == ["talk"]


@pytest.mark.parametrize("name", ["a.wav", "a.FLAC"])
def test_written_audio_reads_back_and_overloads_clip(tmp_path, name):
    samples = np.array([[0.25, -0.5], [1.5, -1.5], [np.nan, 2**-23]] * 100, np.float32)
    dsp.write_audio(tmp_path / name, dsp.Audio(samples, 44_100))
    back = dsp.read_audio(tmp_path / name)
    assert back.rate == 44_100
    np.testing.assert_allclose(back.samples[:3], [[0.25, -0.5], [1, -1], [0, 2**-23]], rtol=1e-6)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(dsp.TwovoxError, match="No space left"), dsp.atomic(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="Needs permission bits")
def test_a_private_file_stays_private_when_it_is_written_again(tmp_path):
    (path := tmp_path / "names.csv").touch(0o600)
    with dsp.atomic(path) as draft:
        draft.write_text("Ann")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("Ann", 0o600)


@pytest.mark.skipif(os.name != "posix", reason="Needs a named pipe")
def test_a_pipe_or_a_folder_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    for name in ("pipe", "."):
        with pytest.raises(dsp.TwovoxError, match="not an ordinary file"), dsp.atomic(name):
            pass
    assert [path.is_fifo() for path in tmp_path.iterdir()] == [True]


@pytest.mark.parametrize("dtype", [np.int16, np.int32])
def test_an_array_of_integers_is_read_at_its_full_scale(dtype):
    tone = np.sin(2 * np.pi * 200 * np.arange(dsp.RATE) / dsp.RATE) / 2
    whole = dsp.Audio((tone * np.iinfo(dtype).max).astype(dtype))
    np.testing.assert_allclose(next(whole.blocks())[:, 0], tone, atol=1e-4)


def test_an_array_with_channels_first_is_refused():
    with pytest.raises(dsp.AudioError, match="transpose"):
        dsp.Audio(np.zeros((2, dsp.RATE)))


some_spans = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


def cells(stretches):
    return {cell for start, end in stretches for cell in range(int(start), int(end))}


@given(some_spans, some_spans)
def test_spans_behave_like_sets(first, second):
    for result, expected in (
        (spans.union(first + second), cells(first) | cells(second)),
        (spans.without(first, second), cells(first) - cells(second)),
        (spans.within(first, second), cells(first) & cells(second)),
    ):
        assert cells(result) == expected
        assert (np.diff(np.ravel(result)) > 0).all()
        assert set(np.flatnonzero(spans.covers(result, np.arange(31)))) == expected


def test_excerpts_join_their_spans_and_fade_the_cuts():
    ramp = dsp.Audio(np.arange(5000, dtype=np.float32), 2000, start=10.0)
    joined = np.concatenate(list(spans.Excerpts(ramp, ((10.9, 11.1), (12.0, 12.1))).blocks()))[:, 0]
    assert len(joined) == 600
    np.testing.assert_array_equal(joined[4:396], np.arange(1804, 2196))
    np.testing.assert_array_equal(joined[404:596], np.arange(4004, 4196))
    assert joined[400] == 4000 / 4
