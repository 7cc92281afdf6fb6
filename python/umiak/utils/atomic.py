"""Writing a file so that it is always whole: the old one, or the new."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO


class Replacement:
    """Files that take their places together, once the block ends without an error."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}

    @contextlib.contextmanager
    def open(self, path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
        """Yields the binary file that is to be `path`.

        The folder must exist. A link is followed, and a replaced file keeps its permissions.
        """
        old = os.stat(path) if os.path.exists(path) else None
        if old is not None and not stat.S_ISREG(old.st_mode):  # a pipe or a device must stay one
            with open(path, "wb") as file:
                yield file
            return
        target = os.path.realpath(path)
        partial = os.path.join(os.path.dirname(target), f".umiak-{os.urandom(8).hex()}.partial")
        with open(partial, "xb") as file:
            self._targets[partial] = target
            if old is not None:
                os.chmod(partial, stat.S_IMODE(old.st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could keep the rename and lose the data

    def __enter__(self) -> Replacement:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        try:
            for partial in list(self._targets) if failure is None else ():
                os.replace(partial, self._targets[partial])
                del self._targets[partial]
        finally:
            for partial in self._targets:
                with contextlib.suppress(OSError):
                    os.remove(partial)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yields a binary file that takes the place of `path` once the block ends without an error."""
    with Replacement() as replacement, replacement.open(path) as file:
        yield file
