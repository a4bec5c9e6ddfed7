"""Formulas in conjunctive or disjunctive normal form.

A DNF is a tautology exactly when the CNF of its negated literals is unsatisfiable, so both forms share this code.
A *witness* is an assignment that makes every clause of a CNF true, or every term of a DNF false.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from . import limits
from .errors import Invalid, require
from .solver import model_of, new_context

LITERALS = 300_000  # in a formula, counting each clause's end as one

NormalForm: TypeAlias = Literal["cnf", "dnf"]
Clause: TypeAlias = tuple[int, ...]  # variables count from 1, and −i is the negation of i


@dataclass(frozen=True)
class BooleanFormula:
    """The clauses of a CNF, or the terms of a DNF."""

    form: NormalForm
    variables: int
    clauses: tuple[Clause, ...]

    def __post_init__(self) -> None:
        size = f"a formula has from 0 to {limits.VARIABLES:,} variables, with those that split its wide clauses"
        require(0 <= self.variables <= limits.VARIABLES, f"{size}; this one has {self.variables:,}", Invalid)
        for number, clause in enumerate(self.clauses, 1):
            if not all(0 < abs(literal) <= self.variables for literal in clause):
                raise Invalid(f"clause {number} has a literal that is not one of ±1 to ±{self.variables}")
        length = sum(map(len, self.clauses)) + len(self.clauses)
        require(length <= LITERALS, f"the formula has more than {LITERALS:,} literals and clauses", Invalid)

    def narrowed(self) -> "BooleanFormula":
        """With one to three literals in each of at least one clause. It has a witness exactly if this one does."""
        fresh, clauses = self.variables, list[Clause]()
        for clause in self.clauses:
            head, start = clause[:2], 2
            while len(clause) - start > 1 or not head:  # an empty clause splits into y and ¬y
                fresh += 1
                clauses.append((*head, fresh))
                head, start = (-fresh, *clause[start : start + 1]), start + 1
            clauses.append((*head, *clause[start:]))
        if not clauses:
            fresh += 1
            clauses.append((fresh,))
        return BooleanFormula(self.form, fresh, tuple(clauses))

    def helps(self, literal: int, assignment: Sequence[bool]) -> bool:
        """Whether the literal is true in a CNF, or false in a DNF."""
        return (assignment[abs(literal) - 1] == (literal > 0)) == (self.form == "cnf")

    def missed(self, assignment: Sequence[bool]) -> list[int]:
        """The clauses, counted from 1, that keep the assignment from being a witness."""
        numbered = enumerate(self.clauses, 1)
        return [number for number, clause in numbered if not any(self.helps(x, assignment) for x in clause)]

    def smtlib(self) -> str:
        """A script that is satisfiable exactly if there is a witness."""
        lines = ["(set-logic QF_UF)", *(f"(declare-const X{i + 1} Bool)" for i in range(self.variables))]
        for clause in self.clauses:
            parts = [f"X{abs(x)}" if (x > 0) == (self.form == "cnf") else f"(not X{abs(x)})" for x in clause]
            lines.append(f"(assert (or {' '.join(parts)}))" if parts[1:] else f"(assert {(*parts, 'false')[0]})")
        return "\n".join([*lines, "(check-sat)", ""])


@lru_cache(maxsize=4)
def solve(formula: BooleanFormula) -> tuple[bool, ...] | None:
    """A witness, or None if z3 answers `unsat`."""
    import z3

    context = new_context()
    logic = z3.to_symbol("QF_FD", context)  # `z3.SolverFor` would make it in the global context
    solver = z3.Solver(z3.Z3_mk_solver_for_logic(context.ref(), logic), context)
    model = model_of(z3.parse_smt2_string(formula.smtlib(), ctx=context), context, limits.SOLVER_SECONDS, solver)
    variables = (z3.Bool(f"X{i + 1}", context) for i in range(formula.variables))
    return None if model is None else tuple(z3.is_true(model[x]) for x in variables)
