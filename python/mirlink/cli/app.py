"""The list of commands."""

from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from mirlink import __version__
from mirlink.cli.options import with_option_groups

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mirlink {__version__}")
        raise typer.Exit


@app.callback()
def _mirlink(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Predict which small molecules act on which miRNAs. Try: mirlink predict example"""


for _name in ("predict", "evaluate", "tune", "build", "reproduce", "datasets"):
    if find_spec(f"mirlink.cli.{_name}"):
        app.command(_name)(
            with_option_groups(getattr(import_module(f"mirlink.cli.{_name}"), _name))
        )
