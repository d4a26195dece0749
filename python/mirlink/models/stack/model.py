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
from mirlink.models.stack.examples import Describe, Examples, Mask, make_examples, rough_score
from mirlink.models.stack.features import Features, features
from mirlink.models.stack.learner import UNKNOWN_PER_HIDDEN, Learner
from mirlink.models.stack.scoring import BAND_PAIRS, log_odds
from mirlink.models.stack.side import Matrix, Side

if TYPE_CHECKING:
    from mirlink.network import Network

_PENALTY, _NEW_NODE_PENALTY = 20.0, 40.0
_RULE_PAIRS = 10  # with this many known pairs, the fixed rule has lost half its weight


class Stack(Model):
    """Learns how to weigh many kinds of evidence, by hiding pairs of the network and finding them.

    Known pairs score 1. An unknown pair's score estimates the chance that it is a missing pair,
    supposing that a tenth of all true pairs are missing, at random.

    Args:
        parts: the known pairs are dealt into this many parts, each hidden in turn.
        members: the number of small neural networks averaged; half as many more rank for nodes
            without a pair.
        completion: a model, or a name such as "bnnr", whose scores become one more feature.
            It is fitted anew for each hidden part, so this is slow.
        seed: decides what is hidden and drawn; None gives another result each time.
    """

    def __init__(
        self,
        parts: int = 10,
        members: int = 4,
        completion: Model | str | None = None,
        seed: int | None = 0,
    ) -> None:
        self.parts = parts
        self.members = members
        self.completion = completion
        self.seed = seed

    def _score(self, network: Network) -> NDArray[np.float64]:
        whole_number("parts", self.parts, 2)
        whole_number("members", self.members, 1)
        if self.seed is not None:
            whole_number("seed", self.seed, 0)
        completion = self._completion()
        known = network.associations != 0
        if known.all() or not known.any():
            return network.associations.copy()
        check_memory(_needed_bytes(*known.shape), "Stack")
        # Training amplifies rounding, and the rounding of a product follows its thread count.
        with threadpool_limits(1, user_api="blas"):
            odds = self._log_odds(known, _describer(network, completion))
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

    def _log_odds(self, known: Mask, describe: Describe) -> NDArray[np.float64]:
        rng = np.random.default_rng(self.seed)
        count = int(np.count_nonzero(known))
        odds = np.full(known.shape, np.log(count / 9 / (known.size - count)))
        if (examples := make_examples(known, describe, self.parts, rng)) is not None:
            by_pair = examples.where(~examples.whole_node)
            general = _learners(by_pair, _PENALTY, self.members, rng)
            wanted = (self.members + 1) // 2 if examples.whole_node.any() else 0
            new_node = _learners(examples.where(examples.unlinked), _NEW_NODE_PENALTY, wanted, rng)
            if general:
                odds += log_odds(known, describe, general, new_node) + np.log(UNKNOWN_PER_HIDDEN)
        # A handful of pairs teaches nothing, so a fixed rule leads until there are more.
        pairs = known.astype(np.float32)
        rule = np.log(rough_score(next(describe(pairs)), pairs))
        odds += rule * (_RULE_PAIRS / (_RULE_PAIRS + count))
        return odds


def _learners(
    examples: Examples, penalty: float, count: int, rng: np.random.Generator
) -> list[Learner]:
    if examples.hidden.all() or not examples.hidden.any():
        return []
    return [Learner(examples, penalty, member % 2 == 1, rng) for member in range(count)]


def _describer(network: Network, completion: Model | None) -> Describe:
    rows = Side(network.row_similarity, network.row_views, network.shape[0])
    cols = Side(network.col_similarity, network.col_views, network.shape[1])

    def describe(visible: Matrix) -> Features:
        yield from features(visible, rows, cols)
        if completion is not None:
            scores = completion.fit(network.with_associations(visible)).scores_
            yield (scores / (np.abs(scores).max() or 1)).astype(np.float32)

    return describe


def _needed_bytes(rows: int, cols: int) -> int:
    """Kernels of both sides, working copies of the scores, and one band's features."""
    pairs = rows * cols
    return 72 * (rows**2 + cols**2) + 80 * pairs + 200 * min(pairs, BAND_PAIRS)
