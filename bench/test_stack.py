"""Stack's fit on Dataset 1, and its time and peak memory on a network of 5,000 nodes."""

import tracemalloc

import numpy as np
import pytest

from mirlink import Stack, datasets


@pytest.mark.parametrize("name", ["smmirna-1", "smmirna-2"])
def test_stack(benchmark, quick, dataset, name):
    network = datasets.load(dataset(name))
    benchmark.group = f"solve {name} amcsmma"  # beside the full-SVD reference
    benchmark.pedantic(Stack().fit, (network,), rounds=1 if quick else 5)


@pytest.mark.parametrize(
    ("shape", "all_linked"),
    [((2500, 2500), False), ((4800, 200), False), ((4800, 200), True)],
    ids=["square", "tall", "tall, nearly all linked"],
)
def test_fit_on_5000_nodes(benchmark, quick, shape, all_linked):
    benchmark.group = "fit 5,000 nodes"
    tracemalloc.start()
    try:
        network = datasets.generate(*(size // 50 if quick else size for size in shape))
        if all_linked:  # the most work: it grows with the cube of a side's nodes that have a pair
            pairs = np.random.default_rng(0).random(network.shape) < 0.025
            network = network.with_associations(pairs)
        benchmark.pedantic(Stack().fit, (network,), rounds=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    benchmark.extra_info["peak_gb"] = round(peak / 1e9, 2)  # the network's own arrays included
    assert peak < 4e9
