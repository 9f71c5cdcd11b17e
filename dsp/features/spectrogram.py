"""Short-time spectra for looking at, one for each column of a picture."""

import numpy as np

from twovox.dsp.audio import Sound

HIGHEST_HZ = 5000.0
_WIDEST_BIN_HZ = 40.0
_BATCH = 64


def spectrogram(sound: Sound, times: np.ndarray, window: float) -> tuple[np.ndarray, np.ndarray]:
    """Return dB relative to full scale, shaped (times, bins), and each bin's frequency in Hz.

    As in Praat, the window is a Gaussian of twice the effective length ``window`` (seconds), the
    channels' powers are averaged, and the spectrum is tilted up by 6 dB an octave about 1 kHz.
    """
    taper = np.exp(-3 * np.linspace(-1, 1, round(2 * window * sound.rate)) ** 2, dtype=np.float32)
    size = 1 << int(np.ceil(np.log2(max(len(taper), sound.rate / _WIDEST_BIN_HZ))))
    hertz = np.fft.rfftfreq(size, 1 / sound.rate)
    hertz = hertz[hertz <= HIGHEST_HZ]
    power = np.zeros((len(times), len(hertz)), np.float32)
    for first in range(0, len(times), _BATCH):
        pieces = np.stack([_piece(sound, time, len(taper)) for time in times[first:][:_BATCH]])
        pieces = np.nan_to_num(pieces, posinf=0, neginf=0)
        spectra = np.fft.rfft((pieces - pieces.mean(axis=2, keepdims=True)) * taper, size)
        power[first : first + _BATCH] = np.mean(np.abs(spectra[..., : len(hertz)]) ** 2, axis=1)
    tilt = (np.maximum(hertz, 50) / 1000) ** 2
    return 10 * np.log10(2 * power * tilt / taper.sum() ** 2 + 1e-14), hertz


def _piece(sound: Sound, time: float, length: int) -> np.ndarray:
    """Return (channels, length) samples centred on a time, with silence beyond the ends."""
    start = time - length / sound.rate / 2
    found = sound.between(start, start + length / sound.rate)
    skipped = max(round((found.start - start) * sound.rate), 0)
    samples = found.samples[: max(length - skipped, 0)]
    piece = np.zeros((found.channels, length), np.float32)
    piece[:, skipped : skipped + len(samples)] = samples.T
    return piece
