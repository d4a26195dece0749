"""Similarity from the associations themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from mirlink.network import Network


def gip(profiles: Any) -> NDArray[np.float64]:
    """The Gaussian interaction profile kernel of the rows: exp(−‖aᵢ − aⱼ‖² / mean ‖aᵢ‖²).

    With no associations at all it is the identity. For the columns, pass the transpose.
    """
    dense = profiles.toarray() if hasattr(profiles, "toarray") else profiles
    values = np.asarray(dense, dtype=np.float64)
    if values.ndim != 2:
        raise ValueError(f"profiles must be a matrix, not an array of shape {values.shape}")
    lengths = np.einsum("ij,ij->i", values, values)
    if not np.isfinite(lengths).all():
        row = int(np.argmin(np.isfinite(lengths)))
        col = int(np.argmax(np.abs(values[row])))
        raise ValueError(f"profiles[{row}, {col}] is {values[row, col]}; it must be finite")
    if not lengths.any():
        return np.eye(len(values))
    kernel: NDArray[np.float64] = values @ values.T
    bandwidth = lengths.mean()
    for line, length in zip(kernel, lengths, strict=True):  # a line at a time stays in cache
        line[:] = np.exp(np.minimum(2 * line - (length + lengths), 0) / bandwidth)
    np.fill_diagonal(kernel, 1)
    return kernel


def side_similarities(network: Network) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The row and column similarities, with GIP of the network's own pairs for a missing one."""
    rows, cols = network.row_similarity, network.col_similarity
    return (
        gip(network.associations) if rows is None else rows,
        gip(network.associations.T) if cols is None else cols,
    )
