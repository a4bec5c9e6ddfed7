from collections.abc import Iterator
from typing import Any

import click

import iuaproof

from . import options
from .output import complain, respond, say, show, working


@click.command("check", cls=options.Command)
@click.argument("certificates", metavar="CERT...", nargs=-1, required=True, type=options.FILE)
@click.option("--function", metavar="F", help="Reject a certificate for any other function.")
@options.domain
@click.option("--delta", metavar="D", help="Reject a certificate for any other δ.")
@click.option(
    "--kind",
    type=options.choice("approximation", "robust", "range", "reduction"),
    help="Reject any other kind of claim. With --function, --domain or --delta the default is approximation.",
)
@click.option(
    "--network",
    metavar="NET.onnx",
    type=options.FILE,
    help="Reject unless this file is the certified network.",
)
@options.selection
@options.confirm
@options.workers
@options.as_json
def command(certificates: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Check certificates, and print what they prove.

    '-' is standard input. With several, the exit code is 0 only if all are proved.
    """

    def check_all() -> "Iterator[iuaproof.Result]":
        from ..api.check import check_many

        return check_many([(path, options.source(path)) for path in certificates], **arguments)

    return respond(check_all, as_json, _print)


def _print(results: "Iterator[iuaproof.Result]", as_json: bool) -> int:
    codes: list[int] = []
    while True:
        with working(as_json):  # its progress bar is gone again before a result is printed
            result = next(results, None)
        if result is None:
            return min(filter(None, codes), default=0)
        if result.verdict == "invalid":
            codes.append(complain(result.reason, as_json, **result.fields()))
            continue
        if not as_json and set(codes) - {2}:
            say("")
        codes.append(show(result, as_json))
