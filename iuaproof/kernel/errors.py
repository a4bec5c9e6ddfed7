"""The ways to end without a proof."""


class Failure(Exception):
    """No proof. `verdict` says of which kind, and the message says why."""

    verdict: str


class Rejected(Failure):
    """The certificate is malformed or does not prove its claim."""

    verdict = "rejected"


class Invalid(Failure, ValueError):
    """Bad input, such as a formula that does not parse or a function undefined on its domain."""

    verdict = "invalid"


class Undecided(Failure):
    """A limit was reached, or a solver did not know."""

    verdict = "undecided"


class LostWork(Exception):
    """A worker did not return a result. It is no `Failure`, so that no search mistakes it for a dead end."""


def require(holds: bool, reason: str) -> None:
    """Go on only if `holds` is positively true."""
    if not holds:
        raise Rejected(reason)
