"""Datasets of the image files in a folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Callable

from ...io import Dataset
from ...utils._checks import insist
from ..image import get_image_backend, read_rgb
from ._packed import Path, Transform

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def default_loader(path: str) -> Any:
    """An RGB image: an array if the backend is "cv2", and otherwise Pillow's."""
    return read_rgb(path, get_image_backend())


def _files_under(folder: str, ancestors: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    """(folder, name) of each file. Links are followed, but not round in a circle."""
    if (real := os.path.realpath(folder)) in ancestors:
        return []
    files = []
    for entry in list(os.scandir(folder)):
        if entry.is_dir():
            files += _files_under(entry.path, (*ancestors, real))
        else:
            files.append((folder, entry.name))
    return files


class _Folder(Dataset[Any]):
    def __init__(
        self,
        root: Path,
        loader: Callable[[str], Any] | None = None,
        extensions: Sequence[str] | None = None,
        transform: Transform = None,
        is_valid_file: Callable[[str], bool] | None = None,
    ) -> None:
        insist(not isinstance(extensions, str), f"extensions must be a list, not {extensions!r}")
        self.root = root
        self.loader = loader or default_loader
        self.extensions = extensions or (None if is_valid_file else IMG_EXTENSIONS)
        self.transform = transform
        self._is_valid_file = is_valid_file
        self.samples = self._find_samples(os.path.expanduser(root))
        if not self.samples:
            wanted = f"ends in one of {self.extensions}" if self.extensions else "is valid"
            raise RuntimeError(f"{type(self).__name__} found no file in {root} that {wanted}")

    def _find_samples(self, root: str) -> list[Any]:
        endings = tuple(ending.lower() for ending in self.extensions or [""])
        paths = (os.path.join(*file) for file in sorted(_files_under(root)))
        return list(filter(self._is_valid_file, (p for p in paths if p.lower().endswith(endings))))

    def _load(self, path: str) -> Any:
        image = self.loader(path)
        return image if self.transform is None else self.transform(image)

    def __len__(self) -> int:
        return len(self.samples)


class ImageFolder(_Folder):
    """Every image under `root`, each in a list of one.

    A file counts if it has one of the `extensions`, and if `is_valid_file` accepts its path.
    """

    def __getitem__(self, index: int) -> list[Any]:
        return [self._load(self.samples[index])]


class DatasetFolder(_Folder):
    """(image, class) pairs. Each folder in `root` is a class, numbered in the order of the names.

    A file counts if it has one of the `extensions`, and if `is_valid_file` accepts its path.
    """

    def _find_classes(self, root: str) -> tuple[list[str], dict[str, int]]:
        classes = sorted(entry.name for entry in os.scandir(root) if entry.is_dir())
        return classes, {name: number for number, name in enumerate(classes)}

    def _find_samples(self, root: str) -> list[Any]:
        self.classes, self.class_to_idx = self._find_classes(root)
        samples = []
        for name, number in sorted(self.class_to_idx.items()):
            samples += [(path, number) for path in super()._find_samples(os.path.join(root, name))]
        self.targets = [number for _, number in samples]
        return samples

    def __getitem__(self, index: int) -> tuple[Any, int]:
        path, target = self.samples[index]
        return self._load(path), target
