"""Reading annotation tables, and the tables that compare genes."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mirlink._matrices import Array, Matrix
from mirlink._names import fold
from mirlink.building.sheet import FilePath
from mirlink.io import layouts, similarity_lists
from mirlink.io.cells import is_heading, number
from mirlink.io.files import File
from mirlink.io.grid import Grid
from mirlink.io.matrices import read_matrix
from mirlink.io.records import Knows, Records
from mirlink.io.sides import Side
from mirlink.similarity import functional

_BETWEEN_TERMS = re.compile(r"[;|]")
_TERM_HEADING = re.compile(
    r"((go.)?term|annotation|side.?effect|indication|disease|target|(target.)?gene)s?"
    r"(.name|.symbol)?",
    re.IGNORECASE,
)
_SAMPLED = 20
_GAPS = {"", "na", "n/a", "null"}


def read_annotations(path: FilePath, knows: Knows | None = None) -> dict[str, set[str]]:
    """Each name's terms, from lines of a name and its terms or from a 0/1 matrix."""
    grid = Grid.read(File.of(path))
    table = Records.of(grid, False, knows)
    first = table.rows[0]
    is_header = not (knows and any(map(knows, first[:2]))) and (
        not first[0].strip() or any(map(is_heading, first))
    )
    flags = {number(cell) for row in table.rows[-_SAMPLED:] for cell in row[1:] if row != first}
    if table.width > 2 and flags and flags <= {0, 1}:
        return _from_matrix(read_matrix(grid), knows)
    if is_header:
        table = Records.of(grid, True, knows).without_row_numbers()
    if not table.rows:
        raise ValueError(f"{path} has no records below its first line, {first}")
    names, cells = map(table.column, _columns(table, knows))
    terms: dict[str, set[str]] = {}
    for row, (name, cell) in enumerate(zip(names, cells, strict=True)):
        if not name.strip():
            raise ValueError(f"{table.place(row)} has a term but no name")
        found = {fold(term).rstrip(".") for term in _BETWEEN_TERMS.split(cell)}
        terms.setdefault(name.strip(), set()).update(found - _GAPS)
    return terms


def _columns(table: Records, knows: Knows | None) -> tuple[int, int]:
    """The column with the most known names, and the only other one that can hold the terms."""
    every = range(table.width)
    names = max(every, key=lambda at: sum(map(knows, set(table.column(at))))) if knows else 0
    others = [at for at in every if at != names]
    if len(others) > 1:
        headings = table.header + [""] * table.width
        others = [at for at in others if _TERM_HEADING.fullmatch(headings[at].strip())]
    if len(others) != 1:
        raise ValueError(
            f"cannot tell which column of {table.grid.where} holds the terms: head it, and no "
            "other, 'term' (several terms go on lines of their own, or between semicolons)"
        )
    return names, others[0]


def _from_matrix(matrix: Matrix, knows: Knows | None) -> dict[str, set[str]]:
    if knows and sum(map(knows, matrix.cols or ())) > sum(map(knows, matrix.rows or ())):
        matrix = matrix.transposed()
    if matrix.rows is None:
        raise ValueError(f"{matrix.where} must have the names in its first column")
    terms = matrix.cols or [str(at) for at in range(matrix.shape[1])]
    marked = (np.flatnonzero(line).tolist() for line in matrix.binary())
    return {
        name: {fold(terms[at]) for at in own} for name, own in zip(matrix.rows, marked, strict=True)
    }


@dataclass(frozen=True)
class Genes:
    """How to compare two genes: by a given similarity, or by their annotations."""

    similarity: Matrix | None = None
    annotations: dict[str, set[str]] | None = None

    @classmethod
    def read(
        cls, similarity: FilePath | None, annotations: FilePath | None, needed: bool
    ) -> "Genes":
        if (similarity is not None) + (annotations is not None) != needed:
            raise ValueError(
                "--molecule-targets and --mirna-targets go with either --gene-similarity or "
                "--gene-annotations"
            )
        if similarity is not None:
            return cls(similarity=_read_similarity(similarity))
        merged: dict[str, set[str]] = {}
        for gene, terms in (read_annotations(annotations) if annotations else {}).items():
            merged.setdefault(fold(gene), set()).update(terms)
        return cls(annotations=merged)

    def compare(self, gene_sets: list[Any]) -> Array:
        result: Array = functional(gene_sets, self.similarity, gene_annotations=self.annotations)
        return result


def _read_similarity(path: FilePath) -> Matrix:
    grid = Grid.read(File.of(path))
    if not layouts.is_list(grid):
        return read_matrix(grid).square()
    listing, genes = similarity_lists.read_list(grid), Side("row", "gene")
    similarity_lists.name_from_lists(genes, [listing])
    matrix = similarity_lists.as_matrix(listing, genes, None)
    return replace(matrix, values=np.ma.filled(matrix.values, 0), rows=genes.index().names)
