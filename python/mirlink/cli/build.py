"""`mirlink build`: from raw records to a saved network."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

from mirlink.cli.console import note, progress_bar
from mirlink.cli.options import given_paths, option

_RECORDS = "Choosing records"
_VIEWS = "Similarities"


@dataclass(frozen=True)
class Ingredients:
    """The arguments of `building.build`, under their own names."""

    records: Annotated[
        Path,
        typer.Argument(metavar="RECORDS", help="The SM2miR export, or your own table of pairs."),
    ]
    name: Annotated[str | None, option("What to call the network.", "NAME")] = None
    species: Annotated[
        str | None, option("Keep this species (default: human, among several).", "NAME", _RECORDS)
    ] = None
    direction: Annotated[
        str | None, option("Keep one direction of regulation.", "up|down", _RECORDS)
    ] = None
    molecule_column: Annotated[
        str | None, option("The molecules' column, by heading or number.", "COLUMN", _RECORDS)
    ] = None
    mirna_column: Annotated[
        str | None, option("The miRNAs' column, by heading or number.", "COLUMN", _RECORDS)
    ] = None
    keep_unmatched: Annotated[
        bool,
        typer.Option(
            "--keep-unmatched",
            help="Keep records that lack a SMILES or a sequence.",
            rich_help_panel=_RECORDS,
        ),
    ] = False
    all_molecules: Annotated[
        bool,
        typer.Option(
            "--all-molecules",
            help="Add the molecules of --smiles that have no record.",
            rich_help_panel=_RECORDS,
        ),
    ] = False
    all_mirnas: Annotated[
        bool,
        typer.Option(
            "--all-mirnas",
            help="Add the species' miRNAs that have no record.",
            rich_help_panel=_RECORDS,
        ),
    ] = False
    smiles: Annotated[Path | None, option("SMILES by name or CID.", panel=_VIEWS)] = None
    chemical: Annotated[
        list[str] | None,
        option("morgan (default), rdkit, maccs or mcs; repeatable.", "METHOD", _VIEWS),
    ] = None
    sequences: Annotated[
        Path | None, option("miRNA sequences: FASTA, such as mature.fa, or a table.", panel=_VIEWS)
    ] = None
    molecule_annotations: Annotated[
        list[Path] | None, option("Molecule and term, for Jaccard; repeatable.", panel=_VIEWS)
    ] = None
    mirna_annotations: Annotated[
        list[Path] | None, option("miRNA and term, for Jaccard; repeatable.", panel=_VIEWS)
    ] = None
    molecule_targets: Annotated[Path | None, option("Molecule and gene.", panel=_VIEWS)] = None
    mirna_targets: Annotated[Path | None, option("miRNA and gene.", panel=_VIEWS)] = None
    gene_similarity: Annotated[
        Path | None, option("Gene–gene similarity, to compare targets.", panel=_VIEWS)
    ] = None
    gene_annotations: Annotated[
        Path | None, option("Gene and term, to compare targets.", panel=_VIEWS)
    ] = None


def build(
    ingredients: Ingredients,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The network to write (.npz).")
    ],
    report: Annotated[
        Path | None, option("Write each record's outcome to a .csv, .tsv or .xlsx file.")
    ] = None,
) -> None:
    """Build a network from records, SMILES, sequences and annotations."""
    from mirlink import building
    from mirlink.io.writing import check_output, write_table

    inputs = given_paths(ingredients)
    check_output(output, inputs, suffixes=[".npz"])
    check_output(report, inputs)
    given = {name: value for name, value in asdict(ingredients).items() if value is not None}
    with progress_bar("Building"):
        built = building.build(**given)

    built.network.save(output)
    if report is not None:
        write_table(built.records, report)
    write_table(built.account)
    for text in built.notes:
        note(text)
    note(f"Wrote {output} from {len(built.records):,} records: {repr(built.network).strip('<>')}")
