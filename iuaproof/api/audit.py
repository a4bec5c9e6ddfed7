"""`audit`: whether the proof holds at given parameters, with how much room, and if not whether the network fails."""

import itertools
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeAlias

import iuaproof

from ..auditing import sweep as sweeps
from ..auditing.designs import design
from ..auditing.examine import Audit, audit_certificate, audit_design, rule_of
from ..auditing.intervals import rounded
from ..construct import auto
from ..construct.parameters import Setting
from ..formats.files import PathLike, ensure_writable, write_bytes
from ..kernel.activation import NAMED, squashable
from ..kernel.certificate import Certificate, obligations
from ..kernel.errors import Failure, Invalid
from ..kernel.numbers import Box, Q, exact, nearest
from ..kernel.rule import Approximation, Axis, Goal, box_of
from .audit_results import OPTIONS
from .audit_results import AuditResult as AuditResult
from .audit_results import SweepResult as SweepResult
from .bounds import box_within
from .certify import Construction, one_of
from .check import CertificateLike, CheckResult, load
from .claims import kind_of
from .kinds.approximation import domain_text
from .layout import format_of
from .problem import Domain, FunctionLike, Number, constant, positive, read_activation, read_goal, require_room
from .results import Rows, decimal, returning, shortened

Sweep: TypeAlias = str | Sequence[str] | Mapping[str, Sequence[Number]]

MAX_NEURONS = 50_000
MAX_POINTS = 10_000
_PLOTS = (".png", ".svg")
_SYMBOLS = {option: symbol for symbol, option in OPTIONS.items() if symbol != "ρ"}


def _parameter(symbol: str, value: Number) -> Q:
    what = f"{symbol} (--{OPTIONS[symbol]})"
    if symbol == "θ" and not any(constant(value, what)):  # exact steps, as ReLU has
        return Q(0)
    found = positive(value, what)
    if not 1e-60 <= nearest(found) <= 1e60 and symbol != "δ":
        raise Invalid(f"{what} must be between 1e-60 and 1e60, not {value}")
    return found


def _series(symbol: str, text: str) -> list[Q]:
    """`a,b,c`, or `lo:hi:count` with an optional `:log`."""
    if ":" not in text:
        return [_parameter(symbol, item) for item in re.split(r",(?![^(]*\))", text.rstrip(", "))]
    match = re.fullmatch(r"([^:]+):([^:]+)(?::\s*([0-9]{1,9})\s*)?(:\s*log)?", text.strip(), re.IGNORECASE)
    if match is None:
        raise Invalid(f"--sweep {OPTIONS[symbol]}={text} is not of the form lo:hi:count, lo:hi:count:log or a,b,c")
    lo, hi, count = _parameter(symbol, match[1]), _parameter(symbol, match[2]), int(match[3] or 10)
    if not lo < hi or not 2 <= count <= MAX_POINTS or (match[4] and not lo):
        raise Invalid(
            f"--sweep {OPTIONS[symbol]}={text} needs lo < hi, from 2 to {MAX_POINTS:,} values, and lo > 0 for log"
        )
    if not match[4]:
        return [lo + (hi - lo) * i / (count - 1) for i in range(count)]
    inner = (exact(nearest(lo) * nearest(hi / lo) ** (i / (count - 1))) for i in range(1, count - 1))
    return [lo, *(rounded(q * (1 + Q(1, 10**12)), False, 6) for q in inner), hi]


def _read_sweep(sweep: Sweep, fixed: Sequence[str]) -> dict[str, Sequence[Q | str]]:
    if isinstance(sweep, Mapping):
        sweep = [f"{name}={','.join(map(str, values))}" for name, values in sweep.items()]
    axes: dict[str, Sequence[Q | str]] = {}
    for item in [sweep] if isinstance(sweep, str) else sweep:
        name, _, text = (part.strip() for part in item.partition("="))
        name = name.lower()
        symbol = "activation" if name in ("activation", "activations") else _SYMBOLS.get(name, name)
        if symbol not in (*_SYMBOLS.values(), "activation"):
            raise Invalid(f"--sweep takes {', '.join(_SYMBOLS)} or activation, not {name!r}")
        if symbol in axes or symbol in fixed:
            raise Invalid(f"{name} is {'swept twice' if symbol in axes else 'both set and swept'}")
        if symbol == "activation":
            names = re.split(r",(?![^(]*\))", text) if text else NAMED
            axes[symbol] = list(dict.fromkeys(squashable(read_activation(each)).name for each in names))
        elif not text:
            raise Invalid(f"--sweep {name} needs values, as in {name}=0.1:1:10")
        else:
            axes[symbol] = sorted(set(_series(symbol, text)))
    if len(axes) > 2 or math.prod(map(len, axes.values())) > MAX_POINTS:
        raise Invalid(f"--sweep takes one or two parameters, and at most {MAX_POINTS:,} points")
    return axes


def _is_certificate(subject: Any, bare: bool) -> bool:
    if isinstance(subject, str | os.PathLike):
        path = os.fspath(subject).lower()
        is_other_file = os.path.exists(subject) and not path.endswith((".fpcore", ".csv", ".tsv", ".onnx"))
        return path.endswith((".json", ".gz")) or (bare and is_other_file)
    return isinstance(subject, bytes | Certificate | CheckResult)


def _about(goal: Goal, activation: str, construction: str) -> Rows:
    rows = [("function", shortened(goal.function)), ("domain", shortened(domain_text(goal.domain)))]
    return [*rows, ("δ", decimal(goal.delta)), ("activation", activation), ("construction", construction)]


def _result(found: Audit, about: Rows, domain: tuple[Axis, ...], command: list[str], rerun: bool) -> AuditResult:
    outcome = found.outcome
    if outcome.witness:
        sides = (Axis(axis.name, *side) for axis, side in zip(domain, outcome.witness.box, strict=True))
        command = [*command, "--box", domain_text(tuple(sides)).replace(" ", "")]
    reason = outcome.note
    if outcome.verdict == "proved":
        reason = "this proof fails, but the claim holds by search" if outcome.basis == "cover" else ""
    return AuditResult(
        verdict=outcome.verdict,
        reason=reason,
        note=outcome.note if outcome.verdict == "proved" else "",
        basis=outcome.basis,
        about=about,
        steps=tuple(found.ledgers),
        sizes=tuple(found.sizes),
        witness=outcome.witness,
        names=tuple(axis.name for axis in domain),
        command=("iuaproof", "audit", *command) if rerun or outcome.witness else (),
    )


def _box(box: Domain | None, domain: tuple[Axis, ...]) -> Box | None:
    return box_of(box_within(box, domain)) if box else None


def _of_certificate(certificate: Certificate, name: str, box: Domain | None) -> AuditResult:
    claim = certificate.claim
    if box and not isinstance(claim, Approximation):
        raise Invalid("--box needs a certificate that approximates a function")
    domain = claim.domain if isinstance(claim, Approximation) else ()
    found = audit_certificate(certificate, _box(box, domain))
    try:
        about = [row for row in kind_of(certificate).describe(certificate) if found.ledgers and row[0] != "claim"]
    except Failure:  # a claim that is malformed has been rejected, and cannot be put in words
        about = []
    return _result(found, about, domain, [name], rerun=False)


def _swept(
    goal: Goal, construction: str, fixed: sweeps.Settings, axes: Mapping[str, Sequence[Q | str]], most: int
) -> SweepResult:
    settings = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    points = sweeps.sweep(construction, goal, fixed, settings, most)
    about = [row for row in _about(goal, str(fixed["activation"]), construction) if row[0] not in axes]
    about += [(name, decimal(value)) for name, value in fixed.items() if isinstance(value, Q)]
    held = sum(point.proved for point in points)
    reason = f"the proof holds at {held:,} of {len(points):,} points; audit one of the others alone to search it"
    everywhere = held == len(points)
    return SweepResult(
        verdict="proved" if everywhere else "undecided",
        reason="" if everywhere else reason,
        about=about,
        points=tuple(points),
    )


def _write(result: AuditResult, out: PathLike) -> None:
    suffix = PurePath(out).suffix.lower()
    if suffix not in (".csv", *_PLOTS) or not isinstance(result, SweepResult):
        iuaproof.report(result, out)
    elif suffix == ".csv":
        write_bytes(out, result.csv().encode())
    else:
        from ..auditing.plot import picture

        write_bytes(out, picture(result.points, ", ".join(f"{a} {b}" for a, b in result.about), suffix[1:]))


@returning(AuditResult)
def audit(
    subject: CertificateLike | FunctionLike,
    domain: Domain | None = None,
    delta: Number | None = None,
    *,
    activation: str | None = None,
    construction: Construction | None = None,
    tau: Number | None = None,
    epsilon: Number | None = None,
    theta: Number | None = None,
    mu: Number | None = None,
    sweep: Sweep | None = None,
    box: Domain | None = None,
    max_neurons: int = MAX_NEURONS,
    out: PathLike | None = None,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> AuditResult:
    """Audit a certificate, or a function with some of τ, ε, θ and μ set by hand and the rest derived.

    With `sweep` the result is a `SweepResult`. With `box`, that box is tested in place of a search.
    """
    by_hand = {"tau": tau, "epsilon": epsilon, "theta": theta, "mu": mu}
    given = {_SYMBOLS[option]: _parameter(_SYMBOLS[option], v) for option, v in by_hand.items() if v is not None}
    selection = {key: v for key, v in (("name", name), ("inputs", inputs), ("output", output)) if v is not None}
    one_of("auto" if construction is None else construction, Construction, "the construction")
    require_room(max_neurons)
    if out is not None:
        if format_of(out, ".csv", *_PLOTS) in (".csv", *_PLOTS) and not sweep:
            raise Invalid(f"cannot write {out}: -o takes a document, and only with --sweep .csv, .png or .svg")
        ensure_writable(out, subject)

    if _is_certificate(subject, bare=not domain and delta is None):
        problem = {"domain": domain or None, "delta": delta, "activation": activation, "construction": construction}
        if extra := [
            f"--{k}" for k, v in (problem | by_hand | {"sweep": sweep or None} | selection).items() if v is not None
        ]:
            raise Invalid(f"a certificate fixes its own problem and parameters; {', '.join(extra)} needs a FUNCTION")
        result = _of_certificate(load(subject), str(subject) if isinstance(subject, str | os.PathLike) else "CERT", box)
    else:
        axes = (
            _read_sweep(sweep, [*given, *["activation"] * (activation is not None), *["δ"] * (delta is not None)])
            if sweep
            else {}
        )
        if axes and box:
            raise Invalid("--box tests one network, so it cannot go with --sweep")
        if delta is None and "δ" not in axes:
            raise Invalid("a FUNCTION needs --delta, and a certificate's name ends in .json or .json.gz")
        goal = read_goal(subject, domain, str(axes["δ"][0]) if delta is None else delta, **selection)
        unit = squashable(read_activation("sigmoid" if activation is None else activation)).name
        chosen = construction if construction and construction != "auto" else "paper" if given or axes else None
        if chosen and axes:
            result = _swept(goal, chosen, {"activation": unit, **given}, axes, max_neurons)
        else:
            is_file = isinstance(subject, str | os.PathLike)
            command = [
                str(subject).strip() if is_file else goal.function,
                "--domain",
                domain_text(goal.domain).replace(" ", ""),
            ]
            command += [word for key, v in selection.items() for word in (f"--{key}", v)]
            command += ["--delta", decimal(goal.delta), "--activation", unit]
            command += ["--max-neurons", str(max_neurons)] * (max_neurons != MAX_NEURONS)
            result = _of_problem(goal, unit, chosen, given, max_neurons, box, command)
    if out is not None:
        _write(result, out)
    return result


def _of_problem(
    goal: Goal,
    activation: str,
    construction: str | None,
    given: dict[str, Q],
    most: int,
    box: Domain | None,
    command: list[str],
) -> AuditResult:
    if construction is None:
        steps: list[Any] = auto.prove(goal, Setting(squashable(activation), False, 1_000_000), "auto")
        construction = rule_of(steps[0])
        if len(steps) > 1 or construction not in ("shallow", "compact"):
            claim = Approximation(goal.function, goal.domain, goal.delta, activation)
            return _of_certificate(Certificate(1, claim, "exact", steps, obligations(steps)), "CERT", box)
    chosen, within = design(construction, goal, activation), _box(box, goal.domain)
    choice = chosen.complete(given)
    pinned = [word for symbol in "τεθμ" for word in (f"--{OPTIONS[symbol]}", decimal(choice[symbol]))]
    about = _about(goal, activation, construction)
    about += [("set by hand", ", ".join(f"{symbol} = {decimal(q)}" for symbol, q in given.items()))] * bool(given)
    found = audit_design(chosen, choice, most, within)
    return _result(found, about, goal.domain, [*command, "--construction", construction, *pinned], rerun=True)
