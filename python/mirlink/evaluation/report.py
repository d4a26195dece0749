"""The result of evaluating one model."""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirlink import __version__
from mirlink._files import atomic_path
from mirlink.evaluation.metrics import Ranking
from mirlink.network import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FilePath = str | os.PathLike[str]


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows for JSON, with null for an empty cell."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def network_summary(network: Network) -> dict[str, Any]:
    return {
        "name": network.name,
        "row_kind": network.row_kind,
        "col_kind": network.col_kind,
        "shape": list(network.shape),
        "known_pairs": int(network.associations.sum()),
    }


class Result(ABC):
    """Saves a result whole as JSON, or its table in any other format."""

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame: ...

    @abstractmethod
    def _contents(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        kind = f"mirlink-{type(self).__name__.lower()}"
        return {"format": kind, "format_version": 1, "version": __version__} | self._contents()

    def to_json(self, path: FilePath | None = None) -> str:
        text = json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"
        if path is not None:
            with atomic_path(path) as draft:
                draft.write_text(text, encoding="utf-8")
        return text

    def save(self, path: FilePath) -> None:
        """Write everything to a .json file, or the table to .csv, .tsv or .xlsx."""
        if Path(path).suffix.lower() == ".json":
            self.to_json(path)
        else:
            from mirlink.io.writing import write_table

            write_table(self.table, Path(path))

    def __repr__(self) -> str:
        return self.table.to_string(index=False, float_format="{:.4f}".format, na_rep="")


@dataclass(frozen=True, repr=False, eq=False)
class Listing(Result):
    """A plain table."""

    rows: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.rows

    def _contents(self) -> dict[str, Any]:
        return {"rows": records(self.rows)}


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """One model's figures under one protocol.

    `metrics` holds means over the folds. `sd` is over the repeats' means or, with one repeat,
    over the folds. `folds` has a row a fit.
    """

    model: str
    metrics: dict[str, float]
    sd: dict[str, float]
    folds: pd.DataFrame
    n_candidates: int
    settings: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    fit_seconds: float = 0.0
    rankings: list[Ranking] = field(default_factory=list)
    history: list[list[float]] | None = None
    version: str = __version__

    @property
    def seed(self) -> int:
        return int(self.settings["seed"])

    @property
    def protocol(self) -> str:
        return str(self.settings["protocol"])

    @property
    def table(self) -> pd.DataFrame:
        """One row: each figure and its SD, then what made them."""
        row: dict[str, Any] = {"model": self.model}
        for name, value in self.metrics.items():
            row |= {name: value} | ({f"{name}_sd": self.sd[name]} if name in self.sd else {})
        plain = {k: v for k, v in self.settings.items() if isinstance(v, str | int | float)}
        made_by = {"candidates": self.n_candidates, **plain, "version": self.version}
        return pd.DataFrame([row | made_by])

    def _contents(self) -> dict[str, Any]:
        names = ("model", "metrics", "sd", "n_candidates", "settings", "notes", "fit_seconds")
        return {name: getattr(self, name) for name in names} | {"folds": records(self.folds)}

    def plot(self, path: FilePath | None = None) -> "Figure":
        """ROC and precision–recall curves."""
        from mirlink.evaluation.plots import plot_curves

        return plot_curves([self], path)

    def formatted(self, metric: str) -> str:
        spread = f" ± {self.sd[metric]:.4f}" if metric in self.sd else ""
        return f"{self.metrics[metric]:.4f}{spread}"

    def __repr__(self) -> str:
        heading = (
            f"{self.model}: {self.protocol}, {len(self.folds)} fit(s), "
            f"{self.n_candidates:,} candidates, seed {self.seed}"
        )
        width = max(map(len, self.metrics))
        lines = [f"  {name:<{width}}  {self.formatted(name)}" for name in self.metrics]
        return "\n".join([heading, *lines, *self.notes])
