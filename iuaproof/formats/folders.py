"""Writing a folder whole, and never over anything."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..execution.calls import lift_limit
from ..kernel.errors import Invalid
from .files import PathLike, ensure_writable, scratch_in


def ensure_vacant(path: PathLike) -> None:
    """Fail before the work unless the folder is new or empty."""
    target = Path(path)
    try:
        if target.is_dir() and any(target.iterdir()):
            raise Invalid(f"cannot write {path}: the folder is not empty, and nothing is overwritten")
        if target.exists() and not target.is_dir():
            raise Invalid(f"cannot write {path}: it is a file, not a folder")
        ensure_writable(target / "file" if target.is_dir() else target)
    except OSError as error:
        raise Invalid(f"cannot write {path}: {error.strerror}") from error


def write_folder(path: PathLike, files: Mapping[str, bytes]) -> None:
    """All or nothing. `files` maps relative paths to contents."""
    lift_limit()
    ensure_vacant(path)
    target = Path(path).resolve()
    # An existing folder is filled, not replaced: it may be a mount, or a shell's working directory.
    exists = target.is_dir()
    scratch = scratch_in(target if exists else target.parent)
    moved = []
    try:
        scratch.mkdir()
        for name, data in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
        if exists:
            for entry in list(scratch.iterdir()):
                moved.append(entry.rename(target / entry.name))
            moved.clear()
        else:
            scratch.rename(target)
    except OSError as error:
        raise Invalid(f"cannot write {path}: {error.strerror}") from error
    finally:
        for entry in moved:
            with suppress(OSError):
                entry.rename(scratch / entry.name)
        shutil.rmtree(scratch, ignore_errors=True)
