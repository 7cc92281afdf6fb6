"""Preparing images as arrays of [height, width] or of [height, width, blue green red].

OpenCV does the decoding and resizing if it is installed, and otherwise Pillow.
"""

from __future__ import annotations

import io
import pathlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..framework.records import Path
from ..utils._checks import insist
from ..vision.image import opencv, pillow
from ..vision.transforms.functional import resize
from ._parsing import reading

__all__ = [
    "center_crop",
    "left_right_flip",
    "load_and_transform",
    "load_image",
    "load_image_bytes",
    "random_crop",
    "resize_short",
    "simple_transform",
    "to_chw",
]

_Image = NDArray[Any]


def load_image_bytes(bytes: Any, is_color: bool = True) -> _Image:
    """The pixels of an image file's bytes, in colour or in gray."""
    if opencv():
        encoded = np.frombuffer(bytes, np.uint8)
        decoded = opencv().imdecode(encoded, int(is_color)) if encoded.size else None
        if decoded is None:
            raise ValueError("the data is not an image that OpenCV can read")
        return decoded
    try:
        with pillow().open(io.BytesIO(bytes)) as image:
            upright = pillow("ImageOps").exif_transpose(image)
            pixels = np.array(upright.convert("RGB" if is_color else "L"))
    except OSError as error:
        raise ValueError("the data is not an image that Pillow can read") from error
    return pixels[..., ::-1].copy() if is_color else pixels


def load_image(file: Path, is_color: bool = True) -> _Image:
    """The pixels of an image file, in colour or in gray."""
    with reading(file):
        return load_image_bytes(pathlib.Path(file).read_bytes(), is_color)


def resize_short(im: _Image, size: int) -> _Image:
    """Scales the image, bicubically, so that its shorter side is `size`."""
    sides = [size * side // min(im.shape[:2]) for side in im.shape[:2]]
    return resize(im, sides, "bicubic").reshape(*sides, *im.shape[2:])


def to_chw(im: _Image, order: Sequence[int] = (2, 0, 1)) -> _Image:
    """Puts the channels first."""
    insist(im.ndim == len(order), f"an image of shape {im.shape} cannot take the order {order}")
    return im.transpose(order)


def _margins(im: _Image, size: int) -> list[int]:
    if size > min(im.shape[:2]):
        raise ValueError(f"a square of {size} does not fit in an image of shape {im.shape}")
    return [side - size for side in im.shape[:2]]


def center_crop(im: _Image, size: int, is_color: bool = True) -> _Image:
    """The square in the middle."""
    top, left = (margin // 2 for margin in _margins(im, size))
    return im[top : top + size, left : left + size]


def random_crop(im: _Image, size: int, is_color: bool = True) -> _Image:
    """A square at a place that NumPy draws."""
    top, left = (np.random.randint(margin + 1) for margin in _margins(im, size))
    return im[top : top + size, left : left + size]


def left_right_flip(im: _Image, is_color: bool = True) -> _Image:
    """The mirror image."""
    return im[:, ::-1]


def simple_transform(
    im: _Image,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> _Image:
    """Resizes, crops, and gives float32 with the channels first, less `mean`.

    For training, the crop is random and half are mirrored. `mean` is an image, or one value for
    each channel.
    """
    im = (random_crop if is_train else center_crop)(resize_short(im, resize_size), crop_size)
    if is_train and np.random.randint(2) == 0:
        im = left_right_flip(im)
    im = (to_chw(im) if im.ndim == 3 else im).astype(np.float32)
    if mean is not None:
        mean = np.asarray(mean, np.float32)
        im -= mean[:, None, None] if mean.ndim == 1 and is_color else mean
    return im


def load_and_transform(
    filename: Path,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> _Image:
    """`simple_transform` of `load_image`."""
    image = load_image(filename, is_color)
    return simple_transform(image, resize_size, crop_size, is_train, is_color, mean)
