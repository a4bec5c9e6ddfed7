"""How long Rocq will take, and the limits on that."""

from ...kernel.errors import Undecided, require

NEURONS = 5_000
DEFINITIONS = 80_000  # of numbers, forms and facts; Rocq keeps up to 40 kB for each
MINUTES = 10  # by the estimate below

# Seconds of `make` on one core, fitted to the larger cases of tests/benchmarks/rocq.py. There are m variables.
LIBRARY = 50.0
DEFINITION = 1.1e-3
OPERATION = 1.8e-6  # of a formula on one piece, times m
CELL = 1.6e-4  # that a constant leaf crosses, times m
TERM = 1.6e-5  # of a curved leaf on one cell, times m²
CASE = 3.2e-4  # of a family of boxes, times m

_ADVICE = "A larger δ gives a smaller proof, and `check` needs no Rocq"


def require_neurons(count: int) -> None:
    too_many = f"the network has {count:,} neurons, and the limit for Rocq is {NEURONS:,}"
    require(count <= NEURONS, f"{too_many}. {_ADVICE}", Undecided)


def require_definitions(count: int) -> None:
    too_many = f"the proof has more than {DEFINITIONS:,} numbers, forms and facts, which is the limit for Rocq"
    require(count <= DEFINITIONS, f"{too_many}. {_ADVICE}", Undecided)


def require_time(seconds: float) -> None:
    too_long = f"Rocq is estimated to need more than the limit of {MINUTES} minutes for this proof"
    require(seconds <= 60 * MINUTES, f"{too_long}. {_ADVICE}", Undecided)
