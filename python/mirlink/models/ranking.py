"""The order of pairs: by falling score, and among equal scores by position in the network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

    from mirlink.network import Network

Indices = NDArray[np.intp]
Matrix = NDArray[np.float64]


def best_unknown(
    scores: Matrix, associations: Matrix, k: int | None, *, row: int | None, col: int | None
) -> tuple[Indices, Indices]:
    """Rows and columns of the `k` best unknown pairs, best first, sorting those alone."""
    window = tuple(slice(None) if at is None else slice(at, at + 1) for at in (row, col))
    unknown = associations[window] == 0
    costs = np.negative(scores[window], order="C")
    costs[~unknown] = np.inf
    available = int(np.count_nonzero(unknown))
    chosen = smallest(costs.ravel(), available if k is None else min(k, available))
    rows, cols = np.unravel_index(chosen, costs.shape)
    return rows + (row or 0), cols + (col or 0)


def smallest(values: NDArray[np.float64], k: int) -> Indices:
    """The first `k` positions of a stable sort of `values`."""
    if k == 0:
        return np.empty(0, dtype=np.intp)
    # A sample's k-th value bounds the true one from above, so only the few values below it compete.
    # That also keeps the masses of equal scores, on which selection is slow, out of the partition.
    sample = values[:: max(1, int(np.sqrt(len(values) / k)))]
    bound = np.partition(sample, k - 1)[k - 1]
    below = np.flatnonzero(values < bound)
    if len(below) > k:
        bound = np.partition(values[below], k - 1)[k - 1]
        below = below[values[below] < bound]
    tied = np.flatnonzero(values == bound)[: k - len(below)]
    return np.concatenate([below[np.argsort(values[below], kind="stable")], tied])


def ranks(scores: Matrix, associations: Matrix, rows: Indices, cols: Indices) -> Indices:
    """For each pair, one more than the number of unknown pairs that come before it."""
    asked = scores[rows, cols]
    rivals = np.flatnonzero((associations == 0) & (scores >= asked.min(initial=np.inf)))
    # NumPy orders complex numbers by real part, then imaginary: here by score, then position.
    order = np.sort(1j * rivals - scores.ravel()[rivals])
    before: Indices = np.searchsorted(order, 1j * (rows * scores.shape[1] + cols) - asked)
    return before + 1


def headings(network: Network) -> tuple[str, str]:
    """The network's words for its two sides, told apart where they are the same."""
    if network.row_kind == network.col_kind:
        return f"{network.row_kind} 1", f"{network.col_kind} 2"
    return network.row_kind, network.col_kind


def pair_table(
    network: Network, rows: Indices, cols: Indices, columns: Mapping[str, Any]
) -> pd.DataFrame:
    """The pairs' names under the network's own words, then `columns`."""
    import pandas as pd

    sides = zip(
        headings(network), (network.row_names, network.col_names), (rows, cols), strict=True
    )
    named = {
        f"{heading} name" if heading in columns else heading: np.array(names, dtype=object)[chosen]
        for heading, names, chosen in sides
    }
    return pd.DataFrame({**named, **columns})
