from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

SVT_TOLERANCE: float

class Method:
    __members__: ClassVar[dict[str, Method]]
    amcsmma: ClassVar[Method]
    tspn: ClassVar[Method]
    bnnr: ClassVar[Method]

class Backend:
    __members__: ClassVar[dict[str, Backend]]
    fast: ClassVar[Backend]
    exact: ClassVar[Backend]
    @property
    def name(self) -> str: ...

class Settings:
    backend: Backend
    rounds: int
    rank: int
    alpha: float
    beta: float
    gamma: float
    p: float
    retarget: bool
    max_iter: int
    tol1: float
    tol2: float
    def __init__(self, method: Method, /) -> None: ...

class Result:
    @property
    def iterations(self) -> list[int]: ...
    @property
    def history(self) -> list[list[float]]: ...
    @property
    def converged(self) -> bool: ...
    @property
    def profile(self) -> dict[str, float]: ...

def complete(
    matrix: NDArray[np.float64],
    mask: NDArray[np.bool_] | None,
    out: NDArray[np.float64],
    settings: Settings,
    progress: Callable[[int, int, int, float], None] | None,
) -> Result: ...
def workspace_bytes(rows: int, cols: int, symmetric: bool, settings: Settings, /) -> int: ...

class Thresholder:
    def __init__(self, backend: Backend, tolerance: float, /) -> None: ...
    def apply(
        self, matrix: NDArray[np.float64], thresholds: Sequence[float], out: NDArray[np.float64]
    ) -> int: ...
