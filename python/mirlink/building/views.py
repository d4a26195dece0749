"""Similarity views of a built network, and the record of how each was made."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mirlink import similarity
from mirlink._matrices import Array
from mirlink._names import listed
from mirlink.building.annotations import Genes, read_annotations
from mirlink.building.catalog import Catalog, Entry
from mirlink.building.sheet import FilePath

Compare = Callable[[list[Any]], Array]
Paths = FilePath | Sequence[FilePath]

# metadata[RECIPES] is {"row": [...], "col": [...]}, one {"kind": ..., "method": ...} for each view.
# Saved networks hold it, so a kind or method must keep its meaning.
RECIPES = "similarities"
Recipe = dict[str, str]

FROM_STRUCTURES: dict[str, Callable[..., Array]] = {
    "chemical": similarity.chemical,
    "sequence": similarity.sequence,
}


class Side:
    """The molecules or the miRNAs of a network, and their views so far."""

    def __init__(self, entries: Sequence[Entry], notes: list[str]) -> None:
        self._catalog, self._notes = Catalog(entries), notes
        self.names = [entry.name for entry in entries]
        structures = [entry.structure or None for entry in entries]
        self.structures = structures if any(structures) else None
        self.views: list[Any] = []
        self.recipes: list[Recipe] = []

    def add_views(
        self,
        kind: str,
        methods: Sequence[str],
        annotations: Paths,
        targets: FilePath | None,
        genes: Genes,
    ) -> None:
        tables = [annotations] if isinstance(annotations, str | os.PathLike) else annotations
        # Every table is read before the structures are compared, which can take minutes.
        sets: list[tuple[str, FilePath, list[set[str]], Compare]] = [
            ("jaccard", path, self._sets(path), similarity.jaccard) for path in tables
        ]
        if targets is not None:
            sets.append(("functional", targets, self._sets(targets), genes.compare))
        for method in dict.fromkeys(methods) if self.structures else ():
            self._add(
                self.structures or [], partial(_compare, kind, method), kind=kind, method=method
            )
        for name, path, values, compare in sets:
            self._add(values, compare, kind=name, file=Path(path).name)

    def _add(self, values: Sequence[Any], compare: Compare, **recipe: str) -> None:
        """Compare the items that have a value; pairs with any other item are unknown."""
        present = [position for position, value in enumerate(values) if value]
        view = unknown_view(len(values))
        view[np.ix_(present, present)] = compare([values[position] for position in present])
        self.views.append(np.ma.masked_invalid(view, copy=False))
        self.recipes.append(recipe)

    def _sets(self, path: FilePath) -> list[set[str]]:
        """The terms of each item, in the order of the names."""
        sets: dict[Entry, set[str]] = {entry: set() for entry in self._catalog.entries}
        unmatched = []
        for name, terms in read_annotations(path, lambda name: bool(self._meant(name))).items():
            for entry in (meant := self._meant(name)):
                sets[entry] |= terms
            if not meant:
                unmatched.append(name)
        covered = sum(map(bool, sets.values()))
        if not covered:
            raise ValueError(
                f"{path} annotates nothing in the network: it has {listed(unmatched, self.names)}"
            )
        rest = f"; not in the network: {listed(unmatched, self.names)}" if unmatched else ""
        self._notes.append(f"{Path(path).name} annotates {covered:,} of {len(sets):,}{rest}")
        return list(sets.values())

    def _meant(self, name: str) -> list[Entry]:
        """What is said of a miRNA's gene, as in disease tables, holds for both its arms."""
        return self._catalog.matches(name) or self._catalog.arms(name)


def _compare(kind: str, method: str, structures: list[Any]) -> Array:
    return FROM_STRUCTURES[kind](structures, method)


def unknown_view(size: int) -> Array:
    """A view that knows only that each item is like itself."""
    view = np.full((size, size), np.nan)
    np.fill_diagonal(view, 1)
    return view
