import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
import weakref
from itertools import count
from pathlib import Path

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mirlink
from evaluation_cases import Spy, Votes, small_network

NETWORK = small_network()
TESTS = str(Path(__file__).parents[1])


def test_processes_give_the_same_figures_with_one_thread_and_one_warning():
    class Local(Votes):
        def fit(self, network):
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
            warnings.warn("slow going", RuntimeWarning, stacklevel=1)
            super().fit(network)

    reports = []
    with threadpool_limits(2):
        before = threadpool_info()
        for n_jobs in (1, 2):
            with pytest.warns(RuntimeWarning) as caught:
                reports.append(mirlink.cross_validate(Local(), NETWORK, repeats=4, n_jobs=n_jobs))
            assert [str(warning.message) for warning in caught] == ["in 20 of 20 fits: slow going"]
            assert all(pool in threadpool_info() for pool in before)
    assert reports[0].folds.equals(reports[1].folds)


def test_threads_give_the_same_figures_and_report_the_iteration_cap_once():
    reports = []
    for n_jobs in (1, 2):
        with pytest.warns(mirlink.ConvergenceWarning, match="in 10 of 10 fits") as caught:
            report = mirlink.cross_validate("bnnr:max_iter=5", NETWORK, repeats=2, n_jobs=n_jobs)
        assert len(caught) == 1
        assert report.notes == ["10 of 10 fits stopped at the iteration cap"]
        reports.append(report)
    assert reports[0].folds.equals(reports[1].folds)


def test_an_error_in_a_fold_arrives_and_restores_the_process():
    both_running, numbers = threading.Barrier(2, timeout=30), count()

    class Failing(Votes):
        def fit(self, network):
            if (number := next(numbers)) < 2:
                both_running.wait()
            if number == 0:
                raise ValueError("the first fit fails while the second is running")
            time.sleep(0.2)
            super().fit(network)

    mirlink.cross_validate(Votes(), NETWORK, n_jobs=1)
    with threadpool_limits(2):
        before = (threadpool_info(), warnings.showwarning, list(warnings.filters))
        with pytest.raises(ValueError, match="first fit"), joblib.parallel_config("threading"):
            mirlink.cross_validate(Failing(), NETWORK, repeats=9, n_jobs=2)
        assert (threadpool_info(), warnings.showwarning, warnings.filters) == before


def test_no_fold_keeps_its_matrices():
    matrices = []

    class Watched(Votes):
        def fit(self, network):
            assert not any(matrix() is not None for matrix in matrices)
            super().fit(network)
            matrices.extend(map(weakref.ref, (self.scores_, network.associations)))

    mirlink.cross_validate(Watched(), NETWORK, repeats=2, n_jobs=1)
    assert len(matrices) == 20


def test_dask_cluster_of_two_processes(tmp_path):
    distributed = pytest.importorskip("distributed")

    class Marking(Votes):
        def fit(self, network):
            (tmp_path / f"fit-{os.getpid()}").touch()
            time.sleep(0.02)
            super().fit(network)

    class Counted(mirlink.Network):
        def __setstate__(self, state):
            if sys._getframe(1).f_globals["__name__"] != "copy":
                with (tmp_path / f"arrivals-{os.getpid()}").open("a") as file:
                    file.write(".")
            super().__setstate__(state)

    network = Counted(NETWORK.associations, NETWORK.row_similarity, NETWORK.col_similarity)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
    ) as cluster:
        address = cluster.scheduler_address
        report = mirlink.cross_validate(Marking(), network, repeats=8, scheduler=address)
    assert report.folds.equals(mirlink.cross_validate(Votes(), NETWORK, repeats=8, n_jobs=1).folds)
    workers = {file.name.removeprefix("fit-") for file in tmp_path.glob("fit-*")}
    assert len(workers - {str(os.getpid())}) == 2
    assert [(tmp_path / f"arrivals-{pid}").read_text() for pid in workers] == [".", "."]


SCRIPT = """
import sys, time, mirlink
from evaluation_cases import Votes, small_network

class Stalling(Votes):
    fits = 0
    def fit(self, network):
        Stalling.fits += 1
        if Stalling.fits == int(sys.argv[2]):
            print("stalled", flush=True)
            time.sleep(60)
        super().fit(network)

jobs = 2 if sys.argv[2] == "0" else 1
report = mirlink.cross_validate(
    Stalling(), small_network(), repeats=4, n_jobs=jobs, checkpoint=sys.argv[1],
    progress=lambda done, total: print(done, file=sys.stderr),
)
print(report.to_json())
"""


def test_a_killed_and_then_interrupted_run_resumes_to_the_same_result(tmp_path):
    checkpoint = tmp_path / "run.jsonl"

    def start(stall_at):
        return subprocess.Popen(
            [sys.executable, "-c", SCRIPT, checkpoint, str(stall_at)],
            cwd=TESTS,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    for stop in (signal.SIGKILL, signal.SIGINT):
        with start(stall_at=5) as process:
            assert process.stdout.readline() == "stalled\n"
            process.send_signal(stop)
            process.communicate()
        with checkpoint.open("a") as file:
            file.write('\n{"fit": 19, "outcome": {"held_')
    output, progress = start(stall_at=0).communicate()
    assert progress.split() == [str(done) for done in range(8, 21)]
    whole = mirlink.cross_validate(Votes(), NETWORK, repeats=4, n_jobs=1).to_dict()
    assert all(json.loads(output)[part] == whole[part] for part in ("metrics", "sd", "folds"))


def test_a_mistake_before_the_first_fit_does_not_block_the_checkpoint(tmp_path):
    options = {"n_jobs": 1, "checkpoint": tmp_path / "run"}
    with pytest.raises(TypeError):
        mirlink.cross_validate(Votes(mix="half"), NETWORK, **options)
    assert len(mirlink.cross_validate(Votes(), NETWORK, **options).folds) == 5


def test_a_private_setting_counts_for_the_checkpoint(tmp_path):
    model, options = Votes(), {"n_jobs": 1, "checkpoint": tmp_path / "run"}
    mirlink.cross_validate(model, NETWORK, **options)
    model._depth = 2
    with pytest.raises(ValueError, match="different models"):
        mirlink.cross_validate(model, NETWORK, **options)


def test_a_finished_checkpoint_needs_no_fit(tmp_path):
    options = {"protocol": "loo", "n_jobs": 1, "checkpoint": tmp_path / "run"}
    first = mirlink.cross_validate(Spy(), NETWORK, **options)
    Spy.seen.clear()
    second = mirlink.cross_validate(Spy(), NETWORK, **options)
    assert not Spy.seen
    assert second.to_dict() == first.to_dict()
    assert [r.auc() for r in second.rankings] == first.folds["auc"].tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "seed"),
        ({"repeats": 2}, "repeats"),
        ({"protocol": "loo"}, "protocol"),
        ({"groups": "loci"}, "groups"),
        ({"k": 3}, "k"),
        ({"model": Votes(0.6)}, "models"),
        ({"network": small_network(seed=1)}, "data"),
        ({"network": NETWORK.with_similarities(NETWORK.row_similarity**2, None)}, "data"),
    ],
)
def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path, change, cause):
    arguments = {"model": Votes(), "network": NETWORK, "n_jobs": 1, "checkpoint": tmp_path / "run"}
    mirlink.cross_validate(**arguments)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(ValueError, match=f"different {cause}"):
        mirlink.cross_validate(**arguments | change)
    assert (tmp_path / "run").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"drug,miRNA\n\xff", "not a mirlink checkpoint"),
        (b'{"format": "mirlink-checkpoint", "version": 2}', "format version 2"),
    ],
)
def test_another_file_is_not_taken_for_a_checkpoint(tmp_path, content, message):
    (tmp_path / "run").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        mirlink.cross_validate(Votes(), NETWORK, checkpoint=tmp_path / "run")
    assert (tmp_path / "run").read_bytes() == content
