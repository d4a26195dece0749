"""Throughput on one core against two, and the share of the cores' time spent outside the fits."""

from time import perf_counter

import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.metrics import average_precision_score, roc_auc_score

import mirlink
from mirlink.evaluation import Ranking

# dataset, model and repeats; Stack runs in worker processes, the others in threads
CASES = {
    "dataset-2": ("smmirna-2", "amcsmma:rounds=1", 20),
    "dataset-1": ("smmirna-1", "amcsmma", 4),
    "dataset-2-stack": ("smmirna-2", "stack", 10),
}


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("case", CASES)
def test_cross_validation(benchmark, quick, dataset, case, n_jobs):
    name, model, repeats = CASES[case]
    network = mirlink.datasets.load(dataset(name))
    options = {"n_splits": 2} if quick else {"repeats": repeats}
    mirlink.cross_validate(model, network, n_splits=2, n_jobs=1)  # this process's own imports

    def run():
        start = perf_counter()
        report = mirlink.cross_validate(model, network, n_jobs=n_jobs, **options)
        seconds = perf_counter() - start
        benchmark.extra_info["fits_per_second"] = len(report.folds) / seconds
        benchmark.extra_info["share_outside_fits"] = 1 - report.fit_seconds / (n_jobs * seconds)
        return report

    def stop_workers():
        """Each round pays for starting its workers."""
        get_reusable_executor().shutdown()

    benchmark.group = f"cross-validation: {case}"
    report = benchmark.pedantic(run, setup=stop_workers, rounds=1 if quick else 3)
    print(f"\n{case}, {n_jobs} job(s): {benchmark.extra_info}")
    assert report.metrics["auc"] > 0.5


def with_mirlink(positives, candidates):
    figures = Ranking.of(positives, candidates).metrics()
    return figures["auc"], figures["average_precision"]


def with_scikit_learn(positives, candidates):
    scores = np.r_[positives, candidates]
    truth = np.arange(scores.size) < positives.size
    return roc_auc_score(truth, scores), average_precision_score(truth, scores)


@pytest.mark.benchmark(group="metrics of one fold")
@pytest.mark.parametrize("measure", [with_mirlink, with_scikit_learn])
def test_metrics(benchmark, quick, measure):
    random = np.random.default_rng(0)
    data = random.random(133) ** 0.1, random.random(1_000 if quick else 448_907)
    assert benchmark(measure, *data) == pytest.approx(with_scikit_learn(*data))
