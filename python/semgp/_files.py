"""The engine's way of writing a file: whole, or not at all."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import BinaryIO

from . import _core
from ._support import PathLike


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    file = io.BytesIO()
    yield file
    _core.write_file(os.fsencode(path), file.getvalue())


def write_text(path: PathLike, text: str) -> None:
    _core.write_file(os.fsencode(path), text.encode())
