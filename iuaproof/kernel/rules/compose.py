from ..rule import Step


class AnyStep(Step, frozen=True, tag="compose"):
    pass
