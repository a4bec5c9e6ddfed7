"""`export`."""

from ..formats.files import PathLike
from ..kernel.errors import Undecided
from .check import CheckResult


def require_same_network(result: CheckResult, path: PathLike) -> None:
    raise Undecided("ONNX files cannot be compared yet")
