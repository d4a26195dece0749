"""Options and output that `evaluate`, `tune` and `reproduce` share."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mirlink._text import printable
from mirlink.cli.console import note, progress_bar

if TYPE_CHECKING:
    from mirlink.evaluation.report import Result

PICTURES = (".png", ".svg", ".pdf")
_LOG_SECONDS = 30

Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="The same seed gives the same folds and figures.")
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write everything to .json, or the table to .csv, .tsv or .xlsx; repeatable.",
    ),
]
CheckpointFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Keep finished fits here; the same command resumes."),
]


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", help="Fits at once; -1 is one for each core.")
    ] = -1
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return {"n_jobs": self.jobs, "scheduler": self.scheduler}


@dataclass(frozen=True)
class Folds:
    splits: Annotated[
        int, typer.Option("--splits", "--folds", min=2, metavar="N", help="Folds in a repeat.")
    ] = 5
    repeats: Annotated[
        int, typer.Option(min=1, metavar="N", help="Times to deal the folds anew.")
    ] = 1
    seed: Seed = 0
    groups: Annotated[
        str | None,
        typer.Option(
            metavar="loci|FILE",
            help="Keep together the loci of one miRNA, or the groups in a table of "
            "name and group, or of row, column and group.",
        ),
    ] = None

    @property
    def files(self) -> list[Path]:
        return [Path(self.groups)] if self.groups and self.groups.lower() != "loci" else []

    def keywords(self) -> dict[str, Any]:
        groups = self.files[0] if self.files else self.groups
        return {
            "n_splits": self.splits,
            "repeats": self.repeats,
            "seed": self.seed,
            "groups": groups,
        }


def check_outputs(
    outputs: Sequence[Path] | None,
    others: Sequence[tuple[Path | None, Sequence[str] | None]],
    inputs: Sequence[Path | None] = (),
) -> None:
    """Refuse before the work any file that cannot be written, or that is named twice."""
    from mirlink.io.writing import TABLE_SUFFIXES, check_output

    used = list(inputs)
    for path, suffixes in [
        *((path, (".json", *TABLE_SUFFIXES)) for path in outputs or ()),
        *others,
    ]:
        check_output(path, used, suffixes=suffixes)
        used.append(path)


def deliver(result: "Result", text: str, outputs: Sequence[Path] | None) -> None:
    """Print the summary, which is a note on standard error if files take the results."""
    if outputs:
        note(text)
    else:
        print("\n".join(map(printable, text.split("\n"))))
    for path in outputs or ():
        result.save(path)


@contextmanager
def fit_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; in a log, a line now and then. Both give the time left."""
    started: dict[str, tuple[float, int]] = {}
    logged = monotonic()
    with progress_bar("") as bar:

        def update(title: str, done: int, total: int) -> None:
            nonlocal logged
            bar(done, total, title)
            now = monotonic()
            if title not in started or done <= started[title][1]:
                started[title] = (now, done)  # fits from a checkpoint say nothing of the pace
            elif now - logged >= _LOG_SECONDS and not sys.stderr.isatty():
                logged, (since, resumed) = now, started[title]
                left = timedelta(seconds=round((now - since) * (total - done) / (done - resumed)))
                note(f"{title}: {done} of {total} fits, {left} left")

        yield update


def heading(settings: Mapping[str, Any], candidates: int) -> str:
    """What a set of figures was measured on."""
    network, protocol = settings["network"], settings["protocol"]
    rows, cols = network["shape"]
    if protocol == "independent":
        how = f"independent test on {settings['test_pairs']:,} pairs"
    else:
        how = f"{protocol}, {settings['n_splits']:,} folds × {settings['repeats']}"
        how += f", {settings['groups']} groups" if settings["groups"] else ""
    return (
        f"{network['name'] or 'network'}: {rows:,} {network['row_kind']}s × {cols:,} "
        f"{network['col_kind']}s, {network['known_pairs']:,} known pairs\n"
        f"{how}, {candidates:,} candidates, seed {settings['seed']}"
    )
