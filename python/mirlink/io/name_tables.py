"""The names of one side, from a table with the index first, last or absent."""

import re
from collections import Counter
from dataclasses import replace

from mirlink._names import NameIndex, as_names
from mirlink.io.cells import is_heading, tidy, whole_number
from mirlink.io.grid import SPACES, Grid
from mirlink.io.records import Records


def read_names(grid: Grid) -> tuple[NameIndex, int | None]:
    """The names in order, and the number that the table's index starts from, if it has one."""
    records = _records(grid)
    rows = [[cell for cell in row if cell.strip()] for row in records.rows]
    if not rows:
        raise ValueError(f"{grid.where} has no names")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    records = replace(records, rows=rows)
    columns = range(width)
    numbers = [[whole_number(cell) for cell in records.column(at)] for at in columns]
    counting = [at for at in columns if width > 1 and _is_index(numbers[at])]
    if not counting:
        return NameIndex(as_names(tidy(records.names(0)), grid.where), grid.where), None
    index = min(counting, key=lambda at: _first_fault(numbers[at]) is not None)
    if (row := _first_fault(numbers[index])) is not None:
        raise ValueError(
            f"{records.place(row)} has {rows[row]}, but each line needs a name and an index, "
            "and the indices must count from 0 or 1 without gaps or repeats"
        )
    records.check_even()
    others = [at for at in columns if at != index]
    names = records.names(min(others, key=lambda at: at in counting))
    ordered = sorted(zip([number or 0 for number in numbers[index]], names, strict=True))
    listed = as_names(tidy([name for _, name in ordered]), grid.where)
    return NameIndex(listed, grid.where), ordered[0][0]


def _records(grid: Grid) -> Records:
    if grid.is_text and grid.separator in (SPACES, ",") and not _is_tabular(grid):
        grid = _resplit(grid)
    wide = grid.width - grid.margin > 1
    records = Records.of(grid, header=False)
    first, rest = records.rows[0], records.rows[1:]
    counted = [
        at
        for at in range(max(map(len, rest), default=0))
        if wide and _is_index([whole_number(row[at]) if at < len(row) else None for row in rest])
    ]
    if counted:  # a header has no index of its own
        headed = all(at >= len(first) or whole_number(first[at]) is None for at in counted)
        headed = headed and (_heads(first) or not re.search(r"\d", "".join(first)))
    else:
        headed = _heads(first) or (first == ["0"] and whole_number(grid.cells(-1)[0]) is None)
    return replace(records, header=first, rows=rest, lines=records.lines[1:]) if headed else records


def _heads(row: list[str]) -> bool:
    return any(map(is_heading, row[:2])) or row == ["x"]  # "x" is R's header for a vector


def _is_tabular(grid: Grid) -> bool:
    """False where the spaces or commas may belong to names, as in "Abortion, Habitual"."""
    if grid.separator == SPACES:
        return all('"' in line for line in grid.lines[-2:])
    tail = range(len(grid) // 2, len(grid))
    return all("," in grid.lines[at].replace(", ", "") for at in tail) or any(
        all(whole_number(grid.cells(at)[end]) is not None for at in tail) for end in (0, -1)
    )


def _resplit(grid: Grid) -> Grid:
    """Split an index off either end of each line, or else take each line as one name."""
    lines = [line.strip() for line in grid.lines]
    if grid.separator == SPACES:
        for end, split in ((0, str.split), (-1, str.rsplit)):
            rows = [split(line, None, 1) for line in lines]
            body = [row for row in rows if len(row) == 2 and whole_number(row[end]) is not None]
            distinct = len({row[end + 1] for row in body}) > 1  # unlike "drug 1", "drug 2"
            if distinct and _is_index([whole_number(row[end]) for row in rows[-len(body) :]]):
                return replace(grid, lines=["\t".join(row) for row in rows], separator="\t")
    return replace(grid, separator="\t")


def _is_index(numbers: list[int | None]) -> bool:
    """Whether a column is meant to count the lines, though it may have faults."""
    in_range = {number for number in numbers if number is not None and 0 <= number <= len(numbers)}
    return 2 * len(in_range) > len(numbers)


def _first_fault(numbers: list[int | None]) -> int | None:
    start = 0 if 0 in numbers else 1
    free = set(range(start, start + len(numbers)))
    for row, number in enumerate(numbers):
        if number not in free:
            return row
        free.remove(number)
    return None
