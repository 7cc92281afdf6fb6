"""Products of many matrices."""

from __future__ import annotations

from collections.abc import Sequence

from .._C import Tensor, ops
from ..tensor._arguments import deliver, need_integer, need_list, need_tensor
from ..tensor.linalg import matmul, misfit
from ._matrices import identity, square_side

_LIKELY_DIM = 128  # stands for a dim that a program does not know yet


def matrix_power(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """The product of n copies of each square matrix, or of -n copies of its inverse."""
    side, n = square_side("matrix_power", x), need_integer("matrix_power", "n", n)
    if n == 0:  # with x's batch, and a gradient of zero
        return deliver(ops.where(True, identity(side, side, x), x), name)
    result = base = x if n > 0 else ops.inverse(x)
    for bit in f"{abs(n):b}"[1:]:
        result = matmul(result, result)
        if bit == "1":
            result = matmul(result, base)
    return deliver(ops.clone(x) if n == 1 else result, name)


def matrix_exp(x: Tensor, name: str | None = None) -> Tensor:
    """The sum of x^k / k! for each square matrix."""
    return deliver(ops.matrix_exp(x) if need_tensor("matrix_exp", x).ndim else ops.exp(x), name)


def cheapest_splits(dims: Sequence[int]) -> dict[tuple[int, int], int]:
    """Where to cut each run of matrices [first, end) in two. Matrix i is dims[i] by dims[i + 1]."""
    costs = {(first, first + 1): 0 for first in range(len(dims) - 1)}
    splits = {}
    for length in range(2, len(dims)):
        for first in range(len(dims) - length):
            end = first + length
            costs[first, end], splits[first, end] = min(
                (costs[first, cut] + costs[cut, end] + dims[first] * dims[cut] * dims[end], cut)
                for cut in range(first + 1, end)
            )
    return splits


def multi_dot(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """The product of matrices, in the cheapest order. The first and the last may be vectors."""
    ranks = [need_tensor("multi_dot", matrix).ndim for matrix in need_list("multi_dot", "x", x)]
    if len(ranks) < 2 or not {ranks[0], ranks[-1]} <= {1, 2} or set(ranks[1:-1]) - {2}:
        raise misfit("multi_dot", "two or more matrices, with vectors only at the ends", *x)
    dims = [
        x[0].shape[0] if ranks[0] == 2 else 1,
        *(matrix.shape[0] for matrix in x[1:]),
        x[-1].shape[1] if ranks[-1] == 2 else 1,
    ]
    splits = cheapest_splits([_LIKELY_DIM if dim < 0 else dim for dim in dims])

    def product(first: int, end: int) -> Tensor:
        cut = splits.get((first, end))
        return x[first] if cut is None else matmul(product(first, cut), product(cut, end))

    return deliver(product(0, len(x)), name)
