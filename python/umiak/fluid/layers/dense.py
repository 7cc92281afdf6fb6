"""Linear maps, tables and dropout. They keep a ragged batch's LoD."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.dtypes import DTypeLike
from ...nn import functional
from ...static import dense
from ...static.dense import bilinear_tensor_product
from ...tensor._arguments import deliver, dims_of, need_tensor
from ...tensor._shapes import check_choice, invalid

__all__ = ["bilinear_tensor_product", "dropout", "embedding", "fc"]

_DROPOUT_MODES = {
    "downgrade_in_infer": "downscale_in_infer",
    "upscale_in_train": "upscale_in_train",
}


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


def dropout(
    x: Tensor,
    dropout_prob: float,
    is_test: bool | None = False,
    seed: int | None = None,
    name: str | None = None,
    dropout_implementation: str = "downgrade_in_infer",
) -> Tensor:
    """Zeroes elements at random while training. With a `seed`, they are the same at each run.

    By default inference multiplies by 1 - dropout_prob; under "upscale_in_train", training divides.
    """
    check_choice("dropout", "dropout_implementation", dropout_implementation, _DROPOUT_MODES)
    mode, training = _DROPOUT_MODES[dropout_implementation], not is_test
    if seed is None or not training:
        return functional.dropout(x, dropout_prob, training=training, mode=mode, name=name)
    inferred = functional.dropout(x, dropout_prob, training=False, mode=mode)
    # `uniform` takes the seed 0 for none.
    is_kept = ops.uniform(dims_of(x), dtypes.float32, 0, 1, 2 * seed + 1) >= dropout_prob
    gain = 1 / (1 - dropout_prob) if mode == "upscale_in_train" and dropout_prob < 1 else 1
    return deliver(ops.where(is_testing(), inferred, x * is_kept * gain), name)


def is_testing() -> Tensor:
    """0, but 1 in a program's clone for testing."""
    return ops.dropout(ops.full(1, [], dtypes.float32), 1, None, True, True)
