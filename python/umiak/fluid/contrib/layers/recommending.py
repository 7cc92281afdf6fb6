"""Layers of click-through and retrieval models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...._C import Tensor, ops
from ....autograd import as_list, no_grad
from ....framework.dtypes import DTypeLike
from ....framework.parameter import make_parameter
from ....framework.program import in_dynamic_mode
from ....nn.functional._losses import check_shape
from ....nn.initializer import Constant
from ....tensor._arguments import dims_of, need_tensor, need_tensors
from ....tensor._shapes import converted, invalid, with_dims
from ....utils import unique_name
from ..._results import constant
from ...layers.arithmetic import sums
from ...layers.draws import seeded_shares
from ...layers.tensor import create_global_var


def _columns(function: str, input: Any, start: int, length: int) -> list[Tensor]:
    matrices = [need_tensor(function, x) for x in as_list(input)]
    if not matrices:
        raise invalid(function, "it needs at least one matrix")
    for x in matrices:
        check_shape(function, "each input", x, [-1, matrices[0].shape[-1]])
    width = matrices[0].shape[1]
    if width >= 0 and not (-width <= start < width and start % width + length <= width):
        raise invalid(function, f"{width} columns do not have {length} from column {start} on")
    return [x[:, start:] if length < 0 else x[:, start:][:, :length] for x in matrices]


def partial_concat(
    input: Tensor | Sequence[Tensor], start_index: int = 0, length: int = -1
) -> Tensor:
    """`length` columns of each matrix, from `start_index` on, side by side. -1 is all the rest."""
    return ops.concat(*_columns("partial_concat", input, start_index, length), 1)


def partial_sum(input: Sequence[Tensor], start_index: int = 0, length: int = -1) -> Tensor:
    """The sum of the columns that `partial_concat` would join."""
    return sums(_columns("partial_sum", input, start_index, length))


def shuffle_batch(x: Tensor, seed: int | Tensor | None = None) -> Tensor:
    """The vectors along x's last axis, in another order at each run: negatives from the batch."""
    vectors = ops.flatten(x, (0, -2)) if need_tensor("shuffle_batch", x).ndim > 1 else x[None]
    order = seeded_shares(dims_of(vectors)[:1], seed).argsort()
    return with_dims(vectors[order], x)


def tdm_child(
    x: Tensor, node_nums: int, child_nums: int, param_attr: Any = None, dtype: DTypeLike = "int32"
) -> tuple[Tensor, Tensor]:
    """The children of the nodes x in a tree of items, and a 1 for each child that is an item.

    The tree is a new parameter with a row for each node: its item or 0, its layer, its parent, and
    its children. The node 0 stands for none.
    """
    need_tensors("tdm_child", x)
    owner, shape = unique_name.generate("tdm_child"), [node_nums, 3 + child_nums]
    tree = constant(make_parameter(owner, shape, dtype, param_attr, False, Constant(0)))
    children = ops.embedding(x, tree, 0, False)[..., 3:]
    has_any = children[..., :1] != 0
    is_item = has_any & (ops.embedding(children, tree, -1, False)[..., 0] != 0)
    return ops.where(has_any, children, 0), converted(is_item, dtype)


def ctr_metric_bundle(input: Tensor, label: Tensor) -> tuple[Tensor, ...]:
    """Six sums over all runs, in float32, from which RMSE, MAE and the click rates follow.

    They are of the squared errors, the absolute errors, the predictions, their sigmoids, the labels
    and the rows. Set them to zero to start again.
    """
    need_tensors("ctr_metric_bundle", input, label)
    if in_dynamic_mode():
        raise RuntimeError("ctr_metric_bundle needs static mode")
    check_shape("ctr_metric_bundle", "the labels", label, input.shape)
    totals = []
    with no_grad():
        error, rows = input - label, ops.shape(label)[0]
        for terms in (error * error, abs(error), input, ops.sigmoid(input), label, rows):
            total = create_global_var([1], 0, "float32", persistable=True)
            total._write(total + converted(terms.sum(), total.dtype))
            totals.append(total)
    return tuple(totals)
