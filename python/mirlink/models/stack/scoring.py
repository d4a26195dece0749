"""Applying the learners to every pair, in blocks."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logsumexp

from mirlink.models.stack.examples import Describe, Mask
from mirlink.models.stack.learner import Learner
from mirlink.models.stack.side import Matrix

BAND_PAIRS = 2**21  # whose features are held at once: about 400 MB
_BLOCK_PAIRS = 2**12  # scored at once, to stay in the processor's cache
_NEW_NODE_SHARE = 0.8


def log_odds(
    known: Mask, describe: Describe, general: Sequence[Learner], new_node: Sequence[Learner]
) -> Matrix:
    """The general learners' mean, reordered for nodes without a pair by those trained on such."""
    new_rows, new_cols = ~known.any(axis=1)[:, None], ~known.any(axis=0)
    unlinked = new_rows | new_cols
    odds, new_odds = np.zeros((2, *known.shape), np.float32)
    for rows, block in _blocks(known, describe):
        odds[rows] = _mean(general, block).reshape(-1, known.shape[1])
        if new_node and unlinked[rows].any():
            new_odds[rows] = _mean(new_node, block).reshape(-1, known.shape[1])
    for region in new_rows & ~new_cols, ~new_rows & new_cols, new_rows & new_cols:
        if new_node and region.any():
            # How likely such a node is to have any pair is the general learners' to say.
            before = odds[region]
            after = before + _NEW_NODE_SHARE * (new_odds[region] - before)
            odds[region] = after + (logsumexp(before) - logsumexp(after))
    result: Matrix = odds
    return result


def _mean(learners: Sequence[Learner], block: Matrix) -> Matrix:
    mean: Matrix = np.mean([learner.log_odds(block) for learner in learners], axis=0)
    return mean


def _blocks(known: Mask, describe: Describe) -> Iterator[tuple[slice, Matrix]]:
    """Runs of rows with their pairs' features, which are computed anew for each band of rows."""
    height, width = known.shape
    band_rows, block_rows = max(BAND_PAIRS // width, 1), max(_BLOCK_PAIRS // width, 1)
    for top in range(0, height, band_rows):
        bottom = min(top + band_rows, height)
        band = [
            np.broadcast_to(
                (feature if len(feature) == 1 else feature[top:bottom]).astype(np.float32, "C"),
                (bottom - top, width),
            )
            for feature in describe(known.astype(np.float32))
        ]
        for start in range(0, bottom - top, block_rows):
            block = np.array([feature[start : start + block_rows] for feature in band])
            rows = slice(top + start, top + start + block.shape[1])
            yield rows, block.reshape(len(band), -1).T
        del band
