from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from mirlink import Network, read_network
from mirlink.io import matrices, read_pairs, read_table

LABELLED = ",a,b\na,1,0.5\nb,0.5,1\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(text, name="a.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def identity(size):
    np.savetxt(f"eye{size}.txt", np.eye(size))
    return f"eye{size}.txt"


def pairs_of(network):
    return [
        (network.row_names[i], network.col_names[j]) for i, j in np.argwhere(network.associations)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "NA,miR-1\n0042,miR-2\nNA,miR-1\n",
        "drug_id, miRNA name\nNA, miR-1\n0042, miR-2\n",
        "miRNA,molecule\nmiR-1,NA\nmiR-2,0042\n",
        "sep=;\nExported; by hand\nSM;miRNA\nNA;miR-1\nSM;miRNA\n0042;miR-2\n",
        ",molecule,miRNA\n0,NA,miR-1\n1,0042,miR-2\n",
        '"V1" "V2"\n"1" "NA" "miR-1"\n"2" "0042" "miR-2"\n',
        "NA\t\tmiR-1\n0042\tmiR-2\n",
        'molecule,miRNA,PMID,note\nNA,miR-1,2156,"two\nlines"\n0042,miR-2,,\n',
        "NA,miR-1,TRUE\nNA,miR-2,FALSE\n0042,miR-2,TRUE\n",
        "# exported, by hand\nNA,miR-1\n0042,miR-2\n",
        "rank,molecule,miRNA\n1,NA,miR-1\n2,0042,miR-2\n",
        "# name miR-1 miR-2\nNA 1 0\n0042 0 1\n",
        "\tmiR-1\tmiR-2\nNA\t1\t0\n0042\t0\t1\n",
        "molecule,miR-1,miR-2\nNA,True,False\n0042,False,True\n",
    ],
)
def test_associations_alone(text):
    assert pairs_of(read_network(file(text))) == [("NA", "miR-1"), ("0042", "miR-2")]


def test_numbers_can_be_names():
    similarity = file("CID,3385,2244,5\n3385,1,0,0\n2244,0,1,0\n5,0,0,1\n", "r.csv")
    network = read_network(file("2244,miR-1\n5,miR-1\n"), similarity)
    assert network.row_names == ["3385", "2244", "5"]
    assert pairs_of(network) == [("2244", "miR-1"), ("5", "miR-1")]
    assert read_network(file("3385,406991\n2244,7\n"), layout="names").col_names == ["406991", "7"]


def test_a_header_of_numbers_does_not_make_a_matrix_a_list():
    network = read_network(
        file("name;3385;3392\nmiR-0;1;1\nmiR-1;0;1\n"), row_names=["3392", "3385"]
    )
    assert_array_equal(network.associations, [[1, 1], [1, 0]])


def test_a_header_in_a_comment_labels_the_matrix():
    for separator in " ,":
        header = separator.join("cab")
        np.savetxt("r.txt", np.diag([0.3, 0.1, 0.2]), delimiter=separator, header=header)
        network = read_network(file("a,x\n"), "r.txt", row_names=list("abc"))
        assert_array_equal(network.row_similarity, np.diag([0.1, 0.2, 0.3]))


def test_spellings_merge_unless_a_table_keeps_them_apart():
    pairs = file("a,miR-1\nb,mir-1\n")
    with pytest.warns(UserWarning, match="other spellings.*'mir-1'"):
        assert read_network(pairs).col_names == ["miR-1"]
    assert_array_equal(read_network(pairs, col_names=["miR-1", "mir-1"]).associations, np.eye(2))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("drug 1\ndrug 2\ndrug 3\n", ["drug 1", "drug 2", "drug 3"]),
        ("name\nAbortion, Habitual\nNA\n1,2-diol\n", ["Abortion, Habitual", "NA", "1,2-diol"]),
        ("1 valproic acid\n2 NA\n3 0042\n", ["valproic acid", "NA", "0042"]),
        ("valproic acid 2\nb\t\t0\nc  1\n", ["b", "c", "valproic acid"]),
        ("1,3385\n2,2244\n3,5\n,\n", ["3385", "2244", "5"]),
        ('"","x"\n"1","a"\n"2","a "\n"3"," b"\n', ["a", "a ", "b"]),
        ('a,\n"b, c",\nd,\n', ["a", "b, c", "d"]),
    ],
)
def test_name_tables(text, names):
    assert read_network(file("1 0 0 0\n" * 3), row_names=file(text, "n.txt")).row_names == names


def test_several_views_with_weights_and_gaps():
    listed = file("a,a,1\nb,a,0.2\n", "list.csv")
    network = read_network(
        file("a,x\nb,y\n"),
        [file(LABELLED, "r.csv"), listed, identity(2)],
        row_weights=[1, 2, 5],
        row_known=[file("1,1\n1,1\n", "all.csv"), "all.csv", identity(2)],
    )
    np.testing.assert_allclose(network.row_similarity, [[1, 0.3], [0.3, 1]])


def test_what_cannot_be_told_is_asked_for():
    square, sides = file("0 1 0 0\n" * 4), (identity(4), identity(4))
    with pytest.raises(ValueError, match=r"orientation.*transpose=True or False"):
        read_network(square, *sides)
    assert read_network(square, *sides, transpose=True).associations[1].all()
    assert read_network(square, *sides, transpose=False).associations[:, 1].all()

    with pytest.raises(ValueError, match="index_base=0 or 1"):
        read_network(file("1 2\n3 3\n"), *sides)
    assert read_network("a.csv", *sides, index_base=0).associations[1, 2]
    assert read_network("a.csv", *sides, index_base=1).associations[0, 1]

    with pytest.raises(ValueError, match="layout="):
        read_network(file("0 1\n1 1\n"))
    assert pairs_of(read_network("a.csv", layout="pairs")) == [("0", "1"), ("1", "1")]
    assert read_network("a.csv", layout="matrix").associations.sum() == 3

    with pytest.raises(ValueError, match="layout="):
        read_network(file("1,0,1\n0,2,0\n1,1,0\n0,0,1\n"), identity(4), identity(3))

    with pytest.raises(ValueError, match="header=True or False"):
        read_network(file("aspirin,bantam\ncaffeine,miR-1\n"))
    assert read_network("a.csv", header=False).shape == (2, 2)
    assert read_network("a.csv", header=True).shape == (1, 1)


@pytest.mark.parametrize(
    ("pairs", "similarity", "message"),
    [
        ("a,x\nb,y\n", "T\n\n,a,b\na,1,oops\nb,0,1\n", r"r.csv, line 4, column 3 is 'oops'"),
        ("a,x\nb,y\n", ",a,b\na,1,0\nb,1.5,1\n", r"r.csv, line 3, column 2 is 1.5"),
        ("0,0\n2,1\n", "1,NA,0\n0,1,0\n0,0,1\n", r"r.csv, line 1, column 2 is NaN"),
        ("0,0\n2,1\n", "1,0,0\n0,,0\n0,0,1\n", r"r.csv, line 2, column 2 is empty"),
        ("0,0\n2,1\n", "1 0 0 0\n0 1 0\n0 0 0 1 0\n0 0 0 1\n", r"r.csv, line 2 has 3 values"),
        ("0,0\n2,1\n", "1 0.5\n0 1 0\n0 0 1\n", r"r.csv, line 1 has 2 values"),
        ("0,0\n5,1\n", "1,0.5\n0.5,1\n", r"a.csv, line 2, column 1 is 5, out of range"),
        ("a,x\nb,y\n", "1,0.5\n0.5,1\n", "no labels: give row_names"),
        ("a,x\nbb,y\n", LABELLED, r"line 2, column 1: not found in r.csv: 'bb' \(did you mean 'b'"),
        ("a,\nb,y\n", LABELLED, "a.csv, line 1, column 2 is empty"),
        ("a,x,1\nb,y,0.7\n", LABELLED, "a.csv, line 2, column 3 is '0.7'"),
        ("a,x,1\na,x,0\n", LABELLED, "a.csv, line 2 gives 0"),
        ("a,x\n1,2-diol,y\nb,y\n", None, "a.csv, line 2 has 3 cells"),
        ('a,x\n"b,y\nc,z\n', None, "a.csv, line 2: a quotation mark"),
        ("a,x\nb,y\n", "a,b,0.5\na,b,0.6\n", "r.csv, line 1 gives 0.5"),
        ("0,0\n2,1\n", "a,b,0.5\nc,b,0.6\n", "does not give their order"),
        (",w,x,y,z\na,1,0,0,0\nb,0,2,0,0\n", None, r"a.csv, line 3, column 3 is 2"),
        (",x,y\na,1,0\n", LABELLED, "r.csv: not found in a.csv: 'b'"),
        (",w,x,y\na,1,0,0,0,0\nb,0,1,0,0,0\n", None, "line 1 has 3 labels for 5 columns"),
        (",w,x,y\na,1,0,0,0\nb,0,1,0,0\n", None, "the header of a.csv has no name"),
        ("valproic acid miR-1\na miR-2\nb miR-3\n", None, "line 1 has 3 cells"),
        ("valproic acid miR-1\nfolic acid miR-2\n", None, "line 1 has more than two words"),
        (",x,y\na,1,0\nb,2,1\nc,0,0\n", None, "line 3, column 2 is 2"),
        ("0,0\n30000,1\n", None, "limit of 20,000"),
        ("\n,,\n", None, "a.csv is empty"),
    ],
)
def test_errors_name_the_file_line_and_cell(pairs, similarity, message):
    with pytest.raises(ValueError, match=message):
        read_network(file(pairs), similarity and file(similarity, "r.csv"))


def test_a_gap_in_a_name_table_is_an_error():
    with pytest.raises(ValueError, match=r"n.csv, line 3 .*without gaps"):
        read_network(file("1 0 0 0\n" * 3), row_names=file("1,a\n2,b\n4,c\n", "n.csv"))


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.mat", "a.npy", "a.npz", "a.csv", "a.gz"])
@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\0\1" * 50, b"PK\3\4\0\1" * 50])
def test_damaged_files_are_named(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(ValueError, match=name):
        read_network(name)


def test_a_matrix_that_is_too_wide_is_refused_from_its_first_lines():
    Path("a.txt").write_bytes((b"0 " * 30_000 + b"\n") * 80 + b"\0")
    with pytest.raises(ValueError, match="30,000 nodes"):
        read_network("a.txt")


def test_long_matrices_are_read_in_bands_by_the_fast_parser(monkeypatch):
    monkeypatch.setattr(matrices, "_BAND_CHARACTERS", 2000)
    monkeypatch.delattr(matrices, "_parse_cells")
    values = np.random.default_rng(0).random((41, 41)).round(6)
    np.savetxt("r.txt", values, fmt="%10.6f")
    assert_array_equal(read_network(file("0 0\n5 1\n"), "r.txt").row_similarity, values)


def test_a_workbook_with_several_tables_needs_a_choice():
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    for name in ("old", "new"):
        sheet = book.create_sheet(name)
        sheet.append([name, "x"])
        sheet.append(["b", "y"])
        book.save(f"{name}.xlsx")
    assert read_network("old.xlsx").row_names == ["old", "b"]
    with pytest.raises(ValueError, match=r"new\.xlsx::old"):
        read_network("new.xlsx")
    assert read_network("new.xlsx::new").row_names == ["new", "b"]


def test_a_saved_network_is_a_source_and_takes_no_options():
    Network(np.eye(2), row_names=["a", "b"]).save("net.npz")
    assert read_network("net.npz").row_names == ["a", "b"]
    with pytest.raises(ValueError, match="takes no row_similarity"):
        read_network("net.npz", identity(2))


def test_read_pairs():
    network = Network(np.eye(2, 3), row_names=["=SUM(1)", "b"], col_names=["x", "y", "z"])
    expected = [("b", "z"), ("=SUM(1)", "x")]
    for text in (
        "B,Z\n'=SUM(1),x\nb,z\n",
        "z,b\nx,=SUM(1)\n",
        "1 2\n0 0\n",
        "2 3\n1 1\n",
        "b,z,1\nb,y,0\n=SUM(1),x,1\n",
        "rank,molecule,miRNA,score\n1,b,z,0.5\n2,'=SUM(1),x,0\n",
    ):
        assert read_pairs(file(text), network) == expected
    assert read_pairs(file("b,y,0\n"), network, keep_zeros=True) == [("b", "y")]
    with pytest.raises(ValueError, match=r"line 1, column 1: not found.*'nothing'"):
        read_pairs(file("nothing,nowhere\nb,z\n"), network)


def test_read_table_gives_text_and_line_numbers():
    table = read_table(file('Title\n\nCID;SMILES;note\n0042; CCO ;\nNA;"C;C";x\n'))
    assert table.to_dict("index") == {
        4: {"CID": "0042", "SMILES": "CCO", "note": ""},
        5: {"CID": "NA", "SMILES": "C;C", "note": "x"},
    }
    assert read_table(file("a,b\nc,d\n"), header=False).shape == (2, 2)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "β-estradiol"),
        ("utf-16", "β-estradiol"),
        ("cp1252", "5-Aza-2’…"),
        ("ascii", "dmso"),
    ],
)
def test_a_name_survives_each_encoding_and_line_end(tmp_path, encoding, name, end):
    path = tmp_path / "pairs.csv"
    path.write_bytes(end.join(["molecule,miRNA", f"{name},miR-21", "urea,miR-7"]).encode(encoding))
    assert read_network(path).row_names == [name, "urea"]
