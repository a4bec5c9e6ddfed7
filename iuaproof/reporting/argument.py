"""Lemmas as part of a document: their dependency graph, and each in reading order."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..kernel.lemma import Lemma, closure
from ..kernel.numbers import Q
from ..kernel.terms import Term, variables
from ..present.document import LOOKS, Badge, Block, Facts, Heading, Inline, LemmaGraph, LemmaNode, Line, Link, Math, say
from ..present.maths import conjuncts, spelled, typeset, typeset_number
from .chapters import chapters
from .record import Record, Tightest

Records = Mapping[Lemma, Record]

_GRAPH_NODES = 45
_LINE = 64  # roughly, in characters


def anchor(lemma: Lemma) -> str:
    return "lemma-" + re.sub(r"[^a-z0-9]+", "-", lemma.name.lower()).strip("-")


def link(lemma: Lemma) -> Link:
    return Link(lemma.name, anchor(lemma))


def joined(parts: Iterable[Inline], between: str = ", ") -> list[Inline]:
    return [piece for part in parts for piece in (between, part)][1:]


def _prose(text: str) -> list[Inline]:
    """With names such as f_min typeset."""
    parts = re.split(r"\b([^\W\d_]_[^\W_]+|[ty]\d)\b", text)
    return [spelled(part) if i % 2 else part for i, part in enumerate(parts)]


def graphs(records: Records) -> Iterator[LemmaGraph]:
    """One graph, or if that would be crowded several, each with all the ancestors of its lemmas."""
    parents = {parent for lemma in records for parent in lemma.parents}
    groups: list[list[Lemma]] = [[]]
    for root in (lemma for lemma in records if lemma not in parents):
        if groups[-1] and len(closure([*groups[-1], root])) > max(_GRAPH_NODES, len(closure(groups[-1])) + 6):
            groups.append([])
        groups[-1].append(root)
    for number, roots in enumerate(filter(None, groups), 1):
        lemmas = [lemma for lemma in closure(roots) if lemma in records]
        nodes = [
            LemmaNode(x.name, anchor(x), records[x].status, tuple(lemmas.index(p) for p in x.parents if p in records))
            for x in lemmas
        ]
        names = ", ".join(x.name for x in roots)
        shown = {node.status for node in nodes}
        key = ", ".join(f"{look.mark} {look.word}" for status, look in LOOKS.items() if status in shown)
        caption = f"The lemmas behind {names}. An arrow leads down to a lemma that rests on it. Key: {key}."
        yield LemmaGraph(f"graph-{number}", nodes, caption)


def _lines(terms: Iterable[Term], values: Mapping[str, Q]) -> list[Line]:
    """The terms' conjuncts. Short comparisons share a line; beside ⇒ or ∨, an "and" would be ambiguous."""
    lines: list[list[Math]] = []
    for math in dict.fromkeys(typeset(part, values) for whole in terms for part in conjuncts(whole)):
        texts = [token.text for x in (*lines[-1], math) for token in x.tokens] if lines else []
        if texts and len(" ".join(texts)) < _LINE and not {"⇒", "∨"} & set(texts):
            lines[-1].append(math)
        else:
            lines.append([math])
    return [joined(line, " and ") for line in lines]


def _statement(lemma: Lemma, values: Mapping[str, Q]) -> dict[str, list[Line]]:
    terms = [*(condition.inequality for condition in lemma.requires), *lemma.defines, *lemma.given, lemma.goal]
    names = {part.name: part.args[0] for whole in terms for part in whole.parts() if part.op == "named"}
    return {
        "Requires": _lines((condition.inequality for condition in lemma.requires), values),
        "Where": _lines([*(variables(name)[0].equals(value) for name, value in names.items()), *lemma.defines], values),
        "If": _lines(lemma.given, values),
        "Then": _lines([lemma.goal], values),
    }


def _margin_line(tightest: Tightest, several: bool) -> list[Inline]:
    each = tightest.evaluated
    relation = Term(each.condition.inequality.op, tuple(variables("left right")))
    sides = typeset(relation, {"left": each.left, "right": each.right})
    verdict: list[Inline] = [" holds, with a margin of "] if each.holds else [" ", Badge("failed", "fails"), " by "]
    place = "; ".join(filter(None, [f"step {tightest.step}" if several else "", tightest.note]))
    return [f"{each.condition.name}: ", sides, *verdict, typeset_number(abs(each.margin), 3), place and f" ({place})"]


def _outcome(lemma: Lemma, record: Record) -> tuple[str, list[Line]]:
    if record.status == "unreached":
        return "Not reached", [["The check ended before this lemma."]]
    if record.status != "passed":
        return "Stopped here", [[record.reason]]
    text = "z3, for all real values"
    if lemma.requires and record.uses:
        count = len(record.derivations)
        text += "; sympy, for what it requires of the numbers"
        text += f", in {count:,} of the {record.uses:,} steps that use it" * (record.uses > 1)
    return "Discharged by", [[text]]


def _lemma(lemma: Lemma, record: Record, records: Records, several: bool) -> Iterator[Block]:
    yield Heading(f"Lemma {lemma.name}", 3, anchor(lemma), Badge(record.status, LOOKS[record.status].word))
    yield say(*_prose(lemma.purpose))
    general = _statement(lemma, {})
    parents = joined(link(parent) if parent in records else parent.name for parent in lemma.parents)
    entries: list[tuple[str, Sequence[Line]]] = [("Rests on", [parents] if parents else []), *general.items()]
    if record.step is not None:
        concrete = _statement(lemma, record.derivations[record.step].values)
        lines: list[Line] = [
            [f"{label.lower() if i == 0 else 'and'} ", *line]
            for label, found in concrete.items()
            for i, line in enumerate(found)
        ]
        lines = lines if concrete != general else [["The same."]]
        margins = [_margin_line(each, several) for each in record.tightest.values()]
        entries.append((f"In step {record.step}" if several else "With numbers", lines))
        entries.append(("Margin", margins if lemma.requires else [["It requires nothing of the numbers."]]))
    yield Facts([(label, lines) for label, lines in [*entries, _outcome(lemma, record)] if lines])


def argument(records: Records, several: bool = False) -> Iterator[Block]:
    """`several` says that the proof has several steps, so that numbers must name theirs."""
    yield say(
        "Each lemma holds for all real values of its symbols. It may assume the lemmas that it rests on and its lines "
        "marked Where, which are true by the meaning of the symbols or by the check of the activation. Lines marked "
        "Requires are checked at a certificate's numbers. Those marked If are supplied where the lemma is applied. "
        "A line holds on its own: ⇒ reaches no further than its line. "
        "An interval ", spelled("X"), " has the ends ", spelled("X_lo"), " and ", spelled("X_hi"), ".",
    )  # fmt: skip
    for chapter in chapters():
        if lemmas := [lemma for lemma in chapter.lemmas if lemma in records]:
            yield Heading(chapter.title, 2, f"part-{chapter.name}")
            yield from (say(*_prose(text)) for text in chapter.prose)
            for lemma in lemmas:
                yield from _lemma(lemma, records[lemma], records, several)
