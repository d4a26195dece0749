"""Compare every model on every public dataset, and write the tables of docs/models.md.

    python bench/compare_models.py [--minutes 15]

Finished runs and fits are kept in --results, so the same command carries on where it stopped.
Empty that folder after changing a model.
"""

import argparse
import functools
import json
import math
import re
import sys
import time
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import mirlink
from mirlink._files import atomic_path
from mirlink.evaluation.published import SETTINGS
from mirlink.models import MODELS, parse_model

ROOT = Path(__file__).resolve().parent.parent
SEEDS = 5
DATASETS = ("smmirna-2", "smmirna-1", "fdataset", "gpcr", "nr", "hmdd2")
# Each protocol's datasets, and its arguments to cross_validate.
PROTOCOLS = {
    "kfold": (DATASETS, {}),
    "independent": (("smmirna-1",), None),
    "loci": (("smmirna-2", "smmirna-1"), {"groups": "loci"}),
    "new-rows": (DATASETS, {"protocol": "new-rows"}),
    "new-cols": (DATASETS, {"protocol": "new-cols"}),
    "loo": (("smmirna-2",), {"protocol": "loo"}),
}
UNSEEDED = ("independent", "loo")
METRICS = {
    "auc": "AUC",
    "average_precision": "AP",
    "auc_col_fixed": "miRNA-fixed AUC",
    "auc_row_fixed": "molecule-fixed AUC",
}

load = functools.cache(mirlink.datasets.load)


class Run(NamedTuple):
    protocol: str
    dataset: str
    model: str
    seed: int

    def path(self, folder):
        return folder / ("_".join(map(str, self)) + ".json")


def planned(options):
    runs = [
        Run(protocol, dataset, model, seed)
        for protocol in options.protocols
        for dataset, model in product(PROTOCOLS[protocol][0], options.models)
        for seed in range(1 if protocol in UNSEEDED else options.seeds)
        if dataset in options.datasets
    ]
    return sorted(runs, key=lambda run: run.seed)  # an early stop leaves a seed in every cell


def perform(run, folder, jobs):
    model = parse_model(run.model).set_params(**SETTINGS.get((run.dataset, run.model), {}))
    network, arguments = load(run.dataset), PROTOCOLS[run.protocol][1]
    checkpoint = run.path(folder).with_suffix(".fits")
    if arguments is None:
        pairs = mirlink.datasets.independent_pairs(run.dataset)
        report = mirlink.independent_test(model, network, pairs, draws=1)
    else:
        report = mirlink.cross_validate(
            model, network, seed=run.seed, n_jobs=jobs, checkpoint=checkpoint, **arguments
        )
    report.save(run.path(folder))
    checkpoint.unlink(missing_ok=True)


def finished(folder):
    """A row for each finished run, with its figures."""
    rows = []
    for protocol, (datasets, _) in PROTOCOLS.items():
        for run in map(Run._make, product([protocol], datasets, MODELS, range(SEEDS))):
            if run.path(folder).exists():
                metrics = json.loads(run.path(folder).read_text(encoding="utf-8"))["metrics"]
                rows.append(run._asdict() | metrics)
    return pd.DataFrame(rows, columns=[*Run._fields, *METRICS])


def shown_metrics(protocol):
    others = ["auc_col_fixed", "auc_row_fixed"] if protocol == "loo" else ["average_precision"]
    return ["auc", *others]


def figure(value, metric):
    return f"{value:.{3 if metric == 'average_precision' else 4}f}".removeprefix("0")


def markdown(header, rows):
    return "\n".join(
        "| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def mean_cell(runs, model, metrics, seeds):
    """One model's means, in bold where no model in `runs` has a higher one."""
    if not (count := (runs.model == model).sum()):
        return "not run"
    means = runs.groupby("model")[metrics].mean()
    texts = [figure(means.loc[model, metric], metric) for metric in metrics]
    best = [figure(means[metric].max(), metric) for metric in metrics]
    marked = [f"**{text}**" if text == top else text for text, top in zip(texts, best, strict=True)]
    return " / ".join(marked) + (f" ({count})" if count < seeds else "")


def spread_cell(runs, metrics):
    own = runs[runs.model == "stack"]
    return " / ".join(figure(own[name].std(), name) for name in metrics) if len(own) > 1 else ""


def table(results, protocol):
    runs, metrics = results[results.protocol == protocol], shown_metrics(protocol)
    if protocol in UNSEEDED:
        rows = [[model, *(mean_cell(runs, model, [m], 1) for m in metrics)] for model in MODELS]
        return markdown(["model", *map(METRICS.get, metrics)], rows)
    datasets = PROTOCOLS[protocol][0]
    columns = [runs[runs.dataset == dataset] for dataset in datasets]
    rows = [[model, *(mean_cell(c, model, metrics, SEEDS) for c in columns)] for model in MODELS]
    rows.append(["SD of stack", *(spread_cell(column, metrics) for column in columns)])
    return markdown(["model", *datasets], rows)


def losses(results):
    """Wherever a model visibly beats Stack on the seeds that both ran, the one furthest ahead."""
    rows = []
    for (protocol, dataset), runs in results.groupby(["protocol", "dataset"], sort=False):
        for metric in shown_metrics(protocol):
            by_seed = runs.pivot(index="seed", columns="model", values=metric)
            if "stack" not in by_seed:
                continue
            gaps = by_seed.sub(by_seed["stack"], axis=0).mean()
            if float(gap := figure(gaps.max(), metric)) > 0:
                spread = spread_cell(runs, [metric])
                rows.append([protocol, dataset, METRICS[metric], gaps.idxmax(), gap, spread])
    return markdown(["protocol", "dataset", "figure", "beaten by", "gap", "SD of stack"], rows)


def rewrite(page, results):
    text = page.read_text(encoding="utf-8")
    sections = {protocol: table(results, protocol) for protocol in PROTOCOLS}
    for name, body in (sections | {"losses": losses(results)}).items():
        start, end = f"<!-- table: {name} -->", "<!-- end -->"
        text, found = re.subn(f"{start}.*?{end}", f"{start}\n\n{body}\n\n{end}", text, flags=re.S)
        if not found:
            sys.exit(f"{page} has no section from {start} to {end}")
    with atomic_path(page) as draft:
        draft.write_text(text, encoding="utf-8")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=math.inf, help="then start no more runs")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one a core")
    parser.add_argument("--seeds", type=int, default=SEEDS, choices=range(1, SEEDS + 1))
    for name, choices in ("models", MODELS), ("datasets", DATASETS), ("protocols", PROTOCOLS):
        parser.add_argument(f"--{name}", nargs="+", choices=list(choices), default=list(choices))
    parser.add_argument("--results", type=Path, default=ROOT / "build" / "compare-models")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "models.md")
    options = parser.parse_args(arguments)

    options.results.mkdir(parents=True, exist_ok=True)
    waiting = [run for run in planned(options) if not run.path(options.results).exists()]
    started = time.monotonic()
    try:
        for number, run in enumerate(waiting, 1):
            if (minutes := (time.monotonic() - started) / 60) >= options.minutes:
                break
            print(f"{minutes:5.1f} min, {number}/{len(waiting)}:", *run, file=sys.stderr)
            perform(run, options.results, options.jobs)
    finally:
        rewrite(options.page, finished(options.results))


if __name__ == "__main__":
    main()
