import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, run


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (True, "bool"),
        (3, "int64"),
        ([1, 2.5], "float32"),
        ([[1j]], "complex64"),
        ([], "float32"),
        (np.float64(0.1), "float64"),
        (counting(3, 4, dtype="int16").T[::-1], "int16"),
        (counting(3, dtype=">i4"), "int32"),
    ],
)
def test_to_tensor_infers_the_dtype(data, dtype):
    check(umiak.to_tensor(data), data, dtype)


def test_to_tensor_and_numpy_both_copy():
    array = counting(2)
    x = umiak.to_tensor(array)
    array[0] = x.numpy()[1] = 9
    check(x, [0, 1])


def test_to_tensor_drops_history_and_takes_lists_of_tensors():
    assert umiak.to_tensor(leaf([1]) * 2).stop_gradient
    check(umiak.to_tensor([[umiak.to_tensor(1), 2], [3, 4]]), [[1, 2], [3, 4]], "int64")


def test_the_tensor_class_makes_floats_of_a_list_but_not_of_an_array():
    check(umiak.Tensor([1, 2]), [1, 2], "float32")
    check(umiak.Tensor(np.array([1, 2], "int8")), [1, 2], "int8")


def test_bfloat16_crosses_numpy_as_its_bits():
    bits = umiak.to_tensor([1, -2], "bfloat16").numpy()
    check(bits, [0x3F80, 0xC000], "uint16")
    check(umiak.to_tensor(bits), [1, -2], "bfloat16")


@pytest.mark.parametrize(
    ("make", "expected", "dtype"),
    [
        (lambda: umiak.zeros([]), 0, "float32"),
        (lambda: umiak.zeros(2, 3), np.zeros([2, 3]), "float32"),
        (lambda: umiak.ones(1, 2, dtype="int8"), [[1, 1]], "int8"),
        (lambda: umiak.ones(2, umiak.int32), [1, 1], "int32"),
        (lambda: umiak.ones([umiak.to_tensor(2), 1]), [[1], [1]], "float32"),
        (lambda: umiak.ones(umiak.to_tensor([1, 2])), [[1, 1]], "float32"),
        (lambda: umiak.empty([0, 2], "bool"), np.zeros([0, 2]), "bool"),
        (lambda: umiak.full([1], 7), [7], "float32"),
        (lambda: umiak.full([1], True), [True], "bool"),
        (lambda: umiak.full([1], 2**62 + 1, "int64"), [2**62 + 1], "int64"),
        (lambda: umiak.full([2], umiak.to_tensor([1.5])), [1.5, 1.5], "float32"),
        (lambda: umiak.full_like(umiak.arange(2), 4), [4, 4], "int64"),
        (lambda: umiak.arange(7, 0, -3), [7, 4, 1], "int64"),
        (lambda: umiak.arange(0, 1, 0.25), [0, 0.25, 0.5, 0.75], "float32"),
        (lambda: umiak.arange(3, 1), [], "int64"),
        (lambda: umiak.eye(2, 3, "int32"), np.eye(2, 3), "int32"),
        (lambda: umiak.linspace(6, 0, 4), [6, 4, 2, 0], "float32"),
        (lambda: umiak.linspace(3, 8, 1), [3], "float32"),
        (lambda: umiak.linspace(3, 8, 0), [], "float32"),
        (lambda: umiak.linspace(0, 10, 4, "int32"), [0, 3, 6, 10], "int32"),
        (lambda: umiak.linspace(0, 1, 3, "float16"), [0, 0.5, 1], "float16"),
        (lambda: umiak.linspace(0, 1, 3, umiak.bfloat16), [0, 0.5, 1], "bfloat16"),
        (lambda: umiak.linspace(1, end=2, steps=3, device="cpu"), [1, 1.5, 2], "float32"),
    ],
)
def test_values(evaluate, make, expected, dtype):
    check(evaluate(make), expected, dtype)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: umiak.to_tensor([[1], [2, 3]]), ValueError, "from_sequences"),
        (lambda: umiak.to_tensor(None), TypeError, "None"),
        (lambda: umiak.to_tensor("text"), TypeError, "cannot hold"),
        (lambda: umiak.zeros([2, -3]), ValueError, "-3"),
        (lambda: umiak.zeros([2**40, 2**40]), ValueError, str(2**40)),
        (lambda: umiak.zeros([1], "float31"), TypeError, "float31"),
        (lambda: umiak.zeros([1], dtype=3), TypeError, "not a dtype"),
        (lambda: umiak.zeros([1], device="gpu"), ValueError, "gpu"),
        (lambda: umiak.zeros([1], pin_memory=True), RuntimeError, "pin_memory"),
        (lambda: umiak.arange(0, 3, 0), ValueError, "arange"),
        (lambda: umiak.linspace(0, 1, -2), ValueError, "-2"),
        (lambda: umiak.linspace([0], 1, 2), TypeError, "an end"),
        (lambda: umiak.linspace(0, 1, 2.5), TypeError, "integer"),
        (lambda: umiak.linspace(0, 1, 2, end=3), TypeError, "one of stop and end"),
        (lambda: umiak.randint(3, 3), ValueError, "randint"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_linspace_takes_tensors(evaluate):
    ends = np.float32([-1]), np.float32([2])
    check(evaluate(umiak.linspace, *ends, np.int32([4])), [-1, 0, 1, 2])


def test_linspace_ends_exactly():
    check(umiak.linspace(0.3, 7.1, 23)[::22], np.float32([0.3, 7.1]))


def test_out_keeps_its_storage():
    out = umiak.zeros([3])
    view = out[1:]
    assert umiak.linspace(0, 4, 3, out=out, requires_grad=True) is out
    assert not out.stop_gradient
    check(view, [2, 4])


def test_a_name_reaches_the_variable(static_mode):
    assert umiak.linspace(0, 1, 2, name="ramp").name == "ramp.tmp_0"
    check(run("ramp.tmp_0")[0], [0, 1])


def test_a_program_refuses_linspace_dtypes_that_may_overflow(static_mode):
    with pytest.raises(TypeError, match="int8"):
        umiak.linspace(0, 1, 2, "int8")
    with pytest.raises(ValueError, match="overflow"):
        umiak.linspace(umiak.static.data("start", [1], "float64"), 1, 2, "float32")


def test_the_default_dtype():
    umiak.set_default_dtype("float64")
    check(umiak.to_tensor(0.1), 0.1, "float64")
    assert umiak.ones([1]).dtype is umiak.nn.Linear(1, 1).weight.dtype is umiak.float64
    with pytest.raises(TypeError, match="int32"):
        umiak.set_default_dtype("int32")


def test_a_seed_repeats_the_draws():
    umiak.seed(5)
    first, second = umiak.rand([8]), umiak.rand([8])
    umiak.seed(5)
    check(umiak.rand([8]), first.numpy())
    assert (first != second).all()


def test_distributions():
    for x in (umiak.rand(200, 200), umiak.uniform([40000])):
        assert 0 <= x.min() < 0.01 < 0.99 < x.max() < 1
    normal = umiak.randn(200, 200).numpy()
    check(np.array([normal.mean(), normal.std()]), [0, 1], tolerance=0.02)
    assert set(umiak.randint(-1, 2, [100]).tolist()) == {-1, 0, 1}


def test_a_program_draws_anew_at_each_run(static_mode):
    x = umiak.rand([4])
    assert (run(x)[0] != run(x)[0]).all()


def test_assign_passes_gradients_on():
    x = leaf([1, 2])
    (umiak.assign(x) * 3).backward()
    close(x.grad, [3, 3])
