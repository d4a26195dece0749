"""A numeric matrix in a table, with whatever title and labels surround it."""

import io
import math
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from mirlink._limits import check_memory, check_nodes
from mirlink._matrices import Array, Matrix, counting_from, frozen
from mirlink._names import as_names
from mirlink.io.cells import number, tidy
from mirlink.io.grid import SPACES, Grid, count_filled

_BAND_CHARACTERS = 2**22
_MOST_THREADS = 4  # pandas parses without the GIL, but preparing a band holds it
_END_OF_LINE = -7.0  # no matrix holds it


@dataclass(frozen=True)
class _Frame:
    """Where the numbers are: below line `top` and in `width` columns from column `left`."""

    top: int
    left: int
    width: int
    rows: list[str] | None
    cols: list[str] | None


def read_matrix(grid: Grid) -> Matrix:
    frame = _frame(grid)
    height = len(grid) - frame.top
    check_nodes(max(height, frame.width), 8 * height * frame.width)
    check_memory(8 * height * frame.width, f"reading {grid.where}")
    values = np.empty((height, frame.width))
    band = max(1, _BAND_CHARACTERS // len(grid.lines[-1]))

    def parse(start: int) -> None:
        lines = range(frame.top + start, min(frame.top + start + band, len(grid)))
        try:
            values[start : start + band] = _parse_plain(grid, frame, lines)
        except ValueError:
            values[start : start + band] = [_parse_cells(grid, frame, at) for at in lines]

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        list(threads.map(parse, range(0, height, band)))

    def place(row: int, col: int) -> str:
        return grid.place(frame.top + row, frame.left + col)

    return Matrix(frozen(values), grid.where, place=place).labelled(frame.rows, frame.cols)


def _frame(grid: Grid) -> _Frame:
    top = _first_values(grid)
    margin = grid.margin
    above = grid.cells(top - 1)[margin:] if top else []
    if above and above[0].startswith("#") and len(above[0]) > 1:  # as numpy.savetxt writes it
        above[0] = above[0][1:]
    elif above[:1] == ["#"] and len(above) > grid.width - margin:
        del above[0]
    width = max(grid.width, len(grid.cells(top))) - margin
    starts = _leading_cells(grid, margin + 1)
    matches = [starts.match(line) for line in grid.lines[top:]]
    first = [_unquoted(match[1]) if match else "" for match in matches]
    has_corner = len(above) == width > 1 and not above[0].strip()
    lacks_corner = len(above) == width - 1 > 0 and _are_labels(above)
    counted = len(above) == width - 1 and counting_from(first) is not None
    labelled = width > 1 and (has_corner or counted or _are_labels(first))
    width -= labelled
    header = above[-width:]
    if len(above) != width + labelled and not (labelled and (lacks_corner or counted)):
        near = count_filled(above) > 2 and abs(len(above) - width) <= 2
        if near and (grid.separator != SPACES or not above[0].strip()):  # too like a header to skip
            raise ValueError(
                f"{grid.place(top - 1)} has {count_filled(above)} labels for {width} columns"
            )
        header = []
    if count_filled(header) < min(2, width):
        header = []
    rows = _labels(first, f"the first column of {grid.where}") if labelled else None
    cols = _labels(header, f"the header of {grid.where}") if header else None
    return _Frame(top, margin + labelled, width, rows, cols)


def _first_values(grid: Grid) -> int:
    """The first line that is neither a title nor a header."""
    for at in range(len(grid)):
        cells = grid.cells(at)[grid.margin :]
        if not cells or (len(cells) == 1 and grid.width - grid.margin > 1):
            continue
        values = cells[1:] or cells
        numbers = [number(cell) for cell in values]
        if len(cells) != grid.width - grid.margin:
            if None not in numbers and not _are_labels(cells) and not _counts_up(cells):
                return at  # of the wrong length, which the parser reports
        elif not (_are_labels(values) or _counts_up(cells) or _is_cornered(cells)):
            return at
    raise ValueError(f"{grid.where} holds no matrix of numbers in [0, 1]")


def _is_cornered(cells: Sequence[str]) -> bool:
    return not cells[0].strip() and len(set(cells)) == len(cells) and "." not in cells[-1]


def _counts_up(cells: list[str]) -> bool:
    return cells[-1].strip() not in ("0", "1") and counting_from(tidy(cells)) is not None


def _are_labels(cells: list[str]) -> bool:
    """Whether most cells are text or distinct integers, which no association or similarity is."""
    texts = sum(number(cell) is None for cell in cells)
    codes = {cell for cell in map(str.strip, cells) if cell.isdecimal() and cell not in ("0", "1")}
    gaps = sum(cell.strip() == "NA" for cell in cells) == 1  # one NA may as well be a name
    return 2 * (texts + len(codes)) > len(cells) - gaps or _counts_up(cells)


def _labels(cells: list[str], where: str) -> list[str]:
    names = as_names(tidy(cells), where)
    stock = [re.sub(r"^(V|X|Var)(?=\d+$)", "", name) for name in names]  # from R and MATLAB
    return stock if counting_from(stock) == 1 else names


def _leading_cells(grid: Grid, count: int) -> re.Pattern[str]:
    """Matches the first `count` cells of a line and captures the last, leaving the rest unread."""
    if grid.separator == SPACES:
        return re.compile(rf'\s*(?:("(?:[^"]|"")*"|\S+)\s*){{{count}}}')
    mark = re.escape(grid.separator)
    return re.compile(rf'(?:( *"(?:[^"]|"")*"|[^{mark}]*) *(?:{mark}|$)){{{count}}}')


def _unquoted(cell: str) -> str:
    bare = cell.lstrip(" ")
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else cell


def _parse_plain(grid: Grid, frame: _Frame, lines: range) -> Array:
    """Plain numbers, through pandas' C parser.

    They go in as one long column, which spares pandas' cost for each of thousands of columns; a
    mark after each line shows that all lines have the same length.
    """
    import pandas as pd

    skip = _leading_cells(grid, frame.left)
    pieces = []
    for at in lines:
        line = grid.lines[at]
        start = match.end() if (match := skip.match(line)) else 0
        pieces += [line[start:].rstrip(grid.separator + " "), str(_END_OF_LINE)]
    marks = b" \t" if grid.separator == SPACES else grid.separator.encode()
    decimal = b"" if grid.separator == "," else b","
    table = bytes.maketrans(marks + decimal, b"\n" * len(marks) + b"." * len(decimal))
    column = pd.read_csv(
        io.BytesIO("\n".join(pieces).encode().translate(table)),
        header=None,
        dtype=np.float64,
        na_filter=False,
        quoting=3,
        skip_blank_lines=grid.separator == SPACES,
    )
    values = column.to_numpy().reshape(len(lines), frame.width + 1)
    if (values[:, -1] != _END_OF_LINE).any():
        raise ValueError("lines of different lengths")
    return values[:, :-1]


def _parse_cells(grid: Grid, frame: _Frame, at: int) -> list[float]:
    """One line in any spelling of its numbers, or an error that points at the cell."""
    cells = grid.cells(at)[frame.left :]
    if len(cells) != frame.width:
        raise ValueError(f"{grid.place(at)} has {len(cells)} values, but {frame.width} are needed")
    values = [number(cell) for cell in cells]
    for col, (cell, value) in enumerate(zip(cells, values, strict=True)):
        if value is None or not cell.strip():
            found = repr(cell) if cell.strip() else "empty"
            raise ValueError(f"{grid.place(at, frame.left + col)} is {found}, but must be a number")
    return [math.nan if value is None else value for value in values]
