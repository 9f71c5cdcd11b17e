"""What the user may choose about pitch tracking."""

from dataclasses import dataclass

from twovox.dsp.errors import TwovoxError

TRACKERS = ("auto", "paper")
LOWEST_HZ, HIGHEST_HZ = 50.0, 800.0


@dataclass(frozen=True)
class PitchSettings:
    """The tracker, and the range of pitches in Hz. ``paper`` sees only 80 to 500 Hz of it."""

    tracker: str = "auto"
    floor: float = 60.0
    ceiling: float = 500.0

    def __post_init__(self) -> None:
        if self.tracker not in TRACKERS:
            raise TwovoxError(f"There is no tracker {self.tracker!r}. Choose auto or paper.")
        if not LOWEST_HZ <= self.floor < self.ceiling <= HIGHEST_HZ:
            raise TwovoxError(
                f"The pitch range {self.floor:g} to {self.ceiling:g} Hz cannot be tracked. Keep the"
                f" floor below the ceiling, and both from {LOWEST_HZ:g} to {HIGHEST_HZ:g} Hz."
            )
