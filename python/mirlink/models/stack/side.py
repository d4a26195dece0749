"""What can be worked out from one side's similarities before any pair is looked at."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from mirlink.models.stack.weights import Matrix, cosine, hollow, places, ridge_weights


def _unit_diagonal(similarity: NDArray[np.float64]) -> Matrix:
    # A mean of views that miss some nodes shrinks all their entries, the diagonal included.
    symmetric = np.nan_to_num((similarity + similarity.T) / 2).astype(np.float32)
    scale = np.sqrt(np.where(symmetric.diagonal() > 0, symmetric.max(axis=1), 1))
    symmetric /= np.outer(scale, scale)
    np.fill_diagonal(symmetric, 1)
    return symmetric


def _closeness(neighbours: Matrix) -> Matrix:
    """[k, i] is 1 / (k's place among i's neighbours); equal neighbours share a place."""
    return hollow((neighbours > 0).T / places(neighbours).T)


def _likeness(neighbours: Matrix) -> Matrix:
    """The correlation of two nodes' similarities to all nodes, beyond what any two share."""
    # A node's similarity to itself would set even exact copies apart.
    centred = neighbours + np.diag(neighbours.max(axis=1))
    centred -= centred.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    return cosine(centred @ centred.T)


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
        self.likeness = _likeness(self.neighbours)
        self.copies = hollow(np.where(self.likeness > 0.5, self.likeness, 0) ** 16)
        self.copy_regression = ridge_weights(np.exp(4 * self.likeness - 4), 0.3)

        self.views = [hollow(_unit_diagonal(view)) for view in views] if len(views) > 1 else []
        self.traits: list[Matrix] = [
            self.neighbours.mean(axis=1),
            self.neighbours.max(axis=1),
            self.neighbours.std(axis=1),
            given.diagonal().astype(np.float32),
        ]
