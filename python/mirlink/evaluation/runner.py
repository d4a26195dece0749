"""Fitting every model on every fold: side by side, on a cluster, and from a checkpoint."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from typing import Any

import joblib

from mirlink._extras import require
from mirlink.evaluation import estimators
from mirlink.evaluation.checkpoint import Checkpoint, network_digest
from mirlink.evaluation.isolation import Caught, WarningTally, isolated
from mirlink.evaluation.scoring import Outcome, score_fold
from mirlink.evaluation.splits import Fold
from mirlink.network import Network

Progress = Callable[[int, int], object]
_Task = tuple[int, Any, Network, Fold, tuple[int, ...]]
_Result = tuple[int, Outcome, Caught]

# These spend their time in compiled code without the GIL, so threads serve, and start at once.
_THREADED = ("mirlink.models.completion", "mirlink.models.degree", "mirlink.models.baselines")


@dataclass(frozen=True)
class Execution:
    """How a run is carried out. None of it changes a figure."""

    n_jobs: int | None = -1
    scheduler: Any = None
    checkpoint: str | os.PathLike[str] | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise ValueError(f"n_jobs must be a count, or -1 for all cores, not {self.n_jobs!r}")


def run(
    models: Sequence[Any],
    network: Network,
    folds: Iterable[Fold],
    n_folds: int,
    k: tuple[int, ...],
    settings: dict[str, Any],
    execution: Execution,
) -> list[list[Outcome]]:
    """Each model's outcomes, in the order of the folds. `settings` identifies the folds."""
    total = n_folds * len(models)
    done: dict[int, Outcome] = {}
    store = None
    if execution.checkpoint is not None:
        identity = {"data": network_digest(network), "models": estimators.describe(list(models))}
        store = Checkpoint(execution.checkpoint, identity | settings)
        done = {line["fit"]: Outcome.from_dict(line["outcome"]) for line in store.read()}
    show = execution.progress or (lambda done, total: None)
    show(len(done), total)

    numbers = count()
    every_task = ((next(numbers), model, network, fold, k) for fold in folds for model in models)
    tasks = (task for task in every_task if task[0] not in done)
    tally = WarningTally()
    if len(done) < total:
        with _results(tasks, models, network, execution) as results:
            for number, outcome, caught in results:
                done[number] = outcome
                if store:
                    store.append({"fit": number, "outcome": outcome.to_dict()})
                tally.add(caught)
                show(len(done), total)
    tally.warn(total)
    return [[done[n] for n in range(first, total, len(models))] for first in range(len(models))]


def _fit(number: int, model: Any, network: Network, fold: Fold, k: tuple[int, ...]) -> _Result:
    with isolated() as caught:
        return number, score_fold(model, network, fold, k), caught


@contextmanager
def _results(
    tasks: Iterable[_Task], models: Sequence[Any], network: Network, execution: Execution
) -> Iterator[Iterator[_Result]]:
    with ExitStack() as stack:
        n_jobs, work = execution.n_jobs, _fit
        prefer = "threads" if all(type(m).__module__ in _THREADED for m in models) else None
        if execution.scheduler is not None:
            client = _client(execution.scheduler, stack)
            stack.enter_context(joblib.parallel_config("dask", client=client, scatter=[network]))
            n_jobs = -1
        # Held until the last fit ends. It also drops joblib's notice of cancelled tasks.
        stack.enter_context(isolated())
        if getattr(joblib.parallel.get_active_backend(prefer)[0], "supports_sharedmem", False):
            work = stack.enter_context(_awaited(_fit))
        parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", prefer=prefer)
        yield stack.enter_context(closing(parallel(joblib.delayed(work)(*task) for task in tasks)))


@contextmanager
def _awaited(work: Callable[..., _Result]) -> Iterator[Any]:
    """Let running fits end on leaving: Python cannot exit safely under a thread in native code."""
    running: set[int] = set()
    changed = threading.Condition()
    is_open = True

    def tracked(number: int, *task: Any) -> _Result | None:
        try:
            with changed:
                if not is_open:
                    return None
                running.add(number)
            return work(number, *task)
        finally:
            with changed:
                running.discard(number)
                changed.notify()

    try:
        yield tracked
    finally:
        with changed:
            is_open = False
            changed.wait_for(lambda: not running)


def _client(scheduler: Any, stack: ExitStack) -> Any:
    distributed = require("distributed", extra="dask")
    if isinstance(scheduler, distributed.Client):
        return scheduler
    return stack.enter_context(distributed.Client(scheduler, set_as_default=False))
