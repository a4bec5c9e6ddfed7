"""The one door through which long work runs, so that a caller can show progress or spread it out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from .errors import LostWork

Task = TypeVar("Task")
Result = TypeVar("Result")

# Applies a function to each task, as `map` does, and yields the results in order.
executor: ContextVar[Callable[[Callable[..., Any], Sequence[Any]], Iterable[Any]]] = ContextVar("executor", default=map)
# Told how many items are done, of how many, and a few words on the work.
progress: ContextVar[Callable[[int, int, str], None]] = ContextVar("progress", default=lambda done, total, label: None)
# The seconds that the caller will still wait. When there are none, it ends the work by raising.
time_left: ContextVar[Callable[[], float]] = ContextVar("time_left", default=lambda: math.inf)
# Told how many operations are about to be done, and on what. It refuses too many by raising.
meter: ContextVar[Callable[[int, str], None]] = ContextVar("meter", default=lambda operations, on: None)


def spend(operations: int, on: str) -> None:
    """Count work that the size of a certificate does not show. A count can only refuse: no proof rests on one."""
    meter.get()(operations, on)


def tracked(items: Iterable[Result], total: int, label: str) -> Iterator[Result]:
    """The items, with progress shown as they are taken."""
    for done, item in enumerate(items):
        progress.get()(done, total, label)
        yield item


def run(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> list[Result]:
    """One result for each task. A task returns its findings, so a lost one cannot pass for a success."""
    results = list(tracked(executor.get()(work, tasks), len(tasks), label))
    if len(results) != len(tasks) or any(result is None for result in results):
        raise LostWork(f"a worker lost part of its work ({label})")
    return results
