"""The result of a check, and of every command that makes a certificate."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..confirm.confirmation import Confirmation
from ..formats import certificate as files
from ..formats.files import PathLike
from ..formats.wording import counted
from ..kernel.errors import Invalid
from ..kernel.interval import Array
from ..kernel.network import Network
from ..kernel.numbers import nearest
from ..present.document import Figure
from ..present.results import Result, Rows, filled
from ..proofs.certificate import Certificate
from ..proofs.dependencies import lemma_id
from ..proofs.sizes import depth_of, neurons_of
from ..proofs.steps import tag_of
from .calling import Evaluator
from .checking import Checked, check
from .kind import Kind, network_of


@dataclass(frozen=True, kw_only=True)
class CheckResult(Result):
    kind: Kind[Any] | None = field(default=None, repr=False)
    checked: Checked | None = field(default=None, repr=False)  # how far the kernel came
    confirm: Confirmation | None = None
    path: str | None = None
    notes: tuple[str, ...] = ()  # from reading the input and from the search; a later check has none

    @property
    def certificate(self) -> Certificate | None:
        return self.kind.certificate if self.kind else None

    @property
    def network(self) -> Network | None:
        return self.checked.network if self.checked and self else None

    @property
    def neurons(self) -> int | None:
        return neurons_of(self.network) if self.network else None

    @property
    def weights(self) -> int | None:
        """How many are not zero. Biases are not counted."""
        return sum(int(np.count_nonzero(layer.weights)) for layer in self.network.layers) if self.network else None

    @property
    def depth(self) -> int | None:
        return depth_of(self.network) if self.network else None

    @property
    def delta(self) -> float | None:
        """That of a proved claim, if it has one; the largest, where outputs differ."""
        return max(self.deltas) if self.deltas else None

    @property
    def deltas(self) -> list[float] | None:
        """One for each output."""
        return list(map(nearest, self.kind.deltas())) or None if self and self.kind else None

    @property
    def output_names(self) -> list[str] | None:
        """If the formula gives its outputs names."""
        return self.fields().get("output_names")

    @property
    def lemmas(self) -> list[str]:
        """The ids of the lemmas that the check followed, the paper's first."""
        ids = {lemma_id(lemma) for lemma in self.checked.lemmas} if self.checked else set()
        return sorted(ids, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(3), name))

    @cached_property
    def _evaluator(self) -> Evaluator:
        if not (self and self.kind and self.checked):
            raise Invalid(f"there is no network to call: the verdict is {self.verdict}")
        network, (domain, _) = network_of(self.checked), self.kind.claim.network()
        # A classifier has no δ. Its outputs are scores, of about 1.
        return Evaluator(network, domain, self.kind.certificate.arithmetic, self.deltas or [2.0**-10])

    def __call__(self, points: ArrayLike) -> Array:
        """The network at points × inputs of the domain, as points × outputs. An approximation's are within δ of f."""
        return self._evaluator(points)

    def save(self, path: PathLike) -> None:
        """Write the certificate, as `.json` or `.json.gz`."""
        if not self or self.certificate is None:
            raise Invalid(f"there is no certificate to save: the verdict is {self.verdict}")
        files.save(files.encode(self.certificate), path)

    def fields(self) -> dict[str, Any]:
        found: dict[str, Any] = {"file": self.path} if self.path else {}
        if self and self.kind:
            found |= {"kind": tag_of(self.kind.claim)} | self.kind.fields()
            if self.network:
                found |= {"neurons": self.neurons, "weights": self.weights, "depth": self.depth}
                found["precision"] = self.kind.certificate.precision
            found |= {"lemmas": self.lemmas, "confirm": self.confirm.fields() if self.confirm else None}
        return found | ({"notes": list(self.notes)} if self.notes else {})

    def plots(self) -> list[Figure]:
        from .drawing import first_figure

        return first_figure(self.kind, self.checked) if self.kind and self.checked else []

    def rows(self) -> Rows:
        if not (self and self.kind):
            return filled(("certificate", self.path))
        neurons = counted(self.neurons or 0, "neuron")
        weights = counted(self.weights or 0, f"{self.kind.certificate.precision} weight")
        return filled(
            ("claim", self.kind.statement()),
            *self.kind.rows(),
            *(("trusted", text) for text in self.kind.trusted()),
            ("network", f"{neurons}, depth {self.depth}, {weights}" if self.network else None),
            ("lemmas", " ".join(self.lemmas)),
            ("confirmed", str(self.confirm or "not run")),
            ("certificate", self.path),
            *(("note", note) for note in self.notes),
        )


def require_confirmation(confirm: bool, confirm_all: bool) -> None:
    if confirm_all and not confirm:
        raise Invalid("`confirm_all` contradicts turning the confirmation off")


def examine(kind: Kind[Any], confirm: bool, confirm_all: bool = False) -> CheckResult:
    """Run the kernel, and then the confirmation if it proves the claim."""
    checked = check(kind.certificate)
    run = kind.confirm_all if confirm_all else kind.confirm
    confirmation = run(checked) if confirm and checked.verdict == "proved" else None
    return CheckResult(verdict=checked.verdict, reason=checked.reason, kind=kind, checked=checked, confirm=confirmation)
