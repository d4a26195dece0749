"""The saved form of a network: one .npz file of plain arrays and a JSON description."""

import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from mirlink._files import atomic_path
from mirlink._matrices import frozen
from mirlink.network import Network, check_size

FORMAT_VERSION = 1

_DESCRIBED = (
    *("name", "metadata", "row_kind", "col_kind", "row_names", "col_names"),
    *("row_weights", "col_weights", "row_structures", "col_structures"),
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError)


def save(network: Network, path: str | os.PathLike[str]) -> None:
    description = json.dumps({field: getattr(network, field) for field in _DESCRIBED})
    arrays: dict[str, Any] = {
        "format_version": np.array(FORMAT_VERSION),
        "description": np.frombuffer(description.encode(), dtype=np.uint8),
        "associations": network.associations.astype(np.uint8),
        **{f"row_view_{number}": view for number, view in enumerate(network.row_views)},
        **{f"col_view_{number}": view for number, view in enumerate(network.col_views)},
    }
    # Given a name and not a file, NumPy would add ".npz" to it.
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def is_saved_network(path: str | os.PathLike[str]) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "format_version.npy" in archive.namelist()


def load(path: str | os.PathLike[str]) -> Network:
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                version = int(archive["format_version"])
                if version == FORMAT_VERSION:
                    return _read(archive)
        except _DAMAGE as error:
            raise ValueError(f"{path} is not a readable saved network: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, and this mirlink reads version {FORMAT_VERSION}: "
        "install a newer mirlink"
    )


def _read(archive: Any) -> Network:
    description = json.loads(archive["description"].tobytes())
    fields = {field: description[field] for field in _DESCRIBED}
    counts = {side: len(fields[f"{side}_weights"]) for side in ("row", "col")}
    check_size(len(fields["row_names"]), len(fields["col_names"]), *counts.values())
    for side, count in counts.items():
        views = [frozen(archive[f"{side}_view_{number}"]) for number in range(count)]
        fields[f"{side}_similarity"] = [
            np.ma.masked_invalid(view, copy=False) if np.isnan(view.min()) else view
            for view in views
        ]
    return Network(archive["associations"], **fields)
