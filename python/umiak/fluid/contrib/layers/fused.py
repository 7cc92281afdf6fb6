"""Layers that do the work of two in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...._C import Tensor, ops
from ....framework.dtypes import DTypeLike
from ....static._parts import make_weight
from ....static.sequence import embedding_pool
from ....tensor._shapes import invalid
from ....tensor.math import activate
from ....utils import unique_name
from ...layers.arithmetic import elementwise_add, elementwise_mul

_BINARY = {"elementwise_add": elementwise_add, "elementwise_mul": elementwise_mul}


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


def fused_elemwise_activation(
    x: Tensor,
    y: Tensor,
    functor_list: str | Sequence[str],
    axis: int = -1,
    scale: float = 0.0,
    save_intermediate_out: bool = True,
) -> Tensor:
    """binary(x, unary(y)) or unary(binary(x, y)), as `functor_list` names them, outermost first.

    The binary one is "elementwise_add" or "elementwise_mul", and the unary one is "scale" or an
    activation. `save_intermediate_out` is a hint.
    """
    names = functor_list.split(",") if isinstance(functor_list, str) else list(functor_list)
    if len(names) != 2 or (names[0] in _BINARY) == (names[1] in _BINARY):
        raise invalid("fused_elemwise_activation", f"{names} is not one binary and one unary name")

    def unary(name: str, operand: Tensor) -> Tensor:
        return operand * scale if name == "scale" else activate(operand, name)

    outer, inner = names
    if outer in _BINARY:
        return _BINARY[outer](x, unary(inner, y), axis)
    return unary(outer, _BINARY[inner](x, y, axis))
