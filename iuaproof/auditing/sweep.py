"""Whether the proof holds, and the network's size, at each point of a grid of parameters."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ..kernel import tasks
from ..kernel.errors import Invalid, Undecided
from ..kernel.lemma import conditions_of
from ..kernel.numbers import Q
from ..kernel.rule import Goal
from .conditions import margin, standings
from .designs import GridDesign, Size, design
from .examine import settle
from .intervals import Line
from .verdicts import from_parameters

Settings = dict[str, Q | str]  # parameters by their Greek names, and `activation`


@dataclass(frozen=True)
class Point:
    settings: Settings  # the swept ones
    activation: str
    proved: bool
    failing: tuple[str, ...] = ()  # conditions
    note: str = ""  # why it is not proved, if no condition fails
    choice: dict[str, Q] | None = None
    least_delta: Q | None = None
    size: Size | None = None


def _point(construction: str, goal: Goal, fixed: Settings, most: int, swept: Settings) -> Point:
    settings = fixed | swept
    given = {name: value for name, value in settings.items() if isinstance(value, Q)}
    chosen = design(construction, replace(goal, delta=given.get("δ", goal.delta)), str(settings["activation"]))
    try:
        choice = chosen.complete(given)
        values = chosen.values(choice)
        failing = tuple(s.condition.name for s in standings(chosen.lemmas(), values) if not s.holds)
        line = Line("δ", lambda condition, at: margin(condition, values | {"δ": at}))
        span = line.span(conditions_of(chosen.lemmas()), choice["δ"])
        proved, note = False, ""
        if not failing:
            outcome = (
                from_parameters(chosen, choice) if isinstance(chosen, GridDesign) else settle(chosen, choice, most)[0]
            )
            proved, note = outcome.verdict == "proved", "" if outcome.verdict == "proved" else outcome.note
        size = chosen.size(choice, min(most, 500))
        return Point(swept, chosen.activation, proved, failing, note, choice, span.lo.inside if span else None, size)
    except (Undecided, Invalid) as error:
        return Point(swept, chosen.activation, False, note=str(error))


def sweep(construction: str, goal: Goal, fixed: Settings, points: list[Settings], most: int) -> list[Point]:
    """A parameter that is neither fixed nor swept is derived anew at each point."""
    design(construction, goal, str((fixed | points[0])["activation"]))  # refuses several outputs once, not per point
    return tasks.run(partial(_point, construction, goal, fixed, most), points, "sweeping")
