"""Certified neural networks whose interval bounds are within δ of a function's range on every box."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.bounds import BoundsResult as BoundsResult
    from .api.bounds import bounds as bounds
    from .api.certify import certify as certify
    from .api.check import CheckResult as CheckResult
    from .api.check import check as check
    from .api.lemmas import LemmasResult as LemmasResult
    from .api.lemmas import lemmas as lemmas
    from .api.results import Result as Result
    from .kernel.errors import Invalid as Invalid
    from .parallel import workers as workers

__version__ = "0.1.0"

# Loaded on first use, so that `iuaproof --help` does not wait for NumPy.
_HOMES = {"Result": "api.results", "Invalid": "kernel.errors", "certify": "api.certify", "workers": "parallel"}
for _name in (
    "check",
    "bounds",
    "lemmas",
    "audit",
    "report",
    "export",
    "verify",
    "robust",
    "reduce",
    "range",
):
    _HOMES |= {_name: f"api.{_name}", f"{_name.title()}Result": f"api.{_name}"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'iuaproof' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
