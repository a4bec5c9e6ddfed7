"""`check`: whether a certificate proves its claim."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

from ..confirm.approximation import Confirmation
from ..formats import certificate as files
from ..formats.files import PathLike, read_bytes
from ..kernel import check as kernel
from ..kernel import tasks
from ..kernel.certificate import Certificate
from ..kernel.errors import Invalid, LostWork, Rejected, require
from ..kernel.formula import CONSTANTS, NAME, parse
from ..kernel.network import Network
from ..kernel.rule import Approximation, Goal, box_of
from ..kernel.rules.extent import Range
from ..kernel.rules.reduction import Reduction
from .claims import kind_of
from .kinds.approximation import domain_text, shadowing
from .problem import Domain, FunctionLike, Number, read_delta, read_domain, read_gap, read_source
from .results import Result, Rows, decimal, returning, shortened


@dataclass(frozen=True, kw_only=True)
class CheckResult(Result):
    certificate: Certificate | None = field(default=None, repr=False)
    checked: kernel.Checked | None = field(default=None, repr=False)  # how far the kernel came
    confirm: Confirmation | None = None
    path: str | None = None

    @property
    def network(self) -> Network | None:
        return self.checked.network if self.checked and self else None

    @property
    def neurons(self) -> int | None:
        return self.network.neurons if self.network else None

    @property
    def depth(self) -> int | None:
        return self.network.depth if self.network else None

    @property
    def delta(self) -> float | None:
        """That of a proved claim, if it has one; the largest, where outputs differ."""
        return max(self.deltas) if self.deltas else None

    @property
    def deltas(self) -> list[float] | None:
        """One for each output."""
        return kind_of(self.certificate).fields(self.certificate).get("deltas") if self and self.certificate else None

    @property
    def lemmas(self) -> list[str]:
        """The ids of the discharged lemmas, the paper's first."""
        ids = {lemma.id for lemma in self.checked.discharged} if self.checked else set()
        return sorted(ids, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(3), name))

    def save(self, path: PathLike) -> None:
        """Write the certificate, as `.json` or `.json.gz`."""
        if not self or self.certificate is None:
            raise Invalid(f"there is no certificate to save: the verdict is {self.verdict}")
        files.save(files.encode(self.certificate), path)

    def fields(self) -> dict[str, Any]:
        found: dict[str, Any] = {"file": self.path} if self.path else {}
        if self and self.certificate:
            found |= {"kind": self.certificate.claim.__struct_config__.tag} | kind_of(self.certificate).fields(
                self.certificate
            )
            if self.network:
                found |= {
                    "neurons": self.neurons,
                    "depth": self.depth,
                    "precision": self.certificate.precision,
                }
            found |= {"lemmas": self.lemmas, "confirm": asdict(self.confirm) if self.confirm else None}
        return found

    def rows(self) -> Rows:
        rows = []
        if self and self.certificate:
            rows += kind_of(self.certificate).describe(self.certificate)
            if self.network:
                rows += [
                    (
                        "network",
                        f"{self.neurons:,} neurons, depth {self.depth}, {self.certificate.precision} weights",
                    )
                ]
            rows += [("lemmas", " ".join(self.lemmas))] if self.lemmas else []
            rows += [("confirmed", str(self.confirm or "not run"))]
        return rows + ([("certificate", self.path)] if self.path else [])


CertificateLike: TypeAlias = PathLike | bytes | Certificate | CheckResult


def load(certificate: CertificateLike) -> Certificate:
    """A certificate from a path, from its bytes or from an earlier result. It is read, not checked."""
    if isinstance(certificate, CheckResult):
        if certificate.certificate is None:
            raise Invalid(f"the result holds no certificate: its verdict is {certificate.verdict}")
        certificate = certificate.certificate
    # An object may have been put together by hand, so it too goes through the reader.
    if isinstance(certificate, Certificate):
        certificate = files.encode(certificate)
    try:
        return files.load(certificate if isinstance(certificate, bytes) else read_bytes(certificate))
    except Rejected as error:
        raise Rejected(f"file: {error}") from error


def examine(certificate: Certificate, confirm: bool = True) -> CheckResult:
    """Run the kernel, and then the confirmation if it proves the claim."""
    checked = kernel.check(certificate)
    confirmation = (
        kind_of(certificate).confirm(certificate, checked) if confirm and checked.verdict == "proved" else None
    )
    return CheckResult(
        verdict=checked.verdict,
        reason=checked.reason,
        certificate=certificate,
        checked=checked,
        confirm=confirmation,
    )


def checked_once(certificate: CertificateLike) -> CheckResult:
    """The result itself if it is one, or else a check without confirmation."""
    return certificate if isinstance(certificate, CheckResult) else check(certificate, confirm=False)


@contextmanager
def _in_claim() -> Iterator[None]:
    """What cannot be read here is the certificate's fault, not the user's."""
    try:
        yield
    except (Invalid, Rejected) as error:
        raise Rejected(f"claim: {error}") from error


def _require_same_function(goal: Goal, function: FunctionLike, domain_is_pinned: bool, **selection: Any) -> None:
    sides = {axis.name: (str(axis.lo), str(axis.hi)) for axis in goal.domain}
    formula, axes = read_source(function, sides, **selection)
    names, other = tuple(axis.name for axis in axes), "claim: the certificate is for another function"
    try:
        pinned = parse(formula, names)
    except Invalid:
        # If it can be read with variables of its own, it is another function, and not the user's error.
        used = set(re.findall(r"(?<![\w.])[^\W\d]\w*+(?!\s*[(\[=])", formula))
        defined = set(re.findall(rf"(?<!\w)({NAME})\s*=", formula))
        parse(formula, tuple(sorted((used - set(CONSTANTS) | set(names)) - defined)))
        raise Rejected(other) from None
    # A file or an expression says itself which names are variables. In typed text, the certificate must not decide.
    is_typed = isinstance(function, str) and formula == function.strip()
    if is_typed and not domain_is_pinned and (taken := ", ".join(shadowing(pinned))):
        raise Rejected(
            f"claim: the certificate takes {taken} for a variable, which changes what the formula means; "
            f"if you mean that, name {taken} in --domain"
        )
    require(names == goal.names and pinned.same_as(goal.graph), other)


def _pin(
    certificate: Certificate,
    function: FunctionLike,
    domain: Domain | None,
    delta: Number | None,
    **selection: Any,
) -> None:
    """Reject a certificate for anything else."""
    claim = certificate.claim
    with _in_claim():
        about = claim.network()
        own = about[0] if about else claim.goal().domain
        box_of(own)
    if domain is not None:
        require(read_domain(domain) == own, f"claim: the certificate is for the domain {shortened(domain_text(own))}")
    if function is not None:
        with _in_claim():
            goal = claim.goal()
            parse(goal.function, goal.names)
        _require_same_function(goal, function, domain is not None, **selection)
    if delta is not None:
        if isinstance(claim, Reduction):
            pinned = read_gap(delta)
        elif isinstance(claim, Approximation | Range):
            with _in_claim():
                parse(claim.function, claim.goal().names)
            pinned = read_delta(delta, claim.function, own)
        else:
            raise Rejected("claim: this kind of certificate has no δ")
        require(pinned == claim.delta, f"claim: the certificate is for δ = {decimal(claim.delta)}")


@returning(CheckResult)
def check(
    certificate: CertificateLike,
    *,
    function: FunctionLike = None,
    domain: Domain | None = None,
    delta: Number | None = None,
    kind: str | None = None,
    network: PathLike | None = None,
    confirm: bool = True,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> CheckResult:
    """Check a certificate. `function`, `domain` and `delta` pin its claim, and `network` an ONNX file.

    A pinned claim must also be of the given `kind`, or else an approximation: a range says nothing of a network.
    """
    if function is None and (name, inputs, output) != (None, None, None):
        raise Invalid("--name, --inputs and --output are for the file of a --function")
    loaded, domain = load(certificate), None if domain == () else domain
    if any(pin is not None for pin in (function, domain, delta, kind)):
        found = loaded.claim.__struct_config__.tag
        require(found == (kind or "approximation"), f"claim: the certificate is of another kind; see --kind {found}")
        _pin(loaded, function, domain, delta, name=name, inputs=inputs, output=output)
    result = examine(loaded, confirm)
    if result and network is not None:
        from .export import require_same_network

        require_same_network(result, network)
    return (
        result if isinstance(certificate, bytes | Certificate | CheckResult) else replace(result, path=str(certificate))
    )


@dataclass(frozen=True, kw_only=True)
class Summary(Result):
    """What a check prints, without the certificate and the network, which may be large or on another machine."""

    printed: dict[str, Any] = field(default_factory=dict)
    described: Rows = field(default_factory=list)

    def fields(self) -> dict[str, Any]:
        return self.printed

    def rows(self) -> Rows:
        return self.described


def _summarise(options: dict[str, Any], named: tuple[str, PathLike | bytes]) -> Result:
    try:
        result = replace(check(named[1], **options), path=named[0])
    except Invalid as error:
        return Summary(verdict="invalid", reason=str(error), printed={"file": named[0]})
    return Summary(
        verdict=result.verdict,
        reason=result.reason,
        skipped=result.skipped,
        printed=result.fields(),
        described=result.rows(),
    )


def check_many(certificates: Sequence[tuple[str, PathLike | bytes]], **options: Any) -> Iterator[Result]:
    """One result for each named certificate, in order and as they come. A bad one does not stop the rest."""
    work, executor = partial(_summarise, options), tasks.executor.get()
    if len(certificates) == 1 or executor is map:
        yield from map(work, certificates)
        return
    located = [
        (name, source if isinstance(source, bytes) else os.path.abspath(source)) for name, source in certificates
    ]
    done, reason = 0, "a worker lost part of its work"
    try:
        for result in tasks.tracked(executor(work, located), len(located), "checking files"):
            yield result
            done += 1
    except LostWork as error:
        reason = str(error)
    for name, _ in certificates[done:]:
        yield Summary(verdict="undecided", reason=reason, printed={"file": name}, described=[("certificate", name)])
