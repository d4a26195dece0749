"""Gradient-boosted trees, whose errors differ from those of the neural networks."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController

from mirlink.models.stack.examples import Examples
from mirlink.models.stack.weights import Matrix

_UNKNOWN_PAIRS = 30000


class Trees:
    def __init__(self, examples: Examples, count: int, rng: np.random.Generator) -> None:
        # Weights make scikit-learn's binning many times slower, so they go into a second draw.
        # It still leans toward the unknown pairs that look known.
        chance = examples.weights**0.7 * ~examples.hidden
        kept = examples.hidden | (rng.random(len(chance)) < chance * _UNKNOWN_PAIRS / chance.sum())
        hidden = examples.hidden[kept]
        self._prior = np.log(hidden.mean() / (1 - hidden.mean()))
        self._threads = ThreadpoolController()
        with self._threads.limit(limits=1):
            self._model = HistGradientBoostingClassifier(
                learning_rate=min(8 / count, 0.15),
                max_iter=count,
                max_leaf_nodes=12,
                l2_regularization=10,
                max_features=0.2,
                max_bins=31,
                early_stopping=False,
                random_state=rng.integers(2**31),
            ).fit(examples.features[kept], hidden)

    def evidence(self, features: Matrix) -> Matrix:
        with self._threads.limit(limits=1):
            evidence: Matrix = self._model.decision_function(features) - self._prior
        return evidence
