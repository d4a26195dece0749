"""A caller's array, sparse matrix or DataFrame as a checked, read-only float64 array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mirlink._names import NameIndex, as_names

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

_ROUNDING = 1e-12  # a cosine of 1 + 2e-16 is a similarity of 1


@dataclass(frozen=True)
class Matrix:
    """Values not yet converted, with their labels and the way to point at one of their cells.

    `row_start` and `col_start` stand for labels that merely count up from 0 or 1, as pandas and R
    give to tables that have none: they are names only if the other inputs use the same numbers.
    """

    values: Any
    where: str
    rows: Sequence[str] | None = None
    cols: Sequence[str] | None = None
    place: Callable[[int, int], str] | None = None
    row_start: int | None = None
    col_start: int | None = None

    @classmethod
    def of(cls, given: Any, where: str) -> "Matrix":
        """Look at the shape and labels of `given` without copying it."""
        if isinstance(given, Matrix):
            return given
        if isinstance(given, str) or hasattr(given, "__fspath__"):
            raise TypeError(f"{where} must be a matrix; mirlink.read_network reads files")
        if not hasattr(given, "shape"):
            try:
                given = np.asarray(given)
            except ValueError:
                raise ValueError(f"{where} has rows of different lengths") from None
        if len(given.shape) != 2 or 0 in given.shape:
            raise ValueError(f"{where} must be a non-empty 2-D matrix, not of shape {given.shape}")
        if not hasattr(given, "columns"):
            return cls(given, where)
        rows = as_names(given.index, f"the index of {where}")
        return cls(given, where).labelled(rows, as_names(given.columns, f"the header of {where}"))

    def labelled(self, rows: list[str] | None, cols: list[str] | None) -> "Matrix":
        row_start, col_start = counting_from(rows), counting_from(cols)
        return replace(
            self,
            rows=rows if row_start is None else None,
            cols=cols if col_start is None else None,
            row_start=row_start,
            col_start=col_start,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    def transposed(self) -> "Matrix":
        return Matrix(
            self.values.T,
            self.where,
            self.cols,
            self.rows,
            lambda row, col: self.cell(col, row),
            self.col_start,
            self.row_start,
        )

    def square(self) -> "Matrix":
        """This matrix of a side against itself, where one axis's labels serve for both."""
        if self.shape[0] != self.shape[1]:
            raise ValueError(f"{self.where} must be square, not of shape {self.shape}")
        start = self.col_start if self.row_start is None else self.row_start
        rows, cols = self.rows or self.cols, self.cols or self.rows
        return replace(self, rows=rows, cols=cols, row_start=start, col_start=start)

    def cell(self, row: int, col: int) -> str:
        """The cell as its owner would look it up."""
        if self.place:
            return self.place(row, col)
        names = f" ({self.rows[row]!r}, {self.cols[col]!r})" if self.rows and self.cols else ""
        return f"{self.where}[{row}, {col}]{names}"

    def binary(self) -> Array:
        """The values, which must all be 0 or 1."""
        values = self.floats()
        if isinstance(self.values, np.ma.MaskedArray):
            values[np.ma.getmaskarray(self.values)] = np.nan
        self._require((values == 0) | (values == 1), values, "0 or 1")
        return values

    def similarities(self, known: Mask | None = None) -> Array:
        """The values, in [0, 1] where they are known and NaN elsewhere."""
        values = self.floats()
        if isinstance(self.values, np.ma.MaskedArray):
            known = ~np.ma.getmaskarray(self.values) & (True if known is None else known)
        if not (values.min() >= 0 and values.max() <= 1):
            fine = (values >= -_ROUNDING) & (values <= 1 + _ROUNDING)
            fine = fine if known is None else fine | ~known
            self._require(fine, values, "a finite number in [0, 1]")
            values = values.clip(0, 1)
        return values if known is None or known.all() else np.where(known, values, np.nan)

    def floats(self) -> Array:
        """The values in an array that nobody else can write to."""
        given = self.values
        if type(given) is np.ndarray and _is_settled(given):
            return given
        sparse = hasattr(given, "toarray")
        values = np.asarray(given.toarray() if sparse else given)
        if values.dtype.kind in "cmM":
            raise TypeError(f"{self.where} must hold real numbers, not {values.dtype}")
        try:
            return np.array(values, dtype=np.float64, order="C", copy=None if sparse else True)
        except (TypeError, ValueError):
            self._require(np.vectorize(_is_number)(values), values, "a number")
            raise

    def aligned(self, values: Array, rows: NameIndex, cols: NameIndex) -> Array:
        """`values`, laid out like this matrix, in the order of `rows` and `cols`."""
        down, across = self.order(0, rows), self.order(1, cols)
        if (np.diff(down) < 0).any() or (np.diff(across) < 0).any():
            values = values[np.ix_(down, across)]
        return frozen(values)

    def order(self, axis: int, index: NameIndex) -> NDArray[np.intp]:
        """For each name, its position along `axis`."""
        labels, size = (self.rows, self.cols)[axis], self.shape[axis]
        if labels is not None:
            return index.order(labels, self.where)
        if size != len(index):
            raise ValueError(
                f"{self.where} has shape {self.shape}, "
                f"which does not match the {len(index):,} in {index.source}"
            )
        start = (self.row_start, self.col_start)[axis]
        if start is not None and set(index.names) == set(numbered(size, start)):
            return index.order(numbered(size, start), self.where)
        return np.arange(size)

    def _require(self, fine: Mask, values: NDArray[Any], wanted: str) -> None:
        if not fine.all():
            row, col = divmod(int(fine.argmin()), self.shape[1])
            found = repr(values.item(row, col)).replace("nan", "NaN")
            raise ValueError(f"{self.cell(row, col)} is {found}, but must be {wanted}")


def frozen(values: Array) -> Array:
    """Make `values` read-only; a Network then keeps the array itself and not a copy."""
    values.flags.writeable = False
    return values


def numbered(size: int, start: int = 0) -> list[str]:
    """Names for things that have none."""
    return [str(number) for number in range(start, start + size)]


def counting_from(labels: list[str] | None) -> int | None:
    """0 or 1 if `labels` count up from there."""
    return next((at for at in (0, 1) if labels and labels == numbered(len(labels), at)), None)


def _is_settled(values: NDArray[Any]) -> bool:
    flags = values.flags
    return values.dtype == float and flags.c_contiguous and flags.owndata and not flags.writeable


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True
