"""Tables with one record a line: finding the title, the header and the body."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mirlink._matrices import counting_from
from mirlink._names import fold
from mirlink.io.cells import is_header, is_heading, number, whole_number
from mirlink.io.files import File, FilePath
from mirlink.io.grid import SPACES, Grid, count_filled

if TYPE_CHECKING:
    import pandas as pd

Knows = Callable[[str], bool]

_MOST_ABOVE = 12  # lines of title and header


@dataclass(frozen=True)
class Records:
    """The body of a table: `rows[i]` is on line `lines[i]` of the grid, from column `left`."""

    grid: Grid
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    left: int

    @classmethod
    def of(cls, grid: Grid, header: bool | None = None, knows: Knows | None = None) -> "Records":
        """`header` is None to tell from the cells; `knows` recognises the names to expect."""
        rows = [grid.cells(at) for at in range(len(grid))]
        left = grid.margin
        rows = [row[left:] if count_filled(row[:left]) == 0 else row for row in rows]
        top = _below_titles(grid, rows, knows)
        if header is None:
            header = _is_header(grid, rows[top:], top, knows)
        heads = rows[top] if header else []
        lines = [at for at in range(top + header, len(rows)) if rows[at] != heads]
        return cls(grid, heads, [rows[at] for at in lines], lines, left)

    @property
    def width(self) -> int:
        return max(map(len, self.rows), default=len(self.header))

    def column(self, at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in self.rows]

    def names(self, at: int) -> list[str]:
        """A column in which no cell may be empty."""
        cells = self.column(at)
        for row, cell in enumerate(cells):
            if not cell.strip():
                raise ValueError(f"{self.place(row, at)} is empty, but must be a name or an index")
        return cells

    def place(self, row: int, column: int | None = None) -> str:
        return self.grid.place(self.lines[row], None if column is None else self.left + column)

    def without_row_numbers(self) -> "Records":
        """Without the first column, if it is the unheaded one that pandas and R add."""
        unheaded = len(self.header) == self.width - 1 and counting_from(self.column(0)) is not None
        if self.width < 3 or not self.header or (self.header[0].strip() and not unheaded):
            return self
        header = self.header if unheaded else self.header[1:]
        return replace(self, header=header, rows=[row[1:] for row in self.rows], left=self.left + 1)

    def closed_up(self) -> "Records":
        """Without the empty cells of columns that were lined up with extra separators."""
        rows = [[cell for cell in row if cell.strip()] for row in self.rows]
        header = [cell for cell in self.header if cell.strip()]
        widths = {len(row) for row in (*rows, header) if row}
        return replace(self, header=header, rows=rows) if len(widths) == 1 else self

    def check_even(self) -> None:
        """Names with the separator in them shift the cells of some lines only."""
        spaced = self.grid.separator == SPACES
        usual = self.grid.width - self.left
        most = usual if spaced else max(usual, len(self.header))
        for at, row in enumerate(self.rows):
            if len(row) > most and self.grid.is_text and self.grid.separator != "\t":
                raise ValueError(
                    f"{self.place(at)} has {len(row)} cells, but {most} are needed: "
                    "put quotation marks around a name that holds the separator"
                )


def read_table(path: FilePath, *, header: bool | None = True) -> "pd.DataFrame":
    """A table in any supported file, as text cells without surrounding spaces.

    Titles and empty lines are left out; the index holds each record's line number in the file.
    `header` says whether the first line names the columns, or is None to tell from its words.
    Without a header the columns are numbered from 0.
    """
    import pandas as pd

    records = Records.of(Grid.read(File.of(path)), header)
    heads = [cell.strip() for cell in records.header]
    if len(heads) == records.width - 1 and counting_from(records.column(0)) is not None:
        heads.insert(0, "")
    width = max(records.width, len(heads))
    if heads:
        replace(records, header=heads).check_even()
    return pd.DataFrame(
        [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in records.rows],
        index=pd.Index([records.grid.numbers[at] for at in records.lines], name="line"),
        columns=heads + [""] * (width - len(heads)) if heads else range(width),
        dtype=str,
    )


def _below_titles(grid: Grid, rows: list[list[str]], knows: Knows | None) -> int:
    """The first line of the table proper, which may be its header."""
    wide = 2 * sum(count_filled(row) > 1 for row in grid.sample) >= len(grid.sample)
    wide = wide or count_filled(rows[-1]) > 1
    later = {fold(cell) for row in rows[_MOST_ABOVE:] for cell in row[:2]}

    def is_record(at: int) -> bool:
        near = {fold(cell) for row in rows[at + 1 : _MOST_ABOVE] for cell in row[:2]}
        cell = next((cell for cell in rows[at] if cell.strip()), "")
        recurs = fold(cell) in near or fold(cell) in later
        last = fold(rows[at][-1]) if len(rows[at]) > 1 else ""
        if _has_digit(last) and len(last) > 3 and fold(rows[-1][-1]).startswith(last[:3]):
            return True  # it ends in a name like the table's last, such as "miR-21"
        return recurs or whole_number(cell) is not None or bool(knows and knows(cell))

    def is_title(row: list[str]) -> bool:
        if grid.separator == SPACES and wide and len(row) > grid.width:
            return whole_number(row[-1]) is None or whole_number(rows[-1][-1]) is None
        is_comment = row[0].startswith("#") and not row[0][1:2].isalnum()
        return is_comment or (wide and count_filled(row) < 2)

    top = 0
    for at, row in enumerate(rows[: min(_MOST_ABOVE, len(rows) - 1)]):
        fits = count_filled(row) > 1 or not wide
        if fits and is_header(row) and (grid.separator != SPACES or len(row) <= grid.width):
            return at
        if not row or is_record(at):
            break
        above_header = _heads_numbers(rows[at + 1 : at + 5]) and whole_number(row[-1]) is None
        if at == top and (is_title(row) or above_header):
            top += 1
    return top


def _heads_numbers(rows: list[list[str]]) -> bool:
    """Whether the first row is text above rows that start with two integers."""
    below = [whole_number(cell) for row in rows[1:4] for cell in row[:2]]
    return len(below) > 1 and None not in below and not _is_numeric(rows[0][:1])


def _is_header(grid: Grid, rows: list[list[str]], at: int, knows: Knows | None) -> bool:
    if rows[0][:1] != [""]:
        rows = [list(filter(str.strip, row)) for row in rows]
    first, body = rows[0], rows[1:]
    names = [cell for cell in first[:2] if cell.strip()]
    if knows and any(knows(cell) and whole_number(cell) is None for cell in names):
        return False
    columns = [[row[col] for row in body if col < len(row)] for col in range(len(first))]
    if is_header(first) or (len(first) > 2 and not first[0].strip()):
        return True
    if not body:
        return False
    if counting_from(first) == 0 and all(whole_number(cell) is None for cell in columns[0]):
        return True  # pandas' own header
    for cell, below in zip(first, columns, strict=True):
        if number(cell) is None and _is_numeric(below[-1:] if is_heading(cell) else below):
            # In a list of indices, a first line with one slip in it is no header.
            return is_heading(cell) or all(whole_number(other) is None for other in first)
    pairs = list(zip(first[:2], columns, strict=False))
    if any(fold(cell) in map(fold, below) for cell, below in pairs):
        return False
    if any(map(is_heading, names)):
        return True
    # "Substanz" above "CID:137" is a header, but "bantam" above "miR-21" is a miRNA.
    odd = [not _has_digit(cell) and all(map(_has_digit, below)) for cell, below in pairs]
    if not any(odd) or any(map(_has_digit, first)):
        return False
    if knows or (len(odd) == 2 and all(odd)):
        warnings.warn(f"{grid.place(at)} is taken as a header: {first}", stacklevel=2)
        return True
    if len(first) == 1:
        return False
    raise ValueError(
        f"{grid.place(at)}: cannot tell whether {first} is a header; "
        "settle it with header=True or False (--header, --no-header)"
    )


def _is_numeric(cells: list[str]) -> bool:
    return all(number(cell) is not None for cell in cells) and any(map(_has_digit, cells))


def _has_digit(cell: str) -> bool:
    return any(character.isdigit() for character in cell)
