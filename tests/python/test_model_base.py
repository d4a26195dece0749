import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink import Degree, Network
from mirlink.models import parse_model
from mirlink.models.base import Model


class Given(Model):
    def __init__(self, scores=None, inner=None, level=1):
        self.scores, self.inner, self.level = scores, inner, level

    def _score(self, network):
        return self.scores


@pytest.fixture
def network():
    return Network(
        [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 0]],
        [[1, 0.2, 0.5, 0.3], [0.2, 1, 0.1, 0.9], [0.5, 0.1, 1, 0], [0.3, 0.9, 0, 1]],
        [[1, 0.4, 0.6], [0.4, 1, 0.7], [0.6, 0.7, 1]],
        row_names=list("abcd"),
        col_names=list("xyz"),
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([1, 3, 10**6]), st.integers(0, 80))
def test_top_and_predict_agree_with_a_full_stable_sort(seed, levels, k):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 25, 2)
    scores = rng.integers(levels, size=shape) - 1.0
    known = rng.random(shape) < rng.random()
    model = Given(np.asfortranarray(scores)).fit(Network(known))
    order = sorted(zip(*np.nonzero(~known), strict=True), key=lambda pair: -scores[pair])
    named = [(str(row), str(col)) for row, col in order]
    row, col = (str(rng.integers(size)) for size in shape)

    def pairs(table):
        assert table["rank"].tolist() == list(range(1, len(table) + 1))
        return list(zip(table["molecule"], table["miRNA"], strict=True))

    assert pairs(model.top(k)) == named[:k]
    assert pairs(model.top(None)) == named
    assert pairs(model.top(k, row=row)) == [pair for pair in named if pair[0] == row][:k]
    assert pairs(model.top(k, col=col)) == [pair for pair in named if pair[1] == col][:k]
    assert model.top(k)["score"].tolist() == [scores[pair] for pair in order[:k]]
    picked = rng.permutation(len(named))[:k]
    assert model.predict([named[at] for at in picked])["rank"].tolist() == list(picked + 1)


def test_predict_keeps_the_order_and_marks_known_pairs(network):
    model = Given(np.arange(12.0).reshape(4, 3)).fit(network)
    table = model.predict([(" C", "Z"), ("a", "y"), ("d", "z")])
    assert table.to_dict("list") == {
        "molecule": ["c", "a", "d"],
        "miRNA": ["z", "y", "z"],
        "score": [8, 1, 11],
        "rank": [4, 7, 1],
        "known": [True, False, False],
    }


@pytest.mark.parametrize(
    ("kinds", "header"),
    [
        (("drug", "disease"), ["drug", "disease"]),
        (("drug", "drug"), ["drug 1", "drug 2"]),
        (("score", "rank"), ["score name", "rank name"]),
    ],
)
def test_tables_are_headed_by_the_networks_words(kinds, header):
    model = Degree().fit(Network(np.eye(2), row_kind=kinds[0], col_kind=kinds[1]))
    assert list(model.top()) == [*header, "score", "rank"]


def test_evidence_lists_the_nearest_known_pairs_on_both_sides(network):
    model = Degree().fit(network)
    assert model.evidence("a", "y").to_numpy().tolist() == [
        ["c", "y", "molecule", 0.5],
        ["b", "y", "molecule", 0.2],
        ["a", "x", "miRNA", 0.4],
    ]
    table = model.predict([("a", "y"), ("d", "z"), ("b", "x")], evidence=1)
    assert table["molecule evidence"].tolist() == ["c (0.50)", "", "a (0.20)"]
    assert table["miRNA evidence"].tolist() == ["x (0.40)", "", "y (0.40)"]


def test_degree_is_the_product_of_offset_degrees(network):
    expected = np.outer([1.01, 2.01, 2.01, 0.01], [2.5, 2.5, 1.5])
    np.testing.assert_allclose(Degree().fit(network).scores_, expected)


def test_settings_follow_scikit_learn(network):
    from sklearn.base import clone

    model = Given(inner=Given()).set_params(inner__level=5, level=2)
    assert repr(clone(model)) == "Given(inner=Given(level=5), level=2)"
    with pytest.raises(ValueError, match="no setting 'levl'; it has scores, inner, level"):
        model.set_params(level=3, levl=3)
    assert model.level == 2
    fitted = Degree().fit(network)
    assert pickle.loads(pickle.dumps(fitted)).top().equals(fitted.top())
    assert not hasattr(clone(fitted), "scores_")


def test_a_failed_fit_leaves_no_stale_scores(network):
    model = Given(np.ones(network.shape)).fit(network)
    with pytest.raises(ValueError, match="not finite"):
        model.set_params(scores=np.full(network.shape, np.nan)).fit(network)
    with pytest.raises(ValueError, match="not fitted"):
        model.top()


def test_bad_arguments_are_named(network):
    with pytest.raises(TypeError, match="takes a Network, not ndarray"):
        Degree().fit(np.eye(2))
    for k in (-1, 2.5, True):
        with pytest.raises(ValueError, match="k must be a whole number"):
            Degree().fit(network).top(k)


def test_a_model_is_parsed_with_its_settings():
    model = parse_model(" TSPN: p=0.9, rounds=2,gip=False,solver=exact,max-iter=7")
    assert (model.p, model.rounds, model.solver, model.max_iter) == (0.9, 2, "exact", 7)
    assert model.gip is False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("amc", "choose from stack"),
        ("degree:p", "NAME=VALUE"),
        ("degree:p=1,p=2", "sets p twice"),
        ("degree:p=1", "no setting 'p'"),
    ],
)
def test_a_bad_model_text_says_what_is_wrong(text, message):
    with pytest.raises(ValueError, match=message):
        parse_model(text)
