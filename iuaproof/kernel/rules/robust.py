from ..rule import Claim, Step


class AnyStep(Step, frozen=True, tag="robust"):
    pass


class AnyClaim(Claim, frozen=True, tag="robust"):
    pass
