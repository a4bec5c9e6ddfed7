"""Properties in VNN-LIB 1.0 and 2.0. A file describes the unsafe set, so `unsat` means safe."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ..kernel.numbers import Box, Q

Comparison: TypeAlias = tuple[int, Literal["<=", ">="], Q]  # output, relation, bound

_PLACES = 200  # more than any float32 number has


def is_decimal(q: Q) -> bool:
    return bool((q * 10**_PLACES).q == 1)


def decimal_toward(q: Q, up: bool) -> Q:
    """q itself if it is a decimal, or else the next one of some twenty digits, above or below."""
    if is_decimal(q):
        return q
    scale = 10 ** min(20 + max(0, len(str(q.q)) - len(str(abs(q.p)))), _PLACES)
    return Q((q * scale).ceil() if up else (q * scale).floor(), scale)


def plain(q: Q) -> str:
    """A decimal, exactly and with no exponent: readers refuse `1e-3` and `(/ a b)`."""
    if not is_decimal(q):
        raise ValueError(f"{q} is not a decimal")
    digits = str((abs(q) * 10**_PLACES).p).zfill(_PLACES + 1)
    return f"{'-' * (q < 0)}{digits[:-_PLACES]}.{digits[-_PLACES:].rstrip('0') or '0'}"


def query(box: Box, unsafe: Sequence[Comparison], outputs: int, version: Literal[1, 2]) -> str:
    """Is there an input in the box at which any one of the comparisons holds?"""
    if version == 1:
        x, y = "X_{}".format, "Y_{}".format
        names = [*map(x, range(len(box))), *map(y, range(outputs))]
        head = [f"(declare-const {name} Real)" for name in names]
    else:
        x, y = "X[0,{}]".format, "Y[0,{}]".format
        head = [
            "(vnnlib-version <2.0>)",
            "",
            "(declare-network N",
            f"    (declare-input X float32 [1,{len(box)}])",
            f"    (declare-output Y float32 [1,{outputs}])",
            ")",
        ]
    sides = [
        f"(assert ({relation} {x(j)} {plain(end)}))"
        for j, (lo, hi) in enumerate(box)
        for relation, end in ((">=", lo), ("<=", hi))
    ]
    cases = [f"({relation} {y(i)} {plain(bound)})" for i, relation, bound in unsafe]
    # Readers of 1.0 know a disjunction only as one of conjunctions.
    joined = "".join(f"\n    (and {case})" if version == 1 else f"\n    {case}" for case in cases)
    goal = f"(assert {cases[0]})" if len(cases) == 1 else f"(assert (or{joined}\n))"
    return "\n".join([*head, "", *sides, "", goal, ""])
