"""`export`: a certified network, its lemmas and its properties in other tools' formats."""

from typing import Literal

from ..claims.certificates import CertificateLike, checked_once, path_of
from ..exporting.exports import Destinations, ExportResult, write_exports
from ..formats.files import PathLike
from .public import returning


@returning(ExportResult)
def export(
    certificate: CertificateLike,
    out: PathLike | None = None,
    *,
    smtlib: PathLike | None = None,
    benchmark: PathLike | None = None,
    rocq: PathLike | None = None,
    form: Literal["auto", "dense", "gather"] = "auto",
    count: int = 20,
    seed: int = 0,
    time_limit: float | None = None,
) -> ExportResult:
    """Write the network to `out`, the lemmas to the folder `smtlib`, and `count` properties to the folder `benchmark`.

    `out` is C if it ends in `.c`, and otherwise ONNX. In the folder `rocq`, `make` has Rocq check the claim as a
    theorem. The certificate is checked first, unless it is given as the result of `certify` or `check`.
    """
    destinations = Destinations(out, form, smtlib, benchmark, rocq, count, seed)
    destinations.ensure_possible(path_of(certificate))
    result = checked_once(certificate)
    if not (result and result.kind and result.checked):
        return ExportResult(verdict=result.verdict, reason=result.reason)
    return write_exports(result.kind, result.checked, destinations)
