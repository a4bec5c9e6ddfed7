"""Reads DIMACS files: `p cnf` or `p dnf`, then clauses that end in 0."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import cast

from ..kernel import limits
from ..kernel.clauses import LITERALS, BooleanFormula, Clause, NormalForm
from ..kernel.errors import Invalid
from .files import PathLike
from .text import read_text

FILE_BYTES = 16 * 2**20

_HEADER = re.compile(r"p\s+([cd]nf)\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_LITERAL = re.compile(r"[-+]?[0-9]{1,18}")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without blanks and comments, up to the `%` that ends SATLIB's files."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip().rstrip("\x1a")
        if line == "%":
            return
        if line and line[0] not in "cC":
            yield number, line


def read_dimacs(path: PathLike, form: NormalForm | None = None) -> tuple[BooleanFormula, list[str]]:
    """The formula, and notes on what was passed over. `form` and the file's name must agree with the header."""

    def fault(number: int, reason: str) -> Invalid:
        return Invalid(f"{path}, line {number}: {reason}")

    lines = _lines(read_text(path, FILE_BYTES))
    top, first = next(lines, (1, ""))
    header = _HEADER.fullmatch(first)
    if header is None:
        found = f"not {first[:40]!r}; comments start with 'c'" if first else "but the file has none"
        raise fault(top, f"a header 'p cnf VARIABLES CLAUSES' or 'p dnf VARIABLES TERMS' must come first, {found}")
    written, variables, count = cast(NormalForm, header[1].lower()), int(header[2]), int(header[3])
    for other in {form, PurePath(path).suffix.lower()[1:]} & {"cnf", "dnf"} - {written}:
        raise fault(top, f"the header says {written}, but the file is given as a {other}; change one of the two")
    if variables > limits.VARIABLES:
        raise fault(top, f"the header gives {variables:,} variables, and the limit is {limits.VARIABLES:,}")
    noun = "clause" if written == "cnf" else "term"

    clauses, pending, notes, tokens = list[Clause](), list[int](), list[str](), 0
    for number, line in lines:
        for token in line.split():
            if not _LITERAL.fullmatch(token):
                raise fault(number, f"{token[:40]!r} is not a literal; write whole numbers with spaces between them")
            if (tokens := tokens + 1) > LITERALS:
                raise fault(number, f"the formula has more than {LITERALS:,} literals and {noun}s")
            literal = int(token)
            if len(clauses) == count:
                if literal or notes:
                    raise fault(number, f"{noun} {count + 1} starts here, but the header on line {top} gives {count}")
                notes.append(f"line {number}: a 0 after the header's {count} {noun}s is not read as an empty {noun}")
            elif abs(literal) > variables:
                raise fault(number, f"the literal {literal} is out of range: the header gives {variables} variables")
            elif literal:
                pending.append(literal)
            else:
                clauses.append(tuple(pending))
                pending.clear()
    if pending:  # the format lets the last clause go without its 0
        clauses.append(tuple(pending))
        notes.append(f"the last {noun} does not end in 0; make sure that the file is whole")
    if len(clauses) != count:
        raise fault(top, f"the header gives {count} {noun}s, but the file has {len(clauses)}; each ends in 0")
    return BooleanFormula(written, variables, tuple(clauses)), notes
