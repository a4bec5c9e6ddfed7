"""A certificate as a user gives it."""

from typing import Any, TypeAlias

from ..formats import certificate as files
from ..formats.files import PathLike, read_bytes
from ..formats.formulas.from_network import network_formula
from ..kernel.claims.claim import Axis
from ..kernel.errors import Invalid, Rejected
from ..proofs.certificate import Certificate
from .kind import Kind
from .kinds import kind_of
from .problem import Domain, box_within
from .result import CheckResult, examine

CertificateLike: TypeAlias = PathLike | bytes | Certificate | CheckResult


def path_of(certificate: CertificateLike) -> str | None:
    return None if isinstance(certificate, bytes | Certificate | CheckResult) else str(certificate)


def load(certificate: CertificateLike) -> Kind[Any]:
    """From a path, from its bytes or from an earlier result. It is read, not checked."""
    if isinstance(certificate, CheckResult):
        if certificate.certificate is None:
            raise Invalid(f"the result holds no certificate: its verdict is {certificate.verdict}")
        certificate = certificate.certificate
    # An object may have been put together by hand, so it too goes through the reader.
    if isinstance(certificate, Certificate):
        certificate = files.encode(certificate)
    try:
        return kind_of(files.load(certificate if isinstance(certificate, bytes) else read_bytes(certificate)))
    except Rejected as error:
        raise Rejected(f"file: {error}") from error


def checked_once(certificate: CertificateLike) -> CheckResult:
    """The result itself if it is one, or else that of a check without confirmation."""
    if isinstance(certificate, CheckResult):
        return certificate
    try:
        return examine(load(certificate), confirm=False)
    except Rejected as error:
        return CheckResult(verdict="rejected", reason=str(error))


def as_function(certificate: CertificateLike, box: Domain | None) -> tuple[str, tuple[Axis, ...]]:
    """Its network as a formula, on its own domain or a box of that."""
    result = checked_once(certificate)
    if not result or result.certificate is None:
        raise Invalid(f"the certificate given as the function is {result.verdict}: {result.reason}")
    about = result.certificate.claim.network()
    if result.network is None or about is None:
        raise Invalid("the certificate given as the function has no network")
    axes = box_within(box, about[0])
    return network_formula(result.network, [axis.name for axis in axes]), axes
