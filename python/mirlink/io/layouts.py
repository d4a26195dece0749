"""Telling a matrix from a list, and which way round a matrix is."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mirlink._matrices import Matrix
from mirlink.io.cells import is_header, number, whole_number
from mirlink.io.grid import Grid
from mirlink.io.sides import Side

TRANSPOSE_OPTION = "settle it with transpose=True or False (--transpose, --no-transpose)"

_WIDEST_INDEX_LIST = 4  # a line's number, a pair and a value


def is_list(grid: Grid) -> bool:
    """Whether the lines begin with two names or indices, where a matrix has values in [0, 1]."""
    rows = [row[grid.margin :] for row in grid.sample]
    rows = [row for row in rows if len(row) > 1]
    if grid.width - grid.margin < 2 or not rows:
        return False
    rows = [[row[0], *filter(str.strip, row[1:])] for row in rows]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    top = rows[-1]
    cornered = len(top) == width - 1 or not top[0].strip()
    body = rows[:-1] or rows  # the top line may be a header of any kind
    second = slice(1, 3 if cornered and _counts(body) else 2)  # past pandas' and R's line numbers
    pairs = [row[second] for row in body if len(row) >= width and row[1].strip() != "NA"]
    named = [any(map(_is_name, cells)) for cells in pairs]
    if 2 * sum(named) > len(named) and (len(body) > 2 or named[0]):
        return True
    if all(map(_is_name, top[:2])) and len(top) == 3 and "." in top[2] and number(top[2]):
        return True  # no header of a matrix is two names and a fraction
    if width > _WIDEST_INDEX_LIST or not (top[0].strip() or _counts(body)):
        return False
    if is_header(top) and not cornered and len(rows) > 1:
        return True
    numbered = [row for row in body if number(row[1]) is not None]
    if width == _WIDEST_INDEX_LIST:
        return cornered and any(_is_large(cell) for row in numbered for cell in row[1:3])
    if not all(whole_number(row[1]) is not None for row in numbered):
        return False
    if not cornered and None not in map(number, top):
        return any(_is_large(cell) for row in rows for cell in row[:2])
    firsts = [row[0] for row in numbered]
    repeated = len(set(firsts)) < len(firsts) and any(map(_is_large, firsts))
    return repeated or any(_is_large(row[1]) for row in numbered)


def may_be_matrix(grid: Grid, rows: Side, cols: Side) -> bool:
    """Whether a list of indices reads as well as a narrow matrix with a wrong cell."""
    if sorted((len(grid), grid.width - grid.margin)) != sorted((rows.size or 0, cols.size or 0)):
        return False
    lines = [tuple(map(whole_number, grid.cells(at)[grid.margin :])) for at in range(len(grid))]
    if any(None in line for line in lines):
        return False
    odd = sum(cell not in (0, 1) for line in lines for cell in line)
    return odd == 1 and (len(set(lines)) < len(lines) or any(0 in line[2:] for line in lines))


def may_be_pairs(matrix: Matrix, rows: Side, cols: Side) -> bool:
    """Whether a small table of 0s and 1s reads as well as distinct pairs of indices."""
    height, width = matrix.shape
    if matrix.rows or matrix.cols or width not in (2, 3) or height > 4:
        return False
    values = matrix.floats()
    if len(np.unique(values[:, :2], axis=0)) < height or not values[:, 2:].all():
        return False
    return not (rows.size or cols.size) or not (
        _fits(matrix, rows, cols) or _fits(matrix.transposed(), rows, cols)
    )


def orient(matrix: Matrix, rows: Side, cols: Side) -> Matrix:
    """`matrix` or its transpose, whichever the names or else the sizes of the sides match."""
    flipped = matrix.transposed()
    straight, crossed = (
        rows.count_known(way.rows or ()) + cols.count_known(way.cols or ())
        for way in (matrix, flipped)
    )
    if straight != crossed:
        return matrix if straight > crossed else flipped
    if not (rows.size or cols.size) or not _fits(flipped, rows, cols):
        return matrix
    if not _fits(matrix, rows, cols):
        return flipped
    values = matrix.floats()
    if matrix.shape == flipped.shape and np.array_equal(values, values.T) and not matrix.rows:
        return matrix
    raise ValueError(
        f"{matrix.where} is square, so its orientation cannot be told: are its rows the "
        f"{rows.kind}s? If not, it needs transposing; {TRANSPOSE_OPTION}"
    )


def refuse_whole(matrix: Matrix) -> None:
    """Say what is missing if the associations look like the whole matrix."""
    if matrix.shape[0] == matrix.shape[1] and isinstance(matrix.values, np.ndarray):
        try:
            matrix.binary()
        except ValueError as error:
            raise ValueError(
                f"{error}; if this is the whole matrix, with the similarities in it, "
                "give the number of rows as n_rows (--n-rows)"
            ) from None


def split_whole(whole: Matrix, n_rows: int) -> tuple[Matrix, Matrix, Matrix]:
    """The associations and both similarities in H = [[R, A], [Aᵀ, C]]."""
    whole = whole.square()
    size = whole.shape[0]
    if not 0 < n_rows < size:
        raise ValueError(f"n_rows must be from 1 to {size - 1} for {whole.where}, not {n_rows}")
    values = whole.floats()
    if whole.rows != whole.cols:
        raise ValueError(f"{whole.where} must list its rows and its columns in the same order")

    def block(down: slice, across: slice) -> Matrix:
        return replace(
            whole,
            values=values[down, across],
            rows=whole.rows and whole.rows[down],
            cols=whole.cols and whole.cols[across],
            place=lambda row, col: whole.cell(down.start + row, across.start + col),
            row_start=None,
            col_start=None,
        )

    upper, lower = slice(0, n_rows), slice(n_rows, size)
    pairs, mirrored = block(upper, lower), block(lower, upper)
    try:
        differing = np.argwhere(mirrored.binary() != pairs.binary().T)
    except ValueError as error:
        raise ValueError(f"{error}; is n_rows={n_rows} right?") from None
    for row, col in differing[:1].tolist():
        raise ValueError(f"{mirrored.cell(row, col)} must equal {pairs.cell(col, row)}")
    return pairs, block(upper, upper), block(lower, lower)


def _fits(matrix: Matrix, rows: Side, cols: Side) -> bool:
    return rows.size in (None, matrix.shape[0]) and cols.size in (None, matrix.shape[1])


def _counts(rows: list[list[str]]) -> bool:
    return all(whole_number(row[0]) is not None for row in rows)


def _is_name(cell: str) -> bool:
    return number(cell) is None or cell.strip().startswith("00")


def _is_large(cell: str) -> bool:
    return (whole_number(cell) or 0) > 1
