"""Audio in and out, and all that is measured from it. Arrays in, arrays or frozen values out."""

from twovox.dsp.analysis import Analyzer, Recording, analyze
from twovox.dsp.assets import asset_path
from twovox.dsp.audio import RATE, Audio, Progress, Source, no_progress, stage
from twovox.dsp.errors import AudioError, TwovoxError
from twovox.dsp.features.cochleagram import COCHLEAGRAM_CENTRES
from twovox.dsp.features.spectrum import MEL_CENTRES
from twovox.dsp.frames import FRAME_RATE, Frames, Segment, State
from twovox.dsp.io.atomic import atomic
from twovox.dsp.io.decoding import AudioFile, read_audio
from twovox.dsp.io.files import AUDIO_SUFFIXES, find_audio, write_audio
from twovox.dsp.pitch.explain import Correlogram, correlogram_at
from twovox.dsp.pitch.settings import PitchSettings
from twovox.dsp.streaming.conditioning import Conditioner, conditioned

__all__ = [
    "AUDIO_SUFFIXES",
    "COCHLEAGRAM_CENTRES",
    "FRAME_RATE",
    "MEL_CENTRES",
    "RATE",
    "Analyzer",
    "Audio",
    "AudioError",
    "AudioFile",
    "Conditioner",
    "Correlogram",
    "Frames",
    "PitchSettings",
    "Progress",
    "Recording",
    "Segment",
    "Source",
    "State",
    "TwovoxError",
    "analyze",
    "asset_path",
    "atomic",
    "conditioned",
    "correlogram_at",
    "find_audio",
    "no_progress",
    "read_audio",
    "stage",
    "write_audio",
]
