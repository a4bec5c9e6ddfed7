"""`report`: a check, or any other result, as a document."""

import hashlib
import html
import os
import re
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ..calls import lift_limit
from ..formats.files import PathLike, ensure_writable, write_bytes
from ..kernel.errors import Invalid
from ..reporting.general import of_lemmas, of_result
from ..reporting.proof import of_check
from .check import CertificateLike, CheckResult, check
from .layout import format_of
from .lemmas import LemmasResult
from .results import Result, Rows, Table, returning, shortened


@dataclass(frozen=True, kw_only=True)
class ReportResult(Result):
    """The verdict is that of `source`, the result that the document is about."""

    source: Result = field(default=Result(verdict="undecided"), repr=False)
    path: str | None = None
    figures: tuple[str, ...] = ()  # the files that a .md or .tex document refers to
    html: str = field(default="", repr=False)  # the page, if no file was asked for

    def fields(self) -> dict[str, Any]:
        return self.source.fields() | {"document": self.path, "figures": list(self.figures)}

    def rows(self) -> Rows:
        rows = [*self.source.rows(), *([("document", self.path)] if self.path else [])]
        return rows + [("figures", os.path.dirname(path)) for path in self.figures[:1]]

    def tables(self) -> list[Table]:
        return self.source.tables()

    def _repr_html_(self) -> str:
        if not self.html:
            return super()._repr_html_()
        frame = 'title="Proof document" sandbox="allow-scripts" style="width:100%;height:640px;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def _folder_name(out: Path) -> str:
    """Plain enough for a link or for TeX, and still different for different documents."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", out.stem)[:80]
    return plain + f"-{hashlib.sha256(os.fsencode(out.stem)).hexdigest()[:6]}" * (plain != out.stem) + "-figures"


@returning(ReportResult)
def report(
    source: CertificateLike | Result,
    out: PathLike | None = None,
    *,
    title: str | None = None,
    pictures: bool = True,
    confirm: bool = True,
    time_limit: float | None = None,
) -> ReportResult:
    """Write `out` as .html, .md, .tex or .pdf; without `out`, the result holds the HTML and a notebook shows it.

    A certificate is checked first, and gets a document whatever the verdict. A result is documented as it is.
    """
    name = "html" if out is None else format_of(out)
    if isinstance(source, ReportResult):
        source = source.source
    result = source if isinstance(source, Result) else check(source, confirm=confirm)
    if isinstance(result, CheckResult):
        if out is not None and Path(result.path or "").resolve() == Path(out).resolve():
            raise Invalid(f"cannot write {out}: it is the certificate")
        document = of_check(result, pictures)
    else:
        document = of_lemmas(result, pictures) if isinstance(result, LemmasResult) else of_result(result)
    if title:
        document = replace(document, title=shortened(title))

    folder = Path(out).with_name(_folder_name(Path(out))) if out is not None else Path()
    data, files = import_module(f"..reporting.writers.{name}", __package__).write(document, folder.name)
    written = ReportResult(verdict=result.verdict, reason=result.reason, source=result)
    if out is None:
        return replace(written, html=data.decode())
    lift_limit()
    if files:
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise Invalid(f"cannot make the folder {folder} for the figures: {error.strerror}") from error
    for file in files:  # all are tried before any is replaced
        ensure_writable(folder / file)
    for file, content in files.items():
        write_bytes(folder / file, content)
    write_bytes(out, data)
    return replace(written, path=str(out), figures=tuple(str(folder / file) for file in files))
