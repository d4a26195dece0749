import io
import os
import subprocess
import sys
from dataclasses import fields
from inspect import signature
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mirlink
from mirlink import building, datasets
from mirlink.cli import main
from mirlink.cli.build import Ingredients
from mirlink.cli.options import Source

DEGREE = ("--model", "degree")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pairs.csv").write_text(
        "molecule,miRNA\n[red]a[/b],miR-1\n[red]a[/b],miR-2\n=1+1,miR-2\nMARCH1,miR-3\n"
    )

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


def read(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def test_predict_prints_the_models_table_and_nothing_else(run):
    result = run("predict", "example", "--model", "amcsmma:rounds=1", "--top", "5")
    expected = mirlink.AMCSMMA(rounds=1).fit(datasets.load("example")).top(5)
    assert result.status == 0
    pd.testing.assert_frame_equal(read(result.out), expected, check_dtype=False)
    assert "\x1b" not in result.err


def test_the_default_model_is_the_stack(run):
    result = run("predict", "example")
    assert "Stack()" in result.err
    assert len(read(result.out)) == 20


def test_one_row_or_column_is_ranked(run):
    by_row = read(run("predict", "pairs.csv", *DEGREE, "--row", "march1 ").out)
    assert by_row["miRNA"].tolist() == ["miR-2", "miR-1"]
    by_col = read(run("predict", "pairs.csv", *DEGREE, "--col", "MIR-3", "--all").out)
    assert by_col["molecule"].tolist() == ["[red]a[/b]", "'=1+1"]


def test_a_written_table_can_be_scored_again_as_pairs(run):
    assert run("predict", "pairs.csv", *DEGREE, "-o", "top.csv").out == ""
    again = read(run("predict", "pairs.csv", *DEGREE, "--pairs", "top.csv").out)
    pd.testing.assert_frame_equal(again.drop(columns="known"), pd.read_csv("top.csv"))


def test_pairs_may_be_indices_from_a_stated_base(run):
    Path("asked.txt").write_text("3 5\n2 4\n")
    result = run("predict", "example", *DEGREE, "--pairs", "asked.txt", "--index-base", "1")
    names = datasets.load("example").row_names
    assert read(result.out)["molecule"].tolist() == [names[2], names[1]]


def test_the_whole_matrix_is_written_on_request(run):
    expected = mirlink.Degree().fit(mirlink.read_network("pairs.csv")).scores_
    run("predict", "pairs.csv", *DEGREE, "--matrix", "all.npy")
    run("predict", "pairs.csv", *DEGREE, "--matrix", "all.xlsx")
    sheet = pd.read_excel("all.xlsx", index_col=0, engine="calamine")
    assert sheet.index.tolist() == ["[red]a[/b]", "=1+1", "MARCH1"]
    np.testing.assert_allclose(sheet, expected)
    np.testing.assert_array_equal(np.load("all.npy"), expected)


def test_reading_options_reach_the_reader():
    taken = set(signature(mirlink.read_network).parameters) - {"associations", "name"}
    assert {field.name for field in fields(Source)} - {"source"} == taken
    assert {field.name for field in fields(Ingredients)} == set(
        signature(building.build).parameters
    )


def test_similarities_and_weights_are_given_on_the_command_line(run):
    Path("known.txt").write_text("1 0 0\n0 0 1\n")
    Path("one.txt").write_text("1 0.2\n0.2 1\n")
    Path("two.txt").write_text("1 0.6\n0.6 1\n")
    views = ("--row-similarity", "one.txt", "--row-similarity", "two.txt", "--row-weights", "3,1")
    result = run("predict", "known.txt", *DEGREE, *views, "--row-kind", "drug", "--evidence")
    assert read(result.out)["drug evidence"][0].endswith("(0.30)")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["exampel"], "did you mean 'example'"),
        (["example", "--row-names", "pairs.csv"], "not the dataset"),
        (["pairs.csv", "--row", "[red]a[/c]"], "did you mean '[red]a[/b]'"),
        (["pairs.csv", "--row-similarity", "none.txt"], "none.txt: No such file"),
        (["pairs.csv", "--row-weights", "a"], "takes numbers"),
        (["pairs.csv", "--pairs", "pairs.csv", "--top", "3"], "--top and --pairs"),
        (["pairs.csv", "--top", "-1"], "--top"),
        (["pairs.csv", "--tpo", "1"], "--tpo"),
        (["pairs.csv", "--model", "degree:k=1"], "no setting 'k'"),
        (["pairs.csv", "-o", "./pairs.csv"], "already uses"),
        (["pairs.csv", "-o", "a.csv", "--matrix", "a.csv"], "already uses"),
        (["book.xlsx::pairs", "-o", "book.xlsx"], "already uses"),
        (["pairs.csv", "-o", "none/a.csv"], "no folder"),
        (["pairs.csv", "--new-molecule", "CCO"], "not built from structures"),
        (["pairs.csv", "--new-name", "x"], "goes with"),
        ([], "SOURCE"),
    ],
)
def test_a_bad_request_gets_one_line_before_any_fit(run, monkeypatch, arguments, message):
    monkeypatch.setattr(mirlink.Degree, "fit", lambda *_, **__: pytest.fail("fitted"))
    result = run("predict", *DEGREE, *arguments)
    assert (result.status != 0, result.out) == (True, "")
    (line,) = result.err.splitlines()
    assert line.startswith("error: ")
    assert message in line


def test_a_warning_takes_one_line(run):
    result = run("predict", "example", "--model", "bnnr:max_iter=2")
    assert result.status == 0
    assert [line[:9] for line in result.err.splitlines()[1:]] == ["warning: "]


def test_ctrl_c_ends_quietly_and_keeps_the_old_output(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(mirlink.Degree, "_score", interrupt)
    Path("top.csv").write_text("old")
    result = run("predict", "example", *DEGREE, "-o", "top.csv")
    assert (result.status, result.err.splitlines()[-1]) == (130, "interrupted")
    assert Path("top.csv").read_text() == "old"


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    result = run("predict", "example", "--model", "amcsmma:rounds=2")
    assert "Round 2 of 2" in result.err
    assert len(read(result.out)) == 20


def test_a_closed_pipe_is_no_error_message():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "mirlink", "predict", "example", *DEGREE]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["Network"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["predict", "example", "-m", "amcsmma"], {"sklearn", "scipy", "matplotlib", "joblib"}),
    ],
)
def test_heavy_libraries_stay_unloaded(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "mirlink", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not unwanted & loaded


def test_a_network_is_built_and_a_newcomer_ranked(run):
    Path("own.csv").write_text(
        "drug,SMILES,miRNA,sequence\n"
        "Hexanol,CCCCCCO,miR-1,UAGCUUAUCAGACUGAUGUUGA\n"
        "Phenol,c1ccccc1O,miR-2,UGAGGUAGUAGGUUGUAUAGUU\n"
        "Extract,,miR-2,\n"
    )
    result = run("build", "own.csv", "-o", "own.npz", "--report", "report.csv")
    assert read(result.out).to_numpy().tolist() == [["kept", 2], ["molecule has no SMILES", 1]]
    assert pd.read_csv("report.csv")["line"].tolist() == [2, 3, 4]
    ranking = ("predict", "own.npz", "--model", "krr", "--top", "1")
    best = read(run(*ranking, "--new-molecule", "Cc1ccccc1O", "--new-name", "Cresol").out)
    assert best.iloc[0, :2].tolist() == ["Cresol", "miR-2"]
    best = read(run(*ranking, "--new-mirna", "tagcttatcagactgatgttgg").out)
    assert best.iloc[0, :2].tolist() == ["Hexanol", "new miRNA"]
    assert "not valid SMILES" in run(*ranking, "--new-molecule", "C1C").err


def test_datasets_are_listed_and_saved(run):
    assert tuple(read(run("datasets").out)["name"]) == datasets.NAMES
    run("datasets", "example", "-o", "example.npz")
    assert mirlink.Network.load("example.npz").shape == datasets.load("example").shape


def test_copying_the_raw_files_overwrites_nothing(run, data_dir):
    Path("mature.fa").write_text("mine")
    assert "differs" in run("datasets", "sm2mir", "-o", ".").err
    assert Path("mature.fa").read_text() == "mine"


def test_version(run):
    assert run("--version").out == f"mirlink {mirlink.__version__}\n"
