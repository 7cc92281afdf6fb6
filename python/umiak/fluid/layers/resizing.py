"""Resizing images and volumes, and reading them at given points. Corners align by default."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...nn import functional
from ...nn.functional._windows import check_image, for_each_axis
from ...nn.functional.resampling import _CORNERS, _NEAREST
from ...tensor._arguments import Shape, deliver, dims_of, documented
from ...tensor._shapes import check_choice, converted, invalid

__all__ = [
    "affine_grid",
    "grid_sampler",
    "image_resize",
    "image_resize_short",
    "interpolate",
    "resize_bilinear",
    "resize_linear",
    "resize_nearest",
    "resize_trilinear",
]

_AXES = {"LINEAR": 1, "BILINEAR": 2, "TRILINEAR": 3, "NEAREST": 2, "BICUBIC": 2}


def _whole(size: Any) -> Any:
    return converted(size, dtypes.int64) if isinstance(size, Tensor) else int(size)


def _listed(shape: Shape, count: int) -> list[Any]:
    if isinstance(shape, Tensor):
        shape = ops.reshape(shape, [count])
    return [_whole(size) for size in for_each_axis(shape, count, "out_shape", whole=False)]


def _sizes(dims: list[Any], shape: Shape | None, scale: float | Tensor | None) -> list[Any]:
    if shape is not None:
        return _listed(shape, len(dims))
    if scale is None or not (isinstance(scale, Tensor) or scale > 0):
        raise invalid("image_resize", f"give out_shape, or a scale above 0, not {scale}")
    return [_whole(dim * scale) for dim in dims]


def image_resize(
    input: Tensor,
    out_shape: Shape | None = None,
    scale: float | Tensor | None = None,
    name: str | None = None,
    resample: str = "BILINEAR",
    actual_shape: Tensor | None = None,
    align_corners: bool = True,
    align_mode: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    """Resizes to the first that is given of `actual_shape`, `out_shape` and `scale` times the size.

    `resample` is "NEAREST", "LINEAR", "BILINEAR", "TRILINEAR" or "BICUBIC". The alignments are
    those of `functional.interpolate`, and "NEAREST" can align corners too.
    """
    resample = resample.upper()
    check_choice("image_resize", "resample", resample, _AXES)
    axes = _AXES[resample]
    last = check_image(input, axes, data_format.replace("W", "L") if axes == 1 else data_format)
    dims = dims_of(input)[1:-1] if last else dims_of(input)[2:]
    sizes = _sizes(dims, out_shape if actual_shape is None else actual_shape, scale)
    if resample == "NEAREST" and align_corners is True:
        y = ops.interpolate(input, sizes, 0, 0, 0, _NEAREST, _CORNERS, False, last)
        return deliver(y, name)
    options = (resample, align_corners, align_mode, data_format)
    return functional.interpolate(input, sizes, None, *options, name=name)


interpolate = image_resize


def _resize(resample: str, default_format: str) -> Any:
    def function(
        input: Tensor,
        out_shape: Shape | None = None,
        scale: float | Tensor | None = None,
        name: str | None = None,
        actual_shape: Tensor | None = None,
        align_corners: bool = True,
        align_mode: int = 1,
        data_format: str = default_format,
    ) -> Tensor:
        options = (actual_shape, align_corners, align_mode, data_format)
        return image_resize(input, out_shape, scale, name, resample, *options)

    return documented(function, f"resize_{resample.lower()}", f'`image_resize` by "{resample}".')


resize_linear = _resize("LINEAR", "NCW")
resize_bilinear = _resize("BILINEAR", "NCHW")
resize_trilinear = _resize("TRILINEAR", "NCDHW")


def resize_nearest(
    input: Tensor,
    out_shape: Shape | None = None,
    scale: float | Tensor | None = None,
    name: str | None = None,
    actual_shape: Tensor | None = None,
    align_corners: bool = True,
    data_format: str = "NCHW",
) -> Tensor:
    """`image_resize` by "NEAREST"."""
    options = (actual_shape, align_corners, 1, data_format)
    return image_resize(input, out_shape, scale, name, "NEAREST", *options)


def image_resize_short(input: Tensor, out_short_len: int, resample: str = "BILINEAR") -> Tensor:
    """Resizes images so that their shorter side has this length, and keeps their proportions."""
    check_image(input, 2, "NCHW")
    sides = input.shape[2:]
    if min(sides) < 1:
        raise invalid("image_resize_short", f"the size of {input.shape} must be known, and not 0")
    sizes = [int(side * (out_short_len / min(sides)) + 0.5) for side in sides]
    return image_resize(input, sizes, resample=resample)


def affine_grid(theta: Tensor, out_shape: Shape, name: str | None = None) -> Tensor:
    """The grid for `grid_sampler` that applies the maps theta to images of `out_shape`.

    It has a grid for each map, whatever the batch of `out_shape` is.
    """
    _, *image = _listed(out_shape, 4)
    return functional.affine_grid(theta, [dims_of(theta)[0], *image], name=name)


def grid_sampler(x: Tensor, grid: Tensor, name: str | None = None) -> Tensor:
    """Reads images bilinearly at the grid's points (x, y), which run from -1 to 1."""
    return functional.grid_sample(x, grid, name=name)
