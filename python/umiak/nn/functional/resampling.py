"""Resizing images, and reading them at given points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Union

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import Shape, deliver, dims_of, need_tensor
from ...tensor._shapes import check_choice
from ._windows import FORMATS, for_each_axis, is_channels_last

__all__ = ["affine_grid", "grid_sample", "interpolate", "upsample"]

Scales = Union[float, Sequence[float], Tensor]

_NEAREST, _LINEAR, _CUBIC, _AREA = range(4)  # um_resampling
_EDGES, _ORIGIN, _CORNERS = range(3)  # um_alignment
_MODES = {  # each with the ranks that it takes
    "nearest": (_NEAREST, (3, 4, 5)),
    "linear": (_LINEAR, (3,)),
    "bilinear": (_LINEAR, (4,)),
    "trilinear": (_LINEAR, (5,)),
    "bicubic": (_CUBIC, (4,)),
    "area": (_AREA, (3, 4, 5)),
}
_FORMATS = {**FORMATS, 1: ("NCW", "NWC")}


def _method(x: Tensor, mode: str, antialias: bool) -> int:
    if mode not in _MODES:
        raise ValueError(f"interpolate: the mode is one of {tuple(_MODES)}, not {mode!r}")
    method, ranks = _MODES[mode]
    if x.ndim not in ranks:
        raise ValueError(f"interpolate: the mode {mode!r} cannot take the shape {x.shape}")
    if antialias and mode not in ("bilinear", "bicubic"):
        raise ValueError(f"interpolate: the mode {mode!r} has no antialiasing")
    return method


def _alignment(method: int, align_corners: bool, align_mode: int) -> int:
    if not isinstance(align_corners, bool):
        raise TypeError(f"interpolate: align_corners is a bool, not {align_corners!r}")
    if align_mode not in (0, 1):
        raise ValueError(f"interpolate: align_mode is 0 or 1, not {align_mode!r}")
    if align_corners and method == _NEAREST:
        raise ValueError("interpolate: the mode 'nearest' cannot align corners")
    if align_corners:
        return _CORNERS
    return _ORIGIN if method == _NEAREST or (method == _LINEAR and align_mode == 1) else _EDGES


def _whole(size: Any) -> Any:
    return ops.cast(size, dtypes.int64) if isinstance(size, Tensor) else int(size)


def _scaled(dim: Any, scale: Any) -> Any:
    if isinstance(dim, Tensor) or isinstance(scale, Tensor):
        return _whole(ops.full(dim, [], dtypes.float64) * scale)
    return int(dim * float(scale))


def interpolate(
    x: Tensor,
    size: Shape | int | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes 1 to 3 spatial axes to `size`, or by `scale_factor`, rounding down.

    The mode is 'nearest', 'linear', 'bilinear', 'trilinear', 'bicubic' or 'area'. The old and the
    new grid share their outer edges; with `align_corners`, the centres of their first and last
    cells; and for 'nearest' or a linear mode with `align_mode` 1, that of their first cell.
    `recompute_scale_factor` places the new cells by the rounded size, not by the scale.
    """
    if isinstance(recompute_scale_factor, str):  # Paddle 2 has the name in this place
        recompute_scale_factor, name = None, recompute_scale_factor
    method = _method(x, mode.lower(), antialias)
    alignment = _alignment(method, align_corners, align_mode)
    count = x.ndim - 2
    last = data_format is not None and is_channels_last(data_format.upper(), _FORMATS[count])
    if (size is None) == (scale_factor is None):
        raise ValueError("interpolate: exactly one of size and scale_factor is needed")
    sizes, scales = [], []
    if size is not None:
        if recompute_scale_factor:
            raise ValueError("interpolate: recompute_scale_factor needs a scale_factor")
        sizes = [_whole(one) for one in for_each_axis(size, count, "size", whole=False)]
    else:
        if isinstance(scale_factor, Tensor) and scale_factor.size == 1:
            scale_factor = ops.reshape(scale_factor, [])
        scales = for_each_axis(scale_factor, count, "scale_factor", whole=False)
        if recompute_scale_factor or any(isinstance(scale, Tensor) for scale in scales):
            sizes = [_scaled(*pair) for pair in zip(dims_of(x)[1 if last else 2 :], scales)]
    scales = [0, 0, 0] if recompute_scale_factor else [*scales, 0, 0, 0][:3]
    return deliver(ops.interpolate(x, sizes, *scales, method, alignment, antialias, last), name)


def upsample(
    x: Tensor,
    size: Shape | int | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Another name for `interpolate`."""
    return interpolate(
        x, size, scale_factor, mode, align_corners, align_mode, data_format, name=name
    )


def affine_grid(
    theta: Tensor, out_shape: Shape, align_corners: bool = True, name: str | None = None
) -> Tensor:
    """The grid for `grid_sample` that applies the maps theta, [batch, 2, 3] or [batch, 3, 4].

    `out_shape` is that of the images to be made, channels first.
    """
    return deliver(
        ops.affine_grid(need_tensor("affine_grid", theta), out_shape, align_corners), name
    )


def grid_sample(
    x: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = True,
    name: str | None = None,
) -> Tensor:
    """Reads images or volumes at the points (x, y) or (x, y, z) along the grid's last axis.

    -1 and 1 are the centres of the outermost cells, or without `align_corners` their outer edges.
    `mode` is 'bilinear' or 'nearest'. Beyond them lie 'zeros', the 'border' or a 'reflection'.
    """
    modes, paddings = ("nearest", "bilinear"), ("zeros", "reflection", "border")
    check_choice("grid_sample", "mode", mode, modes)
    check_choice("grid_sample", "padding_mode", padding_mode, paddings)
    method, outside = modes.index(mode), paddings.index(padding_mode)
    return deliver(ops.grid_sample(x, grid, method, outside, align_corners), name)
