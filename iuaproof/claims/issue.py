"""From the proof that a search finds to a certificate that is checked and written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from ..construct.parameters import NoRoom
from ..formats import certificate as files
from ..formats.files import PathLike
from ..kernel.errors import Undecided
from ..proofs.certificate import certificate_of
from ..proofs.rule import ProofStep
from .kind import C, Kind
from .problem import one_of
from .result import CheckResult, examine

Precision: TypeAlias = Literal["auto", "float32", "exact"]


class Issuer:
    """Make it before the search, since it refuses a file that could not be written, or that is the `source`."""

    def __init__(self, precision: Precision, confirm: bool, out: PathLike | None, source: object = None) -> None:
        one_of(precision, Precision, "the precision")
        if out is not None:
            files.ensure_savable(out, source)
        self.precision, self.confirm, self.out = precision, confirm, out

    def issue(self, kind: type[Kind[C]], claim: C, prove: Callable[[bool], Sequence[ProofStep]]) -> CheckResult:
        """`prove` is told whether weights must be float32, which is tried first. The file's very bytes are checked."""
        reason = ""
        for float32 in (True, False) if self.precision == "auto" else (self.precision == "float32",):
            try:
                data = files.encode(certificate_of(claim, prove(float32), float32))
            except NoRoom:
                raise
            except Undecided as error:
                reason = str(error)
                continue
            result = examine(kind(files.load(data)), self.confirm)
            if result and self.out is not None:
                files.save(data, self.out)
                return replace(result, path=str(self.out))
            if result:
                return result
            reason = f"the proof that the search found did not pass: {result.reason}"
        raise Undecided(reason)
