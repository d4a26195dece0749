"""AMCSMMA's time and peak memory against size, each size in a process of its own."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import mirlink
from mirlink.models.completion import network_matrix

held = {}  # in the worker


def prepare(nodes):
    rows = nodes * 3 // 5
    matrix = network_matrix(mirlink.datasets.generate(rows, nodes - rows))
    held["problem"] = matrix, matrix != 0


def solve():
    result = mirlink.complete(*held["problem"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "iterations": result.iterations,
        "profile": result.profile,
        "peak_gb": peak * (1 if sys.platform == "darwin" else 1024) / 1e9,
    }


@pytest.mark.benchmark(group="scale")
@pytest.mark.parametrize(
    "nodes", [500, 1250, 2500, 5000, pytest.param(14000, marks=pytest.mark.huge)]
)
def test_scale(benchmark, quick, nodes):
    # A forked worker would start from this process's peak.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as worker:
        worker.submit(prepare, nodes // 50 if quick else nodes).result()
        figures = benchmark.pedantic(lambda: worker.submit(solve).result(), rounds=1)
    benchmark.extra_info.update(figures, nodes=nodes)
