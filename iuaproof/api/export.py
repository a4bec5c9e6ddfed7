"""`export`: a certified network, its lemmas and its properties in other tools' formats."""

from dataclasses import dataclass

from ..formats import onnx_write
from ..formats.files import PathLike, write_bytes
from ..kernel.errors import Invalid, Undecided
from .check import CertificateLike, CheckResult, checked_once
from .results import Result, returning


@dataclass(frozen=True, kw_only=True)
class ExportResult(Result):
    form: str | None = None


def require_same_network(result: CheckResult, path: PathLike) -> None:
    raise Undecided("ONNX files cannot be compared yet")


@returning(ExportResult)
def export(certificate: CertificateLike, out: PathLike, *, form: str = "auto") -> ExportResult:
    result = checked_once(certificate)
    if not result:
        return ExportResult(verdict=result.verdict, reason=result.reason)
    if result.network is None:
        raise Invalid("this kind of certificate has no network")
    if form == "auto":
        form = "dense" if onnx_write.dense_bytes(result.network) <= onnx_write.SMALL_BYTES else "gather"
    write_bytes(out, onnx_write.model(result.network, "dense" if form == "dense" else "gather").SerializeToString())
    return ExportResult(verdict="proved", form=form)
