"""A bad argument raises an error that names the op and the values."""

import re

import pytest

import umiak
from umiak import bfloat16, float32, int8, int64
from umiak._C import ops

HUGE, MOST = 2**40, 2**63 - 1


def x(*shape, dtype=float32):
    """Takes no memory, whatever its shape."""
    return ops.expand(ops.full(1, [], dtype), shape)


def ids(*shape):
    return x(*shape, dtype=int64)


def adam(moment, power):
    return umiak.ones([2]), x(2), moment, moment, power, power, 0.1, 0, 0.9, 0.9, 0.1, False


# fmt: off
SHAPES = [
    ("add", (x(2, 3), x(4)), "[2, 3] and [4]"),
    ("where", (x(2), x(2), x(3)), "[2] and [3]"),
    ("full", (x(2), [3], float32), "[2]"),
    ("full", (0, [2, -3], float32), "[2, -3]"),
    ("full_like", (x(3), x(2), float32), "[2]"),
    ("empty", ([1] * 10, float32), "not 10"),
    ("eye", ([2, -1], float32), "[2, -1]"),
    ("eye", ([2, 2, 2], float32), "[2, 2, 2]"),
    ("arange", (0, 5, 0, int64), "from 0 to 5 by 0"),
    ("arange", (0, float("nan"), 1, float32), "nan"),
    ("linspace", (0, 1, -4, float32), "-4"),
    ("randint", ([2], int64, 5, 5), "(5)"),
    ("randint", ([2], int8, 0, 200), "200 does not fit int8"),
    ("reshape", (x(2, 3), [4, -1]), "[2, 3] cannot become [4, -1]"),
    ("reshape", (x(2, 3), [-1, -1]), "[-1, -1]"),
    ("reshape", (x(2, 3), [2, 3, 0]), "[2, 3, 0]"),
    ("expand", (x(2, 3), [2, 4]), "[2, 3] does not broadcast to [2, 4]"),
    ("expand", (x(3), [-1, 3]), "[-1, 3]"),
    ("unsqueeze", (x(*[1] * 9), [0]), "not 10"),
    ("slice", (x(3), [0, 0, 3, 0]), "step cannot be 0"),
    ("slice", (x(3), [0, 1]), "[0, 1]"),
    ("copy", (umiak.ones([2]), x(3)), "[3] does not broadcast to [2]"),
    ("copy", (x(2), x(2)), "axis 0"),
    ("view_scatter", (x(2), x(2), ops.expand, [2]), "expand"),
    ("concat", (x(2, 3), x(2, 4), 0), "[2, 3] and [2, 4]"),
    ("concat", (x(2, 3), x(2), 1), "[2, 3] and [2]"),
    ("stack", (x(2), x(3), 0), "[2] and [3]"),
    ("split", (x(5), [2, 2], 0), "5 cannot be split into 2 parts of sizes [2, 2]"),
    ("split", (x(5), [-1, -1], 0), "[-1, -1]"),
    ("split", (x(5), [MOST, MOST, 7], 0), str(MOST)),
    ("split", (x(5), [], 0), "[]"),
    ("diag", (x(2, 2, 2), 0, 0), "[2, 2, 2]"),
    ("trace", (x(2), 0, 0, 1), "[2]"),
    ("fill_diagonal_tensor", (x(3, 3), x(2), 0, 0, 1), "[2] does not broadcast to [3]"),
    ("gather", (x(3, 3), ids(2), ids(3), 0), "[2] and [3]"),
    ("scatter", (x(3, 2), x(3), ids(2), 0, True), "[3] does not broadcast to [2, 2]"),
    ("embedding", (ids(2), x(3), -1, False), "[3]"),
    ("max", (x(2, 0), [1], False), "[2, 0]"),
    ("matmul", (x(2, 3), x(2, 3), False, False), "[2, 3] and [2, 3]"),
    ("matmul", (x(2, 1, 1), x(3, 1, 1), True, False), "[2, 1, 1] (transposed) and [3, 1, 1]"),
    ("linear", (x(2, 3), x(3, 4), x(5)), "[5]"),
    ("cross_entropy", (x(2, 3), ids(3), -100), "[3] do not fit logits of shape [2, 3]"),
    ("sgd", (umiak.ones([2]), x(3), 0.1, 0), "[3]"),
    ("adam", adam(umiak.ones([3]), umiak.ones([1])), "[3]"),
    ("adam", adam(umiak.ones([2], bfloat16), umiak.ones([1])), "bfloat16"),
    ("floor_divide", (ids(2), [1, 0]), "zero"),
    ("remainder", (ids(2), 0), "zero"),
    ("trunc_divide", (ids(2), False), "zero"),
]

AXES = [
    ("sum", (x(2, 3), [2], False), "axis 2"),
    ("argmax", (x(2, 3), [-3], False), "axis -3"),
    ("logsumexp", (x(2, 3), [1, -1], False), "[1, -1]"),
    ("all", (x(2, 3), [2**32], False), f"axis {2**32}"),
    ("softmax", (x(2, 3), 2), "axis 2"),
    ("concat", (x(2), x(2), 2**32), f"axis {2**32}"),
    ("stack", (x(2), x(2), 2**32), f"axis {2**32}"),
    ("split", (x(2), [2], 1), "axis 1"),
    ("gather", (x(2), ids(1), 1), "axis 1"),
    ("squeeze", (x(1), [1]), "axis 1"),
    ("unsqueeze", (x(2), [2]), "axis 2"),
    ("flatten", (x(2, 3), [1, 0]), "(1) is after the last (0)"),
    ("transpose", (x(2, 3), [0]), "[0]"),
    ("transpose", (x(2, 3), [1, 1]), "[1, 1]"),
    ("diagonal", (x(2, 3), [0, 1, -1]), "both are 1"),
    ("diag_embed", (x(2), 0, 1, 1), "both are 1"),
    ("diag_embed", (x(2), 0, 0, 2), "axis 2"),
]

SEGMENTS = [
    ("lod_reset", (x(3), [1, 3], False), "[1, 3]"),
    ("lod_reset", (x(3), [0, 2, 1, 3], False), "from 2 to 1"),
    ("lod_reset", (x(3), [0, 4], False), "4 items, but there are 3"),
    ("lod_reset", (x(3), [0, 3], [0, 1, 3], False), "3 items, but there are 2"),
    ("lod_reset", (x(3), [4, -1], True), "-1"),
    ("lod_reset", (x(3), [MOST, MOST, 5], True), str(MOST)),
    ("segment_reduce", (x(3), [0, 9], 0, 0), "9 items, but there are 3"),
    ("segment_reduce", (x(3), [0], 0, 0), "[3]"),
    ("segment_reduce", (x(3), ids(0), 0, 0), "empty"),
    ("segment_extreme", (x(3), [0, -5, 3], 3, 0, True), "-5"),
    ("segment_broadcast", (x(2), [0, 3], 0, 3), "[2]"),
    ("segment_broadcast", (x(1), [0, 4], 0, 3), "4 items, but there are 3"),
    ("segment_route", (x(1, 2), x(3, 4), x(1, 2), [0, 3], True), "[3, 4]"),
    ("segment_pool", (x(3), [0, 2, 1], 0), "id 2 is 1"),
    ("segment_pool", (x(2), [-1, 0], 0), "-1"),
    ("segment_pool", (x(3), [0, 1], 0), "[2] do not fit data of shape [3]"),
    ("segment_pool", (x(1), [0], 9), "9"),
    ("sequence_pool", (x(3), 0, 0), "[3]"),
    ("embedding", ([3], x(3, 2), -1, False), "id 3"),
    ("embedding", ([-1], x(3, 2), -1, False), "id -1"),
    ("embedding", ([0], x(3, 2), 3, False), "row 3"),
]

OVERFLOWS = [
    ("empty", ([HUGE, HUGE], float32), f"[{HUGE}, {HUGE}]"),
    ("empty", ([0, HUGE, HUGE], float32), f"[0, {HUGE}, {HUGE}]"),
    ("empty", ([2**64], float32), str(2**64)),
    ("uniform", ([MOST], float32, 0, 1, 0), str(MOST)),
    ("linspace", (0, 1, MOST, float32), str(MOST)),
    ("arange", (0, MOST, 1, int64), "9.22337e+18"),
    ("arange", (0, 2**61, 1, int64), str(2**61)),
    ("add", (x(HUGE, 1), x(HUGE)), f"[{HUGE}, {HUGE}]"),
    ("matmul", (x(HUGE, 1), x(1, HUGE), False, False), f"[{HUGE}, {HUGE}]"),
    ("expand", (x(HUGE), [HUGE, -1]), f"[{HUGE}, {HUGE}]"),
    ("reshape", (x(0), [HUGE, HUGE, 0]), str(HUGE)),
    ("reshape", (x(HUGE), [0, HUGE]), str(HUGE)),
    ("concat", (x(2**57), x(2**57), 0), str(2**58)),
    ("gather", (x(2, HUGE), ids(HUGE), 0), f"[{HUGE}, {HUGE}]"),
    ("embedding", (ids(HUGE), x(2, HUGE), -1, False), f"[{HUGE}, {HUGE}]"),
    ("diag", (x(2), 0, MOST), "overflows"),
    ("diag_embed", (x(2), -MOST - 1, 0, 1), "overflows"),
    ("segment_pool", (x(1), [MOST], 0), "overflows"),
    ("segment_broadcast", (x(1, HUGE), [0, HUGE], 0, HUGE), f"[{HUGE}, {HUGE}]"),
]

DTYPES = [
    ("cast", (x(2), "int8"), "str"),
    ("gather", (x(3), x(1), 0), "float32"),
    ("scatter", (x(3), 1, [True], 0, False), "bool"),
    ("embedding", (x(1), x(3, 2), -1, False), "float32"),
    ("cross_entropy", (x(2, 3), x(2), -100), "float32"),
    ("segment_pool", (x(1), x(1), 0), "float32"),
    ("segment_reduce", (x(1), [0.0, 1.0], 0, 0), "float32"),
    ("lod_reset", (x(1), [1.0], True), "float32"),
    ("bitwise_and", (ids(1), 0.5), "float32"),
    ("less_than", (x(1), 1j), "complex64"),
    ("logsumexp", (x(0, dtype=umiak.complex64), [], False), "complex64"),
    ("arange", (0, 3j, 1, float32), "complex128"),
    ("sgd", (umiak.ones([2]), x(2, dtype=umiak.complex64), 0.1, 0), "complex64"),
    ("sum", (x(2), [0.5], False), "float"),
    ("softmax", (x(2), x()), "float32"),
    ("exp", (None,), "NoneType"),
]

INDICES = [
    ("select", (x(3), [0, 3]), "index 3 is out of range for axis 0 of size 3"),
    ("select", (x(3), [0, -4]), "index -4"),
    ("gather", (x(2, 3), [0, 3], 1), "index 3 is out of range for axis 1 of size 3"),
    ("gather", (x(2, 3), [0], [-MOST - 1], 0), f"index {-MOST - 1}"),
    ("scatter", (x(3), 1, [-4], 0, True), "index -4"),
    ("scatter", (x(0), 1, [0], 0, False), "index 0 is out of range for axis 0 of size 0"),
    ("gather", (x(3, 0), [7], 0), "index 7"),
    ("cross_entropy", (x(1, 3), [3], -100), "label 3 is not one of 3"),
    ("cross_entropy", (x(1, 3), [-1], -100), "label -1"),
]
# fmt: on

REFUSALS = [
    *((ValueError, *row) for row in SHAPES + AXES + SEGMENTS + OVERFLOWS),
    *((TypeError, *row) for row in DTYPES),
    *((IndexError, *row) for row in INDICES),
    (MemoryError, "clone", (x(2**56),), str(2**58)),
]


@pytest.mark.parametrize(
    ("error", "op", "arguments", "values"), REFUSALS, ids=[row[1] for row in REFUSALS]
)
def test_refusal(error, op, arguments, values):
    with pytest.raises(error, match=rf"^\(\w+\) {op}: .*{re.escape(values)}"):
        getattr(ops, op)(*arguments)
