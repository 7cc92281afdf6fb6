"""The transforms as functions. Each returns the kind of image that it is given."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._C import Tensor
from ...framework import dtypes
from ...tensor import creation
from ...utils._checks import insist
from . import _array, _matrices, _pil, _tensor

__all__ = [
    "adjust_brightness",
    "adjust_contrast",
    "adjust_hue",
    "adjust_saturation",
    "affine",
    "center_crop",
    "crop",
    "erase",
    "hflip",
    "normalize",
    "pad",
    "perspective",
    "resize",
    "rotate",
    "to_grayscale",
    "to_tensor",
    "vflip",
]

Image = Any  # Pillow's, an array or a Tensor


# Paddle's documentation uses these three in transforms of one's own.
def _is_pil_image(img: Image) -> bool:
    return isinstance(img, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def _is_numpy_image(img: Image) -> bool:
    return isinstance(img, np.ndarray) and img.ndim in (2, 3)


def _is_tensor_image(img: Image) -> bool:
    return isinstance(img, Tensor)


def _backend(img: Image, interpolation: str = "nearest") -> Any:
    """The module that transforms this kind of image."""
    backend: Any
    if _is_numpy_image(img):
        backend = _array
    elif _is_pil_image(img):
        backend = _pil
    elif _is_tensor_image(img):
        if img.ndim not in (3, 4):
            raise RuntimeError(f"an image Tensor has 3 or 4 dims, not the shape {img.shape}")
        backend = _tensor
    else:
        found = f"an array of shape {img.shape}" if isinstance(img, np.ndarray) else type(img)
        raise TypeError(f"an image is Pillow's, a Tensor, or an array of 2 or 3 dims, not {found}")
    if interpolation not in backend.INTERPOLATIONS:
        raise ValueError(f"this image takes one of {backend.INTERPOLATIONS}, not {interpolation!r}")
    return backend


def image_size(img: Image) -> tuple[int, int]:
    """The height and the width."""
    return _backend(img).size(img)


def channel_count(img: Image) -> int:
    """The number of channels."""
    return _backend(img).channels(img)


def as_pair(size: Any) -> tuple[int, int]:
    """(height, width), from both or from one number for both."""
    sides: Any = [size] * 2 if isinstance(size, numbers.Real) else size
    if np.shape(sides) != (2,):
        raise TypeError(f"a size is one number, or a height and a width, not {size!r}")
    if min(sides) < 1:
        raise ValueError(f"a size must be positive, not {size!r}")
    return int(sides[0]), int(sides[1])


def _is_channels_first(data_format: str) -> bool:
    if data_format.upper() not in ("CHW", "HWC"):
        raise ValueError(f"data_format is 'CHW' or 'HWC', not {data_format!r}")
    return data_format.upper() == "CHW"


def to_tensor(pic: Image, data_format: str = "CHW") -> Tensor:
    """The image as a Tensor. Bytes become float32 from 0 to 1; other dtypes are left alone."""
    backend, is_first = _backend(pic), _is_channels_first(data_format)
    if backend is _tensor:
        return pic if is_first else pic.moveaxis(-3, -1)
    if backend is _pil and pic.mode in ("1", "I;16"):
        pic = pic.convert("L" if pic.mode == "1" else "I")
    pixels = np.atleast_3d(pic)
    tensor = creation.to_tensor(pixels.transpose(2, 0, 1) if is_first else pixels)
    return tensor.astype(dtypes.float32) / 255 if tensor.dtype is dtypes.uint8 else tensor


def normalize(
    img: Image, mean: Any, std: Any, data_format: str = "CHW", to_rgb: bool = False
) -> Image:
    """(img - mean) / std, with a value for each channel. A Pillow image becomes an array.

    `to_rgb` first reverses the channels, but as in Paddle not those of a Tensor.
    """
    is_first = _is_channels_first(data_format)
    shape = (-1, 1, 1) if is_first else (1, 1, -1)
    is_double = isinstance(img, Tensor) and img.dtype is dtypes.float64
    mean, std = (np.asarray(x, "f8" if is_double else "f4").reshape(shape) for x in (mean, std))
    if not isinstance(img, Tensor):
        img = np.asarray(img)
        if to_rgb and img.ndim > 2:
            img = np.flip(img, -3 if is_first else -1)
    count = img.shape[-3 if is_first else -1] if img.ndim > 2 else 1
    if count > 1 and not {mean.size, std.size} <= {1, count}:
        raise ValueError(
            f"a {data_format} image of shape {list(img.shape)} has {count} channels, "
            f"but there are {mean.size} means and {std.size} deviations"
        )
    return (img - mean) / std


def resize(img: Image, size: int | Sequence[int], interpolation: str = "bilinear") -> Image:
    """The image at (height, width), or scaled so that its shorter side is one number."""
    backend, (height, width) = _backend(img, interpolation.lower()), as_pair(size)
    if isinstance(size, numbers.Real):
        sides = backend.size(img)
        if min(sides) == size:
            return img
        height, width = (side * height // min(sides) for side in sides)
    return backend.resize(img, height, width, interpolation.lower())


def borders_of(padding: int | Sequence[int], padding_mode: str) -> list[int]:
    """The left, top, right and bottom widths."""
    modes = ("constant", "edge", "reflect", "symmetric")
    insist(padding_mode in modes, f"padding_mode is one of {modes}, not {padding_mode!r}")
    widths: list[Any] = list(padding) if isinstance(padding, (list, tuple)) else [padding] * 4
    if not all(isinstance(width, numbers.Integral) for width in widths):
        raise TypeError(f"the padding must be integers, not {padding!r}")
    if len(widths) not in (2, 4):
        raise ValueError(f"the padding is one number, or a list of 2 or 4, not {padding!r}")
    return (widths * 2)[:4]


def pad(
    img: Image, padding: int | Sequence[int], fill: Any = 0, padding_mode: str = "constant"
) -> Image:
    """Adds borders: one width, or (left and right, top and bottom), or (left, top, right, bottom).

    They hold `fill`, or repeat the "edge", or mirror the image without ("reflect") or with
    ("symmetric") its outermost pixels.
    """
    backend, borders = _backend(img), borders_of(padding, padding_mode)
    if backend is _array and min(borders) < 0:
        raise ValueError(f"an array's padding cannot be negative: {padding}")
    return backend.pad(img, borders, fill, padding_mode)


def crop(img: Image, top: int, left: int, height: int, width: int) -> Image:
    """The rectangle with this corner and size."""
    return _backend(img).crop(img, top, left, height, width)


def center_crop(img: Image, output_size: int | Sequence[int]) -> Image:
    """The middle of the image. Where the image is too small, it is padded with black."""
    (height, width), (rows, columns) = as_pair(output_size), image_size(img)
    top, left = round((rows - height) / 2), round((columns - width) / 2)
    borders = [max(gap, 0) for gap in (-left, -top, left + width - columns, top + height - rows)]
    padded = pad(img, borders) if any(borders) else img
    return crop(padded, max(top, 0), max(left, 0), height, width)


def hflip(img: Image) -> Image:
    """Swaps left and right."""
    return _backend(img).flip(img, True)


def vflip(img: Image) -> Image:
    """Swaps top and bottom."""
    return _backend(img).flip(img, False)


def _as_paddle_places(img: Image, matrix: _matrices.Matrix) -> _matrices.Matrix:
    """Paddle hands an array's points to OpenCV, where a pixel's centre is a whole number."""
    return _matrices.about((0.5, 0.5), matrix) if isinstance(img, np.ndarray) else matrix


def affine(
    img: Image,
    angle: float,
    translate: Sequence[float],
    scale: float,
    shear: float | Sequence[float],
    interpolation: str = "nearest",
    fill: Any = 0,
    center: Sequence[float] | None = None,
) -> Image:
    """Shears, turns clockwise and zooms about `center`, then moves. Angles are in degrees."""
    shears = list(shear) if isinstance(shear, Sequence) else [shear, 0]
    if len(translate) != 2 or len(shears) not in (1, 2) or scale <= 0:
        raise ValueError("affine needs a positive scale, and an (x, y) translation and shear")
    height, width = image_size(img)
    matrix = _matrices.affine(angle, scale, (shears * 2)[:2])
    matrix = _matrices.about((width / 2, height / 2) if center is None else center, matrix)
    matrix = matrix @ _matrices.shift(-translate[0], -translate[1])
    return _backend(img, interpolation).warp(img, matrix, height, width, interpolation, fill)


def rotate(
    img: Image,
    angle: float,
    interpolation: str = "nearest",
    expand: bool = False,
    center: Sequence[float] | None = None,
    fill: Any = 0,
) -> Image:
    """Turns counter-clockwise by degrees about (x, y), or the middle. `expand` keeps it whole."""
    backend = _backend(img, interpolation)
    if backend is _pil:
        return _pil.rotate(img, angle, interpolation, expand, center, fill)
    height, width = rows, columns = backend.size(img)
    middle = (width / 2, height / 2)
    matrix = _matrices.about(middle if center is None else center, _matrices.affine(-angle))
    if expand:
        origin = middle if backend is _tensor else (0, 0)
        rows, columns = _matrices.extent(matrix, height, width, origin)
        matrix = matrix @ _matrices.shift((width - columns) / 2, (height - rows) / 2)
    return backend.warp(img, _as_paddle_places(img, matrix), rows, columns, interpolation, fill)


def perspective(
    img: Image,
    startpoints: Sequence[Sequence[float]],
    endpoints: Sequence[Sequence[float]],
    interpolation: str = "nearest",
    fill: Any = 0,
) -> Image:
    """Warps the image so that four (x, y) points move to four others."""
    matrix = _as_paddle_places(img, _matrices.perspective(startpoints, endpoints))
    backend = _backend(img, interpolation)
    return backend.warp(img, matrix / matrix[2, 2], *image_size(img), interpolation, fill)


def _factor(value: float) -> float:
    insist(value >= 0, f"the factor cannot be negative: {value}")
    return value


def _has_color(img: Image) -> bool:
    count, is_pillow = channel_count(img), _backend(img) is _pil
    if count not in (1, 3) and not is_pillow:
        raise ValueError(f"an image of 1 or 3 channels is needed, not {count}")
    return count >= 3 or (is_pillow and img.mode == "P")


def adjust_brightness(img: Image, brightness_factor: float) -> Image:
    """Scales the distance from black."""
    return _backend(img).adjust_brightness(img, _factor(brightness_factor))


def adjust_contrast(img: Image, contrast_factor: float) -> Image:
    """Scales the distance from the mean gray; for an array, as in Paddle, from the level 74."""
    return _backend(img).adjust_contrast(img, _factor(contrast_factor))


def adjust_saturation(img: Image, saturation_factor: float) -> Image:
    """Scales each pixel's distance from its gray."""
    factor = _factor(saturation_factor)
    return _backend(img).adjust_saturation(img, factor) if _has_color(img) else img


def adjust_hue(img: Image, hue_factor: float) -> Image:
    """Moves the hues by a fraction of the color wheel, from -0.5 to 0.5."""
    if not -0.5 <= hue_factor <= 0.5:
        raise ValueError(f"hue_factor must be from -0.5 to 0.5, not {hue_factor}")
    return _backend(img).adjust_hue(img, hue_factor) if _has_color(img) else img


def to_grayscale(img: Image, num_output_channels: int = 1) -> Image:
    """The brightness of an RGB image, in 1 channel or in 3 equal ones."""
    if num_output_channels not in (1, 3):
        raise ValueError(f"num_output_channels is 1 or 3, not {num_output_channels}")
    return _backend(img).to_grayscale(img, num_output_channels)


def erase(img: Image, i: int, j: int, h: int, w: int, v: Any, inplace: bool = False) -> Image:
    """Writes `v` over the rectangle of height h and width w at row i and column j."""
    return _backend(img).erase(img, slice(i, i + h), slice(j, j + w), v, inplace)
