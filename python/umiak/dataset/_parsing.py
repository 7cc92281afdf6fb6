"""What the datasets' parsers share."""

from __future__ import annotations

import contextlib
import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, Callable, Union

from ..framework.records import Path

Word = Union[
    bytes, str
]  # as in Paddle, a text's words are bytes, and marks such as "<unk>" are not

UNKNOWN = "<unk>"

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in the error for whatever is wrong with it."""
    try:
        yield
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read {path}: {cause}") from error


def files_in(path: Path, is_wanted: Callable[[str], Any]) -> Iterator[tuple[str, bytes]]:
    """The names and contents of a tar's files, in its own order, which takes one pass."""
    with tarfile.open(path) as tar:
        for member in tar:
            name = member.name.removeprefix("./")
            if member.isfile() and is_wanted(name) and (file := tar.extractfile(member)):
                yield name, file.read()


def vocabulary(counts: Mapping[Any, int], cutoff: int) -> dict[Word, int]:
    """Ids for the words seen over `cutoff` times, commonest first, and a last one for the rest."""

    def rank(word: Word) -> tuple[int, bytes]:
        return -counts[word], word.encode() if isinstance(word, str) else word

    words = sorted((word for word, count in counts.items() if count > cutoff), key=rank)
    return {word: number for number, word in enumerate([*words, UNKNOWN])}
