"""The ops that bridge a program's declarations and a run's values."""

import numpy as np
import op_references as ref
from op_calls import dims, offsets
from op_table import X, always, case, create, same

from umiak._C import ops


def count_sequences(rows, cuts):
    return ops.batch_size(ops.lod_reset(rows, cuts, False))


# fmt: off
create("batch_size", lambda *batch: np.array(len(ref.segments(*batch))), X, offsets("k", "n"),
       gives=always("int64"), through=count_sequences)
case("declare_shape", same, X, dims("nm"))
# fmt: on
