"""The file that a recording grows in."""

import os
from pathlib import Path

import numpy as np
import soundfile

from twovox.dsp.errors import AudioError

_FULL_SCALE = 2**23
# libsndfile commands for which soundfile has no public call.
_UPDATE_HEADER_AUTO = 0x1061
_RF64_AUTO_DOWNGRADE = 0x1210


class TakeFile:
    """A 24-bit WAV file that is whole after every block, and turns into RF64 past 4 GiB.

    Only its owner may read it. It never replaces a file that holds anything.
    """

    def __init__(self, path: Path, rate: int, channels: int) -> None:
        self.path = path
        if path.is_file() and path.stat().st_size:
            raise AudioError(f"{path} exists already. Choose another name, or remove it first.")
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        try:
            if path.is_file():
                path.unlink()
            descriptor = os.open(path, flags, 0o600)
            self._file = soundfile.SoundFile(
                descriptor, "w", rate, channels, "PCM_24", format="RF64"
            )
        except OSError as error:
            raise AudioError(f"Cannot record to {path}: {error.strerror}.") from error
        except soundfile.LibsndfileError as error:
            path.unlink()
            raise AudioError(f"Cannot record to {path}. Is the disk full?") from error
        for command in (_RF64_AUTO_DOWNGRADE, _UPDATE_HEADER_AUTO):
            soundfile._snd.sf_command(self._file._file, command, soundfile._ffi.NULL, 1)

    def write(self, block: np.ndarray) -> np.ndarray:
        """Append a block, and return it exactly as it will be read back."""
        bounded = np.nan_to_num(block, posinf=0, neginf=0).clip(-1, 1 - 1 / _FULL_SCALE)
        steps = np.rint(bounded * _FULL_SCALE)
        try:
            self._file.write(steps.astype(np.int32) << 8)
        except soundfile.LibsndfileError as error:
            raise AudioError(
                f"The disk that holds {self.path.parent} is full, or has been removed."
            ) from error
        return steps / _FULL_SCALE

    def close(self) -> None:
        """Finish the file, or remove it if nothing was recorded."""
        empty = self._file.frames == 0
        self._file.close()
        if empty:
            self.path.unlink()
