"""What the layers of `static.nn` share."""

from __future__ import annotations

from .._C import Tensor


def channels_of(function: str, x: Tensor, last: bool) -> int:
    """The number of channels, which a parameter's shape needs."""
    if x.ndim < 2 or x.shape[-1 if last else 1] < 0:
        raise ValueError(f"(InvalidArgument) {function}: the channels of {x.shape} must be known")
    return x.shape[-1 if last else 1]
