"""Row-sparse gradients, which only embedding makes and only the optimizer steps keep sparse."""

import numpy as np
import op_references as ref
import pytest
from op_runtime import instruction_set  # noqa: F401
from op_values import assert_close, assert_identical, read, tensor

import umiak
from umiak import runtime
from umiak._C import ops

pytestmark = pytest.mark.usefixtures("instruction_set")

rng = np.random.default_rng(0)
TABLE = rng.uniform(0.5, 1, [1001, 67]).astype(np.float32)
ADAM = 0.5, 0, 0.9, 0.99, 0.01


def sparse_gradient(count):
    """Ids repeat, and their rows are small integers, so that any order sums them exactly."""
    ids, rows = rng.integers(0, 1001, count), rng.integers(-4, 5, [count, 67])
    table = umiak.to_tensor(TABLE, stop_gradient=False)
    ops.embedding(tensor(ids, "int32"), table, 5, True).backward(tensor(rows, "float32"))
    assert table.grad.is_selected_rows()
    dense = ref.scatter(np.zeros(TABLE.shape), rows[ids != 5], ids[ids != 5], 0, True)
    return table.grad, dense, np.isin(np.arange(1001), ids[ids != 5])[:, None]


def step(op, grad, state, *attributes):
    """The tensors that the step wrote, which are the same at 1 and 2 threads."""
    results = []
    for threads in (1, 2):
        runtime.set_num_threads(threads)
        written = [tensor(values, "float32") for values in (TABLE, *state)]
        op(written[0], grad, *written[1:], *attributes)
        results.append(written)
    assert_identical(*results)
    return written


@pytest.mark.parametrize("count", [0, 3, 2003])
def test_other_ops_see_every_row(count):
    grad, dense, _ = sparse_gradient(count)
    np.testing.assert_array_equal(read(ops.transpose(grad, [1, 0])), dense.T)
    np.testing.assert_array_equal(read(ops.add(grad, grad)), 2 * dense)


@pytest.mark.parametrize("count", [0, 3, 2003])
@pytest.mark.parametrize("decay", [0, 0.25])
def test_sgd(count, decay):
    grad, dense, _ = sparse_gradient(count)
    assert_close(*step(ops.sgd, grad, [], 0.5, decay), ref.sgd(TABLE, dense, 0.5, decay))


@pytest.mark.parametrize("count", [0, 3, 2003])
@pytest.mark.parametrize("lazy", [False, True])
def test_adam(count, lazy):
    grad, dense, named = sparse_gradient(count)
    state = TABLE, TABLE, np.array([0.5]), np.array([0.75])
    expected = ref.adam(TABLE, dense, *state, *ADAM, lazy)
    expected[:3] = [np.where(named | (not lazy), values, TABLE) for values in expected[:3]]
    for result, values in zip(step(ops.adam, grad, state, *ADAM, lazy), expected):
        assert_close(result, values)
