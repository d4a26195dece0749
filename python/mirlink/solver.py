"""Matrix completion and singular value thresholding, on plain arrays."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mirlink import _core
from mirlink._limits import check_memory, check_nodes

Floats = NDArray[np.float64]
Choice = TypeVar("Choice")

_SHARED_SETTINGS = ("rounds", "alpha", "beta", "max_iter", "tol1", "tol2")
_SETTINGS = {
    "amcsmma": ("rank", "gamma", "retarget", *_SHARED_SETTINGS),
    "tspn": ("p", "rank", "gamma", *_SHARED_SETTINGS),
    "bnnr": _SHARED_SETTINGS,
}


class ConvergenceWarning(UserWarning):
    """A round reached `max_iter` before it met the stopping rule."""


@dataclass(frozen=True, eq=False)
class Result:
    """A completed matrix, and how the solve went."""

    matrix: Floats = field(repr=False)
    iterations: list[int]
    """Steps taken, one count a round."""
    converged: bool
    """Whether every round met the stopping rule."""
    history: list[Floats] = field(repr=False)
    """Each step's relative change, one array a round."""
    profile: dict[str, float] = field(repr=False)
    """Seconds in each phase and in `total`, and the matrix products' `flops`."""


def complete(
    matrix: ArrayLike,
    mask: ArrayLike | None = None,
    method: str = "amcsmma",
    *,
    solver: str = "fast",
    progress: Callable[[int, int, int, float], None] | None = None,
    **settings: float,
) -> Result:
    """Complete `matrix`, whose observed cells lie in [0, 1], by "amcsmma", "tspn" or "bnnr".

    `mask` is true where a cell is observed, by default where it is not 0; the other cells are
    never read. `settings` override the method's published defaults: `rounds`, `alpha`, `beta`,
    `max_iter`, `tol1` and `tol2`; `rank` and `gamma` (AMCSMMA, TSPN); `retarget` (AMCSMMA); `p`
    (TSPN). `progress(round_index, rounds, iteration, change)` is called after each step.
    """
    chosen = core_settings(method, solver, settings)
    shape = _shape("matrix", matrix)
    # Symmetry about halves the need; the core finds it out only once the arrays exist.
    check_size(shape, shape[0] == shape[1], chosen)
    values = _floats("matrix", matrix)
    if shape[0] == shape[1]:
        _check_asymmetric_size(values, chosen)
    out = np.empty(shape)
    result = _core.complete(values, _mask(mask, matrix, shape), out, chosen, progress)
    if not result.converged:
        warnings.warn(
            f"{method.upper()} reached max_iter={chosen.max_iter} before it converged "
            f"(steps in each round: {result.iterations}); the result is the last iterate",
            ConvergenceWarning,
            stacklevel=2,
        )
    history = [np.array(changes) for changes in result.history]
    return Result(out, result.iterations, result.converged, history, result.profile)


class Thresholder:
    """`svt` for a series of similar matrices: each call starts from the last one's vectors."""

    def __init__(self, *, solver: str = "fast", tolerance: float = _core.SVT_TOLERANCE) -> None:
        backend = _choice("solver", solver, _core.Backend.__members__)
        self._core = _core.Thresholder(backend, _number("tolerance", tolerance, float))

    def __call__(self, matrix: ArrayLike, threshold: ArrayLike) -> Floats:
        """Shrink the singular values of `matrix` by `threshold`; see `svt`."""
        shape = _shape("matrix", matrix)
        check_size(shape, False, core_settings("bnnr", "exact", {}))
        thresholds = _floats("threshold", threshold)
        if thresholds.ndim > 1:
            raise ValueError(f"threshold must be a number or 1-D; its shape is {thresholds.shape}")
        out = np.empty(shape)
        self._core.apply(_floats("matrix", matrix), thresholds.ravel().tolist(), out)
        return out


def svt(
    matrix: ArrayLike,
    threshold: ArrayLike,
    *,
    solver: str = "fast",
    tolerance: float = _core.SVT_TOLERANCE,
) -> Floats:
    """Singular value thresholding: the sum of max(σᵢ − thresholdᵢ, 0)·uᵢvᵢᵀ, σ descending.

    `threshold` is one number, or one a singular value. "fast" finds only the values that survive,
    to an error of about `tolerance` times the matrix's Frobenius norm.
    """
    return Thresholder(solver=solver, tolerance=tolerance)(matrix, threshold)


def check_size(shape: tuple[int, int], symmetric: bool, settings: _core.Settings) -> None:
    """Refuse a matrix that is past the node limit, or that the free memory cannot solve."""
    rows, cols = shape
    needed = _core.workspace_bytes(rows, cols, symmetric, settings) + 8 * rows * cols
    check_nodes(max(shape), needed)
    check_memory(needed, f"solving a {rows:,} x {cols:,} matrix")


def _check_asymmetric_size(values: Floats, settings: _core.Settings) -> None:
    try:
        check_size((len(values), len(values)), False, settings)
    except MemoryError:
        if not all(map(np.allclose, values, values.T)):
            raise


def core_settings(method: str, solver: str, given: Mapping[str, Any]) -> _core.Settings:
    settings = _core.Settings(_choice("method", method, _core.Method.__members__))
    settings.backend = _choice("solver", solver, _core.Backend.__members__)
    names = _SETTINGS[method.lower()]
    for name, value in given.items():
        if name not in names:
            raise TypeError(f"{method} has no setting {name!r}; it has {', '.join(names)}")
        setattr(settings, name, _number(name, value, type(getattr(settings, name))))
    return settings


def _choice(name: str, value: object, choices: Mapping[str, Choice]) -> Choice:
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return choices[value.lower()]


def _number(name: str, value: Any, kind: type) -> Any:
    """`value` as the core's type; the core checks its range."""
    if kind is bool:
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False; got {value!r}")
    elif isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"{name} must be a number; got {value!r}")
    elif kind is int and not (abs(float(value)) < 2**31 and float(value).is_integer()):
        raise ValueError(f"{name} must be a whole number below 2**31; got {value!r}")
    return kind(value)


def _shape(name: str, matrix: Any) -> tuple[int, int]:
    shape = np.shape(matrix)
    if len(shape) != 2:
        raise ValueError(f"{name} must be 2-D; its shape is {shape}")
    return shape[0], shape[1]


def _array(name: str, given: Any) -> NDArray[Any]:
    array = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _floats(name: str, given: Any) -> Floats:
    """A float64 array that the core can read in place, whatever its strides."""
    array = _array(name, given)
    try:
        return np.require(array, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from error


def _mask(mask: Any, matrix: Any, shape: tuple[int, int]) -> NDArray[np.bool_] | None:
    if mask is None:
        return ~np.ma.getmaskarray(matrix) if hasattr(matrix, "recordmask") else None
    if _shape("mask", mask) != shape:
        raise ValueError(f"mask has shape {np.shape(mask)} but matrix has shape {shape}")
    array = _array("mask", mask)
    if array.dtype == bool:
        return array
    observed: NDArray[np.bool_] = array == 1
    for row, col in np.argwhere(~observed & (array != 0))[:1]:
        raise ValueError(f"mask[{row}, {col}] is {array[row, col]}; a mask holds only 0 and 1")
    return observed
