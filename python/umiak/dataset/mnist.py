"""Handwritten digits. A sample is 784 float32 pixels from -1 to 1, and an integer label."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..reader.decorator import Reader
from ..vision.datasets.mnist import MNIST, read_idx
from . import common

__all__ = ["test", "train"]

URL_PREFIX = MNIST.URL_PREFIX
TRAIN_IMAGE_URL, TRAIN_IMAGE_MD5 = f"{URL_PREFIX}train-images-idx3-ubyte.gz", MNIST.TRAIN_IMAGE_MD5
TRAIN_LABEL_URL, TRAIN_LABEL_MD5 = f"{URL_PREFIX}train-labels-idx1-ubyte.gz", MNIST.TRAIN_LABEL_MD5
TEST_IMAGE_URL, TEST_IMAGE_MD5 = f"{URL_PREFIX}t10k-images-idx3-ubyte.gz", MNIST.TEST_IMAGE_MD5
TEST_LABEL_URL, TEST_LABEL_MD5 = f"{URL_PREFIX}t10k-labels-idx1-ubyte.gz", MNIST.TEST_LABEL_MD5


def reader_creator(image_filename: str, label_filename: str, buffer_size: int = 100) -> Reader:
    """A reader of two IDX files, which scales `buffer_size` images at a time."""

    def samples() -> Iterator[tuple[Any, int]]:
        images, labels = read_idx(image_filename, 3), read_idx(label_filename, 1).tolist()
        if len(images) != len(labels):
            raise ValueError(f"{image_filename} has {len(images)} images for {len(labels)} labels")
        for start in range(0, len(labels), buffer_size):
            part = slice(start, start + buffer_size)
            scaled = images[part].astype(np.float32) / 255 * 2 - 1
            yield from zip(scaled.reshape(len(scaled), -1), labels[part])

    return samples


def train() -> Reader:
    """The 60,000 samples to train on."""
    images = common.download(TRAIN_IMAGE_URL, "mnist", TRAIN_IMAGE_MD5)
    return reader_creator(images, common.download(TRAIN_LABEL_URL, "mnist", TRAIN_LABEL_MD5))


def test() -> Reader:
    """The 10,000 samples to test on."""
    images = common.download(TEST_IMAGE_URL, "mnist", TEST_IMAGE_MD5)
    return reader_creator(images, common.download(TEST_LABEL_URL, "mnist", TEST_LABEL_MD5))


def fetch() -> None:
    """Downloads the files."""
    train()
    test()
