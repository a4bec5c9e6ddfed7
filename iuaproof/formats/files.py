"""Reading and writing whole files, with errors that name the file."""

import os
import secrets
from pathlib import Path
from typing import TypeAlias

from ..kernel import limits
from ..kernel.errors import Invalid

PathLike: TypeAlias = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise Invalid(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if len(data) > limit:
        raise Invalid(f"{path} is larger than the limit of {limit / 2**20:g} MB")
    return data


def ensure_writable(path: PathLike, *inputs: object) -> None:
    """Fail before the work, not after it. Those `inputs` that are files must not be overwritten."""
    target = Path(path)
    if path == "":
        raise Invalid("the name of the file to write is empty")
    try:
        if target.is_dir():
            raise Invalid(f"cannot write {path}: it is a folder")
        if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
            raise Invalid(f"cannot write {path}: the folder {target.parent} does not exist or is read-only")
        sources = [source for source in inputs if isinstance(source, str | os.PathLike) and os.path.isfile(source)]
        if target.exists() and any(map(target.samefile, sources)):
            raise Invalid(f"cannot write {path}: it is also an input")
    except OSError as error:
        raise Invalid(f"cannot write {path}: {error.strerror}") from error


def scratch_in(folder: Path) -> Path:
    return folder / f".iuaproof-{secrets.token_hex(6)}.tmp"


def write_bytes(path: PathLike, data: bytes) -> None:
    """All or nothing: a full disk or an interrupt leaves any earlier file as it was."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(data)
            return
        target = target.resolve()
        scratch = scratch_in(target.parent)
        try:
            with open(scratch, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise Invalid(f"cannot write {path}: {error.strerror}") from error
