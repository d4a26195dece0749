"""A small neural network that tells hidden pairs from unknown ones.

scikit-learn's has no averaging of weights and no offset for a group of examples. It ranked worse
on these features, and takes longer to import than this takes to train.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mirlink.models.stack.examples import Examples
from mirlink.models.stack.side import Matrix

UNKNOWN_PER_HIDDEN = 20.0
"""The total weight of the unknown pairs over that of the hidden ones, in training."""

_UNITS = 32
_BATCH = 256
_STEP = 0.01
_FEWEST_STEPS, _MOST_STEPS = 300, 1200


class Learner:
    """One hidden layer of rectified units, fitted to weighted log loss with an L2 penalty."""

    def __init__(
        self, examples: Examples, penalty: float, compress: bool, rng: np.random.Generator
    ) -> None:
        self._compress = compress
        inputs = self._inputs(examples.features)
        centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
        first, bias, self._second, offsets = _train(
            (inputs - centre) / scale, examples, penalty, rng
        )
        self._first = first / scale[:, None]
        self._bias = bias - centre @ self._first
        self._offset = offsets[0]

    def _inputs(self, features: Matrix) -> Matrix:
        # Raw votes tell the strongest apart and their roots the faint ones, so members differ.
        if not self._compress:
            return features
        roots: Matrix = np.divide(features, np.sqrt(np.abs(features) + 0.01))
        return roots

    def log_odds(self, features: Matrix) -> Matrix:
        units = self._inputs(features) @ self._first
        units += self._bias
        odds: Matrix = np.maximum(units, 0, out=units) @ self._second + self._offset
        return odds


def _balanced_weights(examples: Examples) -> NDArray[np.float64]:
    """Each hidden pair weighs 1, whatever the size of the network around it."""
    weights = np.where(examples.hidden, 1, examples.weights)
    for kind in examples.whole_node, ~examples.whole_node:
        unknown = kind & ~examples.hidden
        if unknown.any():
            total = UNKNOWN_PER_HIDDEN * np.count_nonzero(kind & examples.hidden)
            weights[unknown] *= total / weights[unknown].sum()
    return weights


def _layers(flat: Matrix) -> list[Matrix]:
    """Views of the first layer, its bias, the second layer, and the two kinds' offsets."""
    first, *rest = np.split(flat, [-2 * _UNITS - 2, -_UNITS - 2, -2])
    return [first.reshape(-1, _UNITS), *rest]


def _train(
    inputs: Matrix, examples: Examples, penalty: float, rng: np.random.Generator
) -> list[Matrix]:
    """Adam, averaging the weights over the second half of the steps."""
    found = int(np.count_nonzero(examples.hidden))
    steps = min(max(found, _FEWEST_STEPS), _MOST_STEPS)
    weights = _balanced_weights(examples)
    chance = np.sqrt(weights) * (1 + examples.hidden)
    chance /= chance.sum()
    batches = rng.choice(len(inputs), (steps, _BATCH), p=chance)
    shares = (weights[batches] / chance[batches] / (found * _BATCH)).astype(np.float32)
    # Hiding whole nodes makes their pairs commoner; an offset of its own absorbs that.
    kinds = np.stack([np.ones(len(inputs)), examples.whole_node], axis=1, dtype=np.float32)

    size = (inputs.shape[1] + 2) * _UNITS + 2
    flat, gradient, decay, mean, square, total = np.zeros((6, size), np.float32)
    first, bias, second, offsets = _layers(flat)
    first[:] = rng.normal(0, 0.5 / np.sqrt(len(first)), first.shape)
    second[:] = rng.normal(0, 0.1, _UNITS)
    offsets[0] = -np.log(UNKNOWN_PER_HIDDEN) - 1
    for layer in _layers(decay)[::2]:
        layer[:] = penalty / found
    to_first, to_bias, to_second, to_offsets = _layers(gradient)

    for step, (batch, share) in enumerate(zip(batches, shares, strict=True), 1):
        given, kind = inputs[batch], kinds[batch]
        units = np.maximum(given @ first + bias, 0)
        error = (expit(units @ second + kind @ offsets) - examples.hidden[batch]) * share
        back = error[:, None] * second * (units > 0)
        to_first[:], to_bias[:] = given.T @ back, back.sum(axis=0)
        to_second[:], to_offsets[:] = error @ units, error @ kind
        gradient += decay * flat
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        flat -= _STEP * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-7)
        # An idle unit's weights decay into subnormal numbers, which are very slow to multiply.
        flat[np.abs(flat) < 1e-12] = 0
        if step > steps // 2:
            total += flat
    return _layers(total / (steps - steps // 2))
