"""Turns whatever stands for a function into a formula."""

from dataclasses import dataclass
from typing import Any

from ..kernel.errors import Invalid
from ..kernel.rule import Axis
from .files import PathLike


@dataclass(frozen=True)
class Source:
    formula: str
    domain: tuple[Axis, ...] | None


def read_function(
    function: Any,
    domain: tuple[Axis, ...] | None,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
) -> Source:
    """The formula, with the user's domain or else the file's own."""
    return Source(str(function).strip(), domain)


def read_domain_file(path: PathLike) -> tuple[Axis, ...]:
    raise Invalid(f"cannot read a domain from {path}")
