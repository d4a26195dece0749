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


def option(text: str, metavar: str = "FILE", panel: str | None = None) -> Any:
    """An option that takes a value, listed in the help under the heading `panel`."""
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel)


def _reading(text: str, metavar: str = "FILE") -> Any:
    return option(text, metavar, "Reading your own files")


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

    @property
    def files(self) -> list[Path]:
        """Every file that is read, so that no output is written over one."""
        return [Path(self.source), *given_paths(self)]

    def load(self) -> "Network":
        """The dataset of that name, or else the network in the files."""
        from mirlink import datasets

        options = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        given = {name: value for name, value in options.items() if value is not None}
        if Path(self.source).is_file():
            from mirlink.io import read_network

            return read_network(self.source, **given)
        return datasets.load(self.source)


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
