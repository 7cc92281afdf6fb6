import numpy as np
import pytest
from along_axes import compare, launches, normal, slow
from op_values import tensor

from devices import moved
from umiak._C import ops

DTYPES = ["float32", slow("float16"), slow("bfloat16"), slow("float64")]
ROWS = [(70, 10), (9, 131), (3, 4096), (3, 9001), (2, 50257)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
def test_any_length_and_axis(op, dtype, device):
    for shape, axis in [*((shape, 1) for shape in ROWS), ((2, 21, 50), 1), ((900, 70), 0)]:
        compare(
            device,
            lambda x, axis=axis: getattr(ops, op)(x, axis),
            3 * normal(*shape),
            dtype=dtype,
            slack=8,
            differentiates=True,
        )


@pytest.mark.parametrize("dtype", DTYPES)
def test_cross_entropy(dtype, device):
    for rows, width in ROWS:
        labels = np.linspace(width - 1, 0, rows).astype(np.int64)
        labels[1] = -100
        compare(
            device,
            lambda x, labels: ops.cross_entropy(x, labels, -100),
            3 * normal(rows, width),
            labels,
            dtype=dtype,
            differentiates=True,
        )


@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
def test_masks_and_special_values(op, device):
    for width in (9, 30001):
        x = normal(5, width)
        x[0, :-2] = x[1] = -np.inf
        x[2, 3], x[3, -1], x[4] = np.inf, np.nan, x[4] + 1e30
        compare(device, lambda x: getattr(ops, op)(x, -1), x)


def test_a_bad_label_is_reported_at_the_next_read(device):
    x, labels = moved([tensor(normal(2, 5), "float32"), tensor([1, 5], "int64")], device)
    losses = ops.cross_entropy(x, labels, -100)
    with pytest.raises((IndexError, ValueError), match="the label 5 is not one of 5 classes"):
        losses.numpy()


def test_launches(device):
    x = moved(tensor(normal(4, 4096), "float32"), device)
    assert launches(lambda x: ops.softmax(x, 0), x) == 1
    assert launches(lambda x: ops.softmax(x, 1), x) == 1
