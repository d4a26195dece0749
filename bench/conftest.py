import os

import pytest
from threadpoolctl import threadpool_info

import mirlink


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="tiny inputs: checks that all still runs")


def pytest_benchmark_update_machine_info(machine_info):
    mirlink.complete([[0.0]])  # loads the bundled OpenBLAS, so that it is listed
    keys = ("prefix", "version", "architecture", "num_threads")
    machine_info["blas"] = sorted(
        (
            {key: str(pool.get(key)) for key in keys}
            for pool in threadpool_info()
            if pool["user_api"] == "blas"
        ),
        key=str,
    )


@pytest.fixture(scope="session")
def quick(request):
    return request.config.getoption("--quick")


@pytest.fixture(scope="session")
def dataset(quick):
    """The name of the dataset to use in place of a public one."""

    def choose(name):
        if not quick and not os.environ.get("MIRLINK_DATA"):
            pytest.skip("needs the public data: set MIRLINK_DATA to its folder")
        return "example" if quick else name

    return choose
