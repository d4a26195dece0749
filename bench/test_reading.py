"""Reading a text matrix beside pandas.read_csv, and loading Dataset 1."""

import numpy as np
import pandas as pd
import pytest

from mirlink import datasets, read_network

FORMS = {
    "4 decimals, spaces": ("%.4f", " ", False),
    "17 digits, commas, labels": ("%.17g", ",", True),
}


@pytest.fixture(scope="module", params=FORMS)
def files(request, quick, tmp_path_factory):
    digits, separator, labelled = FORMS[request.param]
    size, folder = 50 if quick else 5000, tmp_path_factory.mktemp("reading")
    random = np.random.default_rng(0)
    names = [f"CID:{number}" for number in range(size)]
    line = separator.join([digits] * size) + "\n"
    with (folder / "similarity.txt").open("w") as file:
        if labelled:
            file.write(separator.join(["", *names]) + "\n")
        for name in names:
            file.write((name + separator) * labelled + line % tuple(random.random(size)))
    (folder / "pairs.txt").write_text("0 0\n2 1\n")
    options = {"sep": separator, **({"index_col": 0} if labelled else {"header": None})}
    yield request.param, folder, size, options
    (folder / "similarity.txt").unlink()


def test_read_network(benchmark, files):
    benchmark.group, folder, size, _ = files
    arguments = folder / "pairs.txt", folder / "similarity.txt"
    network = benchmark.pedantic(read_network, arguments, rounds=3)
    assert network.row_similarity.shape == (size, size)


def test_pandas_read_csv(benchmark, files):
    benchmark.group, folder, size, options = files
    table = benchmark.pedantic(pd.read_csv, (folder / "similarity.txt",), options, rounds=3)
    assert table.shape == (size, size)


@pytest.mark.benchmark(group="datasets")
def test_load_dataset_1(benchmark, dataset):
    assert benchmark(datasets.load, dataset("smmirna-1")).associations.any()
