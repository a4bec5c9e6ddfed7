"""What `audit` returns, for programs and for people."""

import csv
import io
import shlex
from dataclasses import asdict, dataclass, field
from typing import Any

from ..auditing.conditions import Countermodel, Standing
from ..auditing.designs import Size
from ..auditing.examine import Compared, Ledger
from ..auditing.intervals import End, Span, rounded
from ..auditing.sweep import Point
from ..kernel.boxes import Witness
from ..kernel.numbers import Q, nearest, show
from .layout import WIDTH, paragraph, table_text
from .results import Result, Rows, Table, decimal, witness_fields, witness_rows

OPTIONS = {"τ": "tau", "ε": "epsilon", "θ": "theta", "μ": "mu", "δ": "delta", "ρ": "rho"}
_SHOWN_STEPS = 3  # on a terminal


def _number(q: Q) -> float:
    """For JSON, which has no infinity."""
    return max(-1e308, min(nearest(q), 1e308))


def _short(q: Q) -> str:
    return f"{nearest(q):.4g}"


def _value(q: Q) -> str:
    """Exactly if that is short."""
    return text if len(text := decimal(q)) <= 14 else f"≈{show(q)}"


def _inward(end: End, lower: bool) -> str:
    return "∞" if end.value is None else show(rounded(end.value, lower, 6))


def _span_text(span: Span) -> str:
    opening, closing = "[" if span.lo.closed else "(", "]" if span.hi.closed else ")"
    return f"{opening}{_inward(span.lo, True)}, {_inward(span.hi, False)}{closing}"


def _end_fields(end: End) -> dict[str, Any]:
    return {
        "value": None if end.value is None else _number(end.value),
        "exact": str(end.value) if end.exact and end.value is not None else None,
        "closed": end.closed,
        "condition": end.condition.name if end.condition else None,
    }


def _binds(ledger: Ledger, standing: Standing) -> list[str]:
    """The parameters whose interval ends at this condition."""
    ends = {name: (span.lo, span.hi) for name, span in ledger.spans.items() if span}
    return [name for name, pair in ends.items() if any(end.condition == standing.condition for end in pair)]


def _ledger_fields(ledger: Ledger) -> dict[str, Any]:
    return {
        "step": ledger.step,
        "rule": ledger.rule,
        "values": {name: str(value) for name, value in ledger.values.items()},
        "conditions": [
            {
                "name": s.condition.name,
                "inequality": str(s.condition.inequality),
                "left": _number(s.left),
                "right": _number(s.right),
                "margin": _number(s.margin),
                "holds": s.holds,
                "lemmas": [lemma.name for lemma in s.lemmas],
                "binds": [OPTIONS[name] for name in _binds(ledger, s)],
            }
            for s in ledger.standings
        ],
        "intervals": {
            OPTIONS[name]: span and {"lo": _end_fields(span.lo), "hi": _end_fields(span.hi)}
            for name, span in ledger.spans.items()
        },
        "countermodels": [
            {"condition": m.condition.name, "lemma": m.lemma.name, "values": {k: str(v) for k, v in m.values.items()}}
            for m in ledger.countermodels
        ],
        "repairs": [{OPTIONS[name]: decimal(q) for name, q in repair.items()} for repair in ledger.repairs],
    }


def _conditions(ledger: Ledger, place: str) -> Table:
    header = ("condition", "inequality", "sides", "margin", "lemmas", "binds")
    rows: list[tuple[str, ...]] = [
        (
            s.condition.name if s.holds else f"FAILS: {s.condition.name}",
            str(s.condition.inequality),
            f"{show(s.left)} against {show(s.right)}",
            _short(s.margin),
            " ".join(dict.fromkeys(lemma.id for lemma in s.lemmas)),
            " ".join(_binds(ledger, s)),
        )
        for s in ledger.standings
    ]
    return Table(f"Side conditions{place}", header, rows)


def _conditions_text(ledger: Ledger, place: str) -> str:
    """Two lines to a condition; six columns do not fit a terminal."""
    lines = [f"Side conditions{place}", f"  {'':<6}{'condition (lemmas)':<53}{'margin':>11}  binds"]
    for s, row in zip(ledger.standings, _conditions(ledger, place).rows, strict=True):
        title = f"{s.condition.name} ({row[4]})"
        head, *more = paragraph(title, " " * 26, " " * 26).split("\n")
        lines += [
            f"  {'ok' if s.holds else 'FAILS':<6}{head.strip():<53}{row[3]:>11}  {row[5].replace(' ', '')}".rstrip()
        ]
        lines += [" " * 8 + rest.strip() for rest in more]
        lines += [paragraph(f"{row[1]}:  {row[2]}", " " * 10, " " * 12)]
    return "\n".join(lines)


def _intervals(ledger: Ledger, place: str) -> Table:
    def beyond(end: End) -> str:
        return end.condition.name if end.condition else "" if end.exact else "(not examined further)"

    rows: list[tuple[str, ...]] = [
        (name, _value(ledger.values[name]), *((_span_text(s), beyond(s.lo), beyond(s.hi)) if s else ("none", "", "")))
        for name, s in ledger.spans.items()
    ]
    if not any(ledger.spans.values()):
        rows = []
    title = f"Where the proof holds{place}, each parameter with the others fixed"
    return Table(title, ("", "value", "interval", "fails below", "fails above"), rows)


def _model_text(model: Countermodel) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in model.values.items())


def _countermodels(ledger: Ledger, place: str) -> Table:
    found = {model.condition: model for model in ledger.countermodels}
    rows: list[tuple[str, ...]] = []
    for standing in ledger.failing:
        rows.append(("without", standing.condition.name))
        if model := found.get(standing.condition):
            rows += [("lemma", f"{model.lemma.name}: {model.lemma.purpose}")]
            rows += [("given", str(premise)) for premise in model.lemma.given]
            rows += [("false", str(model.lemma.shows)), ("at", _model_text(model) or "the parameters alone")]
        else:
            rows.append(("", "z3 finds no countermodel at these values, but the kernel requires the condition"))
    return Table(f"Countermodels from z3{place}", ("", "in the lemma's terms"), rows)


def _neurons(size: Size) -> str:
    count = f"{size.neurons:,}" if size.neurons < 10**9 else f"{_number(Q(size.neurons)):.2g}"
    return count if size.basis == "built" else f"{size.basis} {count}"


def _sizes(sizes: tuple[Compared, ...]) -> Table:
    rows: list[tuple[str, ...]] = [("construction", *(c.construction for c in sizes))]
    rows += [(name, *(show(c.choice[name]) if name in c.choice else "" for c in sizes)) for name in "τεθμ"]
    rows += [("neurons", *(_neurons(c.size) for c in sizes)), ("depth", *(str(c.size.depth) for c in sizes))]
    rows += [("largest weight", *(f"{c.size.weight:.4g}" for c in sizes))]
    return Table("Size", ("", *(c.label for c in sizes)), [row for row in rows if any(row[1:])])


def _command_text(words: tuple[str, ...]) -> str:
    """Broken between options, so that it can still be pasted."""
    lines = [f"  {shlex.join(words[:3])}"]
    for option, value in zip(words[3::2], words[4::2], strict=True):
        piece = shlex.join([option, value])
        lines += ["   "] * (len(lines[-1]) + len(piece) + 3 > WIDTH)
        lines[-1] += f" {piece}"
    return " \\\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class AuditResult(Result):
    basis: str = "none"  # of the verdict: check, parameters, cover, witness or none
    note: str = ""  # what a `proved` rests on
    about: Rows = field(default_factory=list, repr=False)
    steps: tuple[Ledger, ...] = field(default=(), repr=False)
    sizes: tuple[Compared, ...] = field(default=(), repr=False)
    witness: Witness | None = None
    names: tuple[str, ...] = ()
    command: tuple[str, ...] = field(default=(), repr=False)  # repeats the audit, on the witness if there is one

    @property
    def failing(self) -> list[str]:
        """The names of the conditions that fail."""
        return [standing.condition.name for step in self.steps for standing in step.failing]

    @property
    def intervals(self) -> dict[str, Span | None]:
        """Those of the last step, by the names of the options."""
        return {OPTIONS[name]: span for step in self.steps[-1:] for name, span in step.spans.items()}

    @property
    def _least(self) -> End | None:
        span = self.intervals.get("delta")
        sound = not any(step.failing for step in self.steps[:-1])
        return span.lo if span and sound and span.lo.value else None

    @property
    def least_delta(self) -> Q | None:
        """The smallest δ that these parameters prove."""
        return self._least.inside if self._least else None

    def fields(self) -> dict[str, Any]:
        if not self.steps:
            return {}
        least = self._least
        found: dict[str, Any] = {
            "basis": self.basis,
            "failing": self.failing,
            "least_delta": _number(rounded(least.inside, True, 15)) if least else None,
            "binding": least.condition.name if least and least.condition else None,
            "steps": [_ledger_fields(step) for step in self.steps],
            "sizes": [
                {"label": c.label, "construction": c.construction}
                | {OPTIONS[name]: str(c.choice[name]) for name in "τεθμ" if name in c.choice}
                | asdict(c.size)
                for c in self.sizes
            ],
        }
        found |= (
            {"witness": witness_fields(self.witness) | {"inclusion": self.witness.inclusion}} if self.witness else {}
        )
        return found | ({"replay" if self.witness else "rerun": shlex.join(self.command)} if self.command else {})

    def _summary(self) -> Rows:
        rows = [*([("basis", self.note)] if self.note else []), *self.about]
        rows += witness_rows(self.names, self.witness) if self.witness else []
        if len(self.steps) == 1:
            values = self.steps[0].values
            others = [f"{name}={show(value)}" for name, value in values.items() if name not in self.steps[0].spans]
            rows += [("other values", ", ".join(others))] if others else []
        rows += [("fails", "; ".join(dict.fromkeys(self.failing)))] if self.failing else []
        for step in (step for step in self.steps if step.failing):
            options = "; or ".join(" with ".join(f"{k}={decimal(q)}" for k, q in r.items()) for r in step.repairs)
            rows += [("repair", (options or "no change of one parameter is enough") + self._place(step))]
        if not self.failing and (span := self.intervals.get("tau")) and span.hi.condition:
            rows += [("largest τ", f"{_inward(span.hi, False)}, set by: {span.hi.condition.name}")]
        if (least := self._least) and least.condition:
            rows += [("smallest δ", f"{show(rounded(least.inside, True, 6))}, set by: {least.condition.name}")]
        return rows

    def rows(self) -> Rows:
        command = [("replay" if self.witness else "rerun", shlex.join(self.command))] if self.command else []
        return [*self._summary(), *command]

    def _place(self, step: Ledger) -> str:
        return f" in step {step.step} ({step.rule})" if len(self.steps) > 1 else ""

    def _tables(self, step: Ledger) -> list[Table]:
        tables = (make(step, self._place(step)) for make in (_conditions, _intervals, _countermodels))
        return [table for table in tables if table.rows]

    def tables(self) -> list[Table]:
        return [table for step in self.steps for table in self._tables(step)] + [_sizes(self.sizes)] * bool(self.sizes)

    def __str__(self) -> str:
        head = paragraph(f"{self.verdict}: {self.reason}" if self.reason else self.verdict, "", "  ")
        summary = [*self._summary(), *self.left_out()]
        parts = ["\n".join([head, *(paragraph(text, f"  {label:<13}", " " * 15) for label, text in summary)])]
        listed = [step for step in self.steps if step.standings]
        shown = sorted(listed, key=lambda step: (not step.failing, step is not listed[-1]))[:_SHOWN_STEPS]
        for step in sorted(shown, key=lambda step: step.step):
            parts += [_conditions_text(step, self._place(step)), *map(table_text, self._tables(step)[1:])]
        if len(listed) > len(shown):
            parts.append(f"{len(listed) - len(shown):,} more steps are in --json and in -o audit.html.")
        parts += [table_text(_sizes(self.sizes))] if self.sizes else []
        if self.command:
            title = "To replay the violation" if self.witness else "To change one value and keep the others"
            parts.append(f"{title}\n{_command_text(self.command)}")
        return "\n\n".join(parts)


def _setting(value: Q | str) -> str:
    return value if isinstance(value, str) else show(value)


@dataclass(frozen=True, kw_only=True)
class SweepResult(AuditResult):
    """`proved` only if the proof holds at every point. No network is searched, so no point is `refuted`."""

    points: tuple[Point, ...] = ()

    def records(self) -> list[dict[str, Any]]:
        """One flat record for each point."""
        found = []
        for point in self.points:
            record: dict[str, Any] = {"activation": point.activation}
            values = {**(point.choice or {}), **point.settings}
            record |= {OPTIONS[n]: _number(q) if isinstance(q := values.get(n), Q) else None for n in "δτεθμ"}
            record |= {"verdict": "proved" if point.proved else "undecided", "failing": list(point.failing)}
            record["least_delta"] = _number(rounded(point.least_delta, True, 15)) if point.least_delta else None
            size = asdict(point.size) if point.size else {}
            found.append(
                record | {k: size.get(k) for k in ("neurons", "depth", "weight", "basis")} | {"note": point.note}
            )
        return found

    def csv(self) -> str:
        records, text = self.records(), io.StringIO()
        writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
        writer.writeheader()
        for record in records:
            # A spreadsheet would run a formula that begins with a sign; the space keeps it text, and the same formula.
            guarded = " " * (record["activation"][0] in "=+-@") + record["activation"]
            writer.writerow(record | {"activation": guarded, "failing": "; ".join(record["failing"])})
        return text.getvalue()

    def fields(self) -> dict[str, Any]:
        return {"points": self.records()}

    def rows(self) -> Rows:
        return self.about

    def tables(self) -> list[Table]:
        rows: list[tuple[str, ...]] = [
            (
                *map(_setting, point.settings.values()),
                "proved" if point.proved else point.note or f"fails: {'; '.join(point.failing)}",
                _short(rounded(point.least_delta, True, 4)) if point.least_delta else "",
                *((_neurons(point.size), f"{point.size.weight:.3g}") if point.size else ("", "")),
            )
            for point in self.points
        ]
        return [Table("Sweep", (*self.points[0].settings, "proof", "least δ", "neurons", "weight"), rows)]

    def __str__(self) -> str:
        return "\n\n".join([Result.__str__(self), *map(table_text, self.tables())])
