"""What `complete` accepts, refuses and reports."""

import _thread
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

import mirlink
import problems
from mirlink import _limits

pytestmark = pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")

FOREVER = {"max_iter": 10**9, "tol1": 0, "tol2": 0}


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    packed = np.zeros(array.shape, dtype=[("pad", "u1"), ("value", array.dtype)])
    packed["value"] = array
    return packed["value"]


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(np.repeat(array, 2, axis=0), 3, axis=1)[::2, ::3],
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "integer": lambda array: array.astype(np.int16),
    "boolean": lambda array: array.astype(bool),
    "float32": lambda array: array.astype(np.float32),
    "big-endian": lambda array: array.astype(">f8"),
    "read-only": read_only,
    "unaligned": unaligned,
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "sparse": scipy.sparse.csr_array,
}


@pytest.mark.parametrize("shape", [(9, 7), (220, 105)])
@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_array_gives_the_same_result(form, shape):
    random = np.random.default_rng(0)
    matrix, mask = (random.random(shape) < 0.4).astype(float), random.random(shape) < 0.8
    expected = mirlink.complete(matrix, mask, max_iter=5).matrix
    given = FORMS[form](matrix), FORMS[form](mask)
    assert_array_equal(mirlink.complete(*given, max_iter=5).matrix, expected)


def test_inputs_stay_as_they_were_and_hidden_cells_are_never_read():
    matrix = problems.network_matrix("smooth", 8, 6)
    mask = matrix != 0
    holed = np.where(mask, matrix, np.nan)
    before = holed.copy(), mask.copy()
    expected = mirlink.complete(matrix).matrix
    assert_array_equal(mirlink.complete(holed, mask).matrix, expected)
    assert_array_equal(mirlink.complete(np.ma.masked_invalid(holed)).matrix, expected)
    assert_array_equal(holed, before[0])
    assert_array_equal(mask, before[1])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -0.001, 1.001])
@pytest.mark.parametrize(
    ("shape", "cell"), [((70, 70), (65, 3)), ((70, 70), (3, 65)), ((40, 70), (39, 69))]
)
def test_a_bad_cell_is_named(value, shape, cell):
    matrix = np.full(shape, 0.5)
    matrix[cell] = value
    with pytest.raises(ValueError, match=rf"matrix\[{cell[0]}, {cell[1]}\] is {value};"):
        mirlink.complete(matrix)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rank", -1),
        ("rank", 5),
        ("rank", 1.5),
        ("rounds", 0),
        ("rounds", 2**40),
        ("alpha", 0),
        ("alpha", "1"),
        ("beta", -1),
        ("beta", np.inf),
        ("gamma", np.nan),
        ("p", 0),
        ("p", 1.1),
        ("max_iter", 0),
        ("tol1", -1),
        ("tol2", np.nan),
        ("solver", "quick"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        mirlink.complete(np.eye(4), method="tspn", **{name: value})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(3),), "matrix must be 2-D"),
        ((np.ones((0, 3)),), "matrix is empty"),
        ((np.eye(2) * 1j,), "matrix must hold real numbers"),
        (([["a", "b"]],), "matrix must hold real numbers"),
        ((np.eye(3), np.eye(2)), r"mask has shape \(2, 2\) but matrix has shape \(3, 3\)"),
        ((np.eye(2), [[1, 0.5], [0, 1]]), r"mask\[0, 1\] is 0.5"),
        ((np.eye(2), None, "svd"), "method must be one of amcsmma, tspn, bnnr"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        mirlink.complete(*arguments)


def test_another_method_s_setting_is_refused():
    with pytest.raises(TypeError, match="bnnr has no setting 'p'"):
        mirlink.complete(np.eye(2), method="bnnr", p=0.5)


@pytest.mark.parametrize("call", [mirlink.complete, lambda matrix: mirlink.svt(matrix, 1)])
def test_sizes_are_refused_before_anything_is_allocated(call, monkeypatch):
    with pytest.raises(ValueError, match=r"200,000 nodes.*limit of 20,000.*GB"):
        call(np.broadcast_to(True, (200_000, 200_000)))
    monkeypatch.setattr(_limits, "_free_bytes", lambda: 10**9)
    with pytest.raises(MemoryError, match=r"needs [\d.]+ GB of memory, but only 1.0 GB is free"):
        call(np.broadcast_to(True, (19_000, 19_000)))


def test_the_cap_is_a_warning_and_the_history_is_kept():
    with pytest.warns(mirlink.ConvergenceWarning, match="max_iter=300"):
        result = mirlink.complete([[1]], method="bnnr")
    assert (result.iterations, result.converged) == ([300], False)
    assert result.matrix[0, 0] == pytest.approx(0, abs=1e-9)
    assert len(result.history[0]) == 300


def test_progress_sees_every_step_and_its_error_stops_the_solve():
    matrix, seen = problems.network_matrix("smooth", 8, 6), []
    result = mirlink.complete(matrix, progress=lambda *step: seen.append(step))
    assert seen == [
        (index, 3, iteration, change)
        for index, changes in enumerate(result.history)
        for iteration, change in enumerate(changes, start=1)
    ]
    with pytest.raises(ZeroDivisionError):
        mirlink.complete(matrix, progress=lambda *step: 1 / 0, **FOREVER)


def test_ctrl_c_ends_a_solve_and_leaves_the_threads_as_they_were():
    matrix = problems.network_matrix("noise", 130, 90)
    mirlink.complete(matrix, max_iter=1)
    with threadpool_limits(2):
        before = threadpool_info()
        # The timer's thread can only run because the solve has released the GIL.
        threading.Timer(0.2, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            mirlink.complete(matrix, **FOREVER)
        assert threadpool_info() == before


def test_solves_run_side_by_side_in_threads():
    matrices = [problems.network_matrix(kind, 130, 90) for kind in problems.KINDS]

    def solve(matrix):
        return mirlink.complete(matrix, max_iter=10).matrix

    expected, before = [solve(matrix) for matrix in matrices], threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(solve, matrices)), expected)
    assert threadpool_info() == before


def test_completing_loads_numpy_alone():
    code = (
        "import sys, mirlink; mirlink.complete([[1, 0], [1, 1]], method='tspn');"
        "print(*{'pandas', 'scipy', 'sklearn', 'psutil', 'typer', 'joblib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""
