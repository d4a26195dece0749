"""The command as a whole process, beside importing pandas and beside the fit alone."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import mirlink

pytestmark = pytest.mark.benchmark(group="command")

MIRLINK = Path(sysconfig.get_path("scripts"), "mirlink")


def run(benchmark, *command):
    options = {"check": True, "capture_output": True}
    benchmark.pedantic(subprocess.run, (command,), options, rounds=10, warmup_rounds=1)


@pytest.mark.baseline
def test_import_pandas(benchmark):
    run(benchmark, sys.executable, "-c", "import pandas")


def test_help(benchmark):
    run(benchmark, MIRLINK, "--help")


def test_predict(benchmark, dataset):
    run(benchmark, MIRLINK, "predict", dataset("smmirna-1"), "--model", "amcsmma")


def test_fit_alone(benchmark, dataset):
    network = mirlink.datasets.load(dataset("smmirna-1"))
    benchmark.pedantic(mirlink.AMCSMMA().fit, (network,), rounds=10)
