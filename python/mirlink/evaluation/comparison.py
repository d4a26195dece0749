"""Several models' reports from the same folds, and whether they differ."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mirlink.evaluation.metrics import Floats
from mirlink.evaluation.report import FilePath, Report, Result, records

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TESTED = ("auc", "average_precision", "auc_row_fixed", "auc_col_fixed")


def paired_test(differences: Floats, test_to_training: float = 0.0) -> float:
    """The two-sided p-value of a paired t-test.

    Folds share training pairs, so repeating them would make any difference significant.
    `test_to_training` is Nadeau and Bengio's correction for that; 0 gives the plain test.
    """
    from scipy.special import stdtr

    count, mean = differences.size, abs(differences.mean())
    variance = differences.var(ddof=1) * (1 / count + test_to_training)
    if variance == 0:
        return float(mean == 0)
    return float(2 * stdtr(count - 1, -mean / np.sqrt(variance)))


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """`reports` by model name; `comparison[name]` or `comparison[0]` gives one."""

    reports: dict[str, Report]

    def __post_init__(self) -> None:
        named = {name: replace(report, model=name) for name, report in self.reports.items()}
        object.__setattr__(self, "reports", named)

    def __getitem__(self, key: str | int) -> Report:
        return self.reports[key] if isinstance(key, str) else list(self.reports.values())[key]

    def __len__(self) -> int:
        return len(self.reports)

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([report.table for report in self.reports.values()], ignore_index=True)

    @property
    def folds(self) -> pd.DataFrame:
        frames = {name: report.folds for name, report in self.reports.items()}
        return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)

    @property
    def tests(self) -> pd.DataFrame:
        """For each two models and each main figure: the mean difference and its p-value."""
        rows = []
        for first, second in combinations(self.reports.values(), 2):
            is_split = first.protocol not in ("loo", "independent")
            ratio = 1 / (first.settings["n_splits"] - 1) if is_split else 0.0
            for metric in (name for name in _TESTED if name in first.metrics):
                gaps = (first.folds[metric] - second.folds[metric]).dropna().to_numpy()
                if gaps.size > 1:
                    test = (gaps.mean(), paired_test(gaps, ratio))
                    rows.append((first.model, second.model, metric, *test))
        return pd.DataFrame(rows, columns=["model", "against", "metric", "difference", "p_value"])

    def _contents(self) -> dict[str, Any]:
        reports = [report.to_dict() for report in self.reports.values()]
        return {"reports": reports, "tests": records(self.tests)}

    def plot(self, path: FilePath | None = None) -> "Figure":
        """ROC and precision–recall curves."""
        from mirlink.evaluation.plots import plot_curves

        return plot_curves(list(self.reports.values()), path)

    def __repr__(self) -> str:
        """A column a model, then the tests."""
        figures = {
            name: {metric: report.formatted(metric) for metric in report.metrics}
            for name, report in self.reports.items()
        }
        parts = [pd.DataFrame(figures).to_string()]
        if len(tests := self.tests):
            shapes: Any = {"difference": "{:+.4f}".format, "p_value": "{:.2g}".format}
            parts.append(tests.to_string(index=False, formatters=shapes))
        return "\n\n".join(parts)
