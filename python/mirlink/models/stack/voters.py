"""Votes for a pair from one side: a row's neighbours vote for the columns that they hit."""

import numpy as np
from scipy import sparse

from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import (
    Features,
    Matrix,
    cosine,
    hollow,
    ridge_among,
    ridge_weights,
    shares,
    strongest,
)


class Voters:
    """One side's nodes and their visible pairs. Results have a column for each of these nodes.

    Only linked nodes, those with a pair, can vote. Kernels of profiles are kept to them, which
    saves most of the work where most nodes have no pair.
    """

    def __init__(self, pairs: Matrix, side: Side, other: Side) -> None:
        self._side, self._other = side, other
        self.degree: Matrix = pairs.sum(axis=1)
        self._partner_degree = pairs.sum(axis=0)
        self._is_linked = (self.degree > 0).astype(np.float32)
        self.linked = np.flatnonzero(self.degree)
        self._place = np.cumsum(self.degree > 0) - 1

        self._dense = profiles = pairs[self.linked]
        self.profiles = sparse.csr_array(profiles)
        self._linked_voters = self.profiles.T.tocsr()
        by_partner = self._linked_voters
        self._voters = sparse.csr_array(
            (by_partner.data, self.linked[by_partner.indices], by_partner.indptr), pairs.T.shape
        )

        self._shared = self.profiles @ profiles.T
        # Sharing a partner that few others have says more.
        self._rare_shared = self.profiles @ (profiles / np.maximum(self._partner_degree, 1)).T
        self._cosine = cosine(self._rare_shared)
        self._kernel = self._among_linked(side.kernel)

        shared = self._spread(self._shared / (2 * self.degree[self.linked].mean()))
        self._blend = ridge_among(side.kernel[self.linked] + shared, self.linked, 2.0)
        self.blend: Matrix = self._linked_voters @ self._blend
        """Regression on similarity and shared partners together."""
        self.regression: Matrix = self._voters @ side.regression
        """Regression on similarity alone."""

    def smooth(self, scores: Matrix) -> Matrix:
        """The blend's regression, applied to other scores in place of the pairs."""
        return scores[:, self.linked] @ self._blend

    def diffusion(self) -> Matrix:
        """Weights of a mean over the linked nodes that are alike in profile and similarity."""
        likeness = hollow(self._cosine) ** 2 * (self._among_linked(self._side.neighbours) + 0.1)
        return shares(self._spread(likeness) + 0.05 * self._side.nearest[self.linked])

    def lookalike_votes(self, filled: Matrix) -> Matrix:
        """Votes of the nodes whose profiles resemble the estimated one in `filled`."""
        overlap = self.profiles @ (filled / (self._partner_degree + 1)).T
        overlap[np.arange(len(self.linked)), self.linked] = 0
        weights = shares(overlap * overlap / self.degree[self.linked, None], 1e-6)
        votes: Matrix = self._linked_voters @ weights
        return votes

    def traits(self) -> Features:
        """One value a node: how studied it and its neighbours are, and how alike its partners."""
        side, degree, linked = self._side, self.degree, self._is_linked
        log_degree = np.log1p(degree)
        yield log_degree
        yield 1 - linked
        yield from side.traits
        yield side.neighbours[self.linked].max(axis=0)
        yield side.twins[self.linked].max(axis=0)
        yield np.log1p(degree @ side.nearest / (linked @ side.nearest + 1e-3))
        yield (linked - linked.mean()) @ side.regression
        yield (log_degree - log_degree.mean()) @ side.regression
        yield np.log1p(self._partner_degree) @ self._voters / np.maximum(degree, 1)
        alike = self.profiles.multiply(self.profiles @ self._other.neighbours).sum(axis=1)
        yield self._spread(alike) / np.maximum(degree * (degree - 1), 1)
        yield self._spread(hollow(self._cosine).max(axis=0))

    def votes(self) -> Features:
        yield self.blend
        yield self.regression
        yield from self._similarity_votes()
        for kind in self._profile_votes, self._profile_regressions, self._surprise_votes:
            yield from map(self._spread, kind())
        yield from self._agreement_votes()

    def _similarity_votes(self) -> Features:
        side, voters, linked = self._side, self._voters, self._is_linked
        for weights in side.nearest, side.neighbours:
            yield voters @ weights / (linked @ weights + 1e-3)
        for weights in side.mutual, side.twins, side.sharp_regression, side.copy_regression:
            yield voters @ weights
        best = strongest(voters, side.neighbours)
        yield best
        yield best / (best.max(axis=0) + 1e-3)
        yield strongest(voters, side.twins)
        yield strongest(voters, side.copies)
        # A much studied neighbour that lacks the pair says more against it.
        yield voters @ side.nearest / (self.degree @ side.nearest + 0.1)
        for view in side.views:
            weights = view * view * view
            yield voters @ weights / (linked @ weights + 1e-2)
            yield strongest(voters, view)

    def _profile_votes(self) -> Features:
        voters, degree = self._linked_voters, self.degree[self.linked]
        alike = hollow(self._cosine)
        overlap = hollow(self._shared / (degree[:, None] + degree - self._shared))
        twins = self._among_linked(self._side.twins)
        yield voters @ (hollow(self._rare_shared) / degree[:, None])
        yield voters @ shares(alike * alike * alike, 0.05)
        yield voters @ shares(overlap * overlap * overlap, 0.01)
        yield voters @ shares((alike + 0.1) ** 2 * twins, 0.01)
        yield strongest(voters, overlap)
        yield strongest(voters, overlap * np.sqrt(twins))

    def _profile_regressions(self) -> Features:
        voters, degree = self._linked_voters, self.degree[self.linked]
        yield voters @ ridge_weights(self._cosine, 2.0)
        yield voters @ ridge_weights((self._cosine + 0.3) * self._kernel, 0.5)
        # Profiles count as alike here when their partners are similar, if not the same.
        soft = cosine(self.profiles @ (self.profiles @ self._other.kernel).T)
        yield voters @ ridge_weights(soft * soft * soft * (self._kernel + 1), 1.0)
        distance = (degree[:, None] + degree - 2 * self._shared) / degree.mean()
        yield voters @ ridge_weights(np.exp(-np.minimum(distance, 20)), 1.0)

    def _surprise_votes(self) -> Features:
        """Votes with what the degrees do not explain, so that a missing pair counts against."""
        degree = self.degree[self.linked]
        expected = -np.expm1(np.outer(degree, self._partner_degree) / -degree.sum())
        surprise = (self._dense - expected) / np.sqrt(expected + 0.02)
        alike = cosine(surprise @ surprise.T)
        yield surprise.T @ self._among_linked(self._side.regression)
        yield surprise.T @ ridge_weights(alike * (self._kernel + 0.2) + 0.3 * self._kernel, 1.0)
        yield surprise.T @ hollow(np.maximum(alike, 0) ** 2)

    def _agreement_votes(self) -> Features:
        """Similar nodes, weighed by how alike the two profiles would be if the pair were true."""
        shared = self._spread(self._shared)
        agreement = np.divide(shared + 1, self.degree[self.linked, None] + self.degree - shared)
        similarity = self._side.neighbours[self.linked]
        yield strongest(self._linked_voters, agreement * (similarity * similarity))
        yield self._linked_voters @ (agreement * agreement * self._side.mutual[self.linked])
        yield self._linked_voters @ (agreement * self._side.sharp_regression[self.linked])
        yield strongest(self._linked_voters, agreement * self._side.copies[self.linked])

    def _among_linked(self, matrix: Matrix) -> Matrix:
        return matrix[self.linked].take(self.linked, axis=1)

    def _spread(self, values: Matrix) -> Matrix:
        """From a column for each linked node to one for each node."""
        spread: Matrix = values.take(self._place, axis=-1)
        spread *= self._is_linked
        return spread
