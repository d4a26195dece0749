"""The baseline that knows only how well studied each row and column is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mirlink.models.base import Model

if TYPE_CHECKING:
    from mirlink.network import Network

# Added to the degrees so that a zero on one side does not erase the order on the other.
ROW_OFFSET = 0.01
COL_OFFSET = 0.5


class Degree(Model):
    """Scores a pair by (row degree + 0.01) × (column degree + 0.5), using no similarity."""

    def _score(self, network: Network) -> NDArray[np.float64]:
        known = network.associations
        return np.outer(known.sum(axis=1) + ROW_OFFSET, known.sum(axis=0) + COL_OFFSET)
