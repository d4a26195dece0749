"""A .mat or .npz file that holds a whole network under variable names of its author's choice."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mirlink._matrices import Matrix
from mirlink.io.files import File
from mirlink.io.grid import Grid
from mirlink.io.layouts import TRANSPOSE_OPTION

_ROW_WORDS = re.compile(r"row|drug|mol|chem|compound|^sm|^w?r+(name)?$", re.IGNORECASE)
_COL_WORDS = re.compile(r"col|disease|mir|^w?[cd]+(name)?$", re.IGNORECASE)
_KINDS = ("drug", "disease", "target", "gene", "protein")


@dataclass
class Part:
    """The variables of one side."""

    views: list[Matrix] = field(default_factory=list)
    names: Grid | None = None
    kind: str | None = None


def read_bundle(
    file: File, arrays: dict[str, Any], transpose: bool | None
) -> tuple[Matrix, Part, Part]:
    """The associations and each side's variables, told apart by shape, then by name.

    Molecules or drugs become the rows, if the variables' names show which they are.
    """
    texts = {key: array for key, array in arrays.items() if array.dtype.kind in "OSU"}
    matrices = {
        key: Matrix.of(array, f"{file}::{key}")
        for key, array in arrays.items()
        if array.dtype.kind in "biuf" and array.ndim == 2 and min(array.shape) > 1
    }
    oblong = [key for key, matrix in matrices.items() if matrix.shape[0] != matrix.shape[1]]
    candidates = oblong or [key for key in matrices if _is_binary(arrays[key])] or list(matrices)
    pairs = matrices.pop(file.choose(candidates, "variable"))
    height, width = pairs.shape
    sizes = {key: matrix.shape[0] for key, matrix in matrices.items()}
    sizes |= {key: array.size for key, array in texts.items() if array.size in pairs.shape}
    if transpose is None and height != width:
        leaning = sum(_leaning(key) * (1 if n == height else -1) for key, n in sizes.items())
        transpose = leaning < 0
    if transpose is None and sizes:
        raise ValueError(
            f"{pairs.where} is square, so its orientation cannot be told; {TRANSPOSE_OPTION}"
        )
    pairs = pairs.transposed() if transpose else pairs
    rows, cols = Part(), Part()
    for key, size in sizes.items():
        if size not in pairs.shape or (height == width and not _leaning(key)):
            raise ValueError(
                f"cannot tell to which side {file}::{key} belongs: give each variable on its own, "
                f"as in '{pairs.where}'"
            )
        part = rows if (_leaning(key) > 0 if height == width else size == pairs.shape[0]) else cols
        if key in matrices:
            part.views.append(matrices[key].square())
            part.kind = key.lower() if key.lower() in _KINDS else part.kind
        elif part.names is None:
            part.names = Grid.of_array(texts[key], f"{file}::{key}")
    return pairs, rows, cols


def _leaning(key: str) -> int:
    """1 for a name that suggests the rows, -1 for the columns, 0 for neither."""
    return bool(_ROW_WORDS.search(key)) - bool(_COL_WORDS.search(key))


def _is_binary(array: Any) -> bool:
    return bool(np.isin(array.data if hasattr(array, "toarray") else array, (0, 1)).all())
