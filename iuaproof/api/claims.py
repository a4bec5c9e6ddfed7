"""What the API does differently for each kind of claim."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, Protocol, cast

from ..confirm.approximation import Confirmation
from ..kernel.certificate import Certificate
from ..kernel.check import Checked
from ..kernel.numbers import Box, Q
from .results import Rows


@dataclass(frozen=True)
class Property:
    """A question for a verifier, with its proved answer: does some input in the box make an output unsafe?"""

    box: Box
    unsafe: tuple[tuple[int, Literal["<=", ">="], Q], ...]  # any one of these: output, comparison, bound
    witness: tuple[Q, ...] | None  # an unsafe input; None if there is none


class Kind(Protocol):
    """A module that serves one kind of claim."""

    def describe(self, certificate: Certificate) -> Rows:
        """The claim in words."""

    def fields(self, certificate: Certificate) -> dict[str, Any]:
        """The claim for `--json`."""

    def confirm(self, certificate: Certificate, checked: Checked) -> Confirmation | None:
        """Test a proved claim in mpmath, or raise `Disagreement`."""

    def properties(self, certificate: Certificate, checked: Checked, count: int, seed: int) -> list[Property]:
        """About `count` questions that a proved claim answers; none if it has no network."""

    def trusted(self, certificate: Certificate) -> list[str]:
        """What the proof takes on trust beyond what every proof does."""


def kind_of(certificate: Certificate) -> Kind:
    return cast(Kind, import_module(f".kinds.{certificate.claim.__struct_config__.tag}", __package__))
