"""Similarities listed as lines of two names or indices and a value."""

from collections.abc import Sequence

import numpy as np

from mirlink._matrices import Matrix
from mirlink._names import fold
from mirlink.io.cells import number
from mirlink.io.grid import Grid
from mirlink.io.records import Records
from mirlink.io.sides import (
    Side,
    as_indices,
    collect_names,
    index_start,
    locate_indices,
    locate_names,
    need_names,
)
from mirlink.network import check_size


def read_list(grid: Grid) -> Records:
    records = Records.of(grid).without_row_numbers().closed_up()
    if records.width != 3 or not records.rows:
        raise ValueError(f"{grid.where} is neither a square matrix nor a list of three columns")
    return records


def name_from_lists(side: Side, lists: Sequence[Records]) -> None:
    """Give a side without names those that its lists use."""
    pairs = [pair for found in lists for pair in zip(found.names(0), found.names(1), strict=True)]
    cells = [cell for pair in pairs for cell in pair]
    numbers = set(as_indices(cells) or ())
    if side.size is not None:
        return
    if numbers and min(numbers) in (0, 1) and max(numbers) < 2 * len(numbers):
        side.start = min(numbers)
        side.size = max(numbers) + 1 - side.start
        return
    # Two spellings that are compared with each other are two things.
    apart = [
        one for one, two in set(pairs) if fold(one) == fold(two) and one.strip() != two.strip()
    ]
    side.name(collect_names(cells, " and ".join(found.grid.where for found in lists), apart))
    side.unordered = True


def as_matrix(records: Records, side: Side, index_base: int | None) -> Matrix:
    """A pair listed one way holds both ways, the diagonal is 1, and other pairs are unknown."""
    size = side.size or 0
    check_size(size, 0)
    first, second = records.names(0), records.names(1)
    numbers = None if side.has_names_for(first + second) else as_indices(first + second)
    if numbers is not None:
        start = index_base
        start = index_start([(numbers, side)], records.grid.where) if start is None else start
        down = locate_indices(records, 0, numbers[: len(first)], side, start)
        across = locate_indices(records, 1, numbers[len(first) :], side, start)
    elif side.names is None:
        raise need_names(side, records, 0)
    else:
        down, across = locate_names(records, 0, side.names), locate_names(records, 1, side.names)

    cells = records.column(2)
    column = Matrix(
        np.array([[cell if (found := number(cell)) is None else found] for cell in cells], object),
        records.grid.where,
        place=lambda row, _: records.place(row, 2),
    )
    values = column.similarities()[:, 0]
    matrix = np.full((size, size), np.nan)
    np.fill_diagonal(matrix, 1)
    matrix[across, down] = values
    matrix[down, across] = values
    for row in np.flatnonzero(matrix[down, across] != values).tolist():
        raise ValueError(
            f"{records.place(row)} gives {values[row]} for ({first[row]}, {second[row]}), "
            f"and another line gives {matrix[down[row], across[row]]}"
        )
    return Matrix(np.ma.masked_invalid(matrix, copy=False), records.grid.where)
