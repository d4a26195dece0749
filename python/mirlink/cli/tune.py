"""mirlink tune"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from mirlink.cli import running
from mirlink.cli.options import MODEL_HELP, Source
from mirlink.models import parse_model, parse_value


def _parse_grid(items: list[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for item in items:
        name, _, listed = item.partition("=")
        name, values = name.strip().lower().replace("-", "_"), listed.split(",")
        if not name or "=" in listed or not all(map(str.strip, values)):
            raise ValueError(f"write each --grid as NAME=VALUE,VALUE,... not {item!r}")
        grid.setdefault(name, []).extend(map(parse_value, values))
    return grid


def tune(
    source: Source,
    folds: running.Folds,
    workers: running.Workers,
    grid: Annotated[
        list[str],
        typer.Option("--grid", "-g", metavar="NAME=VALUES", help="Such as rank=1,2,3; repeatable."),
    ],
    model: Annotated[str, typer.Option("--model", "-m", help=MODEL_HELP)] = "amcsmma",
    protocol: Annotated[str, typer.Option(help="kfold, loo, new-rows or new-cols.")] = "kfold",
    metric: Annotated[str, typer.Option(help="The figure to maximise.")] = "auc",
    inner_splits: Annotated[
        int, typer.Option(min=2, metavar="N", help="Folds within each fold.")
    ] = 3,
    checkpoint: running.CheckpointFile = None,
    output: running.Outputs = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a heat map.")] = None,
) -> None:
    """Choose settings from a grid, and measure the choice on folds that did not make it."""
    from mirlink import evaluation

    others = [(plot, running.PICTURES), (checkpoint, None)]
    running.check_outputs(output, others, [*source.files, *folds.files])
    tuned, choices, network = parse_model(model), _parse_grid(grid), source.load()
    settings: dict[str, Any] = folds.keywords() | workers.keywords() | {"protocol": protocol}
    with running.fit_progress() as progress:
        result = evaluation.tune(
            tuned,
            choices,
            network,
            metric=metric,
            inner_splits=inner_splits,
            checkpoint=checkpoint,
            progress=partial(progress, "tuning"),
            **settings,
        )
    baseline = evaluation.cross_validate("degree", network, **settings)
    lines = [
        running.heading(result.report.settings, result.report.n_candidates),
        f"\n{result!r}",
        f"{metric} of the degree baseline: {baseline.formatted(metric)}",
    ]
    running.deliver(result, "\n".join(lines), output)
    if plot:
        result.plot(plot)
