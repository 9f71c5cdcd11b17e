"""A take's audio as the library keeps it: a FLAC or float WAV file, and a digest of its samples."""

import hashlib
import io

import numpy as np
import soundfile

from twovox.dsp import Audio, AudioError, Source

MAX_TAKE_MINUTES = 30
MAX_TAKE_SAMPLES = 200_000_000
"""Over all channels. As floats they must fit SQLite's largest value, 1 GB."""

_FLAC_CHANNELS = 8


class TooLong(AudioError):
    """A take past the limits."""


def gather(source: Source) -> Audio:
    """Read a take into memory, with zeros for any samples that are not finite."""
    limit = min(MAX_TAKE_MINUTES * 60, MAX_TAKE_SAMPLES / source.rate / source.channels)
    too_long = TooLong(
        f"At this rate and number of channels, a take may last at most {limit / 60:.3g} minutes. "
        "Choose a stretch of it: a minute of speech is plenty."
    )
    if (getattr(source, "duration", None) or 0) > limit:
        raise too_long
    blocks, length = [np.zeros((0, source.channels), np.float32)], 0
    for block in source.blocks():
        blocks.append(np.where(np.isfinite(block), block, np.float32(0)))
        length += len(block)
        if length > limit * source.rate:
            raise too_long
    return Audio(np.concatenate(blocks), source.rate)


def digest(audio: Audio) -> bytes:
    """Identify audio by its rate and samples, whatever file it came from."""
    hashed = hashlib.sha256(f"{audio.rate} {audio.channels}".encode())
    for block in audio.blocks():
        hashed.update((block + np.float32(0)).astype("<f4").tobytes())  # Adding 0 turns -0 into 0.
    return hashed.digest()


def encode(audio: Audio) -> bytes:
    """Return FLAC if that holds every sample exactly, and 32-bit float WAV if not."""
    samples = np.asarray(audio.samples, np.float32)
    whole = np.rint(samples.clip(-1, 1 - 2**-23) * 2**23).astype(np.int32)
    flac_allows = audio.channels <= _FLAC_CHANNELS and (audio.rate < 2**16 or audio.rate % 10 == 0)
    file = io.BytesIO()
    if flac_allows and np.array_equal(whole.astype(np.float32) / 2**23, samples):
        soundfile.write(file, whole << 8, audio.rate, "PCM_24", format="FLAC")
    else:
        soundfile.write(file, samples, audio.rate, "FLOAT", format="WAV")
    return file.getvalue()


def decode(file: bytes, expected_digest: bytes) -> Audio | None:
    """Return the audio, or None if it is not what was stored."""
    try:
        audio = Audio(*soundfile.read(io.BytesIO(file), dtype="float32", always_2d=True))
    except (soundfile.LibsndfileError, ValueError, MemoryError):
        return None
    return audio if digest(audio) == expected_digest else None
