"""Similarity of chemical structures, on RDKit."""

import warnings
from collections.abc import Sequence
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from mirlink._extras import require
from mirlink._matrices import Array
from mirlink.similarity._items import Items, check_room, labelled
from mirlink.similarity._overlap import Counts, ratios

METHODS = ("morgan", "rdkit", "maccs", "mcs")

_BITS = 2048
_MORGAN_RADIUS = 2
# The search is exponential. A limit in steps, unlike one in seconds, is the same on any machine.
_MCS_STEPS = 2_000


def chemical(smiles: Any, method: str = "morgan", *, against: Any = None) -> Any:
    """Compare molecules, given as SMILES, with one another or with those in `against`.

    "morgan" (radius 2, as ECFP4), "rdkit" (paths) and "maccs" give Tanimoto's index of
    fingerprints. "mcs" gives the atoms of the maximum common substructure over the atoms in either
    molecule, and takes milliseconds for each pair.
    """
    check_method(method)
    rows = Items.of(smiles, "smiles")
    cols = rows if against is None else Items.of(against, "against")
    check_room(len(rows), len(cols))
    first = _molecules(rows)
    second = first if cols is rows else _molecules(cols)
    if method == "mcs":
        similarity = _common_substructures(first, second)
    else:
        left = _fingerprints(first, method)
        right = left if cols is rows else _fingerprints(second, method)
        similarity = ratios(left @ right.T, left.sum(axis=1), right.sum(axis=1))
    if cols is rows:
        np.fill_diagonal(similarity, 1)  # a single atom has no paths, so no bits to share
    return labelled(similarity, rows, cols)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise ValueError(f"the chemical method must be one of {', '.join(METHODS)}, not {method!r}")


def parse(smiles: object) -> Any:
    """RDKit's molecule, or None where the text is not one."""
    if not isinstance(smiles, str) or not smiles.strip() or not smiles.strip().isascii():
        return None
    settings = _rdkit("Chem").SmilesParserParams()
    settings.parseName = False  # else "CC O" would pass as ethane, named O
    with _rdkit("rdBase").BlockLogs():
        return _rdkit("Chem").MolFromSmiles(smiles.strip(), settings)


def canonical(smiles: str) -> str:
    """One spelling for all SMILES of a molecule; text that is none stays as it is."""
    molecule = parse(smiles)
    return smiles if molecule is None else str(_rdkit("Chem").MolToSmiles(molecule))


@cache
def _rdkit(module: str) -> ModuleType:
    return require(f"rdkit.{module}", extra="chem")


def _molecules(items: Items) -> list[Any]:
    molecules = [parse(text) for text in items.values]
    for position, molecule in enumerate(molecules):
        if molecule is None:
            raise ValueError(
                f"{items.place(position)} is {items.values[position]!r}, which is not valid SMILES"
            )
    return molecules


def _fingerprints(molecules: Sequence[Any], method: str) -> Counts:
    generators = _rdkit("Chem.rdFingerprintGenerator")
    fingerprint = {
        "morgan": generators.GetMorganGenerator(_MORGAN_RADIUS, fpSize=_BITS).GetFingerprint,
        "rdkit": generators.GetRDKitFPGenerator(fpSize=_BITS).GetFingerprint,
        "maccs": _rdkit("Chem.rdMolDescriptors").GetMACCSKeysFingerprint,
    }[method]
    bits = np.zeros((len(molecules), _BITS), dtype=np.float32)
    for line, molecule in zip(bits, molecules, strict=True):
        line[list(fingerprint(molecule).GetOnBits())] = 1
    return bits


def _common_substructures(first: Sequence[Any], second: Sequence[Any]) -> Array:
    chem, fmcs = _rdkit("Chem"), _rdkit("Chem.rdFMCS")

    class StepLimit(fmcs.MCSProgress):  # type: ignore[misc, name-defined]
        steps = 0

        def __call__(self, *_: object) -> bool:
            self.steps += 1
            return self.steps <= _MCS_STEPS

    limit = StepLimit()
    settings = fmcs.MCSParameters()
    settings.MaximizeBonds = False
    settings.BondCompareParameters.RingMatchesRingOnly = True
    settings.ProgressCallback = limit
    cut_short = 0

    # Canonical SMILES, in sorted order, make a search that is cut short independent of the input's.
    molecule = cache(chem.MolFromSmiles)

    @cache
    def shared_atoms(one: str, other: str) -> int:
        nonlocal cut_short
        if one == other:
            return int(molecule(one).GetNumAtoms())
        limit.steps = 0
        found = fmcs.FindMCS([molecule(one), molecule(other)], settings)
        cut_short += limit.steps > _MCS_STEPS
        return int(found.numAtoms)

    rows, cols = ([chem.MolToSmiles(each) for each in side] for side in (first, second))
    shared = np.zeros((len(rows), len(cols)), dtype=np.float32)
    for line, one in zip(shared, rows, strict=True):
        line[:] = [shared_atoms(*sorted((one, other))) for other in cols]
    if cut_short:
        warnings.warn(
            f"the search for a common substructure was cut short for {cut_short:,} pairs of "
            "molecules; they get the largest one found",
            stacklevel=3,
        )
    row_atoms, col_atoms = (
        np.array([shared_atoms(one, one) for one in side]) for side in (rows, cols)
    )
    return ratios(shared, row_atoms, col_atoms)
