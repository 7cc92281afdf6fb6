"""Norms, and `prelu`, as functions that make their own parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ..framework.parameter import ParamAttr, make_parameter
from ..nn.functional import norm
from ..nn.functional._windows import is_channels_last
from ..nn.initializer import Constant, Normal
from ..nn.layer.spectral import divide_by_spectral_norm, matrix_shape
from ..tensor._arguments import Operand, axis_index, deliver
from ..tensor._shapes import invalid
from ..tensor.math import activate
from ..utils import unique_name
from ._parts import channels_of, make_weight


def _parameter_dtype(dtype: dtypes.DTypeLike) -> dtypes.dtype:
    return dtypes.float64 if dtypes.as_dtype(dtype) is dtypes.float64 else dtypes.float32


def affine_parameters(
    owner: str, dtype: dtypes.DTypeLike, size: int, param_attr: Any, bias_attr: Any
) -> list[Any]:
    """A norm's weight and bias. Those for a half type are float32."""
    dtype = _parameter_dtype(dtype)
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
    weight, bias = affine_parameters(owner, input.dtype, size, param_attr, bias_attr)

    def statistic(given_name: str | None, start: float) -> Tensor:
        averaged = do_model_average_for_mean_and_var
        attr = ParamAttr(given_name, Constant(start), trainable=False, do_model_average=averaged)
        return make_parameter(owner, [size], _parameter_dtype(input.dtype), attr, False, None)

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
    weight, bias = affine_parameters(owner, input.dtype, math.prod(shape), *attrs)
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
    weight, bias = affine_parameters(
        owner, input.dtype, size, param_attr or False, bias_attr or False
    )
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
    weight, bias = affine_parameters(
        owner, input.dtype, size, param_attr or False, bias_attr or False
    )
    return norm.instance_norm(input, weight=weight, bias=bias, eps=epsilon, name=owner)


def data_norm(
    input: Tensor,
    act: str | None = None,
    epsilon: float = 1e-05,
    param_attr: Mapping[str, float] | None = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    slot_dim: int = -1,
    sync_stats: bool = False,
    summary_decay_rate: float = 0.9999999,
    enable_scale_and_shift: bool = False,
) -> Tensor:
    """Standardises each column of [batch, features] by a count and two sums over earlier batches.

    A training run decays those by `summary_decay_rate` and adds its own. `param_attr` may start
    them and the affine map, under "batch_size", "batch_sum", "batch_square", "scale_w" and "bias".
    With `slot_dim`, each run of that many columns that starts with 0 is absent, and gives zeros.
    """
    width = channels_of("data_norm", input, is_channels_last(data_layout))
    if input.ndim != 2 or (slot_dim > 0 and width % slot_dim):
        raise invalid("data_norm", f"the shape {input.shape} is not [batch, whole slots]")
    if moving_mean_name or moving_variance_name:
        raise invalid("data_norm", "it has no moving mean or variance; `name` names its sums")
    starts = param_attr if isinstance(param_attr, Mapping) else {}

    def vector(role: str, key: str, start: float, trainable: bool) -> Tensor:
        attr = ParamAttr(f"{name or 'dn'}.{role}", Constant(starts.get(key, start)))
        attr.trainable = trainable
        attr.do_model_average = trainable or do_model_average_for_mean_and_var
        return make_weight("data_norm", [width], input.dtype, attr)

    scale: Operand = 1
    shift: Operand = 0
    if enable_scale_and_shift:
        scale, shift = vector("scale_w", "scale_w", 1, True), vector("bias", "bias", 0, True)
    count = vector("batch_size", "batch_size", 1e4, False)
    total = vector("batch_sum", "batch_sum", 0, False)
    squares = vector("batch_square_sum", "batch_square", 1e4, False)
    present = ops.full_like(input, 1, input.dtype)
    if slot_dim > 0:
        present = present * ops.not_equal(input[:, ::slot_dim], 0).repeat_interleave(slot_dim, 1)
    centred = input - total / count
    y = (centred * ops.sqrt(count / squares) * scale + shift) * present
    with no_grad():
        rows = present.sum(0)
        share = 1 / rows.clip(1) if slot_dim > 0 else 1  # with slots, a batch counts as one row
        spread = (ops.square(centred) * present).sum(0) * share + rows * epsilon
        added = (rows * share, (input * present).sum(0) * share, spread)
        for state, more in zip((count, total, squares), added):
            ops.store_state(state, state * summary_decay_rate + more)
    return activate(y, act)


def slope_shape(mode: str, shape: Sequence[int], last: bool = False) -> list[int]:
    """The shape that Paddle gives the slopes of `prelu`, for an input of this one."""
    if mode not in ("all", "channel", "element"):
        raise ValueError(f"prelu: the mode must be 'all', 'channel' or 'element', not {mode!r}")
    if mode != "channel":
        return [1] if mode == "all" else [1, *shape[1:]]
    if len(shape) < 2:
        raise invalid("prelu", f"the shape {shape} has no channels")
    return [1, 1, 1, shape[-1]] if last else [1, shape[1], 1, 1]


def sloped(x: Tensor, slope: Tensor, mode: str, last: bool = False) -> Tensor:
    """x, times the slopes where it is negative."""
    if mode == "element":
        return ops.where(x > 0, x, x * slope)
    return ops.prelu(x, slope.flatten(), -1 if last else 1)


def prelu(
    x: Tensor, mode: str, param_attr: Any = None, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """x, times a new slope where negative: one for "all", each "channel" or each "element"."""
    last = mode == "channel" and is_channels_last(data_format)
    shape = slope_shape(mode, x.shape, last)
    owner = name or unique_name.generate("prelu")
    slope = make_weight(owner, shape, x.dtype, param_attr, Constant(0.25))
    return deliver(sloped(x, slope, mode, last), owner)


def spectral_norm(
    weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: str | None = None
) -> Tensor:
    """The weight over its largest singular value, as `nn.SpectralNorm` estimates that."""
    if power_iters < 0:
        raise invalid("spectral_norm", f"{power_iters} rounds are too few")
    owner = name or unique_name.generate("spectral_norm")
    fixed = ParamAttr(initializer=Normal(), trainable=False)
    u, v = (make_weight(owner, [n], weight.dtype, fixed) for n in matrix_shape(weight.shape, dim))
    return deliver(divide_by_spectral_norm(weight, u, v, dim, power_iters, eps)[0], owner)
