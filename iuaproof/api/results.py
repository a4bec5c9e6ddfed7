"""What every public function returns."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any, Literal, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np

from .. import calls
from ..formats.sources import on_table_read
from ..kernel.boxes import Witness
from ..kernel.errors import LostWork, Rejected, Undecided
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
    skipped: tuple[int, ...] | None = None  # the lines left out of the table that gave the function, if one did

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
        found: dict[str, Any] = {"verdict": self.verdict} | ({"reason": self.reason} if self.reason else {})
        found |= self.fields()
        if self.skipped is not None:  # labelled points have a `skipped` of their own
            found["function_skipped" if "skipped" in found else "skipped"] = list(self.skipped)
        return found

    def left_out(self) -> Rows:
        if not self.skipped:
            return []
        lines = f"line{'s' * (len(self.skipped) > 1)} {shortened(', '.join(map(str, self.skipped)))}"
        return [("left out", f"{lines} of the table, taken for titles, comments, units or notes")]

    def __str__(self) -> str:
        lines = [_wrapped(self.verdict + (": " if self.reason else ""), self.reason, "  ") or self.verdict]
        rows = [*self.rows(), *self.left_out()]
        return "\n".join(lines + [_wrapped(f"  {label:<12} ", text, " " * 15) for label, text in rows])

    def _repr_html_(self) -> str:
        """The class names keep a notebook from reading users' dollar signs as mathematics."""
        rows = [(self.verdict, self.reason), *self.rows(), *self.left_out()]
        parts = ["".join(f"<tr>{_cells('th', [label])}{_cells('td', [text])}</tr>" for label, text in rows)]
        for table in self.tables():
            body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in table.rows)
            caption = f'<caption style="caption-side:top;text-align:left">{html.escape(table.title)}</caption>'
            parts.append(f"{caption}<tr>{_cells('th', table.header)}</tr>{body}")
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(f"<table>{part}</table>" for part in parts)}</div>'


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f'<{tag} style="text-align:left;vertical-align:top">{html.escape(text)}</{tag}>' for text in texts)


def _wrapped(head: str, text: str, indent: str) -> str:
    """Within 80 columns. A long formula breaks after an operator, a path stays whole, and a number keeps its δ."""
    room = 79 - max(len(head), len(indent))

    def broken(word: re.Match[str]) -> str:
        pieces = rf".{{1,{max(room, 20)}}}(?:$|(?<=[-+*,;])(?<!\d[eE][-+])(?!\*))|.+"
        return " ".join(re.findall(pieces, word[0])) if re.search("[(*^]", word[0]) else word[0]

    glued = re.sub(r"(?<=\d) δ", "\N{NO-BREAK SPACE}δ", re.sub(r"\S+", broken, text))
    filled = textwrap.fill(
        glued, 79, initial_indent=head, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return filled.replace("\N{NO-BREAK SPACE}δ", " δ")


P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def returning(kind: type[R]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Makes a function public: it takes `time_limit`, is safe in threads, and ends in a result or in `Invalid`.

    The keyword `time_limit` is applied here; a function lists it in its signature only for its readers.
    NumPy is kept quiet: an overflow or a NaN ends in a verdict, and a user can do nothing with the warning.
    """

    def verdict_of(work: Callable[[], R]) -> R:
        try:
            with np.errstate(all="ignore"):
                return work()
        except Rejected as error:
            return kind(verdict="rejected", reason=str(error))
        except (Undecided, LostWork) as error:
            return kind(verdict="undecided", reason=str(error))
        except MemoryError:
            return kind(verdict="undecided", reason="the machine ran out of memory")

    def with_skipped(work: Callable[[], R]) -> R:
        tables: list[tuple[int, ...]] = []
        token = on_table_read.set(tables.append)
        try:
            result = verdict_of(work)
        finally:
            on_table_read.reset(token)
        return replace(result, skipped=tables[-1]) if tables else result

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            with calls.limited(cast(float | None, kwargs.pop("time_limit", None))) as limit:
                try:
                    return calls.in_turn(partial(with_skipped, partial(function, *args, **kwargs)))
                except calls.OutOfTime:
                    pass
            if calls.is_nested():
                calls.time_left()  # if the caller's time is up too, it must not go on with a result
            return kind(verdict="undecided", reason=limit.reason)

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
