import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import ROOT, proved

import iuaproof
from iuaproof.api.check import check_many
from iuaproof.execution import parallel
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


BUSY = """
import time, iuaproof
from iuaproof.kernel import tasks

def work(_):
    print("busy", flush=True)
    time.sleep(60)

if __name__ == "__main__":
    with iuaproof.workers(jobs=2):
        tasks.run(work, [0, 1], "testing")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(tmp_path, name):
    (tmp_path / "busy.py").write_text(BUSY)
    with subprocess.Popen([sys.executable, tmp_path / "busy.py"], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"busy")
        process.send_signal(getattr(signal, name))
        process.communicate(timeout=20)  # it returns when the last worker lets go of standard output


UNFORKED = """
import multiprocessing, operator, functools, iuaproof
from iuaproof.kernel import tasks

multiprocessing.set_start_method({method!r}, force=True)
if {guard}:
    with iuaproof.workers(jobs=2):
        print(tasks.run(functools.partial(operator.getitem, bytes(10**6)), [0, 1], "testing"))
"""


@pytest.mark.parametrize("method", sorted(set(multiprocessing.get_all_start_methods()) - {"fork"}))
def test_a_script_without_a_main_guard_is_told_so(tmp_path, method):
    def outcome(guard):
        (tmp_path / "script.py").write_text(UNFORKED.format(method=method, guard=guard))
        return subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=60)

    assert 'under `if __name__ == "__main__":`' in outcome("True").stderr.splitlines()[-1]
    assert outcome("__name__ == '__main__'").stdout == "[0, 0]\n"


def test_jobs_are_capped_on_windows(monkeypatch):
    monkeypatch.setattr(parallel, "_in_processes", lambda jobs, work, items: [jobs])
    monkeypatch.setattr(parallel, "sys", SimpleNamespace(platform="win32"))
    with iuaproof.workers(jobs=100):
        assert tasks.run(int, [0], "testing") == [61]


@pytest.mark.skipif(sys.platform != "linux", reason="the test's own tasks reach a worker only by fork")
def test_a_pool_spares_the_processes_of_others():
    other = multiprocessing.Process(target=time.sleep, args=(60,), daemon=True)
    with iuaproof.workers(jobs=2):
        for _ in tasks.executor.get()(abs, [0, 1]):
            other.pid or other.start()
    other.join(0.2)
    assert other.is_alive()
    other.kill()


def test_the_digest_sees_any_change_of_source_but_line_ends(tmp_path):
    (tmp_path / "kernel").mkdir()
    digests = []
    for source in (b"a = 1\n", b"a = 1\r\n", b"a = 2\n"):
        (tmp_path / "kernel" / "rule.py").write_bytes(source)
        digests.append(parallel._digest_of(tmp_path))
    assert digests[0] == digests[1] != digests[2]


def test_a_dask_worker_of_another_version_is_refused(tmp_path):
    distributed = pytest.importorskip("distributed")
    shutil.copytree(Path(iuaproof.__file__).parent, tmp_path / "iuaproof")
    with open(tmp_path / "iuaproof" / "kernel" / "limits.py", "a", encoding="utf-8") as file:
        file.write("EDITED = True\n")
    with ExitStack() as stack:
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard", "--local-directory", str(tmp_path)]
        with iuaproof.workers(scheduler=cluster.scheduler_address):  # the worker joins late
            stack.callback(stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)).kill)
            cluster.wait_for_workers(1, timeout=120)
            with pytest.raises(LostWork, match="another version"):
                tasks.run(abs, [1], "testing")
        with pytest.raises(iuaproof.Invalid, match="another version"), iuaproof.workers(1, cluster.scheduler_address):
            pass


def test_a_cluster_in_this_process_works_and_keeps_the_time_limit():
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    example = ROOT / "certificates" / "sine-relu.json"
    with (
        distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **settings) as cluster,
        iuaproof.workers(scheduler=cluster.scheduler_address),
    ):
        stopped = iuaproof.certify("sin(x*y)", "x=0:2,y=0:2", 0.0006, time_limit=1)
        assert (stopped.verdict, "time limit" in stopped.reason) == ("undecided", True)
        assert iuaproof.check(example, time_limit=100)
        assert all(check_many([("a", example), ("b", example)], confirm=False))
