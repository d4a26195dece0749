"""Which miRNA each record means, in which species."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mirlink._names import fold, listed
from mirlink.building.catalog import Catalog, Entry
from mirlink.building.records import Match, Record

NO_SEQUENCE = "miRNA is not among the sequences"
NO_ARM = "miRNA's name does not say which arm (-5p or -3p)"
OVERRULED = "the accession is another miRNA's; the name is used"

_HUMAN = "Homo sapiens"
_SPECIES = {
    **dict.fromkeys(("human", "hsa"), _HUMAN),
    **dict.fromkeys(("mouse", "mmu"), "Mus musculus"),
    **dict.fromkeys(("rat", "rno"), "Rattus norvegicus"),
    **dict.fromkeys(("zebrafish", "dre"), "Danio rerio"),
}
_PREFIX = re.compile(r"^([a-z]{3,4})-(?=mir|let|lin|lsy|bantam)", re.IGNORECASE)


def species_name(text: str) -> str:
    """The Latin name, in its usual spelling."""
    return _SPECIES.get(fold(text), " ".join(text.split()).capitalize())


def choose_species(asked: str | None, records: Sequence[Record], sequences: Catalog | None) -> str:
    """The species asked for, else the records' only one, else human; empty if none is named."""
    stated = sorted({species_name(record.species) for record in records} - {""})
    if asked is None:
        if len(stated) > 1 and _HUMAN not in stated:
            raise ValueError(f"the records are of {listed(stated)}: choose one with --species")
        return _HUMAN if len(stated) > 1 else "".join(stated)
    chosen = species_name(asked)
    offered = stated or sorted({entry.species for entry in sequences.entries} if sequences else ())
    if any(offered) and chosen not in offered:
        raise ValueError(f"there is no species {listed([asked], offered)} among {listed(offered)}")
    return chosen


def is_of_species(record: Record, species: str) -> bool:
    """Whether the record's species, or failing that its miRNA's prefix, allows `species`."""
    prefix = _PREFIX.match(record.mirna)
    own = species_name(record.species) or _SPECIES.get(fold(prefix[1]) if prefix else "")
    return not species or not own or own == species


def of_species(sequences: Catalog, species: str) -> Catalog:
    """The sequences that a record of `species` can mean, also under their names without prefix.

    With no species every full name and accession counts, and a bare name is taken as human.
    """
    entries = []
    for entry in sequences.entries:
        prefix = _PREFIX.match(entry.name)
        own = entry.species or _SPECIES.get(fold(prefix[1]) if prefix else "", "")
        if own in ("", species or _HUMAN):
            bare = _PREFIX.sub("", entry.name)
            entries.append(replace(entry, aliases=(*entry.aliases, bare), species=own))
        elif not species:
            entries.append(replace(entry, species=own))
    return Catalog(entries)


def match_mirnas(records: Sequence[Record], sequences: Catalog | None) -> list[Match]:
    """One match for each record. Without a sequence, a miRNA goes by the records' name for it."""
    unlisted: dict[str, Entry] = {}
    matches = []
    for record, name in zip(records, _usual_names(records), strict=True):
        match = _look_up(record, sequences) if sequences else ""
        if isinstance(match, str):
            match = Match(unlisted.setdefault(fold(name), Entry(name)), match)
        matches.append(match)
    return matches


def _usual_names(records: Sequence[Record]) -> list[str]:
    """For each record, the commonest name of its accession: miR-21 and miR-21-5p are one miRNA.

    Names with another number, or of both arms, betray a wrong accession and stay as they are.
    """
    keys = [(fold(record.accession), *re.findall(r"\d+", record.mirna)[:1]) for record in records]
    groups: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for key, record in zip(keys, records, strict=True):
        if key[0].startswith("mimat") and record.mirna:
            groups[key][record.mirna] += 1
    usual = {
        key: names.most_common(1)[0][0]
        for key, names in groups.items()
        if not {"-5p", "-3p"} <= {fold(name)[-3:] for name in names}
    }
    return [
        usual.get(key, record.mirna or record.accession)
        for key, record in zip(keys, records, strict=True)
    ]


def with_unpaired(sequences: Catalog, paired: Sequence[Entry]) -> list[Entry]:
    """`paired`, then the other sequences of the same species."""
    species = {"", *(entry.species for entry in paired)}
    others = (entry for entry in sequences.entries if entry.species in species)
    return list(dict.fromkeys([*paired, *others]))


def _look_up(record: Record, sequences: Catalog) -> Match | str:
    """The match, or else the reason why there is none."""
    by_name, by_accession = sequences.find(record.mirna), sequences.find(record.accession)
    # A current name outranks the accession: SM2miR gives miR-324-3p that of miR-323a-3p.
    if by_name:
        return Match(by_name, remark=OVERRULED if by_accession not in (None, by_name) else "")
    if by_accession:
        return Match(by_accession)
    arms = sequences.arms(record.mirna)
    if len(arms) == 1:
        return Match(arms[0])
    return NO_ARM if arms else NO_SEQUENCE
