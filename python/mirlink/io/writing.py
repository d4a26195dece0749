"""Writing tables: atomically, and so that a spreadsheet keeps users' text as text."""

from __future__ import annotations

import csv
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from mirlink._files import atomic_path
from mirlink._text import printable
from mirlink.io.files import File, FilePath

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from mirlink.network import Network


_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
TABLE_SUFFIXES = (*_SEPARATORS, ".xlsx")
MATRIX_SUFFIXES = (*TABLE_SUFFIXES, ".npy")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_SHEET_ROWS, _SHEET_COLS, _CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
_MOST_ROWS_ALIGNED = 2_000  # aligning takes about a millisecond a row


def check_output(
    path: FilePath | None,
    inputs: Iterable[FilePath | None] = (),
    *,
    suffixes: Collection[str] | None = TABLE_SUFFIXES,
) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of `inputs`."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if suffixes is not None and _suffix(target) not in suffixes:
        raise ValueError(f"cannot write {path}: the name must end in one of {', '.join(suffixes)}")
    if any(other is not None and _same_file(target, File.of(other).path) for other in inputs):
        raise ValueError(f"cannot write {path}: this command already uses that file")
    if _is_stream(target):
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"cannot write {path}: it is read-only")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {folder}")
    try:
        with TemporaryDirectory(dir=folder, prefix=".mirlink-") as trial:
            Path(trial, target.name).touch()
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror}") from error


def check_size(path: FilePath | None, rows: int, cols: int) -> None:
    """Refuse a table that is to go into a workbook and would not fit on a sheet."""
    if path and _suffix(Path(path)) == ".xlsx" and (rows >= _SHEET_ROWS or cols > _SHEET_COLS):
        raise ValueError(
            f"cannot write {path}: a sheet holds {_SHEET_ROWS - 1:,} rows and {_SHEET_COLS:,} "
            f"columns, and this table has {rows:,} and {cols:,}; use .csv or .tsv"
        )


def write_table(frame: pd.DataFrame, path: FilePath | None = None) -> None:
    """Write `frame`, without its index, in the format that the name ends in.

    With no path it goes to standard output: aligned on a terminal, else tab-separated.
    """
    if path is None:
        if sys.stdout.isatty() and len(frame) <= _MOST_ROWS_ALIGNED:
            _show(frame)
        else:
            _write_text(frame, sys.stdout, "\t")
        sys.stdout.flush()
    elif _suffix(Path(path)) == ".xlsx":
        write_workbook({"mirlink": frame}, path)
    else:
        check_output(path)
        with atomic_path(path) as draft:
            _write_text(frame, draft, _SEPARATORS[_suffix(Path(path))])


def write_matrix(scores: NDArray[np.float64], network: Network, path: FilePath) -> None:
    """Write one score for each pair: as a bare array to .npy, else with the names around it."""
    import pandas as pd

    if _suffix(Path(path)) == ".npy":
        with atomic_path(path) as draft, draft.open("wb") as file:
            np.save(file, scores)
        return
    frame = pd.DataFrame(scores, columns=network.col_names, copy=False)
    frame.insert(0, network.row_kind, network.row_names, allow_duplicates=True)
    write_table(frame, path)


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: FilePath) -> None:
    """Write each table to the sheet of its name."""
    import xlsxwriter

    check_output(path, suffixes=[".xlsx"])
    for frame in sheets.values():
        check_size(path, *frame.shape)
    with atomic_path(path) as draft, draft.open("wb") as file:
        options = {"constant_memory": True, "nan_inf_to_errors": True}
        with xlsxwriter.Workbook(file, options) as book:
            for title, frame in sheets.items():
                _fill_sheet(book, title, frame)


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _suffix(path: Path) -> str:
    """The format's suffix. Text may be gzipped, and a pipe or device takes it tab-separated."""
    name = path.name.lower()
    inner = Path(name.removesuffix(".gz")).suffix
    if inner in _SEPARATORS:
        return inner
    return path.suffix.lower() or (".tsv" if _is_stream(path) else "")


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.is_file() and first.samefile(second)
    return first.resolve() == second.resolve()


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_text(frame: pd.DataFrame, target: Path | IO[str], separator: str) -> None:
    safe = frame.copy(deep=False).rename(columns=_defused)
    has_return = any("\r" in str(name) for name in frame.columns)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            cells = frame.iloc[:, position]
            distinct = set(map(str, cells.tolist()))
            has_return |= any("\r" in cell for cell in distinct)
            if any(map(_FORMULA.match, distinct)):
                safe.isetitem(position, cells.map(_defused).array)
    safe.to_csv(
        target,
        sep=separator,
        index=False,
        lineterminator="\n",
        # The csv module would leave a lone carriage return bare, where it starts a new row.
        quoting=csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL,
    )


def _fill_sheet(book: Any, title: str, frame: pd.DataFrame) -> None:
    import pandas as pd

    sheet = book.add_worksheet(title)
    # The text format keeps a name such as MARCH1 from turning into a date when its cell is edited.
    text = book.add_format({"num_format": "@"})
    heading = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    for col, name in enumerate(frame.columns):
        sample = frame.iloc[:100, col]
        widths = [12] if sample.dtype.kind == "f" else [len(str(cell)) for cell in sample]
        sheet.set_column(col, col, min(max([len(str(name)), *widths]), 70) + 2)
        _write_string(sheet, 0, col, str(name), heading)
    for row, cells in enumerate(frame.itertuples(index=False, name=None), start=1):
        for col, cell in enumerate(cells):
            if pd.isna(cell) is True:
                continue
            if isinstance(cell, bool | np.bool_):
                sheet.write_boolean(row, col, bool(cell))
            elif isinstance(cell, Real):
                sheet.write_number(row, col, cell)
            else:
                _write_string(sheet, row, col, str(cell), text)


def _write_string(sheet: Any, row: int, col: int, text: str, style: Any) -> None:
    if len(text) > _CELL_LENGTH:
        raise ValueError(
            f"a workbook's cell holds {_CELL_LENGTH:,} characters, and {text[:20]!r}… has "
            f"{len(text):,}; use .csv or .tsv"
        )
    if text.startswith("<r>"):  # XlsxWriter would copy such a string into the file as markup
        sheet.write_rich_string(row, col, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, col, text, style)


def _show(frame: pd.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def shown(cell: Any) -> Text:
        if isinstance(cell, float):
            return Text("" if np.isnan(cell) else f"{cell:.4f}")
        return Text(printable(str(cell)))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        numeric = dtype.kind in "iuf"
        table.add_column(
            shown(name), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for cells in frame.itertuples(index=False, name=None):
        table.add_row(*map(shown, cells))
    Console().print(table)
