"""Similarity of sets: side effects, indications, diseases, target genes."""

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from mirlink._matrices import Array, Matrix
from mirlink._names import NameIndex, listed
from mirlink.similarity._items import Items, check_room, labelled
from mirlink.similarity._overlap import ratios, shared_counts


def jaccard(sets: Any) -> Any:
    """|A ∩ B| / |A ∪ B| for each two sets of terms. An empty set is like itself alone."""
    items = Items.of(sets, "sets")
    check_room(len(items), len(items))
    members, _ = _membership(items)
    sizes = np.diff(members.indptr)
    similarity = ratios(shared_counts(members), sizes, sizes)
    np.fill_diagonal(similarity, 1)
    return labelled(similarity, items, items)


def functional(gene_sets: Any, gene_similarity: Any = None, *, gene_annotations: Any = None) -> Any:
    """The best-match average of each two sets of target genes.

    Each gene of either set is matched with the most similar gene of the other set, and the result
    is the mean over all those matches. Genes are compared by `gene_similarity`, a DataFrame with
    the genes as labels, or by Jaccard's index of `gene_annotations`, a mapping from gene to terms.
    A gene that is in neither matches itself alone, with a warning.
    """
    if (gene_similarity is None) == (gene_annotations is None):
        raise ValueError("give either gene_similarity or gene_annotations")
    items = Items.of(gene_sets, "gene_sets")
    members, genes = _membership(items)
    check_room(len(items), len(items))
    check_room(len(genes), len(genes))
    if gene_similarity is None:
        between_genes = _from_annotations(genes, Items.of(gene_annotations, "gene_annotations"))
    else:
        between_genes = _from_matrix(genes, Matrix.of(gene_similarity, "gene_similarity").square())

    best = np.zeros((len(genes), len(items)))
    for item, own in enumerate(np.split(members.indices, members.indptr[1:-1])[: len(items)]):
        best[:, item] = between_genes[own].max(axis=0, initial=0)
    totals = members @ best
    sizes = np.diff(members.indptr)
    similarity = (totals + totals.T) / np.maximum(np.add.outer(sizes, sizes), 1)
    np.fill_diagonal(similarity, 1)
    return labelled(similarity, items, items)


def _membership(items: Items) -> tuple[Any, list[Hashable]]:
    """A sparse 0/1 matrix of items by terms, and the terms."""
    from scipy.sparse import csr_array

    numbers: dict[Hashable, int] = {}
    indices: list[int] = []
    ends = [0]
    for position, terms in enumerate(items.values):
        if isinstance(terms, str | bytes) or not isinstance(terms, Iterable):
            raise TypeError(f"{items.place(position)} is {terms!r}, but must be a set of terms")
        indices += {numbers.setdefault(term, len(numbers)) for term in terms}
        ends.append(len(indices))
    ones = np.ones(len(indices), dtype=np.float32)
    return csr_array((ones, indices, ends), shape=(len(items), len(numbers))), list(numbers)


def _from_annotations(genes: list[Hashable], annotations: Items) -> Array:
    positions = _find(genes, annotations.names, annotations.argument)
    between: Array = jaccard([() if at is None else annotations.values[at] for at in positions])
    return between


def _from_matrix(genes: list[Hashable], matrix: Matrix) -> Array:
    positions = _find(genes, matrix.rows, matrix.where)
    index = NameIndex(matrix.rows or [], matrix.where)
    values = matrix.aligned(matrix.similarities(), index, index)
    there = [at or 0 for at in positions]
    between = values[np.ix_(there, there)]
    missing = [gene for gene, at in enumerate(positions) if at is None]
    between[missing] = between[:, missing] = 0
    np.fill_diagonal(between, 1)
    return between


def _find(genes: list[Hashable], names: Iterable[object] | None, source: str) -> list[int | None]:
    """Where each gene stands among `names`."""
    if names is None:
        raise ValueError(f"{source} must be labelled with the genes' names")
    index = NameIndex([str(name) for name in names], source)
    positions = [index.find(str(gene)) for gene in genes]
    missing = sorted(str(gene) for gene, at in zip(genes, positions, strict=True) if at is None)
    if missing and len(missing) == len(genes):
        raise ValueError(f"{source} has none of the genes: {listed(missing, index.names)}")
    if missing:
        warnings.warn(
            f"genes that {source} lacks match only themselves: {listed(missing, index.names)}",
            stacklevel=4,
        )
    return positions
