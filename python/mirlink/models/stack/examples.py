"""Training examples, made by hiding known pairs from the features."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mirlink.models.stack.features import Features
from mirlink.models.stack.side import Matrix

Mask = NDArray[np.bool_]
Describe = Callable[[Matrix], Features]

_NODE_PARTS = 5
_DRAWN = 4000  # an episode's unknown pairs on average, and its hidden pairs at most


class Examples(NamedTuple):
    """One row an example."""

    features: Matrix
    hidden: Mask
    """A known pair that the features did not see; the others are unknown pairs."""
    weights: NDArray[np.float64]
    """How many pairs the example stands for."""
    unlinked: Mask
    """Its row or its column had no visible pair."""
    whole_node: Mask
    """From an episode that hid whole rows and columns."""

    def where(self, chosen: Mask) -> "Examples":
        return Examples._make(field[chosen] for field in self)


def linked_nodes(pairs: Matrix | Mask) -> Mask:
    """Which rows have a pair."""
    return np.asarray(pairs.any(axis=1))


def rough_score(estimate: Matrix, visible: Matrix) -> Matrix:
    """A fixed rule that needs no training; it is positive, and 1 on average."""
    degrees = np.outer(visible.sum(axis=1) + 0.05, visible.sum(axis=0) + 0.5)
    score: Matrix = 0.2 + 0.5 * estimate / (estimate.mean() + 1e-9) + 0.3 * degrees / degrees.mean()
    return score


def make_examples(
    known: Mask, describe: Describe, parts: int, rng: np.random.Generator
) -> Examples | None:
    """Hide each part of the pairs in turn, then each part of the nodes. None if nothing can be."""
    batches = []
    for hidden, unknown, whole_node in _episodes(known, parts, rng):
        visible = (known & ~hidden).astype(np.float32)
        if not (hidden.any() and visible.any() and unknown.any()):
            continue
        features = describe(visible)
        estimate = next(features)
        # Mostly unknown pairs that look known, since the top of the list is decided among those.
        chance = rough_score(estimate, visible) * unknown
        chance *= _DRAWN / chance.sum()
        chance[hidden] = _DRAWN / np.count_nonzero(hidden)
        rows, cols = at = np.nonzero(rng.random(known.shape, dtype=np.float32) < chance)
        columns = [np.broadcast_to(feature, known.shape)[at] for feature in features]
        batches.append(
            Examples(
                np.stack([estimate[at], *columns], axis=1, dtype=np.float32),
                hidden[at],
                1 / np.minimum(chance[at], 1).astype(np.float64),
                ~(linked_nodes(visible)[rows] & linked_nodes(visible.T)[cols]),
                np.full(len(rows), whole_node),
            )
        )
    return Examples._make(map(np.concatenate, zip(*batches, strict=True))) if batches else None


def _episodes(
    known: Mask, parts: int, rng: np.random.Generator
) -> Iterator[tuple[Mask, Mask, bool]]:
    """The pairs to hide, the unknown pairs to set against them, and whether whole nodes go."""
    pairs = rng.permutation(np.flatnonzero(known))
    for part in range(min(parts, len(pairs))):
        hidden = np.zeros_like(known)
        hidden.flat[pairs[part::parts]] = True
        yield hidden, ~known, False
    if linked_nodes(known).all() and linked_nodes(known.T).all():
        return  # there is no new node to rank for
    row_part, col_part = _deal(linked_nodes(known), rng), _deal(linked_nodes(known.T), rng)
    for part in range(_NODE_PARTS):
        new = (row_part == part)[:, None] | (col_part == part)
        yield known & new, ~known & new, True


def _deal(linked: Mask, rng: np.random.Generator) -> NDArray[np.intp]:
    part = np.full(len(linked), -1, dtype=np.intp)
    part[linked] = rng.permutation(np.count_nonzero(linked)) % _NODE_PARTS
    return part
