"""What the layers of `static.nn` share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor
from ..framework.dtypes import DTypeLike
from ..framework.parameter import Initialise, make_parameter


def channels_of(function: str, x: Tensor, last: bool) -> int:
    """The number of channels, which a parameter's shape needs."""
    if x.ndim < 2 or x.shape[-1 if last else 1] < 0:
        raise ValueError(f"(InvalidArgument) {function}: the channels of {x.shape} must be known")
    return x.shape[-1 if last else 1]


def make_weight(
    owner: str,
    shape: Sequence[int],
    dtype: DTypeLike,
    attr: Any,
    default_initializer: Initialise | None = None,
) -> Tensor:
    """A parameter that its layer cannot do without."""
    if attr is False:
        raise AssertionError(f"{owner} needs its weight, so that attr cannot be False")
    return make_parameter(owner, shape, dtype, attr, False, default_initializer)
