"""The similarity views of one side of a network, and their weighted fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mirlink._matrices import Array, Matrix, frozen
from mirlink._names import NameIndex


@dataclass(frozen=True)
class Similarities:
    """Views (NaN where a pair is unknown), their weights, and their weighted mean."""

    views: tuple[Array, ...]
    weights: tuple[float, ...]
    fused: Array | None

    @classmethod
    def of(
        cls, side: str, index: NameIndex, views: Sequence[Matrix], weights: Any, known: Any
    ) -> "Similarities":
        """Check the arguments of `side` ("row" or "col") and put them in the order of `index`."""
        weights = _checked_weights(weights, len(views), f"{side}_weights")
        masks = square_matrices(known, f"{side}_known") or [None] * len(views)
        if len(masks) == 1:
            masks *= len(views) or 1
        if len(masks) != len(views):
            raise ValueError(
                f"{side}_known has {len(masks)} matrices for {len(views)} similarity views"
            )
        arrays = tuple(_view(view, mask, index) for view, mask in zip(views, masks, strict=True))
        return cls(arrays, weights, _fuse(arrays, weights) if arrays else None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for array in (*self.views, self.fused):
            if array is not None:
                frozen(array)


def square_matrices(given: Any, where: str) -> list[Matrix | None]:
    """None, one matrix or several as a list, in which None stands for itself."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        parts = {f"{where}[{key!r}]": part for key, part in given.items()}
    elif _is_several(given):
        parts = {f"{where}[{number}]": part for number, part in enumerate(given)}
    else:
        parts = {where: given}
    return [None if part is None else Matrix.of(part, at).square() for at, part in parts.items()]


def _is_several(given: Any) -> bool:
    if not isinstance(given, list | tuple):
        return getattr(given, "ndim", 2) == 3
    if not given:
        return True
    first = given[0]
    return first is None or isinstance(first, Matrix | str) or np.ndim(first) == 2


def _checked_weights(given: Any, count: int, where: str) -> tuple[float, ...]:
    if given is None:
        return (1.0,) * count
    weights = np.atleast_1d(np.asarray(given, dtype=np.float64))
    if weights.shape != (count,):
        raise ValueError(f"{where} has {weights.size} weights for {count} similarity views")
    if count and not (np.isfinite(weights.sum()) and weights.min() >= 0 and weights.any()):
        raise ValueError(f"{where} must be finite, at least 0 and not all 0: {weights.tolist()}")
    return tuple(weights.tolist())


def _view(view: Matrix, mask: Matrix | None, index: NameIndex) -> Array:
    known = None
    if mask is not None:
        if mask.rows is None:  # without labels, it is laid out like its view
            mask = replace(mask, rows=view.rows, cols=view.cols)
        if mask.shape != view.shape:
            raise ValueError(f"{mask.where} has shape {mask.shape}, {view.where} {view.shape}")
        known = np.empty(view.shape, dtype=bool)
        layout = np.ix_(view.order(0, index), view.order(1, index))
        known[layout] = mask.aligned(mask.binary(), index, index)
    return view.aligned(view.similarities(known), index, index)


def _fuse(views: Sequence[Array], weights: Sequence[float]) -> Array:
    """The weighted mean over the views that know a pair; 0 where none does."""
    if len(views) == 1:
        gaps = np.isnan(views[0])
        return frozen(np.where(gaps, 0.0, views[0])) if gaps.any() else views[0]
    fused = np.zeros_like(views[0])
    for start in range(0, len(fused), 64):  # a band at a time keeps the temporaries small
        band = fused[start : start + 64]
        total = np.zeros_like(band)
        for view, weight in zip(views, weights, strict=True):
            part = view[start : start + 64]
            known = ~np.isnan(part)
            np.add(band, weight * part, out=band, where=known)
            total += weight * known
        np.divide(band, total, out=band, where=total > 0)
    return frozen(fused)
