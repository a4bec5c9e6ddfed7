"""The certificate: one JSON document, read as untrusted input."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, NoReturn

import msgspec

from .errors import Invalid, Rejected, require
from .lemma import Lemma, closure
from .numbers import Q, number
from .rule import Approximation, Data, Step
from .rules import compose, extent, reduction, robust
from .rules.affine import Affine
from .rules.grid import Grid
from .rules.tree import Tree

AnyClaim = Approximation | robust.AnyClaim | extent.AnyClaim | reduction.AnyClaim
AnyStep = Affine | Grid | Tree | compose.AnyStep | robust.AnyStep | extent.AnyStep | reduction.AnyStep


class Obligation(Data, frozen=True):
    """A lemma as text. The kernel derives these itself; the certificate lists them for its readers."""

    lemma: str
    requires: tuple[str, ...]
    defines: tuple[str, ...]
    uses: tuple[str, ...]
    given: tuple[str, ...]
    shows: str


class Certificate(Data, frozen=True):
    format: Literal[1]
    claim: AnyClaim
    precision: Literal["float32", "exact"]
    proof: list[AnyStep]  # each step cites only earlier ones, and the last proves the claim
    obligations: list[Obligation]


@cache
def _obligation(lemma: Lemma) -> Obligation:
    return Obligation(
        lemma.name,
        tuple(str(condition.inequality) for condition in lemma.requires),
        tuple(map(str, lemma.defines)),
        tuple(parent.name for parent in lemma.parents),
        tuple(map(str, lemma.given)),
        str(lemma.goal),
    )


def obligations(proof: Iterable[Step]) -> list[Obligation]:
    return [_obligation(lemma) for lemma in closure(lemma for step in proof for lemma in step.lemmas())]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        require(key not in found, f"the key {key!r} appears twice")
        found[key] = value
    return found


def _inexact(text: str) -> NoReturn:
    raise Rejected(f'{text[:40]} is not exact; numbers are strings such as "3/10"')


def _rational(_: type, value: Any) -> Q:
    if not isinstance(value, str):
        raise TypeError('Expected a number as a string, such as "3/10"')
    try:
        return number(value)
    except Invalid as error:
        raise ValueError(str(error)) from error


def decode(data: bytes) -> Certificate:
    try:
        document = json.loads(data, object_pairs_hook=_unique, parse_float=_inexact, parse_constant=_inexact)
    except UnicodeDecodeError as error:
        raise Rejected("it is not text, so it is not a certificate") from error
    except (ValueError, RecursionError) as error:
        raise Rejected(f"it is not complete JSON: {error}" if data.strip() else "the file is empty") from error
    try:
        return msgspec.convert(document, Certificate, dec_hook=_rational)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Rejected(f"it is not a certificate of format 1: {error}") from error
