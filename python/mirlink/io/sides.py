"""What the files say about one side of a network, and finding a column's cells in it."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mirlink._matrices import Matrix, numbered
from mirlink._names import NameIndex, Positions, UnknownNameError, fold, listed
from mirlink.io.cells import whole_number
from mirlink.io.records import Records


@dataclass
class Side:
    """Filled in as files are read: the names, their number, and where their numbering starts."""

    role: str
    kind: str
    names: NameIndex | None = None
    size: int | None = None
    start: int | None = None
    chosen: bool = False  # the user listed the names, and so chose their order
    unordered: bool = False  # the names come from a list of similarities, in no meaningful order

    def name(self, names: NameIndex, *, chosen: bool = False) -> None:
        self.names, self.size, self.chosen = names, len(names), chosen

    def follow(self, pairs: Matrix) -> None:
        """Take the names and order of the rows of the associations, unless those were listed."""
        if not pairs.rows:
            self.need_order(pairs.where)
        elif not self.chosen:
            self.name(NameIndex(pairs.rows, pairs.where))
        self.size = self.size or pairs.shape[0]
        self.start = pairs.row_start if self.start is None else self.start

    def need_order(self, where: str) -> None:
        """Refuse to line up positions in `where` with names whose order is an accident."""
        if self.unordered:
            raise ValueError(
                f"{where} has no names for the {self.kind}s, and a list of similarities does not "
                f"give their order: give {self.role}_names (--{self.role}-names)"
            )

    def count_known(self, cells: Iterable[str]) -> int:
        return sum(map(self.names.knows, set(cells))) if self.names else 0

    def has_names_for(self, cells: Sequence[str]) -> bool:
        """Whether cells that look like indices are this side's names, as PubChem CIDs are."""
        return 2 * self.count_known(cells) > len(set(cells))

    def index(self) -> NameIndex:
        """The names; a side that has none is named by its numbers."""
        source = f"the similarities of the {self.kind}s"
        return self.names or NameIndex(numbered(self.size or 0, self.start or 0), source)


def as_indices(cells: Sequence[str]) -> list[int] | None:
    """The cells as integers, or None if any is something else."""
    numbers = {cell: whole_number(cell) for cell in set(cells)}
    return None if None in numbers.values() else [numbers[cell] or 0 for cell in cells]


def locate_names(records: Records, column: int, names: NameIndex) -> Positions:
    cells = records.names(column)
    found = {cell: names.find(cell) for cell in dict.fromkeys(cells)}
    for cell, position in found.items():
        if position is None and cell.startswith("'"):  # guards a name against running as a formula
            found[cell] = names.find(cell[1:])
    if unmatched := [cell for cell, position in found.items() if position is None]:
        names.locate(unmatched, records.place(cells.index(unmatched[0]), column))
    return np.array([found[cell] for cell in cells], dtype=np.intp)


def locate_indices(
    records: Records, column: int, numbers: list[int], side: Side, start: int
) -> Positions:
    size = side.size or 0
    for row, number in enumerate(numbers):
        if not start <= number < start + size:
            raise ValueError(
                f"{records.place(row, column)} is {number}, out of range: "
                f"the {size:,} {side.kind}s are numbered from {start} to {start + size - 1}"
            )
    return np.array(numbers, dtype=np.intp) - start


def index_start(columns: Sequence[tuple[list[int], Side]], where: str) -> int:
    """Whether indices count from 0 or 1: by their range, or else as the name tables count."""
    if any(0 in numbers for numbers, _ in columns):
        return 0
    if any(side.size in numbers for numbers, side in columns):
        return 1
    starts = {side.start for _, side in columns} - {None}
    if len(starts) == 1:
        return starts.pop() or 0
    if all(side.size is None for _, side in columns):
        return 1  # nothing to line up with, and the numbers themselves become the names
    raise ValueError(
        f"{where}: cannot tell whether its indices count from 0 or 1; "
        "settle it with index_base=0 or 1 (--index-base)"
    )


def collect_names(cells: Iterable[str], where: str, apart: Iterable[str] = ()) -> NameIndex:
    """Names in order of appearance. Spellings of one name merge, except those of `apart`."""
    distinct = set(map(fold, apart))
    first: dict[str, str] = {}
    merged = []
    for name in dict.fromkeys(map(str.strip, cells)):
        if first.setdefault(name if fold(name) in distinct else fold(name), name) != name:
            merged.append(name)
    if merged:
        warnings.warn(
            f"{where}: taken as other spellings of earlier names: {listed(merged)}; "
            "a table of names that lists both keeps them apart",
            stacklevel=2,
        )
    return NameIndex(list(first.values()), where)


def need_names(side: Side, records: Records, column: int) -> UnknownNameError:
    """The error for names that could only be lined up with an unlabelled matrix by guessing."""
    cells = records.column(column)
    row = next((at for at, cell in enumerate(cells) if whole_number(cell) is None), 0)
    return UnknownNameError(
        f"{records.place(row, column)} is {cells[row]!r}, not an index, but the similarities of "
        f"the {side.kind}s have no labels: give {side.role}_names (--{side.role}-names)"
    )
