"""Known pairs near a predicted one: what a biologist would look up first."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mirlink.models.ranking import Indices, Matrix, headings, pair_table, smallest
from mirlink.similarity import side_similarities

if TYPE_CHECKING:
    import pandas as pd

    from mirlink.network import Network


def _nearest(similarity: Matrix, item: int, known: Matrix, k: int) -> Indices:
    """The `k` other items most like `item` among those marked in `known`."""
    others: Indices = np.flatnonzero((known != 0) & (similarity[item] > 0))
    others = others[others != item]
    return np.take(others, smallest(-similarity[item, others], min(k, len(others))))


def supporting_pairs(network: Network, row: int, col: int, k: int) -> pd.DataFrame:
    """One line for each supporting pair, with the side that differs and how similar it is."""
    row_similarity, col_similarity = side_similarities(network)
    rows = _nearest(row_similarity, row, network.associations[:, col], k)
    cols = _nearest(col_similarity, col, network.associations[row], k)
    return pair_table(
        network,
        np.concatenate([rows, np.full_like(cols, row)]),
        np.concatenate([np.full_like(rows, col), cols]),
        {
            "via": np.repeat(headings(network), [len(rows), len(cols)]),
            "similarity": np.concatenate([row_similarity[row, rows], col_similarity[col, cols]]),
        },
    )


def evidence_columns(
    network: Network, rows: Indices, cols: Indices, k: int
) -> dict[str, list[str]]:
    """Two columns of text for a table of pairs, each cell like `name (0.82); name (0.61)`."""
    row_similarity, col_similarity = side_similarities(network)
    row_heading, col_heading = headings(network)
    known = network.associations
    return {
        f"{row_heading} evidence": _cells(network.row_names, row_similarity, known, rows, cols, k),
        f"{col_heading} evidence": _cells(
            network.col_names, col_similarity, known.T, cols, rows, k
        ),
    }


def _cells(
    names: list[str], similarity: Matrix, known: Matrix, items: Indices, partners: Indices, k: int
) -> list[str]:
    return [
        "; ".join(
            f"{names[other]} ({similarity[item, other]:.2f})"
            for other in _nearest(similarity, item, known[:, partner], k)
        )
        for item, partner in zip(items.tolist(), partners.tolist(), strict=True)
    ]
