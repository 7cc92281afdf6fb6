"""Reading image files, and the kind of image that datasets give."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np

from ..tensor.interop import real_tensor
from ..utils.lazy_import import try_import

_BACKENDS = ("pil", "cv2", "tensor")
_backend = "pil"


@functools.cache
def pillow(module: str = "Image") -> Any:
    """A module of Pillow."""
    return try_import(f"PIL.{module}", "this needs Pillow: pip install 'umiak[vision]'")


@functools.cache
def opencv() -> Any:
    """OpenCV, or None if it is not installed."""
    try:
        return try_import("cv2")
    except ImportError:
        return None


def choose_backend(backend: str | None, choices: tuple[str, ...] = _BACKENDS) -> str:
    """The backend that an argument names, or the current one for None."""
    chosen = _backend if backend is None else backend
    if chosen not in choices:
        raise ValueError(f"the image backend must be one of {choices}, not {chosen!r}")
    return chosen


def set_image_backend(backend: str) -> None:
    """Chooses Pillow's images ("pil"), arrays ("cv2", with or without OpenCV) or "tensor"."""
    global _backend
    _backend = choose_backend(str(backend))


def get_image_backend() -> str:
    """The kind of image that datasets and `image_load` give."""
    return _backend


def read_rgb(path: str | os.PathLike[str], backend: str) -> Any:
    """The file's pixels, as red, green and blue."""
    if backend == "cv2" and opencv():
        encoded = np.fromfile(path, np.uint8)
        pixels = opencv().imdecode(encoded, opencv().IMREAD_COLOR) if encoded.size else None
        if pixels is None:
            raise OSError(f"{path} is not an image that OpenCV can read")
        return opencv().cvtColor(pixels, opencv().COLOR_BGR2RGB)
    with pillow().open(path) as image:
        if backend == "cv2":  # which turns a photograph upright
            return np.array(pillow("ImageOps").exif_transpose(image).convert("RGB"))
        return image.convert("RGB")


def image_load(path: str | os.PathLike[str], backend: str | None = None) -> Any:
    """A Pillow image; or a BGR array of shape [H, W, 3]; or an RGB Tensor of shape [3, H, W]."""
    backend = choose_backend(backend)
    if backend == "pil":
        return pillow().open(path)
    pixels = np.asarray(read_rgb(path, backend))
    return pixels[..., ::-1].copy() if backend == "cv2" else real_tensor(pixels.transpose(2, 0, 1))
