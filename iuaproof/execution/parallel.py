"""Executors for `kernel.tasks`: local processes, or a Dask cluster. Workers are trusted as this process is."""

import hashlib
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..kernel import tasks
from ..kernel.errors import Invalid, LostWork
from . import calls

_PATIENCE = 15  # seconds to wait for a scheduler, or for a cluster that has no worker
_WINDOWS_JOBS = 61  # the most processes that Python can wait for there

_adopted: list[Callable[[Any], Any]] = []


def _digest_of(package: Path) -> str:
    sources = {path.relative_to(package).as_posix(): path.read_bytes().splitlines() for path in package.rglob("*.py")}
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()


_SOURCE = _digest_of(Path(__file__).parents[1])  # taken now: a worker keeps its code when the files are upgraded


def _source() -> str:
    return _SOURCE


def _at_most(seconds: float) -> float:
    """How long to wait. Past the time limit the work counts as lost, also for a caller that `calls` does not watch."""
    try:
        return min(seconds, calls.time_left())
    except calls.OutOfTime:
        raise LostWork(calls.in_force().reason) from None


def _call(work: Callable[[Any], Any], task: Any, seconds: float = math.inf) -> Any:
    def in_time() -> Any:
        with calls.limited(seconds), np.errstate(all="ignore"):
            return calls.in_turn(partial(work, task), among="task")

    try:
        return Context().run(in_time)  # a fresh context: tasks within a task run in turn, and silently
    except calls.OutOfTime:
        raise LostWork("the time limit was reached") from None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _adopt(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _adopted[:] = [work]


def _call_adopted(task: Any) -> Any:
    return _call(_adopted[0], task)


def _kill(pool: Any) -> None:
    """Python has no public way to do this before 3.14."""
    for process in list(pool._processes.values()):
        process.kill()
    pool._result_queue._writer.close()  # or the pool would wait for the rest of a result that was cut short


def _in_processes(jobs: int, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """A pool for each run, so that `work` and its large data reach a worker once."""
    if len(items) < 2:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(min(jobs, len(items)), initializer=_adopt, initargs=(work,)) as pool:
        try:
            for future in [pool.submit(_call_adopted, item) for item in items]:
                while not future.done():
                    wait([future], timeout=_at_most(1))
                yield future.result()
        except BrokenExecutor as error:
            raise LostWork("a worker process ended before its task did") from error
        finally:
            _kill(pool)


def _ensure_processes_start() -> None:
    """Unless it is forked, a worker first imports the main script, and a pool would hang if it died of that."""
    if multiprocessing.get_start_method() == "fork":
        return
    trial = multiprocessing.Process(daemon=True)
    with suppress(OSError, EOFError):  # a fork server dies as a worker would
        try:
            trial.start()
        except RuntimeError:  # this process is such a trial, and its parent will explain
            sys.exit(1)
        while trial.is_alive():
            trial.join(_at_most(1))
    if trial.exitcode != 0:
        raise Invalid(
            "worker processes cannot start, since each first imports the main script; "
            'put its work under `if __name__ == "__main__":`, or use one job'
        )


def _call_if_same(source: str, seconds: float, work: Callable[[Any], Any], task: Any) -> Any:
    if source != _SOURCE:  # it joined after the others were asked
        raise LostWork("a Dask worker has another version of iuaproof")
    return _call(work, task, seconds)


def _in_cluster(client: Any, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    from distributed import KilledWorker

    # Made by a task and not scattered, so that Dask can make it again if its worker is lost.
    shared = client.submit(partial(partial, _call_if_same, _SOURCE, _at_most(math.inf), work), pure=False)
    futures = [client.submit(partial(_apply, item), shared, pure=False) for item in items]
    try:
        for future in futures:
            while not future.done():
                try:
                    future.result(timeout=_at_most(1))
                except TimeoutError:
                    client.wait_for_workers(1, timeout=_at_most(_PATIENCE))
            yield future.result(timeout=_at_most(_PATIENCE))
    except (KilledWorker, CancelledError, OSError) as error:
        _at_most(0)
        raise LostWork(f"the cluster did not finish a task: {error}") from error


def _apply(item: Any, work: Callable[[Any], Any]) -> Any:
    return work(item)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise Invalid("a scheduler needs Dask; install iuaproof with its extra `dask`") from error
    try:
        return Client(scheduler, timeout=_at_most(_PATIENCE), set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        _at_most(0)
        raise Invalid(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error


def _ensure_same_source(client: Any) -> None:
    """A worker that cannot even say which source it has answers with an error, and so differs too."""
    answers = client.run(_source, on_error="return")
    if others := sorted(address for address, source in answers.items() if source != _SOURCE):
        raise Invalid(
            f"the Dask worker at {others[0]} has another version of iuaproof, or none; "
            "install this one on every worker, and restart them"
        )


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[None]:
    """Within this block, long work runs in `jobs` local processes, or on the Dask cluster at `scheduler`."""
    if jobs < 1 or (jobs > 1 and scheduler):
        raise Invalid("give either a positive number of jobs or a scheduler")
    with ExitStack() as stack:
        executor = tasks.executor.get()
        if jobs > 1:
            _ensure_processes_start()
            executor = partial(_in_processes, min(jobs, _WINDOWS_JOBS) if sys.platform == "win32" else jobs)
        if scheduler:
            client = stack.enter_context(_connect(scheduler))
            _ensure_same_source(client)
            executor = partial(_in_cluster, client)
        stack.callback(tasks.executor.reset, tasks.executor.set(executor))
        yield
