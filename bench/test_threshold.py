"""One thresholding, beside SciPy and scikit-learn run just long enough to be as accurate.

The others are told the rank, which mirlink has to find.
"""

from itertools import cycle

import numpy as np
import pytest
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd

import mirlink
import reference
from mirlink.models.completion import network_matrix
from mirlink.solver import Thresholder

TOLERANCE = 1e-4  # of the matrix's Frobenius norm


class Case:
    def __init__(self, matrix, rank):
        self.matrix, self.rank = matrix, rank
        self.threshold = np.linalg.svd(matrix, compute_uv=False)[rank - 1 : rank + 1].mean()
        self.expected = reference.svt(matrix, self.threshold)

    def error(self, result):
        return float(np.linalg.norm(result - self.expected) / np.linalg.norm(self.matrix))

    def rebuilt(self, u, sigma, vt):
        return (u * np.maximum(sigma - self.threshold, 0)) @ vt

    def measure(self, benchmark, call, **options):
        benchmark.group = f"svt keeping {self.rank} of {len(self.matrix)}"
        result = benchmark.pedantic(call, rounds=5, warmup_rounds=1, **options)
        benchmark.extra_info["error"] = self.error(result)
        assert benchmark.extra_info["error"] <= TOLERANCE

    def measure_cheapest(self, benchmark, call, efforts):
        effort = next(effort for effort in efforts if self.error(call(effort)) <= TOLERANCE)
        benchmark.extra_info["effort"] = effort
        self.measure(benchmark, lambda: call(effort))


@pytest.fixture(scope="module", params=[20, 80])
def case(request, dataset, quick):
    matrix = network_matrix(mirlink.datasets.load(dataset("smmirna-1")))
    return Case(matrix, request.param // 10 if quick else request.param)


def test_dense(benchmark, case):
    case.measure(benchmark, lambda: mirlink.svt(case.matrix, case.threshold, solver="exact"))


def test_cold(benchmark, case):
    case.measure(benchmark, lambda: mirlink.svt(case.matrix, case.threshold, tolerance=TOLERANCE))


def test_warm(benchmark, case):
    """Each call follows one on a matrix 0.2% away, about as far as an ADMM step moves."""
    noise = np.random.default_rng(0).standard_normal(case.matrix.shape)
    noise = (noise + noise.T) * (
        0.002 * np.linalg.norm(case.matrix) / np.linalg.norm(noise + noise.T)
    )
    neighbours = cycle([case.matrix + noise, case.matrix - noise])
    shrink = Thresholder(tolerance=TOLERANCE)

    def move_away():
        shrink(next(neighbours), case.threshold)

    case.measure(benchmark, lambda: shrink(case.matrix, case.threshold), setup=move_away)


@pytest.mark.baseline
def test_reference(benchmark, case):
    case.measure(benchmark, lambda: reference.svt(case.matrix, case.threshold))


@pytest.mark.baseline
def test_svds(benchmark, case):
    single = case.matrix.astype(np.float32)
    start = np.random.default_rng(0).random(len(single), np.float32)

    def call(tol):
        return case.rebuilt(*svds(single, case.rank, tol=tol, v0=start))

    case.measure_cheapest(benchmark, call, [0.3, 0.1, 0.03, 0.01, 0])


@pytest.mark.baseline
def test_randomized_svd(benchmark, case):
    single = case.matrix.astype(np.float32)

    def call(n_iter):
        options = {"n_oversamples": 10 + case.rank // 4, "n_iter": n_iter, "random_state": 0}
        return case.rebuilt(*randomized_svd(single, case.rank, **options))

    case.measure_cheapest(benchmark, call, range(1, 100))
