import os
import stat

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from twovox.dsp import AudioError, read_audio
from twovox.dsp.realtime.take import TakeFile


@given(st.lists(arrays(np.float32, st.tuples(st.integers(1, 50), st.just(2))), min_size=1))
def test_an_open_take_always_reads_back_as_write_said(tmp_path_factory, blocks):
    take = TakeFile(tmp_path_factory.mktemp("take") / "take.wav", 48_000, 2)
    stored = np.concatenate([take.write(block) for block in blocks])
    np.testing.assert_array_equal(soundfile.read(take.path, always_2d=True)[0], stored)
    np.testing.assert_array_equal(read_audio(take.path).samples, stored)
    take.close()
    meant = np.nan_to_num(np.concatenate(blocks), posinf=0, neginf=0)
    np.testing.assert_allclose(stored, meant.clip(-1, 1), atol=2**-23)


def test_a_take_is_private_and_replaces_nothing(tmp_path):
    take = TakeFile(tmp_path / "take.wav", 16_000, 1)
    take.write(np.ones((10, 1)) / 2)
    take.close()
    assert os.name == "nt" or stat.S_IMODE(take.path.stat().st_mode) == 0o600
    with pytest.raises(AudioError, match="exists already"):
        TakeFile(take.path, 16_000, 1)
    assert soundfile.info(take.path).frames == 10


def test_a_take_grows_past_4_gib(tmp_path):
    take = TakeFile(tmp_path / "take.wav", 48_000, 2)
    take.write(np.zeros((10, 2)))
    assert take.path.read_bytes().startswith(b"RIFF")
    # Seeking leaves a hole in the file, which stands in for four hours of silence.
    hole = take._file.seek(2**32 // 6 + 1000)
    take.write(np.full((100, 2), 0.25))
    assert soundfile.info(take.path).format == "RF64"
    samples, _ = soundfile.read(take.path, start=hole)
    np.testing.assert_array_equal(samples, np.full((100, 2), 0.25))
    take.close()
    take.path.unlink()
