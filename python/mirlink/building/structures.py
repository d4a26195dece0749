"""Reading SMILES and sequences: from files of their own, or from columns beside the records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mirlink.building.catalog import Catalog, Entry, cid_number
from mirlink.building.records import Record
from mirlink.building.sheet import FilePath, Sheet
from mirlink.io.files import File
from mirlink.similarity.molecules import canonical, parse
from mirlink.similarity.sequences import as_rna

# miRBase's headers: >hsa-miR-21-5p MIMAT0000076 Homo sapiens miR-21-5p
_MIRBASE = re.compile(r"\S+\s+(MIMAT\d+)(?:\s+(.+?)\s+\S+)?\s*")
_BASES = re.compile(r"[ACGUTN\s]{8,}", re.IGNORECASE)
_FASTA = re.compile(r"^[^\S\n]*>", re.MULTILINE)

Placed = tuple[str, Entry]


def read_smiles(path: FilePath) -> Catalog:
    """A table of SMILES with a name, a CID or both for each."""
    sheet = Sheet.read(path, "smiles", _is_smiles)
    at = sheet.headed("smiles")
    if at is None:
        # Names such as CO or NO are SMILES too, but no whole column of names is.
        at = _only(sheet, sheet.holding(_is_smiles), "SMILES")
    cid = sheet.headed("cid")
    name = _name_column(sheet, "molecule", {at, cid}, optional=cid is not None)
    cids = map(cid_number, sheet.cells(cid))
    return _molecules(sheet, at, zip(sheet.cells(name), cids, strict=True))


def smiles_in(sheet: Sheet, records: Sequence[Record]) -> Catalog | None:
    at = sheet.headed("smiles")
    names = ((record.molecule, record.cid) for record in records)
    return None if at is None else _molecules(sheet, at, names)


def read_sequences(path: FilePath) -> Catalog:
    """FASTA, or a table of names and sequences."""
    file = File.of(path)
    if not file.is_workbook and _FASTA.search(text := "\n".join(file.lines())):
        return _catalog(_fasta(text, str(path)), "sequences")
    sheet = Sheet.read(path, "sequence", _is_sequence)
    at = _only(sheet, sheet.holding(_is_sequence), "sequence", sheet.headed("sequence"))
    accession = sheet.headed("accession")
    name = _name_column(sheet, "mirna", {at, accession}, optional=accession is not None)
    return _mirnas(sheet, at, zip(sheet.cells(name), sheet.cells(accession), strict=True))


def sequences_in(sheet: Sheet, records: Sequence[Record]) -> Catalog | None:
    at = sheet.headed("sequence")
    names = ((record.mirna, record.accession) for record in records)
    return None if at is None else _mirnas(sheet, at, names)


def _is_smiles(text: str) -> bool:
    return parse(text) is not None


def _is_sequence(text: str) -> bool:
    return _BASES.fullmatch(text) is not None


def _only(sheet: Sheet, found: list[int], heading: str, headed: int | None = None) -> int:
    if headed is None and len(found) != 1:
        raise ValueError(
            f"cannot tell which column of {sheet.path} is the {heading} ({sheet.columns}); "
            f"head it {heading!r}"
        )
    return found[0] if headed is None else headed


def _name_column(sheet: Sheet, role: str, others: set[int | None], *, optional: bool) -> int | None:
    headed = next((at for at in map(sheet.headed, (role, "name")) if at is not None), None)
    if headed is None and optional:
        return None
    return _only(sheet, [at for at in sheet.holding(bool) if at not in others], "name", headed)


def _placed(sheet: Sheet, at: int, names: Iterable[tuple[str, str]]) -> Iterator[Placed]:
    for row, ((name, code), structure) in enumerate(zip(names, sheet.cells(at), strict=True)):
        if structure and not (name or code):
            raise ValueError(f"{sheet.table.place(row)} has a structure but no name")
        if structure:
            yield (
                sheet.table.place(row, at),
                Entry(name or code, structure, (code,) if code else ()),
            )


def _molecules(sheet: Sheet, at: int, names: Iterable[tuple[str, str]]) -> Catalog:
    named = ((name, cid and f"CID:{cid}") for name, cid in names)
    return _catalog(_placed(sheet, at, named), "SMILES")


def _mirnas(sheet: Sheet, at: int, names: Iterable[tuple[str, str]]) -> Catalog:
    placed = _placed(sheet, at, names)
    checked = ((where, replace(e, structure=as_rna(e.structure, where))) for where, e in placed)
    return _catalog(checked, "sequences")


def _fasta(text: str, path: str) -> Iterator[Placed]:
    above, *blocks = _FASTA.split("\n".join(text.splitlines()))
    line = above.count("\n") + 1
    for block in blocks:
        header, _, bases = block.partition("\n")
        where = f"{path}, line {line}"
        line += block.count("\n")
        if not header.strip():
            raise ValueError(f"{where} has no name after the '>'")
        name = header.split()[0]
        entry = Entry(name, as_rna(bases, f"{where}: the sequence of {name}"))
        if described := _MIRBASE.fullmatch(header.strip()):
            entry = replace(entry, aliases=(described[1],), species=described[2] or "")
        yield where, entry


def _catalog(placed: Iterable[Placed], what: str) -> Catalog:
    """Lines with one CID or accession, or without any and with one name, are one entry."""
    merged: dict[str, Placed] = {}
    lines = sorted(placed, key=lambda line: not line[1].aliases)
    coded = {entry.name: entry.aliases[0] for _, entry in lines if entry.aliases}
    for where, entry in lines:
        key = entry.aliases[0] if entry.aliases else coded.get(entry.name, entry.name)
        earlier, first = merged.setdefault(key, (where, entry))
        if entry.structure != first.structure and not (
            what == "SMILES" and canonical(entry.structure) == canonical(first.structure)
        ):
            raise ValueError(f"{earlier} and {where} give {entry.name!r} different {what}")
        if entry.name not in (first.name, *first.aliases):
            merged[key] = earlier, replace(first, aliases=(*first.aliases, entry.name))
    return Catalog(entry for _, entry in merged.values())
