import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support", "by_hand", "export_support")  # or `python -O` would drop their asserts
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--rocq", action="store_true", help="also run the tests in which Rocq checks an export")
