"""Pictures of results. Figures are made without pyplot, so no display or global state is used."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mirlink._files import atomic_path
from mirlink.evaluation import estimators, scoring
from mirlink.evaluation.metrics import Floats, Ranking
from mirlink.evaluation.report import FilePath, Report

# Dense near 0, where a sparse network's ROC curve does all its rising.
_FALSE_RATES = np.unique(np.r_[np.linspace(0, 1, 401), np.geomspace(1e-5, 0.1, 200)])
_RECALLS = np.linspace(0.001, 1, 1000)


def _literal(text: object) -> str:
    return str(text).replace("$", r"\$")


def _saved(figure: Figure, path: FilePath | None) -> Figure:
    if path is not None:
        with atomic_path(path) as draft:
            figure.savefig(draft, dpi=150, format=Path(path).suffix[1:] or "png")
    return figure


def _true_rates(ranking: Ranking) -> Floats:
    """A tie with candidates is a straight ramp, as in any ROC curve."""
    passed = _FALSE_RATES[:, None] * ranking.candidates - ranking.candidates_above
    ramps = np.clip(passed / np.maximum(ranking.candidates_tied, 1), 0, 1)
    return np.asarray(np.where(ranking.candidates_tied > 0, ramps, passed >= 0).mean(axis=1))


def _precisions(ranking: Ranking) -> Floats:
    return ranking.precisions[np.ceil(_RECALLS * ranking.positives).astype(np.intp) - 1]


def _pooled(rankings: Sequence[Ranking]) -> Ranking:
    """Leave-one-out has one pair a fit, so its curve puts the pairs' ranks into one list."""
    reached = np.sort(np.concatenate([ranking.candidates_reached for ranking in rankings]))
    positives = np.arange(1, reached.size + 1)
    return Ranking(rankings[0].candidates, reached, np.zeros_like(reached), positives)


def plot_curves(reports: Sequence[Report], path: FilePath | None = None) -> Figure:
    """Each report's ROC and precision–recall curves, as means over its first repeat's folds."""
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    roc, recall = figure.subplots(1, 2)
    roc.plot([0, 1], [0, 1], color="0.75", linestyle=":")
    for report in reports:
        name, rankings = _literal(report.model), report.rankings
        rates = np.array([_true_rates(ranking) for ranking in rankings])
        auc = np.mean([ranking.auc() for ranking in rankings])
        (line,) = roc.plot(_FALSE_RATES, rates.mean(axis=0), label=f"{name}: AUC {auc:.4f}")
        if report.protocol == "loo":
            rankings = [_pooled(rankings)]
        elif len(reports) == 1 and len(rankings) > 1:
            roc.plot(_FALSE_RATES, rates.T, color=line.get_color(), alpha=0.3, linewidth=0.8)
        area = np.mean([ranking.average_precision() for ranking in rankings])
        kind = "pooled AP" if report.protocol == "loo" else "AP"
        precisions = np.mean([_precisions(ranking) for ranking in rankings], axis=0)
        recall.plot(_RECALLS, precisions, label=f"{name}: {kind} {area:.4f}")
    roc.set(xlabel="False positive rate", ylabel="True positive rate", title="ROC")
    recall.set(xlabel="Recall", ylabel="Precision", title="Precision–recall")
    for axes, place in ((roc, "lower right"), (recall, "best")):
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        axes.grid(alpha=0.25)
        axes.legend(loc=place, fontsize="small")
    settings = reports[0].settings
    repeat = f"first of {settings['repeats']} repeats" if settings.get("repeats", 1) > 1 else None
    title = filter(None, [settings["network"]["name"], settings["protocol"], repeat])
    figure.suptitle(_literal(", ".join(title)))
    return _saved(figure, path)


def plot_convergence(fits: Any, path: FilePath | None = None) -> Figure:
    """The relative change at each solver step, for fitted models or reports (their first fold)."""
    if hasattr(fits, "reports"):
        fits = list(fits.reports.values())
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for fit in fits if isinstance(fits, Sequence) else [fits]:
        is_report = isinstance(fit, Report)
        if history := (fit.history if is_report else scoring.history(fit)):
            changes, ends = np.concatenate(history), np.cumsum([len(steps) for steps in history])
            label = _literal(fit.model if is_report else estimators.label(fit))
            steps = np.arange(1, changes.size + 1)
            axes.semilogy(steps, changes, marker="o", markevery=list(ends - 1), label=label)
    if not axes.lines:
        raise ValueError("no convergence to plot: none of these models keeps a history_")
    axes.set(xlabel="Iteration (a dot ends a round)", ylabel="Relative change", title="Convergence")
    axes.grid(alpha=0.25)
    axes.legend(fontsize="small")
    return _saved(figure, path)


def plot_grid(
    settings: Sequence[Mapping[str, Any]],
    values: Sequence[float],
    metric: str,
    path: FilePath | None = None,
) -> Figure:
    """A heat map: the last parameter that varies runs across, and all the others down."""
    described = estimators.describe(list(settings))
    names = list(dict.fromkeys(name for setting in described for name in setting))
    texts = [{name: _literal(setting.get(name, "–")) for name in names} for setting in described]
    *down, across = [name for name in names if len({text[name] for text in texts}) > 1] or names
    cells = [(", ".join(text[name] for name in down), text[across]) for text in texts]
    rows, cols = (list(dict.fromkeys(side)) for side in zip(*cells, strict=True))
    heat = np.full((len(rows), len(cols)), np.nan)
    for (row, col), value in zip(cells, values, strict=True):
        heat[rows.index(row), cols.index(col)] = value

    size = (max(5, 2.5 + 0.8 * len(cols)), max(2.4, 1.5 + 0.5 * len(rows)))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(heat, aspect="auto")
    figure.colorbar(image)
    for row, col in np.argwhere(~np.isnan(heat)):
        value = heat[row, col]
        color = "white" if value - np.nanmin(heat) <= 0.6 * np.ptp(values) else "black"
        weight = "bold" if value == np.nanmax(heat) else "normal"
        axes.text(col, row, f"{value:.4f}", ha="center", va="center", color=color, weight=weight)
    axes.set_xticks(range(len(cols)), cols)
    axes.set_yticks(range(len(rows)) if down else [], rows if down else [])
    axes.set(xlabel=across, ylabel=", ".join(down), title=metric)
    return _saved(figure, path)
