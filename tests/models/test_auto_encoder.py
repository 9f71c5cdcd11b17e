"""The voiceprint encoder's arithmetic, against slow, obvious versions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twovox.models.methods.auto import encoder
from twovox.models.methods.auto.background import shipped
from twovox.models.methods.auto.band import WIDE
from twovox.models.methods.auto.voiceprints import frame_vectors


@pytest.mark.parametrize("layer", encoder.SPECTRAL + encoder.TEMPORAL)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (5, 8), (2, 7)])
def test_a_convolution_sums_each_neighbourhood(layer, rows, columns):
    rng = np.random.default_rng(0)
    grid = rng.normal(size=(rows, columns, 3))
    kernel = rng.normal(size=(layer.rows, layer.columns, 3, 2))
    slow = np.zeros((rows, columns, 2))
    for row, column, i, j in product(*map(range, (rows, columns, layer.rows, layer.columns))):
        y, x = row + i - layer.rows // 2, column + (j - layer.columns // 2) * layer.gap
        if 0 <= y < rows and 0 <= x < columns:
            slow[row, column] += grid[y, x] @ kernel[i, j]
    got = encoder.Arithmetic().convolve(grid, kernel.reshape(-1, 2), layer)
    np.testing.assert_allclose(got, slow[:, :: layer.stride], atol=1e-9)


def test_a_step_is_centred_on_its_three_frames():
    power = np.ones((30, 64), "f4")
    power[13] = 2
    spectra, _ = encoder.inputs(power)
    assert np.unravel_index(spectra[4].argmax(), spectra[4].shape)[1] == encoder.SPAN // 2


@given(st.integers(1, 40), st.floats(-12, 6))
def test_every_frame_gets_a_vector_that_gain_does_not_change(frames, log_gain):
    power = np.random.default_rng(frames).lognormal(0, 2, (frames, 64)).astype("f4")
    plain, scaled = (frame_vectors(power * gain, WIDE, shipped()) for gain in (1, 10**log_gain))
    assert plain.shape == (frames, encoder.SIZE) and plain.any()
    np.testing.assert_allclose(scaled, plain, atol=1e-3 * np.abs(plain).max())
