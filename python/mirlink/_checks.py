"""Checks of numeric arguments."""

import math
from numbers import Integral, Real


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def check_number(
    name: str, value: object, *, zero: bool = False, below: float = math.inf, most: float = math.inf
) -> None:
    """A finite number above 0 (or from 0, with `zero`), within the upper limit given."""
    number = math.nan if isinstance(value, bool) or not isinstance(value, Real) else float(value)
    if not ((number > 0 or (zero and number == 0)) and number < below and number <= most):
        limits = "0 or more" if zero else "above 0"
        limits += f" and below {below:g}" if below < math.inf else ""
        limits += f" and at most {most:g}" if most < math.inf else ""
        raise ValueError(f"{name} must be a number {limits}, not {value!r}")
