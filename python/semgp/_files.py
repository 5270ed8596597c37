"""The one way in which the package writes a file."""

import contextlib
import os
import stat
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ._support import PathLike

_MOST_LINKS = 40


def replaceable_file(path: PathLike) -> Path | None:
    """Where the links end. None for a pipe, a device or an open descriptor, such as /dev/stdout."""
    end = Path(path)
    for _ in range(_MOST_LINKS):
        end = Path(os.path.realpath(end.parent), end.name)
        if end.is_relative_to("/proc") or end.is_relative_to("/dev/fd"):
            return None
        if not end.is_symlink():
            return end if end.is_file() or not end.exists() else None
        end = end.parent / end.readlink()
    return None  # a loop, which opening it reports


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    temporary = Path(f"{path}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        with temporary.open("xb") as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                earlier = path.stat()
                os.fchmod(file.fileno(), stat.S_IMODE(earlier.st_mode))
                os.fchown(file.fileno(), -1, earlier.st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path`, with its mode, once it is whole and on disk.

    Links are followed, and what is no regular file is written to directly.
    """
    try:
        end = replaceable_file(path)
        with _replacing(end) if end else open(path, "ab") as file:
            yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())
