"""Unpacking tar and zip files that came from elsewhere."""

from __future__ import annotations

import contextlib
import functools
import shutil
import tarfile
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, Callable, NamedTuple


class _Member(NamedTuple):
    name: str
    open: Callable[[], Any] | None  # None for a folder
    is_executable: bool = False


def is_archive(path: str) -> bool:
    """Whether the file is a tar, compressed or not, or a zip."""
    if not tarfile.is_tarfile(path):
        return zipfile.is_zipfile(path)
    with tarfile.open(path) as tar:  # any file that starts with zeros passes for an empty tar
        return next(iter(tar), None) is not None


def _in_tar(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        if info.isdir():
            yield _Member(info.name, None)
        elif info.isfile():
            read = functools.partial(tar.extractfile, info)
            yield _Member(info.name, read, bool(info.mode & 0o100))
        else:
            warnings.warn(f"{info.name} is not unpacked: it is a link or a device", stacklevel=2)


@contextlib.contextmanager
def _members(path: Path) -> Iterator[list[_Member]]:
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield list(_in_tar(tar))
    else:
        with zipfile.ZipFile(path) as zipped:
            yield [
                _Member(name, None if name.endswith("/") else functools.partial(zipped.open, name))
                for name in zipped.namelist()
            ]


def _write(member: _Member, target: Path, staging: Path) -> None:
    assert member.open is not None
    with member.open() as source, staging.open("wb") as file:
        shutil.copyfileobj(source, file)
    if member.is_executable:
        staging.chmod(staging.stat().st_mode | 0o111)
    target.parent.mkdir(parents=True, exist_ok=True)
    staging.replace(target)


def unpack(path: str, overwrite: bool) -> str:
    """Unpacks an archive beside itself, and returns the file or folder that results.

    One with several entries at its top gets a folder named after it. Each file appears whole, so
    a second call finishes the work of one that was interrupted.
    """
    archive = Path(path)
    with _members(archive) as members, tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        names = [PurePosixPath(member.name) for member in members]
        for name in names:
            if name.is_absolute() or ".." in name.parts:
                raise ValueError(f"{archive} is refused: its entry {name} would leave the folder")
        tops = {name.parts[0] for name in names if name.parts}
        result = archive.parent / (min(tops) if len(tops) == 1 else archive.stem)
        root = archive.parent if len(tops) == 1 else result
        if result == archive:
            root = result = archive.with_name(f"{archive.name}_unpacked")
        for member, name in zip(members, names):
            if member.open is None:
                (root / name).mkdir(parents=True, exist_ok=True)
            elif overwrite or not (root / name).exists():
                _write(member, root / name, Path(scratch, "file"))
    return str(result)
