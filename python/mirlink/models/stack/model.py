"""The model that ties hiding, features and learners together."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import threadpool_limits

from mirlink._checks import whole_number
from mirlink._limits import check_memory
from mirlink.models import parse_model
from mirlink.models.base import Model
from mirlink.models.stack.cold_start import with_new_nodes_ranked
from mirlink.models.stack.examples import rough_score
from mirlink.models.stack.features import features
from mirlink.models.stack.scoring import band_pairs, pair_evidence
from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import Features, Matrix

if TYPE_CHECKING:
    from mirlink.network import Network

_RULE_PAIRS = 10  # with this many known pairs, the fixed rule has lost half its weight
_LEAST_RULE_WEIGHT = 0.15


class Stack(Model):
    """Learns how to weigh many kinds of evidence, by hiding pairs of the network and finding them.

    Known pairs score 1. An unknown pair's score estimates the chance that it is a missing pair,
    supposing that a tenth of all true pairs are missing, at random.

    Args:
        parts: the known pairs are dealt into this many parts, each hidden in turn.
        members: the number of small neural networks averaged; half as many more rank for the
            rows without a pair, and as many for such columns.
        completion: a model, or a name such as "bnnr", whose scores become one more feature.
            It is fitted anew for each hidden part, so this is slow.
        seed: decides what is hidden and drawn; None gives another result each time.
        trees: how many gradient-boosted trees join the networks; 100 rank a little better.
    """

    def __init__(
        self,
        parts: int = 10,
        members: int = 4,
        completion: Model | str | None = None,
        seed: int | None = 0,
        trees: int = 0,
    ) -> None:
        self.parts = parts
        self.members = members
        self.completion = completion
        self.seed = seed
        self.trees = trees

    def _score(self, network: Network) -> NDArray[np.float64]:
        whole_number("parts", self.parts, 2)
        whole_number("members", self.members, 1)
        whole_number("trees", self.trees, 0)
        if self.seed is not None:
            whole_number("seed", self.seed, 0)
        completion = self._completion()
        known = network.associations != 0
        if known.all() or not known.any():
            return network.associations.copy()
        check_memory(_needed_bytes(*known.shape), "Stack")
        # Training amplifies rounding, and the rounding of a product follows its thread count.
        with threadpool_limits(1, user_api="blas"):
            odds = self._log_odds(network, completion)
        scores: NDArray[np.float64] = np.where(known, 1, expit(odds))
        return scores

    def _completion(self) -> Model | None:
        if isinstance(self.completion, str):
            return parse_model(self.completion)
        if self.completion is None or isinstance(self.completion, Model):
            return copy.deepcopy(self.completion)
        raise ValueError(
            f"completion must be a model, a name such as 'bnnr', or None, not {self.completion!r}"
        )

    def _log_odds(self, network: Network, completion: Model | None) -> NDArray[np.float64]:
        known = network.associations != 0
        rows = Side(network.row_similarity, network.row_views, network.shape[0])
        cols = Side(network.col_similarity, network.col_views, network.shape[1])

        def describe(visible: Matrix) -> Features:
            yield from features(visible, rows, cols)
            if completion is not None:
                scores = completion.fit(network.with_associations(visible)).scores_
                yield (scores / (np.abs(scores).max() or 1)).astype(np.float32)

        count = int(np.count_nonzero(known))
        odds = np.full(known.shape, np.log(count / 9 / (known.size - count)))
        if count > 1:
            rng = np.random.default_rng(self.seed)
            evidence = pair_evidence(known, describe, self.parts, self.members, self.trees, rng)
            odds += with_new_nodes_ranked(evidence, known, rows, cols, (self.members + 1) // 2, rng)
        # A handful of pairs teaches nothing, so a fixed rule leads until there are more. It
        # always keeps a say, because the pairs still to be found are not missing at random.
        pairs = known.astype(np.float32)
        rule = np.log(rough_score(next(describe(pairs)), pairs))
        odds += rule * max(_RULE_PAIRS / (_RULE_PAIRS + count), _LEAST_RULE_WEIGHT)
        return odds


def _needed_bytes(rows: int, cols: int) -> int:
    """Kernels of both sides, working copies of the scores, and one band's features."""
    pairs = rows * cols
    return 100 * (rows**2 + cols**2) + 80 * pairs + 400 * min(pairs, band_pairs(pairs))
