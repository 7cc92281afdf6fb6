"""Complex numbers from their parts, and back."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import deliver, need_tensor

__all__ = [
    "angle",
    "as_complex",
    "as_real",
    "complex",
    "imag",
    "isreal",
    "polar",
    "real",
    "view_as_complex",
    "view_as_real",
]


def as_real(x: Tensor, name: str | None = None) -> Tensor:
    """A view of the real and imaginary parts along a new last axis."""
    return deliver(ops.as_real(x, None), name)


def as_complex(x: Tensor, name: str | None = None) -> Tensor:
    """The reverse of `as_real`. It is a view if the strides allow."""
    return deliver(ops.as_complex(x, None), name)


def view_as_real(input: Tensor) -> Tensor:
    """`as_real`."""
    return as_real(input)


def view_as_complex(input: Tensor) -> Tensor:
    """`as_complex`."""
    return as_complex(input)


def real(x: Tensor, name: str | None = None) -> Tensor:
    """A view of the real part."""
    is_complex = need_tensor("real", x).dtype in dtypes.COMPLEX
    return deliver(ops.select(as_real(x), (-1, 0)) if is_complex else ops.alias(x, None), name)


def imag(x: Tensor, name: str | None = None) -> Tensor:
    """A view of the imaginary part, or zeros for a real tensor."""
    if need_tensor("imag", x).dtype not in dtypes.COMPLEX:
        return deliver(ops.full_like(x, 0, x.dtype), name)
    return deliver(ops.select(as_real(x), (-1, 1)), name)


def complex(
    real: Tensor, imag: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """real + imag * 1j, in which an infinite part does not spoil the other."""
    is_imag = ops.arange(0, 2, 1, dtypes.bool_)
    parts = ops.where(is_imag, ops.unsqueeze(imag, -1), ops.unsqueeze(real, -1))
    return deliver(as_complex(parts), name, out)


def polar(
    abs: Tensor, angle: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The complex numbers with these magnitudes and angles."""
    return complex(ops.cos(angle) * abs, ops.sin(angle) * abs, name, out=out)


def angle(x: Tensor, name: str | None = None) -> Tensor:
    """The angle from the positive real axis, in [-pi, pi]."""
    if need_tensor("angle", x).dtype in dtypes.COMPLEX:
        return deliver(ops.atan2(imag(x), real(x)), name)
    return deliver(ops.atan2(0, ops.sign(x)), name)


def isreal(x: Tensor, name: str | None = None) -> Tensor:
    """Whether the imaginary part is 0."""
    return deliver(ops.logical_not(imag(x)), name)
