"""Applying the learners to every pair, in blocks."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logsumexp

from mirlink.models.stack.examples import Describe, Mask, linked_nodes
from mirlink.models.stack.learner import Learner
from mirlink.models.stack.side import Matrix

BAND_PAIRS = 2**21  # whose features are held at once: about 400 MB
_BLOCK_PAIRS = 2**12  # scored at once, to stay in the processor's cache
_NEW_NODE_SHARE = 0.9


def log_odds(
    known: Mask, describe: Describe, general: Sequence[Learner], new_node: Sequence[Learner]
) -> Matrix:
    """The general learners' mean, reordered for nodes without a pair by those trained on such."""
    linked_rows, linked_cols = linked_nodes(known), linked_nodes(known.T)
    odds, new_odds = (np.zeros(known.shape, np.float32) for _ in range(2))
    for rows, block in _blocks(known, describe):
        odds[rows] = _mean(general, block).reshape(-1, known.shape[1])
        if new_node:
            new_odds[rows] = _mean(new_node, block).reshape(-1, known.shape[1])
    if new_node:
        _reorder_new_rows(odds, new_odds, linked_rows, linked_cols)
        _reorder_new_rows(odds.T, new_odds.T, linked_cols, linked_rows)
    return odds


def _reorder_new_rows(odds: Matrix, new_odds: Matrix, linked_rows: Mask, linked_cols: Mask) -> None:
    """Share out anew, in place, the odds that the general learners gave to rows without a pair."""
    if linked_rows.all():
        return
    region = np.ix_(~linked_rows, linked_cols)
    before = odds[region]
    change = new_odds[region] - before
    within = before + _NEW_NODE_SHARE * change
    # Only a row with pairs can be hidden. Where most rows have none, such rows are not typical,
    # and say little about which of the others will turn out to have any.
    totals = logsumexp(before + linked_rows.mean() * change, axis=1, keepdims=True)
    totals += logsumexp(before) - logsumexp(totals)
    odds[region] = within - logsumexp(within, axis=1, keepdims=True) + totals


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
