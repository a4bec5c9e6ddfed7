"""`verify`: whether anyone's network δ-interval approximates f, by search over boxes and with no lemma."""

from dataclasses import dataclass, replace
from typing import Any

from ..confirm.decide import decide
from ..formats.files import PathLike
from ..formats.onnx_read import read_model, require_inputs
from ..formats.writing import counted
from ..kernel.boxes import Witness
from ..kernel.errors import Invalid
from ..kernel.network import Network
from ..kernel.numbers import nearest
from ..kernel.rule import Goal
from .kinds.approximation import domain_text
from .problem import Domain, FunctionLike, Number, read_goal
from .results import Result, Rows, decimal, returning, shortened, witness_fields, witness_rows

MAX_EFFORT = 1000


@dataclass(frozen=True, kw_only=True)
class VerifyResult(Result):
    goal: Goal | None = None
    network: Network | None = None
    witness: Witness | None = None
    boxes: int = 0  # families and boxes examined
    worst: float = 0.0  # the largest error found, divided by δ
    whole: tuple[str, ...] = ()  # the file's own functions that were read as one activation each

    def fields(self) -> dict[str, Any]:
        if self.goal is None or self.network is None:
            return {}
        return {
            "delta": nearest(self.goal.delta),
            "neurons": self.network.neurons,
            "search": {"boxes": self.boxes, "worst": self.worst},
            "whole_functions": list(self.whole),
        } | ({"witness": witness_fields(self.witness)} if self.witness else {})

    def rows(self) -> Rows:
        if self.goal is None or self.network is None:
            return []
        rows = [
            ("f", shortened(self.goal.function, 180)),
            ("domain", shortened(domain_text(self.goal.domain))),
            ("δ", decimal(self.goal.delta)),
            ("neurons", f"{self.network.neurons:,}"),
            ("search", f"{self.boxes:,} families and boxes; worst error found {self.worst:.4g} δ"),
        ]
        if self.whole:
            note = "is taken as one activation; bounds taken operator by operator inside it may be looser"
            rows += [("note", f"the file's function {shortened(name, 60)} {note}") for name in self.whole]
        if self.witness:
            rows += [("output", str(self.witness.output))] if len(self.network.outputs) > 1 else []
            rows += witness_rows(self.goal.names, self.witness)
        return rows


@returning(VerifyResult)
def verify(
    network: PathLike,
    function: FunctionLike,
    domain: Domain | None = None,
    delta: Number = "1%",
    *,
    effort: float = 1,
    name: str | None = None,
    inputs: str | None = None,
    output: str | None = None,
    time_limit: float | None = None,
) -> VerifyResult:
    """Prove that an ONNX network's interval bounds are within δ of f's range on every box, or give a box where not.

    `effort` scales the search. `name`, `inputs` and `output` choose the function within its file.
    """
    if not 0 < effort <= MAX_EFFORT:
        raise Invalid(f"the effort must be above 0 and at most {MAX_EFFORT:,}, not {effort}")
    model = read_model(network)
    goal = read_goal(function, domain, delta, name=name, inputs=inputs, output=output)
    require_inputs(network, model.network, goal.domain)
    if (n := len(model.network.outputs)) != len(goal.graph.outputs):
        raise Invalid(
            f"{network} has {counted(n, 'output')}, but the function has {len(goal.graph.outputs)}; "
            "give one formula for each, separated by ';'"
        )
    found = decide(goal, model.network, effort)
    result = VerifyResult(
        verdict="proved", goal=goal, network=model.network, boxes=found.boxes, worst=found.worst, whole=model.whole
    )
    if found.covered:
        return result
    if found.witness:
        reason = "the network's bounds on a box are more than δ outside f's range"
        return replace(result, verdict="refuted", reason=reason, witness=found.witness)
    reason = "the search neither covered every box nor found a bad one; try a larger --effort or δ, or a smaller domain"
    return replace(result, verdict="undecided", reason=reason)
