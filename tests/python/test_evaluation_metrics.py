from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from evaluation_cases import labelled_scores
from mirlink.evaluation import Ranking
from mirlink.evaluation.comparison import paired_test

scores = st.lists(st.integers(0, 6).map(float) | st.floats(-9, 9), min_size=1, max_size=25)


@given(scores, scores)
@settings(max_examples=100, derandomize=True, deadline=None)
def test_auc_and_average_precision_equal_scikit_learns(positives, candidates):
    ranking, data = Ranking.of(positives, candidates), labelled_scores(positives, candidates)
    assert ranking.auc() == pytest.approx(metrics.roc_auc_score(*data), abs=1e-12)
    assert ranking.average_precision() == pytest.approx(metrics.average_precision_score(*data))


def test_constant_scores_give_chance():
    figures = Ranking.of(np.ones(5), np.ones(95)).metrics([10, 500])
    assert figures == pytest.approx(
        {"auc": 0.5, "average_precision": 0.05, "precision_at_10": 0.05, "recall_at_10": 0.1}
        | {"precision_at_500": 0.05, "recall_at_500": 1.0}
    )


@pytest.mark.parametrize("seed", range(5))
def test_hits_are_the_mean_over_every_way_to_break_ties(seed):
    values = np.random.default_rng(seed).integers(0, 3, 6)
    orders = [sorted(order, key=lambda i: -values[i]) for order in permutations(range(6))]
    expected = (np.array(orders) < 3).cumsum(axis=1).mean(axis=0)
    ranking = Ranking.of(values[:3], values[3:])
    assert [ranking.hits(k) for k in range(1, 7)] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_threshold_metrics_equal_a_search_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    positives, candidates = random.integers(2, 8, 23), random.integers(0, 6, 31)
    truth, values = labelled_scores(positives, candidates)
    functions = {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
        "accuracy": metrics.accuracy_score,
        "mcc": metrics.matthews_corrcoef,
    }
    calls = [values >= threshold for threshold in np.unique(values)[::-1]]
    found = Ranking.of(positives, candidates).threshold_metrics()
    for target in ("f1", "accuracy", "mcc"):
        best = max(calls, key=lambda called: functions[target](truth, called))
        for name, function in functions.items():
            assert found[f"{name}_at_best_{target}"] == pytest.approx(function(truth, best))


@pytest.mark.parametrize(("positives", "candidates"), [([], [1]), ([1], []), ([1], [np.nan, 0])])
def test_what_cannot_be_ranked_is_refused(positives, candidates):
    with pytest.raises(ValueError, match="rank"):
        Ranking.of(positives, candidates)


def test_paired_test():
    gaps = np.random.default_rng(0).normal(0.3, 1, 20)
    plain = stats.ttest_1samp(gaps, 0)
    assert paired_test(gaps) == pytest.approx(plain.pvalue)
    corrected = plain.statistic / np.sqrt(1 + 20 / 4)
    assert paired_test(gaps, 1 / 4) == pytest.approx(2 * stats.t.sf(abs(corrected), 19))
    assert (paired_test(np.zeros(4)), paired_test(np.ones(4))) == (1, 0)
