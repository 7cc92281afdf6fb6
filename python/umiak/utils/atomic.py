"""Writing a file so that it is always whole: the old one, or the new."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yields a binary file that takes the place of `path` once the block ends without an error.

    The folder must exist. A link is followed, and a file that is replaced keeps its permissions.
    """
    old = os.stat(path) if os.path.exists(path) else None
    if old is not None and not stat.S_ISREG(old.st_mode):  # a pipe or a device must stay one
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".umiak-{os.urandom(8).hex()}.partial")
    try:
        with open(partial, "xb") as file:
            if old is not None:
                os.chmod(partial, stat.S_IMODE(old.st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could keep the rename and lose the data
        os.replace(partial, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.remove(partial)
        raise
