"""One module for each format. Its `write(document, folder)` gives the file, and the pictures that go in `folder`."""

from typing import TypeAlias

Written: TypeAlias = tuple[bytes, dict[str, bytes]]

FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".tex": "latex", ".pdf": "pdf"}
