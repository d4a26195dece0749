"""Which known pairs must share a fold."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mirlink._names import fold
from mirlink.evaluation.metrics import Indices
from mirlink.io.files import File
from mirlink.io.grid import Grid
from mirlink.io.records import Records
from mirlink.network import Network

_MIRNA = re.compile(r"((?:[a-z]{3,5}-)?(?:mir|let|lin)-?\d+[a-z]*)(?:-\d+)?(-[35]p|\*)?")


def _families(names: list[str]) -> list[str] | None:
    """Each name without its locus number; None where no name is a miRNA's."""
    matches = [_MIRNA.fullmatch(name.strip().lower()) for name in names]
    if not any(matches):
        return None
    return [m[1] + (m[2] or "") if m else name for m, name in zip(matches, names, strict=True)]


def loci_groups(network: Network) -> Indices:
    """A label for each known pair, shared by one partner's pairs with the loci of one miRNA."""
    sides = [network.row_names, network.col_names]
    families = [_families(names) for names in sides]
    if not any(families):
        raise ValueError("groups='loci' needs miRNA names such as hsa-mir-124-1; there are none")
    row_codes, col_codes = (_codes(f or names) for f, names in zip(families, sides, strict=True))
    rows, cols = np.nonzero(network.associations)
    return _codes(row_codes[rows] * network.shape[1] + col_codes[cols])


def pair_groups(network: Network, groups: Any, whole_axis: int | None) -> Indices:
    """A group number for each known pair, in the order of `np.nonzero(associations)`.

    With `whole_axis` 0 or 1, groups are widened to whole rows or whole columns. Numbers follow
    first appearance, so the folds do not depend on how the same groups were labelled.
    """
    return _codes(_labels(network, groups, whole_axis))


def _labels(network: Network, groups: Any, whole_axis: int | None) -> Indices:
    pairs = np.nonzero(network.associations)
    if groups is None:
        return np.arange(pairs[0].size) if whole_axis is None else pairs[whole_axis]
    if isinstance(groups, os.PathLike):
        groups = _read_groups(groups, network)
    if isinstance(groups, str):
        if groups.lower() != "loci":
            raise ValueError(f"groups must be 'loci' or a set of labels, not {groups!r}")
        families = _families(network.col_names if whole_axis else network.row_names)
        if whole_axis is not None and families:
            return _codes(families)[pairs[whole_axis]]
        labels = loci_groups(network)
    elif isinstance(groups, Mapping) or _indexed_by_name(groups):
        labels = _named_groups(network, dict(groups.items()))
    else:
        labels = _listed_groups(network, groups, whole_axis)
    return labels if whole_axis is None else _joined(labels, pairs[whole_axis])


def _read_groups(path: os.PathLike[str], network: Network) -> dict[Any, str]:
    """A table of name and group, or of row, column and group."""
    names = set(map(fold, [*network.row_names, *network.col_names]))
    grid = Grid.read(File.of(path))
    records = Records.of(grid, None, lambda cell: fold(cell) in names).without_row_numbers()
    records.check_even()
    filled = [at for at in range(records.width) if any(records.column(at))]
    headed = [at for at, head in enumerate(records.header) if fold(head) == "group"]
    free = [at for at in filled if at not in headed]
    keys: list[int] = []
    for side in (network.row_names, network.col_names):
        known = set(map(fold, side))
        for at in free:
            # Names that are numbers, or groups named after a member, could pass for a second key.
            is_last = keys and not headed and len(free) == 2
            hits = sum(fold(cell) in known for cell in records.column(at))
            if at not in keys and not is_last and 2 * hits > len(records.rows):
                keys.append(at)
                break
    labels = headed or [at for at in free if at not in keys]
    if not keys:
        raise ValueError(f"{path} has no column of the network's row or column names")
    if len(labels) != 1:
        raise ValueError(f"{path} needs one column of groups beside the names, or one headed group")
    groups: dict[Any, str] = {}
    for line, cells in enumerate(zip(*map(records.names, keys + labels), strict=True)):
        *key, group = map(fold, cells)
        if groups.setdefault(key[0] if len(key) == 1 else tuple(key), group) != group:
            raise ValueError(f"{records.place(line)} puts {cells[0]!r} into a second group")
    return groups


def _indexed_by_name(groups: Any) -> bool:
    return isinstance(groups, pd.Series) and not pd.api.types.is_integer_dtype(groups.index)


def _codes(labels: Any) -> Indices:
    codes, _ = pd.factorize(pd.Series(list(labels), dtype=object))
    if (codes < 0).any():
        raise ValueError("groups has a missing label")
    return codes


def _listed_groups(network: Network, groups: Any, whole_axis: int | None) -> Indices:
    pairs = np.nonzero(network.associations)
    if np.shape(groups) == network.shape:
        return _codes(np.asarray(groups)[pairs])
    count = len(groups) if np.ndim(groups) else 0
    axes = [axis for axis in (0, 1) if network.shape[axis] == count]
    if whole_axis in axes:
        return _codes(groups)[pairs[whole_axis]]
    if count == pairs[0].size:
        return _codes(groups)
    if len(axes) == 1:
        return _codes(groups)[pairs[axes[0]]]
    if axes:
        raise ValueError("groups could label the rows or the columns: give a dict keyed by name")
    raise ValueError(
        f"groups needs a label for each known pair ({pairs[0].size}), each row "
        f"({network.shape[0]}) or each column ({network.shape[1]}), not {count}"
    )


def _named_groups(network: Network, groups: dict[Any, Any]) -> Indices:
    """Keys name pairs, columns or rows; whatever is not named is a group of its own."""
    if not groups:
        raise ValueError("groups is empty")
    rows, cols = np.nonzero(network.associations)
    if all(isinstance(key, tuple) for key in groups):
        named_rows, named_cols = network.locate(list(groups))
        named, owners = named_rows * network.shape[1] + named_cols, rows * network.shape[1] + cols
    else:
        named, axis = _locate_side(network, list(groups))
        owners = (rows, cols)[axis]
    label_of = dict(zip(named.tolist(), _codes(groups.values()).tolist(), strict=True))
    return _codes(label_of.get(owner, -1 - owner) for owner in owners.tolist())


def _locate_side(network: Network, names: list[str]) -> tuple[Indices, int]:
    found, errors = [], []
    for axis, index in enumerate((network.row_index, network.col_index)):
        try:
            found.append((np.array([index(name) for name in names]), axis))
        except (KeyError, ValueError) as error:
            errors.append(error.args[0])
    if not found:
        raise ValueError(f"groups must name rows or columns: {'; '.join(errors)}")
    if len(found) > 1:
        raise ValueError("the names in groups fit both sides: key them by (row, column) pairs")
    return found[0]


def _joined(first: Indices, second: Indices) -> Indices:
    """The finest grouping that keeps together whatever either one does."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(first.size), (first, offset + second)), shape=(size, size))
    return _codes(connected_components(links, directed=False)[1][first])
