"""The ways to end without a proof."""


class Failure(Exception):
    """No proof. The message says why."""


class Rejected(Failure):
    """The certificate is no proof of its claim."""


class Invalid(Failure, ValueError):
    """Bad input, such as a formula that does not parse or that has a pole."""


class Undecided(Failure):
    """The work is too large, or too hard for a solver."""


class LostWork(Exception):
    """A worker did not return a result. It is no `Failure`, so that no search mistakes it for a dead end."""


def require(holds: object, reason: str, failure: type[Failure] = Rejected) -> None:
    """Go on only if `holds` is positively true."""
    if not holds:
        raise failure(reason)
