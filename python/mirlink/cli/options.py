"""Options that several commands share, each declared once.

A command takes the whole group as one parameter, `source: Source`, and calls `source.load()`.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mirlink.cli.console import note, progress_bar
from mirlink.models import MODELS

if TYPE_CHECKING:
    from mirlink.network import Network

__all__ = ["MODEL_HELP", "Source", "note", "option", "progress_bar", "with_option_groups"]

MODEL_HELP = f"One of {', '.join(MODELS)}, with optional settings: tspn:p=0.9,rounds=2."
_READING = "Reading your own files"


def option(text: str, metavar: str = "FILE", panel: str | None = None) -> Any:
    """An option that takes a value, listed in the help under the heading `panel`."""
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel)


def _reading(text: str, metavar: str = "FILE") -> Any:
    return option(text, metavar, _READING)


def _switch(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_READING)


@dataclass(frozen=True)
class Source:
    """SOURCE, and the keywords of `read_network` under their own names."""

    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A dataset's name, a saved network, a .mat file or an associations file.",
        ),
    ]
    row_similarity: Annotated[list[Path] | None, _reading("Similarity of rows; repeatable.")] = None
    col_similarity: Annotated[list[Path] | None, _reading("Similarity of columns; repeatable.")] = (
        None
    )
    row_names: Annotated[Path | None, _reading("Table of the rows' names.")] = None
    col_names: Annotated[Path | None, _reading("Table of the columns' names.")] = None
    row_weights: Annotated[
        list[str] | None, _reading("Weights of the row similarities.", "W,W,...")
    ] = None
    col_weights: Annotated[
        list[str] | None, _reading("Weights of the column similarities.", "W,W,...")
    ] = None
    row_known: Annotated[
        list[Path] | None, _reading("0/1 matrix of the pairs that a row similarity knows.")
    ] = None
    col_known: Annotated[list[Path] | None, _reading("The same for a column similarity.")] = None
    n_rows: Annotated[
        int | None, _reading("SOURCE is the whole matrix H, with this many rows of pairs.", "N")
    ] = None
    layout: Annotated[
        str | None, _reading("What SOURCE holds: matrix, pairs, names or indices.", "LAYOUT")
    ] = None
    transpose: Annotated[bool | None, _switch("Whether SOURCE has the columns first.")] = None
    index_base: Annotated[int | None, _reading("Where indices start.", "0|1")] = None
    header: Annotated[bool | None, _switch("Whether a list of pairs has a header.")] = None
    row_kind: Annotated[str | None, _reading("The word for a row, as molecule.", "WORD")] = None
    col_kind: Annotated[str | None, _reading("The word for a column, as miRNA.", "WORD")] = None

    @property
    def files(self) -> list[Path]:
        """Every file that is read, so that no output is written over one."""
        return [Path(self.source), *given_paths(self)]

    def load(self) -> "Network":
        """The dataset of that name, or else the network in the files."""
        from mirlink._archive import is_saved_network
        from mirlink._names import fold, listed
        from mirlink.datasets import NAMES, load
        from mirlink.io.files import File

        options = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        given = {name: value for name, value in options.items() if value is not None}
        path = File.of(self.source).path
        is_dataset = fold(self.source) in NAMES and not path.is_file()
        if not is_dataset and not path.exists():
            raise FileNotFoundError(
                f"there is no file or dataset {listed([self.source], NAMES)}; "
                f"the datasets are {', '.join(NAMES)}"
            )
        if is_dataset or is_saved_network(path):
            given.pop("index_base", None)  # it also serves the list in --pairs
        if is_dataset and given:
            first = next(iter(given)).replace("_", "-")
            raise ValueError(f"--{first} is for your own files, not the dataset {self.source}")
        if is_dataset:
            return load(self.source)
        from mirlink.io.reading import read_network

        for name in given.keys() & {"row_weights", "col_weights"}:
            given[name] = _weights(given[name], name)
        return read_network(self.source, **given)


def _weights(texts: list[str], name: str) -> list[float]:
    try:
        return [float(weight) for text in texts for weight in text.split(",")]
    except ValueError:
        raise ValueError(
            f"--{name.replace('_', '-')} takes numbers, such as 2,1,0.5, not {','.join(texts)!r}"
        ) from None


def given_paths(group: Any) -> list[Path]:
    """The paths among the options of a group."""
    values = (getattr(group, field.name) for field in fields(group))
    listed = (value if isinstance(value, list) else [value] for value in values)
    return [item for items in listed for item in items if isinstance(item, Path)]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter as options of the command itself."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(groups[name], eval_str=True).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def run(**options: Any) -> None:
        gathered = {
            name: group(**{field.name: options.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**gathered, **options)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
