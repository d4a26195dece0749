"""Choosing a model's settings from a grid."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mirlink._checks import whole_number
from mirlink.evaluation import estimators
from mirlink.evaluation.checks import whole_numbers
from mirlink.evaluation.comparison import Comparison
from mirlink.evaluation.metrics import DEFAULT_K, Ranking
from mirlink.evaluation.report import FilePath, Report, Result, records
from mirlink.evaluation.runner import Execution, Progress
from mirlink.evaluation.splits import split
from mirlink.evaluation.validation import Study, compare
from mirlink.network import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Grid = Mapping[str, Any] | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Result):
    """Every setting of a grid on the same folds."""

    settings: list[dict[str, Any]]
    comparison: Comparison

    @property
    def table(self) -> pd.DataFrame:
        """A row a setting. The best row flatters itself, having been picked on these folds."""
        grid, figures = pd.DataFrame(estimators.describe(self.settings)), self.comparison.table
        return pd.concat([grid, figures.drop(columns=["model", *grid], errors="ignore")], axis=1)

    def _contents(self) -> dict[str, Any]:
        reports = [report.to_dict() for report in self.comparison.reports.values()]
        return {"grid": records(self.table), "reports": reports}

    def plot(self, path: FilePath | None = None, metric: str = "auc") -> "Figure":
        """A heat map of `metric` over the grid."""
        from mirlink.evaluation.plots import plot_grid

        values = [report.metrics[metric] for report in self.comparison.reports.values()]
        return plot_grid(self.settings, values, metric, path)

    def __repr__(self) -> str:
        grid = list(dict.fromkeys(chain(*self.settings)))
        shown = [name for name in self.comparison[0].metrics if "_at_" not in name]
        table = self.table[grid + shown].round(dict.fromkeys(shown, 4))
        return table.to_string(index=False, na_rep="")


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Sweep):
    """The chosen setting, and in `report` what tuning achieves on pairs that had no say in it."""

    metric: str
    best_params: dict[str, Any]
    best_model: Any  # not fitted
    report: Report

    @property
    def metrics(self) -> dict[str, float]:
        return self.report.metrics

    @property
    def table(self) -> pd.DataFrame:
        """A row a setting, with the nested figure beside the chosen one."""
        table = super().table
        table["chosen"] = table.index == self.settings.index(self.best_params)
        table.loc[table["chosen"], f"nested_{self.metric}"] = self.metrics[self.metric]
        return table

    def _contents(self) -> dict[str, Any]:
        chosen = {"metric": self.metric, "best_params": estimators.describe(self.best_params)}
        return chosen | {"report": self.report.to_dict()} | super()._contents()

    def plot(self, path: FilePath | None = None, metric: str | None = None) -> "Figure":
        return super().plot(path, metric or self.metric)

    def __repr__(self) -> str:
        return (
            f"{super().__repr__()}\n\nchosen: {_name(self.best_params)}\n"
            f"{self.metric} on folds that did not choose: {self.report.formatted(self.metric)}"
        )


def _name(setting: dict[str, Any]) -> str:
    return ",".join(f"{key}={estimators.describe(value)}" for key, value in setting.items())


def _expand(model: Any, grid: Grid) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The grid's distinct settings, and a model for each."""
    settings: dict[str, dict[str, Any]] = {}
    for part in [grid] if isinstance(grid, Mapping) else grid:
        if not isinstance(part, Mapping):
            raise TypeError("a grid is a dict of each parameter's values, or a list of such dicts")
        choices = [
            list(values)
            if isinstance(values, Iterable) and not isinstance(values, str)
            else [values]
            for values in part.values()
        ]
        if not choices or not all(choices):
            raise ValueError("the grid needs at least one parameter, and a value for each")
        for values in product(*choices):
            setting = dict(zip(part, values, strict=True))
            name = _name(setting)
            if name in settings and any(map(callable, values)):  # lambdas all have one name
                name += f" #{len(settings) + 1}"
            settings[name] = setting
    if not settings:
        raise ValueError("the grid is empty")
    models = {name: estimators.unfitted(model, **setting) for name, setting in settings.items()}
    return list(settings.values()), models


def sweep(model: Any, grid: Grid, network: Network, **options: Any) -> Sweep:
    """Cross-validate every setting on the same folds, choosing none. Options are `compare`'s."""
    settings, models = _expand(model, grid)
    return Sweep(settings, compare(models, network, **options))


def tune(
    model: Any,
    grid: Grid,
    network: Network,
    protocol: str = "kfold",
    n_splits: int = 5,
    repeats: int = 1,
    seed: int | None = 0,
    n_jobs: int | None = -1,
    *,
    metric: str = "auc",
    inner_splits: int = 3,
    groups: Any = None,
    k: int | Iterable[int] = DEFAULT_K,
    checkpoint: FilePath | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Tuning:
    """Choose the setting with the best `metric` on fixed folds, and measure by nested folds.

    Each fold's figure in `report` is that of the setting which won `inner_splits` folds within
    its training pairs, so no pair that is scored helped to choose.
    """
    settings, models = _expand(model, grid)
    inner_splits, k = whole_number("inner_splits", inner_splits, 2), whole_numbers("k", k)
    splits = split(network, protocol, n_splits, repeats, seed, groups)
    local = {"new-rows": ["auc_row_fixed"], "new-cols": ["auc_col_fixed"]}.get(splits.protocol, [])
    if metric not in (available := [*Ranking.of([1], [0]).metrics(k), *local]):
        raise ValueError(f"cannot tune on {metric!r}: choose from {', '.join(available)}")
    for outer in splits:
        splits.inner(outer, inner_splits)  # too few pairs is said before any fit

    study = Study(network, splits, groups, k, Execution(n_jobs, scheduler, checkpoint, progress))
    folds = chain(splits, (f for outer in splits for f in splits.inner(outer, inner_splits)))
    outcomes = study.run(models, folds, len(splits) * (1 + inner_splits))
    comparison = study.comparison(models, [fits[: len(splits)] for fits in outcomes])
    inner = np.array([[fit.figures[metric] for fit in fits[len(splits) :]] for fits in outcomes])
    winners = inner.reshape(len(models), len(splits), inner_splits).mean(axis=2).argmax(axis=0)

    best = int(np.argmax([report.metrics[metric] for report in comparison.reports.values()]))
    names, best_model = list(models), list(models.values())[best]
    nested = [outcomes[winner][fold] for fold, winner in enumerate(winners)]
    report = study.report(f"{type(best_model).__name__}, tuned", best_model, nested)
    report = replace(
        report,
        folds=report.folds.assign(setting=[names[winner] for winner in winners]),
        settings=report.settings | {"inner_splits": inner_splits, "metric": metric},
    )
    return Tuning(settings, comparison, metric, settings[best], best_model, report)
