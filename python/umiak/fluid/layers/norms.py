"""Norms and other maps of each channel."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...nn import functional
from ...nn.functional._losses import check_shape
from ...nn.functional._windows import check_image, is_channels_last
from ...static import norms
from ...static.norms import batch_norm, data_norm, group_norm, layer_norm, spectral_norm
from ...tensor._arguments import deliver
from ...tensor._shapes import invalid, on_axis
from ...tensor.math import activate
from ...utils import unique_name

__all__ = [
    "affine_channel",
    "batch_norm",
    "data_norm",
    "group_norm",
    "inplace_abn",
    "instance_norm",
    "layer_norm",
    "lrn",
    "prelu",
    "spectral_norm",
]


def inplace_abn(
    input: Tensor,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    data_layout: str = "NCHW",
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
    act_alpha: float = 1.0,
) -> Tensor:
    """`batch_norm`, then "leaky_relu" or "elu" with `act_alpha`. The input is left as it was."""
    if act not in (None, "identity", "leaky_relu", "elu"):
        raise AssertionError(f"inplace_abn: act is 'identity', 'leaky_relu' or 'elu', not {act!r}")
    owner = name or unique_name.generate("inplace_abn")
    options = (is_test, momentum, epsilon, param_attr, bias_attr, data_layout)
    statistics = (moving_mean_name, moving_variance_name, do_model_average_for_mean_and_var)
    y = batch_norm(input, None, *options, True, owner, *statistics, use_global_stats)
    return y if act in (None, "identity") else getattr(ops, str(act))(y, act_alpha)


def instance_norm(
    input: Tensor,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """Standardises each channel of each sample, and applies a new scale and shift."""
    weight, bias = (True if attr is None else attr for attr in (param_attr, bias_attr))
    return norms.instance_norm(input, epsilon, weight, bias, name)


def prelu(
    x: Tensor, mode: str, param_attr: Any = None, name: str | None = None, data_format: str = "NCHW"
) -> Tensor:
    """x, times a new slope where negative: one for "all", each "channel" or each "element"."""
    return norms.prelu(x, mode, param_attr, data_format, name)


def lrn(
    input: Tensor,
    n: int = 5,
    k: float = 1.0,
    alpha: float = 0.0001,
    beta: float = 0.75,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Tensor:
    """input / (k + alpha s)^beta, where s is the sum of squares over n neighbouring channels."""
    check_image(input, 2, data_format)
    if n < 1 or n % 2 == 0:
        raise invalid("lrn", f"n must be odd and above 0, not {n}")
    return functional.local_response_norm(input, n, alpha * n, beta, k, data_format, name)


def affine_channel(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    data_layout: str = "NCHW",
    name: str | None = None,
    act: str | None = None,
) -> Tensor:
    """x * scale + bias, with vectors that have an element for each channel."""
    if x.ndim < 2:
        raise invalid("affine_channel", f"the shape {x.shape} has no channels")
    axis = x.ndim - 1 if is_channels_last(data_layout) else 1
    for role, vector, apply in (("scale", scale, ops.multiply), ("bias", bias, ops.add)):
        if vector is not None:
            check_shape("affine_channel", role, vector, [x.shape[axis]])
            x = apply(x, on_axis(vector, axis, x.ndim))
    return deliver(activate(x, act), name)
