"""Which molecule each record means."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mirlink._names import fold
from mirlink.building.catalog import Catalog, Entry, stated_cid
from mirlink.building.records import Match, Record
from mirlink.similarity.molecules import parse

NO_CID = "molecule has no PubChem CID"
NO_SMILES = "molecule has no SMILES"
BAD_SMILES = "molecule's SMILES is not valid"
CID_MENDED = "one molecule's CIDs count up by one; the first is used"


def match_molecules(records: Sequence[Record], table: Catalog | None) -> list[Match]:
    """One match for each record. Records of one molecule get one entry, under one name."""
    cids = _cids(records)
    has_cids = any(cids)
    identities = [_identity(record, cid, table) for record, cid in zip(records, cids, strict=True)]
    spellings: dict[Entry, Counter[str]] = defaultdict(Counter)
    numbers: dict[Entry, set[str]] = defaultdict(set)
    for record, cid, identity in zip(records, cids, identities, strict=True):
        spellings[identity][record.molecule or f"CID:{cid}"] += 1
        numbers[identity].add(cid)

    matched: dict[Entry, Match] = {}
    for identity, names in spellings.items():
        own_cids = [f"CID:{cid}" for cid in sorted(numbers[identity]) if cid]
        aliases = (*own_cids, *identity.aliases, identity.name, *names)
        entry = Entry(names.most_common(1)[0][0], identity.structure, aliases)
        if table is None or parse(entry.structure) is not None:
            matched[identity] = Match(entry)
        elif entry.structure:
            matched[identity] = Match(replace(entry, structure=""), BAD_SMILES)
        else:
            matched[identity] = Match(entry, NO_CID if has_cids and not own_cids else NO_SMILES)
    return [
        replace(matched[identity], remark=CID_MENDED if record.cid not in ("", cid) else "")
        for record, cid, identity in zip(records, cids, identities, strict=True)
    ]


def unpaired_molecules(table: Catalog, paired: Iterable[Entry]) -> list[Entry]:
    """The molecules of `table`, with valid SMILES, that are not among `paired`."""
    taken = {(alias, entry.structure) for entry in paired for alias in entry.aliases}
    others = (entry for entry in table.entries if (entry.name, entry.structure) not in taken)
    return [entry for entry in others if parse(entry.structure) is not None]


def _identity(record: Record, cid: str, table: Catalog | None) -> Entry:
    """The table's entry with that CID, else with that name if no other CID contradicts it."""
    if table is not None:
        by_cid = table.matches(f"CID:{cid}") if cid else []
        if stated := [entry for entry in by_cid if entry.cid == cid]:
            return stated[0]
        for entry in (table.find(record.molecule), *by_cid):
            if entry and not (cid and entry.cid):
                return entry
    return Entry(f"CID:{cid}" if cid else fold(record.molecule))


def _cids(records: Sequence[Record]) -> list[str]:
    """Each record's CID, completed from the other records of the same name."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        if record.cid and record.molecule:
            seen[fold(record.molecule)][record.cid] += 1
    settled = {name: min(cids, key=int) for name, cids in seen.items() if _is_one_molecule(cids)}
    return [
        settled.get(fold(record.molecule)) or record.cid or stated_cid(record.molecule)
        for record in records
    ]


def _is_one_molecule(cids: Counter[str]) -> bool:
    """Whether there is one CID, or a run of them as a spreadsheet makes when a cell is dragged.

    SM2miR has such runs, and the CIDs after the first belong to unrelated compounds. Two alone
    may well be a pair of isomers.
    """
    first, *rest = sorted(cids, key=int)
    counted_up = all(int(cid) == int(first) + 1 + at for at, cid in enumerate(rest))
    return counted_up and len(rest) != 1 and all(cids[cid] == 1 for cid in rest)
