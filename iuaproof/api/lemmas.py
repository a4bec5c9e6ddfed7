"""`lemmas`: prove the lemma library for symbolic parameters."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from ..kernel.errors import Failure, Invalid
from ..kernel.lemma import Lemma, closure, discharge
from ..kernel.lemmas.library import LIBRARY
from .results import Result, Verdict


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
        lines = [
            textwrap.fill(
                r.reason or r.lemma.purpose,
                79,
                initial_indent=f"{r.verdict:<7} {r.lemma.name:<19} ",
                subsequent_indent=" " * 28,
            )
            for r in self.lemmas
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


def lemmas(name: str | None = None) -> LemmasResult:
    """Prove every lemma, or those with a given id (`4.8`) or name (`4.8(2)`)."""
    wanted = (name or "").lower().removeprefix("lemma").strip()
    chosen = [lemma for lemma in LIBRARY if not wanted or wanted in (lemma.id.lower(), lemma.name.lower())]
    if not chosen:
        raise Invalid(f"there is no lemma {name!r}; the ids are {', '.join(dict.fromkeys(x.id for x in LIBRARY))}")
    results = tuple(map(_proved, chosen))
    failed = next((result for result in results if not result), None)
    return LemmasResult(
        verdict="proved" if failed is None else failed.verdict,
        reason="" if failed is None else failed.reason,
        lemmas=results,
    )
