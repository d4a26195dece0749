"""Known associations between two kinds of things, with the similarities within each kind."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mirlink._limits import check_memory, check_nodes
from mirlink._matrices import Array, Matrix, frozen, numbered
from mirlink._names import NameIndex, Positions, as_names, fold
from mirlink._similarities import Similarities, square_matrices

Names = Iterable[object] | NameIndex
Structures = tuple[str | None, ...]


class Network:
    """A 0/1 matrix of known associations, and similarities in [0, 1] for its rows and columns.

    Matrices may be arrays, sparse matrices or DataFrames. Labelled ones are aligned by name;
    unlabelled ones must be in the order of the names. Inputs are never changed or symmetrised.

    A side takes no similarity, one, or a list of views. Views fuse by their mean, weighted by
    `row_weights`, over those that know a pair; a pair that none knows gets 0. A view knows every
    pair, except where it is a masked array or its 0/1 matrix in `row_known` has a 0.

    `row_structures` (SMILES) and `col_structures` (sequences) are lists in the order of the
    names, or mappings from name. `metadata` is anything that JSON can hold.
    """

    def __init__(
        self,
        associations: Any,
        row_similarity: Any = None,
        col_similarity: Any = None,
        *,
        row_names: Names | None = None,
        col_names: Names | None = None,
        row_weights: Sequence[float] | None = None,
        col_weights: Sequence[float] | None = None,
        row_known: Any = None,
        col_known: Any = None,
        row_kind: str = "molecule",
        col_kind: str = "miRNA",
        name: str | None = None,
        row_structures: Iterable[str | None] | None = None,
        col_structures: Iterable[str | None] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        pairs = Matrix.of(associations, "associations")
        row_views, col_views = _views(row_similarity, "row"), _views(col_similarity, "col")
        check_size(*pairs.shape, len(row_views), len(col_views))
        self._rows = _index("row", row_names, pairs, row_views)
        self._cols = _index("col", col_names, pairs.transposed(), col_views)
        self._associations = pairs.aligned(pairs.binary(), self._rows, self._cols)
        self._row_side = Similarities.of("row", self._rows, row_views, row_weights, row_known)
        self._col_side = Similarities.of("col", self._cols, col_views, col_weights, col_known)
        self._rows = NameIndex(self._rows.names, "the network's rows")
        self._cols = NameIndex(self._cols.names, "the network's columns")
        self.row_names, self.col_names = list(self._rows.names), list(self._cols.names)
        self.row_structures = _structures(row_structures, self._rows, "row_structures")
        self.col_structures = _structures(col_structures, self._cols, "col_structures")
        self.row_kind, self.col_kind, self.name = row_kind, col_kind, name
        self.metadata: dict[str, Any] = copy.deepcopy(dict(metadata or {}))

    @property
    def associations(self) -> Array:
        """1 for each known pair and 0 elsewhere; read-only."""
        return self._associations

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self._cols)

    @property
    def row_similarity(self) -> Array | None:
        """The rows' fused similarity, or None if they have none; read-only."""
        return self._row_side.fused

    @property
    def col_similarity(self) -> Array | None:
        """The columns' fused similarity, or None if they have none; read-only."""
        return self._col_side.fused

    @property
    def row_views(self) -> tuple[Array, ...]:
        """The rows' similarities before fusion, NaN where a view does not know the pair."""
        return self._row_side.views

    @property
    def col_views(self) -> tuple[Array, ...]:
        """The columns' similarities before fusion, NaN where a view does not know the pair."""
        return self._col_side.views

    @property
    def row_weights(self) -> tuple[float, ...]:
        return self._row_side.weights

    @property
    def col_weights(self) -> tuple[float, ...]:
        return self._col_side.weights

    def with_associations(self, associations: Any) -> "Network":
        """The same network with other pairs; the similarities are shared, not copied."""
        pairs = Matrix.of(associations, "associations")
        other = copy.copy(self)
        other._associations = pairs.aligned(pairs.binary(), self._rows, self._cols)
        return other

    def with_similarities(self, row: Any, col: Any) -> "Network":
        """The same pairs and names with other similarities (None for none)."""
        other = copy.copy(self)
        if row is not self.row_similarity:
            other._row_side = Similarities.of("row", self._rows, _views(row, "row"), None, None)
        if col is not self.col_similarity:
            other._col_side = Similarities.of("col", self._cols, _views(col, "col"), None, None)
        return other

    def row_index(self, name: object) -> int:
        """The position of a row, whatever the letter case and surrounding spaces of `name`."""
        return int(self._rows.locate([name], self.row_kind)[0])

    def col_index(self, name: object) -> int:
        """The position of a column, whatever the letter case and surrounding spaces of `name`."""
        return int(self._cols.locate([name], self.col_kind)[0])

    def locate(self, pairs: Any) -> tuple[Positions, Positions]:
        """The rows and columns of (row, column) pairs, given by name or as integer positions.

        Of a DataFrame, the columns headed by this network's kinds count, or else the first two.
        """
        if hasattr(pairs, "columns"):
            header = [fold(str(label)) for label in pairs.columns]
            kinds = fold(self.row_kind), fold(self.col_kind)
            headed = kinds[0] != kinds[1] and set(kinds) <= set(header)
            pairs = pairs.iloc[:, list(map(header.index, kinds)) if headed else slice(2)]
            pairs = pairs.itertuples(index=False)
        pairs = list(pairs)
        for number, pair in enumerate(pairs):
            if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) < 2:
                raise ValueError(
                    f"pairs[{number}] is {pair!r}, not a ({self.row_kind}, {self.col_kind}) pair"
                )
        return (
            self._rows.locate([pair[0] for pair in pairs], self.row_kind),
            self._cols.locate([pair[1] for pair in pairs], self.col_kind),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole network to one .npz file, atomically."""
        from mirlink._archive import save

        save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Read what `save` wrote."""
        from mirlink._archive import load

        return load(path)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        frozen(self._associations)
        self.row_names, self.col_names = list(self.row_names), list(self.col_names)
        self.metadata = dict(self.metadata)

    def __repr__(self) -> str:
        title = f"Network {self.name!r}" if self.name else "Network"
        return (
            f"<{title}: {self.shape[0]:,} {self.row_kind}s × {self.shape[1]:,} {self.col_kind}s, "
            f"{np.count_nonzero(self._associations):,} known pairs>"
        )


def check_size(rows: int, cols: int, row_views: int = 1, col_views: int = 1) -> None:
    """Refuse a network that is past the node limit or would not fit in the free memory."""
    check_nodes(rows + cols, 8 * (rows + cols) ** 2)
    row_arrays, col_arrays = row_views + (row_views > 1), col_views + (col_views > 1)
    cells = rows * cols + row_arrays * rows**2 + col_arrays * cols**2
    check_memory(8 * cells, f"a network of {rows:,} × {cols:,}")


def _views(given: Any, side: str) -> list[Matrix]:
    views = square_matrices(given, f"{side}_similarity")
    if None in views:
        raise TypeError(f"{side}_similarity[{views.index(None)}] is None, not a matrix")
    return [view for view in views if view is not None]


def _index(side: str, names: Names | None, pairs: Matrix, views: Sequence[Matrix]) -> NameIndex:
    """The names of the rows of `pairs`: as given, or else from the first input with labels."""
    if isinstance(names, NameIndex):
        return names
    if names is not None:
        return NameIndex(as_names(names, f"{side}_names"), f"{side}_names")
    source = f"the {'rows' if side == 'row' else 'columns'} of {pairs.where}"
    if pairs.rows is not None:
        return NameIndex(pairs.rows, source)
    numbers = numbered(pairs.shape[0], pairs.row_start or 0)
    for view in views:
        if view.rows is not None and set(view.rows) != set(numbers):
            return NameIndex(view.rows, view.where)
    return NameIndex(numbers, source)


def _structures(given: Any, index: NameIndex, where: str) -> Structures | None:
    if given is None:
        return None
    if isinstance(given, Mapping) or (hasattr(given, "items") and given.index.dtype.kind != "i"):
        by_name = dict(given.items())
        positions = index.locate(map(str, by_name), where).tolist()
        by_position = dict(zip(positions, by_name.values(), strict=True))
        given = [by_position.get(position) for position in range(len(index))]
    structures = tuple(str(entry) if isinstance(entry, str) else None for entry in given)
    if len(structures) != len(index):
        raise ValueError(f"{where} has {len(structures):,} entries for {len(index):,} names")
    return structures
