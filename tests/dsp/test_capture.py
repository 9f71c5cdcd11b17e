"""Recording, through real PortAudio."""

import time

import numpy as np
import pytest
import soundfile

from tests.virtual_sound import RATE, wait_until
from twovox.dsp import Audio, AudioError
from twovox.dsp.realtime.capture import Microphone, MicrophoneError, Replay
from twovox.dsp.realtime.devices import Device, choose_device, input_devices
from twovox.dsp.realtime.meter import CLIPPED, NO_SIGNAL, ONE_MICROPHONE, Meter
from twovox.dsp.realtime.recorder import GAPS, Recorder
from twovox.dsp.realtime.take import TakeFile

NOISE = np.random.default_rng(0).integers(-9000, 9000, (RATE // 2, 2)) / 2**15


def start_recording(path, channels=None, **options):
    microphone = Microphone(choose_device(input_devices()), channels)
    recorder = Recorder(microphone, TakeFile(path, microphone.rate, microphone.channels), **options)
    recorder.start()
    wait_until(lambda: recorder.meter.seconds or recorder.error)
    return recorder


def record_noise(sound, path, channels=None):
    recorder = start_recording(path, channels)
    sound.say(NOISE).wait()
    said = recorder.meter.seconds
    wait_until(lambda: recorder.meter.seconds > said + 0.3)
    return recorder


def sound_in(path):
    samples = soundfile.read(path, always_2d=True)[0]
    sounding = np.flatnonzero(samples.any(axis=1))
    return samples[sounding[0] : sounding[-1] + 1]


@pytest.mark.parametrize("channels", [[0, 1], [1, 0], [1]])
def test_chosen_channels_arrive_exact_and_in_step(sound, tmp_path, channels):
    recorder = record_noise(sound, tmp_path / "take.wav", channels)
    recorder.finish()
    assert recorder.error is None
    assert soundfile.info(tmp_path / "take.wav").samplerate == RATE
    np.testing.assert_array_equal(sound_in(tmp_path / "take.wav"), NOISE[:, channels])


@pytest.mark.parametrize(("fault", "words"), [("unplug", "unplugged"), ("stall", "stopped send")])
def test_a_failing_device_is_reported_and_the_take_kept(sound, tmp_path, fault, words):
    recorder = record_noise(sound, tmp_path / "take.wav")
    getattr(sound, fault)()
    recorder.join(20)
    assert isinstance(recorder.error, MicrophoneError)
    assert words in str(recorder.error)
    np.testing.assert_array_equal(sound_in(tmp_path / "take.wav"), NOISE)


def test_a_device_is_found_again_by_name_after_replugging(sound, tmp_path):
    device = choose_device(input_devices(), "virtual")
    sound.unplug()
    assert input_devices(rescan=True) == []
    sound.plug_in()
    renumbered = Device(device.name, 99, device.channels, device.rate, False)
    recorder = Recorder(Microphone(renumbered), seconds=0.1)
    recorder.start()
    recorder.join(20)
    assert (recorder.error, recorder.meter.seconds) == (None, 0.1)


def test_a_device_that_cannot_be_opened_leaves_no_file(sound, tmp_path):
    sound.unplug()
    recorder = start_recording(tmp_path / "take.wav")
    recorder.join()
    assert "No microphone" in str(recorder.error)
    assert not (tmp_path / "take.wav").exists()


def test_dropped_samples_are_reported(sound, tmp_path, monkeypatch):
    import sounddevice

    # PulseAudio buffers too much ever to overflow, so the flag is raised on its way in.
    on_block, overflow = Microphone._on_block, sounddevice.CallbackFlags()
    overflow.input_overflow = True
    monkeypatch.setattr(Microphone, "_on_block", lambda *given: on_block(*given[:-1], overflow))
    recorder = start_recording(tmp_path / "take.wav", seconds=0.1)
    recorder.join()
    assert recorder.warnings == [GAPS]


def test_choosing_a_device():
    names = ["USB", "USB pair", "Built-in", "Built-in (2)"]
    devices = [Device(name, n, 5, 48_000, n == 2) for n, name in enumerate(names)]
    assert [choose_device(devices, name).index for name in (None, "USB", "PAIR")] == [2, 0, 1]
    assert devices[0].pairs == [(0, 1), (2, 3), (4,)]
    with pytest.raises(AudioError, match=r'Several.*"Built-in", "Built-in \(2\)"'):
        choose_device(devices, "built")
    with pytest.raises(AudioError, match="No microphone is called"):
        choose_device(devices, "headset")
    with pytest.raises(AudioError, match="only channels 1 to 5"):
        Microphone(devices[0], [4, 5])


def test_a_replay_delivers_every_sample_and_never_early():
    began, blocks = time.monotonic(), []
    for block in Replay(Audio(NOISE[:9000], RATE)).blocks():
        blocks.append(block)
        assert sum(map(len, blocks)) / RATE <= time.monotonic() - began + 0.001
    np.testing.assert_array_equal(np.concatenate(blocks), NOISE[:9000])


@pytest.mark.parametrize(
    ("block", "warnings"),
    [
        (NOISE, []),
        (NOISE * 0, [NO_SIGNAL]),
        (NOISE[:, :1], [ONE_MICROPHONE]),
        (NOISE[:, [0, 0]], [ONE_MICROPHONE]),
        (NOISE * [0, 1], [ONE_MICROPHONE]),
        (NOISE * [1, 4], [CLIPPED]),
    ],
)
def test_the_meter_names_a_fault_within_a_second_and_a_half(block, warnings):
    meter = Meter(RATE, block.shape[1])
    for _ in range(3):
        meter.push(block)
    assert meter.warnings == warnings


def test_levels_fall_and_clipping_marks_clear():
    meter = Meter(100, 2)
    meter.push(np.array([[0.1, -1.0]]))
    np.testing.assert_allclose(meter.levels, [-20, 0])
    assert meter.clipping.tolist() == [False, True]
    meter.push(np.zeros((300, 2)))
    np.testing.assert_allclose(meter.levels, [-60, -60])
    assert not meter.clipping.any()
