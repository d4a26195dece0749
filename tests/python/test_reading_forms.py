"""Every way of saving one network must read as that network."""

import csv
import gzip
import io
import random

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from mirlink import read_network

ROWS = ["CID:137", "valproic acid", "caféine", "NA", "0042", "1,2-diol", '5" x']
COLS = ["hsa-mir-21", "hsa-let-7a", "MARCH1", "hsa-mir-9", "bantam"]


def similarity(size, seed):
    upper = np.triu(np.random.default_rng(seed).random((size, size)).round(3), 1)
    return upper + upper.T + np.eye(size)


A = (np.random.default_rng(0).random((7, 5)) < 0.4).astype(int)
A[0, 0] = A[-1, -1] = A[-2, 0] = 1
R, C = similarity(7, 1), similarity(5, 2)


def save(rows, path, chance):
    """Write `rows` in one of the ways in which people do."""
    if chance.random() < 0.3:
        rows = [[chance.choice(["Supplementary table 1", "Data from the lab"])], [], *rows]
    if chance.random() < 0.3:
        rows = [*rows[:3], [], *rows[3:], []]
    if chance.random() < 0.15:
        book, margin = openpyxl.Workbook(), [None] * chance.randrange(2)
        for row in rows:
            book.active.append(margin + row)
        book.save(path.with_suffix(".xlsx"))
        return path.with_suffix(".xlsx")
    separator, text = chance.choice(",;\t| "), io.StringIO()
    if separator != "," and chance.random() < 0.5:
        rows = [[str(x).replace(".", ",") if type(x) is float else x for x in row] for row in rows]
    trailing = [""] if separator != " " and chance.random() < 0.3 else []
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=chance.choice(["\n", "\r\n", "\r"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    ).writerows(row + trailing for row in rows)
    data = text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    path.write_bytes(gzip.compress(data) if chance.random() < 0.2 else data)
    return path


def labelled(values, rows, cols, chance):
    down, across = (chance.sample(range(size), size) for size in values.shape)
    corner = chance.choice([[""], ["name"], []])
    body = [[rows[at], *values[at, across].tolist()] for at in down]
    return [corner + [cols[at] for at in across], *body]


def associations(chance):
    form = chance.choice(["matrix", "labelled", "names", "indices"])
    values, rows, cols, header = A, ROWS, COLS, ["Small molecule", "miRNA"]
    if chance.random() < 0.3:
        values, rows, cols, header = A.T, COLS, ROWS, header[::-1]
    if form in ("matrix", "labelled"):
        return values.tolist() if form == "matrix" else labelled(values, rows, cols, chance)
    base, flagged = chance.randrange(2), chance.random() < 0.4
    lines = [
        ([rows[i].upper(), cols[j]] if form == "names" else [i + base, j + base])
        + [int(values[i, j])] * flagged
        for i, j in np.argwhere(values | flagged).tolist()
    ]
    lines = chance.sample(lines, len(lines)) + lines[:2]
    return [header + ["label"] * flagged] * chance.randrange(2) + lines


def similarities(values, names, chance):
    form = chance.choice(["matrix", "labelled", "names", "indices"])
    if form in ("matrix", "labelled"):
        return values.tolist() if form == "matrix" else labelled(values, names, names, chance)
    base = chance.randrange(2)
    ids = names if form == "names" else range(base, base + len(names))
    listed = chance.choice([values, np.triu(values), np.tril(values, -1)])
    lines = [[ids[i], ids[j], values.item(i, j)] for i, j in np.argwhere(listed).tolist()]
    return [["first", "second", "similarity"]] * chance.randrange(2) + lines


def name_table(names, chance):
    lines = list(map(list, enumerate(names, chance.randrange(2))))
    lines = [["No.", "Name"]] * chance.randrange(2) + chance.sample(lines, len(lines))
    return lines if chance.random() < 0.5 else [line[::-1] for line in lines]


def assert_is_the_network(network, names=True):
    assert_array_equal(network.associations, A)
    assert_array_equal(network.row_similarity, R)
    assert_array_equal(network.col_similarity, C)
    assert not names or (network.row_names, network.col_names) == (ROWS, COLS)


@pytest.mark.parametrize("seed", range(150))
def test_any_mix_of_layouts_and_formats(seed, tmp_path):
    chance = random.Random(seed)
    network = read_network(
        save(associations(chance), tmp_path / "a.txt", chance),
        save(similarities(R, ROWS, chance), tmp_path / "r.txt", chance),
        save(similarities(C, COLS, chance), tmp_path / "c.txt", chance),
        row_names=save(name_table(ROWS, chance), tmp_path / "rows.txt", chance),
        col_names=save(name_table(COLS, chance), tmp_path / "cols.txt", chance),
    )
    assert_is_the_network(network)


@pytest.mark.parametrize("pairs", [A, A.T, np.argwhere(A), np.argwhere(A) + 1.0])
def test_arrays_in_files_of_their_own(pairs, tmp_path):
    np.save(tmp_path / "a.npy", pairs)
    np.save(tmp_path / "rows.npy", ROWS)
    sparse.save_npz(tmp_path / "r.npz", sparse.csr_array(R))
    savemat(tmp_path / "c.mat", {"C": C, "names": np.array(COLS, dtype=object)})
    network = read_network(
        tmp_path / "a.npy",
        tmp_path / "r.npz",
        f"{tmp_path}/c.mat::C",
        row_names=tmp_path / "rows.npy",
        col_names=f"{tmp_path}/c.mat::names",
    )
    assert_is_the_network(network)


def test_all_matrices_in_one_file(tmp_path):
    names = {"n1": np.array(ROWS, dtype=object), "n2": np.array(COLS)}
    savemat(tmp_path / "all.mat", {"Y": sparse.csc_array(A.T), "drug": R, "S": C, **names})
    assert_is_the_network(read_network(tmp_path / "all.mat"))
    np.savez(tmp_path / "all.npz", A=A, R=R, C=C)
    assert_is_the_network(read_network(tmp_path / "all.npz"), names=False)


def test_the_whole_matrix(tmp_path):
    whole = np.block([[R, A], [A.T, C]])
    np.savetxt(tmp_path / "h.txt", whole)
    assert_is_the_network(read_network(tmp_path / "h.txt", n_rows=7), names=False)
    for n_rows in (None, 6, 12):
        with pytest.raises(ValueError, match="n_rows"):
            read_network(tmp_path / "h.txt", n_rows=n_rows)
    whole[7, 0] = 0
    np.savetxt(tmp_path / "h.txt", whole)
    with pytest.raises(ValueError, match=r"line 8, column 1 must equal .*line 1, column 8"):
        read_network(tmp_path / "h.txt", n_rows=7)
