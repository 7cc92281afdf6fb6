"""Dropout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of
from ._windows import check_image

__all__ = [
    "alpha_dropout",
    "dropout",
    "dropout1d",
    "dropout2d",
    "dropout3d",
    "feature_alpha_dropout",
]

_SELU_FLOOR = -1.7580993408473766  # what SELU gives for a very negative input


def _check_probability(p: Any) -> None:
    if isinstance(p, Tensor):
        return
    if not hasattr(p, "__float__"):
        raise TypeError(f"dropout: p is a number, not {type(p).__name__}")
    if not 0 <= p <= 1:
        raise ValueError(f"(InvalidArgument) dropout: p is from 0 to 1, not {p}")


def dropout(
    x: Tensor,
    p: float | Tensor = 0.5,
    axis: int | Sequence[int] | None = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """Zeroes elements with probability p while training.

    The rest are divided by 1 - p; or under "downscale_in_infer", inference multiplies by it. With
    `axis`, there is one draw for each position along those axes.
    """
    given: Any = inplace
    if isinstance(given, str):  # Paddle 2 has the mode and the name here
        inplace, mode, name = False, given, name if mode == "upscale_in_train" else mode
    _check_probability(p)
    if mode not in ("upscale_in_train", "downscale_in_infer"):
        raise ValueError(f"dropout: mode is upscale_in_train or downscale_in_infer, not {mode!r}")
    if axis is not None and not isinstance(axis, (int, list, tuple)):
        raise TypeError(f"dropout: axis is an integer or a list, not {type(axis).__name__}")
    upscale = mode == "upscale_in_train"
    if (upscale and not training) or (not isinstance(p, Tensor) and p == 0):
        return x
    result = ops.dropout(x, p, axis, upscale, training)
    return x.copy_(result) if inplace else deliver(result, name)


def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Drops whole channels of [batch, channels, length] or [channels, length]."""
    if input.ndim not in (2, 3):
        raise ValueError(
            f"(InvalidArgument) dropout1d: the shape {input.shape} has not 2 or 3 dims"
        )
    return dropout(input, p, list(range(input.ndim - 1)), training, inplace)


def dropout2d(
    x: Tensor,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Drops whole channels of images."""
    return dropout(x, p, [0, -1 if check_image(x, 2, data_format) else 1], training, name=name)


def dropout3d(
    x: Tensor,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Drops whole channels of volumes."""
    return dropout(x, p, [0, -1 if check_image(x, 3, data_format) else 1], training, name=name)


def _drop_to_floor(x: Tensor, p: float, drawn_axes: int, training: bool) -> Tensor:
    _check_probability(p)
    if not training:
        return x
    if p == 1:
        return ops.dropout(x, 1, None, True, True)
    # Dropping p itself gives a rate that a clone for testing turns to 0, and this to the identity.
    rate = p - ops.dropout(ops.full(p, [], x.dtype), 1, None, True, True)
    shape = dims_of(x)[:drawn_axes] + [1] * (x.ndim - drawn_axes)
    kept = ops.uniform(shape, dtypes.float32, 0, 1, 0) >= rate
    scale = ops.rsqrt((1 - rate) * (1 + rate * _SELU_FLOOR**2))
    return (ops.where(kept, x, _SELU_FLOOR) - rate * _SELU_FLOOR) * scale


def alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """The dropout that keeps the zero mean and unit variance of a SELU network."""
    return deliver(_drop_to_floor(x, p, x.ndim, training), name)


def feature_alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """`alpha_dropout` of whole channels."""
    if x.ndim < 2:
        raise ValueError(f"(InvalidArgument) feature_alpha_dropout: {x.shape} has no channels")
    return deliver(_drop_to_floor(x, p, 2, training), name)
