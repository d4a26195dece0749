"""Cross-validation of one model or several."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mirlink.evaluation import estimators
from mirlink.evaluation.checkpoint import digest
from mirlink.evaluation.checks import whole_numbers
from mirlink.evaluation.comparison import Comparison
from mirlink.evaluation.metrics import DEFAULT_K
from mirlink.evaluation.report import FilePath, Report, network_summary
from mirlink.evaluation.runner import Execution, Progress, run
from mirlink.evaluation.scoring import Outcome
from mirlink.evaluation.splits import Fold, Splits, split
from mirlink.network import Network


def cross_validate(
    model: Any,
    network: Network,
    protocol: str = "kfold",
    n_splits: int = 5,
    repeats: int = 1,
    seed: int | None = 0,
    n_jobs: int | None = -1,
    **options: Any,
) -> Report:
    """Hide known pairs, fit a new copy of `model` on the rest, and rank them against candidates.

    `protocol` is "kfold", "loo", "new-rows" or "new-cols". The further options are those of
    `compare`: `groups`, `k`, `checkpoint`, `scheduler` and `progress`.
    """
    return compare([model], network, protocol, n_splits, repeats, seed, n_jobs, **options)[0]


def compare(
    models: Mapping[str, Any] | Iterable[Any],
    network: Network,
    protocol: str = "kfold",
    n_splits: int = 5,
    repeats: int = 1,
    seed: int | None = 0,
    n_jobs: int | None = -1,
    *,
    groups: Any = None,
    k: int | Iterable[int] = DEFAULT_K,
    checkpoint: FilePath | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Comparison:
    """Cross-validate a list or dict of models on the same folds.

    Args:
        groups: "loci", or labels of the known pairs, rows or columns; a label has one fold.
        k: the depths of precision and recall at k.
        checkpoint: a file that keeps finished fits; the same call resumes from it.
        scheduler: a Dask scheduler's address, or a client.
        progress: called with the fits done and their total.
    """
    named = estimators.labelled(models)
    splits = split(network, protocol, n_splits, repeats, seed, groups)
    study = Study(network, splits, groups, k, Execution(n_jobs, scheduler, checkpoint, progress))
    return study.comparison(named, study.run(named, splits, len(splits)))


class Study:
    """A network with its folds: runs models on them, and turns the outcomes into reports."""

    def __init__(
        self,
        network: Network,
        splits: Splits,
        groups: Any,
        k: int | Iterable[int],
        execution: Execution,
    ) -> None:
        self.network, self.splits, self.execution = network, splits, execution
        self.k = whole_numbers("k", k)
        self.settings: dict[str, Any] = {
            "protocol": splits.protocol,
            "n_splits": splits.n_splits,
            "repeats": splits.repeats,
            "seed": splits.seed,
            "groups": groups if groups is None or isinstance(groups, str) else "custom",
            "k": list(self.k),
        }

    def run(
        self, models: dict[str, Any], folds: Iterable[Fold], n_folds: int
    ) -> list[list[Outcome]]:
        first_repeat = (fold.held for fold in islice(self.splits, self.splits.n_splits))
        identity = self.settings | {"folds": [n_folds, digest(self.splits.groups, *first_repeat)]}
        listed = list(models.values())
        return run(listed, self.network, folds, n_folds, self.k, identity, self.execution)

    def comparison(self, models: dict[str, Any], outcomes: list[list[Outcome]]) -> Comparison:
        runs = zip(models.items(), outcomes, strict=True)
        return Comparison({name: self.report(name, model, fits) for (name, model), fits in runs})

    def report(self, name: str, model: Any, outcomes: Sequence[Outcome]) -> Report:
        figures = pd.DataFrame([outcome.figures for outcome in outcomes])
        figures = figures[sorted(figures, key=lambda name: not str(name).startswith("auc"))]
        repeat, number = np.divmod(np.arange(len(outcomes)), self.splits.n_splits)
        sd = (figures.groupby(repeat).mean() if self.splits.repeats > 1 else figures).std().dropna()
        about = pd.DataFrame({"repeat": repeat + 1, "fold": number + 1})
        if self.splits.protocol == "loo" and self.settings["groups"] is None:
            rows, cols = np.nonzero(self.network.associations)
            about["row"] = [self.network.row_names[row] for row in rows]
            about["col"] = [self.network.col_names[col] for col in cols]
        about["held_out"] = [outcome.held_out for outcome in outcomes]
        about["candidates"] = [outcome.candidates for outcome in outcomes]
        made_by = {"model": estimators.describe(model), "network": network_summary(self.network)}
        return Report(
            model=name,
            metrics={str(metric): float(mean) for metric, mean in figures.mean().items()},
            sd={str(metric): float(value) for metric, value in sd.items()},
            folds=pd.concat([about, figures], axis=1),
            n_candidates=round(about["candidates"].mean()),
            settings=self.settings | made_by,
            notes=self._notes(outcomes),
            fit_seconds=sum(outcome.fit_seconds for outcome in outcomes),
            rankings=[outcome.ranking for outcome in outcomes if outcome.ranking],
            history=outcomes[0].history,
        )

    def _notes(self, outcomes: Sequence[Outcome]) -> list[str]:
        notes = []
        known = self.network.associations
        for side, lines, kind in (
            ("row", known, self.network.row_kind),
            ("col", known.T, self.network.col_kind),
        ):
            pairs = int(lines[lines.all(axis=1)].sum())
            if pairs and self.splits.protocol in ("loo", f"new-{side}s"):
                notes.append(
                    f"auc_{side}_fixed leaves out {pairs} pairs whose {kind} has no candidates"
                )
        if capped := sum(not outcome.converged for outcome in outcomes):
            notes.append(f"{capped} of {len(outcomes)} fits stopped at the iteration cap")
        return notes
