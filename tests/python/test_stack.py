"""What Stack promises beyond the contract of every model."""

from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from mirlink import Degree, Network, Stack, cross_validate, datasets
from mirlink.models import parse_model
from mirlink.models.base import Model
from mirlink.models.stack import cold_start, scoring
from mirlink.models.stack.examples import hide_parts
from mirlink.models.stack.newcomers import Newcomers
from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import ridge_among, strongest


@pytest.fixture(scope="module")
def network():
    return datasets.generate(40, 60, pairs=300)


@pytest.fixture(scope="module")
def scores(network):
    return Stack().fit(network).scores_


def auc(model, network, **options):
    return cross_validate(model, network, n_jobs=1, **options).metrics["auc"]


def families(size, count):
    """Which nodes are of one family, and a similarity that says so."""
    family = np.arange(size) % count
    return family, np.where(family[:, None] == family, 0.8, 0.1) + 0.2 * np.eye(size)


def sides(network):
    similarities = network.row_similarity, network.col_similarity
    return [Side(each, [each, each * each], len(each)) for each in similarities]


def test_known_pairs_score_one_and_the_others_less(network, scores):
    known = network.associations == 1
    assert (scores[known] == 1).all()
    assert ((scores[~known] > 0) & (scores[~known] < 1)).all()


def test_unknown_scores_add_up_to_about_a_ninth_of_the_known_pairs(network, scores):
    assert scores[network.associations == 0].sum() == pytest.approx(300 / 9, rel=0.4)


def test_the_seed_decides_the_result(network, scores):
    assert_array_equal(Stack(seed=0).fit(network).scores_, scores)
    assert not np.array_equal(Stack(seed=1).fit(network).scores_, scores)


def test_pairs_placed_at_random_score_at_chance():
    network = datasets.generate(60, 90, pairs=800)
    placed = np.random.default_rng(0).permutation(network.associations.ravel())
    # With 800 pairs the standard error of a chance AUC is 0.011.
    found = auc(Stack(), network.with_associations(placed.reshape(network.shape)))
    assert found == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("protocol", ["kfold", "new-rows", "new-cols"])
def test_it_beats_degree(network, protocol):
    options = {"protocol": protocol, "n_splits": 3}
    assert auc(Stack(), network, **options) > auc(Degree(), network, **options) + 0.03


def test_trees_change_the_order_but_not_what_a_score_means(network, scores):
    unknown = network.associations == 0
    boosted = Stack(trees=20).fit(network).scores_
    assert_array_equal(Stack(trees=20).fit(network).scores_, boosted)
    assert 0.9 < spearmanr(boosted[unknown], scores[unknown]).statistic < 0.9999
    assert boosted[unknown].sum() == pytest.approx(300 / 9, rel=0.4)


def test_a_side_without_similarity_is_learned_from_the_pairs():
    rows, cols = families(40, 4)[0], families(48, 4)[0]
    known = (rows[:, None] == cols) & (np.random.default_rng(0).random((40, 48)) < 0.6)
    assert auc(Stack(), Network(known), n_splits=3) > 0.9


def test_a_handful_of_pairs_follows_the_similarities():
    known = np.zeros((6, 8))
    known[0, 0] = known[1, 1] = 1
    (rows, row_similarity), (cols, col_similarity) = families(6, 3), families(8, 4)
    found = Stack().fit(Network(known, row_similarity, col_similarity)).scores_
    related = (rows == 0)[:, None] & (np.arange(8) == 0) | (np.arange(6) == 0)[:, None] & (
        cols == 0
    )
    assert found[related].min() > found[rows == 2].max()


def test_a_view_is_used_even_if_fusion_drowns_it():
    rng = np.random.default_rng(0)
    family, informative = families(60, 10)
    noise = rng.random((60, 60))
    noise = np.maximum((noise + noise.T) / 2, np.eye(60))
    covered = np.ones((60, 60), dtype=bool)
    covered[:3, 3:] = covered[3:, :3] = False
    known = (family[:, None] == np.arange(40) % 10) & (rng.random((60, 40)) < 0.7)
    both = Network(
        known, [noise, informative], row_weights=[1, 0.001], row_known=[covered | True, covered]
    )
    options = {"protocol": "new-rows", "n_splits": 3}
    assert auc(Stack(), both, **options) > 0.9
    assert auc(Stack(), Network(known, both.row_similarity), **options) < 0.6


class Oracle(Model):
    """Knows the truth, and notes how many pairs it was shown."""

    shown: ClassVar[list] = []

    def __init__(self, truth=None):
        self.truth = truth

    def _score(self, network):
        self.shown.append(network.associations.sum())
        return self.truth


def test_completion_scores_are_a_feature_fitted_without_the_hidden_pairs():
    rng = np.random.default_rng(0)
    truth = rng.random((30, 40)) < 0.3
    known = truth & (rng.random(truth.shape) < 0.8)
    oracle = Oracle(truth.astype(float))
    found = Stack(completion=oracle).fit(Network(known)).scores_
    assert roc_auc_score(truth[~known], found[~known]) > 0.99
    assert sum(shown < known.sum() for shown in Oracle.shown) == 10
    assert not hasattr(oracle, "scores_")


@pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")
def test_completion_is_named_as_on_the_command_line():
    network = datasets.generate(12, 16)
    found = parse_model("stack:completion=bnnr,parts=2").fit(network).scores_
    assert_array_equal(found, Stack(2, completion=parse_model("bnnr")).fit(network).scores_)
    assert not np.array_equal(found, Stack(2).fit(network).scores_)


def test_the_size_of_bands_and_blocks_changes_nothing(network, scores, monkeypatch):
    monkeypatch.setattr(scoring, "_BAND_PAIRS", 13 * 60)
    monkeypatch.setattr(scoring, "_BLOCK_PAIRS", 4 * 60)
    assert_allclose(Stack().fit(network).scores_, scores, rtol=1e-4)


def test_new_rows_are_ranked_alike_in_one_band_or_several(network, monkeypatch):
    known = network.associations == 1
    known[::4] = False

    def evidence():
        rng = np.random.default_rng(0)
        return cold_start._new_row_evidence(known, *sides(network), 2, rng)

    whole = evidence()
    monkeypatch.setattr(scoring, "_BAND_PAIRS", 3 * 60)
    assert_allclose(evidence(), whole, atol=1e-4)


def test_each_pair_is_hidden_once_and_never_seen_by_its_features(network):
    known = network.associations == 1
    numbers = np.arange(known.size, dtype=np.float32).reshape(known.shape)
    examples = hide_parts(
        known, lambda visible: iter([visible, numbers]), 10, np.random.default_rng(0)
    )
    seen, number = examples.features.T.astype(int)
    assert not seen.any()
    assert_array_equal(known.flat[number], examples.hidden)
    assert sorted(number[examples.hidden]) == list(np.flatnonzero(known))
    stood_for = examples.weights[~examples.hidden].sum()
    assert stood_for == pytest.approx(10 * np.count_nonzero(~known), rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_a_linked_row_is_described_as_if_its_pairs_were_removed(network, seed):
    pairs = network.associations.astype(np.float32)
    row = np.random.default_rng(seed).choice(np.flatnonzero(pairs.any(axis=1)), 1)
    emptied = pairs.copy()
    emptied[row] = 0
    left_out, removed = (Newcomers(each, *sides(network)) for each in (pairs, emptied))
    for found, expected in zip(left_out.features(row), removed.features(row), strict=True):
        assert_allclose(found, expected, atol=1e-4)


def test_new_rows_get_the_partners_of_their_family():
    (rows, row_similarity), cols = families(48, 6), families(60, 6)[0]
    related = rows[:, None] == cols
    known = related & (np.random.default_rng(0).random(related.shape) < 0.7)
    known[:6] = False
    found = Stack().fit(Network(known, row_similarity)).scores_
    assert roc_auc_score(related[:6].ravel(), found[:6].ravel()) > 0.99
    found = Stack().fit(Network(known.T, None, row_similarity)).scores_.T
    assert roc_auc_score(related[:6].ravel(), found[:6].ravel()) > 0.99


@pytest.mark.parametrize("seed", range(30))
def test_tiny_networks_of_any_density_get_scores(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 6, 2)
    known = rng.random(shape) < rng.random()
    known[0, 0] = True
    similarities = [
        [None, np.ones((size, size)), np.zeros((size, size)), rng.random((size, size))][kind]
        for size, kind in zip(shape, rng.integers(4, size=2), strict=True)
    ]
    found = Stack(members=1, trees=seed % 3).fit(Network(known, *similarities)).scores_
    assert (found[known] == 1).all()
    assert ((found[~known] > 0) & (found[~known] < 1)).all()


def test_ridge_weights_match_a_regression_for_each_node():
    points = np.random.default_rng(0).normal(size=(8, 5)).astype(np.float32)
    kernel, linked = points @ points.T, np.array([0, 2, 3, 4, 6, 7])
    weights = ridge_among(kernel[linked], linked, 0.7)
    for node in range(8):
        others = linked[linked != node]
        system = kernel[np.ix_(others, others)] + 0.7 * np.eye(len(others))
        expected = np.zeros(6)
        expected[linked != node] = np.linalg.solve(system, kernel[others, node])
        assert_allclose(weights[:, node], expected, atol=1e-5)


def test_strongest_vote_matches_brute_force():
    rng = np.random.default_rng(0)
    voters = rng.random((12, 7)) < np.linspace(0, 1, 12)[rng.permutation(12), None]
    weights = rng.random((7, 9), dtype=np.float32)
    expected = (voters[:, :, None] * weights).max(axis=1)
    assert_array_equal(strongest(sparse.csr_array(voters), weights), expected)


def test_dataset_2_stays_well_above_the_completion_methods(data_dir):
    metrics = cross_validate(Stack(), datasets.load("smmirna-2"), n_jobs=1).metrics
    assert metrics["auc"] > 0.91
    assert metrics["average_precision"] > 0.31
