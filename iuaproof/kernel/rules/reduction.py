from ..rule import Claim, Step


class AnyStep(Step, frozen=True, tag="reduction"):
    pass


class AnyClaim(Claim, frozen=True, tag="reduction"):
    pass
