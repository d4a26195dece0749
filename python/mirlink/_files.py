"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path with the same name, and move it onto `path` on success."""
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if given.exists() and not given.is_file():  # a pipe or device must not be replaced
        yield given
        return
    target = given.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    with TemporaryDirectory(dir=target.parent, prefix=".mirlink-") as folder:
        draft = Path(folder, given.name)
        yield draft
        draft.replace(target)
