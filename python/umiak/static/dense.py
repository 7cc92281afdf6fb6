"""Linear maps and tables, as functions that make their own parameters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework.dtypes import DTypeLike
from ..framework.parameter import make_parameter
from ..nn import functional
from ..tensor._arguments import axis_index, deliver, need_tensor
from ..tensor.math import activate
from ..utils import unique_name
from ._logits import softmax_of
from ._parts import make_weight


def fan_in(x: Tensor, num_flatten_dims: int) -> int:
    """The number of elements in each row that `fc` reads."""
    first = axis_index("fc", num_flatten_dims, need_tensor("fc", x).ndim)
    if min(x.shape[first:], default=-1) < 0:
        raise ValueError(f"fc: the dims of {x.shape} from {first} on must be known")
    return math.prod(x.shape[first:])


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
    attrs = list(weight_attr) if isinstance(weight_attr, (list, tuple)) else [weight_attr]
    attrs = attrs * len(inputs) if len(attrs) == 1 else attrs
    if len(attrs) != len(inputs) or not inputs:
        raise ValueError(f"fc: {len(inputs)} inputs cannot have {len(attrs)} weight_attrs")
    terms = []
    for tensor, attr in zip(inputs, attrs):
        shape = [fan_in(tensor, num_flatten_dims), size]
        weight = make_weight(owner, shape, tensor.dtype, attr)
        terms.append((ops.flatten(tensor, (num_flatten_dims, -1)), weight))
    bias = make_parameter(owner, [size], inputs[0].dtype, bias_attr, True, None)
    total = functional.linear(*terms[0], bias)
    for rows, weight in terms[1:]:
        total = total + functional.linear(rows, weight)
    # Scripts fetch the result by Paddle's name, which counts each product and sum before it.
    for _ in range(len(terms) + (len(terms) > 1) - (bias is None)):
        unique_name.generate(f"{owner}.tmp")
    total = deliver(total, owner)
    if activation is None:
        return total
    result = deliver(activate(total, activation), owner)
    return softmax_of(total, result) if activation == "softmax" else result


def check_table(size: Sequence[int], is_distributed: bool) -> None:
    """Refuses a table that is no matrix, or that lies on other machines."""
    if len(size) != 2:
        raise ValueError(f"(InvalidArgument) embedding: the size is [rows, width], not {size}")
    if is_distributed:
        raise NotImplementedError("embedding: umiak lacks parameter servers (is_distributed)")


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
    check_table(size, is_distributed)
    table = make_weight(unique_name.generate("embedding"), size, dtype, param_attr)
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
    weight = make_weight(owner, shape, x.dtype, param_attr)
    bias = make_parameter(owner, [1, size], x.dtype, bias_attr, True, None)
    return activate(functional.bilinear(x, y, weight, bias), act)
