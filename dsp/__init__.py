"""Audio in and out, and all that is measured from it. Arrays in, arrays or frozen values out."""

from dsp.analysis import Analyzer, Recording, analyze
from dsp.assets import asset_path
from dsp.atomic import atomic
from dsp.audio import RATE, Audio, Progress, Source, no_progress
from dsp.cochleagram import COCHLEAGRAM_CENTRES
from dsp.conditioning import Conditioner, conditioned
from dsp.decoding import AudioFile, read_audio
from dsp.errors import AudioError, TwovoxError
from dsp.files import AUDIO_SUFFIXES, find_audio, write_audio
from dsp.frames import FRAME_RATE, Frames, Segment, State
from dsp.pitch.explain import Correlogram, correlogram_at
from dsp.pitch.settings import PitchSettings
from dsp.spectrum import MEL_CENTRES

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
    "write_audio",
]
