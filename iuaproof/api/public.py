"""What every public function does besides its work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import ParamSpec, TypeVar, cast

import numpy as np

from ..execution import calls
from ..formats.sources import on_table_read
from ..kernel.errors import LostWork, Rejected, Undecided
from ..present.results import Result

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def returning(kind: type[R]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Makes a function public: it takes `time_limit`, is safe in threads, and ends in a result or in `Invalid`.

    The keyword `time_limit` is applied here; a function lists it in its signature only for its readers.
    NumPy is kept quiet: an overflow or a NaN ends in a verdict, and a user can do nothing with the warning.
    """

    def verdict_of(work: Callable[[], R]) -> R:
        try:
            with np.errstate(all="ignore"):
                return work()
        except Rejected as error:
            return kind(verdict="rejected", reason=str(error))
        except (Undecided, LostWork) as error:
            return kind(verdict="undecided", reason=str(error))
        except MemoryError:
            return kind(verdict="undecided", reason="the machine ran out of memory")

    def with_skipped(work: Callable[[], R]) -> R:
        tables: list[tuple[int, ...]] = []
        token = on_table_read.set(tables.append)
        try:
            result = verdict_of(work)
        finally:
            on_table_read.reset(token)
        return replace(result, skipped=tables[-1]) if tables else result

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            with calls.limited(cast(float | None, kwargs.pop("time_limit", None))) as limit:
                try:
                    return calls.in_turn(partial(with_skipped, partial(function, *args, **kwargs)))
                except calls.OutOfTime:
                    pass
            if calls.is_nested():
                calls.time_left()  # if the caller's time is up too, it must not go on with a result
            return kind(verdict="undecided", reason=limit.reason)

        return wrapper

    return decorate
