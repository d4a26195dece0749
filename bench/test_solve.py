"""Whole solves beside the plain NumPy reference, with each one's distance from `exact`."""

from functools import cache

import numpy as np
import pytest
import scipy.linalg

import mirlink
import problems
import reference

pytestmark = pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")

PUBLIC = [
    ("smmirna-1", "amcsmma"),
    ("smmirna-1", "tspn"),
    ("smmirna-2", "amcsmma"),
    ("fdataset", "bnnr"),
    ("gpcr", "amcsmma"),
]
SHAPES = {
    "smooth": (700, 100),
    "repeated": (300, 400),
    "sparse": (250, 250),
    "noise": (350, 300),
    "asymmetric": (150, 450),
}
CASES = [*PUBLIC, *((kind, "amcsmma") for kind in SHAPES), ("noise", "tspn")]


class Case:
    def __init__(self, source, method, quick):
        if source in SHAPES:
            blocks = problems.blocks(source, *((120, 90) if quick else SHAPES[source]), seed=7)
        else:
            network = mirlink.datasets.load(source)
            blocks = network.associations, network.row_similarity, network.col_similarity
        self.rows = len(blocks[0])
        self.matrix = reference.network_matrix(*blocks, fill_with_gip=method == "tspn")
        self.settings = {"method": method, "max_iter": 2 if quick else 300}
        self.exact = None

    def measure(self, benchmark, solve, rounds, **options):
        result = benchmark.pedantic(solve, (self.matrix,), self.settings | options, rounds=rounds)
        if options.get("solver") == "exact":
            self.exact = result
        self.exact = self.exact or mirlink.complete(self.matrix, solver="exact", **self.settings)
        error = np.abs(result.matrix - self.exact.matrix)[: self.rows, self.rows :].max()
        benchmark.extra_info.update(error=float(error), iterations=result.iterations)
        return result


cached_case = cache(Case)


@pytest.fixture
def case(request, benchmark, dataset, quick):
    source, method = request.param
    benchmark.group = f"solve {source} {method}"
    return cached_case(source if source in SHAPES else dataset(source), method, quick)


def each(cases):
    return pytest.mark.parametrize("case", cases, indirect=True, ids="-".join)


@each(CASES)
def test_exact(benchmark, case):
    case.measure(benchmark, mirlink.complete, 1, solver="exact")


@each(CASES)
def test_fast(benchmark, case):
    result = case.measure(benchmark, mirlink.complete, 7)
    benchmark.extra_info["profile"] = result.profile
    if benchmark.stats:
        last_round = benchmark.stats.stats.data[-1]
        benchmark.extra_info["python_over_cpp"] = last_round / result.profile["total"]


@pytest.mark.baseline
@each(CASES)
def test_reference(benchmark, case):
    case.measure(benchmark, reference.complete, 1)


def float32_eigh(matrix, thresholds):
    values, vectors = scipy.linalg.eigh(matrix.astype(np.float32), driver="evd", overwrite_a=True)
    kept = np.abs(values) > thresholds
    shrunk = values[kept] - np.copysign(thresholds, values[kept], dtype=np.float32)
    # SciPy's own product, since its threads and NumPy's would fight.
    return scipy.linalg.blas.sgemm(1, vectors[:, kept] * shrunk, vectors[:, kept], trans_b=True)


@pytest.mark.baseline
@each(PUBLIC[:1])
def test_float32_eigh(benchmark, case):
    case.measure(benchmark, reference.complete, 1, shrink=float32_eigh)


@pytest.mark.baseline
@pytest.mark.benchmark(group="peak")
def test_sgemm(benchmark, quick):
    matrix = np.ones((50 if quick else 2048,) * 2, np.float32)
    benchmark.extra_info["flops"] = 2 * len(matrix) ** 3
    benchmark(np.matmul, matrix, matrix.copy(), out=matrix.copy())
