"""`lemmas`: prove the lemma library for symbolic parameters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, overload

import iuaproof

from ..formats.files import PathLike
from ..kernel.errors import Failure, Invalid
from ..kernel.lemma import Lemma, closure, discharge
from ..kernel.lemmas.library import LIBRARY
from .layout import format_of, paragraph
from .results import R, Result, Rows, Table, Verdict, returning

if TYPE_CHECKING:
    from ..auditing.errata import Erratum


@dataclass(frozen=True, kw_only=True)
class LemmaResult(Result):
    lemma: Lemma = field(repr=False)

    def statement(self) -> dict[str, list[str]]:
        lemma = self.lemma
        return {
            "requires": [str(condition.inequality) for condition in lemma.requires],
            "defines": list(map(str, lemma.defines)),
            "uses": [parent.name for parent in lemma.parents],
            "given": list(map(str, lemma.given)),
            "shows": [str(lemma.goal)],
        }

    def fields(self) -> dict[str, Any]:
        return {
            "id": self.lemma.id,
            "name": self.lemma.name,
            "purpose": self.lemma.purpose,
        } | self.statement()

    def rows(self) -> list[tuple[str, str]]:
        parts = self.statement() | {"uses": [", ".join(self.statement()["uses"])] * bool(self.lemma.parents)}
        lines = [(label if i == 0 else "", text) for label, texts in parts.items() for i, text in enumerate(texts)]
        return [("lemma", self.lemma.name), ("purpose", self.lemma.purpose), *lines]


@dataclass(frozen=True, kw_only=True)
class LemmasResult(Result):
    lemmas: tuple[LemmaResult, ...] = ()

    def fields(self) -> dict[str, Any]:
        return {"lemmas": [lemma.json() for lemma in self.lemmas]}

    def rows(self) -> list[tuple[str, str]]:
        return [(result.lemma.name, f"{result.verdict}: {result.lemma.purpose}") for result in self.lemmas]

    def __str__(self) -> str:
        if not self.lemmas:
            return super().__str__()
        lines = [
            paragraph(r.reason or r.lemma.purpose, f"{r.verdict:<7} {r.lemma.name:<19} ", " " * 28) for r in self.lemmas
        ]
        return "\n".join(
            [
                *lines,
                f"{self.verdict}: {sum(map(bool, self.lemmas))} of {len(self.lemmas)} obligations, by z3",
            ]
        )


def _proved(lemma: Lemma) -> LemmaResult:
    """A lemma counts as proved only with all that it rests on."""
    for needed in closure([lemma]):
        try:
            discharge(needed)
        except Failure as failure:
            verdict: Verdict = "undecided" if failure.verdict == "undecided" else "rejected"
            return LemmaResult(verdict=verdict, reason=f"lemma {needed.name}: {failure}", lemma=lemma)
    return LemmaResult(verdict="proved", lemma=lemma)


@dataclass(frozen=True, kw_only=True)
class ErratumResult(Result):
    """`proved` if the counterexample is reproduced and the lemmas of its repair are proved."""

    erratum: "Erratum" = field(repr=False)
    reproduced: bool
    computed: str
    lemmas: tuple[LemmaResult, ...]

    def fields(self) -> dict[str, Any]:
        erratum = self.erratum
        texts = {"name": erratum.name, "where": erratum.where, "fault": erratum.fault, "repair": erratum.repair}
        lemmas = [result.json() for result in self.lemmas]
        return texts | {"reproduced": self.reproduced, "computed": self.computed, "lemmas": lemmas}

    def rows(self) -> Rows:
        return [
            ("reproduced" if self.reproduced else "NOT SHOWN", self.computed),
            ("repair", self.erratum.repair),
            *((result.verdict, f"lemma {result.lemma.name}") for result in self.lemmas),
        ]

    def __str__(self) -> str:
        head = paragraph(f"{self.erratum.name} ({self.erratum.where}): {self.erratum.fault}", "", "  ")
        return "\n".join([head, *(paragraph(text, f"  {label:<12}", " " * 14) for label, text in self.rows())])


@dataclass(frozen=True, kw_only=True)
class ErrataResult(Result):
    errata: tuple[ErratumResult, ...] = ()

    def fields(self) -> dict[str, Any]:
        return {"errata": [erratum.json() for erratum in self.errata]}

    def rows(self) -> Rows:
        if not self.errata:
            return []
        repairs = [lemma for erratum in self.errata for lemma in erratum.lemmas]
        return [
            ("reproduced", f"{sum(erratum.reproduced for erratum in self.errata)} of {len(self.errata)} examples"),
            ("repairs", f"{sum(map(bool, repairs))} of {len(repairs)} lemmas proved by z3"),
        ]

    def tables(self) -> list[Table]:
        return [
            Table(f"{r.erratum.where}: {r.erratum.name}", ("", r.erratum.fault), list(r.rows())) for r in self.errata
        ]

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.errata), Result.__str__(self)])


def _worst(results: Sequence[Result]) -> tuple[Verdict, str]:
    return next(((result.verdict, result.reason) for result in results if not result), ("proved", ""))


def _documented(result: R, out: PathLike | None) -> R:
    if out is not None:
        iuaproof.report(result, out)
    return result


def _reproduced(erratum: "Erratum") -> ErratumResult:
    (shown, computed), repairs = erratum.compute(), tuple(map(_proved, erratum.lemmas))
    verdict, reason = _worst(repairs) if shown else ("undecided", f"the example {erratum.name!r} is not reproduced")
    return ErratumResult(
        verdict=verdict, reason=reason, erratum=erratum, reproduced=bool(shown), computed=computed, lemmas=repairs
    )


@returning(ErrataResult)
def _errata(name: str | None, out: PathLike | None, *, time_limit: float | None = None) -> ErrataResult:
    from ..auditing.errata import errata

    chosen = [erratum for erratum in errata() if not name or erratum.name == name.strip().lower()]
    if not chosen:
        raise Invalid(f"there is no erratum {name!r}; the names are {', '.join(each.name for each in errata())}")
    results = tuple(map(_reproduced, chosen))
    verdict, reason = _worst(results)
    return _documented(ErrataResult(verdict=verdict, reason=reason, errata=results), out)


def _place(lemma: Lemma) -> tuple[Any, ...]:
    """The paper's lemmas by section and statement, and then ours in the library's order."""
    numbered = re.fullmatch(r"(\w)\.([0-9]+)", lemma.id)
    if numbered is None:
        return ("~", 0, 0)
    part = re.search(r"\(([0-9]+)", lemma.name)
    return (numbered[1], int(numbered[2]), int(part[1]) if part else 0)


@returning(LemmasResult)
def _library(name: str | None, out: PathLike | None, *, time_limit: float | None = None) -> LemmasResult:
    wanted = (name or "").lower().removeprefix("lemma").strip()
    ordered = sorted(LIBRARY, key=_place)
    chosen = [lemma for lemma in ordered if not wanted or wanted in (lemma.id.lower(), lemma.name.lower())]
    if not chosen:
        raise Invalid(f"there is no lemma {name!r}; the ids are {', '.join(dict.fromkeys(x.id for x in ordered))}")
    results = tuple(map(_proved, chosen))
    verdict, reason = _worst(results)
    return _documented(LemmasResult(verdict=verdict, reason=reason, lemmas=results), out)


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
