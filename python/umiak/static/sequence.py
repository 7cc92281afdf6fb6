"""Functions of ragged batches. They work in eager mode too.

"Sequences" are those of a batch's innermost level. Results keep the outer levels. Sequences and
whole batches may be empty.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework.parameter import make_parameter
from ..nn.functional.common import padding_row
from ..tensor._arguments import Integer, Operand, deliver, need_tensors
from ..tensor.math import activate
from ..utils import unique_name
from ._parts import channels_of, make_weight

# In the order of the C library's um_pool.
POOLS = {
    name: i for i, name in enumerate(["sum", "average", "sqrt", "max", "min", "first", "last"])
}


def _pool_number(function: str, pool_type: str) -> int:
    pool = POOLS.get(str(pool_type).lower())
    if pool is None:
        raise ValueError(
            f"(InvalidArgument) {function}: {pool_type!r} is not one of {', '.join(POOLS)}"
        )
    return pool


def sequence_pool(
    input: Tensor, pool_type: str, is_test: bool = False, pad_value: float = 0.0
) -> Tensor:
    """One row for each sequence of a ragged batch's innermost level. The outer levels stay.

    `pool_type` is "sum", "average", "sqrt" (the sum over the root of the length), "max", "min",
    "first" or "last". An empty sequence gives `pad_value`. `is_test` is a hint.
    """
    need_tensors("sequence_pool", input)
    return ops.sequence_pool(input, _pool_number("sequence_pool", pool_type), pad_value)


def sequence_first_step(input: Tensor) -> Tensor:
    """The first row of each sequence."""
    return sequence_pool(input, "first")


def sequence_last_step(input: Tensor) -> Tensor:
    """The last row of each sequence."""
    return sequence_pool(input, "last")


def embedding_pool(
    ids: Tensor,
    weight: Tensor,
    pool_type: str = "sum",
    padding_idx: int | None = None,
    sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """`sequence_pool(embedding(ids, weight), pool_type)`: one row for each sequence of ids.

    "sum", "average" and "sqrt" never store the rows that they look up. The row `padding_idx` reads
    as zeros and gets no gradient, but counts towards a length. With `sparse`, the gradient holds
    only the rows read.
    """
    need_tensors("embedding_pool", ids, weight)
    padding = -1 if padding_idx is None else padding_row(padding_idx, len(weight))
    pool = _pool_number("embedding_pool", pool_type)
    return deliver(ops.embedding_pool(ids, weight, padding, sparse, pool), name)


def sequence_softmax(input: Tensor, use_cudnn: bool = False, name: str | None = None) -> Tensor:
    """The softmax over each sequence's rows, column by column. `use_cudnn` is a hint."""
    need_tensors("sequence_softmax", input)
    return deliver(ops.sequence_softmax(input), name)


def sequence_conv(
    input: Tensor,
    num_filters: int,
    filter_size: int = 3,
    filter_stride: int = 1,
    padding: bool | None = True,
    padding_start: int | None = None,
    bias_attr: Any = None,
    param_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A new linear layer on each window of `filter_size` rows, with zeros outside the sequence.

    Row t's window starts at row `t + padding_start`, and by default is centred on t. As in Paddle,
    every row has a window whatever `padding` says, and `filter_stride` must be 1.
    """
    need_tensors("sequence_conv", input)
    if filter_stride != 1:
        raise ValueError(
            f"(InvalidArgument) sequence_conv: filter_stride must be 1, not {filter_stride}"
        )
    owner = name or unique_name.generate("sequence_conv")
    shape = [filter_size * channels_of("sequence_conv", input, False), num_filters]
    weight = make_weight(owner, shape, input.dtype, param_attr)
    bias = make_parameter(owner, [num_filters], input.dtype, bias_attr, True, None)
    start = -(filter_size // 2) if padding_start is None else padding_start
    parameters = [weight] if bias is None else [weight, bias]
    return activate(ops.sequence_conv(input, *parameters, start, filter_size), act)


def row_conv(
    input: Tensor, future_context_size: int, param_attr: Any = None, act: str | None = None
) -> Tensor:
    """Each row plus the next `future_context_size`, weighted elementwise by a new parameter.

    The input is a ragged [rows, width], or a padded [sequences, steps, width].
    """
    need_tensors("row_conv", input)
    shape = [future_context_size + 1, channels_of("row_conv", input, True)]
    weight = make_weight(unique_name.generate("row_conv"), shape, input.dtype, param_attr)
    return activate(ops.row_conv(input, weight), act)


def sequence_enumerate(
    input: Tensor, win_size: int, pad_value: int = 0, name: str | None = None
) -> Tensor:
    """For each id, a row of the `win_size` ids from it on, with `pad_value` past the end."""
    need_tensors("sequence_enumerate", input)
    return deliver(ops.sequence_enumerate(input, win_size, pad_value), name)


def sequence_concat(input: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Joins sequence i of each batch into sequence i of the result."""
    if not isinstance(input, (list, tuple)):
        raise TypeError(f"sequence_concat: a list is needed, not {type(input).__name__}")
    need_tensors("sequence_concat", *input)
    return deliver(ops.sequence_concat(*input), name)


def sequence_reverse(x: Tensor, name: str | None = None) -> Tensor:
    """Each sequence backwards."""
    need_tensors("sequence_reverse", x)
    return deliver(ops.sequence_reverse(x), name)


def sequence_slice(
    input: Tensor, offset: Tensor, length: Tensor, name: str | None = None
) -> Tensor:
    """`length[i]` rows of sequence i, from its row `offset[i]` on."""
    need_tensors("sequence_slice", input, offset, length)
    return deliver(ops.sequence_slice(input, offset, length), name)


def sequence_expand(x: Tensor, y: Tensor, ref_level: int = -1, name: str | None = None) -> Tensor:
    """Repeats sequence i of x as often as sequence i at level `ref_level` of y is long.

    Each copy is a sequence of its own. Of a dense x it repeats rows, and the result is dense.
    """
    need_tensors("sequence_expand", x, y)
    return deliver(ops.sequence_expand(x, y, ref_level), name)


def sequence_expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Row i of x, once for each row in sequence i of y. The result has the LoD of y."""
    need_tensors("sequence_expand_as", x, y)
    return deliver(ops.sequence_expand_as(x, y), name)


def sequence_reshape(input: Tensor, new_dim: int) -> Tensor:
    """Cuts each sequence's elements into rows of `new_dim`."""
    need_tensors("sequence_reshape", input)
    return ops.sequence_reshape(input, new_dim)


def sequence_pad(
    x: Tensor, pad_value: Operand, maxlen: Integer | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The batch as [sequences, maxlen, ...], and each sequence's length.

    `maxlen` is by default the longest. `pad_value` is one element or one row, and is a constant.
    """
    need_tensors("sequence_pad", x)
    padded, lengths = ops.sequence_pad(x, pad_value, -1 if maxlen is None else maxlen)
    return deliver(padded, name), lengths


def sequence_unpad(x: Tensor, length: Tensor, name: str | None = None) -> Tensor:
    """The first `length[i]` steps of each `x[i]`, as a ragged batch. A matrix gives one column."""
    need_tensors("sequence_unpad", x, length)
    return deliver(ops.sequence_unpad(ops.unsqueeze(x, 2) if x.ndim == 2 else x, length), name)


def sequence_scatter(
    input: Tensor, index: Tensor, updates: Tensor, name: str | None = None
) -> Tensor:
    """The input, with sequence i of `updates` added to its row i at sequence i of `index`."""
    need_tensors("sequence_scatter", input, index, updates)
    return deliver(ops.sequence_scatter(input, index, updates), name)
