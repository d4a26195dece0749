"""The published networks, each read from its authors' own files."""

from pathlib import Path
from typing import TYPE_CHECKING

from mirlink.datasets.downloads import fetch
from mirlink.io import read_network, read_table
from mirlink.network import Network

if TYPE_CHECKING:
    import pandas as pd


def smmirna(name: str) -> Network:
    number = name[-1]
    folder = f"AMCSMMA/Dataset/dataset {number}"
    ending, workbook = ("", "xlsx") if number == "1" else (" 2", "xls")
    return read_network(
        fetch(f"{folder}/SM-miRNA-confirmed associations{ending}.txt"),
        fetch(f"{folder}/SM similarity matrix{ending}.txt"),
        fetch(f"{folder}/miRNA similarity matrix{ending}.txt"),
        row_names=fetch(f"{folder}/SM number{ending}.{workbook}"),
        col_names=fetch(f"{folder}/miRNA number{ending}.{workbook}"),
        index_base=0,
        name=name,
    )


def later_pairs() -> "pd.DataFrame":
    """Dataset 3. Its sheet lists the same pairs as its index file, and adds their sources."""
    sheet = "A list of the relevant recent experimental literature.xlsx"
    table = read_table(fetch(f"AMCSMMA/Dataset/dataset 3/{sheet}"))
    columns = {"SMs": "molecule", "miRNAs": "miRNA", "PMID": "pmid"}
    return table[list(columns)].rename(columns=columns).reset_index(drop=True)


def fdataset(name: str) -> Network:
    return read_network(fetch("BNNR/Datasets/Fdataset.mat"), name=name)


def yamanishi(name: str) -> Network:
    return read_network(
        fetch(f"PyDTI/datasets/{name}_admat_dgc.txt"),
        fetch(f"PyDTI/datasets/{name}_simmat_dg.txt"),
        fetch(f"PyDTI/datasets/{name}_simmat_dc.txt"),
        row_kind="target",
        col_kind="drug",
        name=name,
    )


def hmdd2(name: str) -> Network:
    def file(folder: str, name: str) -> Path:
        return fetch(f"IMCMDA/IMCMDA source code/{folder}/{name}")

    pairs, function = "1.miRNA-disease association", "4.miNA functional simialrity"
    first, second = "2.disease semantic similarity 1", "3.disease semantic similarity 2"
    return read_network(
        file(pairs, "knowndiseasemirnainteraction.txt"),
        file(function, "functional similarity matrix.txt"),
        [
            file(first, "disease semantic similarity matrix 1.txt"),
            file(second, "disease semantic similarity matrix 2.txt"),
        ],
        row_known=file(function, "Functional similarity weighting matrix.txt"),
        col_known=[
            file(first, "disease semantic similarity weighting matrix1.txt"),
            file(second, "disease semantic similarity weighting matrix 2.txt"),
        ],
        row_names=file(pairs, "miRNA name.xlsx"),
        col_names=file(pairs, "disease name.xlsx"),
        index_base=1,
        row_kind="miRNA",
        col_kind="disease",
        name=name,
    )


READERS = {
    "smmirna-1": smmirna,
    "smmirna-2": smmirna,
    "fdataset": fdataset,
    "gpcr": yamanishi,
    "nr": yamanishi,
    "hmdd2": hmdd2,
}
