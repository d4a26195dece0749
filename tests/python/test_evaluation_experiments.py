import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import mirlink
from evaluation_cases import Fixed, Spy, Votes, labelled_scores, plain_scores, small_network
from mirlink import evaluation
from mirlink.evaluation.plots import plot_convergence

NETWORK = small_network()
KNOWN = NETWORK.associations
LATER = np.argwhere(KNOWN == 0)[::20]


def named(pairs):
    return [(NETWORK.row_names[row], NETWORK.col_names[col]) for row, col in pairs]


def test_independent_test_ranks_later_pairs_against_the_rest():
    scores, rest = plain_scores(Votes(), NETWORK, KNOWN), KNOWN == 0
    rest[*LATER.T] = False
    data = labelled_scores(scores[*LATER.T], scores[rest])
    with pytest.warns(UserWarning, match="left out 2 test pairs"):
        report = mirlink.independent_test(
            Votes(), NETWORK, named([*LATER, *LATER[:3], *np.argwhere(KNOWN)[:2]])
        )
    assert report.metrics["auc"] == pytest.approx(roc_auc_score(*data))
    assert report.metrics["average_precision"] == pytest.approx(average_precision_score(*data))
    assert report.n_candidates == rest.sum()
    assert "average_precision_1_to_50" not in report.metrics
    assert any("no figures at 1:50" in note for note in report.notes)


def test_sampled_figures_have_the_stated_ratio():
    report = mirlink.independent_test(Fixed(0 * KNOWN), NETWORK, named(LATER), ratios=(1, 9))
    assert report.metrics["average_precision_1_to_9"] == pytest.approx(0.1)
    assert report.metrics["average_precision_1_to_1"] == pytest.approx(0.5)
    assert report.metrics["f1_at_best_f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("pairs", [[], np.argwhere(KNOWN), np.argwhere(KNOWN == 0)])
def test_independent_test_needs_new_pairs_and_candidates(pairs):
    with pytest.raises(ValueError, match=r"nothing to test|no candidates"):
        mirlink.independent_test(Votes(), NETWORK, named(pairs))


def test_tuning_chooses_on_fixed_folds_and_reports_nested_ones():
    mixes = [0.0, 0.5, 1.0]
    result = mirlink.tune(Votes(), {"mix": mixes}, NETWORK, n_splits=3, n_jobs=1)
    plain = [mirlink.cross_validate(Votes(mix), NETWORK, n_splits=3, n_jobs=1) for mix in mixes]
    areas = [report.metrics["auc"] for report in plain]
    assert result.table["auc"].tolist() == areas
    assert result.best_params == {"mix": mixes[np.argmax(areas)]} == {"mix": result.best_model.mix}
    for number, fold in enumerate(evaluation.split(NETWORK, n_splits=3)):
        inner = mirlink.compare(map(Votes, mixes), fold.training(NETWORK), n_splits=3, n_jobs=1)
        winner = plain[inner.table["auc"].argmax()]
        assert result.report.folds["auc"][number] == winner.folds["auc"][number]


def test_tuning_on_noise_reports_chance():
    class Noise:
        def __init__(self, seed=0):
            self.seed = seed

        def fit(self, network):
            # Each setting is a new throw of the dice for each training set.
            pairs = np.flatnonzero(network.associations)
            self.scores_ = np.random.default_rng([self.seed, *pairs]).random(network.shape)

    options = {"n_splits": 4, "inner_splits": 2, "n_jobs": 1}
    result = mirlink.tune(Noise(), {"seed": range(60)}, NETWORK, **options)
    assert result.metrics["auc"] < result.table["auc"].max() - 0.03


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"depth": [1]}, {}, "no parameter 'depth'"),
        ({"mix": []}, {}, "a value for each"),
        ({}, {}, "at least one parameter"),
        ({"mix": [1]}, {"metric": "luck"}, "cannot tune on"),
        ({"mix": [1]}, {"inner_splits": 99}, "too little to tune on"),
    ],
)
def test_bad_tuning_is_named(grid, options, message):
    with pytest.raises(ValueError, match=message):
        mirlink.tune(Votes(), grid, NETWORK, **options)


def test_case_study_marks_later_pairs_with_their_references():
    scores = np.arange(KNOWN.size).reshape(KNOWN.shape)
    best = named(np.argwhere(KNOWN == 0)[::-1][:3])
    later = pd.DataFrame([(*best[1], 11), (*best[1], 12)], columns=["molecule", "miRNA", "pmid"])
    table = evaluation.case_study(Fixed(scores), NETWORK, later, top=3)
    assert list(zip(table["molecule"], table["miRNA"], strict=True)) == best
    assert table["confirmed"].tolist() == [False, True, False]
    assert table["pmid"].tolist() == ["", "11;12", ""]


def test_case_study_of_a_new_molecule_hides_all_its_pairs():
    Spy.seen.clear()
    row = KNOWN.sum(axis=1).argmax()
    table = evaluation.case_study(Spy(), NETWORK, row=NETWORK.row_names[row])
    assert (Spy.seen[0].associations == KNOWN * (np.arange(12) != row)[:, None]).all()
    assert len(table) == 18
    removed = table.query("evidence == 'removed pair'")["miRNA"]
    assert set(removed) == set(np.array(NETWORK.col_names)[KNOWN[row] == 1])


def test_sparsity_keeps_a_share_of_the_pairs(tmp_path):
    table = evaluation.sparsity(Votes(), NETWORK, [0.5, 1], draws=2, n_jobs=1, checkpoint=tmp_path)
    assert table["pairs"].tolist() == [round(KNOWN.sum() / 2)] * 2 + [KNOWN.sum()] * 2
    assert table["auc"][0] != table["auc"][1]
    assert table["auc"][2] == mirlink.cross_validate(Votes(), NETWORK, n_jobs=1).metrics["auc"]
    assert (evaluation.thin(NETWORK, 0.3).associations <= KNOWN).all()


def test_gip_ablation():
    result = evaluation.gip_ablation(mirlink.TSPN(rounds=1), NETWORK, n_splits=2, n_jobs=1)
    plain = mirlink.cross_validate(mirlink.TSPN(rounds=1, gip=False), NETWORK, n_splits=2)
    assert result["without GIP"].metrics == plain.metrics != result["with GIP"].metrics


@pytest.mark.parametrize("protocol", ["kfold", "loo"])
def test_the_curves_enclose_the_reported_areas(protocol):
    result = mirlink.compare({"$a": Votes(digits=0), "b": Votes()}, NETWORK, protocol, n_jobs=1)
    roc, recall = result.plot().axes
    area = np.trapezoid(roc.lines[1].get_ydata(), roc.lines[1].get_xdata())
    assert area == pytest.approx(result[0].metrics["auc"], abs=0.003)
    if protocol == "kfold":
        expected = result[0].metrics["average_precision"]
        assert recall.lines[0].get_ydata().mean() == pytest.approx(expected, abs=0.003)


def test_the_heat_map_puts_each_setting_in_its_cell():
    grid = {"mix": [0, 0.5, 1], "digits": [0, 2]}
    result = evaluation.sweep(Votes(), grid, NETWORK, n_jobs=1)
    axes = result.plot().axes[0]
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("mix", "digits")
    expected = result.table.pivot(index="mix", columns="digits", values="auc")
    assert (axes.images[0].get_array() == expected.to_numpy()).all()


def test_the_convergence_plot_has_every_step():
    model = mirlink.AMCSMMA(rounds=2).fit(NETWORK)
    (line,) = plot_convergence([model, mirlink.Degree().fit(NETWORK)]).axes[0].lines
    assert len(line.get_ydata()) == sum(model.iterations_)
    with pytest.raises(ValueError, match="no convergence to plot"):
        plot_convergence(mirlink.Degree().fit(NETWORK))
