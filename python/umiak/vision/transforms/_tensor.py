"""The transforms on Tensors of shape [C, H, W] or [N, C, H, W]. `functional` has checked the
arguments. Floats run from 0 to 1, and integers to 255."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, Callable

from ..._C import Tensor
from ...framework import dtypes
from ...nn.functional import padding
from ...nn.functional.resampling import grid_sample, interpolate
from ...tensor._constants import arange, to_tensor
from ...tensor.creation import ones_like
from ...tensor.manipulation import concat
from . import _matrices

INTERPOLATIONS = ("nearest", "bilinear", "bicubic", "area")


def fill_values(fill: Any, count: int) -> list[float]:
    """A number for each channel."""
    fills = list(fill) if isinstance(fill, (list, tuple)) else [0 if fill is None else fill]
    if len(fills) not in (1, count) or not all(isinstance(f, numbers.Real) for f in fills):
        raise ValueError(
            f"the fill must be one number, or one for each of {count} channels: {fill}"
        )
    return [float(value) for value in fills] * (count // len(fills))


def _per_channel(values: Sequence[float], like: Tensor) -> Tensor:
    return to_tensor(values, like.dtype).reshape([-1, 1, 1])


def _real(img: Tensor) -> Tensor:
    return img if img.dtype in dtypes.FLOATS else img.astype(dtypes.float32)


def _on_real_batch(img: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    result = function(_real(img if img.ndim == 4 else img.unsqueeze(0)))
    if img.dtype not in dtypes.FLOATS:
        result = result.round().clip(0, 255) if img.dtype is dtypes.uint8 else result.round()
    return (result if img.ndim == 4 else result.squeeze(0)).astype(img.dtype)


def size(img: Tensor) -> tuple[int, int]:
    height, width = img.shape[-2:]
    if min(height, width) < 0:
        raise NotImplementedError(f"this transform needs a known height and width: {img.shape}")
    return height, width


def channels(img: Tensor) -> int:
    return img.shape[-3]


def resize(img: Tensor, height: int, width: int, interpolation: str) -> Tensor:
    return _on_real_batch(img, lambda x: interpolate(x, [height, width], mode=interpolation))


def pad(img: Tensor, borders: Sequence[int], fill: Any, mode: str) -> Tensor:
    if mode == "symmetric":
        raise ValueError("a Tensor cannot be padded in the mode 'symmetric'")
    left, top, right, bottom = borders
    widths, fills = [left, right, top, bottom], fill_values(fill, max(channels(img), 1))
    mode = "replicate" if mode == "edge" else mode

    def padded(x: Tensor) -> Tensor:
        if len(set(fills)) == 1:
            return padding.pad(x, widths, mode, fills[0])
        return concat(
            [padding.pad(x[:, i : i + 1], widths, mode, f) for i, f in enumerate(fills)], 1
        )

    return _on_real_batch(img, padded)


def crop(img: Tensor, top: Any, left: Any, height: int, width: int) -> Tensor:
    return img[..., top : top + height, left : left + width]


def flip(img: Tensor, is_horizontal: bool) -> Tensor:
    return img.flip(-1 if is_horizontal else -2)


def _grid(matrix: _matrices.Matrix, height: int, width: int, source: Tensor) -> Tensor:
    """Where each pixel of the result is read, from -1 to 1 across the source."""
    source_height, source_width = size(source)
    to_unit = [[2 / source_width, 0, -1], [0, 2 / source_height, -1], [0, 0, 1]]
    per_x, per_y, offset = (to_tensor(column, source.dtype) for column in (to_unit @ matrix).T)
    xs, ys = (arange(count, dtype=source.dtype) + 0.5 for count in (width, height))
    points = xs.reshape([1, 1, -1, 1]) * per_x + (ys.reshape([1, -1, 1, 1]) * per_y + offset)
    return points[..., :2] / points[..., 2:]


def warp(
    img: Tensor, matrix: _matrices.Matrix, height: int, width: int, interpolation: str, fill: Any
) -> Tensor:
    fills = fill_values(fill, channels(img))

    def warped(x: Tensor) -> Tensor:
        grid = _grid(matrix, height, width, x) * ones_like(x[:, :1, :1, :1])
        result = grid_sample(x, grid, interpolation, align_corners=False)
        if not any(fills):
            return result
        covered = grid_sample(ones_like(x[:, :1]), grid, interpolation, align_corners=False)
        return result + (1 - covered) * _per_channel(fills, x)

    return _on_real_batch(img, warped)


def _blend(img: Tensor, other: Any, factor: float) -> Tensor:
    brightest = 1 if img.dtype in dtypes.FLOATS else 255
    return ((_real(img) - other) * factor + other).clip(0, brightest).astype(img.dtype)


def _luminance(img: Tensor) -> Tensor:
    x = _real(img)
    if channels(x) not in (1, 3):
        raise ValueError(f"an image of 1 or 3 channels is needed, not {channels(x)}")
    weights = [1.0] if channels(x) == 1 else [0.2989, 0.587, 0.114]
    return (x * _per_channel(weights, x)).sum(-3, keepdim=True)


def adjust_brightness(img: Tensor, factor: float) -> Tensor:
    return _blend(img, 0, factor)


def adjust_contrast(img: Tensor, factor: float) -> Tensor:
    return _blend(img, _luminance(img).mean([-3, -2, -1], keepdim=True), factor)


def adjust_saturation(img: Tensor, factor: float) -> Tensor:
    return _blend(img, _luminance(img), factor)


def adjust_hue(img: Tensor, turn: float) -> Tensor:
    def turned(x: Tensor) -> Tensor:
        red, green, blue = x[:, :1], x[:, 1:2], x[:, 2:]
        value = x.max(1, keepdim=True)
        chroma = value - x.min(1, keepdim=True)
        # The hue in sixths of a turn, times the chroma.
        not_red = green.equal(value).where(blue - red + 2 * chroma, red - green + 4 * chroma)
        scaled = red.equal(value).where(green - blue, not_red)
        hue = scaled / (chroma > 0).where(chroma, ones_like(chroma)) + 6 * turn
        phase = (hue + _per_channel([5, 3, 1], x)).remainder(6)
        return value - chroma * phase.minimum(4 - phase).clip(0, 1)

    return _on_real_batch(img, turned)


def to_grayscale(img: Tensor, count: int) -> Tensor:
    return _on_real_batch(img, lambda x: concat([_luminance(x)] * count, 1))


def erase(img: Tensor, rows: slice, columns: slice, value: Any, inplace: bool) -> Tensor:
    result = img if inplace else img.clone()
    result[..., rows, columns] = value
    return result
