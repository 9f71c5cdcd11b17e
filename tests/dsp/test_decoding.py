import struct

import numpy as np
import pytest
import soundfile

from tests.encoding import encode
from twovox import dsp

pytestmark = pytest.mark.filterwarnings("error")

RATE = 16_000
TIMES = np.arange(4 * RATE) / RATE
SWEEPS = np.round(8000 * np.sin(2 * np.pi * np.outer(TIMES * (1 + TIMES / 4), [200, 330]))) / 2**15


def written(path, samples=SWEEPS, rate=RATE, **settings):
    soundfile.write(path, samples, rate, **settings)
    return path


def read(path, **picks):
    file = dsp.AudioFile(path, **picks)
    return np.concatenate(list(file.blocks())), file


def patch(path, offset, data):
    content = bytearray(path.read_bytes())
    content[offset : offset + len(data)] = data
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("suffix", "subtype"),
    [
        *(("wav", subtype) for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *((suffix, "PCM_16") for suffix in ("wavex", "rf64", "w64", "aiff", "caf", "au", "nist")),
        ("flac", "PCM_24"),
    ],
)
def test_lossless_files_come_back_exactly(tmp_path, suffix, subtype):
    samples, file = read(written(tmp_path / f"a.{suffix}", subtype=subtype))
    assert samples.dtype == np.float32
    np.testing.assert_array_equal(samples, SWEEPS)
    assert (file.rate, file.channels, file.duration, file.notes) == (RATE, 2, 4.0, ())


@pytest.mark.parametrize(
    ("name", "codec", "settings"),
    [
        ("memo.m4a", "aac", {}),
        ("lossless.m4a", "alac", {}),
        ("film.mp4", "aac", {"video": True}),
        ("film.mkv", "flac", {"video": True}),
    ],
)
def test_phone_memos_and_films_open_in_step(tmp_path, name, codec, settings):
    samples, file = read(encode(tmp_path / name, SWEEPS, RATE, codec, **settings))
    assert len(SWEEPS) <= len(samples) < len(SWEEPS) + 0.1 * RATE
    assert np.std(samples[: len(SWEEPS)] - SWEEPS) < 0.1 * np.std(SWEEPS)
    assert file.notes == ()


@pytest.mark.parametrize("name", ["really an mp3.wav", "café: take %d #1.mp3"])
def test_mp3_opens_in_step_under_any_name(tmp_path, name):
    samples, file = read(written(tmp_path / name, format="MP3"))
    assert np.std(samples - SWEEPS) < 0.1 * np.std(SWEEPS)
    assert file.notes == ()


def test_a_title_in_a_legacy_encoding_is_no_obstacle(tmp_path):
    path = tmp_path / "a.wav"
    with soundfile.SoundFile(path, "w", RATE, 2) as sound:
        sound.title = "cafe"
        sound.write(SWEEPS)
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    np.testing.assert_array_equal(read(path)[0], SWEEPS)


@pytest.mark.parametrize("size", [0, 0xFFFF_FFFF, 0x7FFF_F000])
def test_wav_with_no_length_is_read_whole(tmp_path, size):
    path = written(tmp_path / "piped.wav")
    for offset in (4, 40):
        patch(path, offset, struct.pack("<I", size))
    samples, file = read(path)
    np.testing.assert_array_equal(samples, SWEEPS)
    assert file.notes == ()


def test_rf64_and_flac_with_no_length_are_read_whole(tmp_path):
    patch(written(tmp_path / "piped.rf64"), 20, bytes(24))
    patch(written(tmp_path / "piped.flac"), 22, bytes(4))
    for path in tmp_path.iterdir():
        samples, file = read(path)
        np.testing.assert_array_equal(samples, SWEEPS)
        assert file.notes == ()


def test_mp3_with_a_guessed_length_is_not_called_truncated(tmp_path):
    quiet_first = np.concatenate([0 * SWEEPS, np.random.default_rng(0).normal(0, 0.1, (RATE, 2))])
    path = written(tmp_path / "a.mp3", quiet_first, bitrate_mode="VARIABLE", compression_level=0.1)
    path.write_bytes(path.read_bytes().replace(b"Xing", b"none"))
    samples, file = read(path)
    assert file.duration > 6
    assert 5 <= len(samples) / RATE < 5.3
    assert file.notes == ()


@pytest.mark.parametrize("suffix", ["wav", "rf64", "w64", "aiff", "caf", "flac", "mp3"])
def test_a_truncated_file_gives_what_is_there_and_reports_the_tail(tmp_path, suffix):
    path = written(tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    samples, file = read(path)
    assert 2.5 < len(samples) / RATE < 3.3
    assert np.std(samples - SWEEPS[: len(samples)]) < 0.1 * np.std(SWEEPS)
    assert "truncated" in file.notes[0]
    assert read(path, end=2)[1].notes == ()


@pytest.mark.parametrize("suffix", ["flac", "m4a"])
def test_damage_in_the_middle_keeps_later_times(tmp_path, suffix):
    path = tmp_path / f"hole.{suffix}"
    written(path) if suffix == "flac" else encode(path, SWEEPS, RATE, "aac")
    patch(path, path.stat().st_size // 2, b"\xff" * 900)
    samples, file = read(path)
    last = slice(3 * RATE, 4 * RATE)
    assert np.std(samples[last] - SWEEPS[last]) < 0.1 * np.std(SWEEPS)
    assert "a gap at" in file.notes[0]


def test_joined_files_may_change_rate_and_channels(tmp_path):
    parts = [
        encode(tmp_path / "a.mp3", SWEEPS, RATE, "mp3", write_xing="0", id3v2_version="0"),
        encode(tmp_path / "b.mp3", SWEEPS[:, :1], 32_000, "mp3", write_xing="0", id3v2_version="0"),
    ]
    (tmp_path / "both.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples, file = read(tmp_path / "both.mp3")
    assert len(samples) / file.rate == pytest.approx(6, abs=0.3)


@pytest.mark.parametrize("suffix", ["wav", "flac"])
@pytest.mark.parametrize(("start", "end"), [(0.5, 0.75), (1.2345, None), (2.9, 99), (0, 1)])
def test_a_stretch_and_a_channel_are_exact(tmp_path, suffix, start, end):
    audio = dsp.read_audio(written(tmp_path / f"a.{suffix}"), start=start, end=end, channels=[1])
    np.testing.assert_array_equal(
        audio.samples, SWEEPS[round(start * RATE) : end and round(end * RATE), 1:]
    )
    assert audio.start == start


def test_64_channels_are_read_and_65_are_refused(tmp_path):
    wide = np.tile(SWEEPS[:1000], 33)
    np.testing.assert_array_equal(read(written(tmp_path / "a.wav", wide[:, :64]))[0], wide[:, :64])
    with pytest.raises(dsp.AudioError, match=r"65 channels.*64"):
        dsp.AudioFile(written(tmp_path / "b.wav", wide[:, :65]))


def test_too_long_a_file_is_refused_on_opening_but_a_stretch_of_it_is_not(tmp_path):
    path = written(tmp_path / "days.flac")
    patch(path, 22, struct.pack(">I", 13 * 3600 * RATE))
    with pytest.raises(dsp.AudioError, match="12 hours"):
        dsp.AudioFile(path)
    assert dsp.read_audio(path, end=1).duration == 1


@pytest.mark.parametrize(
    ("picks", "cause"),
    [
        ({"start": 5}, "no audio in the stretch"),
        ({"start": 2, "end": 1}, "end must come after"),
        ({"start": float("nan")}, "end must come after"),
        ({"channels": [2]}, "has 2 channels"),
    ],
)
def test_bad_picks_name_the_cause(tmp_path, picks, cause):
    with pytest.raises(dsp.AudioError, match=cause):
        dsp.read_audio(written(tmp_path / "a.wav"), **picks)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.write_text("Minutes of the meeting\n" * 50), "not audio"),
        (lambda path: written(path, np.zeros((0, 1))), "no samples"),
        (lambda path: written(path, rate=1000), "1000 Hz"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, make, cause):
    make(tmp_path / "bad.wav")
    with pytest.raises(dsp.AudioError, match=rf"bad\.wav.*{cause}"):
        dsp.read_audio(tmp_path / "bad.wav")


def test_a_playlist_does_not_lead_to_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "private.wav")
    (tmp_path / "list.ffconcat").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(dsp.AudioError):
        dsp.read_audio("list.ffconcat")
    with pytest.raises(dsp.AudioError, match="does not exist"):
        dsp.read_audio("concat:private.wav")


def test_progress_rises_and_can_cancel(tmp_path):
    file, shares = dsp.AudioFile(written(tmp_path / "a.wav")), []
    list(file.blocks(shares.append))
    assert shares == [0.25, 0.5, 0.75, 1.0]
    with pytest.raises(ZeroDivisionError):
        list(file.blocks(lambda share: 1 / 0))
