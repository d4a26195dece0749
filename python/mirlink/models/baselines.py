"""The cores of the method families that the papers compare with, not the published systems."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mirlink._checks import check_number, whole_number
from mirlink.models.base import Model
from mirlink.similarity import side_similarities

if TYPE_CHECKING:
    from mirlink.network import Network

Matrix = NDArray[np.float64]

_TOLERANCE = 1e-12


def _reciprocal(values: Matrix) -> Matrix:
    inverse: Matrix = np.divide(1, values, out=np.zeros_like(values), where=values != 0)
    return inverse


class NetworkInference(Model):
    """Network-based inference, as in SMiR-NBI: `A·D_col⁻¹·Aᵀ·D_row⁻¹·A`. Uses no similarity."""

    def _score(self, network: Network) -> Matrix:
        known = network.associations
        to_rows = known * _reciprocal(known.sum(axis=0))
        to_cols = known * _reciprocal(known.sum(axis=1))[:, None]
        scores: Matrix = np.linalg.multi_dot([to_rows, known.T, to_cols])
        return scores


class CollaborativeFactorization(Model):
    """WKNKN, then collaborative matrix factorisation: the family of DCMF.

    Args:
        rank: the number of factors; a smaller network uses as many as it has.
        neighbours, decay: WKNKN's K and η.
        ridge, row_weight, col_weight: λ, λ_r and λ_c in
            `‖B − UVᵀ‖² + λ(‖U‖² + ‖V‖²) + λ_r‖R − UUᵀ‖² + λ_c‖C − VVᵀ‖²`.
        iterations: the number of alternating steps.
    """

    def __init__(
        self,
        rank: int = 50,
        neighbours: int = 5,
        decay: float = 0.7,
        ridge: float = 1.0,
        row_weight: float = 0.1,
        col_weight: float = 0.1,
        iterations: int = 30,
    ) -> None:
        self.rank = rank
        self.neighbours = neighbours
        self.decay = decay
        self.ridge = ridge
        self.row_weight = row_weight
        self.col_weight = col_weight
        self.iterations = iterations

    def _score(self, network: Network) -> Matrix:
        whole_number("rank", self.rank, 1)
        whole_number("neighbours", self.neighbours, 0)
        whole_number("iterations", self.iterations, 0)
        check_number("decay", self.decay, most=1)
        check_number("ridge", self.ridge)
        check_number("row_weight", self.row_weight, zero=True)
        check_number("col_weight", self.col_weight, zero=True)
        known = network.associations
        rows, cols = side_similarities(network)
        guessed = (self._from_neighbours(known, rows) + self._from_neighbours(known.T, cols).T) / 2
        target = np.maximum(known, guessed)

        left, singular, right = np.linalg.svd(target, full_matrices=False)
        # A null direction is arbitrary, and the similarity terms would let it grow.
        rank = min(self.rank, int(np.count_nonzero(singular > 1e-8 * singular[0])))
        root = np.sqrt(singular[:rank])
        u, v = left[:, :rank] * root, right[:rank].T * root
        # ‖S − UUᵀ‖² depends on U through the symmetric part of S alone.
        rows, cols = (rows + rows.T) / 2, (cols + cols.T) / 2
        for _ in range(self.iterations):
            u = self._refit(u, v, target, rows, self.row_weight)
            v = self._refit(v, u, target.T, cols, self.col_weight)
        self.row_factors_, self.col_factors_ = u, v
        scores: Matrix = u @ v.T
        return scores

    def _from_neighbours(self, known: Matrix, similarity: Matrix) -> Matrix:
        linked = np.flatnonzero(known.any(axis=1))
        offered = similarity[:, linked]
        offered[linked, np.arange(len(linked))] = 0
        nearest = np.argsort(-offered, axis=1, kind="stable")[:, : self.neighbours]
        likeness = np.take_along_axis(offered, nearest, axis=1)
        shares = likeness * _reciprocal(likeness.sum(axis=1, keepdims=True))
        weights = np.zeros_like(offered)
        np.put_along_axis(weights, nearest, shares * self.decay ** np.arange(shares.shape[1]), 1)
        return weights @ known[linked]

    def _refit(
        self, own: Matrix, other: Matrix, target: Matrix, similarity: Matrix, weight: float
    ) -> Matrix:
        gram = other.T @ other + 2 * weight * own.T @ own + self.ridge * np.eye(own.shape[1])
        solved = np.linalg.solve(gram, (target @ other + 2 * weight * (similarity @ own)).T).T
        # With one of the two factors of UUᵀ held fixed, a whole step overshoots and oscillates.
        halfway: Matrix = (own + solved) / 2
        return halfway


class GraphInference(Model):
    """Heterogeneous graph inference, the core of SLHGISMMA and TLHNSMMA.

    The scores are the fixed point of `F = alpha·R̂·F·Ĉ + (1 − alpha)·A`, with `Ŝ = D^-½·S·D^-½`.
    """

    def __init__(self, alpha: float = 0.4) -> None:
        self.alpha = alpha

    def _score(self, network: Network) -> Matrix:
        check_number("alpha", self.alpha, below=1)
        rows, cols = map(_normalised, side_similarities(network))
        # The fixed point is a geometric series, and squaring doubles the terms summed each step.
        scores, weight = (1 - self.alpha) * network.associations, self.alpha
        for step in range(math.ceil(math.log2(math.log(_TOLERANCE) / math.log(weight) + 1))):
            if step:
                rows, cols, weight = rows @ rows, cols @ cols, weight * weight
            scores = scores + weight * (rows @ scores @ cols)
        return scores


def _normalised(similarity: Matrix) -> Matrix:
    scale = np.sqrt(_reciprocal(similarity.sum(axis=1)))
    normalised: Matrix = similarity * np.outer(scale, scale)
    return normalised


class KernelRidge(Model):
    """Kernel ridge regression, EKRRSMMA's family: the mean of `R(R + λI)⁻¹A` and `A(C + λI)⁻¹C`."""

    def __init__(self, ridge: float = 1.0) -> None:
        self.ridge = ridge

    def _score(self, network: Network) -> Matrix:
        check_number("ridge", self.ridge)
        known = network.associations
        rows, cols = side_similarities(network)
        return (self._smoothed(rows, known) + self._smoothed(cols.T, known.T).T) / 2

    def _smoothed(self, kernel: Matrix, known: Matrix) -> Matrix:
        try:
            solved = np.linalg.solve(kernel + self.ridge * np.eye(len(kernel)), known)
        except np.linalg.LinAlgError:
            raise ValueError(
                f"a similarity has the eigenvalue {-self.ridge:g}, which ridge={self.ridge:g} "
                "cancels: choose a larger ridge"
            ) from None
        smoothed: Matrix = kernel @ solved
        return smoothed
