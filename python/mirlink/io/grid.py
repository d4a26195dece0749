"""Any table as numbered lines of text, which are split into cells only when needed."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from mirlink.io.files import File

SPACES = " "  # as a separator: any run of white space

_SAMPLED = 24
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*"')
_DECIMAL = re.compile(r"[01](,\d+)?|\d,\d+[eE][-+]?\d+")


@dataclass(frozen=True)
class Grid:
    """The lines that hold anything, with their numbers in the file."""

    where: str
    lines: list[str]
    numbers: list[int]
    separator: str
    is_text: bool = True

    @classmethod
    def read(cls, file: File) -> "Grid":
        if file.is_workbook:
            return cls.of_rows(file.sheet(), str(file))
        if file.holds_arrays:
            return cls.of_array(file.array(), str(file))
        lines, numbers = _filled(file.lines(), str(file))
        separator = _separator(lines)
        if separator != SPACES and any('"' in line for line in lines):
            lines, numbers = _join_quoted(lines, numbers, separator, str(file))
        return cls(str(file), lines, numbers, separator)

    @classmethod
    def of_rows(cls, rows: Iterable[Iterable[Any]], where: str) -> "Grid":
        lines, numbers = _filled(["\t".join(map(_as_field, row)) for row in rows], where)
        return cls(where, lines, numbers, "\t", is_text=False)

    @classmethod
    def of_array(cls, array: Any, where: str) -> "Grid":
        array = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
        is_list = array.ndim < 2 or (array.dtype.kind in "OSU" and len(array) == 1)
        return cls.of_rows(array.reshape(array.size if is_list else len(array), -1).tolist(), where)

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, at: int) -> list[str]:
        """The cells of a line as written, without empty ones at its end."""
        return _split(self.lines[at], self.separator)

    def place(self, at: int, column: int | None = None) -> str:
        line = f"{self.where}, {'line' if self.is_text else 'row'} {self.numbers[at]}"
        return line if column is None else f"{line}, column {column + 1}"

    @cached_property
    def sample(self) -> list[list[str]]:
        """Cells of lines from all through the table, the last one first."""
        return [_split(line, self.separator) for line in _sample(self.lines)]

    @cached_property
    def width(self) -> int:
        """The usual number of cells in a line."""
        return Counter(map(len, self.sample)).most_common(1)[0][0]

    @cached_property
    def margin(self) -> int:
        """The number of empty columns on the left, a title aside."""
        rows = [row for row in self.sample if count_filled(row) > 1] or self.sample
        return min(next((at for at, cell in enumerate(row) if cell.strip()), 0) for row in rows)


def count_filled(cells: Sequence[str]) -> int:
    return len(list(filter(str.strip, cells)))


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        if '"' not in line:
            return line.split()
        return [bare or quoted.replace('""', '"') for quoted, bare in _SPACED_CELL.findall(line)]
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # a very long line, tried with the wrong separator
            cells = [line]
    else:
        cells = line.split(separator)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _filled(lines: list[str], where: str) -> tuple[list[str], list[int]]:
    numbers = [at for at, line in enumerate(lines, 1) if line.lstrip(' \t,;|"\xa0\x1a')]
    if not numbers:
        raise ValueError(f"{where} is empty")
    return [lines[at - 1] for at in numbers], numbers


def _sample(lines: list[str]) -> list[str]:
    return lines[:: -max(1, len(lines) // _SAMPLED)]


def _separator(lines: list[str]) -> str:
    """A tab if it splits the lines; else the mark that splits them most evenly; else spaces."""
    sample = _sample(lines)
    unquoted = [_QUOTED.sub("q", line) for line in sample]
    evenness = {}
    for mark in "\t;|,":
        rows = [_split(line, mark) for line in unquoted]
        split = [count_filled(row) > 1 for row in rows]
        if 2 * sum(split) >= len(split) or all(split[:2]):
            if mark == "\t":
                return mark
            widths = Counter(len(row) for row in rows if len(row) > 1)
            evenness[mark] = max(widths.values())
    if not evenness:
        # One column may still carry the empty cells of a wider sheet.
        return next((mark for mark in "\t;," if all(mark in line for line in unquoted)), SPACES)
    best = max(evenness, key=evenness.__getitem__)
    return SPACES if best == "," and _has_decimal_commas(unquoted[:-1] or unquoted) else best


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether the commas are those of `0,5 0,25` or `name name 0,5`, and separate nothing."""
    rows = [_split(line, SPACES) for line in lines]
    spaced = [
        any(_DECIMAL.fullmatch(cell) for cell in row if "," in cell)
        and (len(row) > 2 or (len(row) == 2 and all(map(_DECIMAL.fullmatch, row))))
        for row in rows
        if any("," in cell for cell in row)
    ]
    return 2 * sum(spaced) > len(spaced)


def _join_quoted(
    lines: list[str], numbers: list[int], separator: str, where: str
) -> tuple[list[str], list[int]]:
    """Rejoin the lines of cells that hold a line break."""
    if not any(line.count('"') % 2 for line in lines):
        return lines, numbers
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    starts = [0]
    try:
        starts.extend(reader.line_num for _ in reader)
    except csv.Error as error:
        line = numbers[starts[-1]]
        raise ValueError(f"{where}, line {line}: a quotation mark is not closed") from error
    joined = ["\n".join(lines[start:end]) for start, end in pairwise(starts)]
    return joined, [numbers[start] for start in starts[:-1]]


def _as_field(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, np.ndarray):  # a cell of a MATLAB cell array
        return _as_field(value.item(0)) if value.size else ""
    text = value.decode() if isinstance(value, bytes) else str(value)
    return '"' + text.replace('"', '""') + '"' if re.search('["\t\r\n]', text) else text
