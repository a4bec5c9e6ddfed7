"""Certificates of format 1, as format 2."""

from typing import Literal

from ..kernel.claims.claim import Data
from .certificate import AnyClaim, AnyStep, Certificate, Obligation


class Format1(Data, frozen=True):
    format: Literal[1]
    claim: AnyClaim
    precision: Literal["float32", "exact"]
    proof: list[AnyStep]
    obligations: list[Obligation]


def migrated(old: Format1) -> Certificate:
    """The claim and the steps are as they were, and so is the network. The obligations keep their old wording."""
    return Certificate(2, old.claim, old.precision, None, old.proof, "format 1", old.obligations)
