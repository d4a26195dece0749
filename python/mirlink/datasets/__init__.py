"""Ready networks: a synthetic example, and published ones that are downloaded on first use."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mirlink.datasets.downloads import cache_folder, fetch
from mirlink.datasets.synthetic import generate
from mirlink.network import Network

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "DESCRIPTIONS",
    "NAMES",
    "SM2miRFiles",
    "cache_folder",
    "generate",
    "independent_pairs",
    "load",
    "sm2mir_files",
]

DESCRIPTIONS = {
    "example": "Synthetic: 60 molecules × 80 miRNAs with planted families; needs no download",
    "smmirna-1": "Dataset 1 of the AMCSMMA paper: 831 molecules × 541 miRNAs, 664 SM2miR pairs",
    "smmirna-2": "Dataset 2 of the AMCSMMA paper: 39 molecules × 286 miRNAs, the same 664 pairs",
    "fdataset": "Gottlieb et al. 2011: 593 drugs × 313 diseases, 1,933 pairs",
    "gpcr": "Yamanishi et al., G protein-coupled receptors: 95 targets × 223 drugs, 635 pairs",
    "nr": "Yamanishi et al., nuclear receptors: 26 targets × 54 drugs, 90 pairs",
    "hmdd2": "HMDD 2: 495 miRNAs × 383 diseases, 5,430 pairs",
}
NAMES = tuple(DESCRIPTIONS)


class SM2miRFiles(NamedTuple):
    """The raw SM2miR export, SMILES of its molecules, and miRBase's mature sequences."""

    records: Path
    smiles: Path
    sequences: Path


def load(name: str) -> Network:
    """The network called `name`, one of `NAMES`."""
    key = name.strip().casefold()
    if key not in NAMES:
        raise ValueError(f"there is no dataset {name!r}; the datasets are {', '.join(NAMES)}")
    if key == "example":
        return generate(60, 80, pairs=280, name="example")
    from mirlink.datasets import published

    return published.READERS[key](key)


def independent_pairs(name: str = "smmirna-1") -> "pd.DataFrame":
    """Pairs published after a dataset was made: columns molecule, miRNA and pmid (PubMed ID).

    They are kept off the network, so that no fit can see them.
    """
    if name.strip().casefold() != "smmirna-1":
        raise ValueError(f"only smmirna-1 has an independent test, not {name!r}")
    from mirlink.datasets.published import later_pairs

    return later_pairs()


def sm2mir_files() -> SM2miRFiles:
    """The paths of the raw files that `mirlink build` takes, downloaded if need be."""
    names = ("SM2miR3_2015.txt", "chemical_information.txt", "mature.fa")
    return SM2miRFiles(*(fetch(f"sChemNET/data/{name}") for name in names))
