"""Training examples, made by hiding known pairs from the features."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mirlink.models.stack.weights import Features, Indices, Matrix

Mask = NDArray[np.bool_]
Describe = Callable[[Matrix], Features]

_DRAWN_PER_PART = 4000
_DRAWN_FOR_ROWS = 30000


class Examples(NamedTuple):
    """One row an example."""

    features: Matrix
    hidden: Mask
    """A known pair that the features did not see; the others are unknown pairs."""
    weights: NDArray[np.float64]
    """How many pairs the example stands for."""
    groups: Indices
    """The examples of a group share a level of their own, which no feature has to explain."""


def rough_score(estimate: Matrix, visible: Matrix) -> Matrix:
    """A fixed rule that needs no training; it is positive, and 1 on average."""
    degrees = np.outer(visible.sum(axis=1) + 0.05, visible.sum(axis=0) + 0.5)
    score: Matrix = 0.2 + 0.5 * estimate / (estimate.mean() + 1e-9) + 0.3 * degrees / degrees.mean()
    return score


def hide_parts(known: Mask, describe: Describe, parts: int, rng: np.random.Generator) -> Examples:
    """Hide each part of the pairs in turn. There must be two pairs or more."""
    pairs = rng.permutation(np.flatnonzero(known))
    batches = []
    for part in range(min(parts, len(pairs))):
        hidden = np.zeros_like(known)
        hidden.flat[pairs[part::parts]] = True
        visible = (known & ~hidden).astype(np.float32)
        batches.append(_draw(describe(visible), visible, hidden, ~known, _DRAWN_PER_PART, rng))
    joined = Examples._make(map(np.concatenate, zip(*batches, strict=True)))
    return joined._replace(groups=np.zeros_like(joined.groups))


def hide_rows(known: Mask, features: Features, rng: np.random.Generator) -> Examples:
    """Examples grouped by row, from features that describe each row without its own pairs."""
    return _draw(features, known.astype(np.float32), known, ~known, _DRAWN_FOR_ROWS, rng)


def _draw(
    features: Features,
    visible: Matrix,
    hidden: Mask,
    unknown: Mask,
    size: int,
    rng: np.random.Generator,
) -> Examples:
    """About `size` unknown pairs, and as many hidden ones at most."""
    estimate = next(features)
    # Mostly unknown pairs that look known, since the top of the list is decided among those.
    chance = rough_score(estimate, visible) * unknown
    chance *= size / chance.sum()
    chance[hidden] = size / np.count_nonzero(hidden)
    at = np.nonzero(rng.random(hidden.shape, dtype=np.float32) < chance)
    columns = [np.broadcast_to(each, hidden.shape)[at] for each in chain([estimate], features)]
    weights = 1 / np.minimum(chance[at], 1).astype(np.float64)
    return Examples(np.stack(columns, axis=1, dtype=np.float32), hidden[at], weights, at[0])
