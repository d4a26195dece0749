import hashlib
import tracemalloc

import numpy as np
import pandas as pd
import pooch
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mirlink import datasets, read_network
from mirlink.datasets import downloads
from mirlink.io import read_table

NR = "PyDTI/datasets/nr_admat_dgc.txt"
DATASET_2 = "AMCSMMA/Dataset/dataset 2"


@pytest.mark.parametrize(
    ("name", "shape", "pairs", "kinds", "first"),
    [
        ("smmirna-1", (831, 541), 664, ("molecule", "miRNA"), ("CID:137", "hsa-let-7a-1")),
        ("smmirna-2", (39, 286), 664, ("molecule", "miRNA"), ("CID:2578", "hsa-mir-200c")),
        ("fdataset", (593, 313), 1933, ("drug", "disease"), ("DB00007", "D102100")),
        ("gpcr", (95, 223), 635, ("target", "drug"), ("hsa10161", "D00049")),
        ("nr", (26, 54), 90, ("target", "drug"), ("hsa190", "D00040")),
        ("hmdd2", (495, 383), 5430, ("miRNA", "disease"), ("hsa-mir-125a", "Abortion, Habitual")),
    ],
)
def test_published_networks(data_dir, name, shape, pairs, kinds, first):
    network = datasets.load(name)
    assert (network.name, network.shape, network.associations.sum()) == (name, shape, pairs)
    assert (network.row_kind, network.col_kind) == kinds
    assert (network.row_names[0], network.col_names[0]) == first


def test_dataset_1_equals_its_files(data_dir):
    network, folder = datasets.load("smmirna-1"), data_dir / "AMCSMMA/Dataset/dataset 1"
    assert_array_equal(network.associations, np.loadtxt(folder / "SM-miRNA association matrix.txt"))
    assert_array_equal(network.row_similarity, np.loadtxt(folder / "SM similarity matrix.txt"))
    assert_array_equal(network.col_similarity, np.loadtxt(folder / "miRNA similarity matrix.txt"))


def test_dataset_3_agrees_with_its_index_file_and_is_unknown_to_dataset_1(data_dir):
    network, later = datasets.load("smmirna-1"), datasets.independent_pairs("smmirna-1")
    listed = data_dir / "AMCSMMA/Dataset/dataset 3/SM-miRNA-new data- confirmed associations 3.txt"
    assert_array_equal(np.transpose(network.locate(later)), np.loadtxt(listed))
    assert not network.associations[network.locate(later)].any()
    assert later.iloc[0].tolist() == ["CID:31703", "hsa-mir-27a", "21070600"]


def test_hmdd2_fuses_its_views_and_keeps_names_that_differ_by_a_space(data_dir):
    network, folder = datasets.load("hmdd2"), data_dir / "IMCMDA/IMCMDA source code"
    views = [np.loadtxt(path) for path in folder.glob("*/disease semantic similarity matrix*")]
    known = np.loadtxt(next(folder.glob("*/*weighting matrix1.txt")))
    assert_allclose(network.col_similarity, np.mean(views, axis=0), atol=1e-15)
    assert_array_equal(np.isnan(network.col_views[0]), known == 0)
    assert network.col_index("Glioblastoma ") == network.col_index("Glioblastoma") + 1


def test_labelled_tables_equal_pandas_reading(data_dir):
    table = pd.read_csv(data_dir / "PyDTI/datasets/gpcr_simmat_dc.txt", sep="\t", index_col=0)
    assert_array_equal(datasets.load("gpcr").col_similarity, table)


GBDT = [
    f"as-saved/GBDT/{side}_{kind}2.csv"
    for kind in ("similarity_matrix", "num_label")
    for side in ("SM", "miRNA")
]
BNNR = [
    f"as-saved/BNNRSMMA/{side}{kind}"
    for kind in (" similarity matrix2.xlsx", "数字编号2.xls")
    for side in ("SM", "miRNA")
]
EKRR = [f"AMCSMMA/Dataset/dataset 1/{side} similarity matrix.txt" for side in ("SM", "miRNA")]
EKRR += [f"as-saved/EKRRSMMA/{side} number.txt" for side in ("SM", "miRNA")]


@pytest.mark.parametrize(
    ("name", "pairs", "others"),
    [
        ("smmirna-1", "as-saved/EKRRSMMA/known SM-miRNA associations.txt", EKRR),
        ("smmirna-2", "as-saved/BNNRSMMA/SM-miRNA associations2.xlsx", BNNR),
        ("smmirna-2", "as-saved/GBDT/SM-miRNA_A.csv", GBDT),
        ("smmirna-2", "as-saved/GBDT/SM-miRNA_Num_A.csv", GBDT),
        ("smmirna-2", "as-saved/TSPN/SM-miRNA-confirmed association 2.txt", GBDT),
        ("smmirna-2", "as-saved/TSPN/Adjacency matrix M 2.txt", [None, None, *GBDT[2:]]),
        ("smmirna-2", f"{DATASET_2}/adjacency matrix T 2.txt", [None, None, *BNNR[2:]]),
        ("smmirna-2", f"{DATASET_2}/SM-miRNA association matrix 2.txt", GBDT),
    ],
)
def test_other_groups_files_give_the_same_network(data_dir, name, pairs, others):
    if not (data_dir / pairs).exists():
        pytest.skip("this file has no download")
    row, col, row_names, col_names = (path and data_dir / path for path in others)
    network = read_network(
        data_dir / pairs,
        row,
        col,
        row_names=row_names,
        col_names=col_names,
        n_rows=None if row else 39,
    )
    clean = datasets.load(name)
    for field in ("associations", "row_similarity", "col_similarity", "row_names", "col_names"):
        assert_array_equal(getattr(network, field), getattr(clean, field))


def test_the_raw_sm2mir_files_read_as_tables(data_dir):
    files = datasets.sm2mir_files()
    records = read_table(files.records)
    assert (len(records), (records["Species"] == "Homo sapiens").sum()) == (4989, 2891)
    assert read_table(files.smiles)["CID"].iloc[0] == "5641"


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Replace the network by a function from address to content."""
    monkeypatch.setenv("MIRLINK_DATA", str(tmp_path))
    monkeypatch.setitem(downloads.checksums(), NR, hashlib.sha256(b"right").hexdigest())

    def use(answer):
        def download(url, target, _):
            (tmp_path / target).write_bytes(answer(url))

        monkeypatch.setattr(pooch.core, "choose_downloader", lambda *_, **__: download)

    return use


def offline(url):
    raise ConnectionError(url)


def test_a_download_is_pinned_and_kept(serve, tmp_path):
    asked = []
    serve(lambda url: asked.append(url) or b"right")
    assert downloads.fetch(NR).read_bytes() == b"right"
    assert downloads.fetch(NR) == tmp_path / NR
    (url,) = asked
    assert url.endswith("/96b132d86f5f45e0520b9edbec4a8b87e31db107/datasets/nr_admat_dgc.txt")


@pytest.mark.parametrize("answer", [offline, lambda _: b"wrong"])
def test_a_failed_download_says_which_file_to_put_where(serve, tmp_path, answer):
    serve(answer)
    with pytest.raises(OSError, match="is missing") as failure:
        datasets.load("nr")
    assert f"nr_admat_dgc.txt as {tmp_path / NR}" in str(failure.value)
    assert not (tmp_path / NR).exists()


def test_a_changed_file_is_not_used(serve, tmp_path):
    serve(offline)
    (tmp_path / NR).parent.mkdir(parents=True)
    (tmp_path / NR).write_bytes(b"edited")
    with pytest.raises(OSError, match="wrong checksum"):
        downloads.fetch(NR)


def test_an_unknown_name_lists_the_datasets():
    with pytest.raises(ValueError, match="smmirna-1, smmirna-2"):
        datasets.load("smmirna")


def test_the_example_is_seeded_labelled_and_has_planted_structure():
    network = datasets.load("example")
    pairs = network.associations
    assert_array_equal(pairs, datasets.load("example").associations)
    assert not np.array_equal(pairs, datasets.generate(60, 80, pairs=280, seed=1).associations)
    assert all("synthetic" in name for name in network.row_names + network.col_names)
    others = network.row_similarity - np.eye(60)
    nearest, farthest = others.argmax(axis=1), (others + np.eye(60)).argmin(axis=1)
    assert (pairs * pairs[nearest]).sum() > 3 * (pairs * pairs[farthest]).sum() + 10


@pytest.mark.parametrize(
    ("rows", "cols", "pairs"), [(1, 1, 1), (3, 2, 0), (3, 2, 6), (300, 7, 900)]
)
def test_generate_gives_the_size_asked_for(rows, cols, pairs):
    network = datasets.generate(rows, cols, pairs=pairs)
    assert (network.shape, network.associations.sum()) == ((rows, cols), pairs)
    assert_array_equal(network.row_similarity, network.row_similarity.T)


def test_generated_spectra_have_two_leaders_and_a_rank_that_grows_sublinearly():
    def spectrum(network):
        pairs = network.associations
        whole = np.block([[network.row_similarity, pairs], [pairs.T, network.col_similarity]])
        return np.sort(np.abs(np.linalg.eigvalsh(whole)))[::-1]

    small, large = spectrum(datasets.generate(150, 100)), spectrum(datasets.generate(600, 400))
    assert large[1] > 2 * large[2]
    assert (large > 1).sum() < 3 * (small > 1).sum()


def test_generate_needs_little_more_memory_than_its_result():
    tracemalloc.start()
    datasets.generate(1000, 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * 3 * 8 * 1000**2
