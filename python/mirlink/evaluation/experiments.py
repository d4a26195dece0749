"""Case studies, sparsity and the GIP ablation."""

import os
import re
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlink._checks import whole_number
from mirlink._names import fold
from mirlink.evaluation import estimators
from mirlink.evaluation.checks import settled_seed
from mirlink.evaluation.comparison import Comparison
from mirlink.evaluation.independent import locate_pairs
from mirlink.evaluation.report import FilePath
from mirlink.evaluation.splits import without
from mirlink.evaluation.validation import compare, cross_validate
from mirlink.io import cells, read_table
from mirlink.models.ranking import best_unknown, pair_table
from mirlink.network import Network

_PMID = re.compile("pmid|pubmed", re.IGNORECASE)


def case_study(
    model: Any,
    network: Network,
    pairs: Any = None,
    *,
    row: str | None = None,
    col: str | None = None,
    top: int = 50,
) -> pd.DataFrame:
    """The best unknown pairs, or the best partners of `row` or `col` with all its pairs removed.

    `evidence` is "removed pair", "later pair" for one of `pairs`, or empty. If `pairs` is a table
    or file with a `pmid` column, the PubMed IDs are carried over.
    """
    if row is not None and col is not None:
        raise ValueError("a case study removes one row or one column, not both")
    top, model = whole_number("top", top, 1), estimators.unfitted(model)
    row_at = None if row is None else network.row_index(row)
    col_at = None if col is None else network.col_index(col)
    later = {} if pairs is None else _references(network, pairs)
    rows, cols = np.nonzero(network.associations)
    is_removed = (rows == row_at) | (cols == col_at)
    training = without(network, np.flatnonzero(network.associations)[is_removed])

    scores = estimators.checked_scores(estimators.fit(model, training), network)
    rows, cols = best_unknown(scores, training.associations, top, row=row_at, col=col_at)
    places = (rows * network.shape[1] + cols).tolist()
    evidence = np.where(np.isin(places, list(later)), "later pair", "")
    evidence = np.where(network.associations[rows, cols] != 0, "removed pair", evidence)
    columns = {
        "score": scores[rows, cols],
        "rank": np.arange(1, len(places) + 1),
        "confirmed": evidence != "",
        "evidence": evidence,
        "pmid": [";".join(later.get(place, ())) for place in places],
    }
    return pair_table(network, rows, cols, columns)


def _references(network: Network, pairs: Any) -> dict[int, list[str]]:
    """Each pair's PubMed IDs, by flat index."""
    places = locate_pairs(network, pairs).tolist()
    references: dict[int, list[str]] = {place: [] for place in places}
    table = read_table(pairs, header=None) if isinstance(pairs, str | os.PathLike) else pairs
    headed = [name for name in getattr(table, "columns", ()) if _PMID.search(str(name))]
    if not headed:
        return references
    if len(table) != len(places):  # the file repeats a pair, or has lines that are not pairs
        places = _places_of_lines(network, table, places)
    for place, pmid in zip(places, table[headed[0]], strict=True):
        text = "" if pd.isna(pmid) else str(cells.whole_number(str(pmid)) or pmid)
        if place in references and text not in (*references[place], ""):
            references[place].append(text)
    return references


def _places_of_lines(network: Network, table: pd.DataFrame, places: list[int]) -> list[int | None]:
    rows, cols = list(map(fold, network.row_names)), list(map(fold, network.col_names))
    by_names = {(rows[place // len(cols)], cols[place % len(cols)]): place for place in places}
    lines = (permutations(map(fold, line), 2) for line in table.to_numpy())
    return [next((by_names[two] for two in line if two in by_names), None) for line in lines]


def thin(network: Network, share: float, seed: int | None = 0, draw: int = 0) -> Network:
    """The network with a random share of its known pairs; the others become unknown."""
    if not 0 < share <= 1:
        raise ValueError(f"the share of pairs to keep must be above 0 and at most 1, not {share}")
    random = np.random.default_rng([settled_seed(seed), draw])
    pairs = random.permutation(np.flatnonzero(network.associations))
    return without(network, pairs[round(share * pairs.size) :])


def sparsity(
    model: Any,
    network: Network,
    shares: Iterable[float] = (0.1, 0.5),
    *,
    draws: int = 10,
    seed: int | None = 0,
    checkpoint: FilePath | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Cross-validate on random shares of the known pairs, giving a row for each share and draw.

    `checkpoint` is a folder. The other options are `cross_validate`'s.
    """
    seed, draws = settled_seed(seed), whole_number("draws", draws, 1)
    if checkpoint is not None:
        Path(checkpoint).mkdir(parents=True, exist_ok=True)
    rows = []
    for share in shares:
        for draw in range(draws):
            thinned = thin(network, share, seed, draw)
            file = checkpoint and Path(checkpoint, f"share-{share}-draw-{draw + 1}.jsonl")
            report = cross_validate(model, thinned, seed=seed, checkpoint=file, **options)
            pairs = report.settings["network"]["known_pairs"]
            rows.append({"share": share, "draw": draw + 1, "pairs": pairs} | report.metrics)
    return pd.DataFrame(rows)


def gip_ablation(model: Any, network: Network, **options: Any) -> Comparison:
    """A model that has a `gip` parameter, with and without it. Options are `compare`'s."""
    variants = {
        "with GIP": estimators.unfitted(model, gip=True),
        "without GIP": estimators.unfitted(model, gip=False),
    }
    return compare(variants, network, **options)
