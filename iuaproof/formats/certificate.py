"""Certificates as files: `.json`, or `.json.gz`."""

import gzip
import json
import re
from pathlib import PurePath
from typing import Any, NoReturn

import msgspec

from ..kernel.errors import Invalid, Rejected, Undecided, require
from ..kernel.numbers import Q, number
from ..proofs import quotas
from ..proofs.certificate import Certificate
from ..proofs.migration import Format1, migrated
from .contents import CERTIFICATE, unzipped
from .files import PathLike, ensure_writable, write_bytes

_ENCODER = msgspec.json.Encoder(enc_hook=str)
# Names that promise no other format: these suffixes, a number as in sine-0.1, no suffix, and what mktemp gives.
_FITTING_NAME = re.compile(r"(.*\.(json|cert|txt|tmp|\d+)|\.?[^.]*|tmp\.\w{8,})(\.gz)?", re.IGNORECASE | re.DOTALL)


def _lines(value: Any, indent: bytes) -> bytes:
    """JSON with one key, cell or slice to a line, so that a person can read it and a diff is short."""
    inner = indent + b"  "
    if isinstance(value, dict) and not all(isinstance(item, str) and len(item) < 24 for item in value.values()):
        items = [_ENCODER.encode(key) + b": " + _lines(item, inner) for key, item in value.items()]
        return b"{" + inner + (b"," + inner).join(items) + indent + b"}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple | dict):
        items = [_lines(item, inner) if isinstance(item, dict) else _ENCODER.encode(item) for item in value]
        return b"[" + inner + (b"," + inner).join(items) + indent + b"]"
    return _ENCODER.encode(value)


def encode(certificate: Certificate) -> bytes:
    return _lines(msgspec.to_builtins(certificate, enc_hook=str), b"\n") + b"\n"


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        require(key not in found, f"the key {key!r} appears twice")
        found[key] = value
    return found


def _inexact(text: str) -> NoReturn:
    raise Rejected(f'{text[:40]} is not exact; numbers are strings such as "3/10"')


def _rational(_: type, value: Any) -> Q:
    if not isinstance(value, str):
        raise TypeError('Expected a number as a string, such as "3/10"')
    try:
        return number(value)
    except Invalid as error:
        raise ValueError(str(error)) from error


def decode(data: bytes) -> Certificate:
    try:
        document = json.loads(data, object_pairs_hook=_unique, parse_float=_inexact, parse_constant=_inexact)
    except UnicodeDecodeError as error:
        raise Rejected("it is not text, so it is not a certificate") from error
    except (ValueError, RecursionError) as error:
        raise Rejected(f"it is not complete JSON: {error}" if data.strip() else "the file is empty") from error
    is_first = isinstance(document, dict) and document.get("format") == 1
    try:
        if is_first:
            return migrated(msgspec.convert(document, Format1, dec_hook=_rational))
        return msgspec.convert(document, Certificate, dec_hook=_rational)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Rejected(f"it is not a certificate of format {1 if is_first else 2}: {error}") from error


def load(data: bytes) -> Certificate:
    data = unzipped(data)
    if len(data) > quotas.FILE_BYTES:
        raise Undecided(f"it is larger than the limit of {quotas.FILE_BYTES // 2**20} MB")
    return decode(data)


def ensure_savable(path: PathLike, *inputs: object) -> None:
    """A certificate under another format's name is a slip, and may destroy an input."""
    if not _FITTING_NAME.fullmatch(PurePath(path).name):
        raise Invalid(
            f"cannot write {path}: `out` takes a certificate's name, as in proof.json; "
            "from that, export writes a network and report a document"
        )
    ensure_writable(path, *inputs, kind=CERTIFICATE)


def save(data: bytes, path: PathLike) -> None:
    ensure_savable(path)
    write_bytes(path, gzip.compress(data, 6, mtime=0) if str(path).lower().endswith(".gz") else data)


def schema() -> str:
    """The JSON Schema of a certificate."""
    number = {"type": "string", "description": "An exact number: a fraction such as 3/10, or a decimal"}
    described = msgspec.json.schema(Certificate, schema_hook=lambda _: number)
    return json.dumps(described, indent=1, ensure_ascii=False) + "\n"
