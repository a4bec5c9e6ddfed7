"""Interval propagation (Definition 3.1) on terms: what a gadget yields when a lemma runs it."""

from dataclasses import dataclass

from .terms import Operand, Term, make, term, variables


@dataclass(frozen=True)
class Span:
    lo: Term
    hi: Term

    def __add__(self, other: "Span | Operand") -> "Span":
        other = other if isinstance(other, Span) else Span(term(other), term(other))
        return Span(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: "Span | Operand") -> "Span":
        other = other if isinstance(other, Span) else Span(term(other), term(other))
        return Span(self.lo - other.hi, self.hi - other.lo)

    def __rsub__(self, other: Operand) -> "Span":
        return Span(term(other) - self.hi, term(other) - self.lo)

    def __neg__(self) -> "Span":
        return Span(-self.hi, -self.lo)

    def __mul__(self, factor: Operand) -> "Span":
        """By a factor written as c or −c. The lemma must also prove c ≥ 0, which the `scale` operator marks."""
        factor = term(factor)
        if factor.op == "neg":
            return -(self * -factor)
        return Span(make("scale", factor, self.lo), make("scale", factor, self.hi))

    def within(self, lo: Operand, hi: Operand) -> Term:
        return (self.lo >= lo) & (self.hi <= hi)

    @property
    def ordered(self) -> Term:
        return self.lo <= self.hi


def spans(names: str) -> list[Span]:
    return [Span(*variables(f"{name}_lo {name}_hi")) for name in names.split()]
