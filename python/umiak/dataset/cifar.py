"""CIFAR. A sample is 3072 float32 values from 0 to 1, plane by plane, and an integer label."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..framework.records import Path
from ..reader.decorator import Reader
from ..vision.datasets.cifar import Cifar10, Cifar100, read_batch
from . import common
from ._parsing import files_in, reading

__all__ = ["test10", "test100", "train10", "train100"]

CIFAR10_URL, CIFAR10_MD5 = Cifar10.data_url, Cifar10.data_md5
CIFAR100_URL, CIFAR100_MD5 = Cifar100.data_url, Cifar100.data_md5

_SCALED = (np.arange(256) / 255).astype(np.float32)


def _samples(path: Path, sub_name: str) -> Iterator[tuple[Any, int]]:
    count = 0
    with reading(path):
        for name, content in files_in(path, lambda name: sub_name in name):
            batch = read_batch(content)
            images, labels = batch["data"], batch.get("labels", batch.get("fine_labels", ()))
            if len(images) != len(labels):
                raise ValueError(f"{name} has {len(images)} images for {len(labels)} labels")
            count += len(labels)
            yield from zip(map(_SCALED.take, images), map(int, labels))
        if not count:
            raise ValueError(f"it has no samples in a file named like {sub_name!r}")


def reader_creator(filename: Path, sub_name: str, cycle: bool = False) -> Reader:
    """A reader of an archive's batches whose names hold `sub_name`. With `cycle` it never ends."""

    def samples() -> Iterator[tuple[Any, int]]:
        for _ in itertools.count() if cycle else range(1):
            yield from _samples(filename, sub_name)

    return samples


def train10(cycle: bool = False) -> Reader:
    """The 50,000 samples of CIFAR-10 to train on."""
    return reader_creator(common.download(CIFAR10_URL, "cifar", CIFAR10_MD5), "data_batch", cycle)


def test10(cycle: bool = False) -> Reader:
    """The 10,000 samples of CIFAR-10 to test on."""
    return reader_creator(common.download(CIFAR10_URL, "cifar", CIFAR10_MD5), "test_batch", cycle)


def train100() -> Reader:
    """The 50,000 samples of CIFAR-100 to train on."""
    return reader_creator(common.download(CIFAR100_URL, "cifar", CIFAR100_MD5), "train")


def test100() -> Reader:
    """The 10,000 samples of CIFAR-100 to test on."""
    return reader_creator(common.download(CIFAR100_URL, "cifar", CIFAR100_MD5), "test")


def fetch() -> None:
    """Downloads the files."""
    train10()
    train100()
