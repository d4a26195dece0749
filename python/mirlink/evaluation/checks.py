"""Checks of the arguments that several experiments share."""

from collections.abc import Iterable

import numpy as np

from mirlink._checks import whole_number


def whole_numbers(name: str, values: int | Iterable[int]) -> tuple[int, ...]:
    listed = values if isinstance(values, Iterable) else [values]
    return tuple(sorted({whole_number(name, value, 1) for value in listed}))


def settled_seed(seed: int | None) -> int:
    """None draws a seed, so that the report can still name the one that made it."""
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    return whole_number("seed", seed, 0)
