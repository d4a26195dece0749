"""AMCSMMA, TSPN and BNNR: complete the network matrix [[R, A], [Aᵀ, C]] and read off its blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mirlink import similarity
from mirlink.models.base import Model, Progress
from mirlink.solver import Floats, check_size, complete, core_settings

if TYPE_CHECKING:
    from mirlink.network import Network

_AMCSMMA, _TSPN, _BNNR = (core_settings(name, "fast", {}) for name in ("amcsmma", "tspn", "bnnr"))


class Completion(Model):
    """What the three methods share.

    After `fit`: `scores_`; the enhanced `row_similarity_` and `col_similarity_`; `iterations_` and
    `history_` (the relative change of each step), one entry a round; and `converged_`.
    """

    _method: ClassVar[str]
    _progress: Progress | None = None

    def _store(self, arguments: dict[str, Any]) -> None:
        vars(self).update({name: arguments[name] for name in self._defaults()})

    def fit(self, network: Network, *, progress: Progress | None = None) -> Self:
        """Score every pair of `network`, calling `progress` after each solver step."""
        self._progress = progress
        try:
            return super().fit(network)
        finally:
            del self._progress  # a callback need not pickle

    def _score(self, network: Network) -> Floats:
        settings = self.get_params()
        solver, fill_with_gip = settings.pop("solver"), settings.pop("gip", False)
        if fill_with_gip not in (True, False):
            raise ValueError(f"gip must be True or False; got {fill_with_gip!r}")
        rows, nodes = network.shape[0], sum(network.shape)
        check_size((nodes, nodes), True, core_settings(self._method, solver, settings))
        result = complete(
            network_matrix(network, fill_with_gip=fill_with_gip),
            method=self._method,
            solver=solver,
            progress=self._progress,
            **settings,
        )
        self.row_similarity_ = result.matrix[:rows, :rows].copy()
        self.col_similarity_ = result.matrix[rows:, rows:].copy()
        self.iterations_ = result.iterations
        self.history_ = result.history
        self.converged_ = result.converged
        return result.matrix[:rows, rows:].copy()


def network_matrix(network: Network, *, fill_with_gip: bool = False) -> Floats:
    """[[R, A], [Aᵀ, C]]; `fill_with_gip` replaces each similarity of 0 by its GIP value."""
    associations = network.associations
    row_similarity, col_similarity = similarity.side_similarities(network)
    matrix = np.block([[row_similarity, associations], [associations.T, col_similarity]])
    if fill_with_gip:
        rows = len(associations)
        for block, profiles in (
            (matrix[:rows, :rows], associations),
            (matrix[rows:, rows:], associations.T),
        ):
            if not block.all():
                np.copyto(block, similarity.gip(profiles), where=block == 0)
    return matrix


class AMCSMMA(Completion):
    """Truncated nuclear norm completion (Wang et al., Cells 12(8):1123, 2023).

    The `rank` leading singular values go unpenalised. With `retarget`, each round fits the last
    one's result, as the published script does; without, the input, as the paper prints it.
    """

    _method = "amcsmma"

    def __init__(
        self,
        rank: int = _AMCSMMA.rank,
        rounds: int = _AMCSMMA.rounds,
        alpha: float = _AMCSMMA.alpha,
        beta: float = _AMCSMMA.beta,
        *,
        gamma: float = _AMCSMMA.gamma,
        retarget: bool = _AMCSMMA.retarget,
        solver: str = _AMCSMMA.backend.name,
        max_iter: int = _AMCSMMA.max_iter,
        tol1: float = _AMCSMMA.tol1,
        tol2: float = _AMCSMMA.tol2,
    ) -> None:
        self._store(locals())


class TSPN(Completion):
    """Truncated Schatten p-norm completion (Wang et al., Brief. Bioinform. 24(4):bbad234, 2023).

    With `gip`, each similarity of exactly 0 becomes its GIP value, from the pairs being fitted.
    """

    _method = "tspn"

    def __init__(
        self,
        p: float = _TSPN.p,
        rank: int = _TSPN.rank,
        rounds: int = _TSPN.rounds,
        alpha: float = _TSPN.alpha,
        beta: float = _TSPN.beta,
        *,
        gamma: float = _TSPN.gamma,
        gip: bool = True,
        solver: str = _TSPN.backend.name,
        max_iter: int = _TSPN.max_iter,
        tol1: float = _TSPN.tol1,
        tol2: float = _TSPN.tol2,
    ) -> None:
        self._store(locals())


class BNNR(Completion):
    """Bounded nuclear norm regularisation; BNNRSMMA on molecule–miRNA networks."""

    _method = "bnnr"

    def __init__(
        self,
        alpha: float = _BNNR.alpha,
        beta: float = _BNNR.beta,
        *,
        rounds: int = _BNNR.rounds,
        solver: str = _BNNR.backend.name,
        max_iter: int = _BNNR.max_iter,
        tol1: float = _BNNR.tol1,
        tol2: float = _BNNR.tol2,
    ) -> None:
        self._store(locals())
