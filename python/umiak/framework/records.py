"""Files of Paddle's tensor records: one in each file of a folder, or all in one by sorted name."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import BinaryIO, Optional, Union

from .. import _C
from .._C import Tensor
from ..utils.atomic import Replacement

Path = Union[str, "os.PathLike[str]"]

# For each name, a tensor of the dtype and shape that its record must have, or None for any.
Expected = Mapping[str, Optional[Tensor]]

FIRST_BYTES = bytes(4)
_LFS_POINTER = b"version https://git-lfs"


def path_of(folder: Path, name: str) -> str:
    """The file of a variable, whose name may lead to a subfolder but not out of the folder."""
    try:
        _C.record_check_name(name)
    except ValueError as error:
        raise ValueError(f"{os.fspath(folder)!r} cannot hold {name!r}: {error}") from None
    return os.path.join(folder, name)


def names_in(folder: Path) -> list[str]:
    """The files under a folder that are records, or were meant to be: not its program or notes."""
    names = []
    for root, _, files in os.walk(folder):
        for name in files:
            path = os.path.join(root, name)
            if name.startswith(".") or not os.path.isfile(path):
                continue
            with open(path, "rb") as file:
                start = file.read(len(_LFS_POINTER))
            if FIRST_BYTES.startswith(start[: len(FIRST_BYTES)]) or start == _LFS_POINTER:
                names.append(os.path.relpath(path, folder))
    return sorted(names)


def decode(content: bytes, source: str, expected: Expected) -> dict[str, Tensor]:
    """The tensors in a combined file's bytes. `source` names them in errors."""
    names = sorted(expected)
    tensors = _C.records_read(content, source, tuple((name, expected[name]) for name in names))
    return dict(zip(names, tensors))


def decode_one(content: bytes, source: str, like: Tensor | None = None) -> Tensor:
    """The tensor in a file of one record."""
    return _C.records_read(content, source, ((None, like),))[0]


def _content(path: Path) -> tuple[bytes, str]:
    source = repr(os.fspath(path))
    if not os.path.isfile(path):
        raise RuntimeError(f"(NotFound) there is no file {source} to load")
    with open(path, "rb") as file:
        return file.read(), source


def read_one(path: Path, like: Tensor | None = None) -> Tensor:
    return decode_one(*_content(path), like)


def read_combined(path: Path, expected: Expected) -> dict[str, Tensor]:
    return decode(*_content(path), expected)


def read_folder(folder: Path, expected: Expected) -> dict[str, Tensor]:
    return {name: read_one(path_of(folder, name), like) for name, like in expected.items()}


def encode(tensors: Mapping[str, Tensor], file: BinaryIO) -> None:
    """Writes tensors as a combined file holds them."""
    for name in sorted(tensors):
        if len(tensors) > 1 and tensors[name].is_selected_rows():
            raise ValueError(f"'{name}' is row-sparse, so it needs a file of its own")
        file.write(_C.record_bytes(tensors[name]))


def write(files: Mapping[str, Mapping[str, Tensor]]) -> None:
    """Writes tensors to each path. No older file is replaced until all are written."""
    with Replacement() as replacement:
        for path, tensors in files.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with replacement.open(path) as file:
                encode(tensors, file)
