"""Executors for `kernel.tasks`: local processes, or a Dask cluster. Workers are trusted as this process is."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import Context
from functools import partial
from typing import Any

import numpy as np

from .kernel import tasks
from .kernel.errors import Invalid, LostWork

_PATIENCE = 15  # seconds to wait for a scheduler, or for a cluster that has no worker

_adopted: list[Callable[[Any], Any]] = []
_alone = threading.Lock()  # z3 and Arb keep global state, so a worker's threads take turns


def _call(work: Callable[[Any], Any], task: Any) -> Any:
    with _alone:
        return Context().run(
            np.errstate(all="ignore")(work), task
        )  # a fresh context: tasks within a task run in turn, and silently


def _adopt(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    _adopted.append(work)


def _call_adopted(task: Any) -> Any:
    return _call(_adopted[0], task)


def _in_processes(jobs: int, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """A pool for each run, so that `work` and its large data reach a worker once."""
    if len(items) < 2:
        yield from map(work, items)
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(jobs, len(items)), initializer=_adopt, initargs=(work,)) as pool:
        try:
            for future in [pool.submit(_call_adopted, item) for item in items]:
                yield future.result()
        except BrokenExecutor as error:
            raise LostWork("a worker process ended before its task did") from error
        finally:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()


def _in_cluster(client: Any, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    from distributed import KilledWorker

    # Made by a task and not scattered, so that Dask can make it again if its worker is lost.
    shared = client.submit(partial(partial, _call, work), pure=False)
    futures = [client.submit(partial(_apply, item), shared, pure=False) for item in items]
    try:
        for future in futures:
            while not future.done():
                try:
                    future.result(timeout=1)
                except TimeoutError:
                    client.wait_for_workers(1, timeout=_PATIENCE)
            yield future.result(timeout=_PATIENCE)
    except (KilledWorker, CancelledError, OSError) as error:
        raise LostWork(f"the cluster did not finish a task: {error}") from error


def _apply(item: Any, work: Callable[[Any], Any]) -> Any:
    return work(item)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise Invalid("a scheduler needs Dask; install iuaproof with its extra `dask`") from error
    try:
        return Client(scheduler, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Invalid(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[None]:
    """Within this block, long work runs in `jobs` local processes, or on the Dask cluster at `scheduler`."""
    if jobs < 1 or (jobs > 1 and scheduler):
        raise Invalid("give either a positive number of jobs or a scheduler")
    with ExitStack() as stack:
        executor: tasks.Executor = partial(_in_processes, jobs) if jobs > 1 else tasks.executor.get()
        if scheduler:
            executor = partial(_in_cluster, stack.enter_context(_connect(scheduler)))
        stack.callback(tasks.executor.reset, tasks.executor.set(executor))
        yield
