"""Reading a LoD as tensors, and joining batches."""

import numpy as np
from op_calls import data, offsets
from op_table import always, case

from umiak._C import ops


def given_cuts(rows, cuts, level):
    if rows.ndim == 0 or cuts[-1] != len(rows):
        raise ValueError("the offsets do not cover the rows")
    return cuts


def read_back(rows, cuts, level):
    return ops.level_offsets(ops.lod_reset(rows, cuts, False), level)


for level in (0, -1):
    case("level_offsets", given_cuts, data("nm"), offsets("k", "n"), level, through=read_back,
         gives=always("int64"), differentiable=False, lod=False, sized_by_data=True)  # fmt: skip
case("concat_batches", lambda *parts: np.concatenate(parts), data("nm"), data("km"), lod=False)
