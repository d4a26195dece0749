"""Opening a file as text, as rows of a workbook, or as named arrays."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mirlink._limits import check_memory, check_nodes

FilePath = str | os.PathLike[str]

_WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".xlsb", ".ods")
_ARRAYS = (".mat", ".npy", ".npz")
_HEAD_BYTES = 2**22


@dataclass(frozen=True)
class File:
    """A path, and the sheet or variable chosen by writing `path::part`."""

    path: Path
    part: str | None = None

    @classmethod
    def of(cls, given: FilePath) -> "File":
        path, _, part = os.fspath(given).rpartition("::")
        if path and not Path(given).exists():
            return cls(Path(path).expanduser(), part)
        return cls(Path(given).expanduser())

    def __str__(self) -> str:
        return f"{self.path}::{self.part}" if self.part else str(self.path)

    @property
    def is_workbook(self) -> bool:
        return self._suffix in _WORKBOOKS

    @property
    def holds_arrays(self) -> bool:
        return self._suffix in _ARRAYS

    def lines(self) -> list[str]:
        """The lines of text, without their ends, from UTF-8, UTF-16 or Windows-1252."""
        with self._open() as stream:
            head = stream.read(_HEAD_BYTES)
            if len(head) == _HEAD_BYTES:
                _refuse_too_wide(head)
                check_memory(3 * self.path.stat().st_size, f"reading {self}")
            stream.seek(0)
            # Latin-1 gives the bytes as they are, a line at a time, which is all that ASCII needs.
            with io.TextIOWrapper(stream, "latin-1") as text:  # type: ignore[type-var]
                lines = [line.removesuffix("\n") for line in text]
                if not all(map(str.isascii, lines)):
                    stream.seek(0)
                    lines = re.split(r"\r\n?|\n", _decode(stream.read()))
        if any("\0" in line for line in lines):
            raise ValueError(f"{self} is not text in UTF-8, UTF-16 or Windows-1252")
        return lines

    def sheet(self) -> list[list[Any]]:
        """The cells of the chosen sheet, or of the only one that holds a table."""
        from python_calamine import CalamineError, CalamineWorkbook

        with self._open(CalamineError) as stream:
            book = CalamineWorkbook.from_filelike(stream)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
        if self.part is None:
            filled = {name: sheet for name, sheet in sheets.items() if sheet.height}
            tables = {name: s for name, s in filled.items() if min(s.height, s.width) > 1}
            sheets = tables or filled
        return sheets[self.choose(list(sheets), "sheet")].to_python(skip_empty_area=False)

    def arrays(self) -> dict[str, Any]:
        """The variables of a .mat or .npz file, or the one array of a .npy file."""
        if self._suffix == ".mat":
            from scipy.io.matlab import MatReadError, loadmat

            with self._open(MatReadError, ValueError, NotImplementedError, IndexError) as stream:
                return {key: value for key, value in loadmat(stream).items() if key[0] != "_"}
        with self._open(ValueError) as stream:
            # Mapped, so that one past the size limit is refused unread.
            mapped = self.path.suffix.lower() == ".npy"
            found = np.load(self.path, mmap_mode="r") if mapped else np.load(stream)
            if isinstance(found, np.ndarray):
                return {"": found}
            if not {"format", "shape", "data"} <= set(found):
                return dict(found)
            from scipy.sparse import load_npz

            stream.seek(0)
            return {"": load_npz(stream)}

    def array(self) -> Any:
        """The chosen variable, or the only one."""
        arrays = self.arrays()
        return arrays[self.choose(list(arrays), "variable")]

    def choose(self, parts: list[str], kind: str) -> str:
        if not parts:
            raise ValueError(f"{self} is empty")
        if self.part in parts or (self.part is None and len(parts) == 1):
            return self.part or parts[0]
        raise ValueError(
            f"{self.path} has the {kind}s {', '.join(map(repr, parts))}: "
            f"choose one, as in '{self.path}::{parts[0]}'"
        )

    @property
    def _suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def _open(self, *damage: type[Exception]) -> Iterator[io.BufferedIOBase]:
        failures: tuple[type[Exception], ...]
        failures = (OSError, EOFError, zlib.error, zipfile.BadZipFile, *damage)
        with self.path.open("rb") as raw:
            try:
                yield gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            except failures as error:
                raise ValueError(f"cannot read {self}: {error}") from error


def _decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=np.inf)
    # Almost any bytes are valid Windows-1252, so it comes last.
    return str(min(readings, key=lambda found: found.encoding == "cp1252", default="\0"))


def _refuse_too_wide(head: bytes) -> None:
    """Spare the wait for gigabytes whose second line already has too many columns."""
    second = b"".join(head.splitlines()[1:2])
    width = max(len(second.split()), second.count(b";"), second.count(b","))
    check_nodes(width, 8 * width**2)
