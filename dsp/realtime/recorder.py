"""Draining a feed to the meter, the take and whoever else listens."""

import math
import threading
from collections.abc import Callable

import numpy as np

from twovox.dsp.errors import AudioError
from twovox.dsp.realtime.capture import Feed
from twovox.dsp.realtime.meter import Meter
from twovox.dsp.realtime.take import TakeFile

GAPS = "The device dropped some samples, so the recording has gaps. The computer may be too busy."


class Recorder(threading.Thread):
    """Does nothing slow, so that the take stays whole however far any analysis falls behind."""

    def __init__(
        self,
        feed: Feed,
        take: TakeFile | None = None,
        listener: Callable[[np.ndarray], None] | None = None,
        seconds: float = math.inf,
    ) -> None:
        """Once started, run until `stop`, ``seconds`` or a failure, and then close the take."""
        super().__init__(name="recorder", daemon=True)
        self.meter = Meter(feed.rate, feed.channels)
        self.error: AudioError | None = None
        """Why recording ended early."""
        self._feed, self._take, self._listener = feed, take, listener
        self._wanted = np.ceil(seconds * feed.rate)

    @property
    def warnings(self) -> list[str]:
        return self.meter.warnings + ([GAPS] if self._feed.gaps else [])

    def stop(self) -> None:
        """Ask it to end with what has arrived."""
        self._feed.stop()

    def finish(self) -> None:
        """Stop, and wait until the take is closed. Even a stalled device cannot hold this up."""
        self.stop()
        self.join()

    def run(self) -> None:
        try:
            self._drain()
        except AudioError as error:
            self.error = error
        except OSError as error:
            self.error = AudioError(f"The recording could not be stored: {error.strerror}.")
        finally:
            self._feed.stop()
            if self._take:
                self._take.close()

    def _drain(self) -> None:
        for block in self._feed.blocks():
            block = block[: int(min(len(block), self._wanted))]
            if self._take:
                block = self._take.write(block)
            if self._listener:
                self._listener(block)
            self.meter.push(block)
            self._wanted -= len(block)
            if not self._wanted:
                return
