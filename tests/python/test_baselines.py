"""The baseline families against their definitions, written out in plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mirlink import Network
from mirlink.models.baselines import (
    CollaborativeFactorization,
    GraphInference,
    KernelRidge,
    NetworkInference,
)


@pytest.fixture(params=range(4))
def problem(request):
    """Pairs with an empty row and column; odd seeds have asymmetric similarities."""
    rng = np.random.default_rng(request.param)
    known = (rng.random((9, 12)) < 0.3).astype(float)
    known[2], known[:, 5] = 0, 0
    sides = []
    for size in known.shape:
        points = rng.normal(size=(size, 3))
        similarity = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
        if request.param % 2:
            similarity *= np.maximum(rng.uniform(0.8, 1, similarity.shape), np.eye(size))
        sides.append(similarity)
    return known, *sides


def scores(model, problem):
    return model.fit(Network(*problem)).scores_


def test_network_inference_spreads_each_pair_over_three_steps(problem):
    known = problem[0]
    expected = np.zeros_like(known)
    for row, shared in zip(*np.nonzero(known), strict=True):
        for other in np.flatnonzero(known[:, shared]):
            expected[row] += known[other] / known[other].sum() / known[:, shared].sum()
    assert_allclose(scores(NetworkInference(), problem), expected, atol=1e-12)


@pytest.mark.parametrize("alpha", [1e-14, 0.1, 0.4, 0.999])
def test_graph_inference_solves_its_linear_system(problem, alpha):
    known, *sides = problem
    rows, cols = (
        np.diag(s.sum(axis=1) ** -0.5) @ s @ np.diag(s.sum(axis=1) ** -0.5) for s in sides
    )
    system = np.eye(known.size) - alpha * np.kron(rows, cols.T)
    expected = np.linalg.solve(system, (1 - alpha) * known.ravel()).reshape(known.shape)
    assert_allclose(scores(GraphInference(alpha), problem), expected, atol=1e-10)


@pytest.mark.parametrize("ridge", [0.3, 1, 5])
def test_kernel_ridge_is_the_mean_of_both_sides(problem, ridge):
    known, rows, cols = problem
    by_rows = rows @ np.linalg.inv(rows + ridge * np.eye(len(rows))) @ known
    by_cols = known @ np.linalg.inv(cols + ridge * np.eye(len(cols))) @ cols
    assert_allclose(scores(KernelRidge(ridge), problem), (by_rows + by_cols) / 2, atol=1e-10)


def test_kernel_ridge_names_the_setting_when_its_system_is_singular():
    swap = np.array([[0.0, 1], [1, 0]])
    with pytest.raises(ValueError, match="larger ridge"):
        KernelRidge().fit(Network(np.eye(2), swap, np.eye(2)))


def wknkn(known, rows, cols, count, decay):
    def guess(known, similarity):
        guessed = np.zeros_like(known)
        for node, likeness in enumerate(similarity):
            others = [other for other in range(len(known)) if other != node and known[other].any()]
            nearest = sorted(others, key=likeness.__getitem__, reverse=True)[:count]
            for place, other in enumerate(nearest):
                guessed[node] += decay**place * likeness[other] * known[other]
            guessed[node] /= likeness[nearest].sum()
        return guessed

    return np.maximum(known, (guess(known, rows) + guess(known.T, cols).T) / 2)


@pytest.mark.parametrize(("count", "decay"), [(1, 1), (3, 0.6), (50, 0.9)])
def test_factorization_starts_from_the_neighbours_guess(problem, count, decay):
    model = CollaborativeFactorization(neighbours=count, decay=decay, iterations=0)
    assert_allclose(scores(model, problem), wknkn(*problem, count, decay), atol=1e-10)


def test_factorization_without_similarity_terms_shrinks_the_singular_values(problem):
    model = CollaborativeFactorization(ridge=0.2, row_weight=0, col_weight=0, iterations=2000)
    left, singular, right = np.linalg.svd(wknkn(*problem, 5, 0.7), full_matrices=False)
    assert_allclose(scores(model, problem), left * np.maximum(singular - 0.2, 0) @ right, atol=1e-6)


def test_factorization_reaches_a_minimum_of_its_objective(problem):
    _, rows, cols = problem
    target = wknkn(*problem, 5, 0.7)

    def objective(u, v):
        terms = [target - u @ v.T, u, v, rows - u @ u.T, cols - v @ v.T]
        return np.dot([1, 0.2, 0.2, 0.5, 2], [(term**2).sum() for term in terms])

    model = CollaborativeFactorization(3, ridge=0.2, row_weight=0.5, col_weight=2, iterations=2000)
    model.fit(Network(*problem))
    u, v = model.row_factors_, model.col_factors_
    assert_allclose(model.scores_, u @ v.T)
    rng = np.random.default_rng(0)
    for _ in range(20):
        du, dv = 1e-4 * rng.normal(size=u.shape), 1e-4 * rng.normal(size=v.shape)
        assert min(objective(u + du, v + dv), objective(u - du, v - dv)) > objective(u, v)


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        (GraphInference(alpha=1), "alpha"),
        (GraphInference(alpha="half"), "alpha"),
        (KernelRidge(ridge=0), "ridge"),
        (KernelRidge(ridge=float("nan")), "ridge"),
        (KernelRidge(ridge=float("inf")), "ridge"),
        (CollaborativeFactorization(rank=0), "rank"),
        (CollaborativeFactorization(neighbours=2.5), "neighbours"),
        (CollaborativeFactorization(decay=1.5), "decay"),
        (CollaborativeFactorization(row_weight=-1), "row_weight"),
    ],
)
def test_bad_settings_are_named(model, setting):
    with pytest.raises(ValueError, match=f"{setting} must be"):
        model.fit(Network(np.eye(3)))
