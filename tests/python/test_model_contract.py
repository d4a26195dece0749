"""What holds for every model."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from mirlink import Network, datasets
from mirlink.models import MODELS, model_class, parse_model

# Degenerate networks can rightly stop a completion at its iteration cap.
pytestmark = pytest.mark.filterwarnings(
    "ignore::mirlink.ConvergenceWarning", "error::RuntimeWarning"
)


@pytest.fixture(scope="module")
def network():
    return datasets.generate(24, 36, pairs=150)


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name, network):
    return parse_model(name).fit(network)


def scores(name, network):
    return parse_model(name).fit(network).scores_


def test_scores_are_one_finite_number_a_pair(fitted, network):
    assert fitted.scores_.shape == network.shape
    assert fitted.scores_.dtype == np.float64
    assert np.isfinite(fitted.scores_).all()


def test_settings_follow_scikit_learn(name, fitted):
    copy = clone(fitted)
    assert copy.get_params() == fitted.get_params() == model_class(name)().get_params()
    assert not hasattr(copy, "scores_")
    assert copy.set_params(**fitted.get_params()) is copy
    with pytest.raises(ValueError, match="no setting"):
        copy.set_params(colour="red")


def test_every_setting_is_checked(name, network):
    for setting in model_class(name)().get_params():
        with pytest.raises((ValueError, TypeError), match=setting):
            parse_model(name).set_params(**{setting: [-1, -1]}).fit(network)


def test_use_before_fit_says_so(name):
    with pytest.raises(ValueError, match="not fitted"):
        parse_model(name).top(3)


def test_a_pickled_model_keeps_its_ranking(fitted):
    restored = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(restored.scores_, fitted.scores_)
    assert restored.top(5).equals(fitted.top(5))


def test_top_lists_the_best_unknown_pairs(fitted, network):
    best = np.sort(fitted.scores_[network.associations == 0])[::-1][:10]
    assert_array_equal(fitted.top(10)["score"], best)


def test_a_second_fit_repeats_and_remembers_nothing(name, fitted, network):
    model = parse_model(name).fit(datasets.generate(7, 5, seed=1))
    assert model.fit(network) is model
    assert_array_equal(model.scores_, fitted.scores_)


def test_fitting_changes_neither_the_network_nor_the_global_generator(name, network):
    arrays = network.associations, network.row_similarity, network.col_similarity
    before = pickle.dumps([*arrays, np.random.get_state()])  # noqa: NPY002
    scores(name, network)
    assert pickle.dumps([*arrays, np.random.get_state()]) == before  # noqa: NPY002


def test_names_play_no_part(name, fitted, network):
    unnamed = Network(network.associations, network.row_similarity, network.col_similarity)
    assert_array_equal(scores(name, unnamed), fitted.scores_)


def test_threads_change_only_rounding(name, fitted, network):
    for threads in 1, 2:
        with threadpool_limits(threads):
            assert_allclose(scores(name, network), fitted.scores_, atol=1e-6)


def test_order_of_rows_and_columns_plays_no_part(name, fitted, network):
    rng = np.random.default_rng(0)
    rows, cols = map(rng.permutation, network.shape)
    shuffled = Network(
        network.associations[np.ix_(rows, cols)],
        network.row_similarity[np.ix_(rows, rows)],
        network.col_similarity[np.ix_(cols, cols)],
    )
    found, expected = scores(name, shuffled), fitted.scores_[np.ix_(rows, cols)]
    if "seed" in fitted.get_params():  # another order draws other samples, as another seed does
        unknown = shuffled.associations == 0
        assert np.corrcoef(found[unknown], expected[unknown])[0, 1] > 0.95
    else:
        assert_allclose(found, expected, atol=1e-6)


def test_hidden_pairs_rank_above_chance(name):
    network = datasets.generate(40, 60, pairs=400)
    known = network.associations == 1
    held = known & (np.random.default_rng(0).random(known.shape) < 0.2)
    found = scores(name, network.with_associations(known & ~held))
    # Three standard errors above chance, with about 80 pairs held out.
    assert roc_auc_score(held[held | ~known], found[held | ~known]) > 0.6


def _edge_cases():
    rng = np.random.default_rng(0)
    some = np.array([[1, 0, 0, 1, 0], [0, 1, 0, 1, 0], [0, 0, 0, 0, 0], [1, 0, 0, 0, 0]])
    one = np.zeros((4, 5))
    one[1, 2] = 1
    rows, cols = np.eye(4) / 2 + 0.5, np.eye(5) * 0.8 + 0.2
    return {
        "no pair": (0 * some, rows, cols),
        "one pair": (one, rows, cols),
        "every pair": (1 + 0 * some, rows, cols),
        "all but one pair": (1 - one, rows, cols),
        "one cell": ([[1]], [[1]], [[1]]),
        "one row": (some[:1], [[1]], cols),
        "one column": (some[:, :1], rows, [[1]]),
        "no similarity": (some,),
        "one similarity": (some, None, cols),
        "nothing alike": (some, np.zeros((4, 4)), np.eye(5)),
        "all alike": (some, np.ones((4, 4)), np.ones((5, 5))),
        "asymmetric": (some, rng.random((4, 4)), rng.random((5, 5))),
    }


@pytest.mark.parametrize("case", _edge_cases())
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_degenerate_networks_get_finite_scores(name, case):
    network = Network(*_edge_cases()[case])
    found = scores(name, network)
    assert found.shape == network.shape
    assert np.isfinite(found).all()
