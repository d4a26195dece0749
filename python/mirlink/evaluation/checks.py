"""Checks of the arguments that several experiments share."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def whole_numbers(name: str, values: int | Iterable[int]) -> tuple[int, ...]:
    listed = values if isinstance(values, Iterable) else [values]
    return tuple(sorted({whole_number(name, value, 1) for value in listed}))


def settled_seed(seed: int | None) -> int:
    """None draws a seed, so that the report can still name the one that made it."""
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    return whole_number("seed", seed, 0)
