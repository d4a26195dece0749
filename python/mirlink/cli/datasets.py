"""`mirlink datasets`: the ready networks."""

from pathlib import Path
from typing import Annotated

import typer

from mirlink.cli.console import note

_RAW = "sm2mir"


def datasets(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            help=f"Fetch and describe this dataset; {_RAW} gives raw files to build from.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help=f"Save the network as .npz; for {_RAW}, copy the files into this folder.",
        ),
    ] = None,
) -> None:
    """List the ready networks, or fetch one."""
    import pandas as pd

    from mirlink import datasets
    from mirlink.io.writing import check_output, write_table

    if name is None:
        if output is not None:
            raise ValueError("--output needs the name of a dataset")
        write_table(pd.DataFrame(datasets.DESCRIPTIONS.items(), columns=["name", "description"]))
        note(f"Downloads are kept in {datasets.cache_folder()}; MIRLINK_DATA sets another folder.")
    elif name.lower() == _RAW:
        for path in datasets.sm2mir_files():
            print(path if output is None else _copy(path, output))
    else:
        check_output(output, suffixes=[".npz"])
        network = datasets.load(name)
        if output is not None:
            network.save(output)
        print(repr(network).strip("<>"))


def _copy(path: Path, folder: Path) -> Path:
    from mirlink._files import atomic_path

    folder.mkdir(parents=True, exist_ok=True)
    target, content = folder / path.name, path.read_bytes()
    if not target.exists():
        with atomic_path(target) as draft:
            draft.write_bytes(content)
    elif target.read_bytes() != content:
        raise FileExistsError(f"{target} exists and differs from the published file; move it first")
    return target
