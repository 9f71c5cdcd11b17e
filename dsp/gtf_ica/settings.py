"""The choices that the paper leaves open, and the two readings of it that twovox compares."""

from dataclasses import dataclass

from twovox.dsp.errors import TwovoxError

CONVERGED = 200
"""A number of steps that means "until convergence". It is scikit-learn's limit too."""


@dataclass(frozen=True)
class Settings:
    """By default the regularised recipe, whose log floor, ridge and DCT are not in the paper."""

    steps: int = 1
    """Most FastICA steps from the identity. With 0 the matrix only whitens."""
    diagonals: int = 5
    """How many central diagonals of the matrix are summed."""
    level: float = 0.015
    """The RMS to which speech is scaled, which sets how much the A-law compresses it."""
    log_floor: float = 0.01
    """Cross-spectral power well below this leaves the cepstrum unchanged."""
    ridge: float = 0.01
    """Added to each eigenvalue before whitening, so that weak components stay weak."""
    dct: bool = True
    """Whether to decorrelate the diagonal sums, which suits diagonal Gaussians."""
    quiet_share: float = 0.3
    """The share of frames that is dropped as too quiet."""

    def __post_init__(self) -> None:
        if self.diagonals < 1 or self.diagonals % 2 == 0:
            raise TwovoxError("The number of diagonals must be odd and positive, such as 5.")
        if self.steps < 0 or self.ridge < 0 or min(self.level, self.log_floor) <= 0:
            raise TwovoxError(
                "Steps and ridge cannot be negative, and the level and log floor must be above 0."
            )
        if not 0 <= self.quiet_share < 1:
            raise TwovoxError("The share of quiet frames must be at least 0 and below 1.")


RECIPE = Settings()
LITERAL = Settings(level=0.05, log_floor=1e-9, ridge=0.0, dct=False)
