"""Notes and progress, both on standard error so that results can be piped."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mirlink._text import printable


def note(message: str) -> None:
    """Print plain text, in which nothing is taken for markup."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def progress_bar(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar with the time left, on a terminal only.

    Yields `update(completed, total=None, description=None)`; None leaves a value as it is.
    """
    if not sys.stderr.isatty():
        yield lambda *_, **__: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total)

        def update(
            completed: float, total: float | None = None, description: str | None = None
        ) -> None:
            bar.update(task, completed=completed, total=total, description=description)

        yield update
