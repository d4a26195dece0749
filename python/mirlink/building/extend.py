"""Adding molecules or miRNAs, known by their structure alone, to a built network."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from mirlink._matrices import Array
from mirlink._names import as_names, fold, listed
from mirlink.building.views import FROM_STRUCTURES, RECIPES, Recipe, unknown_view
from mirlink.network import Network, check_size

_SIDES = ("row", "col")
_BUILD_OPTION = {"row": "--smiles", "col": "--sequences"}


def add_molecules(network: Network, smiles: Mapping[str, str]) -> Network:
    """A new network with one more row, without any known pair, for each name in `smiles`."""
    return _extended(network, "row", smiles)


def add_mirnas(network: Network, sequences: Mapping[str, str]) -> Network:
    """A new network with one more column, without any known pair, for each name in `sequences`."""
    return _extended(network, "col", sequences)


def _extended(network: Network, side: str, added: Mapping[str, str]) -> Network:
    if not hasattr(added, "items"):
        raise TypeError(f"give a mapping from names to structures, not {type(added).__name__}")
    added = dict(added.items())
    parts: dict[str, Any] = {
        f"{each}_{part}": getattr(network, f"{each}_{part}")
        for each in _SIDES
        for part in ("names", "structures", "views", "weights", "kind")
    }
    names, structures, views = (
        parts[f"{side}_{part}"] for part in ("names", "structures", "views")
    )
    recipes = network.metadata.get(RECIPES, {}).get(side, [])
    if len(recipes) != len(views) or not any(each["kind"] in FROM_STRUCTURES for each in recipes):
        raise ValueError(
            f"cannot add a {parts[f'{side}_kind']}: this network was not built from structures "
            f"(mirlink build {_BUILD_OPTION[side]})"
        )
    new_names = as_names(added, "the new names")
    taken = set(map(fold, names))
    if repeated := [name for name in new_names if fold(name) in taken]:
        raise ValueError(f"the network already has {listed(repeated)}; choose another name")
    growth = [len(added) * (each == side) for each in _SIDES]
    rows, cols = (size + more for size, more in zip(network.shape, growth, strict=True))
    check_size(rows, cols, len(network.row_views), len(network.col_views))

    parts[f"{side}_names"] = [*names, *new_names]
    parts[f"{side}_structures"] = [*structures, *added.values()]
    parts[f"{side}_views"] = [
        _grown(view, recipe, structures, added) for view, recipe in zip(views, recipes, strict=True)
    ]
    for each in _SIDES:
        unmasked = parts.pop(f"{each}_views")
        parts[f"{each}_similarity"] = [np.ma.masked_invalid(view, copy=False) for view in unmasked]
    associations = np.pad(network.associations, [(0, more) for more in growth])
    larger = Network(associations, name=network.name, metadata=network.metadata, **parts)
    _warn_of_extremes(getattr(larger, f"{side}_similarity")[len(names) :], names, new_names)
    return larger


def _grown(
    view: Array, recipe: Recipe, structures: tuple[str | None, ...], added: Mapping[str, str]
) -> Array:
    """`view` with the new items, unknown unless the view compares structures."""
    old = len(view)
    grown = unknown_view(old + len(added))
    grown[:old, :old] = view
    if compare := FROM_STRUCTURES.get(recipe["kind"]):
        method = recipe["method"]
        grown[old:, old:] = compare(added, method)
        present = [position for position, structure in enumerate(structures) if structure]
        others = [structures[position] for position in present]
        # One old item is compared again: new values on another scale would rank wrongly, unseen.
        probe, *fresh = compare([others[0], *added.values()], method, against=others)
        if not np.allclose(probe[1:], view[present[0], present[1:]]):
            raise ValueError(
                f"this network's {recipe['kind']} similarity is not what its structures give; "
                "build it again before adding to it"
            )
        grown[old:, present] = np.reshape(fresh, (len(added), len(present)))
        grown[:old, old:] = grown[old:, :old].T
    return grown


def _warn_of_extremes(similarities: Array, names: list[str], new_names: list[str]) -> None:
    for name, line in zip(new_names, similarities[:, : len(names)], strict=True):
        if twins := [names[position] for position in np.flatnonzero(line == 1)]:
            warnings.warn(f"{name!r} cannot be told from {listed(twins)}", stacklevel=4)
        elif not line.any():
            warnings.warn(
                f"{name!r} is like nothing in the network, so its ranking says nothing about it",
                stacklevel=4,
            )
