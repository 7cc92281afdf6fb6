"""The CTC and transducer losses, against sums over every path.

They have no second derivative, so test_alignment_losses.py checks their gradients.
"""

from functools import partial
from itertools import combinations, groupby, product

import numpy as np
from op_calls import SMALL, Input, data, index
from op_table import case
from op_values import REAL

from umiak._C import ops


def ctc_paths(logs, labels, blank):
    for path in product({blank, *labels}, repeat=len(logs)):
        if [c for c, _ in groupby(path) if c != blank] == labels:
            yield sum(frame[c] for frame, c in zip(logs, path))


def rnnt_paths(logs, labels, blank):
    steps = len(logs) + len(labels)
    for emitting in combinations(range(steps - 1), len(labels)):
        emitted = np.cumsum([0, *(step in emitting for step in range(steps - 1))])
        yield sum(
            logs[step - u, u, labels[u] if step in emitting else blank]
            for step, u in enumerate(emitted)
        )


def by_paths(paths, batch_axis):
    def reference(logs, labels, frames, counts, blank, _):
        sequences = zip(np.moveaxis(logs, batch_axis, 0), labels.tolist(), frames, counts)
        scores = [list(paths(x[:t], y[:u], blank)) for x, y, t, u in sequences]
        return np.array([-np.logaddexp.reduce(each) if each else 0 for each in scores])

    return reference


def lengths(least, most):
    return lambda draw: Input(draw.rng.integers(least, most + 1, draw.shape("n")), "int64")


def detached(op):
    return lambda logs, *rest: op(logs.detach(), *rest)


aligns = partial(case, takes=REAL, differentiable=False, lod=False, large=[{**SMALL, "n": 131}])
LABELS = index("n2", "3", negative=False, dtype="int32")

# fmt: off
aligns("ctc_loss", by_paths(ctc_paths, 1), data("4n4", -3, 0), LABELS, lengths(0, 4), lengths(0, 2),
       3, False, through=detached(ops.ctc_loss))
aligns("rnnt_loss", by_paths(rnnt_paths, 0), data("n434", -3, 0), LABELS, lengths(1, 4),
       lengths(0, 2), 3, 0.5, through=detached(ops.rnnt_loss))
# fmt: on
