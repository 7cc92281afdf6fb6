"""MNIST and Fashion-MNIST."""

from __future__ import annotations

import gzip
import math
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._packed import PackedImages, Path, Transform, locate


def read_idx(path: str, rank: int) -> NDArray[np.uint8]:
    """An IDX file of bytes, gzipped or not."""
    with open(path, "rb") as file:
        data = file.read()
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        magic, *shape = struct.unpack_from(f">{1 + rank}I", data)
    except (OSError, EOFError, zlib.error, struct.error) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    if magic != 0x800 + rank:
        raise ValueError(f"{path} is not an IDX file of {'images' if rank == 3 else 'labels'}")
    values = np.frombuffer(data, np.uint8, offset=4 * (1 + rank))
    if values.size != math.prod(shape):
        raise ValueError(f"{path} is damaged: {values.size} bytes do not make the shape {shape}")
    return values.reshape(shape).copy()


class MNIST(PackedImages):
    """Handwritten digits: gray 28x28 images, with int64 labels of shape [1].

    A file whose path is not given is downloaded. With the backend "cv2" an image is a float32
    array from 0 to 255.
    """

    NAME = "mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
    TRAIN_IMAGE_MD5 = "f68b3c2dcbeaaa9fbdd348bbdeb94873"
    TRAIN_LABEL_MD5 = "d53e105ee54ea40749a09fcbcd1e9432"
    TEST_IMAGE_MD5 = "9fb629c4189551a2d022fa330f9573f3"
    TEST_LABEL_MD5 = "ec29112dd5afa0611ce80d1b7f02629c"

    def __init__(
        self,
        image_path: Path | None = None,
        label_path: Path | None = None,
        mode: str = "train",
        transform: Transform = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, transform, backend)
        self.image_path = self._locate(image_path, download, "IMAGE", "images-idx3")
        self.label_path = self._locate(label_path, download, "LABEL", "labels-idx1")
        images = read_idx(self.image_path, 3)
        self._image_shape = images.shape[1:]
        self.images = images.reshape(len(images), math.prod(self._image_shape)).astype("float32")
        self.labels = read_idx(self.label_path, 1).astype(np.int64)[:, None]
        if len(images) != len(self.labels):
            raise ValueError(f"there are {len(images)} images, but {len(self.labels)} labels")

    def _locate(self, given: Path | None, download: bool, role: str, stem: str) -> str:
        url = f"{self.URL_PREFIX}{'train' if self.mode == 'train' else 't10k'}-{stem}-ubyte.gz"
        md5 = getattr(self, f"{self.mode.upper()}_{role}_MD5")
        return locate(given, download, url, md5, self.NAME)

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        pixels = self.images[idx].reshape(self._image_shape)
        return self._prepared(pixels, "float32"), self.labels[idx].copy()

    def __len__(self) -> int:
        return len(self.labels)


class FashionMNIST(MNIST):
    """Ten kinds of clothing, in the form of MNIST."""

    NAME = "fashion-mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/fashion_mnist/"
    TRAIN_IMAGE_MD5 = "8d4fb7e6c68d591d4c3dfef9ec88bf0d"
    TRAIN_LABEL_MD5 = "25c81989df183df01b3e8a0aad5dffbe"
    TEST_IMAGE_MD5 = "bef4ecab320f06d8554ea6380940ec79"
    TEST_LABEL_MD5 = "bb300cfdad3c16e7a12a480ee83cd310"
