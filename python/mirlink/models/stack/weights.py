"""Ways to weigh and count votes. In a matrix of weights, [k, i] is k's say about i."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

Matrix = NDArray[np.float32]
Indices = NDArray[np.intp]
Features = Iterator[Matrix]


def hollow(matrix: NDArray[Any]) -> Matrix:
    """A float32 copy with a zero diagonal, so that no node is its own neighbour."""
    copy = matrix.astype(np.float32, order="C")
    np.fill_diagonal(copy, 0)
    return copy


def shares(weights: Matrix, doubt: float = 1e-3) -> Matrix:
    """Columns that add up to 1, or to less where their weight is small beside `doubt`."""
    scaled: Matrix = weights / (weights.sum(axis=0) + doubt)
    return scaled


def places(similarity: Matrix) -> Matrix:
    """Each entry's place in its row, from 1 for the largest; equal entries share a place."""
    # In parts, because ranking takes ten times the memory of its input.
    parts = np.array_split(similarity, 1 + len(similarity) // 256)
    # By pandas, because scipy.stats takes as long to import as a small network takes to fit.
    ranked = [pd.DataFrame(part).rank(axis=1, ascending=False).to_numpy() for part in parts]
    return np.vstack(ranked, dtype=np.float32)


def cosine(products: Matrix) -> Matrix:
    norms = np.sqrt(products.diagonal()) + 1e-6
    scaled: Matrix = np.divide(products, np.outer(norms, norms))
    return scaled


def ridge_weights(kernel: Matrix, ridge: float, across: Matrix | None = None) -> Matrix:
    """Column i holds the weights with which kernel ridge regression predicts i from the others.

    `across` is the kernel between these nodes and further ones, whose columns follow.
    """
    shifted = kernel.copy()
    shifted.flat[:: len(kernel) + 1] += ridge
    factor = linalg.cholesky(shifted.T, overwrite_a=True, check_finite=False)
    upper, _ = linalg.lapack.spotri(factor, overwrite_c=True)
    inverse: Matrix = np.add(upper, upper.T, order="C")
    np.fill_diagonal(inverse, upper.diagonal())
    further = None if across is None else inverse @ across
    inverse /= -upper.diagonal()
    np.fill_diagonal(inverse, 0)
    return inverse if further is None else np.hstack([inverse, further])


def ridge_among(kernel: Matrix, linked: Indices, ridge: float) -> Matrix:
    """Ridge weights of the linked nodes for every node. `kernel` has the linked nodes' rows."""
    rest = np.delete(np.arange(kernel.shape[1]), linked)
    weights = ridge_weights(kernel.take(linked, axis=1), ridge, kernel.take(rest, axis=1))
    return weights.take(np.argsort(np.concatenate([linked, rest])), axis=1)


def strongest(voters: sparse.csr_array, weights: Matrix) -> Matrix:
    """The product `voters @ weights` with a maximum in place of the sum."""
    counts = np.diff(voters.indptr)
    order = np.argsort(-counts)
    starts = voters.indptr[order]
    best = np.zeros((len(counts), weights.shape[1]), np.float32)
    # Each turn takes the next voter of every row that still has one; those rows come first.
    for turn, left in enumerate(np.searchsorted(-counts[order], -np.arange(counts.max()))):
        np.maximum(best[:left], weights[voters.indices[starts[:left] + turn]], out=best[:left])
    return best[np.argsort(order)]
