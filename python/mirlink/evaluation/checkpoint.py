"""Finished fits, kept on disk as JSON lines: a header, then one line appended a fit."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mirlink._files import atomic_path
from mirlink.network import Network

_FORMAT = "mirlink-checkpoint"
_VERSION = 1


def digest(*arrays: Any) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(repr(np.shape(array)).encode())
        if array is not None:
            hashed.update(np.ascontiguousarray(array, dtype="<f8").data)
    return hashed.hexdigest()


def network_digest(network: Network) -> list[str]:
    """Covers all that a model can learn from."""
    words = [network.row_names, network.col_names, network.row_structures, network.col_structures]
    return [
        digest(network.associations),
        digest(network.row_similarity, *network.row_views),
        digest(network.col_similarity, *network.col_views),
        hashlib.sha256(json.dumps(words).encode()).hexdigest(),
    ]


class Checkpoint:
    """Opens or starts the file of the run that `identity` describes, and refuses any other."""

    def __init__(self, path: str | os.PathLike[str], identity: dict[str, Any]) -> None:
        self.path = Path(path)
        if not self._resumes(identity):
            header = {"format": _FORMAT, "version": _VERSION, "run": identity}
            with atomic_path(self.path) as draft:
                draft.write_text(json.dumps(header), encoding="ascii")

    def _resumes(self, identity: dict[str, Any]) -> bool:
        if not self.path.is_file() or not self.path.stat().st_size:
            return False
        with self.path.open("rb") as file:
            header = _parsed(file.readline())
        if header is None or header.get("format") != _FORMAT:
            raise ValueError(f"{self.path} is not a mirlink checkpoint; choose another file")
        if header.get("version") != _VERSION:
            raise ValueError(
                f"checkpoint {self.path} has format version {header.get('version')}; "
                f"this mirlink reads version {_VERSION}"
            )
        if not any(self.read()):  # a run that failed at once leaves nothing to protect
            return False
        if changed := [key for key in identity if header["run"].get(key) != identity[key]]:
            raise ValueError(
                f"checkpoint {self.path} is from a run with different {', '.join(changed)}; "
                "choose another file, or delete it to start again"
            )
        return True

    def read(self) -> Iterator[dict[str, Any]]:
        """A line that a kill cut short is passed over, so its fit runs again."""
        with self.path.open("rb") as file:
            file.readline()
            yield from filter(None, map(_parsed, file))

    def append(self, record: dict[str, Any]) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps(record))  # the line break first ends any torn line


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None
