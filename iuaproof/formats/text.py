"""Reads a file that a person or a spreadsheet saved as text."""

import math

from charset_normalizer import from_bytes

from ..kernel.errors import Invalid
from .files import PathLike, read_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: PathLike, limit: int) -> str:
    data = read_bytes(path, limit)
    # Numbers give no language to judge by, so only one byte is judged, and the first encoding that fits is the best.
    text = from_bytes(
        data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, steps=1, chunk_size=1, threshold=math.inf
    ).best()
    if text is None or "\0" in str(text):
        raise Invalid(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(text)
