"""`certify`: build a network and its certificate, and check them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, cast, get_args

from ..construct import auto
from ..construct.parameters import NoRoom, Setting
from ..formats import certificate as files
from ..formats.files import PathLike
from ..kernel.activation import squashable
from ..kernel.certificate import AnyClaim, Certificate, obligations
from ..kernel.errors import Invalid, Undecided
from ..kernel.rule import Approximation, Step
from .check import CheckResult, examine
from .problem import Domain, FunctionLike, Number, read_activation, read_goal, require_room
from .results import returning

Construction: TypeAlias = Literal["auto", "paper", "shallow", "compact"]
Precision: TypeAlias = Literal["auto", "float32", "exact"]

MAX_NEURONS = 1_000_000


def one_of(value: str, choices: Any, what: str) -> None:
    if value not in get_args(choices):
        raise Invalid(f"{what} must be one of {', '.join(get_args(choices))}, not {value!r}")


def issue(
    prove: Callable[[bool], tuple[AnyClaim, Sequence[Step]]],
    precision: Precision,
    confirm: bool,
    out: PathLike | None,
) -> CheckResult:
    """Search for a proof, in float32 first; check the bytes that would be written; and write them if proved."""
    one_of(precision, Precision, "the precision")
    reason = ""
    for tried in ("float32", "exact") if precision == "auto" else (precision,):
        try:
            claim, steps = prove(tried == "float32")
        except NoRoom:
            raise
        except Undecided as error:
            reason = str(error)
            continue
        data = files.encode(Certificate(1, claim, cast(Any, tried), cast(Any, list(steps)), obligations(steps)))
        result = examine(files.load(data), confirm)
        if result:
            if out is not None:
                files.save(data, out)
            return replace(result, path=None if out is None else str(out))
        reason = f"the proof that the search found did not pass: {result.reason}"
    raise Undecided(reason)


@returning(CheckResult)
def certify(
    function: FunctionLike,
    domain: Domain | None = None,
    delta: Number = "1%",
    *,
    activation: str = "sigmoid",
    construction: Construction = "auto",
    precision: Precision = "auto",
    max_neurons: int = MAX_NEURONS,
    confirm: bool = True,
    out: PathLike | None = None,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> CheckResult:
    """Build a network that δ-interval approximates the function, and write its certificate to `out` if proved."""
    one_of(construction, Construction, "the construction")
    require_room(max_neurons)
    if out is not None:
        files.ensure_savable(out, function)
    goal = read_goal(function, domain, delta, name=name, inputs=inputs, output=output)
    claim = Approximation(goal.function, goal.domain, goal.delta, read_activation(activation))
    proved = squashable(claim.activation)

    def prove(float32: bool) -> tuple[AnyClaim, Sequence[Step]]:
        return claim, auto.prove(goal, Setting(proved, float32, max_neurons), construction)

    try:
        return issue(prove, precision, confirm, out)
    except Undecided as error:
        # Rounding stops the constructions in many ways, and each takes it for something else.
        if cause := auto.too_fine(goal):
            raise Undecided(cause) from error
        raise
