import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.metrics import average_precision_score, roc_auc_score

import mirlink
from evaluation_cases import Fixed, Spy, Votes, labelled_scores, plain_scores, small_network
from mirlink.evaluation import loci_groups, split

NETWORK = small_network()
KNOWN = NETWORK.associations
ROWS, COLS = np.nonzero(KNOWN)
PROTOCOLS = ["kfold", "loo", "new-rows", "new-cols"]


def validate(model, network=NETWORK, **options):
    return mirlink.cross_validate(model, network, n_jobs=1, **options)


def held_out(**options):
    """What each fit was not shown, as the model itself saw it."""
    Spy.seen.clear()
    report = validate(Spy(), **options)
    return report, [network.associations != KNOWN for network in Spy.seen]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_fold_equals_a_plain_fit_scored_by_scikit_learn(protocol):
    report, folds = held_out(protocol=protocol, n_splits=3)
    assert (np.sum(folds, axis=0) == KNOWN).all()
    for held, row in zip(folds, report.folds.itertuples(), strict=True):
        candidates = KNOWN == 0
        if protocol.startswith("new"):
            new = held.any(axis=int(protocol == "new-rows"), keepdims=True)
            assert (held == KNOWN * new).all()
            candidates &= new
        scores = plain_scores(Votes(), NETWORK, KNOWN - held)
        data = labelled_scores(scores[held], scores[candidates])
        assert (row.held_out, row.candidates) == (held.sum(), candidates.sum())
        assert row.auc == pytest.approx(roc_auc_score(*data))
        assert row.average_precision == pytest.approx(average_precision_score(*data))
    assert type(report.metrics["auc"]) is float
    assert report.metrics["auc"] == pytest.approx(report.folds["auc"].mean())


@pytest.mark.parametrize("model", ["tspn:rounds=1", "amcsmma:rounds=1", "degree"])
@pytest.mark.parametrize("has_similarities", [True, False])
def test_gip_and_all_else_come_from_the_training_pairs(model, has_similarities):
    network = NETWORK if has_similarities else mirlink.Network(KNOWN)
    report = validate(mirlink.models.parse_model(model).fit(network), network, n_splits=2)
    for fold, auc in zip(split(network, n_splits=2), report.folds["auc"], strict=True):
        training = KNOWN.copy()
        training.flat[fold.held] = 0
        scores = plain_scores(mirlink.models.parse_model(model), network, training)
        data = labelled_scores(scores.flat[fold.held], scores[KNOWN == 0])
        assert auc == pytest.approx(roc_auc_score(*data), abs=1e-12)


def test_leave_one_out_gives_three_figures_and_leaves_out_a_row_without_candidates():
    known = KNOWN.copy()
    known[0] = 1
    scores = np.random.default_rng(0).integers(0, 5, known.shape)
    report = validate(Fixed(scores), NETWORK.with_associations(known), protocol="loo")

    def share_below(score, others):
        return np.mean((others < score) + (others == score) / 2)

    pairs = np.argwhere(known)
    by_row = [share_below(scores[i, j], scores[i, known[i] == 0]) for i, j in pairs if i]
    by_col = [share_below(scores[i, j], scores[known[:, j] == 0, j]) for i, j in pairs]
    assert report.metrics["auc_row_fixed"] == pytest.approx(np.mean(by_row))
    assert report.metrics["auc_col_fixed"] == pytest.approx(np.mean(by_col))
    assert report.notes == ["auc_row_fixed leaves out 18 pairs whose molecule has no candidates"]
    assert json.loads(report.to_json())["folds"][0]["auc_row_fixed"] is None


def test_a_model_that_remembers_its_last_fit_starts_afresh_and_is_not_changed():
    class Warm:
        def __init__(self):
            self.total_ = 0

        def fit(self, network):
            self.scores_ = self.total_ = self.total_ + network.associations

    model = Warm()
    model.fit(NETWORK)
    assert validate(model).metrics["auc"] == 0.5
    assert (model.scores_ == KNOWN).all()


def test_scikit_learn_estimators_are_rebuilt_with_their_inner_models():
    class Wrapper(BaseEstimator):
        def __init__(self, inner=None):
            self.inner = inner

        def fit(self, network):
            assert not hasattr(self.inner, "scores_")
            self.scores_ = self.inner.fit(network).scores_

    report = validate(Wrapper(mirlink.Degree().fit(NETWORK)))
    assert report.metrics == validate(mirlink.Degree()).metrics


def test_repeats_and_seeds():
    report = validate(Votes(), repeats=3, seed=4)
    means = report.folds.groupby("repeat")["auc"].mean()
    assert means.nunique() == 3
    assert report.sd["auc"] == pytest.approx(np.std(means.to_numpy(), ddof=1))
    assert np.ptp(report.folds["held_out"]) <= 1
    assert validate(Votes(), seed=4).metrics["auc"] == pytest.approx(means[1])
    assert validate(Votes(), seed=5).metrics["auc"] != pytest.approx(means[1])
    drawn = validate(Votes(), seed=None)
    assert validate(Votes(), seed=drawn.seed).metrics == drawn.metrics


FAMILY = np.arange(18) // 3
PAIR_NAMES = [(NETWORK.row_names[i], NETWORK.col_names[j]) for i, j in np.argwhere(KNOWN)]


@pytest.mark.parametrize(
    ("protocol", "groups", "labels"),
    [
        ("kfold", "loci", ROWS * 6 + FAMILY[COLS]),
        ("loo", "loci", ROWS * 6 + FAMILY[COLS]),
        ("new-cols", "loci", FAMILY[COLS]),
        ("new-rows", "loci", ROWS),
        ("kfold", [f"study {n % 7}" for n in range(ROWS.size)], np.arange(ROWS.size) % 7),
        ("kfold", FAMILY, FAMILY[COLS]),
        ("kfold", np.tile(FAMILY, (12, 1)), FAMILY[COLS]),
        ("kfold", pd.Series(FAMILY, NETWORK.col_names)[::-1], FAMILY[COLS]),
        ("kfold", dict(zip(PAIR_NAMES, COLS % 4, strict=True)), COLS % 4),
        ("new-rows", {"drug 1": "a", "DRUG 2": "a"}, np.where(ROWS == 2, 1, ROWS)),
        ("new-rows", np.arange(12) // 2, ROWS // 2),
    ],
)
def test_groups_stay_together(protocol, groups, labels):
    _, folds = held_out(protocol=protocol, groups=groups, n_splits=3)
    fold_of = np.argmax(folds, axis=0)[ROWS, COLS]
    assert pd.Series(fold_of).groupby(labels).nunique().max() == 1
    assert len(folds) == (len(set(labels)) if protocol == "loo" else 3)


@pytest.mark.parametrize("as_rows", [False, True])
def test_loci_are_found_on_either_side(as_rows):
    names = ["hsa-mir-1-1", "hsa-miR-1-2", "hsa-mir-21", "hsa-mir-22", "hsa-let-7a-1"]
    names += ["hsa-let-7a-3", "hsa-let-7b", "mir-9-1-5p", "mir-9-5p", "mir-9-3p", "U6-1", "U6-2"]
    shape, side = ((12, 1), "row_names") if as_rows else ((1, 12), "col_names")
    labels = loci_groups(mirlink.Network(np.ones(shape), **{side: names}))
    assert labels.tolist() == [0, 0, 1, 2, 3, 3, 4, 5, 5, 6, 7, 8]


def test_compare_uses_the_same_folds_and_a_paired_test():
    result = mirlink.compare([Votes(), Votes(0.9), Votes()], NETWORK, "loo", n_jobs=1)
    assert list(result.reports) == ["Votes", "Votes #2", "Votes #3"]
    assert result[1].metrics == validate(Votes(0.9), protocol="loo").metrics
    p_values = result.tests.query("metric == 'auc'")["p_value"].tolist()
    expected = stats.ttest_rel(result[0].folds["auc"], result[1].folds["auc"]).pvalue
    assert p_values == pytest.approx([expected, 1, expected])


def test_a_saved_report_says_what_made_it(tmp_path):
    report = validate(Votes(0.25), seed=3, repeats=2, k=5)
    report.save(tmp_path / "report.json")
    report.save(tmp_path / "report.csv")
    stored = json.loads((tmp_path / "report.json").read_text())
    assert (stored["format_version"], stored["version"]) == (1, mirlink.__version__)
    assert stored["settings"]["model"]["parameters"] == {"mix": 0.25, "digits": 1}
    assert (stored["metrics"], len(stored["folds"])) == (report.metrics, 10)
    row = pd.read_csv(tmp_path / "report.csv").iloc[0]
    assert row["recall_at_5"] == pytest.approx(report.metrics["recall_at_5"])
    assert (row["seed"], row["candidates"]) == (3, (KNOWN == 0).sum())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"protocol": "bootstrap"}, "unknown protocol"),
        ({"n_splits": 1}, "n_splits must be"),
        ({"repeats": 0}, "repeats must be"),
        ({"seed": -1}, "seed must be"),
        ({"k": [0]}, "k must be"),
        ({"n_splits": 500}, "too few known pairs for 500 folds"),
        ({"protocol": "new-rows", "n_splits": 13}, "too few rows"),
        ({"protocol": "new-rows", "groups": FAMILY}, "too few groups"),
        ({"groups": [1, 2]}, "a label for each known pair"),
        ({"groups": {"aspirin": 1}}, "must name rows or columns"),
        ({"groups": [None] * 18}, "missing label"),
        ({"network": mirlink.Network(KNOWN), "groups": "loci"}, "needs miRNA names"),
        ({"network": mirlink.Network(np.ones((3, 3)))}, "no candidates"),
        ({"network": mirlink.Network(np.zeros((3, 3)))}, "too few known pairs"),
        (
            {"network": mirlink.Network(np.tri(5)), "protocol": "new-rows", "model": "degree"},
            "has no candidates",
        ),
        ({"model": Fixed(KNOWN.T)}, r"shape \(18, 12\)"),
        ({"model": Fixed(np.where(KNOWN, np.nan, 0))}, "NaN"),
        ({"model": Fixed(None)}, "did not set scores_"),
        ({"model": Votes}, "not its class"),
        ({"model": object()}, "has no fit"),
        ({"network": KNOWN}, "expected a mirlink.Network"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        validate(**{"model": Votes()} | arguments)


def test_a_fitted_model_that_cannot_be_reset_is_refused():
    class Opaque:
        def __init__(self, weight):
            self.factor = weight

        def fit(self, network):
            self.scores_ = self.factor * network.associations + getattr(self, "scores_", 0)

    model = Opaque(1)
    assert validate(model).metrics["auc"] == 0.5
    model.fit(NETWORK)
    with pytest.raises(ValueError, match="already fitted"):
        validate(model)
