"""Evidence for every pair, computed from the visible pairs alone.

Features come one at a time, so a caller keeps only the entries that it needs. Each is a matrix
that broadcasts to the shape of the associations.
"""

import numpy as np

from mirlink.models.stack.side import Side
from mirlink.models.stack.voters import Voters
from mirlink.models.stack.weights import Features, Matrix


def features(pairs: Matrix, row_side: Side, col_side: Side) -> Features:
    """All features. The first is a usable score by itself, and never negative."""
    rows = Voters(pairs, row_side, col_side)
    cols = Voters(np.ascontiguousarray(pairs.T), col_side, row_side)
    estimate = np.maximum(rows.blend.T + cols.blend, 0) / 2
    yield estimate
    yield from (trait[:, None] for trait in rows.traits())
    yield from (trait[None, :] for trait in cols.traits())
    yield from (vote.T for vote in rows.votes())
    yield from cols.votes()

    # How well each kind of evidence explains a node's own pairs says how far to trust it there.
    for vote in rows.blend.T, rows.regression.T, cols.blend, cols.regression:
        explained = vote * pairs
        yield explained.sum(axis=1, keepdims=True) / (rows.degree[:, None] + 1)
        yield explained.sum(axis=0, keepdims=True) / (cols.degree + 1)

    # Two steps reach pairs for which neither the row nor the column has a direct neighbour.
    yield rows.smooth(cols.regression.T).T
    yield cols.smooth(rows.regression.T)
    filled = np.maximum(pairs, estimate)
    yield rows.smooth(filled.T).T
    yield cols.smooth(filled)
    yield rows.lookalike_votes(filled).T
    yield cols.lookalike_votes(filled.T)
    by_rows, by_cols = rows.diffusion(), cols.diffusion()
    yield by_rows.T @ (rows.profiles[:, cols.linked] @ by_cols)
    rivals = estimate * (1 - pairs)
    yield by_rows.T @ rivals[rows.linked]
    yield rivals[:, cols.linked] @ by_cols
    for axis in 0, 1:
        yield estimate / (rivals.max(axis, keepdims=True) + 0.02)
