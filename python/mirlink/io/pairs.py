"""Associations listed as pairs, by name or by index."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mirlink._names import NameIndex, Positions, fold
from mirlink.io.cells import number
from mirlink.io.files import File, FilePath
from mirlink.io.grid import SPACES, Grid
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
from mirlink.network import Network, check_size

Flags = NDArray[np.bool_]

_OTHER_WORDS = {"molecule": ("sm", "drug", "compound"), "mirna": ("microrna",)}


@dataclass(frozen=True)
class PairOptions:
    """What the user has settled; None leaves it to be told from the files."""

    layout: str | None = None
    transpose: bool | None = None
    index_base: int | None = None
    header: bool | None = None


def read_pairs(
    path: FilePath,
    network: Network,
    *,
    index_base: int | None = None,
    header: bool | None = None,
    keep_zeros: bool = False,
) -> list[tuple[str, str]]:
    """The distinct pairs in a file, in its order, as (row name, column name) of `network`.

    Lines with a 0 in a column of 0s and 1s after the pair are left out, unless `keep_zeros`.
    """
    rows, cols = Side("row", network.row_kind), Side("col", network.col_kind)
    rows.name(NameIndex(network.row_names, f"the network's {rows.kind}s"))
    cols.name(NameIndex(network.col_names, f"the network's {cols.kind}s"))
    options = PairOptions(index_base=index_base, header=header)
    records, columns = _table(Grid.read(File.of(path)), rows, cols, options)
    down, across = _locate(records, columns, rows, cols, options)
    flags = [number(cell) for cell in records.column(max(columns) + 1)]
    keep_all = keep_zeros or not set(flags) <= {0, 1}
    pairs = zip(down.tolist(), across.tolist(), flags, strict=True)
    kept = dict.fromkeys((row, col) for row, col, flag in pairs if keep_all or flag)
    return [(network.row_names[row], network.col_names[col]) for row, col in kept]


def read_associations(grid: Grid, rows: Side, cols: Side, options: PairOptions) -> Flags:
    """The matrix of the listed pairs. A side that has no names yet gets them from the list."""
    records, columns = _table(grid, rows, cols, options)
    down, across = _locate(records, columns, rows, cols, options)
    shape = rows.size or 0, cols.size or 0
    check_size(*shape, 0, 0)
    flags = _flags(records, max(columns) + 1)
    associations = np.zeros(shape, dtype=bool)
    associations[down[flags], across[flags]] = True
    for row in np.flatnonzero(associations[down, across] & ~flags).tolist():
        raise ValueError(f"{records.place(row)} gives 0 for a pair to which another line gives 1")
    return associations


def _table(
    grid: Grid, rows: Side, cols: Side, options: PairOptions
) -> tuple[Records, tuple[int, int]]:
    """The records, and which of their columns hold the rows and the columns."""

    def knows(cell: str) -> bool:
        return any(side.count_known([cell]) for side in (rows, cols))

    records = Records.of(grid, options.header, knows if rows.names or cols.names else None)
    records = records.without_row_numbers().closed_up()
    if not records.rows or records.width < 2:
        raise ValueError(f"{grid.where} has no pairs: each needs a line of two cells")
    records.check_even()
    if grid.separator == SPACES and not records.header:
        for row, cell in enumerate(records.column(2)):
            if number(cell) is None:
                raise ValueError(
                    f"{records.place(row)} has more than two words: "
                    "put quotation marks around a name that holds spaces"
                )
    row_at, col_at = _headed(records.header, rows.kind), _headed(records.header, cols.kind)
    headed = None if row_at is None or col_at is None or row_at == col_at else (row_at, col_at)
    low, high = sorted(headed or (0, 1))
    swap = options.transpose
    if swap is None:
        swap = _is_swapped(records.names(low), records.names(high), rows, cols)
    if swap is None:
        swap = headed == (high, low)
    return records, (high, low) if swap else (low, high)


def _headed(header: list[str], kind: str) -> int | None:
    """The first column that is headed by `kind`."""
    words = (fold(kind), *_OTHER_WORDS.get(fold(kind), ()))
    heads = [fold(cell).removeprefix("small").strip(" _-").removesuffix("s") for cell in header]
    return next((at for at, head in enumerate(heads) if head in words), None)


def _is_swapped(first: list[str], second: list[str], rows: Side, cols: Side) -> bool | None:
    straight = rows.count_known(first) + cols.count_known(second)
    crossed = rows.count_known(second) + cols.count_known(first)
    if straight != crossed:
        return crossed > straight

    one, two = as_indices(first), as_indices(second)
    if one is None or two is None:
        return None
    start = 0 if 0 in one or 0 in two else 1
    height, width = (side.size + start if side.size else math.inf for side in (rows, cols))
    lines = set(zip(one, two, strict=True))
    # One line out of range is more likely a slip than a list that is the other way round.
    misfits = sum(row >= height or col >= width for row, col in lines)
    return True if misfits > 1 and max(two) < height and max(one) < width else None


def _locate(
    records: Records, columns: tuple[int, int], rows: Side, cols: Side, options: PairOptions
) -> list[Positions]:
    sides = dict(zip(columns, (rows, cols), strict=True))
    cells = {at: records.names(at) for at in columns}
    numbers = {at: as_indices(cells[at]) for at in columns}

    def is_indexed(at: int) -> bool:
        if options.layout in ("names", "indices"):
            return options.layout == "indices"
        if sides[at].size is not None:
            return options.index_base is not None or not sides[at].has_names_for(cells[at])
        padded = any(cell.strip().startswith("00") for cell in cells[at])
        return options.index_base is not None or (None not in numbers.values() and not padded)

    indexed = {at: found for at, found in numbers.items() if found and is_indexed(at)}
    start = options.index_base or 0
    if indexed and options.index_base is None:
        start = index_start([(indexed[at], sides[at]) for at in indexed], records.grid.where)
    positions = []
    for at, side in sides.items():
        if at in indexed:
            side.need_order(records.grid.where)
            side.size = side.size or max(max(indexed[at]) + 1 - start, 1)
            side.start = start
            try:
                check_size(side.size, 0, 0, 0)
            except ValueError as error:
                raise ValueError(
                    f"{records.grid.where}: {error}; if its numbers are names, say layout='names'"
                ) from None
            positions.append(locate_indices(records, at, indexed[at], side, start))
            continue
        if side.size is not None and side.names is None:
            raise need_names(side, records, at)
        names = side.names or collect_names(cells[at], records.grid.where)
        side.name(names)
        positions.append(locate_names(records, at, names))
    return positions


def _flags(records: Records, column: int) -> Flags:
    """Which lines are pairs. A third column holds either 0s and 1s, or notes such as PubMed IDs."""
    cells = records.column(column)
    values = [number(cell) for cell in cells]
    flagged = any(value in (0, 1) for value in values)
    for row, value in enumerate(values):
        is_score = value is not None and (value < 0 or value % 1 > 0)
        if is_score or (flagged and value not in (0, 1)):
            raise ValueError(
                f"{records.place(row, column)} is {cells[row]!r}, but must be 0 or 1; "
                "if every line is a known pair, remove that column"
            )
    return np.array([value != 0 for value in values], dtype=bool)
