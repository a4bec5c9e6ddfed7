"""The commands. Each imports its function only when it runs, so that `--help` does not wait for NumPy."""

from typing import Any

import click

from ..version import VERSION
from . import options
from .output import respond, show, show_each


class _Program(click.Group):
    command_class = options.Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of this file


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(VERSION, prog_name="iuaproof")
def program() -> None:
    """Build and check neural networks whose interval bounds are within δ of a function's range on every box.

    \b
    Example:
      iuaproof certify "sin(2*x)+1" --domain x=0:5 --delta 0.1 -o sine.json
      iuaproof check sine.json

    Exit codes: 0 proved, 1 refuted or rejected, 2 invalid input, 3 undecided, 70 a bug in iuaproof.
    """


@program.command(cls=options.FormulaCommand)
@click.argument("function")
@options.domain
@options.delta
@options.activation
@click.option(
    "--construction",
    type=options.choice("auto", "paper", "shallow", "compact", "monotone"),
    default="auto",
    help="auto takes the fewest neurons that it finds.",
)
@options.out
@options.selection
@options.precision
@options.max_neurons
@options.confirm
@options.confirm_all
@options.workers
def certify(**arguments: Any) -> int:
    """Build a network for FUNCTION, and its certificate.

    FUNCTION is a formula, or an .fpcore, .csv or .onnx file. Several outputs are separated by ';', and may have
    names: 'dx = y; dy = -sin(x)'.
    """
    from ..api.certify import certify

    return respond(lambda: certify(**arguments))


@program.command()
@click.argument("certificates", metavar="CERT...", nargs=-1, required=True, type=options.FILE)
@click.option("--function", metavar="F", help="Reject a certificate for any other function.")
@options.domain
@click.option("--delta", metavar="D", help="Reject a certificate for any other δ.")
@click.option(
    "--kind",
    metavar="KIND",
    help="Reject any other kind of claim than this, such as robust, range or reduction. "
    "With --function, --domain or --delta the default is approximation.",
)
@click.option(
    "--network", metavar="NET.onnx", type=options.FILE, help="Reject unless this file is the certified network."
)
@options.selection
@options.confirm
@options.confirm_all
@options.workers
def check(certificates: tuple[str, ...], **arguments: Any) -> int:
    """Check certificates, and print what they prove.

    '-' is standard input. With several, the exit code is 0 only if all are proved.
    """
    from ..api.check import check_many

    return respond(lambda: check_many([(path, options.source(path)) for path in certificates], **arguments), show_each)


@program.command()
@options.certificate
@click.option(
    "--box",
    multiple=True,
    metavar="NAME=LO:HI",
    help="Or NAME=VALUE. Repeated or comma-separated. A variable left out keeps its whole side.",
)
def bounds(certificate: str, box: tuple[str, ...]) -> int:
    """Enclose f on a box, through a certified network."""
    from ..api.bounds import bounds

    return respond(lambda: bounds(options.source(certificate), box))


@program.command()
@click.argument("name", required=False)
@click.option(
    "--set", multiple=True, metavar="SYMBOL=VALUE", help="Try it at these numbers: theta=0.2,m=2. May be repeated."
)
@click.option("--drop", multiple=True, type=int, metavar="N", help="Try it without hypothesis N. May be repeated.")
@click.option(
    "--errata", is_flag=True, help="Recompute the counterexamples to the paper's text, and prove the repairs."
)
@click.option("-o", "--out", metavar="FILE", type=options.FILE, help="Also write .html, .md, .tex or .pdf.")
def lemmas(name: str | None, set: tuple[str, ...], drop: tuple[int, ...], errata: bool, out: str | None) -> int:
    """Prove the lemmas, or try one at your own numbers.

    NAME is any number of the paper, such as 4.8, or a lemma's name, such as 4.8(2). It prints the statement, with its
    hypotheses numbered, and what checks it. With --errata, NAME picks one erratum.
    """

    from ..api.lemmas import lemmas

    def print_(result: Any) -> int:
        as_json = options.setting("as_json")
        if errata:
            parts = result.errata if name or as_json else ()
        else:  # a trial has one verdict
            parts = result.lemmas if as_json and not (set or drop) else ()
        return max(map(show, parts or [result]))

    return respond(lambda: lemmas(name, set=set or None, drop=drop, errata=errata, out=out), print_)


@program.command(cls=options.FormulaCommand)
@click.argument("subject", metavar="CERT|FUNCTION")
@options.domain
@click.option("--delta", metavar="D", help="As for certify.")
@click.option("--activation", metavar="A", help="As for certify.  [default: sigmoid]")
@click.option(
    "--construction",
    type=options.choice("auto", "paper", "shallow", "compact", "monotone"),
    help="The default is paper with a parameter or a sweep, and otherwise auto.",
)
@click.option("--tau", metavar="T", help="τ, the height of a slice.")
@click.option("--epsilon", metavar="E", help="ε, the steps' margin; for paper also the grid's spacing.")
@click.option("--theta", metavar="H", help="θ, how far a step may be from 0 or 1.")
@click.option("--mu", metavar="M", help="μ, the steps' steepness.")
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=VALUES",
    help="Once or twice: tau=0.1:1:10, mu=1:1e4:9:log, theta=0.01,0.1, delta=..., or activation[=relu,tanh].",
)
@click.option("--box", multiple=True, metavar="NAME=LO:HI", help="Test this box in place of a search.")
@click.option("--max-neurons", type=int, default=50_000, help="Above this, answer from the parameters alone.")
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=options.FILE,
    help=".html, .md, .tex or .pdf; for a sweep also .csv, .png, .svg.",
)
@options.selection
@options.workers
def audit(subject: str, **arguments: Any) -> int:
    """Show a proof's margins, or why it fails.

    Audits a certificate, or FUNCTION with some parameters set by hand and the rest derived. Where a side condition
    fails, it searches the network for a box that violates the claim.
    """
    from ..api.audit import audit

    return respond(lambda: audit(options.source(subject), **arguments))


@program.command()
@options.certificate
@click.option("-o", "--out", required=True, metavar="FILE", type=options.FILE, help="A .html, .md, .tex or .pdf file.")
@click.option("--title", metavar="TEXT", help="The document's title.")
@click.option("--pictures/--no-pictures", default=True, help="Plot the function and the network.")
@click.option("--fragment", is_flag=True, help="Write a .tex file without a preamble, to \\input into a paper.")
@options.confirm
def report(certificate: str, **arguments: Any) -> int:
    """Check a certificate and write it up as a proof document.

    A certificate that fails gets a document too, and the exit code is the check's. '-' is standard input.
    """
    from ..api.report import report

    return respond(lambda: report(options.source(certificate), **arguments))


@program.command()
@options.certificate
@click.option(
    "-o", "--out", metavar="NET.onnx|NAME.c", type=options.FILE, help="Write the certified network, as ONNX or as C99."
)
@click.option("--rocq", metavar="DIR", type=options.FILE, help="Write a folder in which make has Rocq check the claim.")
@click.option("--smtlib", metavar="DIR", type=options.FILE, help="Write each obligation as an SMT-LIB script.")
@click.option("--benchmark", metavar="DIR", type=options.FILE, help="Write a VNN-COMP folder with proved answers.")
@click.option(
    "--form",
    type=options.choice("auto", "dense", "gather"),
    default="auto",
    help="Every verifier reads dense; gather is linear in the network's size. auto takes dense up to 8 MB.",
)
@click.option("--count", type=int, default=20, help="How many properties a benchmark has.")
@click.option("--seed", type=int, default=0, help="Chooses a benchmark's properties.")
def export(certificate: str, **arguments: Any) -> int:
    """Write a certified network or its proof for other tools.

    The certificate is checked first. Each DIR must be new or empty.
    """
    from ..api.export import export

    return respond(lambda: export(options.source(certificate), **arguments))


@program.command()
@click.argument("network", metavar="NET.onnx", type=options.FILE)
@click.option("--function", required=True, metavar="F", help="A formula, or an .fpcore, .csv or .onnx file.")
@options.domain
@options.delta
@click.option("--effort", type=float, default=1, metavar="E", help="Search E times as long.")
@options.selection
def verify(**arguments: Any) -> int:
    """Decide whether any network δ-interval approximates F.

    It is proved from a cover of all boxes, or refuted with one box. The domain names the inputs in order.
    """
    from ..api.verify import verify

    return respond(lambda: verify(**arguments))


@program.command()
@click.argument("points", metavar="POINTS.csv", type=options.FILE)
@click.option("--label", metavar="COLUMN", help="The column of class labels. With --function it may be left out.")
@click.option("--radius", required=True, metavar="R", help="Of the ℓ∞ ball around each point, in the features' units.")
@click.option(
    "--test", metavar="FILE", type=options.FILE, help="Other labelled points, for accuracy and certified accuracy."
)
@click.option("--features", metavar="A,B", help="The input columns.  [default: the domain's, or all numeric ones]")
@click.option("--classes", metavar="A,B", help="The label that each output stands for.  [default: in sorted order]")
@click.option(
    "--function",
    metavar="F",
    help="A classifier to agree with: one output, compared with 1/2, or one for each class, separated by ';'.",
)
@options.domain
@options.activation
@options.out
@options.selection
@options.precision
@options.max_neurons
@options.confirm
@options.workers
def robust(**arguments: Any) -> int:
    """Build a classifier that is provably robust at labelled points.

    Interval propagation alone gives each point's label on its whole ball. If no classifier can do that, the two
    rows that conflict are named, with the radius below which one exists.
    """
    from ..api.robust import robust

    return respond(lambda: robust(**arguments))


@program.command()
@click.argument("formula", type=options.FILE)
@click.option("--delta", default="0.25", metavar="D", help="The gap is from 1/2 − δ to 1/2 + δ.")
@options.activation
@options.out
@options.precision
@options.confirm
def reduce(formula: str, **arguments: Any) -> int:
    """Turn a Boolean formula into a network whose range answers it.

    FORMULA is a DIMACS .cnf or .dnf file. The exit code is 0 on either side of the gap.
    """
    from ..api.reduce import reduce

    return respond(lambda: reduce(formula, **arguments))


@program.command(cls=options.FormulaCommand)
@click.argument("function")
@options.domain
@options.delta
@click.option(
    "--budget",
    type=int,
    default=400_000,
    metavar="CELLS",
    help="Past this many cells for an output, stop and give the bounds proved so far.",
)
@options.out
@options.selection
@options.confirm
@options.workers
def range(**arguments: Any) -> int:
    """Bound the range of FUNCTION to within δ, with a certificate.

    FUNCTION is a formula, an .fpcore, .csv or .onnx file, or a certificate, which stands for its network.
    """
    from ..api.range import range

    return respond(lambda: range(**arguments))
