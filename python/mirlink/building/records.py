"""Records of a molecule acting on a miRNA: SM2miR's, or a user's own."""

import re
from dataclasses import dataclass

from mirlink.building.catalog import Entry, cid_number
from mirlink.building.sheet import Sheet
from mirlink.io.cells import number

_MIRNA = re.compile(
    r"([a-z]{3,4}-)?((mir|mirna|microrna|let|lin|lsy)[- _]?\d|bantam)|mimat\d", re.IGNORECASE
)
# Only the start counts, so that SM2miR's "up-regualted" is read too.
_DIRECTIONS = {
    "up": re.compile(r"up|increas|induc|over|\+|↑", re.IGNORECASE),
    "down": re.compile(r"down|decreas|repress|reduc|suppress|inhibit|[-−↓]", re.IGNORECASE),
}


@dataclass(frozen=True)
class Record:
    """One line of the table; what it does not state is empty."""

    line: int
    molecule: str
    cid: str
    mirna: str
    accession: str
    species: str
    direction: str
    associated: bool


@dataclass(frozen=True)
class Match:
    """What a record's molecule or miRNA is, why it lacks a structure, and what was mended."""

    entry: Entry
    problem: str = ""
    remark: str = ""


def is_mirna(text: str) -> bool:
    return _MIRNA.match(text.strip()) is not None


def parse_direction(text: str) -> str:
    """The word up or down; empty if the text says neither."""
    return next((way for way, words in _DIRECTIONS.items() if words.match(text.strip())), "")


def read_records(
    sheet: Sheet, molecule_column: str | None, mirna_column: str | None
) -> list[Record]:
    at = {role: sheet.headed(role) for role in ("cid", "accession", "species", "direction")}
    mirna = _mirna_column(sheet, mirna_column)
    label = _label_column(sheet)
    others = {mirna, label, *at.values(), sheet.headed("smiles"), sheet.headed("sequence")}
    molecule = _molecule_column(sheet, molecule_column, others)
    directions = (
        sheet.cells(None) if at["direction"] is None else sheet.table.column(at["direction"])
    )
    columns = (
        sheet.lines,
        sheet.cells(molecule),
        map(cid_number, sheet.cells(at["cid"])),
        sheet.cells(mirna),
        sheet.cells(at["accession"]),
        sheet.cells(at["species"]),
        map(parse_direction, directions),
        (number(cell) != 0 for cell in sheet.cells(label)),
    )
    return [Record(*cells) for cells in zip(*columns, strict=True)]


def _mirna_column(sheet: Sheet, chosen: str | None) -> int:
    if chosen is not None:
        return sheet.chosen(chosen)
    if (headed := sheet.headed("mirna")) is not None:
        return headed
    holding = sheet.holding(is_mirna)
    found = [at for at in holding if at != sheet.headed("accession")] or holding
    if len(found) != 1:
        raise _unclear(sheet, "miRNAs", "--mirna-column")
    return found[0]


def _molecule_column(sheet: Sheet, chosen: str | None, others: set[int | None]) -> int | None:
    """None where the molecules are given by their CIDs alone."""
    if chosen is not None:
        return sheet.chosen(chosen)
    for role in ("molecule", "name"):
        if (headed := sheet.headed(role)) not in {None, *others}:
            return headed
    if sheet.headed("cid") is not None:
        return None
    found = [at for at in sheet.holding(bool) if at not in others]
    if len(found) > 1:
        found = [at for at in found if at not in sheet.holding(str.isdecimal)]
    if len(found) != 1:
        raise _unclear(sheet, "molecules", "--molecule-column")
    return found[0]


def _label_column(sheet: Sheet) -> int | None:
    """The column that says, as 1 or 0, whether a line is an association at all."""
    headed = sheet.headed("label")
    if headed is None and sheet.table.width == 3 and sheet.headed("direction") is None:
        headed = 2
    return headed if headed in sheet.holding(lambda cell: number(cell) in (0, 1)) else None


def _unclear(sheet: Sheet, what: str, option: str) -> ValueError:
    return ValueError(
        f"cannot tell which column of {sheet.path} holds the {what} ({sheet.columns}); "
        f"name it with {option}"
    )
