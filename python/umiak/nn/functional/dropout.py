"""Dropout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...tensor._arguments import deliver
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


def _drop_to_floor(x: Tensor, p: float, axes: list[int] | None, training: bool) -> Tensor:
    _check_probability(p)
    if not training:
        return x
    # In this form it is the identity once the dropout is, as in a clone for testing.
    shrink = (1 - p) ** 0.5 * (1 + p * _SELU_FLOOR**2) ** -0.5
    is_on = 1 - ops.dropout(ops.full(1, [], x.dtype), 1, None, True, True)
    factor = 1 + is_on * (shrink - 1)
    return (ops.dropout(x - _SELU_FLOOR, p, axes, True, True) + _SELU_FLOOR) * factor


def alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """The dropout that keeps the zero mean and unit variance of a SELU network."""
    return deliver(_drop_to_floor(x, p, None, training), name)


def feature_alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """`alpha_dropout` of whole channels."""
    return deliver(_drop_to_floor(x, p, [0, 1], training), name)
