import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mirlink
import reference
from mirlink.solver import Thresholder
from problems import with_spectrum

SIZE = 300
SPECTRA = {
    "falling fast": 50 * 0.5 ** np.arange(SIZE),
    "power law": 50 / np.arange(1, SIZE + 1),
    "low rank": np.array([9, 7, 3, 2, 0.5]),
    "ties": np.repeat([4, 2, 1, 0.05], [3, 50, 5, 100]),
    "wide plateau": np.r_[np.linspace(9, 8, 70), np.linspace(0.01, 0, 200)],
    "one just above a crowd": np.r_[30, 1.02, np.linspace(0.97, 0.9, SIZE - 2)],
    "all below": np.linspace(0.2, 0, SIZE),
    "all above": np.linspace(3, 2, SIZE),
}


def shaped(values, shape):
    if shape == "symmetric":
        return with_spectrum(values * (-1.0) ** np.arange(len(values)), SIZE)
    return with_spectrum(values, *shape)


@pytest.mark.parametrize("shape", ["symmetric", (SIZE, SIZE), (SIZE, 420), (420, SIZE)], ids=str)
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_against_a_full_svd(spectrum, shape):
    matrix = shaped(SPECTRA[spectrum], shape)
    expected = reference.svt(matrix, 1)
    for solver in ("exact", "fast"):
        assert_allclose(mirlink.svt(matrix, 1, solver=solver), expected, rtol=0, atol=1e-10)
    for tolerance in (1e-4, 1e-7):
        error = np.linalg.norm(mirlink.svt(matrix, 1, tolerance=tolerance) - expected)
        assert error <= tolerance * np.linalg.norm(matrix)


@pytest.mark.parametrize("solver", ["exact", "fast"])
@pytest.mark.parametrize("shape", ["symmetric", (SIZE, 310)], ids=str)
@pytest.mark.parametrize(
    "thresholds",
    [
        np.r_[0, 0, np.linspace(0.5, 2, SIZE - 2)],
        np.r_[0, 1, 1, np.full(SIZE - 3, np.inf)],
        np.r_[np.full(200, 100), np.zeros(SIZE - 200)],  # the survivors come last
        np.zeros(SIZE),
    ],
    ids=["rising", "infinite", "falling", "zero"],
)
def test_one_threshold_a_singular_value(thresholds, shape, solver):
    matrix = shaped(50 / np.arange(1, SIZE + 1) ** 1.5, shape)
    result = mirlink.svt(matrix, thresholds, solver=solver)
    assert_allclose(result, reference.svt(matrix, thresholds), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_small_matrices(seed):
    random = np.random.default_rng(seed)
    matrix = random.standard_normal(random.integers(1, 12, 2))
    threshold = random.random() * 3
    assert_allclose(mirlink.svt(matrix, threshold), reference.svt(matrix, threshold), atol=1e-12)


@pytest.mark.parametrize("scale", [0, 1e-200, 1e200])
def test_any_scale(scale):
    matrix = with_spectrum(SPECTRA["falling fast"], SIZE, SIZE)
    result = mirlink.svt(matrix * scale, scale)
    assert_allclose(result, reference.svt(matrix, 1) * scale, rtol=0, atol=1e-10 * scale)


@pytest.mark.parametrize("asymmetric", [False, True])
@pytest.mark.parametrize("newcomer", [100, 1.1])
def test_a_warm_basis_that_lacks_a_leading_direction(newcomer, asymmetric):
    # The new direction lives in rows that were exactly 0, so no product of the old basis shows it.
    matrix = np.zeros((SIZE + 5, SIZE + 5))
    matrix[:SIZE, :SIZE] = shaped(
        SPECTRA["falling fast"], (SIZE, SIZE) if asymmetric else "symmetric"
    )
    shrink = Thresholder()
    shrink(matrix, 1)
    matrix[SIZE:, SIZE:] = newcomer / 5
    assert_allclose(shrink(matrix, 1), reference.svt(matrix, 1), rtol=0, atol=1e-10)


def test_a_series_may_grow_shrink_and_change_shape():
    shrink = Thresholder()
    matrix = with_spectrum(SPECTRA["falling fast"], SIZE)
    for operand, threshold in [
        (matrix, 10),
        (matrix, 1e-6),
        (matrix, 100),
        (-matrix, 1),
        (0 * matrix, 1),
        (matrix[:, :250], 1),
        (np.triu(matrix), 5),
    ]:
        assert_allclose(shrink(operand, threshold), reference.svt(operand, threshold), atol=1e-9)


def test_it_repeats_exactly():
    matrix = with_spectrum(SPECTRA["falling fast"], SIZE)
    assert_array_equal(mirlink.svt(matrix, 1), mirlink.svt(matrix, 1))


@pytest.mark.parametrize(
    ("matrix", "threshold", "message"),
    [
        ([[1, np.nan]], 1, r"matrix\[0, 1\] is nan"),
        (np.eye(3), -1, r"threshold\[0\] must be at least 0"),
        (np.eye(3), [1, np.nan, 1], r"threshold\[1\] must be at least 0"),
        (np.eye(3), [1, 2], "threshold must be one number or 3"),
        (np.eye(3), np.eye(3), "threshold must be a number or 1-D"),
    ],
)
def test_bad_arguments(matrix, threshold, message):
    with pytest.raises(ValueError, match=message):
        mirlink.svt(matrix, threshold)
