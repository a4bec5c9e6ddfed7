"""The predicates and the lemmas, from the very objects that z3 is asked about."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc

from ...kernel import predicates as kernel_predicates
from ...kernel.lemma import Instance, Lemma, closure, meaning
from ...kernel.terms import Predicate, Term
from .hints import HINTS
from .syntax import Printer, binders, call, comment, identifier, plain

_BUILT = ("unit", "relu", "total")
_SECTION = "Open Scope R_scope.\n\nSection {0}.\nContext {{problem : Problem}}.\n\n{1}\n\nEnd {0}.\n"


def _inner_first(t: Term) -> Iterator[Term]:
    for arg in t.args:
        yield from _inner_first(arg)
    yield t


@dataclass(frozen=True)
class Signature:
    """What a lemma takes in Rocq after the box, in order: these four, and then its `given`."""

    name: str
    variables: list[Term]
    built: list[Term]  # the forms that are values of the network; each is one more variable
    settled: list[Term]  # what it and the lemmas that it uses require and assume of the parameters
    # Then the axiom of each built form.


@cache
def signature(lemma: Lemma) -> Signature:
    inherited = (t for needed in closure([lemma]) for t in (*(c.inequality for c in needed.requires), *needed.assumes))
    settled = list(dict.fromkeys(map(plain, inherited)))
    stated = [*settled, *lemma.given, lemma.shows, *(use.statement for use in lemma.uses)]
    parts = list(dict.fromkeys(part for t in stated for part in _inner_first(plain(t))))
    variables, built = [t for t in parts if t.is_variable], [t for t in parts if t.op in _BUILT]
    for use in lemma.uses:  # a variable that only a lemma deeper down names
        inner = (x for x in signature(use.lemma).variables if x not in dict(use.values))
        variables += [x for x in inner if x not in variables]
    return Signature(f"lemma_{identifier(lemma.name)}", variables, built, settled)


def _instance(use: Instance, own: Signature, printer: Printer) -> str:
    """A proof of its statement, from the hypotheses of the lemma that uses it."""
    used, values = signature(use.lemma), dict(use.values)
    variables, built = ([plain(t.substitute(values)) for t in terms] for terms in (used.variables, used.built))
    settled = (f"settled_{own.settled.index(t)}" for t in used.settled)
    axioms = (f"built_{own.built.index(t)}" for t in built)
    return call(used.name, "B", *map(printer.data, [*variables, *built]), *settled, *axioms)


def _closed_gadgets(t: Term, opens: str) -> Iterator[Term]:
    if t.op == "gadget" and t.name != opens:
        yield plain(t)
    else:
        for arg in t.args:
            yield from _closed_gadgets(arg, opens)


def _lemma(lemma: Lemma) -> str:
    own = signature(lemma)
    printer = Printer({t: f"V_{i}" for i, t in enumerate(own.built)})

    def formula(t: Term) -> str:
        return printer.value(plain(t.unfolded()))

    hypotheses = {f"settled_{i}": t for i, t in enumerate(own.settled)}
    hypotheses |= {f"built_{i}": meaning(t) for i, t in enumerate(own.built)}
    inherited = list(hypotheses)
    hypotheses |= {f"given_{i}": t for i, t in enumerate(lemma.given)}
    script = [
        f"assert (used_{i} : {formula(use.statement)}) by (by_lemma {_instance(use, own, printer)})."
        for i, use in enumerate(lemma.uses)
    ]
    # It keeps what z3 was told: not the insides of closed gadgets, nor what only the lemmas that it uses need.
    stated = [*lemma.given, lemma.shows, *(use.statement for use in lemma.uses)]
    closed = dict.fromkeys(form for t in stated for form in _closed_gadgets(t, lemma.opens))
    told = {formula(t) for t in lemma.query[0]}
    if unused := [name for name in inherited if formula(hypotheses[name]) not in told]:
        script.append(f"clear {' '.join(unused)}.")
    outer_first = sorted(closed, key=lambda t: -len(list(t.parts())))
    script += [f"close {printer.data(form)} G_{i}." for i, form in enumerate(outer_first)]
    script += [*cleandoc(HINTS.get(lemma, "")).splitlines(), "arithmetic."]
    lines = [
        comment(f"Lemma {lemma.name}. {lemma.purpose}"),
        f"Lemma {own.name} (B : scene) {binders(own.variables)}",
        *(f"  ({name} : form)" for name in printer.names.values()),
        *(f"  ({name} : {formula(t)})" for name, t in hypotheses.items()),
        f"  : {formula(lemma.shows)}.",
        "Proof.",
        *(f"  {line}" for line in script),
        "Qed.",
    ]
    return "\n".join(lines)


def lemmas_file(lemmas: Iterable[Lemma]) -> str:
    body = "\n\n".join(_lemma(lemma) for lemma in closure(lemmas))
    head = "From Coq Require Import Lra QArith Reals.\nRequire Import Definitions Numbers Forms Arithmetic.\n"
    return head + _SECTION.format("Lemmas", body)


def _predicate(predicate: Predicate) -> str:
    formula = Printer(exact=False).value(plain(predicate.formula.unfolded()))
    variables = binders(predicate.variables, "Rdefinitions.R")  # R is a variable's name too
    return f"Definition {predicate.name} {variables} (B : scene) : Prop :=\n  {formula}."


def facts_file(lemmas: Sequence[Lemma]) -> str:
    """The kernel's predicates, and those of the lemmas."""
    found = [x for x in vars(kernel_predicates).values() if isinstance(x, Predicate)]
    found += [t.predicate for lemma in lemmas for t in (*lemma.given, lemma.shows) if t.predicate]
    head = "From Coq Require Import Reals.\nRequire Import Definitions Numbers Forms.\n"
    return head + _SECTION.format("Facts", "\n\n".join(map(_predicate, dict.fromkeys(found))))
