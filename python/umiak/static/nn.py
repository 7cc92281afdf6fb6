"""Layers as functions. Those that have parameters make new ones at each call."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework.dtypes import DTypeLike
from ..framework.parameter import make_parameter
from ..nn import functional
from ..nn.layer.spectral import SpectralNorm
from ..tensor._arguments import axis_index, deliver
from ..tensor.math import activate, add_n
from ..utils import unique_name
from .callbacks import py_func
from .control_flow import case, cond, switch_case
from .convolution import conv2d, conv2d_transpose, conv3d, conv3d_transpose
from .loop import while_loop
from .norms import batch_norm, group_norm, instance_norm, layer_norm, prelu

__all__ = [
    "batch_norm",
    "bilinear_tensor_product",
    "case",
    "cond",
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "embedding",
    "fc",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "prelu",
    "py_func",
    "sequence_first_step",
    "sequence_last_step",
    "sequence_pool",
    "spectral_norm",
    "switch_case",
    "while_loop",
]

# In the order of the C library's um_pool.
POOLS = {
    name: i for i, name in enumerate(["sum", "average", "sqrt", "max", "min", "first", "last"])
}


def sequence_pool(
    input: Tensor, pool_type: str, is_test: bool = False, pad_value: float = 0.0
) -> Tensor:
    """One row for each sequence of a ragged batch's innermost level. The outer levels stay.

    `pool_type` is "sum", "average", "sqrt" (the sum over the root of the length), "max", "min",
    "first" or "last". An empty sequence gives `pad_value`. It works in eager mode too.
    """
    pool = POOLS.get(str(pool_type).lower())
    if pool is None:
        raise ValueError(
            f"(InvalidArgument) sequence_pool: {pool_type!r} is not one of {', '.join(POOLS)}"
        )
    return ops.sequence_pool(input, pool, pad_value)


def sequence_first_step(input: Tensor) -> Tensor:
    """The first row of each sequence."""
    return sequence_pool(input, "first")


def sequence_last_step(input: Tensor) -> Tensor:
    """The last row of each sequence."""
    return sequence_pool(input, "last")


def fc(
    x: Tensor | Sequence[Tensor],
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    activation: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A linear layer over the dims from `num_flatten_dims` on. Several inputs are summed."""
    owner, inputs = name or unique_name.generate("fc"), as_list(x)
    attrs = weight_attr if isinstance(weight_attr, (list, tuple)) else [weight_attr] * len(inputs)
    if len(attrs) != len(inputs):
        raise ValueError(f"fc: {len(inputs)} inputs cannot have {len(attrs)} weight_attrs")
    products = []
    for tensor, attr in zip(inputs, attrs):
        first = axis_index("fc", num_flatten_dims, tensor.ndim)
        if min(tensor.shape[first:], default=-1) < 0:
            raise ValueError(f"fc: the dims of {tensor.shape} from {first} on must be known")
        shape = [math.prod(tensor.shape[first:]), size]
        weight = make_parameter(owner, shape, tensor.dtype, attr, False, None)
        products.append(functional.linear(ops.flatten(tensor, (first, -1)), weight))
    total = products[0] if len(products) == 1 else add_n(products)
    bias = make_parameter(owner, [size], total.dtype, bias_attr, True, None)
    return activate(total if bias is None else total + bias, activation)


def embedding(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: Any = None,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """The rows of a new table of shape `size` that the ids name."""
    if is_distributed:
        raise NotImplementedError("embedding: umiak lacks parameter servers (is_distributed)")
    table = make_parameter(unique_name.generate("embedding"), size, dtype, param_attr, False, None)
    return functional.embedding(input, table, padding_idx, sparse=is_sparse)


def bilinear_tensor_product(
    x: Tensor,
    y: Tensor,
    size: int,
    act: str | None = None,
    name: str | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
) -> Tensor:
    """`x[n] @ weight[k] @ y[n] + bias[k]`, for each k below `size`."""
    owner = name or unique_name.generate("bilinear_tensor_product")
    shape = [size, x.shape[-1], y.shape[-1]]
    weight = make_parameter(owner, shape, x.dtype, param_attr, False, None)
    bias = make_parameter(owner, [1, size], x.dtype, bias_attr, True, None)
    return activate(functional.bilinear(x, y, weight, bias), act)


def spectral_norm(
    weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: str | None = None
) -> Tensor:
    """The weight over its largest singular value, as `nn.SpectralNorm` estimates that."""
    return deliver(SpectralNorm(weight.shape, dim, power_iters, eps, weight.dtype)(weight), name)
