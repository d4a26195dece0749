"""Similarities of 5,000 items, and ranking 10 million scores, each beside a plain yardstick."""

import numpy as np
import pytest

from mirlink import Degree, Network, similarity

# Any chain of these is a valid molecule; six to ten of them are about the size of a drug.
FRAGMENTS = [
    *("C", "CC", "C(C)", "C(=O)N", "C(=O)O", "CN(C)", "CO", "C(F)(F)", "C(O)", "CS(=O)(=O)", "C=C"),
    *("c1ccc(cc1)", "c1cnc(nc1)", "c1cc(Cl)c(cc1)", "C1CCN(CC1)", "c1ccc(s1)", "C1CC(OC1)"),
]


@pytest.fixture(scope="module")
def items(quick):
    return 60 if quick else 5_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.benchmark(group="similarity")
def test_one_float64_matrix_product(benchmark, items, rng):
    left, right = rng.random((2, items, items))
    assert benchmark.pedantic(np.matmul, (left, right), rounds=3).shape == (items, items)


@pytest.mark.benchmark(group="similarity")
def test_gip(benchmark, items, rng):
    profiles = (rng.random((items, items)) < 0.02).astype(float)
    kernel = benchmark.pedantic(similarity.gip, (profiles,), rounds=3)
    distance = np.abs(profiles[0] - profiles[1]).sum()
    assert kernel[0, 1] == pytest.approx(np.exp(-distance / profiles.sum(axis=1).mean()))


@pytest.mark.benchmark(group="similarity")
@pytest.mark.parametrize("skew", [0, 1], ids=["even terms", "Zipf terms"])
def test_jaccard(benchmark, items, rng, skew):
    frequency = np.arange(1.0, 5_001) ** -skew
    draws = rng.choice(len(frequency), (items, 150), p=frequency / frequency.sum())
    sets = [{f"term {term}" for term in line} for line in draws]
    result = benchmark.pedantic(similarity.jaccard, (sets,), rounds=3, warmup_rounds=1)
    assert result[0, 1] == len(sets[0] & sets[1]) / len(sets[0] | sets[1])


@pytest.mark.benchmark(group="similarity")
def test_fingerprints_from_smiles(benchmark, items, rng):
    smiles = ["".join(rng.choice(FRAGMENTS, rng.integers(6, 11))) for _ in range(items)]
    result = benchmark.pedantic(similarity.chemical, (smiles,), rounds=3, warmup_rounds=1)
    assert result[0, 1] == similarity.chemical(smiles[:2])[0, 1]


@pytest.fixture(params=["distinct", "tied"])
def fitted(request, items, rng):
    model = Degree().fit(Network(rng.random((items, 2 * items // 5)) < 0.001))
    if request.param == "distinct":
        model.scores_ = rng.random(model.scores_.shape)
    return model


@pytest.mark.benchmark(group="top")
def test_top(benchmark, fitted):
    table = benchmark.pedantic(fitted.top, (100,), rounds=3, warmup_rounds=1)
    assert table["score"][0] == fitted.scores_[fitted.network_.associations == 0].max()


@pytest.mark.benchmark(group="top")
def test_sorting_all_scores(benchmark, fitted):
    order = benchmark.pedantic(np.argsort, (fitted.scores_.ravel(),), rounds=3)
    assert len(order) == fitted.scores_.size
