"""Testing a model on pairs that were found after its network was made."""

import os
import warnings
from collections.abc import Iterable
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from mirlink._checks import whole_number
from mirlink.evaluation import estimators, scoring
from mirlink.evaluation.checks import settled_seed, whole_numbers
from mirlink.evaluation.metrics import DEFAULT_K, Floats, Indices, Ranking
from mirlink.evaluation.report import Report, network_summary
from mirlink.network import Network


def locate_pairs(network: Network, pairs: Any) -> Indices:
    """Flat indices of the pairs in a file, a table or a list."""
    if isinstance(pairs, str | os.PathLike):
        from mirlink.io import read_pairs

        pairs = read_pairs(pairs, network)
    rows, cols = network.locate(pairs)
    return np.asarray(rows * network.shape[1] + cols, dtype=np.intp)


def independent_test(
    model: Any,
    network: Network,
    pairs: Any,
    *,
    ratios: int | Iterable[int] = (1, 50, 100),
    draws: int = 100,
    seed: int | None = 0,
    k: int | Iterable[int] = DEFAULT_K,
) -> Report:
    """Fit on the whole network, and rank `pairs` against the other unknown pairs.

    Over `draws` samples of the candidates it adds the average precision with each of `ratios`
    candidates a pair and, with one a pair, the figures at the best thresholds.
    """
    name, model = estimators.label(model), estimators.unfitted(model)
    described = estimators.describe(model)
    ratios, k = whole_numbers("ratios", ratios), whole_numbers("k", k)
    draws, seed = whole_number("draws", draws, 1), settled_seed(seed)
    listed = np.unique(locate_pairs(network, pairs))
    unknown = network.associations.ravel() == 0
    tested = listed[unknown[listed]]
    if not tested.size:
        raise ValueError(
            f"nothing to test: of the {listed.size} pairs given, all are already known"
        )
    notes = []
    if repeated := listed.size - tested.size:
        notes.append(f"left out {repeated} test pairs that are already known in the network")
        warnings.warn(notes[-1], stacklevel=2)
    unknown[tested] = False
    if not unknown.any():
        raise ValueError("every unknown pair is a test pair, so there are no candidates")

    start = perf_counter()
    fitted = estimators.fit(model, network)
    fit_seconds = perf_counter() - start
    scores = estimators.checked_scores(fitted, network).ravel()
    positives, candidates = scores[tested], scores[unknown]
    ranking = Ranking.of(positives, candidates)
    figures = ranking.metrics(k)
    sampled = _sampled(positives, candidates, ratios, draws, seed, notes)
    size = {"repeat": 1, "fold": 1, "held_out": tested.size, "candidates": candidates.size}
    return Report(
        model=name,
        metrics=figures | {str(metric): float(mean) for metric, mean in sampled.mean().items()},
        sd={str(metric): float(sd) for metric, sd in sampled.std().dropna().items()},
        folds=pd.DataFrame([size | figures]),
        n_candidates=candidates.size,
        settings={
            "protocol": "independent",
            "test_pairs": tested.size,
            "ratios": list(ratios),
            "draws": draws,
            "seed": seed,
            "k": list(k),
            "model": described,
            "network": network_summary(network),
        },
        notes=notes,
        fit_seconds=fit_seconds,
        rankings=[ranking],
        history=scoring.history(fitted),
    )


def _sampled(
    positives: Floats,
    candidates: Floats,
    ratios: tuple[int, ...],
    draws: int,
    seed: int,
    notes: list[str],
) -> pd.DataFrame:
    """A row of figures a draw. The draws depend on the seed alone, so models share them."""
    rows: list[dict[str, float]] = [{} for _ in range(draws)]
    for ratio in sorted({1, *ratios}, reverse=True):
        if (size := ratio * positives.size) > candidates.size:
            notes.append(
                f"no figures at 1:{ratio}: it needs {size} candidates of {candidates.size}"
            )
            continue
        random = np.random.default_rng([seed, ratio])
        for row in rows:
            ranking = Ranking.of(positives, random.choice(candidates, size, replace=False))
            if ratio in ratios:
                row[f"average_precision_1_to_{ratio}"] = ranking.average_precision()
            if ratio == 1:
                row |= ranking.threshold_metrics()
    return pd.DataFrame(rows)
