"""Pooling rows by sorted segment ids. Row i of the result is zero if no id is i."""

from __future__ import annotations

from typing import Callable

from ._C import Tensor, ops
from .static.sequence import POOLS
from .tensor._arguments import deliver, documented


def _segment(kind: str, pool: str, doc: str) -> Callable[..., Tensor]:
    def function(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
        return deliver(ops.segment_pool(data, segment_ids, POOLS[pool]), name)

    return documented(function, f"segment_{kind}", doc)


segment_sum = _segment("sum", "sum", "The sum of each segment's rows.")
segment_mean = _segment("mean", "average", "The mean of each segment's rows.")
segment_max = _segment("max", "max", "The largest elements of each segment's rows.")
segment_min = _segment("min", "min", "The smallest elements of each segment's rows.")
