"""Evidence for the pairs of a row that has none, from the rows that have some.

A linked row is described as if it were new: it has no say about itself, and its pairs are taken
out of every count. So one pass hides each row in turn, and leaves all the others visible.
"""

import numpy as np
from scipy import sparse

from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import (
    Features,
    Indices,
    Matrix,
    places,
    ridge_among,
    shares,
    strongest,
)

RULE_FEATURES = slice(1, 5)
"""Those whose plain mean ranks well with no training."""


class Newcomers:
    """Weights here have a row for each linked node, and a column for each node described."""

    def __init__(self, pairs: Matrix, side: Side, other: Side) -> None:
        self._pairs, self._side, self._other = pairs, side, other
        self._linked = linked = np.flatnonzero(pairs.any(axis=1))
        self._profiles = sparse.csr_array(pairs[linked])
        self._voters = self._profiles.T.tocsr()
        self._degree: Matrix = pairs[linked].sum(axis=1, keepdims=True)
        self._modesty: Matrix = np.reciprocal(np.sqrt(self._degree))
        """A row with few pairs says more with each of them."""
        self._partner_degree = pairs.sum(axis=0)
        self._regressions = [
            ridge_among(side.kernel[linked] ** power, linked, ridge)
            for power, ridge in ((1, 1.0), (4, 0.3), (1, 5.0))
        ] + [ridge_among(np.exp(2 * side.likeness[linked] - 2), linked, 0.5)]
        # For each partner, the summed closeness among all the rows that have it.
        self._cohesion = [
            self._profiles.multiply(self._vote(closeness[np.ix_(linked, linked)])).sum(axis=0)
            for closeness in (side.neighbours, side.twins)
        ]

    def features(self, rows: Indices) -> Features:
        """Matrices of `rows` by all columns. The first is a usable score, and never negative."""
        at, other = np.ix_(self._linked, rows), self._other
        others = (self._linked[:, None] != rows).astype(np.float32)
        degree = self._partner_degree - self._pairs[rows]
        popularity = degree / others.sum(axis=0)[:, None]
        votes = [self._vote(weights.take(rows, axis=1)) for weights in self._regressions]
        modest = [self._vote(each.take(rows, axis=1) * self._modesty) for each in self._regressions]
        estimate = np.maximum(votes[0] + votes[1], 0) / 2
        yield estimate

        yield np.log1p(self._vote(self._side.mutual[at]))
        yield modest[0]
        yield popularity @ shares(other.nearest)
        yield estimate @ other.sharp_regression

        yield from (*votes, *modest[1:], popularity, np.log1p(degree), np.minimum(degree, 1))
        yield self._vote(shares(others / self._degree))
        yield estimate / (estimate.max(axis=1, keepdims=True) + 0.05)
        yield estimate / np.sqrt(popularity + 0.01)
        yield popularity @ other.sharp_regression
        for weights in other.regression, shares(other.nearest), shares(other.twins, 0.1):
            yield estimate @ weights
        yield from self._neighbour_votes(rows, others)
        # Rows whose profiles resemble the estimate vote too, even if nothing says they are similar.
        for guess in estimate / (degree + 1), estimate * estimate / np.sqrt(degree + 1):
            overlap = (self._profiles @ guess.T) * others
            yield self._vote(shares(overlap * overlap / self._degree, 1e-6))
        # Similarity says more about a partner whose rows are alike.
        for closeness, cohesion in zip(
            (self._side.neighbours, self._side.twins), self._cohesion, strict=True
        ):
            vote = self._vote(closeness[at])
            among = np.maximum(cohesion - 2 * self._pairs[rows] * vote, 0)
            yield among / (degree * (degree - 1) + 1)
        yield from (trait[:, None] for trait in self._traits(rows, others, estimate))

    def _neighbour_votes(self, rows: Indices, others: Matrix) -> Features:
        side, at = self._side, np.ix_(self._linked, rows)
        near, twins = side.neighbours[at], side.twins[at]
        closeness: Matrix = np.divide(near > 0, places(near.T).T)
        yield from self._mean_and_sum(near * closeness * np.sqrt(closeness))
        yield from self._mean_and_sum(near)
        yield from self._mean_and_sum(near * near * near)
        yield from self._mean_and_sum(twins)
        yield self._vote(shares(side.mutual[at]))
        # How unusual a similarity is, for the voter.
        mean, _, spread, _ = (trait[self._linked, None] for trait in side.traits)
        unusual = np.minimum((near - mean) / (spread + 1e-3), 30)
        yield np.log1p(self._vote(np.exp(unusual) * others))
        yield (best := self._best(near))
        yield best / (near.max(axis=0)[:, None] + 1e-3)
        yield self._best(near * near * self._modesty)
        yield self._best(twins)
        yield self._best(closeness)
        yield self._best(unusual * others)
        for view in side.views:
            yield self._vote(shares(view[at] ** 3, 1e-2))
            yield self._best(view[at])

    def _traits(self, rows: Indices, others: Matrix, estimate: Matrix) -> Features:
        """One value a row, which can only say how many pairs to expect of it."""
        side, at = self._side, np.ix_(self._linked, rows)
        yield from (trait[rows] for trait in side.traits)
        yield estimate.max(axis=1)
        yield np.log1p(estimate.sum(axis=1))
        log_degree = np.log(self._degree)
        surplus = log_degree - (log_degree * others).sum(axis=0) / others.sum(axis=0)
        for weights in self._regressions:
            yield weights[:, rows].sum(axis=0)
            yield (weights[:, rows] * surplus).sum(axis=0)
        for weights in side.neighbours[at], side.twins[at], side.mutual[at]:
            yield weights.max(axis=0)
            yield (shares(weights, 0.01) * surplus).sum(axis=0)

    def _mean_and_sum(self, weights: Matrix) -> Features:
        votes = self._vote(weights)
        yield votes / (weights.sum(axis=0)[:, None] + 1e-3)
        yield np.log1p(votes)

    def _best(self, weights: Matrix) -> Matrix:
        return strongest(self._voters, weights).T

    def _vote(self, weights: Matrix) -> Matrix:
        votes: Matrix = (self._voters @ weights).T
        return votes
