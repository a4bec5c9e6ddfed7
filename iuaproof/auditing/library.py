"""The lemma library, proved for symbolic parameters; and the errata, with the lemmas of their repairs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from ..kernel.check import check_lemma
from ..kernel.errors import Invalid
from ..kernel.lemma import Lemma
from ..present.document import Table
from ..present.results import Result, Rows, Verdict, filled
from ..present.terminal import paragraph, with_rows
from ..proofs.certificate import obligation
from ..proofs.dependencies import lemma_id
from ..proofs.lemmas.library import LIBRARY
from . import errata
from .errata import Erratum


@dataclass(frozen=True, kw_only=True)
class LemmaResult(Result):
    lemma: Lemma = field(repr=False)

    def statement(self) -> dict[str, list[str]]:
        _, requires, defines, uses, given, shows = structs.astuple(obligation(self.lemma))
        parts = {"requires": requires, "defines": defines, "uses": uses, "given": given, "shows": [shows]}
        return {label: list(lines) for label, lines in parts.items()}

    def fields(self) -> dict[str, Any]:
        return {"id": lemma_id(self.lemma), "name": self.lemma.name, "purpose": self.lemma.purpose} | self.statement()

    def rows(self) -> Rows:
        parts = self.statement()
        parts["uses"] = [", ".join(parts["uses"])]
        lines = [("" if i else label, text) for label, texts in parts.items() for i, text in enumerate(texts)]
        return filled(("lemma", self.lemma.name), ("purpose", self.lemma.purpose), *lines)


@dataclass(frozen=True, kw_only=True)
class LemmasResult(Result):
    lemmas: tuple[LemmaResult, ...] = ()

    def fields(self) -> dict[str, Any]:
        return {"lemmas": [lemma.json() for lemma in self.lemmas]}

    def rows(self) -> Rows:
        return [(result.lemma.name, f"{result.verdict}: {result.lemma.purpose}") for result in self.lemmas]

    def __str__(self) -> str:
        if not self.lemmas:
            return super().__str__()
        lines = (
            paragraph(r.reason or r.lemma.purpose, f"{r.verdict:<7} {r.lemma.name:<19} ", " " * 28) for r in self.lemmas
        )
        total = f"{self.verdict}: {sum(map(bool, self.lemmas))} of {len(self.lemmas)} obligations, by z3"
        return "\n".join([*lines, total])


@dataclass(frozen=True, kw_only=True)
class ErratumResult(Result):
    """`proved` if the counterexample is reproduced and the lemmas of its repair are proved."""

    erratum: Erratum = field(repr=False)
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
        return with_rows(head, self.rows())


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
        return [Table(("", r.erratum.fault), r.rows(), f"{r.erratum.where}: {r.erratum.name}") for r in self.errata]

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.errata), Result.__str__(self)])


def _proved(lemma: Lemma) -> LemmaResult:
    checked = check_lemma(lemma)
    return LemmaResult(verdict=checked.verdict, reason=checked.reason, lemma=lemma)


def _worst(results: Sequence[Result]) -> tuple[Verdict, str]:
    return next(((result.verdict, result.reason) for result in results if not result), ("proved", ""))


def _reproduced(erratum: Erratum) -> ErratumResult:
    shown, computed = erratum.compute()
    repairs = tuple(map(_proved, erratum.lemmas))
    verdict, reason = _worst(repairs) if shown else ("undecided", f"the example {erratum.name!r} is not reproduced")
    return ErratumResult(
        verdict=verdict, reason=reason, erratum=erratum, reproduced=bool(shown), computed=computed, lemmas=repairs
    )


def reproduce_errata(name: str | None) -> ErrataResult:
    known = errata.errata()
    chosen = [erratum for erratum in known if not name or erratum.name == name.strip().lower()]
    if not chosen:
        raise Invalid(f"there is no erratum {name!r}; the names are {', '.join(each.name for each in known)}")
    results = tuple(map(_reproduced, chosen))
    verdict, reason = _worst(results)
    return ErrataResult(verdict=verdict, reason=reason, errata=results)


def _place(lemma: Lemma) -> tuple[Any, ...]:
    """The paper's lemmas by section and statement, and then ours in the library's order."""
    numbered = re.fullmatch(r"(\w)\.([0-9]+)", lemma_id(lemma))
    if numbered is None:
        return ("~", 0, 0)
    part = re.search(r"\(([0-9]+)", lemma.name)
    return (numbered[1], int(numbered[2]), int(part[1]) if part else 0)


def prove_library(name: str | None) -> LemmasResult:
    wanted = (name or "").lower().removeprefix("lemma").strip()
    ordered = sorted(LIBRARY, key=_place)
    chosen = [lemma for lemma in ordered if not wanted or wanted in (lemma_id(lemma).lower(), lemma.name.lower())]
    if not chosen:
        raise Invalid(f"there is no lemma {name!r}; the ids are {', '.join(dict.fromkeys(map(lemma_id, ordered)))}")
    results = tuple(map(_proved, chosen))
    verdict, reason = _worst(results)
    return LemmasResult(verdict=verdict, reason=reason, lemmas=results)
