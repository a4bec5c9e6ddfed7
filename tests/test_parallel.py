import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from support import ROOT, proved

import iuaproof
from iuaproof.api.check import check_many
from iuaproof.formats.certificate import encode
from iuaproof.kernel import tasks
from iuaproof.kernel.errors import LostWork, Rejected, require

# Large enough for several runs of slices and batches of cells.
WAVE = ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2", 0.008)


def arrays(network):
    return [
        part.tolist() for layer in network.layers for part in (layer.starts, layer.sources, layer.weights, layer.bias)
    ]


def assert_same_as(alone):
    spread = proved(*WAVE, construction="compact", activation="relu")
    assert encode(spread.certificate) == encode(alone.certificate)
    assert arrays(spread.network) == arrays(alone.network)
    with pytest.raises(Rejected, match="the last one"):
        tasks.run(lambda holds: require(holds, "the last one") or 1, [True, True, False], "testing")
    example = ROOT / "certificates" / "sine-relu.json"
    found = check_many([("a", example), ("b", b"{}"), ("c", example)], confirm=False)
    assert [result.verdict for result in found] == ["proved", "rejected", "proved"]


@pytest.fixture(scope="module")
def alone():
    return proved(*WAVE, construction="compact", activation="relu")


@pytest.mark.skipif(sys.platform != "linux", reason="the test's own tasks reach a worker only by fork")
def test_processes_give_the_same_bytes(alone):
    with iuaproof.workers(jobs=2):
        assert os.getpid() not in tasks.run(lambda _: os.getpid(), [0, 1], "testing")
        assert_same_as(alone)
        with pytest.raises(LostWork, match="ended before its task"):
            tasks.run(os._exit, [0, 0], "testing")


def test_lost_work_is_undecided(alone):
    token = tasks.executor.set(lambda work, items: map(work, items[:-1]))
    try:
        results = [iuaproof.check(alone.certificate), iuaproof.certify(*WAVE)]
    finally:
        tasks.executor.reset(token)
    assert [(result.verdict, "lost" in result.reason) for result in results] == [("undecided", True)] * 2


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(alone, tmp_path):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard", "--local-directory", str(tmp_path)]
        workers = [stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=120)

        def kill_a_busy_worker():
            while not done.is_set():
                busy = [state.pid for state in list(cluster.scheduler.workers.values()) if state.processing]
                if busy and cluster.scheduler.n_tasks > 6:
                    os.kill(busy[0], signal.SIGKILL)
                    return
                time.sleep(0.005)

        done = threading.Event()
        stack.callback(done.set)
        threading.Thread(target=kill_a_busy_worker).start()
        with iuaproof.workers(scheduler=cluster.scheduler_address):
            assert_same_as(alone)
        assert sorted(worker.poll() or 0 for worker in workers) == [-signal.SIGKILL, 0]


def test_bad_settings_are_named():
    for settings in ({"jobs": 0}, {"jobs": 2, "scheduler": "127.0.0.1:1"}):
        with pytest.raises(iuaproof.Invalid, match="either"), iuaproof.workers(**settings):
            pass
