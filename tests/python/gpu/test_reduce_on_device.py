import numpy as np
import pytest
from along_axes import compare, launches, normal, slow
from op_values import ANY, ORDERED, tensor

from devices import moved
from umiak._C import ops

SHAPES = [
    ((70001,), []),
    ((3, 20011), [1]),
    ((300, 131), [1]),
    ((1000, 3), [1]),
    ((20011, 3), [0]),
    ((3000, 37), [0]),
    ((2, 9000), [0]),
    ((5, 40, 12), [1]),
    ((9, 6, 50), [0, 2]),
    ((40, 3, 5, 2), [0, 2]),
    ((7, 1), [1]),
]
VIEWS = [
    lambda x: ops.transpose(x, [2, 0, 1]),
    lambda x: x[1:, :, 1:],
    lambda x: x[::-1, ::2, ::-3],
    lambda x: ops.expand(x[:, :1], [6, 9, 140]),
]


@pytest.mark.parametrize("op", ["mean", "argmax", slow("sum"), slow("min"), slow("argmin")])
def test_every_way_to_share_the_work(op, device):
    for shape, axes in SHAPES:
        x = np.round(normal(*shape) + 1, 1)  # so that there are ties
        compare(device, lambda x, axes=axes: getattr(ops, op)(x, axes, False), x)


@pytest.mark.parametrize("op", ["sum", "argmax"])
def test_views(op, device):
    for view in VIEWS:
        for axes in ([0], [1], [2], [0, 2], []):
            compare(
                device,
                lambda x, view=view, axes=axes: getattr(ops, op)(view(x), axes, True),
                np.round(normal(6, 10, 140) + 1, 1),
            )


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ANY)
def test_parts_in_every_dtype(dtype, device):
    for shape in ((90001,), (3000, 19)):
        x = np.round(np.abs(normal(*shape)) * 3)
        for op in (ops.sum, ops.argmax) if dtype in ORDERED else (ops.sum,):
            compare(device, lambda x, op=op: op(x, [0], False), x / 4, dtype=dtype)


@pytest.mark.parametrize("op", ["argmax", slow("max")])
def test_the_first_nan_wins_and_infinities_tie(op, device):
    x = np.full((3, 20479), -np.inf)
    x[0, [9000, 17000]] = np.nan
    x[0, 5] = x[1, [8191, 8192]] = np.inf
    compare(device, lambda x: getattr(ops, op)(x, [1], False), x)
    compare(device, lambda x: getattr(ops, op)(x, [0], False), x.T.copy())


def test_a_long_sum_does_not_drift(device):
    x = ops.expand(moved(tensor(0.1, "float32"), device), [1 << 21])
    assert ops.mean(x, [], False).item() == pytest.approx(0.1, rel=3e-7)


def test_launches(device):
    x = moved(tensor(normal(300, 300), "float32"), device)
    assert launches(lambda x: ops.sum(x, [1], False), x) == 1
    assert launches(lambda x: ops.sum(x, [1], False), ops.transpose(x, [1, 0])) == 1
    assert launches(lambda x: ops.mean(x, [], False), x) == 2
