"""Certified neural networks whose interval bounds are within δ of a function's range on every box."""

import os
import sys
import threading
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.audit import AuditResult as AuditResult
    from .api.audit import SweepResult as SweepResult
    from .api.audit import audit as audit
    from .api.bounds import BoundsResult as BoundsResult
    from .api.bounds import bounds as bounds
    from .api.certify import certify as certify
    from .api.check import CheckResult as CheckResult
    from .api.check import check as check
    from .api.export import ExportResult as ExportResult
    from .api.export import export as export
    from .api.lemmas import ErrataResult as ErrataResult
    from .api.lemmas import LemmasResult as LemmasResult
    from .api.lemmas import lemmas as lemmas
    from .api.range import RangeResult as RangeResult
    from .api.range import range as range
    from .api.reduce import ReduceResult as ReduceResult
    from .api.reduce import reduce as reduce
    from .api.report import ReportResult as ReportResult
    from .api.report import report as report
    from .api.results import Result as Result
    from .api.robust import RobustResult as RobustResult
    from .api.robust import robust as robust
    from .api.verify import VerifyResult as VerifyResult
    from .api.verify import verify as verify
    from .kernel.errors import Invalid as Invalid
    from .parallel import workers as workers

__version__ = "0.1.0"

# Loaded on first use, so that `iuaproof --help` does not wait for NumPy.
_HOMES = {"Result": "api.results", "Invalid": "kernel.errors", "certify": "api.certify", "workers": "parallel"}
_HOMES |= {"SweepResult": "api.audit", "ErrataResult": "api.lemmas"}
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

# Python may hand a thread a half-loaded module if another is importing it, or leave it so in a forked child.
_loading = threading.RLock()
if sys.platform != "win32":
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'iuaproof' has no attribute {name!r}")
    with _loading:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
