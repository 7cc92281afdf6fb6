"""Each ragged op on a batch equals the op on one sequence at a time, and a NumPy formula."""

import numpy as np
import pytest

from one_at_a_time import check_one_at_a_time
from umiak.static import nn

POOLS = {
    "sum": lambda x: x.sum(0),
    "average": lambda x: x.mean(0),
    "sqrt": lambda x: x.sum(0) / np.sqrt(len(x)),
    "max": lambda x: x.max(0),
    "min": lambda x: x.min(0),
    "first": lambda x: x[0],
    "last": lambda x: x[-1],
}


def pooled(pool, x, pad_value=0.0):
    return (POOLS[pool](x) if len(x) else np.full(x.shape[1:], pad_value))[None]


@pytest.mark.parametrize("pool", POOLS)
def test_pool(pool):
    check_one_at_a_time(
        lambda x, weight: nn.sequence_pool(x @ weight, pool, pad_value=9),
        lambda batch: [batch.rows(3), batch.shared(3, 2)],
        lambda x, weight: pooled(pool, x @ weight, 9),
        keeps_outer=True,
    )
