"""The check once more, with each application of a lemma written down."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ...kernel.builder import Builder, Form
from ...kernel.facts import Fact, Proof
from ...kernel.lemma import Lemma
from ...kernel.numbers import Q
from ...kernel.precision import Precision
from ...kernel.terms import Term, Values
from . import effort


@dataclass(frozen=True, eq=False)
class Use:
    """A lemma at a step's parameters. The fields are those of the kernel's `Inference`."""

    lemma: Lemma
    values: Values
    known: Sequence[Fact]
    chosen: Sequence[Term]


@dataclass(frozen=True, eq=False)
class Application:
    use: Use
    arguments: tuple[Any, ...]  # the premises' facts, and then the chosen numbers
    built: list[Form]  # its units, lone ReLUs and totals, the inner ones first
    conclusion: Fact


class _Noting:
    """A builder that notes what some of its methods build, each in a list."""

    def __init__(self, builder: Builder, notes: Mapping[str, list[Form]]) -> None:
        self._builder, self._notes = builder, notes

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._builder, name)

        def build(*arguments: Form | Q) -> Form:
            self._notes[name].append(member(*arguments))
            return self._notes[name][-1]

        return build if name in self._notes else member


class Transcript(Proof):
    """A proof that keeps its applications. Every other fact that they take is an axiom's.

    It gives no verdict, and must run in one process.
    """

    def __init__(self, precision: Precision) -> None:
        super().__init__(precision)
        self.applications: list[Application] = []
        self.signed: list[Form] = []  # the neurons of a signed network, which its axiom builds
        self._built: list[Form] = []

    @property
    def builder(self) -> Builder:
        notes = dict.fromkeys(("unit", "relu", "total"), self._built) | {"_value": self.signed}
        return cast(Builder, _Noting(super().builder, notes))

    def inference(
        self, lemma: Lemma, values: Values, known: Sequence[Fact], chosen: Sequence[Term]
    ) -> Callable[..., Fact]:
        use, infer = Use(lemma, values, known, chosen), super().inference(lemma, values, known, chosen)

        def apply(*arguments: Any) -> Fact:
            effort.require_definitions(len(self.applications) + 1)
            self._built.clear()
            conclusion = infer(*arguments)
            self.applications.append(Application(use, arguments, [*self._built], conclusion))
            return conclusion

        return apply
