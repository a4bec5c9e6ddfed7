"""What the sliced constructions share: the step unit, and the sum of the slices."""

from collections.abc import Callable, Iterable

from .. import gadgets
from ..builder import Builder, Form
from ..errors import require
from ..evidence import Tiling
from ..interval import point
from ..numbers import ONE, Q, below
from ..rule import Context, Data
from ..squash import Squash, exactly


class Switch(Data, frozen=True):
    """The step unit: shift + scale·(the squashed activation at μz)."""

    theta: Q
    epsilon: Q
    mu: Q
    D: Q
    zeta: Q  # how far rounding may move z
    scale: Q
    shift: Q

    def values(self, context: Context) -> dict[str, Q]:
        """The parameters of Lemmas 4.2 and 4.3, with the tails and the extremes in rigorous arithmetic."""
        require(self.scale > 0, "the step's scale must be positive")
        require(self.zeta >= 0, "ζ must not be negative")
        squash = Squash(context.activation, context.float32)
        floor, ceiling = (self.shift + self.scale * end for end in squash.extremes())
        tails = squash.at(point(exactly(-self.D, self.D))) * self.scale + self.shift
        chosen = {"θ": self.theta, "ε": self.epsilon, "μ": self.mu, "D": self.D, "ζ": self.zeta}
        return chosen | {"tail": max(tails.hi[0], 1 - tails.lo[1]), "floor": floor, "ceiling": ceiling}

    def unit(self, net: Builder) -> Callable[[Form], Form]:
        squash, tolerance = net.squasher(ONE, "a step's argument"), below(self.mu * self.zeta)
        return lambda z: gadgets.dilate(lambda x: squash(x, tolerance) * self.scale + self.shift, z, self.mu)


class Levels(Data, frozen=True):
    """The output is y0 + τ·Σ slices."""

    y0: Q
    tau: Q
    eta: Q  # how far rounding may move the output

    def values(self, delta: Q, slices: int, tiling: Tiling) -> dict[str, Q]:
        require(self.eta >= 0, "η must not be negative")
        chosen = {"δ": delta, "τ": self.tau, "K": Q(slices), "y0": self.y0, "η": self.eta}
        return chosen | dict(zip(("f_min", "f_max"), tiling.root.range, strict=True))

    def output(self, net: Builder, slices: Iterable[Form]) -> Form:
        total = Form(self.y0)
        for slice_ in slices:
            total = gadgets.stack(total, slice_, self.tau)
        return net.sum(total, self.eta, "the output")
