"""The transforms on arrays of shape [H, W] or [H, W, C]. `functional` has checked the arguments.

Resampling uses OpenCV if it is installed, as Paddle does. Otherwise it uses the Tensor transforms,
or Pillow for the filters that those lack.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

from ..._C import Tensor
from ...framework.program import building
from ...tensor.interop import real_tensor
from ..image import opencv, pillow
from . import _matrices, _pil, _tensor

Image = NDArray[Any]

_OPENCV_FILTERS = {
    "nearest": "INTER_NEAREST",
    "bilinear": "INTER_LINEAR",
    "area": "INTER_AREA",
    "bicubic": "INTER_CUBIC",
    "lanczos": "INTER_LANCZOS4",
}
INTERPOLATIONS = tuple(_OPENCV_FILTERS)

_CONTRAST_PIVOT = 74  # Paddle's, in place of the image's mean


def _like(img: Image, result: Image) -> Image:
    """The result with the image's rank and dtype."""
    if result.dtype != img.dtype and img.dtype.kind in "iu":
        result = np.rint(result).clip(np.iinfo(img.dtype).min, np.iinfo(img.dtype).max)
    return result.astype(img.dtype, copy=False).reshape(result.shape[:2] + img.shape[2:])


def _as_tensor(function: Callable[..., Tensor], img: Image, *arguments: Any) -> Image:
    planes = np.atleast_3d(img).transpose(2, 0, 1).astype(np.result_type(img.dtype, np.float32))
    with building(None):
        return _like(img, function(real_tensor(planes), *arguments).numpy().transpose(1, 2, 0))


def _by_planes(img: Image, function: Callable[[Any, int], Any]) -> Image:
    planes = np.atleast_3d(img).transpose(2, 0, 1).astype(np.float32)
    results = [function(pillow().fromarray(plane), i) for i, plane in enumerate(planes)]
    return _like(img, np.dstack(results))


def _fills(img: Image, fill: Any) -> list[float]:
    return _tensor.fill_values(fill, channels(img))


def size(img: Image) -> tuple[int, int]:
    return img.shape[0], img.shape[1]


def channels(img: Image) -> int:
    return img.shape[2] if img.ndim == 3 else 1


def resize(img: Image, height: int, width: int, interpolation: str) -> Image:
    if cv2 := opencv():
        code = getattr(cv2, _OPENCV_FILTERS[interpolation])
        return _like(img, cv2.resize(img, (width, height), interpolation=code))
    if interpolation in ("area", "lanczos"):
        name = "box" if interpolation == "area" else interpolation
        return _by_planes(img, lambda plane, _: _pil.resize(plane, height, width, name))
    return _as_tensor(_tensor.resize, img, height, width, interpolation)


def pad(img: Image, borders: Sequence[int], fill: Any, mode: Any) -> Image:
    left, top, right, bottom = borders
    if mode != "constant":
        return np.pad(img, [(top, bottom), (left, right), (0, 0)][: img.ndim], mode)
    height, width = size(img)
    shape = (top + height + bottom, left + width + right, *img.shape[2:])
    padded = np.full(shape, _fills(img, fill), img.dtype)
    padded[top : top + height, left : left + width] = img
    return padded


def crop(img: Image, top: int, left: int, height: int, width: int) -> Image:
    return img[top : top + height, left : left + width]


def flip(img: Image, is_horizontal: bool) -> Image:
    return np.flip(img, int(is_horizontal)).copy()


def warp(
    img: Image, matrix: _matrices.Matrix, height: int, width: int, interpolation: str, fill: Any
) -> Image:
    fills = _fills(img, fill)
    if cv2 := opencv():
        by_index = _matrices.about((-0.5, -0.5), matrix)
        flags = getattr(cv2, _OPENCV_FILTERS[interpolation]) | cv2.WARP_INVERSE_MAP
        function, rows = (cv2.warpPerspective, 3) if matrix[2, :2].any() else (cv2.warpAffine, 2)
        result = function(img, by_index[:rows], (width, height), flags=flags, borderValue=fills[:4])
        return _like(img, result)
    if interpolation in ("bicubic", "lanczos"):
        return _by_planes(
            img, lambda plane, i: _pil.warp(plane, matrix, height, width, "bicubic", fills[i])
        )
    mode = "nearest" if interpolation == "nearest" else "bilinear"
    return _as_tensor(_tensor.warp, img, matrix, height, width, mode, fills)


def _blend(img: Image, other: Any, factor: float) -> Image:
    def blend(levels: Image) -> Image:
        return ((levels - other) * factor + other).clip(0, 255).astype(img.dtype)

    if img.dtype == np.uint8 and np.isscalar(other):
        return blend(np.arange(256.0))[img]
    return blend(img.astype(np.result_type(img.dtype, np.float32)))


def adjust_brightness(img: Image, factor: float) -> Image:
    return _blend(img, 0, factor)


def adjust_contrast(img: Image, factor: float) -> Image:
    return _blend(img, _CONTRAST_PIVOT, factor)


def adjust_saturation(img: Image, factor: float) -> Image:
    return _blend(img, to_grayscale(img[..., ::-1].astype(np.float32), 1), factor)


def adjust_hue(img: Image, turn: float) -> Image:
    """Like `adjust_saturation`, and as in Paddle, it takes the channels for blue, green, red."""
    if (cv2 := opencv()) and img.dtype == np.uint8:
        hsv = cv2.cvtColor(img, cv2.COLOR_BGR2HSV_FULL)
        hsv[..., 0] += np.uint8(int(turn * 255) % 256)
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR_FULL)
    return _as_tensor(_tensor.adjust_hue, img, -turn)


def to_grayscale(img: Image, count: int) -> Image:
    if channels(img) == 1:
        gray = img
    elif cv2 := opencv():
        gray = cv2.cvtColor(img, cv2.COLOR_RGB2GRAY)
    else:
        gray = _like(img[..., 0], img[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32))
    return np.atleast_3d(gray).repeat(count, axis=2)


def erase(img: Image, rows: slice, columns: slice, value: Any, inplace: bool) -> Image:
    result = img if inplace else img.copy()
    np.atleast_3d(result)[rows, columns] = value
    return result
