"""Zhang and Abdulla's two-microphone cross-correlation GTF-ICA feature.

`CepstrumStream` turns audio into one cepstrum per band and frame, `unmix` learns each frame's
ICA matrix from those, and `summarize` sums its central diagonals into the feature vector.
"""

from twovox.dsp.gtf_ica.cepstra import BANDS, CENTRES, Cepstra, CepstrumStream
from twovox.dsp.gtf_ica.extraction import (
    CONTEXT,
    Features,
    diagonal_sums,
    features,
    matrices,
    matrix_at,
    mean_matrix,
    similarity,
    stretch_matrix,
    summarize,
)
from twovox.dsp.gtf_ica.ica import unmix
from twovox.dsp.gtf_ica.settings import CONVERGED, LITERAL, RECIPE, Settings

__all__ = [
    "BANDS",
    "CENTRES",
    "CONTEXT",
    "CONVERGED",
    "LITERAL",
    "RECIPE",
    "Cepstra",
    "CepstrumStream",
    "Features",
    "Settings",
    "diagonal_sums",
    "features",
    "matrices",
    "matrix_at",
    "mean_matrix",
    "similarity",
    "stretch_matrix",
    "summarize",
    "unmix",
]
