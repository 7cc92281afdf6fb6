"""The transforms on Pillow's images. `functional` has checked the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..image import pillow
from ._matrices import Matrix

INTERPOLATIONS = ("nearest", "bilinear", "bicubic", "box", "lanczos", "hamming")


def _filter(interpolation: str) -> Any:
    return pillow().Resampling[interpolation.upper()]


def _color(img: Any, fill: Any) -> Any:
    if isinstance(fill, (list, tuple)):
        return tuple(fill)
    bands = len(img.getbands())
    return fill if bands == 1 or fill is None or isinstance(fill, str) else (int(fill),) * bands


def _like(img: Any, pixels: NDArray[Any]) -> Any:
    if img.mode == "1":
        return pillow().fromarray(pixels)
    result = pillow().frombytes(img.mode, pixels.shape[1::-1], pixels.tobytes())
    if img.mode == "P":
        result.putpalette(img.getpalette())
    return result


def size(img: Any) -> tuple[int, int]:
    return img.height, img.width


def channels(img: Any) -> int:
    return len(img.getbands())


def resize(img: Any, height: int, width: int, interpolation: str) -> Any:
    return img.resize((width, height), _filter(interpolation))


def pad(img: Any, borders: Sequence[int], fill: Any, mode: Any) -> Any:
    if mode == "constant":
        return pillow("ImageOps").expand(img, tuple(borders), _color(img, fill))
    pixels, (left, top, right, bottom) = np.asarray(img), borders
    return _like(img, np.pad(pixels, [(top, bottom), (left, right), (0, 0)][: pixels.ndim], mode))


def crop(img: Any, top: int, left: int, height: int, width: int) -> Any:
    return img.crop((left, top, left + width, top + height))


def flip(img: Any, is_horizontal: bool) -> Any:
    return pillow("ImageOps").mirror(img) if is_horizontal else pillow("ImageOps").flip(img)


def warp(img: Any, matrix: Matrix, height: int, width: int, interpolation: str, fill: Any) -> Any:
    is_affine = not matrix[2, :2].any()
    kind = pillow().Transform.AFFINE if is_affine else pillow().Transform.PERSPECTIVE
    numbers = matrix.ravel()[: 6 if is_affine else 8].tolist()
    color = _color(img, fill)
    return img.transform((width, height), kind, numbers, _filter(interpolation), fillcolor=color)


def rotate(img: Any, angle: float, interpolation: str, expand: bool, center: Any, fill: Any) -> Any:
    center = None if center is None else tuple(center)
    return img.rotate(angle, _filter(interpolation), expand, center, fillcolor=_color(img, fill))


def adjust_brightness(img: Any, factor: float) -> Any:
    return pillow("ImageEnhance").Brightness(img).enhance(factor)


def adjust_contrast(img: Any, factor: float) -> Any:
    return pillow("ImageEnhance").Contrast(img).enhance(factor)


def adjust_saturation(img: Any, factor: float) -> Any:
    return pillow("ImageEnhance").Color(img).enhance(factor)


def adjust_hue(img: Any, turn: float) -> Any:
    hue, saturation, value = img.convert("HSV").split()
    hue = hue.point([(level + int(turn * 255)) % 256 for level in range(256)])
    return pillow().merge("HSV", (hue, saturation, value)).convert(img.mode)


def to_grayscale(img: Any, count: int) -> Any:
    return img.convert("L") if count == 1 else img.convert("L").convert("RGB")


def erase(img: Any, rows: slice, columns: slice, value: Any, inplace: bool) -> Any:
    pixels = np.array(img)
    np.atleast_3d(pixels)[rows, columns] = value
    if not inplace:
        return _like(img, pixels)
    img.paste(_like(img, pixels))
    return img
