"""`mirlink predict`: fit one model and rank pairs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mirlink.cli.console import note, progress_bar
from mirlink.cli.options import MODEL_HELP, Source, option
from mirlink.models import DEFAULT_MODEL, parse_model

if TYPE_CHECKING:
    from mirlink.models.base import Model
    from mirlink.network import Network

_DEFAULT_TOP = 20
_NEIGHBOURS_SHOWN = 3
_NEW = "A new molecule or miRNA, for a network from 'mirlink build'"


@dataclass(frozen=True)
class Newcomer:
    """A molecule or miRNA to add to the network before the fit."""

    new_molecule: Annotated[
        str | None, option("Add this molecule and rank its miRNAs.", "SMILES", _NEW)
    ] = None
    new_mirna: Annotated[
        str | None, option("Add this miRNA and rank its molecules.", "SEQUENCE", _NEW)
    ] = None
    new_name: Annotated[str | None, option("What to call it.", "NAME", _NEW)] = None


def predict(
    source: Source,
    new: Newcomer,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="MODEL", help=MODEL_HELP)
    ] = DEFAULT_MODEL,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help=f"How many pairs to list (default {_DEFAULT_TOP})."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List every unknown pair.")] = False,
    row: Annotated[str | None, option("Rank the partners of this row only.", "NAME")] = None,
    col: Annotated[str | None, option("Rank the partners of this column only.", "NAME")] = None,
    pairs: Annotated[Path | None, option("Score these pairs, in their own order.")] = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Add the most similar known pairs to each line.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to a .csv, .tsv or .xlsx file."),
    ] = None,
    matrix: Annotated[
        Path | None, option("Also write all scores, to a .csv, .tsv, .xlsx or .npy file.")
    ] = None,
) -> None:
    """Rank the unknown pairs of a network, or score your own list."""
    _at_most_one(top=top, all=every or None, pairs=pairs)
    _at_most_one(row=row, pairs=pairs)
    _at_most_one(col=col, pairs=pairs)
    _at_most_one(row=row, new_molecule=new.new_molecule)
    _at_most_one(col=col, new_mirna=new.new_mirna)
    _at_most_one(new_molecule=new.new_molecule, new_mirna=new.new_mirna)
    if new.new_name is not None and new.new_molecule is None and new.new_mirna is None:
        raise ValueError("--new-name goes with --new-molecule or --new-mirna")

    from mirlink.io import read_pairs, writing

    inputs = [*source.files, pairs]
    writing.check_output(output, inputs)
    writing.check_output(matrix, [*inputs, output], suffixes=writing.MATRIX_SUFFIXES)
    scorer = parse_model(model)
    network = source.load()
    if new.new_molecule is not None or new.new_mirna is not None:
        network, new_row, new_col = _with_newcomer(network, new)
        row, col = new_row or row, new_col or col

    # Whatever can be wrong with the request is found before the fit, which may take minutes.
    asked = None
    if pairs is None:
        unknown = _count_unknown(network, row, col)
        count = unknown if every else min(top or _DEFAULT_TOP, unknown)
    else:
        asked = read_pairs(pairs, network, index_base=source.index_base, keep_zeros=True)
        count = len(asked)
    writing.check_size(output, count, 0)
    writing.check_size(matrix, network.shape[0], network.shape[1] + 1)

    note(f"{repr(network).strip('<>')}; model {scorer!r}")
    _fit(scorer, network)
    neighbours = _NEIGHBOURS_SHOWN if evidence else 0
    if asked is None:
        table = scorer.top(count, row=row, col=col, evidence=neighbours)
    else:
        table = scorer.predict(asked, evidence=neighbours)

    # The matrix goes first: a reader such as `head` may end the command during the table.
    if matrix is not None:
        writing.write_matrix(scorer.scores_, network, matrix)
        note(f"Wrote all scores to {matrix}")
    writing.write_table(table, output)
    if output is not None:
        note(f"Wrote {len(table):,} {'pair' if len(table) == 1 else 'pairs'} to {output}")
    if table.empty and asked is None:
        note("There is no unknown pair to rank.")


def _at_most_one(**options: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} cannot be used together")


def _with_newcomer(network: "Network", new: Newcomer) -> tuple["Network", str | None, str | None]:
    """The larger network, and the name of the row or of the column that was added."""
    from mirlink.building import add_mirnas, add_molecules

    if new.new_molecule is not None:
        name = new.new_name or f"new {network.row_kind}"
        return add_molecules(network, {name: new.new_molecule}), name, None
    name = new.new_name or f"new {network.col_kind}"
    return add_mirnas(network, {name: new.new_mirna or ""}), None, name


def _count_unknown(network: "Network", row: str | None, col: str | None) -> int:
    rows = slice(None) if row is None else network.row_index(row)
    cols = slice(None) if col is None else network.col_index(col)
    return int((network.associations[rows, cols] == 0).sum())


def _fit(model: "Model", network: "Network") -> None:
    with progress_bar("Fitting") as update:

        def show(round_index: int, rounds: int, iteration: int, change: float) -> None:
            step = f"Round {round_index + 1} of {rounds}, step {iteration}, change {change:.1e}"
            update(round_index, rounds, step)

        model.fit(network, progress=show)
