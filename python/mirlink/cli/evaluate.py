"""mirlink evaluate"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mirlink.cli import running
from mirlink.cli.options import MODEL_HELP, Source
from mirlink.models import DEFAULT_MODEL, parse_model

if TYPE_CHECKING:
    from mirlink.network import Network

_FOLDED = ("kfold", "loo", "new-rows", "new-cols")
_PROTOCOLS = (*_FOLDED, "independent", "case-study")


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


def _case(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Case studies")


def evaluate(
    source: Source,
    folds: running.Folds,
    workers: running.Workers,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="MODEL", help=f"{MODEL_HELP} Repeatable."),
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(help=f"{', '.join(_PROTOCOLS)}. Default: kfold; with --pairs, independent."),
    ] = None,
    pairs: Annotated[Path | None, _file("Pairs found later; smmirna-1 has its own.")] = None,
    keep: Annotated[float, typer.Option(help="Use only this share of the known pairs.")] = 1.0,
    k: Annotated[
        list[int] | None,
        typer.Option("--k", metavar="K", help="Depth of precision and recall; repeatable."),
    ] = None,
    checkpoint: running.CheckpointFile = None,
    output: running.Outputs = None,
    folds_output: Annotated[Path | None, _file("Write a table with a row for each fit.")] = None,
    plot: Annotated[Path | None, _file("Draw ROC and precision–recall curves.")] = None,
    convergence_plot: Annotated[Path | None, _file("Draw the first fit's convergence.")] = None,
    row: Annotated[str | None, _case("Remove this row's pairs and rank its partners.")] = None,
    col: Annotated[str | None, _case("Remove this column's pairs and rank its partners.")] = None,
    top: Annotated[int | None, _case("Pairs to list; 50 by default.")] = None,
) -> None:
    """Measure how well models rank pairs they were not shown, beside the degree baseline."""
    from mirlink import evaluation
    from mirlink.io.writing import TABLE_SUFFIXES, write_table

    protocol = (protocol or ("independent" if pairs else "kfold")).lower().replace("_", "-")
    if protocol not in _PROTOCOLS:
        raise ValueError(f"unknown protocol {protocol!r}: choose from {', '.join(_PROTOCOLS)}")
    for protocols, options in (
        (
            _FOLDED,
            {"groups": folds.groups, "checkpoint": checkpoint, "scheduler": workers.scheduler},
        ),
        (_PROTOCOLS[-2:], {"pairs": pairs}),
        (_PROTOCOLS[-1:], {"row": row, "col": col, "top": top}),
        (_PROTOCOLS[:-1], {"plot": plot, "convergence-plot": convergence_plot, "k": k or None}),
        (_PROTOCOLS[:-1], {"folds-output": folds_output}),
    ):
        for option in (name for name, value in options.items() if value is not None):
            if protocol not in protocols:
                raise ValueError(f"--{option} goes with --protocol {' or '.join(protocols)}")
    pictures = [(plot, running.PICTURES), (convergence_plot, running.PICTURES)]
    others = [*pictures, (folds_output, TABLE_SUFFIXES), (checkpoint, None)]
    running.check_outputs(output, others, [*source.files, *folds.files, pairs])

    models = {spec: parse_model(spec) for spec in model or [DEFAULT_MODEL]}
    if not any(type(given).__name__ == "Degree" for given in models.values()):
        models["degree"] = parse_model("degree")
    network = source.load()
    if keep != 1:
        network = evaluation.thin(network, keep, folds.seed)
    later = None if protocol in _FOLDED else _later_pairs(pairs, source, network)

    if protocol == "case-study":
        _case_studies(
            models, network, later, output, row=row, col=col, top=50 if top is None else top
        )
        return
    depths: dict[str, Any] = {"k": k} if k else {}
    with running.fit_progress() as progress:
        if protocol == "independent":
            if later is None:
                raise ValueError("the independent test needs --pairs, a file of later pairs")
            reports = {
                name: evaluation.independent_test(given, network, later, seed=folds.seed, **depths)
                for name, given in models.items()
            }
            result = evaluation.Comparison(reports)
        else:
            settings = folds.keywords() | workers.keywords() | depths
            settings.update(checkpoint=checkpoint, progress=partial(progress, protocol))
            result = evaluation.compare(models, network, protocol, **settings)

    notes = [f"{name}: {text}" for name, report in result.reports.items() for text in report.notes]
    heading = running.heading(result[0].settings, result[0].n_candidates)
    running.deliver(result, "\n".join([heading, "", repr(result), *notes]), output)
    if folds_output:
        write_table(result.folds, folds_output)
    if plot:
        result.plot(plot)
    if convergence_plot:
        evaluation.plot_convergence(result, convergence_plot)


def _later_pairs(path: Path | None, source: Source, network: "Network") -> Any:
    from mirlink import datasets
    from mirlink.io import read_pairs

    if path is not None and source.index_base is not None:
        return read_pairs(path, network, index_base=source.index_base)
    if path is not None:
        return path  # as a file, its PubMed IDs reach a case study
    is_dataset_1 = network.name == "smmirna-1" and not Path(source.source).is_file()
    return datasets.independent_pairs("smmirna-1") if is_dataset_1 else None


def _case_studies(
    models: dict[str, Any], network: "Network", later: Any, outputs: list[Path] | None, **case: Any
) -> None:
    import pandas as pd

    from mirlink.evaluation import case_study
    from mirlink.evaluation.report import Listing

    tables = {name: case_study(model, network, later, **case) for name, model in models.items()}
    result = Listing(pd.concat(tables, names=["model"]).reset_index("model"))
    counts = [f"{n}: {t['confirmed'].sum()} of {len(t)} confirmed" for n, t in tables.items()]
    running.deliver(result, "\n".join(counts if outputs else [repr(result), "", *counts]), outputs)
