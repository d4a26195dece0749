"""Both solvers against the plain NumPy reference, on generated problems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import mirlink
import problems
import reference

pytestmark = pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")

METHODS = ("amcsmma", "tspn", "bnnr")
FAST = 0.01  # the promised agreement, in every cell


def steps(count):
    return {"max_iter": count, "tol1": 0, "tol2": 0}


def on_the_edge_of_zero(matrix, mask, settings):
    """Cells that a round leaves exactly 0 under one solver and barely above it under the other.

    AMCSMMA's next round observes the one and not the other, so no solver short of exact can promise
    them. Small problems, which both solve in full, must have none.
    """
    edge = np.zeros(np.shape(matrix), dtype=bool)
    for rounds in range(1, settings.get("rounds", 3)):
        fast, exact = (
            mirlink.complete(matrix, mask, solver=solver, **settings | {"rounds": rounds}).matrix
            for solver in ("fast", "exact")
        )
        edge |= (fast == 0) != (exact == 0)
    assert max(edge.shape) > 200 or not edge.any()
    return edge


def assert_both_agree(matrix, mask=None, method="amcsmma", **settings):
    expected = reference.complete(matrix, mask, method, **settings)
    exact = mirlink.complete(matrix, mask, method, solver="exact", **settings)
    assert exact.iterations == expected.iterations
    # TSPN's weights are steep near a singular value of 0, so two float64 routes can differ more.
    assert_allclose(exact.matrix, expected.matrix, rtol=0, atol=2e-5 if method == "tspn" else 1e-8)
    fast = mirlink.complete(matrix, mask, method, **settings)
    assert fast.iterations == expected.iterations
    settled = np.ones(np.shape(matrix), dtype=bool)
    if method == "amcsmma" and settings.get("retarget", True):
        settled = ~on_the_edge_of_zero(matrix, mask, settings)
        assert settled.mean() > 0.995 or not np.abs(fast.matrix)[~settled].max() > 1e-4
    assert_allclose(fast.matrix[settled], expected.matrix[settled], rtol=0, atol=FAST)
    return fast


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(10))
def test_small_networks_stop_where_the_reference_does(method, seed):
    rows, cols = np.random.default_rng(seed).integers(2, 25, 2)
    matrix = problems.network_matrix(problems.KINDS[seed % 5], rows, cols, seed)
    assert_both_agree(matrix, method=method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", problems.KINDS)
def test_the_partial_decomposition_follows_the_reference(kind, method):
    result = assert_both_agree(problems.network_matrix(kind, 130, 90), method=method, **steps(25))
    assert result.profile["multiply"] > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(30, 12), (12, 30), (230, 60), (60, 230), (230, 1), (1, 230)])
def test_rectangles_with_a_mask_of_their_own(shape, method):
    random = np.random.default_rng(1)
    matrix = random.random((shape[0], 4)) @ random.random((4, shape[1])) / 4
    matrix[matrix < 0.1] = 0  # observed zeros, which AMCSMMA must go on observing
    assert_both_agree(matrix, random.random(shape) < 0.6, method, **steps(20))


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("amcsmma", {"retarget": False}),
        ("amcsmma", {"rank": 3, "rounds": 2, "gamma": 1.3}),
        ("amcsmma", {"rank": 0, "alpha": 3, "beta": 4}),
        ("amcsmma", {"rank": 210, "rounds": 1}),
        ("tspn", {"p": 1, "alpha": 2, "beta": 10}),
        ("tspn", {"p": 0.5, "rank": 2, "gamma": 0.7}),
        ("tspn", {"p": 0.97, "rank": 4}),
        ("bnnr", {"alpha": 10, "beta": 50, "rounds": 2}),
    ],
)
@pytest.mark.parametrize("count", [1, 3, 15])
def test_settings(method, settings, count):
    matrix = problems.network_matrix("smooth", 120, 90, seed=2)
    assert_both_agree(matrix, method=method, **settings, **steps(count))


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("bnnr", {"beta": 0.02, **steps(25)}),
        ("amcsmma", {"gamma": 2.5, "rounds": 1, **steps(40)}),
        ("tspn", {"alpha": 100, "beta": 1, "rounds": 2, **steps(40)}),
        ("tspn", {"beta": 0.1, "p": 1, "rounds": 1, "max_iter": 50}),  # a cell of the paper's grid
    ],
)
def test_settings_under_which_the_iteration_swings_or_grows(method, settings):
    matrix = problems.network_matrix("smooth", 120, 90, seed=2)
    found, expected = (
        each.complete(matrix, None, method, **settings) for each in (mirlink, reference)
    )
    assert found.iterations == expected.iterations
    assert_allclose(found.matrix, expected.matrix, rtol=0, atol=FAST)


@pytest.mark.parametrize("solver", ["fast", "exact"])
@pytest.mark.parametrize("kind", ["smooth", "asymmetric"])
@pytest.mark.parametrize("size", [(9, 7), (120, 90)])
def test_an_overflow_is_an_error_and_not_a_matrix_of_zeros(size, kind, solver):
    matrix = problems.network_matrix(kind, *size)
    with pytest.raises(ValueError, match="overflowed; lower gamma or raise beta"):
        mirlink.complete(matrix, method="tspn", beta=1e-6, solver=solver)


def test_a_tspn_round_can_need_weights_beyond_its_targets_rank():
    # The first round ends at rank 1, and the mask's blocks then bring in further directions.
    random = np.random.default_rng(0)
    matrix = np.outer(*random.uniform(0.4, 0.9, (2, 210)))
    mask = np.kron(random.random((21, 21)) < 0.8, np.ones((10, 10))) > 0
    settings = {"method": "tspn", "alpha": 2, "rounds": 2, **steps(80)}
    expected = reference.complete(matrix, mask, **settings).history[1]
    assert_allclose(mirlink.complete(matrix, mask, **settings).history[1][:5], expected[:5], 0.01)


def degenerate(case, rows, cols):
    associations, row_similarity, col_similarity = problems.blocks("smooth", rows, cols, seed=3)
    if case == "no associations":
        associations[:] = 0
    elif case == "isolated molecule":
        associations[2] = row_similarity[2] = row_similarity[:, 2] = 0
    elif case == "zero diagonal":
        np.fill_diagonal(row_similarity, 0)
        np.fill_diagonal(col_similarity, 0)
    elif case == "repeated rows":
        twins = np.arange(rows) // 3
        associations, row_similarity = associations[twins], row_similarity[np.ix_(twins, twins)]
    return reference.network_matrix(associations, row_similarity, col_similarity)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(9, 7), (120, 90)])
@pytest.mark.parametrize(
    "case", ["no associations", "isolated molecule", "zero diagonal", "repeated rows"]
)
def test_degenerate_networks(case, size, method):
    scores = assert_both_agree(degenerate(case, *size), method=method, **steps(20)).matrix
    if case == "no associations":
        assert_allclose(scores[: size[0], size[0] :], 0, atol=1e-12 if size == (9, 7) else FAST)
    elif case == "isolated molecule":
        assert_allclose(scores[2], 0, atol=1e-4)
    elif case == "repeated rows":
        assert_allclose(scores[0], scores[1], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1, 5, 230])
def test_nothing_observed_gives_zeros(size, method):
    result = mirlink.complete(np.zeros((size, size)), method=method)
    assert result.converged
    assert not result.matrix.any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [1.0, 0.4])
def test_one_cell(value, method):
    assert_both_agree(np.array([[value]]), method=method)


@pytest.mark.parametrize("solver", ["fast", "exact"])
@pytest.mark.parametrize("half", [6, 110])
def test_a_tie_at_the_truncation_rank_is_settled_validly_and_repeatably(half, solver):
    block = problems.similarity("smooth", half, np.random.default_rng(4)) / 2
    matrix = np.kron(np.eye(2), block)
    everywhere = np.ones_like(matrix, dtype=bool)

    def first_step(rank):
        settings = {"rank": rank, "rounds": 1, "solver": solver, **steps(1)}
        return mirlink.complete(matrix, everywhere, **settings).matrix

    assert_array_equal(first_step(1), first_step(1))
    # The first step is linear in G = u·uᵀ, with factor 1/(α+β); the diagonal blocks are unclipped.
    linear = (11 * (first_step(1) - first_step(0)))[np.kron(np.eye(2), block) > 0]
    leading = np.linalg.eigh(block).eigenvectors[:, -1]
    shares = linear.reshape(2, half, half) / np.outer(leading, leading)
    assert_allclose(shares, shares.mean(axis=(1, 2), keepdims=True) + 0 * shares, atol=0.01)
    assert shares.mean(axis=(1, 2)).sum() == pytest.approx(1, abs=1e-3)


def test_a_rank_that_grows_is_followed():
    # The dual variable lifts a whole family of equal values over the threshold at once.
    matrix = np.kron(np.eye(55), np.full((4, 4), 0.135)) + 0.01
    ranks = []

    def counting(operand, thresholds):
        result = reference.svt(operand, thresholds)
        ranks.append(np.linalg.matrix_rank(result, tol=1e-9))
        return result

    settings = {"alpha": 8, "beta": 1, **steps(12)}
    expected = reference.complete(matrix, None, "bnnr", shrink=counting, **settings)
    assert ranks[0] < 3 < 30 < max(ranks)
    assert_allclose(
        mirlink.complete(matrix, None, "bnnr", **settings).matrix, expected.matrix, atol=FAST
    )


def test_a_fine_stopping_rule_is_met():
    matrix = problems.network_matrix("smooth", 120, 90)
    observed = np.ones_like(matrix, dtype=bool)
    settings = {"method": "bnnr", "tol1": 1e-9, "tol2": 1e-9}
    fast = mirlink.complete(matrix, observed, **settings)
    exact = mirlink.complete(matrix, observed, solver="exact", **settings)
    assert fast.converged
    assert_allclose(fast.matrix, exact.matrix, atol=1e-6)


@pytest.mark.parametrize("kind", ["smooth", "asymmetric"])
def test_threads_do_not_change_a_digit(kind):
    matrix = problems.network_matrix(kind, 150, 120)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(mirlink.complete(matrix, **steps(15)).matrix)
    assert_array_equal(*results)


def test_one_asymmetric_cell_is_not_symmetrised():
    matrix = problems.network_matrix("smooth", 8, 6)
    matrix[0, 3] /= 2
    result = assert_both_agree(matrix).matrix
    assert abs(result[0, 3] - result[3, 0]) > 1e-3
