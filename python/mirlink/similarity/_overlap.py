"""Shared features over all features: Jaccard's index, which chemists call Tanimoto's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mirlink._matrices import Array

Counts = NDArray[np.float32]  # exact up to 16 million, and its product is twice as fast

_BAND = 512
# BLAS multiplies some hundreds of times faster than a sparse product, whose work falls with the
# square of a feature's frequency; so a feature is cheaper dense above about this share of items.
_DENSE_SHARE = 0.04
_DENSE_FEATURES_AT_ONCE = 4096


def ratios(shared: Counts, row_sizes: NDArray[Any], col_sizes: NDArray[Any]) -> Array:
    """Intersection over union, from the sizes of the sets and of their intersections."""
    result = np.empty(shared.shape)
    across = col_sizes.astype(np.float64)
    for line, common, size in zip(result, shared, row_sizes, strict=True):
        np.divide(common, np.maximum(across + size - common, 1), out=line)
    return result


def shared_counts(members: Any) -> Counts:
    """`members @ members.T`, dense, for a sparse 0/1 matrix of items by features."""
    items = members.shape[0]
    by_feature = members.tocsc()
    frequent = np.diff(by_feature.indptr) > _DENSE_SHARE * items
    shared = np.zeros((items, items), dtype=np.float32)

    dense_features = np.flatnonzero(frequent)
    for start in range(0, len(dense_features), _DENSE_FEATURES_AT_ONCE):
        block = by_feature[:, dense_features[start : start + _DENSE_FEATURES_AT_ONCE]].toarray()
        shared += block @ block.T

    rare = by_feature[:, ~frequent]
    by_item = rare.tocsr()
    for start in range(0, items, _BAND):
        shared[start : start + _BAND] += (by_item[start : start + _BAND] @ rare.T).toarray()
    return shared
