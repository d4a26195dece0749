"""Putting a network together from a user's files."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from mirlink._archive import is_saved_network
from mirlink._matrices import Matrix
from mirlink._names import NameIndex, as_names
from mirlink.io import layouts, similarity_lists
from mirlink.io.bundles import Part, read_bundle
from mirlink.io.files import File, FilePath
from mirlink.io.grid import Grid
from mirlink.io.matrices import read_matrix
from mirlink.io.name_tables import read_names
from mirlink.io.pairs import PairOptions, read_associations
from mirlink.io.records import Records
from mirlink.io.sides import Side
from mirlink.network import Network

Files = FilePath | Sequence[FilePath]
View = Matrix | Records

LAYOUTS = ("matrix", "pairs", "names", "indices")

_WIDEST_ARRAY_LIST = 3


def read_network(
    associations: FilePath,
    row_similarity: Files | None = None,
    col_similarity: Files | None = None,
    *,
    row_names: FilePath | Iterable[str] | None = None,
    col_names: FilePath | Iterable[str] | None = None,
    row_weights: Sequence[float] | None = None,
    col_weights: Sequence[float] | None = None,
    row_known: Files | None = None,
    col_known: Files | None = None,
    n_rows: int | None = None,
    layout: str | None = None,
    transpose: bool | None = None,
    index_base: int | None = None,
    header: bool | None = None,
    row_kind: str | None = None,
    col_kind: str | None = None,
    name: str | None = None,
) -> Network:
    """Read a network from text (also gzipped), workbook, .mat, .npy or .npz files.

    `associations` is a 0/1 matrix, a list of pairs, a saved network, or a .mat or .npz file with
    all the matrices. With `n_rows` it is the whole matrix [[R, A], [Aᵀ, C]]. Each similarity is a
    matrix or a list of three columns; `row_weights` and `row_known` are as in `Network`.
    `path::part` chooses a sheet or a variable.

    The rest is told from the files, and an error asks for it where it cannot be:

    - `layout`: "matrix" or "pairs"; "names" or "indices" for pairs that are certainly so.
    - `transpose`: whether the matrix's rows, or the list's first column, are the network's columns.
    - `index_base`: whether indices count from 0 or 1.
    - `header`: whether a list of pairs has a header.
    """
    given = {key: value for key, value in locals().items() if value is not None}
    if layout not in (None, *LAYOUTS):
        raise ValueError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
    if index_base not in (None, 0, 1):
        raise ValueError(f"index_base must be 0 or 1, not {index_base!r}")
    file = File.of(associations)
    if is_saved_network(file.path):
        if others := [key for key, value in list(given.items())[1:] if value not in ([], ())]:
            raise ValueError(f"{file} is a saved network, which takes no {' or '.join(others)}")
        return Network.load(file.path)

    table, row_part, col_part = _source(file, transpose)
    if n_rows is not None:
        table, upper, lower = layouts.split_whole(_as_matrix(table), n_rows)
        row_part, col_part = Part([upper]), Part([lower])
        if transpose:
            table, row_part, col_part = table.transposed(), col_part, row_part
    if row_part.views or col_part.views or row_part.names or col_part.names:
        transpose = False  # settled within the file
    rows = Side("row", row_kind or row_part.kind or "molecule")
    cols = Side("col", col_kind or col_part.kind or "miRNA")
    row_views = _describe(rows, row_names, row_similarity, row_part)
    col_views = _describe(cols, col_names, col_similarity, col_part)
    pairs = _associations(table, rows, cols, PairOptions(layout, transpose, index_base, header))
    return Network(
        pairs,
        _matrices(row_views, rows, index_base),
        _matrices(col_views, cols, index_base),
        row_names=rows.index(),
        col_names=cols.index(),
        row_weights=row_weights,
        col_weights=col_weights,
        row_known=[_as_matrix(_open(path)) for path in _several(row_known)],
        col_known=[_as_matrix(_open(path)) for path in _several(col_known)],
        row_kind=rows.kind,
        col_kind=cols.kind,
        name=name or file.path.name,
    )


def _source(file: File, transpose: bool | None) -> tuple[Grid | Matrix, Part, Part]:
    if not file.holds_arrays or file.part:
        return _open(str(file)), Part(), Part()
    arrays = file.arrays()
    if len(arrays) > 1:
        return read_bundle(file, arrays, transpose)
    return _of_array(arrays[file.choose(list(arrays), "variable")], file), Part(), Part()


def _open(given: Any) -> Grid | Matrix:
    if not isinstance(given, str | os.PathLike):
        return Matrix.of(given, "the given matrix")
    file = File.of(given)
    return _of_array(file.array(), file) if file.holds_arrays else Grid.read(file)


def _of_array(array: Any, file: File) -> Grid | Matrix:
    if array.ndim == 2 and (array.shape[1] <= _WIDEST_ARRAY_LIST or array.dtype.kind in "SU"):
        return Grid.of_array(array, str(file))
    return Matrix.of(array, str(file))


def _as_matrix(table: Grid | Matrix) -> Matrix:
    return read_matrix(table) if isinstance(table, Grid) else table


def _several(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _describe(side: Side, names: Any, similarity: Files | None, part: Part) -> list[View]:
    """Read the side's similarities, and note the names and size that they give."""
    if isinstance(names, str | os.PathLike):
        index, side.start = read_names(Grid.read(File.of(names)))
        side.name(index, chosen=True)
    elif names is not None:
        side.name(
            NameIndex(as_names(names, f"{side.role}_names"), f"{side.role}_names"), chosen=True
        )
    elif part.names is not None:
        side.name(read_names(part.names)[0], chosen=True)
    views = [_view(_open(path)) for path in _several(similarity)] + part.views
    for view in views:
        if isinstance(view, Matrix):
            if view.rows and not side.names:
                side.name(NameIndex(view.rows, view.where))
            side.size = side.size or view.shape[0]
            side.start = view.row_start if side.start is None else side.start
    if lists := [view for view in views if isinstance(view, Records)]:
        similarity_lists.name_from_lists(side, lists)
    return views


def _view(table: Grid | Matrix) -> View:
    if isinstance(table, Grid) and layouts.is_list(table):
        return similarity_lists.read_list(table)
    return _as_matrix(table).square()


def _associations(table: Grid | Matrix, rows: Side, cols: Side, options: PairOptions) -> Matrix:
    if isinstance(table, Grid) and options.layout != "matrix":
        undecided = ValueError(
            f"cannot tell whether {table.where} is a matrix or a list of pairs; "
            "settle it with layout='matrix' or 'pairs' (--layout)"
        )
        if options.layout is not None or layouts.is_list(table):
            if options.layout is None and layouts.may_be_matrix(table, rows, cols):
                raise undecided
            return Matrix(read_associations(table, rows, cols, options), table.where)
        matrix = read_matrix(table)
        if layouts.may_be_pairs(matrix, rows, cols):
            if not (rows.size or cols.size) and options.index_base is None:
                raise undecided
            return Matrix(read_associations(table, rows, cols, options), table.where)
    else:
        matrix = _as_matrix(table)
    layouts.refuse_whole(matrix)
    if options.transpose is None:
        matrix = layouts.orient(matrix, rows, cols)
    elif options.transpose:
        matrix = matrix.transposed()
    rows.follow(matrix)
    cols.follow(matrix.transposed())
    return matrix


def _matrices(views: list[View], side: Side, index_base: int | None) -> list[Matrix]:
    return [
        similarity_lists.as_matrix(view, side, index_base) if isinstance(view, Records) else view
        for view in views
    ]
