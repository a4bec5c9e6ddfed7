"""A Rocq file in the making, in which each thing is defined once and then named."""

from collections import Counter

from ...kernel.numbers import Box, Q
from . import effort
from .syntax import call, listed, literal

CHECKED = "checked"  # proves that a test gives true, by running it
_REPORTS = 20  # of progress, in a long file


class Script:
    def __init__(self) -> None:
        self.seconds = effort.LIBRARY  # that Rocq is estimated to take
        self._sentences: list[tuple[str, float]] = []  # each with the estimate up to its end
        self._names: dict[tuple[str, str], str] = {}
        self._counts = Counter[str]()

    def spend(self, seconds: float) -> None:
        self.seconds += seconds
        effort.require_time(self.seconds)

    def add(self, sentence: str) -> None:
        effort.require_definitions(len(self._sentences) + 1)
        self.spend(effort.DEFINITION)
        self._sentences.append((sentence, self.seconds))

    def _named(self, kind: str, start: str, rest: str) -> str:
        if (kind, rest) not in self._names:
            self._counts[kind] += 1
            self._names[kind, rest] = f"{kind}_{self._counts[kind]}"
            self.add(f"{start} {self._names[kind, rest]} {rest}")
        return self._names[kind, rest]

    def define(self, kind: str, term: str) -> str:
        """The term's name, such as form_12."""
        return self._named(kind, "Definition", f":= {term}.")

    def prove(self, kind: str, statement: str, proof: str, binders: str = "") -> str:
        """The name of a lemma, whose proof no computation looks into."""
        return self._named(kind, "Lemma", f"{binders}: {statement}.\nProof. {proof} Qed.")

    def number(self, q: Q | int) -> str:
        return self.define("n", literal(Q(q)))

    def sides(self, box: Box) -> str:
        return listed(f"({self.number(lo)}, {self.number(hi)})" for lo, hi in box)

    def region(self, box: Box) -> str:
        return self.define("region", call("region_of", self.sides(box)))

    def text(self) -> str:
        lines, reported, span = [], 0, self.seconds - effort.LIBRARY
        for sentence, seconds in self._sentences:
            lines.append(sentence)
            if (done := int(_REPORTS * (seconds - effort.LIBRARY) / span)) > reported and span > _REPORTS:
                lines.append(f'Goal True. idtac "{100 * done // _REPORTS}% checked". Abort.')
                reported = done
        return "\n".join([*lines, ""])
