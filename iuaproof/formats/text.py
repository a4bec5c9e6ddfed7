"""Reads a file that a person or a spreadsheet saved as text."""

from charset_normalizer import from_bytes

from ..kernel.errors import Invalid
from .files import PathLike, read_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: PathLike, limit: int) -> str:
    text = from_bytes(read_bytes(path, limit), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise Invalid(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(text)
