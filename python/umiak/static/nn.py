"""Layers as functions. Those that have parameters make new ones at each call."""

from __future__ import annotations

from .._C import Tensor, ops
from .callbacks import py_func
from .control_flow import case, cond, switch_case
from .convolution import conv2d, conv2d_transpose, conv3d, conv3d_transpose
from .dense import bilinear_tensor_product, embedding, fc
from .loop import while_loop
from .norms import batch_norm, group_norm, instance_norm, layer_norm, prelu, spectral_norm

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
