"""Norms, and `prelu`, as functions that make their own parameters."""

from __future__ import annotations

import math
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.parameter import ParamAttr, make_parameter
from ..nn.functional import norm
from ..nn.functional._windows import is_channels_last
from ..nn.initializer import Constant
from ..nn.layer.spectral import SpectralNorm
from ..tensor._arguments import axis_index, deliver
from ..tensor.math import activate
from ..utils import unique_name
from ._parts import channels_of


def _parameter_dtype(x: Tensor) -> dtypes.dtype:
    return dtypes.float64 if x.dtype is dtypes.float64 else dtypes.float32


def _affine(owner: str, x: Tensor, size: int, param_attr: Any, bias_attr: Any) -> list[Any]:
    dtype = _parameter_dtype(x)
    return [
        make_parameter(owner, [size], dtype, param_attr, False, Constant(1)),
        make_parameter(owner, [size], dtype, bias_attr, True, None),
    ]


def batch_norm(
    input: Tensor,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Tensor:
    """`functional.batch_norm` with new parameters and running statistics. `in_place` is a hint."""
    size = channels_of("batch_norm", input, is_channels_last(data_layout))
    owner = name or unique_name.generate("batch_norm")
    weight, bias = _affine(owner, input, size, param_attr, bias_attr)

    def statistic(given_name: str | None, start: float) -> Tensor:
        averaged = do_model_average_for_mean_and_var
        attr = ParamAttr(given_name, Constant(start), trainable=False, do_model_average=averaged)
        return make_parameter(owner, [size], _parameter_dtype(input), attr, False, None)

    mean, variance = statistic(moving_mean_name, 0), statistic(moving_variance_name, 1)
    learns = not is_test and not use_global_stats
    y = norm.batch_norm(
        input, mean, variance, weight, bias, learns, momentum, epsilon, data_layout, name=owner
    )
    return activate(y, act)


def layer_norm(
    input: Tensor,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`functional.layer_norm` over the dims from `begin_norm_axis` on, with new parameters."""
    shape = input.shape[axis_index("layer_norm", begin_norm_axis, input.ndim) :]
    if min(shape, default=-1) < 0:
        raise ValueError(f"(InvalidArgument) layer_norm: the dims {shape} must be known")
    owner = name or unique_name.generate("layer_norm")
    attrs = (param_attr if scale else False, bias_attr if shift else False)
    weight, bias = _affine(owner, input, math.prod(shape), *attrs)
    return activate(norm.layer_norm(input, shape, weight, bias, epsilon, owner), act)


def group_norm(
    input: Tensor,
    groups: int,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    data_layout: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """`functional.group_norm`. As in Paddle, it only makes a parameter whose attr is given."""
    size = channels_of("group_norm", input, is_channels_last(data_layout))
    owner = name or unique_name.generate("group_norm")
    weight, bias = _affine(owner, input, size, param_attr or False, bias_attr or False)
    return activate(norm.group_norm(input, groups, epsilon, weight, bias, data_layout, owner), act)


def instance_norm(
    input: Tensor,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """`functional.instance_norm`. As in Paddle, it only makes a parameter whose attr is given."""
    size = channels_of("instance_norm", input, False)
    owner = name or unique_name.generate("instance_norm")
    weight, bias = _affine(owner, input, size, param_attr or False, bias_attr or False)
    return norm.instance_norm(input, weight=weight, bias=bias, eps=epsilon, name=owner)


def prelu(
    x: Tensor, mode: str, param_attr: Any = None, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """x, times a new slope where negative: one for "all", each "channel" or each "element"."""
    if mode == "channel":
        last = is_channels_last(data_format)
        size = channels_of("prelu", x, last)
        shape = [1, 1, 1, size] if last else [1, size, 1, 1]
        broadcast = [size] + [1] * (0 if last else x.ndim - 2)
    elif mode in ("all", "element"):
        shape = [1] if mode == "all" else [1, *x.shape[1:]]
        broadcast = [] if mode == "all" else shape[1:]
    else:
        raise ValueError(f"prelu: the mode must be 'all', 'channel' or 'element', not {mode!r}")
    owner = name or unique_name.generate("prelu")
    slope = make_parameter(owner, shape, x.dtype, param_attr, False, Constant(0.25))
    return deliver(ops.where(x > 0, x, x * ops.reshape(slope, broadcast)), owner)


def spectral_norm(
    weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: str | None = None
) -> Tensor:
    """The weight over its largest singular value, as `nn.SpectralNorm` estimates that."""
    return deliver(SpectralNorm(weight.shape, dim, power_iters, eps, weight.dtype)(weight), name)
