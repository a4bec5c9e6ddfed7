"""What every public function returns."""

import html
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeAlias, TypeVar

from ..kernel.boxes import Witness
from ..kernel.errors import Rejected, Undecided
from ..kernel.numbers import Q, nearest, number

Verdict: TypeAlias = Literal["proved", "refuted", "rejected", "invalid", "undecided"]
Rows: TypeAlias = list[tuple[str, str]]

EXIT_CODES = {"proved": 0, "refuted": 1, "rejected": 1, "invalid": 2, "undecided": 3}


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class Result:
    """True only if the verdict is `proved`. Bad input raises `Invalid` and gives no result."""

    verdict: Verdict
    reason: str = ""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def fields(self) -> dict[str, Any]:
        """What `--json` prints besides the verdict."""
        return {}

    def rows(self) -> Rows:
        """Labelled lines for a person, below the verdict."""
        return []

    def tables(self) -> list[Table]:
        """Further detail, for documents and notebooks."""
        return []

    def json(self) -> dict[str, Any]:
        return {"verdict": self.verdict} | ({"reason": self.reason} if self.reason else {}) | self.fields()

    def __str__(self) -> str:
        lines = [_wrapped(self.verdict + (": " if self.reason else ""), self.reason, "  ") or self.verdict]
        return "\n".join(lines + [_wrapped(f"  {label:<13}", text, " " * 15) for label, text in self.rows()])

    def _repr_html_(self) -> str:
        rows = [(self.verdict, self.reason), *self.rows()]
        cells = (f"<tr><th>{html.escape(a)}</th><td><code>{html.escape(b)}</code></td></tr>" for a, b in rows)
        return f'<table class="tex2jax_ignore mathjax_ignore" style="text-align:left">{"".join(cells)}</table>'


def _wrapped(head: str, text: str, indent: str) -> str:
    return textwrap.fill(
        text,
        79,
        initial_indent=head,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def returning(kind: type[R]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Turns `Rejected` and `Undecided` into a result of that verdict."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return function(*args, **kwargs)
            except Rejected as error:
                return kind(verdict="rejected", reason=str(error))
            except Undecided as error:
                return kind(verdict="undecided", reason=str(error))
            except MemoryError:
                return kind(verdict="undecided", reason="the machine ran out of memory")

        return wrapper

    return decorate


def decimal(q: Q) -> str:
    """A number exactly: as a decimal where a short one will do, or else as a fraction."""
    text = f"{nearest(q):.15g}"
    return text if "n" not in text and number(text) == q else str(q)


def shortened(text: str, length: int = 400) -> str:
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters)"


def witness_fields(witness: Witness) -> dict[str, Any]:
    box = [[str(lo), str(hi)] for lo, hi in witness.box]
    return {
        "box": box,
        "output": witness.output,
        "network": list(witness.network),
        "function": list(witness.function),
    }


def witness_rows(names: tuple[str, ...], witness: Witness) -> Rows:
    sides = (f"{name}={decimal(lo)}:{decimal(hi)}" for name, (lo, hi) in zip(names, witness.box, strict=True))
    ranges = (("network", witness.network), ("function", witness.function))
    return [("box", ", ".join(sides)), *((label, f"[{lo:.9g}, {hi:.9g}]") for label, (lo, hi) in ranges)]
