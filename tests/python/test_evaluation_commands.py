import json

import numpy as np
import pandas as pd
import pytest

import mirlink
from evaluation_cases import small_network
from mirlink.cli import main
from mirlink.evaluation.reproduction import Reproduction, paper_model

NETWORK = small_network()
UNKNOWN = np.argwhere(NETWORK.associations == 0)
LATER = [(NETWORK.row_names[row], NETWORK.col_names[col]) for row, col in UNKNOWN[::20]]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    NETWORK.save("net.npz")

    def run(line, status=0):
        with pytest.raises(SystemExit) as exit:
            main(line.split())
        captured = capsys.readouterr()
        assert exit.value.code == status, captured.err
        return captured

    return run


def test_evaluate_shows_the_degree_baseline_beside_the_models(run):
    printed = run("evaluate net.npz --model krr --protocol new-cols --splits 3 --seed 2").out
    for model in ("krr", "degree"):
        report = mirlink.cross_validate(model, NETWORK, "new-cols", 3, seed=2)
        assert model in printed
        assert report.formatted("auc") in printed
    assert "p_value" in printed


def test_evaluate_writes_every_kind_of_file(run, tmp_path):
    files = "-o a.json -o a.csv --folds-output f.tsv --plot p.png --convergence-plot c.svg"
    assert run(f"evaluate net.npz -m bnnr -m degree --checkpoint run {files}").out == ""
    stored, table = json.loads((tmp_path / "a.json").read_text()), pd.read_csv("a.csv")
    assert table["model"].tolist() == ["bnnr", "degree"]
    assert table["auc"][0] == pytest.approx(stored["reports"][0]["metrics"]["auc"])
    assert len(pd.read_csv("f.tsv", sep="\t")) == 10
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "c.svg").read_text()


@pytest.mark.parametrize(
    ("header", "line"),
    [("", "{};{}\n"), ("family,miRNA\n", "f{1},{0}\n"), ("miRNA\tGroup\tnote\n", "{}\t{}\tx\n")],
)
def test_groups_from_a_file(run, tmp_path, header, line):
    lines = [line.format(name, number // 3) for number, name in enumerate(NETWORK.col_names)]
    (tmp_path / "groups.csv").write_text(header + "".join(lines))
    command = "evaluate net.npz -m degree --protocol new-cols --splits 3 --groups"
    from_file, from_loci = (run(f"{command} {groups}").out for groups in ("groups.csv", "loci"))
    assert from_file == from_loci.replace("loci", "custom")


@pytest.mark.parametrize("repeated", [0, 2])
def test_later_pairs_from_a_file(run, repeated):
    later = pd.DataFrame(LATER, columns=["molecule", "miRNA"]).assign(PMID=range(len(LATER)))
    later["PMID"] += 26198104
    pd.concat([later, later[:repeated]]).to_csv("later.csv", index=False)
    expected = mirlink.independent_test("krr", NETWORK, LATER).formatted("auc")
    assert expected in run("evaluate net.npz -m krr --pairs later.csv").out
    run("evaluate net.npz -m degree --protocol case-study --pairs later.csv --top 999 -o case.csv")
    confirmed = pd.read_csv("case.csv").query("confirmed").sort_values("pmid")
    assert confirmed[["molecule", "miRNA", "pmid"]].to_numpy().tolist() == later.to_numpy().tolist()


def test_tune(run, tmp_path):
    printed = run("tune net.npz -m bnnr -g alpha=0.1,2 --splits 2 -o t.json --plot t.png").err
    expected = mirlink.tune(mirlink.BNNR(), {"alpha": [0.1, 2]}, NETWORK, n_splits=2)
    stored = json.loads((tmp_path / "t.json").read_text())
    assert stored["best_params"] == expected.best_params
    assert stored["report"]["metrics"] == expected.metrics
    assert "degree baseline" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate net.npz --protocol jackknife", "unknown protocol"),
        ("evaluate net.npz -m degree --protocol independent", "needs --pairs"),
        ("evaluate net.npz --row drug", "--row goes with --protocol case-study"),
        ("evaluate net.npz --plot curves.doc", "must end in"),
        ("evaluate net.npz --checkpoint net.npz", "already uses"),
        ("evaluate net.npz --checkpoint a.json -o a.json", "already uses"),
        ("evaluate net.npz -o missing/a.csv", "no folder"),
        ("evaluate net.npz -m degree --keep 0", "share of pairs"),
        ("evaluate net.npz -m degree --jobs 0", "n_jobs must be"),
        ("tune net.npz --grid rank", "NAME=VALUE"),
        ("reproduce --dataset gpcr", "the papers use"),
        ("reproduce -e fig9", "no experiment"),
        ("reproduce --dataset 2 -e cases", "belong to smmirna-1"),
    ],
)
def test_mistakes_take_one_line(run, line, message):
    (said,) = run(line, status=1).err.splitlines()
    assert message in said


def test_paper_settings_yield_to_typed_ones():
    expected = mirlink.TSPN(alpha=2, beta=10, p=0.9, rounds=1, gip=False)
    assert paper_model("tspn-leaking:P=0.9", "smmirna-2").get_params() == expected.get_params()
    assert paper_model("amcsmma", "smmirna-1").get_params() == mirlink.AMCSMMA().get_params()


def test_reproduce_labels_the_leak_and_comes_near_the_published_figures(run, data_dir):
    models = "-m amcsmma -m tspn-leaking -m tspn"
    printed = run(f"reproduce -e kfold --repeats 1 {models} -o t.csv --checkpoint fits").err
    table = pd.read_csv("t.csv").query("metric == 'auc'").set_index("model")
    assert table["published"].dropna().to_dict() == {"amcsmma": 0.8768, "tspn-leaking": 0.8834}
    assert table["difference"].abs().max() < 3 * 0.0039  # one repeat, and the published SD
    assert table["measured"]["tspn"] < table["measured"]["tspn-leaking"] - 0.01
    assert "That leaks" in printed


def test_degree_on_the_papers_other_experiments(data_dir):
    result = Reproduction(models=["degree"], repeats=1).run(["independent", "cases", "sparsity"])
    measured = result.table.set_index(["experiment", "metric"])["measured"]
    assert measured["independent", "auc"] == pytest.approx(0.9973, abs=1e-4)
    assert measured["independent", "average_precision"] == pytest.approx(0.153, abs=1e-3)
    assert 0.5 < measured["loo, 50% of pairs", "auc"] < 0.9
    best = result.details["all pairs: degree"]
    assert best["confirmed"].sum() == measured["case: all pairs", "confirmed_in_top_100"] > 0
    assert ((best["pmid"] != "") == best["confirmed"]).all()
    assert json.loads(result.to_json())["table"][0]["published"] is None
