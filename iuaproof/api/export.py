"""`export`: a certified network, its lemmas and its properties in other tools' formats."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ..confirm.float32 import float32_bounds
from ..formats import onnx_activation, onnx_compare, onnx_write
from ..formats.files import PathLike, ensure_writable, read_bytes, write_bytes
from ..formats.folders import ensure_vacant, write_folder
from ..formats.onnx_rounding import doubtful_argument
from ..formats.smtlib import script
from ..formats.writing import counted
from ..kernel.certificate import Certificate
from ..kernel.check import Checked
from ..kernel.errors import Invalid, Rejected, Undecided, require
from ..kernel.evidence import as_interval
from ..kernel.network import Network
from ..kernel.rule import Axis, box_of
from ..kernel.squash import RUNTIME_ERROR
from .benchmark import benchmark_files, settled
from .certify import one_of
from .check import CertificateLike, CheckResult, checked_once
from .claims import kind_of
from .results import Result, Rows, returning

Form: TypeAlias = Literal["auto", "dense", "gather"]

MAX_PROPERTIES = 10_000


@dataclass(frozen=True, kw_only=True)
class ExportResult(Result):
    """What was written. A field is None if it was not asked for."""

    file: str | None = None
    form: str | None = None
    bytes: int | None = None
    neurons: int | None = None
    depth: int | None = None
    # How activations are computed: by none or by ReLU, which are exact, by ONNX's own operator, or by a function.
    operator: Literal["exact", "standard", "function"] | None = None
    benchmark: str | None = None
    safe: int | None = None
    unsafe: int | None = None
    smtlib: str | None = None
    obligations: int | None = None

    def fields(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if value is not None and key not in ("verdict", "reason", "skipped")
        }

    def rows(self) -> Rows:
        rows = [("file", self.file)] if self.file else []
        if self.form:
            forms = {"dense": "dense layers joined by Add", "gather": "gather, which not every verifier reads"}
            rounding = "the claim covers evaluation in any order of summation, for float32 inputs in the domain"
            if self.operator == "function":
                rounding += ", if the runtime's exp, log and the like are right to a few units in the last place"
            elif self.operator == "standard":
                rounding += ", if the runtime's activation is within 2^-20·max(1, |t|) of the true value t"
            rows += [
                ("form", forms[self.form]),
                ("network", f"{self.neurons:,} neurons, depth {self.depth}, {self.bytes:,} bytes"),
                ("float32", rounding),
            ]
        if self.operator == "function":
            warning = "one ONNX function; interval bounds taken operator by operator inside it are not certified"
            rows += [("activation", warning)]
        if self.benchmark:
            rows += [("benchmark", f"{self.safe} safe and {self.unsafe} unsafe properties in {self.benchmark}")]
        if self.smtlib:
            rows += [("SMT-LIB", f"{counted(self.obligations or 0, 'obligation')} in {self.smtlib}")]
        return rows


def require_same_network(result: CheckResult, path: PathLike) -> None:
    """Reject unless the file is the certified network, in either form."""
    data = read_bytes(path, onnx_write.LIMIT_BYTES + 2**28)
    if result.network is None or result.certificate is None:
        raise Rejected("network: this kind of certificate has no network")
    require(result.certificate.precision == "float32", "network: a certificate with exact weights has no ONNX export")
    fault = onnx_compare.difference(data, result.network)
    require(fault is None, f"network: {path} is not the certified network: {fault}")
    _operator(result.network, result.certificate)


def _reach(network: Network, domain: tuple[Axis, ...]) -> tuple[float, float]:
    """Bounds on every argument that an activation gets in float32, if those of earlier layers keep to the allowance."""
    arguments = [replace(layer, activation=None) for layer in network.layers if layer.activation]
    outputs = tuple(range(network.size, network.size + sum(map(len, arguments))))
    probed = Network(network.inputs, (*network.layers, *arguments), outputs)
    bounds = float32_bounds(probed, as_interval([box_of(domain)]).in_doubles())
    return float(bounds.lo.min()), float(bounds.hi.max())


def _operator(network: Network, certificate: Certificate) -> Literal["exact", "standard", "function"]:
    """How the export computes its activation. A formula that floating point cannot follow is refused."""
    activation = next((layer.activation for layer in network.layers if layer.activation), None)
    about = certificate.claim.network()
    if activation is None or about is None:
        return "exact"
    if operator := onnx_activation.native(activation):
        return "exact" if operator == "Relu" else "standard"
    z = doubtful_argument(onnx_activation.function_of(activation), *_reach(network, about[0]), RUNTIME_ERROR)
    if z is not None:
        raise Undecided(
            f"in ONNX the activation's rounding error near x = {z:.9g} is not shown to be within 2^-20·max(1, |t|) of "
            "its value t, and more would break the claim; write its formula so that it neither overflows nor cancels"
        )
    return "function"


def _obligations(certificate: Certificate, checked: Checked) -> Iterator[tuple[str, str]]:
    width = len(str(len(checked.discharged)))
    for i, lemma in enumerate(checked.discharged, 1):
        yield f"{i:0{width}}-lemma-{re.sub(r'[^A-Za-z0-9.]+', '-', lemma.name).strip('-')}.smt2", script(lemma)
    for i, step in enumerate(certificate.proof):
        query = getattr(step, "smtlib", None)  # a rule that asks z3 a question of its own
        if query and (text := query(certificate.claim)) is not None:
            yield f"step-{i}.smt2", text


def _ensure_places(certificate: CertificateLike, out: PathLike | None, *folders: PathLike | None) -> None:
    places = [place for place in (out, *folders) if place is not None]
    if not places:
        raise Invalid("say what to write: -o NET.onnx, --smtlib DIR or --benchmark DIR")
    if "" in places:
        raise Invalid("the name of a file or folder to write is empty")
    if not isinstance(certificate, bytes | Certificate | CheckResult):
        places.append(certificate)
    if out is not None:
        if (suffix := Path(out).suffix).lower() not in (".onnx", ""):
            raise Invalid(
                f"cannot write {out}: export has no {suffix} format. It writes ONNX (-o NET.onnx), "
                "SMT-LIB (--smtlib DIR) and VNN-LIB (--benchmark DIR)"
            )
        ensure_writable(out)
    for folder in folders:
        if folder is not None:
            ensure_vacant(folder)
    for inner, outer in itertools.permutations(places, 2):
        if Path(inner).resolve().is_relative_to(Path(outer).resolve()):
            raise Invalid(f"{inner} and {outer} overlap: the certificate and each export need a place of their own")


@returning(ExportResult)
def export(
    certificate: CertificateLike,
    out: PathLike | None = None,
    *,
    smtlib: PathLike | None = None,
    benchmark: PathLike | None = None,
    form: Form = "auto",
    count: int = 20,
    seed: int = 0,
    time_limit: float | None = None,
) -> ExportResult:
    """Write the network to `out`, the lemmas to the folder `smtlib`, and `count` properties to the folder `benchmark`.

    The certificate is checked first, unless it is given as the result of `certify` or `check`.
    """
    one_of(form, Form, "the form")
    if not 2 <= count <= MAX_PROPERTIES:
        raise Invalid(f"the count of properties must be from 2 to {MAX_PROPERTIES:,}, not {count}")
    if seed < 0:
        raise Invalid(f"the seed must not be negative, as {seed} is")
    _ensure_places(certificate, out, smtlib, benchmark)
    proof = checked_once(certificate)
    if not proof or proof.certificate is None or proof.checked is None:
        return ExportResult(verdict=proof.verdict, reason=proof.reason)

    result, network, model, folders = ExportResult(verdict="proved"), proof.network, b"", []
    if out is not None or benchmark is not None:
        if network is None:
            raise Invalid("this kind of certificate has no network; --smtlib writes its obligations")
        if proof.certificate.precision != "float32":
            raise Undecided(
                "the certificate has exact weights, and float32 is not shown to meet its claim, so nothing was "
                "written. Certify again with --precision float32, which says what stands in the way; a larger δ, "
                "a domain nearer to 0, or another construction or activation may help"
            )
        if form == "auto":
            form = "dense" if onnx_write.dense_bytes(network) <= onnx_write.SMALL_BYTES else "gather"
        operator, model = _operator(network, proof.certificate), onnx_write.model(network, form).SerializeToString()
        result = replace(
            result, form=form, bytes=len(model), neurons=network.neurons, depth=network.depth, operator=operator
        )
        if benchmark is not None:
            asked = kind_of(proof.certificate).properties(proof.certificate, proof.checked, count, seed)
            questions = settled(network, asked)
            safe = sum(question.witness is None for question in questions)
            folders.append((benchmark, benchmark_files(model, len(network.outputs), questions)))
            result = replace(result, benchmark=str(benchmark), safe=safe, unsafe=len(questions) - safe)
    if smtlib is not None:
        scripts = {name: text.encode() for name, text in _obligations(proof.certificate, proof.checked)}
        folders.append((smtlib, scripts))
        result = replace(result, smtlib=str(smtlib), obligations=len(scripts))

    for path, files in folders:
        write_folder(path, files)
    if out is not None:
        write_bytes(out, model)
    return replace(result, file=None if out is None else str(out))
