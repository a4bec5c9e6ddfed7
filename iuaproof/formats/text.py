"""Reads a file that a person or a spreadsheet saved as text."""

import math

from charset_normalizer import from_bytes

from ..kernel.errors import Invalid
from .files import PathLike, read_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # the first that fits, since numbers give no language to judge by


def read_text(path: PathLike, limit: int) -> str:
    matches = from_bytes(read_bytes(path, limit), cp_isolation=_ENCODINGS, threshold=math.inf)
    text = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if text is None or "\0" in str(text):
        raise Invalid(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(text)
