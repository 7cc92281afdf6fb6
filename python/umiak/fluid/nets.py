"""Common runs of layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..nn import functional
from ..nn.functional._losses import check_shape
from ..nn.functional._windows import Padding, Size
from ..tensor._arguments import dims_of
from ..tensor._shapes import invalid
from . import layers

__all__ = [
    "glu",
    "img_conv_group",
    "scaled_dot_product_attention",
    "sequence_conv_pool",
    "simple_img_conv_pool",
]


def simple_img_conv_pool(
    input: Tensor,
    num_filters: int,
    filter_size: Size,
    pool_size: Size,
    pool_stride: Size,
    pool_padding: Padding = 0,
    pool_type: str = "max",
    global_pooling: bool = False,
    conv_stride: Size = 1,
    conv_padding: Padding = 0,
    conv_dilation: Size = 1,
    conv_groups: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    use_cudnn: bool = True,
) -> Tensor:
    """`conv2d`, then `pool2d`."""
    sliding = (conv_stride, conv_padding, conv_dilation, conv_groups)
    x = layers.conv2d(
        input, num_filters, filter_size, *sliding, param_attr, bias_attr, use_cudnn, act
    )
    return layers.pool2d(x, pool_size, pool_type, pool_stride, pool_padding, global_pooling)


def img_conv_group(
    input: Tensor,
    conv_num_filter: Sequence[int],
    pool_size: Size,
    conv_padding: Any = 1,
    conv_filter_size: Any = 3,
    conv_act: str | None = None,
    param_attr: Any = None,
    conv_with_batchnorm: bool | Sequence[bool] = False,
    conv_batchnorm_drop_rate: float | Sequence[float] = 0.0,
    pool_stride: Size = 1,
    pool_type: str = "max",
    use_cudnn: bool = True,
) -> Tensor:
    """A block of VGG: several `conv2d`, each maybe with batch norm and dropout, then `pool2d`.

    An option of the convolutions that is a list has an item for each.
    """

    def for_each(option: Any) -> Any:
        if not isinstance(option, (list, tuple)):
            return [option] * len(conv_num_filter)
        if len(option) != len(conv_num_filter):
            raise AssertionError(f"img_conv_group: {option} does not fit {conv_num_filter} filters")
        return option

    x = input
    shapes = (conv_num_filter, conv_filter_size, conv_padding)
    options = map(for_each, (*shapes, param_attr, conv_with_batchnorm, conv_batchnorm_drop_rate))
    for filters, size, padding, attr, has_norm, rate in zip(*options):
        act = None if has_norm else conv_act
        x = layers.conv2d(x, filters, size, 1, padding, param_attr=attr, act=act)
        if has_norm:
            x = layers.dropout(layers.batch_norm(x, conv_act), rate)
    return layers.pool2d(x, pool_size, pool_type, pool_stride)


def sequence_conv_pool(
    input: Tensor,
    num_filters: int,
    filter_size: int,
    param_attr: Any = None,
    act: str | None = "sigmoid",
    pool_type: str = "max",
    bias_attr: Any = None,
) -> Tensor:
    """`sequence_conv`, then `sequence_pool`: one row for each sequence."""
    x = layers.sequence_conv(
        input, num_filters, filter_size, param_attr=param_attr, bias_attr=bias_attr, act=act
    )
    return layers.sequence_pool(x, pool_type)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half along `dim`, times the sigmoid of the second."""
    return functional.glu(input, dim)


def scaled_dot_product_attention(
    queries: Tensor, keys: Tensor, values: Tensor, num_heads: int = 1, dropout_rate: float = 0.0
) -> Tensor:
    """Attention over [batch, length, width]. With several heads, each input passes an `fc`."""
    function = "scaled_dot_product_attention"
    if not queries.dtype == keys.dtype == values.dtype:
        raise TypeError(f"{function}: the queries, keys and values must have one dtype")
    check_shape(function, "the queries", queries, [-1, -1, -1])
    check_shape(function, "the keys", keys, [-1, -1, queries.shape[2]])
    check_shape(function, "the values", values, [-1, keys.shape[1], -1])
    widths = (keys.shape[2], values.shape[2])
    if num_heads < 1 or any(width < 0 or width % num_heads for width in widths):
        raise invalid(function, f"{num_heads} heads cannot share the widths {widths}")

    def heads(x: Tensor) -> Tensor:
        batch, length, width = dims_of(x)
        x = layers.fc(x, width, 2) if num_heads > 1 else x
        return x.reshape([batch, length, num_heads, width // num_heads]).transpose([0, 2, 1, 3])

    q, k, v = map(heads, (queries, keys, values))
    weights = ops.softmax(ops.matmul(q * k.shape[3] ** -0.5, k, False, True), -1)
    mixed = ops.matmul(layers.dropout(weights, dropout_rate), v, False, False)
    return mixed.transpose([0, 2, 1, 3]).flatten(2)
