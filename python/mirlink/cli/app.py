"""The list of commands."""

from typing import Annotated

import typer

from mirlink import __version__
from mirlink.cli.build import build
from mirlink.cli.datasets import datasets
from mirlink.cli.evaluate import evaluate
from mirlink.cli.options import with_option_groups
from mirlink.cli.predict import predict
from mirlink.cli.reproduce import reproduce
from mirlink.cli.tune import tune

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


for _command in (predict, evaluate, tune, build, reproduce, datasets):
    app.command()(with_option_groups(_command))
