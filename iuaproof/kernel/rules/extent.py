from ..rule import Claim, Step


class AnyStep(Step, frozen=True, tag="extent"):
    pass


class AnyClaim(Claim, frozen=True, tag="range"):
    pass
