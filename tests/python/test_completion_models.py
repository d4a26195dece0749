"""The three models: against the reference, and against the scores of the authors' scripts."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mirlink
import problems
import reference
from mirlink import AMCSMMA, BNNR, TSPN, Network

PUBLISHED = {
    "smmirna1_amcsmma": ("smmirna-1", AMCSMMA(), [42, 45, 43]),
    "smmirna1_tspn": ("smmirna-1", TSPN(), [142, 54, 52]),
    "smmirna1_bnnr": ("smmirna-1", BNNR(), [42]),
    "smmirna2_amcsmma": ("smmirna-2", AMCSMMA(), [125, 46, 44]),
    "smmirna2_amcsmma_1round": ("smmirna-2", AMCSMMA(rounds=1), [125]),
    "smmirna2_tspn": ("smmirna-2", TSPN(alpha=2, beta=10, p=1, rounds=1), [142]),
    "smmirna2_bnnr": ("smmirna-2", BNNR(), [115]),
    "fdataset_bnnr": ("fdataset", BNNR(), [98]),
    "gpcr_amcsmma": ("gpcr", AMCSMMA(), [139, 48, 46]),
    "gpcr_tspn": ("gpcr", TSPN(), [219, 57, 71]),
}
load = cache(mirlink.datasets.load)


def fit_published(name, solver, data_dir):
    path = data_dir / "expected" / f"{name}.npy"
    if not path.exists():
        pytest.skip("needs the scripts' scores, which have no download, in MIRLINK_DATA/expected")
    dataset, model, _ = PUBLISHED[name]
    return model.set_params(solver=solver).fit(load(dataset)), np.load(path)


@pytest.mark.parametrize("name", PUBLISHED)
def test_exact_matches_the_published_script(name, data_dir):
    model, expected = fit_published(name, "exact", data_dir)
    assert model.iterations_ == PUBLISHED[name][2]
    assert_allclose(model.scores_, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", PUBLISHED)
def test_fast_agrees_with_the_published_script(name, data_dir):
    model, expected = fit_published(name, "fast", data_dir)
    assert_allclose(model.scores_, expected, rtol=0, atol=0.01)
    unknown = model.network_.associations == 0
    ours, theirs = (set(np.argsort(-scores[unknown])[:100]) for scores in (model.scores_, expected))
    assert len(ours & theirs) >= 97


@pytest.mark.parametrize("name", ["smmirna2_amcsmma_1round", "smmirna2_tspn", "smmirna2_bnnr"])
@pytest.mark.usefixtures("data_dir")
def test_fast_gives_the_cross_validated_auc_of_exact(name):
    dataset, model, _ = PUBLISHED[name]
    fast, exact = (
        mirlink.cross_validate(model.set_params(solver=solver), load(dataset)).metrics["auc"]
        for solver in ("fast", "exact")
    )
    assert fast == pytest.approx(exact, abs=0.001)


@pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")
@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 33.7, "gamma": 0.244, "p": 0.7, "rank": 2, "rounds": 1},
        {"alpha": 2.14, "beta": 2.8, "gamma": 0.362, "p": 0.5, "rounds": 1},
        {"alpha": 148, "beta": 2.16, "gamma": 0.143, "p": 0.1, "rank": 2, "rounds": 2},
    ],
)
def test_fast_follows_exact_where_tspn_magnifies_errors(settings):
    network = load("gpcr")
    matrix = reference.network_matrix(
        network.associations, network.row_similarity, network.col_similarity
    )
    settings = {"method": "tspn", "max_iter": 60, "tol1": 0, "tol2": 0, **settings}
    fast, exact = (mirlink.complete(matrix, solver=each, **settings) for each in ("fast", "exact"))
    assert_allclose(fast.matrix, exact.matrix, rtol=0, atol=0.01)


@pytest.mark.filterwarnings("ignore::mirlink.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "method", "fill"),
    [
        (AMCSMMA(), "amcsmma", False),
        (BNNR(), "bnnr", False),
        (TSPN(), "tspn", True),
        (TSPN(gip=False), "tspn", False),
    ],
    ids=repr,
)
def test_a_model_reads_the_blocks_of_the_completed_matrix(model, method, fill):
    blocks = problems.blocks("sparse", 14, 11)
    expected = reference.complete(reference.network_matrix(*blocks, fill), method=method)
    model.fit(Network(*blocks))
    assert_allclose(model.scores_, expected.matrix[:14, 14:], atol=1e-7)
    assert_allclose(model.row_similarity_, expected.matrix[:14, :14], atol=1e-7)
    assert_allclose(model.col_similarity_, expected.matrix[14:, 14:], atol=1e-7)
    assert model.iterations_ == expected.iterations
    assert_allclose(np.concatenate(model.history_), np.concatenate(expected.history), atol=1e-7)


def test_the_cap_warns_and_progress_is_not_kept():
    seen = []
    with pytest.warns(mirlink.ConvergenceWarning):
        model = BNNR(max_iter=4).fit(load("example"), progress=lambda *step: seen.append(step))
    assert (len(seen), model.converged_) == (4, False)
    assert not any(map(callable, vars(model).values()))
