"""Linear maps and tables. They keep a ragged batch's LoD."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...nn.functional._losses import check_shape
from ...static import dense
from ...static.dense import bilinear_tensor_product
from ...tensor._arguments import need_tensor
from ...tensor._shapes import invalid
from ...tensor.manipulation import concat

__all__ = ["bilinear_tensor_product", "continuous_value_model", "embedding", "fc"]


def fc(
    input: Tensor | Sequence[Tensor],
    size: int,
    num_flatten_dims: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A linear layer over the dims from `num_flatten_dims` on. Several inputs are summed."""
    return dense.fc(input, size, num_flatten_dims, param_attr, bias_attr, act, name)


def embedding(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: Any = None,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """The rows of a new table that the ids name, in place of the ids' last dim, which is 1."""
    if need_tensor("embedding", input).shape[-1:] not in ([1], [-1]):
        raise invalid(
            "embedding", f"the ids' shape {input.shape} must end in 1; fluid.embedding takes any"
        )
    ids = ops.squeeze(input, -1)
    return dense.embedding(ids, size, is_sparse, is_distributed, padding_idx, param_attr, dtype)


def continuous_value_model(input: Tensor, cvm: Tensor, use_cvm: bool = True) -> Tensor:
    """Makes the first two columns, shows and clicks, log(shows + 1) and the log click rate.

    Without `use_cvm` it drops them. They get no gradient: `cvm`, the batch's own two counts, is
    what Paddle sends to a parameter server in place of one.
    """
    check_shape("continuous_value_model", "the input", input, [-1, -1])
    check_shape("continuous_value_model", "cvm", cvm, [-1, 2])
    if not use_cvm:
        return input[:, 2:]
    shows, clicks = (ops.log1p(input.detach()[:, i : i + 1]) for i in range(2))
    return concat([shows, clicks - shows, input[:, 2:]], 1)
