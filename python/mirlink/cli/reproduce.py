"""mirlink reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from mirlink.cli import running


def reproduce(
    workers: running.Workers,
    dataset: Annotated[
        str | None,
        typer.Option(
            help="smmirna-1 or smmirna-2. Default: smmirna-2 where the experiment allows."
        ),
    ] = None,
    experiment: Annotated[
        list[str] | None,
        typer.Option(
            "--experiment",
            "-e",
            metavar="NAME",
            help="kfold, loo, independent, rank, rank-rounds, alpha-beta, p-rank, gip, sparsity, "
            "cases or all; repeatable. Default: kfold and loo.",
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model, given its paper's settings, or tspn-leaking; repeatable. "
            "Default: amcsmma, tspn-leaking, tspn, bnnr and degree.",
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Default: 100 for 5-fold, 1 for grids, 5 draws for sparsity."
        ),
    ] = None,
    seed: running.Seed = 0,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep finished fits here, and resume from them."),
    ] = None,
    output: running.Outputs = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw each experiment here.")
    ] = None,
) -> None:
    """Repeat the papers' experiments, with published and measured values side by side."""
    from mirlink.evaluation.reproduction import Reproduction

    running.check_outputs(output, [], [checkpoint, plots])
    with running.fit_progress() as progress:
        result = Reproduction(
            dataset, model, repeats, seed, checkpoint, plots, workers.keywords(), progress
        ).run(experiment or ("kfold", "loo"))
    running.deliver(result, repr(result), output)
