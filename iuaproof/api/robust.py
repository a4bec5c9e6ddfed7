"""`robust`: a classifier that interval propagation proves robust at labelled points."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..construct import regions
from ..construct import robust as margins
from ..construct.parameters import Setting
from ..formats.certificate import ensure_savable
from ..formats.files import PathLike
from ..formats.points import Names, Points, class_name, read_points
from ..formats.writing import counted, identifiers, listing
from ..kernel.activation import squashable
from ..kernel.certificate import AnyClaim
from ..kernel.errors import Invalid, Undecided
from ..kernel.formula import parse
from ..kernel.function import Function
from ..kernel.interval import doubles
from ..kernel.numbers import Q, nearest, number
from ..kernel.rule import Axis, Step, box_of
from ..kernel.rules.labelled import CLASSES, Refutation, Robust, check_conflict
from ..search.defined import ensure_defined
from ..search.floats import values
from .certify import MAX_NEURONS, Precision, issue, one_of
from .check import CheckResult
from .kinds.approximation import domain_text
from .kinds.robust import classes_text
from .problem import Domain, FunctionLike, Number, constant, read_activation, read_domain, read_source, require_room
from .results import Rows, decimal, returning, shortened


@dataclass(frozen=True, kw_only=True)
class RobustResult(CheckResult):
    claim: Robust | None = field(default=None, repr=False)  # what was proved, refuted or left undecided
    data: Points | None = field(default=None, repr=False)
    half_gap: Q | None = None  # without a function: exactly the radii below this one can be proved
    witness: Refutation | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.claim.classes if self.claim else ()

    @property
    def missing(self) -> tuple[int, ...]:
        """The lines, or rows of an array, that were left out for a missing value."""
        return self.data.missing if self.data else ()

    def fields(self) -> dict[str, Any]:
        found = super().fields()
        if self.claim is None or self.data is None:
            return found
        found |= {
            "features": list(self.claim.features),
            "classes": list(self.classes),
            "points": len(self.claim.points),
            "radius": nearest(self.claim.radius),
            "missing": list(self.missing),
            "skipped": list(self.data.skipped),
            "unused": self.data.unused,
        }
        if self.half_gap is not None:
            found |= {"half_gap": nearest(self.half_gap), "half_gap_exact": str(self.half_gap)}
        if self.witness:
            found["witness"] = {
                "rows": [self.data.lines[i] for i in self.witness.points],
                "labels": [self.classes[self.claim.labels[i]] for i in self.witness.points],
                "points": [list(map(str, self.claim.points[i])) for i in self.witness.points],
                "box": [[str(lo), str(hi)] for lo, hi in self.witness.box],
            }
            if self.witness.function:
                ends = np.clip(self.witness.function, -np.finfo(float).max, np.finfo(float).max)
                found["witness"]["function"] = ends.tolist()
        return found

    def rows(self) -> Rows:
        rows, claim, data = super().rows(), self.claim, self.data
        if claim is None or data is None:
            return rows
        if self.witness:
            for i in self.witness.points:
                rows += [(_place(data, i), f"{claim.classes[claim.labels[i]]} at {_at(claim, claim.points[i])}")]
            where = _at(claim, [(lo + hi) / 2 for lo, hi in self.witness.box])
            rows += [("in its ball" if self.witness.function else "in both", where)]
            if self.witness.function:
                outputs = "; ".join(f"{(lo + hi) / 2:.9g}" for lo, hi in self.witness.function)
                rows += [("f there", shortened(outputs)), ("classes", classes_text(claim))]
        if self.half_gap is not None:
            works = "every smaller radius works" if self.half_gap else "no radius works"
            rows += [("half the gap", f"{decimal(self.half_gap)}; {works}")]
        for lines, why in (
            (data.missing, "with missing values"),
            (data.skipped, "taken for titles, comments, units or notes"),
        ):
            if lines:
                places = f"{data.unit}{'s' * (len(lines) > 1)} {shortened(', '.join(map(str, lines)))}"
                rows += [("left out", f"{counted(len(lines), 'row')} {why}: {places}")]
        if data.unused:
            rows += [("not used", shortened(", ".join(f"{name} ({why})" for name, why in data.unused.items())))]
        return rows


def _place(data: Points, index: int) -> str:
    return f"{data.unit} {data.lines[index]}"


def _at(claim: Robust, x: Sequence[Q]) -> str:
    return shortened(", ".join(f"{axis.name}={decimal(q)}" for axis, q in zip(claim.domain, x, strict=True)))


def _radius(radius: Number | None) -> Q:
    if radius is None:
        raise Invalid("the radius is missing; 0 asks only that the points themselves get their labels")
    lo, hi = constant(radius, "the radius")
    if not 0 <= lo == hi:
        raise Invalid(f"the radius must be a decimal or a fraction that is not negative, not {radius}")
    return lo


def _domain(data: Points, given: tuple[Axis, ...] | None, radius: Q) -> tuple[Axis, ...]:
    """The user's, which must hold the points, or else the smallest box that holds the balls."""
    columns = list(zip(*data.coordinates, strict=True))
    names = identifiers(data.features)
    if given is None:
        return tuple(Axis(name, min(x) - radius, max(x) + radius) for name, x in zip(names, columns, strict=True))
    if len(given) != len(columns):
        raise Invalid(f"the domain has {len(given)} variables, and --features must name one column for each")
    for position, (axis, x) in enumerate(zip(given, columns, strict=True)):
        if axis.name in names and names.index(axis.name) != position:
            raise Invalid(f"--features and --domain have {axis.name} in different places; give both in one order")
        for i, q in enumerate(x):
            if not axis.lo <= q <= axis.hi:
                raise Invalid(f"{_place(data, i)}: {decimal(q)} is outside the domain, {domain_text((axis,))}")
    return given


def _in_order(labels: Sequence[str]) -> list[str]:
    try:
        return sorted(set(labels), key=lambda name: (number(name), name))
    except Invalid:
        return sorted(set(labels), key=lambda name: (name.casefold(), name))


def _classes(data: Points, classes: Names | None, function: Function | None) -> list[str]:
    """The label that each output stands for."""
    count = function and max(2, len(function.outputs))
    seen, numbered = _in_order(data.labels or ()), [str(i) for i in range(count or 0)]
    if classes is None:
        names = numbered if count and set(seen) <= set(numbered) else seen
    else:
        names = [
            class_name(str(name).strip()) for name in (classes.split(",") if isinstance(classes, str) else classes)
        ]
        if len(set(names)) < len(names):
            raise Invalid("--classes names a class twice")
        for i, label in enumerate(data.labels or ()):
            if label not in names:
                raise Invalid(f"{_place(data, i)}: the label {label[:60]!r} is not among the classes {listing(names)}")
    if count and len(names) != count:
        raise Invalid(
            f"the function tells {count} classes apart, but the classes are {listing(names)}; "
            "name one for each output with --classes"
        )
    if not 2 <= len(names) <= CLASSES:
        raise Invalid(f"a classifier needs from 2 to {CLASSES:,} classes, and the labels are {listing(names, 5)}")
    return names


def _labels(data: Points, classes: list[str], function: Function | None) -> tuple[int, ...]:
    """Each point's class: its label's, or without labels the function's."""
    if data.labels is not None or function is None:
        return tuple(map({name: i for i, name in enumerate(classes)}.__getitem__, data.labels or ()))
    outputs = values(function, doubles(np.array(data.coordinates, object)).T)
    return tuple(map(int, outputs[0] >= 0.5 if len(outputs) == 1 else outputs.argmax(axis=0)))


def _from_points(asked: RobustResult, claim: Robust, data: Points) -> RobustResult:
    """The result with the gap, and refuted if the radius is not below half of it."""
    if len(set(claim.labels)) == 1:
        return asked
    first, second, gap = regions.closest(claim)
    if gap > 2 * claim.radius:
        return replace(asked, half_gap=gap / 2)
    how = f"are only {decimal(gap)} apart, so their balls meet" if gap else "are the same point"
    reason = f"{_place(data, first)} and {_place(data, second)} have different labels and {how}"
    witness = check_conflict(claim, first, second)
    return replace(asked, verdict="refuted", reason=reason, half_gap=gap / 2, witness=witness)


@returning(RobustResult)
def robust(
    points: Any,
    label: Any = None,
    radius: Number | None = None,
    *,
    features: Names | None = None,
    classes: Names | None = None,
    function: FunctionLike = None,
    domain: Domain | None = None,
    activation: str = "sigmoid",
    precision: Precision = "auto",
    max_neurons: int = MAX_NEURONS,
    confirm: bool = True,
    out: PathLike | None = None,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> RobustResult:
    """Build a classifier whose interval bounds give each point's label on its whole ℓ∞ ball, or show there is none.

    `points` is a CSV file or a table with one point to a row. `label` is one of its columns, or a sequence with one
    label for each row. With a `function`, the network approximates that classifier, and labels are optional.
    """
    one_of(precision, Precision, "the precision")
    if label is None and function is None:
        raise Invalid("the points need labels: name their column with --label, or give a --function")
    if function is None and (name, inputs, output) != (None, None, None):
        raise Invalid("--name, --inputs and --output are for the file of a --function; columns go with --features")
    require_room(max_neurons)
    if out is not None:
        ensure_savable(out, points)
    r, given, activation = _radius(radius), read_domain(domain) if domain else None, read_activation(activation)
    setting = Setting(squashable(activation), True, max_neurons)
    data = read_points(points, label, [axis.name for axis in given] if given and features is None else features)
    axes, formula, graph = _domain(data, given, r), None, None
    if function is not None:
        sides = {axis.name: (str(axis.lo), str(axis.hi)) for axis in axes}
        formula, read = read_source(function, sides, name=name, inputs=inputs, output=output)
        if read != axes:
            raise Invalid(f"the function's variables are {listing(axis.name for axis in read)}; give each a --domain")
        graph = parse(formula, tuple(sides))
        ensure_defined(graph, box_of(axes))
    names = _classes(data, classes, graph)
    labels = _labels(data, names, graph)
    claim = Robust(formula, axes, r, activation, data.features, tuple(names), labels, data.coordinates)
    asked, lead = RobustResult(verdict="undecided", claim=claim, data=data), None

    def prove(float32: bool) -> tuple[AnyClaim, Sequence[Step]]:
        chosen = replace(setting, float32=float32)
        return claim, margins.prove(claim, lead, chosen) if lead else [regions.separate(claim, chosen)]

    try:
        if function is None:
            if (asked := _from_points(asked, claim, data)).witness:
                return asked
        elif isinstance(found := margins.find_margin(claim), Refutation):
            (index,) = found.points
            where = "at" if found.box == tuple((q, q) for q in claim.points[index]) else "within the radius of"
            reason = f"the function does not give the label {names[labels[index]][:60]!r} {where} {_place(data, index)}"
            return replace(asked, verdict="refuted", reason=reason, witness=found)
        else:
            lead = found
        return replace(asked, **vars(issue(prove, precision, confirm, out)))
    except margins.NoMargin as error:
        return replace(asked, reason=f"within the radius of {_place(data, error.point)}, {error}")
    except Undecided as error:
        return replace(asked, reason=str(error))
