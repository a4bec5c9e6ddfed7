"""`lemmas`: prove the lemma library for symbolic parameters."""

from typing import Literal, overload

from ..auditing.library import ErrataResult, LemmasResult, prove_library, reproduce_errata
from ..formats.files import PathLike
from ..present.publish import format_of
from .public import R, returning


def _documented(result: R, out: PathLike | None) -> R:
    if out is not None:
        from ..reporting.reports import write_report

        write_report(result, out)
    return result


@returning(LemmasResult)
def _library(name: str | None, out: PathLike | None, *, time_limit: float | None = None) -> LemmasResult:
    return _documented(prove_library(name), out)


@returning(ErrataResult)
def _errata(name: str | None, out: PathLike | None, *, time_limit: float | None = None) -> ErrataResult:
    return _documented(reproduce_errata(name), out)


@overload
def lemmas(
    name: str | None = None,
    *,
    errata: Literal[False] = False,
    out: PathLike | None = None,
    time_limit: float | None = None,
) -> LemmasResult: ...
@overload
def lemmas(
    name: str | None = None, *, errata: Literal[True], out: PathLike | None = None, time_limit: float | None = None
) -> ErrataResult: ...
@overload
def lemmas(
    name: str | None = None, *, errata: bool, out: PathLike | None = None, time_limit: float | None = None
) -> LemmasResult | ErrataResult: ...
def lemmas(
    name: str | None = None, *, errata: bool = False, out: PathLike | None = None, time_limit: float | None = None
) -> LemmasResult | ErrataResult:
    """Prove every lemma, or those with a given id (`4.8`) or name (`4.8(2)`), and write them to the document `out`.

    With `errata`, recompute the counterexamples to the paper's text instead, and prove their repairs.
    """
    if out is not None:
        format_of(out)
    return (_errata if errata else _library)(name, out, time_limit=time_limit)
