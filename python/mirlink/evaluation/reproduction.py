"""The papers' experiments, with published and measured values side by side."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlink import datasets
from mirlink.evaluation import published
from mirlink.evaluation.comparison import Comparison
from mirlink.evaluation.experiments import case_study, sparsity
from mirlink.evaluation.independent import independent_test
from mirlink.evaluation.plots import plot_grid
from mirlink.evaluation.published import DATASET_1, DATASET_2, LOO_METRICS
from mirlink.evaluation.report import Result, records
from mirlink.evaluation.tuning import sweep
from mirlink.evaluation.validation import compare
from mirlink.models import parse_model
from mirlink.network import Network
from mirlink.similarity import gip

_LEAKING = "tspn-leaking"
_MODELS = ("amcsmma", _LEAKING, "tspn", "bnnr", "degree")
_NEED_LATER_PAIRS = ("independent", "rank", "cases")
_GRIDS: dict[str, tuple[str, dict[str, list[float]]]] = {
    "rank-rounds": ("amcsmma", {"rank": [1, 2, 3], "rounds": [1, 2, 3, 4]}),
    "alpha-beta": ("tspn", {"alpha": [0.1, 1, 2, 10, 100], "beta": [0.1, 1, 2, 10, 100]}),
    "p-rank": ("tspn", {"p": [0.6, 0.7, 0.8, 0.9, 1], "rank": [1, 2, 3, 4, 5]}),
}
_RANKS = (1, 2, 3, 5, 7, 9, 11, 12, 13, 14, 15, 16, 20, 25)
EXPERIMENTS = ("kfold", "loo", "independent", "rank", *_GRIDS, "gip", "sparsity", "cases")
_NOTES = {
    _LEAKING: "tspn-leaking builds GIP from all pairs, the held-out ones included. That leaks; "
    "it is how the published figures arise. tspn builds it from the training pairs.",
    "cmf": "cmf is the core of DCMF, whose published figures stand beside it.",
    "nbi": "nbi is the core of SMiR-NBI, whose published figures stand beside it.",
    "cases": "The papers searched PubMed; the measured counts know only Datasets 1 and 3.",
    "sparsity": "Published sparsity figures are for 64 pairs of Dataset 1; ours do not leak.",
}


def _leaking(network: Network) -> Network:
    """Zero similarities filled from all the pairs, before any is held out."""
    sides = (
        (network.row_similarity, network.associations),
        (network.col_similarity, network.associations.T),
    )
    row, col = (np.where(given == 0, gip(pairs), np.asarray(given)) for given, pairs in sides)
    return network.with_similarities(row, col)


def _family(spec: str) -> str:
    return spec.partition(":")[0].strip().lower()


def paper_model(spec: str, dataset: str) -> Any:
    """The model with its paper's settings for the dataset, changed by any that `spec` gives."""
    name, given = _family(spec), spec.partition(":")[2]
    name, fixed = ("tspn", {"gip": False}) if name == _LEAKING else (name, {})
    typed = {item.partition("=")[0].strip().lower() for item in given.split(",")}
    paper = published.SETTINGS.get((dataset, name), {})
    kept = {setting: value for setting, value in paper.items() if setting not in typed}
    return parse_model(f"{name}:{given}").set_params(**kept | fixed)


@dataclass(repr=False)
class Reproduction(Result):
    """Runs experiments and gathers their rows. None leaves a choice to each experiment."""

    dataset: str | None = None
    models: Sequence[str] | None = None
    repeats: int | None = None
    seed: int = 0
    checkpoints: Path | None = None
    plots: Path | None = None
    execution: Mapping[str, Any] = field(default_factory=dict)  # n_jobs and scheduler
    progress: Callable[[str, int, int], object] = lambda *_: None

    def __post_init__(self) -> None:
        self.dataset = {"1": DATASET_1, "2": DATASET_2}.get(str(self.dataset), self.dataset)
        if self.dataset not in (None, DATASET_1, DATASET_2):
            raise ValueError(f"the papers use {DATASET_1} and {DATASET_2}, not {self.dataset!r}")
        for spec in self.models or ():
            paper_model(spec, DATASET_1)
        self.rows: list[dict[str, Any]] = []
        self.details: dict[str, pd.DataFrame] = {}
        self.notes: list[str] = []
        self._results: dict[str, Any] = {}
        self._load = cache(datasets.load)

    def run(self, experiments: Sequence[str] = ("kfold", "loo")) -> "Reproduction":
        possible = [
            e for e in EXPERIMENTS if self.dataset != DATASET_2 or e not in _NEED_LATER_PAIRS
        ]
        for name in experiments:
            if name not in (*EXPERIMENTS, "all"):
                raise ValueError(
                    f"no experiment {name!r}: choose from {', '.join(EXPERIMENTS)}, all"
                )
            if name not in (*possible, "all"):
                raise ValueError(f"{name} needs Dataset 3's pairs, which belong to {DATASET_1}")
        for folder in filter(None, (self.checkpoints, self.plots)):
            folder.mkdir(parents=True, exist_ok=True)
        for name in possible if "all" in experiments else dict.fromkeys(experiments):
            self._dataset = DATASET_1 if name in _NEED_LATER_PAIRS else self.dataset or DATASET_2
            if name in _GRIDS:
                self._grid(name)
            elif name in ("kfold", "loo"):
                self._cross_validation(name, name, self.models or _MODELS)
            else:
                getattr(self, f"_{name}")()
            self._note(name)
        return self

    def _subject(self, spec: str) -> tuple[Any, Network]:
        self._note(_family(spec))
        network = self._load(self._dataset)
        is_leaking = _family(spec) == _LEAKING
        return paper_model(spec, self._dataset), _leaking(network) if is_leaking else network

    def _honest(self, defaults: Sequence[str]) -> list[str]:
        """For experiments in which filling GIP beforehand is no different, or is not possible."""
        specs = (spec.lower().replace(_LEAKING, "tspn") for spec in self.models or defaults)
        return list(dict.fromkeys(specs))

    def _file(self, folder: Path | None, title: str, suffix: str) -> Path | None:
        return folder and folder / (re.sub(r"[^\w.]+", "-", f"{self._dataset} {title}") + suffix)

    def _options(self, title: str, suffix: str = ".jsonl") -> dict[str, Any]:
        return {
            "seed": self.seed,
            "checkpoint": self._file(self.checkpoints, title, suffix),
            "progress": partial(self.progress, f"{self._dataset} {title}"),
            **self.execution,
        }

    def _note(self, subject: str) -> None:
        if subject in _NOTES and _NOTES[subject] not in self.notes:
            self.notes.append(_NOTES[subject])

    def _add(
        self,
        experiment: str,
        spec: str,
        measured: Mapping[Any, float],
        sd: Mapping[Any, float],
        metrics: Sequence[str],
        paper: Mapping[str, float] | None = None,
    ) -> None:
        if paper is None:
            paper = published.figures(self._dataset, experiment, _family(spec))
        where = {"dataset": self._dataset, "experiment": experiment, "model": spec}
        for metric in dict.fromkeys([*metrics, *paper]):
            value, theirs = measured[metric], paper.get(metric, np.nan)
            values = {"published": theirs, "measured": value, "sd": sd.get(metric, np.nan)}
            self.rows.append(where | {"metric": metric} | values | {"difference": value - theirs})

    def _cross_validation(self, experiment: str, protocol: str, specs: Sequence[str]) -> None:
        repeats = 1 if protocol == "loo" else self.repeats or 100
        reports = {}
        for spec in dict.fromkeys(specs):
            model, network = self._subject(spec)
            options = self._options(f"{protocol} x{repeats} {spec}")
            report = reports[spec] = compare(
                {spec: model}, network, protocol, 5, repeats, **options
            )[0]
            metrics = LOO_METRICS if protocol == "loo" else ("auc", "average_precision")
            paper = published.figures(self._dataset, protocol, _family(spec))
            self._add(
                experiment, spec, report.metrics, report.sd if repeats > 1 else {}, metrics, paper
            )
            self.notes += [f"{experiment}, {spec}: {note}" for note in report.notes]
        comparison = Comparison(reports)
        if protocol == "loo" and len(reports) > 1:
            self.details[f"{experiment}: paired t-tests"] = comparison.tests.query(
                "metric == 'auc'"
            )
        self._keep(experiment, comparison)

    def _keep(self, title: str, result: Any) -> None:
        self._results[title] = result.to_dict()
        if self.plots:
            result.plot(self._file(self.plots, title, ".png"))

    def _gip(self) -> None:
        for protocol in ("kfold", "loo"):
            self._cross_validation(
                f"gip, {protocol}", protocol, (_LEAKING, "tspn", "tspn:gip=false")
            )

    def _grid(self, experiment: str) -> None:
        default, grid = _GRIDS[experiment]
        repeats = self.repeats or 1
        fitting = (default, _LEAKING) if default == "tspn" else (default,)
        for spec in [spec for spec in self.models or () if _family(spec) in fitting] or [default]:
            model, network = self._subject(spec)
            options = self._options(f"{experiment} x{repeats} {spec}")
            result = sweep(model, grid, network, repeats=repeats, **options)
            paper = published.figures(self._dataset, "kfold", _family(spec))
            for name, report in result.comparison.reports.items():
                full = f"{spec}{',' if ':' in spec else ':'}{name}"
                sd = report.sd if repeats > 1 else {}
                self._add(experiment, full, report.metrics, sd, ["auc"], paper)
            self._keep(f"{experiment} {spec}", result)

    def _independent_tests(self, title: str, specs: Sequence[str], **options: Any) -> Comparison:
        pairs, reports = datasets.independent_pairs(DATASET_1), {}
        for done, spec in enumerate(specs):
            self.progress(title, done, len(specs))
            model, network = self._subject(spec)
            reports[spec] = independent_test(model, network, pairs, seed=self.seed, **options)
        return Comparison(reports)

    def _independent(self) -> None:
        comparison = self._independent_tests("independent", self._honest(_MODELS))
        for spec, report in comparison.reports.items():
            self._add("independent", spec, report.metrics, report.sd, published.INDEPENDENT_METRICS)
        self._keep("independent", comparison)

    def _rank(self) -> None:
        specs = [f"amcsmma:rank={rank}" for rank in _RANKS]
        reports = self._independent_tests("rank", specs, ratios=1, draws=1).reports
        best = max(reports, key=lambda spec: reports[spec].metrics["auc"])
        paper = {"auc": published.figures(DATASET_1, "independent", "amcsmma")["auc"]}
        for spec, report in reports.items():
            shown = ("auc", "average_precision")
            self._add("rank", spec, report.metrics, {}, shown, paper if spec == best else {})
        if self.plots:
            areas = [report.metrics["auc"] for report in reports.values()]
            path = self._file(self.plots, "rank", ".png")
            plot_grid([{"rank": rank} for rank in _RANKS], areas, "auc", path)

    def _sparsity(self) -> None:
        for spec in self._honest(["tspn", "degree"]):
            for protocol, metrics in (("kfold", ("auc",)), ("loo", LOO_METRICS)):
                options = self._options(f"sparsity {protocol} {spec}", "")
                options.update(protocol=protocol, draws=self.repeats or 5)
                model, network = self._subject(spec)
                table = sparsity(model, network, **options)
                for share, draws in table.groupby("share"):
                    title = f"{protocol}, {share:.0%} of pairs"
                    self._add(title, spec, draws.mean().to_dict(), draws.std().to_dict(), metrics)

    def _cases(self) -> None:
        pairs, specs = datasets.independent_pairs(DATASET_1), self._honest(["amcsmma", "tspn"])
        for case, (molecule, counts) in published.CASES.items():
            depths = (10, 20, 100) if molecule is None else (20, 50)
            for done, spec in enumerate(specs):
                self.progress(case, done, len(specs))
                table = case_study(*self._subject(spec), pairs, row=molecule, top=depths[-1])
                self.details[f"{case}: {spec}"] = table
                name = "confirmed_in_top_{}".format
                found = {name(depth): int(table["confirmed"][:depth].sum()) for depth in depths}
                paper = {name(depth): n for depth, n in counts.get(_family(spec), {}).items()}
                self._add(f"case: {case}", spec, found, {}, list(found), paper)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)

    def _contents(self) -> dict[str, Any]:
        details = {title: records(table) for title, table in self.details.items()}
        figures = {"seed": self.seed, "table": records(self.table), "notes": self.notes}
        return figures | {"details": details, "results": self._results}

    def __repr__(self) -> str:
        def shown(table: pd.DataFrame, places: int = 4) -> str:
            p_value: Any = {"p_value": "{:.2g}".format}
            number = f"{{:.{places}f}}".format
            return table.to_string(index=False, float_format=number, formatters=p_value, na_rep="")

        parts = [f"{title}\n{shown(table)}" for title, table in self.details.items()]
        if self.rows:
            is_count = self.table["metric"].str.startswith("confirmed")
            parts += [
                shown(rows, 0 if counts else 4) for counts, rows in self.table.groupby(is_count)
            ]
        return "\n\n".join([*parts, "\n".join(self.notes)]).rstrip()
