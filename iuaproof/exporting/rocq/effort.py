"""How long Rocq will take, and the limits on that."""

from ...kernel.errors import Undecided, require

NEURONS = 5_000
APPLICATIONS = 20_000  # of lemmas
MINUTES = 20  # by the estimate below

# Seconds of one core; see docs/benchmarks.md.
LIBRARY = 30.0
DEFINITION = 0.002
OPERATION = 1e-5  # of a formula on one piece, for each variable
PAIR = 0.002  # a curved leaf's term on one cell
CASE = 0.001  # of a family of boxes

_ADVICE = "A larger δ gives a smaller proof, and `check` needs no Rocq"


def require_neurons(count: int) -> None:
    too_many = f"the network has {count:,} neurons, and the limit for Rocq is {NEURONS:,}"
    require(count <= NEURONS, f"{too_many}. {_ADVICE}", Undecided)


def require_applications(count: int) -> None:
    too_many = f"the proof applies lemmas more than {APPLICATIONS:,} times, which is the limit for Rocq"
    require(count <= APPLICATIONS, f"{too_many}. {_ADVICE}", Undecided)


def require_time(seconds: float) -> None:
    too_long = f"Rocq is estimated to need more than the limit of {MINUTES} minutes for this proof"
    require(seconds <= 60 * MINUTES, f"{too_long}. {_ADVICE}", Undecided)
