"""Small neural networks that tell hidden pairs from unknown ones.

scikit-learn's has no averaging of weights and no level for a group of examples. It ranked worse
on these features, and takes longer to import than this takes to train.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mirlink.models.stack.examples import Examples
from mirlink.models.stack.weights import Matrix

_UNKNOWN_PER_HIDDEN = 20.0  # the total weight of unknown pairs over that of hidden ones
_PENALTY, _LEVEL_PENALTY = 20.0, 10.0
_UNITS = 32
_BATCH = 256
_STEP = 0.01
_FEWEST_STEPS, _MOST_STEPS = 300, 1200


class Networks:
    """The mean of several networks. `doubt` multiplies the penalty on each feature's weights."""

    def __init__(
        self, examples: Examples, members: int, rng: np.random.Generator, doubt: Matrix | float = 1
    ) -> None:
        # Raw votes tell the strongest apart and their roots the faint ones, so members differ.
        self._members = [_Member(examples, doubt, each % 2 == 1, rng) for each in range(members)]

    def evidence(self, features: Matrix) -> Matrix:
        """For each row of features, the log of how much commoner it is among hidden pairs."""
        inputs = features, _roots(features)
        mean: Matrix = np.mean([member.log_odds(inputs) for member in self._members], axis=0)
        mean += np.log(_UNKNOWN_PER_HIDDEN)
        return mean


def _roots(features: Matrix) -> Matrix:
    roots: Matrix = np.divide(features, np.sqrt(np.abs(features) + 0.01))
    return roots


class _Member:
    """One hidden layer of rectified units, fitted to weighted log loss with an L2 penalty."""

    def __init__(
        self, examples: Examples, doubt: Matrix | float, rooted: bool, rng: np.random.Generator
    ) -> None:
        self._rooted = rooted
        inputs = _roots(examples.features) if rooted else examples.features
        centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
        standard = examples._replace(features=(inputs - centre) / scale)
        first, bias, self._second, self._offset, _ = _train(standard, doubt, rng)
        self._first = first / scale[:, None]
        self._bias = bias - centre @ self._first

    def log_odds(self, raw_and_roots: tuple[Matrix, Matrix]) -> Matrix:
        units = raw_and_roots[self._rooted] @ self._first
        units += self._bias
        odds: Matrix = np.maximum(units, 0, out=units) @ self._second + self._offset
        return odds


def _balanced_weights(examples: Examples) -> NDArray[np.float64]:
    """Each hidden pair weighs 1, whatever the size of the network around it."""
    total = _UNKNOWN_PER_HIDDEN * np.count_nonzero(examples.hidden)
    unknown = examples.weights * (total / examples.weights[~examples.hidden].sum())
    return np.where(examples.hidden, 1, unknown)


def _layers(flat: Matrix, width: int) -> list[Matrix]:
    """Views of the first layer, its bias, the second layer, its offset and the groups' levels."""
    first, *rest = np.split(flat, np.cumsum([width * _UNITS, _UNITS, _UNITS, 1]))
    return [first.reshape(width, _UNITS), *rest]


def _train(examples: Examples, doubt: Matrix | float, rng: np.random.Generator) -> list[Matrix]:
    """Adam, averaging the weights over the second half of the steps."""
    inputs, hidden, _, groups = examples
    found, width = int(np.count_nonzero(hidden)), inputs.shape[1]
    steps = min(max(found, _FEWEST_STEPS), _MOST_STEPS)
    weights = _balanced_weights(examples)
    chance = np.sqrt(weights) * (1 + hidden)
    chance /= chance.sum()
    batches = rng.choice(len(inputs), (steps, _BATCH), p=chance)
    shares = (weights[batches] / chance[batches] / (found * _BATCH)).astype(np.float32)

    size = (width + 2) * _UNITS + 2 + groups.max()
    flat, gradient, decay, mean, square, total = np.zeros((6, size), np.float32)
    first, bias, second, offset, levels = _layers(flat, width)
    first[:] = rng.normal(0, 0.5 / np.sqrt(width), first.shape)
    second[:] = rng.normal(0, 0.1, _UNITS)
    offset[:] = -np.log(_UNKNOWN_PER_HIDDEN) - 1
    penalties = _PENALTY * np.reshape(doubt, (-1, 1)), _PENALTY, _LEVEL_PENALTY
    for layer, penalty in zip(_layers(decay, width)[::2], penalties, strict=True):
        layer[:] = penalty / found
    to_first, to_bias, to_second, to_offset, to_levels = _layers(gradient, width)

    for step, (batch, share) in enumerate(zip(batches, shares, strict=True), 1):
        given, group = inputs[batch], groups[batch]
        units = np.maximum(given @ first + bias, 0)
        error = (expit(units @ second + offset + levels[group]) - hidden[batch]) * share
        back = error[:, None] * second * (units > 0)
        to_first[:], to_bias[:] = given.T @ back, back.sum(axis=0)
        to_second[:], to_offset[:] = error @ units, error.sum()
        to_levels[:] = np.bincount(group, error, len(levels))
        gradient += decay * flat
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        flat -= _STEP * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-7)
        # An idle unit's weights decay into subnormal numbers, which are very slow to multiply.
        flat[np.abs(flat) < 1e-12] = 0
        if step > steps // 2:
            total += flat
    return _layers(total / (steps - steps // 2), width)
