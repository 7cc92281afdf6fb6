"""Layers that do the work of two in one op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...static._parts import make_weight
from ...static.sequence import embedding_pool
from ...utils import unique_name


def fused_embedding_seq_pool(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    padding_idx: int | None = None,
    combiner: str = "sum",
    param_attr: Any = None,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """For each sequence of ids, their rows of a new table of shape `size`, pooled into one.

    `combiner` is a pool of `sequence_pool`. With several ids a step, their pools lie side by side.
    """
    table = make_weight(unique_name.generate("fused_embedding_seq_pool"), size, dtype, param_attr)
    return ops.flatten(embedding_pool(input, table, combiner, padding_idx, is_sparse), (1, -1))
