"""Paddle's cache of datasets, and readers that are spread over files."""

from __future__ import annotations

import glob
import os
import pickle
from collections.abc import Iterator
from typing import Any, Callable

from ..framework import unpickle
from ..io.readers import batch
from ..reader.decorator import Reader
from ..utils import download as _download
from ..utils.atomic import replacing
from ..utils.download import md5file

__all__ = ["DATA_HOME", "cluster_files_reader", "download", "md5file", "split"]

DATA_HOME = _download.DATA_HOME


def download(url: str, module_name: str, md5sum: str | None, save_name: str | None = None) -> str:
    """The file's path in `DATA_HOME/module_name`, after downloading it unless it is there."""
    path = os.path.join(DATA_HOME, module_name, save_name or url.rpartition("/")[2])
    _download.refresh(path, url, md5sum)
    return path


def split(
    reader: Reader,
    line_count: int,
    suffix: str = "%05d.pickle",
    dumper: Callable[[list[Any], Any], object] = pickle.dump,
) -> None:
    """Writes lists of `line_count` samples to the files `suffix % 0`, `suffix % 1` and so on.

    `dumper` gets a list and a file, which is text for any dumper but pickle's.
    """
    if not callable(dumper):
        raise TypeError(f"the dumper must be a function, not {dumper!r}")
    for number, samples in enumerate(batch(reader, line_count)()):
        with replacing(suffix % number) as file:
            if dumper is pickle.dump:
                pickle.dump(samples, file, protocol=4)
            else:
                with open(file.fileno(), "w", encoding="utf-8", closefd=False) as text:
                    dumper(samples, text)


def cluster_files_reader(
    files_pattern: str,
    trainer_count: int,
    trainer_id: int,
    loader: Callable[[Any], Any] | None = None,
) -> Reader:
    """The samples of one trainer's share of the files that `split` wrote.

    Pickles may hold arrays and plain data only. Any other format needs a `loader` of a text file.
    """
    if not 0 <= trainer_id < trainer_count:
        raise ValueError(f"there is no trainer {trainer_id} among {trainer_count}")

    def samples() -> Iterator[Any]:
        for path in sorted(glob.glob(files_pattern))[trainer_id::trainer_count]:
            if loader is None or loader is pickle.load:
                with open(path, "rb") as file:
                    yield from unpickle.read(file)
            else:
                with open(path, encoding="utf-8") as text:
                    yield from loader(text)

    return samples
