import csv
import gzip
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mirlink.io.writing import check_output, write_table

FORMULAS = ["=SUM(1)", "+1+1", "-2+3", "@A1", " =1", "\t1", "\r1"]
PLAIN = ["MARCH1", "0042", "NA", "{=1}", "https://a.example", "<r><t>a</t></r>", 'a,"b"', "17β-E2"]


@pytest.fixture
def frame():
    return pd.DataFrame({"=kind": FORMULAS + PLAIN, "score": -0.1 / 3, "known": True})


@pytest.mark.parametrize(
    ("name", "separator"), [("a.csv", ","), ("a.TSV", "\t"), ("a.csv.gz", ",")]
)
@pytest.mark.parametrize("dtype", [str, object, "category"])
def test_text_files_defuse_formulas_and_keep_numbers(frame, tmp_path, name, separator, dtype):
    frame = frame.astype({"=kind": dtype})
    write_table(frame, tmp_path / name)
    opener = gzip.open if name.endswith(".gz") else open
    with opener(tmp_path / name, "rt", newline="", encoding="utf-8") as file:
        header, *lines = csv.reader(file, delimiter=separator)
    assert header == ["'=kind", "score", "known"]
    assert [line[0] for line in lines] == [f"'{text}" for text in FORMULAS] + PLAIN
    assert {float(line[1]) for line in lines} == {-0.1 / 3}
    assert frame["=kind"].tolist() == FORMULAS + PLAIN


def test_a_workbook_keeps_every_name_as_unchanged_text(frame, tmp_path):
    frame.loc[0, "score"] = np.nan
    write_table(frame, tmp_path / "a.xlsx")
    names, scores, known = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert {cell.data_type for cell in names} == {"s"}
    texts = [openpyxl.utils.escape.unescape(cell.value) for cell in names]
    assert texts == ["=kind", *FORMULAS, *PLAIN]
    assert [cell.value for cell in scores[1:3]] == [None, pytest.approx(-0.1 / 3)]
    assert known[1].value is True


@pytest.mark.parametrize(
    ("table", "message"),
    [({"name": ["x" * 40_000]}, "32,767 characters"), ({"n": np.zeros(2**20)}, "1,048,575 rows")],
)
def test_what_a_workbook_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, table, message):
    path = tmp_path / "a.xlsx"
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        write_table(pd.DataFrame(table), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_terminal_shows_markup_and_control_characters_as_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(pd.DataFrame({"[/b]": ["benzo[a]pyrene :smile:", "\x1b[2J"], "score": 0.123456}))
    shown = capsys.readouterr().out
    for text in ("[/b]", "benzo[a]pyrene :smile:", r"\x1b[2J", "0.1235"):
        assert text in shown


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("link.csv", "already uses"),
        ("a.pdf", "must end in"),
        ("none/a.csv", "no folder"),
        (".", "is a folder"),
        ("x" * 300 + ".csv", "too long"),
    ],
)
def test_a_bad_output_path_is_refused_beforehand(tmp_path, name, message):
    source = tmp_path / "pairs.csv"
    source.touch()
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises((ValueError, OSError), match=message):
        check_output(tmp_path / name, [source])
