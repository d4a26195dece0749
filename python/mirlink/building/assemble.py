"""From records and tables to a network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink._names import listed
from mirlink.building import mirnas, molecules
from mirlink.building.account import KEPT, REPEATED, Build, count_outcomes
from mirlink.building.annotations import Genes
from mirlink.building.catalog import Catalog, Entry
from mirlink.building.records import Match, Record, is_mirna, parse_direction, read_records
from mirlink.building.sheet import FilePath, Sheet
from mirlink.building.structures import read_sequences, read_smiles, sequences_in, smiles_in
from mirlink.building.views import RECIPES, Paths, Side
from mirlink.network import Network, check_size
from mirlink.similarity.molecules import check_method
from mirlink.similarity.sequences import REGIONS


def build(
    records: FilePath,
    *,
    smiles: FilePath | None = None,
    sequences: FilePath | None = None,
    species: str | None = None,
    direction: str | None = None,
    chemical: str | Sequence[str] = "morgan",
    molecule_annotations: Paths = (),
    mirna_annotations: Paths = (),
    molecule_targets: FilePath | None = None,
    mirna_targets: FilePath | None = None,
    gene_similarity: FilePath | None = None,
    gene_annotations: FilePath | None = None,
    molecule_column: str | None = None,
    mirna_column: str | None = None,
    keep_unmatched: bool = False,
    all_molecules: bool = False,
    all_mirnas: bool = False,
    name: str | None = None,
) -> Build:
    """Build a network from the SM2miR export, or any table of molecule–miRNA records.

    `smiles` and `sequences` add chemical and sequence similarities, each annotation table a
    Jaccard similarity, and each table of targets a functional one, for which `gene_similarity` or
    `gene_annotations` compares the genes. A record whose molecule or miRNA lacks its structure is
    left out, unless `keep_unmatched`. `all_molecules` and `all_mirnas` add, as candidates, those
    that have a structure and no record. `direction` is "up" or "down".
    """
    methods = [chemical] if isinstance(chemical, str) else list(chemical)
    for method in methods:
        check_method(method)
    genes = Genes.read(gene_similarity, gene_annotations, bool(molecule_targets or mirna_targets))
    sheet = Sheet.read(records, "mirna", is_mirna, *filter(None, (molecule_column, mirna_column)))
    listing = read_records(sheet, molecule_column, mirna_column)
    known_smiles = smiles_in(sheet, listing) if smiles is None else read_smiles(smiles)
    known_rna = sequences_in(sheet, listing) if sequences is None else read_sequences(sequences)
    if all_molecules and known_smiles is None:
        raise ValueError("--all-molecules needs --smiles")
    if all_mirnas and known_rna is None:
        raise ValueError("--all-mirnas needs --sequences")
    species = mirnas.choose_species(species, listing, known_rna)
    direction = _checked_direction(direction, listing, sheet)
    known_rna = known_rna and mirnas.of_species(known_rna, species)

    matches = list(
        zip(
            molecules.match_molecules(listing, known_smiles),
            mirnas.match_mirnas(listing, known_rna),
            strict=True,
        )
    )
    filters = [_filtered_out(record, species, direction) for record in listing]
    outcomes, pairs = _outcomes(filters, matches, keep_unmatched)
    if not pairs:
        reasons = (f"{count:,} {why}" for why, count in count_outcomes(outcomes).items())
        raise ValueError(f"none of the records of {records} is left: {'; '.join(reasons)}")
    wanted = [match for match, reason in zip(matches, filters, strict=True) if not reason]
    notes = _notes(wanted, known_smiles)

    rows, cols = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    if all_molecules and known_smiles:
        rows += molecules.unpaired_molecules(known_smiles, rows)
    if all_mirnas and known_rna:
        cols = mirnas.with_unpaired(known_rna, cols)
    check_size(len(rows), len(cols))
    row_side, col_side = Side(_told_apart(rows), notes), Side(_told_apart(cols), notes)
    row_side.add_views("chemical", methods, molecule_annotations, molecule_targets, genes)
    col_side.add_views("sequence", REGIONS, mirna_annotations, mirna_targets, genes)

    row_of, col_of = ({entry: at for at, entry in enumerate(side)} for side in (rows, cols))
    associations = np.zeros((len(rows), len(cols)), dtype=bool)
    for molecule, mirna in pairs:
        associations[row_of[molecule], col_of[mirna]] = True
    final = dict(zip(rows, row_side.names, strict=True))
    network = Network(
        associations,
        row_side.views,
        col_side.views,
        row_names=row_side.names,
        col_names=col_side.names,
        row_structures=row_side.structures,
        col_structures=col_side.structures,
        name=name or Path(records).stem,
        metadata={
            RECIPES: {"row": row_side.recipes, "col": col_side.recipes},
            "species": species or None,
            "direction": direction,
            "account": count_outcomes(outcomes),
            "cids": {final[entry]: entry.cid for entry in rows if entry.cid},
        },
    )
    table = pd.DataFrame(
        (
            (record.line, record.molecule or record.cid, record.mirna, outcome)
            + ((final[row.entry], col.entry.name) if outcome in (KEPT, REPEATED) else ("", ""))
            + ("; ".join(filter(None, (row.remark, col.remark))),)
            for record, outcome, (row, col) in zip(listing, outcomes, matches, strict=True)
        ),
        columns=["line", "molecule", "miRNA", "outcome", "row", "column", "remark"],
    )
    return Build(network, table, tuple(notes))


def _checked_direction(asked: str | None, listing: Sequence[Record], sheet: Sheet) -> str | None:
    if asked is None:
        return None
    if not parse_direction(asked):
        raise ValueError(f"direction must be up or down, not {asked!r}")
    if not any(record.direction for record in listing):
        raise ValueError(f"{sheet.path} has no column 'direction' that says up or down")
    return parse_direction(asked)


def _filtered_out(record: Record, species: str, direction: str | None) -> str:
    """Why the record is not wanted, whatever its molecule and miRNA are; else empty."""
    reasons = {
        f"species is not {species}": not mirnas.is_of_species(record, species),
        "marked as not associated": not record.associated,
        "direction is not stated": direction and not record.direction,
        f"direction is not {direction}": direction and record.direction != direction,
        "no molecule is named": not record.molecule and not record.cid,
        "no miRNA is named": not record.mirna and not record.accession,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _outcomes(
    filters: Sequence[str], matches: Sequence[tuple[Match, Match]], keep_unmatched: bool
) -> tuple[list[str], list[tuple[Entry, Entry]]]:
    """Each record's outcome, and the distinct pairs that are kept."""
    pairs: dict[tuple[Entry, Entry], None] = {}
    outcomes = []
    for unwanted, (molecule, mirna) in zip(filters, matches, strict=True):
        reason = unwanted or ("" if keep_unmatched else molecule.problem or mirna.problem)
        pair = molecule.entry, mirna.entry
        outcomes.append(reason or (REPEATED if pair in pairs else KEPT))
        if not reason:
            pairs[pair] = None
    return outcomes, list(pairs)


def _notes(wanted: Sequence[tuple[Match, Match]], smiles: Catalog | None) -> list[str]:
    """The names behind each problem, and how many records were mended."""
    notes = []
    for side in zip(*wanted, strict=True):
        for problem in dict.fromkeys(match.problem for match in side if match.problem):
            names = list(dict.fromkeys(m.entry.name for m in side if m.problem == problem))
            # Near matches would mislead for miRNAs, whose names all differ by a digit or two.
            near = smiles.names if smiles and problem == molecules.NO_SMILES else ()
            notes.append(f"{problem}: {listed(names, near)}")
        remarks = Counter(match.remark for match in side if match.remark)
        notes += [f"{remark} (records: {count:,})" for remark, count in remarks.items()]
    return notes


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Add its CID to the name of a molecule that shares that name with another."""
    uses = Counter(entry.name for entry in entries)
    return [
        replace(entry, name=f"{entry.name} (CID {entry.cid})")
        if uses[entry.name] > 1 and entry.cid
        else entry
        for entry in entries
    ]
