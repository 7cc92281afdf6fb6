"""Fetching files into Paddle's cache folders, so that each framework finds what the other got."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import http.client
import os
import posixpath
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator

from tqdm import tqdm

from . import archive
from ._checks import insist
from .atomic import replacing

WEIGHTS_HOME = os.path.expanduser("~/.cache/paddle/hapi/weights")
DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")
DOWNLOAD_RETRY_LIMIT = 3

_RETRY_SECONDS = 1.0
_SILENCE_SECONDS = 60.0
_CHUNK = 1 << 18


class _TransferError(Exception):
    """A failure that another attempt may not meet, unlike one of the disk."""


def is_url(path: str) -> bool:
    """Whether this is an http or https address."""
    return path.startswith(("http://", "https://"))


def md5file(fname: str | os.PathLike[str]) -> str:
    """A file's MD5, in hexadecimal."""
    digest = hashlib.md5(usedforsecurity=False)
    with open(fname, "rb") as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def _is_cached(path: str, md5sum: str | None) -> bool:
    return os.path.isfile(path) and (md5sum is None or md5file(path) == md5sum.lower())


def _chunks(url: str, label: str) -> Iterator[bytes]:
    try:
        with urllib.request.urlopen(url, timeout=_SILENCE_SECONDS) as response:
            with tqdm(desc=label, total=response.length, unit="B", unit_scale=True) as bar:
                while chunk := response.read(_CHUNK):
                    bar.update(len(chunk))
                    yield chunk
            if response.length:
                raise _TransferError(f"the connection closed {response.length} bytes early")
    except (OSError, http.client.HTTPException) as error:
        status = error.code if isinstance(error, urllib.error.HTTPError) else 0
        if 400 <= status < 500 and status not in (408, 429):
            raise RuntimeError(f"cannot download {url}: {error}") from error
        raise _TransferError(error) from error


def _fetch_once(url: str, path: str, md5sum: str | None) -> None:
    digest = hashlib.md5(usedforsecurity=False)
    with replacing(path) as file:
        for chunk in _chunks(url, os.path.basename(path)):
            digest.update(chunk)
            file.write(chunk)
        if md5sum is not None and digest.hexdigest() != md5sum.lower():
            raise _TransferError(f"its MD5 is {digest.hexdigest()}, not {md5sum}")


def _fetch(url: str, path: str, md5sum: str | None) -> None:
    for attempt in range(1, DOWNLOAD_RETRY_LIMIT + 1):
        try:
            return _fetch_once(url, path, md5sum)
        except _TransferError as error:
            if attempt == DOWNLOAD_RETRY_LIMIT:
                raise RuntimeError(
                    f"cannot download {url} in {attempt} attempts: {error}. "
                    f"If you can get it another way, put it at {path}"
                ) from error
        time.sleep(_RETRY_SECONDS * attempt)


@contextlib.contextmanager
def _taking_turns(folder: str) -> Iterator[None]:
    """Spares a second process the transfer. The files are safe even where locks do not work."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def refresh(path: str, url: str, md5sum: str | None, check_exist: bool = True) -> bool:
    """Downloads a file unless a sound copy is at `path`, and tells whether there was none."""
    if check_exist and _is_cached(path, md5sum):
        return False
    insist(is_url(url), f"an http or https address is needed, not {url!r}")
    os.makedirs(folder := os.path.dirname(path) or ".", exist_ok=True)
    with _taking_turns(folder):
        if not (check_exist and _is_cached(path, md5sum)):
            _fetch(url, path, md5sum)
    return True


def get_path_from_url(
    url: str,
    root_dir: str | os.PathLike[str],
    md5sum: str | None = None,
    check_exist: bool = True,
    decompress: bool = True,
    method: str = "get",
) -> str:
    """The file's path in `root_dir`, after downloading it unless a sound copy is there.

    A tar or zip is unpacked, and the path is then that of its contents.
    """
    insist(is_url(url), f"an http or https address is needed, not {url!r}")
    insist(method in ("get", "wget"), f"the method is 'get' or 'wget', not {method!r}")
    name = posixpath.basename(urllib.parse.urlsplit(url).path)
    if name in ("", ".", ".."):
        raise ValueError(f"{url} does not end in a file's name")
    folder = os.path.expanduser(root_dir)
    path = os.path.join(folder, posixpath.basename(url) or name)  # a query tells files apart too
    is_stale = refresh(path, url, md5sum, check_exist)
    return archive.unpack(path, is_stale) if decompress and archive.is_archive(path) else path


def get_weights_path_from_url(url: str, md5sum: str | None = None) -> str:
    """As `get_path_from_url`, into `WEIGHTS_HOME`."""
    return get_path_from_url(url, WEIGHTS_HOME, md5sum)
