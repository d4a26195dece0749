"""The conditions of a fold's fit: one thread in each numeric library, and warnings collected."""

import re
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

Caught = list[tuple[type[Warning], str]]


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Finding the libraries takes milliseconds, and only an import brings a new one."""
    import_module("mirlink._core")  # its OpenBLAS must be loaded to be limited
    return ThreadpoolController()


class _Isolation:
    """Warning filters belong to the process, but folds may share one.

    So the first fold to enter sets them and the last to leave restores them. Thread limits can
    only be restored by the thread that set them, so each fold has its own; a caller whose folds
    run in threads stays inside until all have left, which holds the process-wide limits steady.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._restore = ExitStack()
        self._thread = threading.local()

    @contextmanager
    def __call__(self) -> Iterator[Caught]:
        caught: Caught = []
        outer = getattr(self._thread, "caught", None)
        with self._lock:
            if not self._inside:
                self._collect_warnings()
            self._inside += 1
        try:
            self._thread.caught = caught
            with _libraries(len(sys.modules)).limit(limits=1):
                yield caught
        finally:
            self._thread.caught = outer
            with self._lock:
                self._inside -= 1
                if not self._inside:
                    self._restore.close()

    def _collect_warnings(self) -> None:
        self._restore.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always")
        show = warnings.showwarning

        def collect(message: Warning | str, category: type[Warning], *where: Any) -> None:
            if (caught := getattr(self._thread, "caught", None)) is None:
                show(message, category, *where)
            else:
                caught.append((category, str(message)))

        warnings.showwarning = collect  # type: ignore[assignment]


isolated = _Isolation()


class WarningTally:
    """Gives each of the folds' warnings once, taking those that differ only in numbers as one."""

    def __init__(self) -> None:
        self._fits: Counter[tuple[type[Warning], str]] = Counter()
        self._examples: dict[tuple[type[Warning], str], str] = {}

    def add(self, caught: Caught) -> None:
        kinds = {(category, re.sub(r"[\d.,e+ -]+", "", text)): text for category, text in caught}
        self._fits.update(kinds.keys())
        self._examples = kinds | self._examples

    def warn(self, total: int) -> None:
        for kind, fits in self._fits.items():
            message = f"in {fits} of {total} fits: {self._examples[kind]}"
            try:
                warning = kind[0](message)
            except TypeError:  # a category with arguments of its own must not cost the results
                warning = UserWarning(message)
            warnings.warn(warning, stacklevel=5)
