"""Makes every export that is asked for, and only then writes them."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..claims.checking import Checked
from ..claims.kind import Kind
from ..claims.problem import one_of
from ..formats.c.file import Storage
from ..formats.files import PathLike, ensure_writable, write_bytes
from ..formats.folders import ensure_vacant, write_folder
from ..formats.smtlib import script
from ..formats.wording import counted, runtime_bits
from ..kernel.errors import Invalid
from ..kernel.network import Network
from ..kernel.precision import PRECISIONS, PrecisionName
from ..present.results import Result, Rows, filled
from ..proofs.sizes import depth_of, neurons_of
from .benchmark import benchmark_files, settled
from .source import c_source, ensure_ours

if TYPE_CHECKING:  # it loads onnx, which C and SMT-LIB need not wait for
    from .network import Form, Operator

MAX_PROPERTIES = 10_000
_CHOICES = (
    "ONNX (`out='NET.onnx'`), C (`out='NAME.c'`), Rocq (`rocq='DIR'`), SMT-LIB (`smtlib='DIR'`) or "
    "VNN-LIB (`benchmark='DIR'`)"
)


@dataclass(frozen=True)
class Destinations:
    out: PathLike | None  # the network
    form: Form
    smtlib: PathLike | None
    benchmark: PathLike | None
    rocq: PathLike | None
    count: int  # of the benchmark's properties
    seed: int

    @property
    def is_c(self) -> bool:
        return self.out is not None and Path(self.out).suffix.lower() == ".c"

    def _ensure_file(self, out: PathLike) -> None:
        if (suffix := Path(out).suffix).lower() not in (".onnx", ".c", ""):
            raise Invalid(f"cannot write {out}: export has no {suffix} format. It writes {_CHOICES}")
        ensure_writable(out)
        if self.is_c:
            ensure_ours(out)
            if self.form != "auto" and self.benchmark is None:
                raise Invalid(f"`form` is that of an ONNX file, and {out} is C")

    def ensure_possible(self, certificate: str | None) -> None:
        """Fail before the work. `certificate` is its file, if it has one."""
        if self.form != "auto":
            from .network import Form

            one_of(self.form, Form, "the form")
        if not 2 <= self.count <= MAX_PROPERTIES:
            raise Invalid(f"the count of properties must be from 2 to {MAX_PROPERTIES:,}, not {self.count}")
        if self.seed < 0:
            raise Invalid(f"the seed must not be negative, as {self.seed} is")
        places = [place for place in (self.out, self.smtlib, self.benchmark, self.rocq) if place is not None]
        if not places:
            raise Invalid(f"say what to write: {_CHOICES}")
        if "" in places:
            raise Invalid("the name of a file or folder to write is empty")
        if self.out is not None:
            self._ensure_file(self.out)
        for folder in filter(None, (self.smtlib, self.benchmark, self.rocq)):
            ensure_vacant(folder)
        for inner, outer in itertools.permutations(filter(None, [*places, certificate]), 2):
            if Path(inner).resolve().is_relative_to(Path(outer).resolve()):
                raise Invalid(f"{inner} and {outer} overlap: the certificate and each export need a place of their own")


_FORMS = {"dense": "dense layers joined by Add", "gather": "gather, which not every verifier reads"}
_STORAGE = {"stack": "on the stack", "static": "of static memory, so call the functions from one thread at a time"}
_PROVISOS: dict[Operator, str] = {
    "exact": "",
    "standard": ", if the runtime's activation is within 2^-{bits}·max(1, |t|) of the true value t",
    "function": ", if the runtime's exp, log and the like are right to a few units in the last place",
}


@dataclass(frozen=True, kw_only=True)
class ExportResult(Result):
    """What was written. A field is None if it was not asked for."""

    file: str | None = None
    form: str | None = None
    bytes: int | None = None
    neurons: int | None = None
    depth: int | None = None
    operator: Operator | None = None
    precision: PrecisionName | None = None
    functions: list[str] | None = None  # that the C file defines
    memory: int | None = None  # bytes of values in a call of one
    storage: Storage | None = None
    benchmark: str | None = None
    safe: int | None = None
    unsafe: int | None = None
    smtlib: str | None = None
    obligations: int | None = None
    rocq: str | None = None
    rocq_minutes: int | None = None  # that `make` is estimated to take

    def fields(self) -> dict[str, Any]:
        shared = ("verdict", "reason", "skipped")
        return {key: value for key, value in vars(self).items() if value is not None and key not in shared}

    def rows(self) -> Rows:
        precision = PRECISIONS[self.precision or "exact"]
        covers = f"the claim covers evaluation in any order of summation, for {precision.name} inputs in the domain"
        warning = "one ONNX function; interval bounds taken operator by operator inside it are not certified"
        functions, minutes = " and ".join(self.functions or ()), counted(self.rocq_minutes or 0, "minute")
        neurons = counted(self.neurons or 0, "neuron")
        return filled(
            ("file", self.file),
            ("form", self.form and _FORMS[self.form]),
            ("network", self.precision and f"{neurons}, depth {self.depth}, {self.bytes:,} bytes"),
            ("functions", self.storage and f"{functions}; the guarantee is at the top of the file"),
            ("memory", self.storage and f"{self.memory:,} bytes {_STORAGE[self.storage]}"),
            (precision.name, self.operator and covers + _PROVISOS[self.operator].format(bits=runtime_bits(precision))),
            ("activation", warning if self.operator == "function" else None),
            (
                "benchmark",
                self.benchmark and f"{self.safe} safe and {self.unsafe} unsafe properties in {self.benchmark}",
            ),
            ("SMT-LIB", self.smtlib and f"{counted(self.obligations or 0, 'obligation')} in {self.smtlib}"),
            ("Rocq", self.rocq and f"run make in {self.rocq} to check the theorem, in about {minutes}"),
        )


def _scripts(kind: Kind[Any], checked: Checked) -> dict[str, bytes]:
    lemmas = checked.trace.discharged
    width = len(str(len(lemmas)))
    texts = {
        f"{i:0{width}}-lemma-{re.sub(r'[^A-Za-z0-9.]+', '-', lemma.name).strip('-')}": script(lemma)
        for i, lemma in enumerate(lemmas, 1)
    }
    texts |= {f"step-{i}": text for i, text in kind.queries().items()}
    return {f"{name}.smt2": text.encode() for name, text in texts.items()}


Folders: TypeAlias = dict[PathLike, dict[str, bytes]]


def _network_files(kind: Kind[Any], network: Network, to: Destinations) -> tuple[ExportResult, bytes, Folders]:
    """What goes to `out`, and the benchmark."""
    precision, data, folders = kind.certificate.arithmetic, b"", Folders()
    result = ExportResult(verdict="proved", neurons=neurons_of(network), depth=depth_of(network))
    if to.out is not None and to.is_c:
        text, functions, memory, storage = c_source(kind, network, to.out)
        result, data = replace(result, functions=functions, memory=memory, storage=storage), text.encode("ascii")
    if to.benchmark is not None or not to.is_c:
        from .network import exported

        model, form, operator = exported(network, kind.certificate, to.form)
        result, data = replace(result, form=form, operator=operator), data or model
    if to.benchmark is not None:
        questions = settled(network, kind.properties(network, to.count, to.seed), precision)
        safe = sum(question.witness is None for question in questions)
        folders[to.benchmark] = benchmark_files(model, len(network.outputs), questions, precision)
        result = replace(result, benchmark=str(to.benchmark), safe=safe, unsafe=len(questions) - safe)
    return replace(result, bytes=len(data), precision=precision.name), data, folders


def write_exports(kind: Kind[Any], checked: Checked, to: Destinations) -> ExportResult:
    """Of a proved certificate."""
    result, data, folders = ExportResult(verdict="proved"), b"", Folders()
    if to.out is not None or to.benchmark is not None:
        if checked.network is None:
            raise Invalid("this kind of certificate has no network; `smtlib` writes its obligations")
        result, data, folders = _network_files(kind, checked.network, to)
    if to.smtlib is not None:
        folders[to.smtlib] = _scripts(kind, checked)
        result = replace(result, smtlib=str(to.smtlib), obligations=len(folders[to.smtlib]))
    if to.rocq is not None:
        from .rocq.folder import rocq_files

        folders[to.rocq], seconds = rocq_files(kind.certificate, checked.network)
        result = replace(result, rocq=str(to.rocq), rocq_minutes=math.ceil(seconds / 60))
    for path, files in folders.items():
        write_folder(path, files)
    if to.out is None:
        return result
    write_bytes(to.out, data)
    return replace(result, file=str(to.out))
