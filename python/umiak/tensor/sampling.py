"""Choosing the next token from a language model's probabilities."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import deliver, need_tensors
from ._shapes import check_choice, converted, invalid, size_along

__all__ = ["top_p_sampling"]


def _column(role: str, values: Tensor, x: Tensor) -> Tensor:
    if min(values.size, x.shape[0]) >= 0 and values.size != x.shape[0]:
        raise invalid("top_p_sampling", f"{role} {values.shape} is not one for each of {x.shape}")
    return ops.unsqueeze(ops.flatten(values, (0, -1)), 1)


def _fractions(x: Tensor, seeds: Tensor | None, seed: int) -> Tensor:
    """One draw from [0, 1) for each row. To the op, the seed 0 means the global generator."""
    if seeds is None or x.shape[0] == 0:
        return ops.uniform([size_along(x, 0), 1], dtypes.float64, 0, 1, max(seed + 1, 0))
    if x.shape[0] < 0:
        raise invalid("top_p_sampling", f"topp_seed needs a known number of rows, not {x.shape}")
    seeds = _column("topp_seed", seeds, x) + 1
    draws = (ops.uniform([1, 1], dtypes.float64, 0, 1, seeds[row]) for row in range(x.shape[0]))
    return ops.concat(*draws, 0)


def top_p_sampling(
    x: Tensor,
    ps: Tensor,
    threshold: Tensor | None = None,
    topp_seed: Tensor | None = None,
    seed: int = -1,
    k: int = 0,
    mode: str = "truncated",
    return_top: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draws from each row of probabilities; gives the one drawn and its index, each as [rows, 1].

    Only the fewest largest that sum to the row's `ps` can be drawn, unless the mode is
    "non-truncated", and none below its `threshold`; but the largest always can. `topp_seed` has a
    seed for each row, and `seed` is one for all. `return_top` adds the k largest and their indices.
    """
    function = "top_p_sampling"
    need_tensors(function, x, ps, *(given for given in (threshold, topp_seed) if given is not None))
    check_choice(function, "mode", mode, ("truncated", "non-truncated"))
    if x.ndim != 2 or x.shape[1] == 0:
        raise invalid(function, f"rows of probabilities are needed, not the shape {x.shape}")
    ordered, order = ops.sort(x.detach(), 1, True)
    weights = converted(ordered, dtypes.float64)
    if mode == "truncated":
        weights = ops.where(ops.cumsum(weights, 1) - weights < _column("ps", ps, x), weights, 0)
    if threshold is not None:
        weights = ops.where(ordered >= _column("threshold", threshold, x), weights, 0)
    totals = ops.cumsum(weights, 1)
    rank = ops.sum(totals < totals[:, -1:] * _fractions(x, topp_seed, seed), 1, True)
    drawn = (
        deliver(ops.take_along_axis(ordered, rank, 1), name),
        ops.take_along_axis(order, rank, 1),
    )
    return (*drawn, ordered[:, :k], order[:, :k]) if return_top else drawn
