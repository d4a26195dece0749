"""What can be worked out from one side's similarities before any pair is looked at."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.stats import rankdata

Matrix = NDArray[np.float32]


def hollow(matrix: NDArray[Any]) -> Matrix:
    """A float32 copy with a zero diagonal, so that no node is its own neighbour."""
    copy = matrix.astype(np.float32, order="C")
    np.fill_diagonal(copy, 0)
    return copy


def ridge_weights(kernel: Matrix, ridge: float, across: Matrix | None = None) -> Matrix:
    """Column i holds the weights with which kernel ridge regression predicts i from the others.

    `across` is the kernel between these nodes and further ones, whose columns follow.
    """
    shifted = kernel.copy()
    shifted.flat[:: len(kernel) + 1] += ridge
    factor = linalg.cholesky(shifted.T, overwrite_a=True, check_finite=False)
    root, _ = linalg.lapack.strtri(factor, overwrite_c=True)
    inverse = root @ root.T
    weights = hollow(inverse / -inverse.diagonal())
    return weights if across is None else np.hstack([weights, inverse @ across])


def _unit_diagonal(similarity: NDArray[np.float64]) -> Matrix:
    # A mean of views that miss some nodes shrinks all their entries, the diagonal included.
    symmetric = np.nan_to_num((similarity + similarity.T) / 2).astype(np.float32)
    scale = np.sqrt(np.where(symmetric.diagonal() > 0, symmetric.max(axis=1), 1))
    symmetric /= np.outer(scale, scale)
    np.fill_diagonal(symmetric, 1)
    return symmetric


def _closeness(neighbours: Matrix) -> Matrix:
    """[k, i] is 1 / (k's place among i's neighbours); equal neighbours share a place."""
    places = rankdata(-neighbours, axis=1).astype(np.float32)
    return hollow((neighbours > 0).T / places.T)


class Side:
    """Kernels and voting weights of the rows or of the columns; [k, i] is k's say about i."""

    def __init__(
        self,
        similarity: NDArray[np.float64] | None,
        views: Sequence[NDArray[np.float64]],
        size: int,
    ) -> None:
        # A stand-in made from the pairs would give the hidden ones away, so there is none.
        given = np.eye(size) if similarity is None else similarity
        unit = _unit_diagonal(given)
        self.neighbours = hollow(unit)
        values, vectors = linalg.eigh(unit, driver="evd", check_finite=False)
        vectors *= np.sqrt(np.maximum(values, 0))
        self.kernel: Matrix = vectors @ vectors.T
        self.regression = ridge_weights(self.kernel, 1.0)
        self.sharp_regression = ridge_weights(self.kernel**2, 0.2)

        closeness = _closeness(self.neighbours)
        self.nearest = closeness * np.sqrt(closeness) * self.neighbours
        self.mutual = (closeness * closeness.T) ** 0.75

        # Near-duplicates are alike in how they resemble everything else.
        centred = unit - unit.mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
        self.twins = hollow(np.maximum(centred @ centred.T, 0) ** 4)

        self.views = [hollow(_unit_diagonal(view)) for view in views] if len(views) > 1 else []
        self.traits: list[Matrix] = [
            self.neighbours.mean(axis=1),
            self.neighbours.max(axis=1),
            self.neighbours.std(axis=1),
            given.diagonal().astype(np.float32),
        ]
