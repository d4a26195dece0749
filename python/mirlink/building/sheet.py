"""A user's table, whose columns are found by what their headings mean."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from mirlink._names import fold, listed
from mirlink.io.files import File, FilePath
from mirlink.io.grid import Grid, count_filled
from mirlink.io.records import Records

__all__ = ["FilePath", "Sheet"]

# Matched against a heading in small letters, without a remark in brackets, spaces or punctuation.
_HEADINGS = {
    "molecule": r"(sm|(small)?m(ole|elo)cule|drug|compound|chemical|substance|ligand)s?(name|id)?",
    "cid": r"(pubchem|compound|sm)*cid|pubchem(compound)?(id)?",
    "mirna": r"(mature)?(mir|mirna|microrna)s?(name|id)?",
    "accession": r"mirbase(id)?|(mirbase|mirna)?accession(number)?|mimat(id)?",
    "species": r"species|organism",
    "direction": r"direction(of.*)?|regulation|(mirna)?expression(pattern.*|change)?|effect",
    "label": r"label|known|associat(ion|ed)|interaction",
    "smiles": r".*smiles.*",
    "sequence": r"(mirna|mature|rna)*seq(uence)?",
    "name": r"name|title|id",
}
_MOST_ABOVE = 12  # lines of title and header
_GAPS = frozenset(("null", "n/a", "#n/a", "nan", "none", "-", "?"))


@dataclass(frozen=True)
class Sheet:
    path: FilePath
    table: Records

    @classmethod
    def read(
        cls, path: FilePath, role: str, is_data: Callable[[str], bool], *headings: str
    ) -> "Sheet":
        """Read a table that has a column for `role`, whose cells `is_data` recognises.

        `headings` are those by which the user has named columns.
        """
        grid = Grid.read(File.of(path))
        named = {fold(heading) for heading in headings if not heading.isdecimal()}
        start, header = _top(
            [grid.cells(at) for at in range(len(grid))[:_MOST_ABOVE]], role, named, is_data
        )
        grid = replace(grid, lines=grid.lines[start:], numbers=grid.numbers[start:])
        table = Records.of(grid, header is not False, is_data).without_row_numbers()
        table.check_even()
        if not table.rows:
            raise ValueError(f"{path} has no records below its first line, {table.header}")
        if header is None and not any(_means(cell, *_HEADINGS) for cell in table.header):
            warnings.warn(f"{path}: {table.header} is taken as the header", stacklevel=2)
        return cls(path, table)

    def headed(self, role: str) -> int | None:
        """The first column whose heading means `role`; a name comes before an identifier."""
        header = self.table.header
        found = [at for at, heading in enumerate(header) if _means(heading, role)]
        return min(found, key=lambda at: fold(header[at]).endswith("id"), default=None)

    def holding(self, fits: Callable[[str], bool]) -> list[int]:
        """The columns in which most filled cells fit."""
        samples = (list(filter(None, self.cells(at)))[:200] for at in range(self.table.width))
        return [at for at, cells in enumerate(samples) if 2 * sum(map(fits, cells)) > len(cells)]

    def chosen(self, column: str) -> int:
        """The column that a user names by its heading, or by its number from 1."""
        headings = [fold(heading) for heading in self.table.header]
        if fold(column) in headings:
            return headings.index(fold(column))
        if column.isdecimal() and 1 <= int(column) <= self.table.width:
            return int(column) - 1
        raise ValueError(f"{self.path} has no column {column!r}; {self.columns}")

    @property
    def columns(self) -> str:
        if self.table.header:
            return f"its headings are {listed(self.table.header)}"
        return f"it has {self.table.width} columns and no header"

    def cells(self, at: int | None) -> list[str]:
        """A column's text, empty for marks such as NULL; all empty where there is no column."""
        if at is None:
            return [""] * len(self.table.rows)
        return ["" if fold(cell) in _GAPS else cell.strip() for cell in self.table.column(at)]

    @property
    def lines(self) -> list[int]:
        return [self.table.grid.numbers[at] for at in self.table.lines]


def _means(heading: str, *roles: str) -> bool:
    plain = re.sub(r"\(.*\)|[\W_]", "", fold(heading))
    return any(re.fullmatch(_HEADINGS[role], plain) for role in roles)


def _top(
    rows: list[list[str]], role: str, named: set[str], is_data: Callable[[str], bool]
) -> tuple[int, bool | None]:
    """Where the table starts and whether with a header; None if the top line is just not data."""
    wide = [at for at, row in enumerate(rows) if count_filled(row) > 1]
    for at in wide:
        # A word that other lines repeat is a value, as in a column of types.
        cells = set(rows[at]).difference(*(row for row in rows if row != rows[at]))
        if any(_means(cell, role) or fold(cell) in named for cell in cells):
            return at, True
    first = next((rows[at] for at in wide if not rows[at][0].startswith("#")), [])
    return 0, False if any(map(is_data, first)) else None
