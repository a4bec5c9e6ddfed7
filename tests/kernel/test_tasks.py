from contextvars import copy_context

import pytest

from iuaproof.kernel import tasks
from iuaproof.kernel.errors import LostWork


def run_with(variable, value):
    context = copy_context()
    context.run(variable.set, value)
    return context.run(tasks.run, lambda n: 2 * n, [0, 1, 2], "doubling")


def test_results_come_in_order_and_progress_is_told():
    told = []
    assert run_with(tasks.progress, lambda *news: told.append(news)) == [0, 2, 4]
    assert told == [(done, 3, "doubling") for done in range(3)]


@pytest.mark.parametrize("results", [[0, 2], [0, 2, 4, 6], [0, None, 4]])
def test_lost_work_is_no_success(results):
    with pytest.raises(LostWork, match=r"lost part of its work \(doubling\)"):
        run_with(tasks.executor, lambda work, items: results)
