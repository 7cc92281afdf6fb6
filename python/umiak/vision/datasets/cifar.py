"""CIFAR-10 and CIFAR-100."""

from __future__ import annotations

import gzip
import io
import posixpath
import tarfile
import zlib
from typing import Any

import numpy as np

from ...framework import unpickle
from ._packed import PackedImages, Path, Transform, locate

_DAMAGE = (
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
)


def read_batch(data: bytes) -> dict[str, Any]:
    batch = dict(unpickle.read(io.BytesIO(data)))
    return {key.decode() if isinstance(key, bytes) else key: item for key, item in batch.items()}


def _read_samples(path: str, prefix: str, labels: str) -> list[tuple[Any, int]]:
    with tarfile.open(path) as tar:  # read in the archive's order, since going back costs a pass
        batches = {
            member.name: read_batch(file.read())
            for member in tar
            if posixpath.basename(member.name).startswith(prefix)
            and (file := tar.extractfile(member))
        }
    if not batches:
        raise ValueError(f"it has no file named {prefix}*")
    ordered = [batches[name] for name in sorted(batches)]
    if any(np.shape(batch["data"]) != (len(batch[labels]), 3 * 32 * 32) for batch in ordered):
        raise ValueError("a batch in it does not have one image for each label")
    return [sample for batch in ordered for sample in zip(batch["data"], batch[labels])]


class Cifar10(PackedImages):
    """Photographs in 10 classes: RGB 32x32 images, with 0-d int64 labels.

    `data_file` is the archive of the "python version", which is downloaded if not given.
    """

    data_url = "https://dataset.bj.bcebos.com/cifar/cifar-10-python.tar.gz"
    data_md5 = "c58f30108f718f92721af3b95e74349a"
    _TRAIN_PREFIX, _TEST_PREFIX, _LABELS = "data_batch", "test_batch", "labels"

    def __init__(
        self,
        data_file: Path | None = None,
        mode: str = "train",
        transform: Transform = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, transform, backend)
        self.data_file = locate(data_file, download, self.data_url, self.data_md5, "cifar")
        prefix = self._TRAIN_PREFIX if self.mode == "train" else self._TEST_PREFIX
        try:
            self.data = _read_samples(self.data_file, prefix, self._LABELS)
        except _DAMAGE as error:
            kind = type(self).__name__
            raise ValueError(f"{self.data_file} is not a sound {kind} archive: {error}") from error

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        planes, label = self.data[idx]
        pixels = planes.reshape(3, 32, 32).transpose(1, 2, 0)
        return self._prepared(pixels, "uint8"), np.array(label, np.int64)

    def __len__(self) -> int:
        return len(self.data)


class Cifar100(Cifar10):
    """As Cifar10, in 100 classes."""

    data_url = "https://dataset.bj.bcebos.com/cifar/cifar-100-python.tar.gz"
    data_md5 = "eb9058c3a382ffc7106e4002c42a8d85"
    _TRAIN_PREFIX, _TEST_PREFIX, _LABELS = "train", "test", "fine_labels"
