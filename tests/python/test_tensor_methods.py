"""Tensor's own methods, the in-place forms, and sharing elements with NumPy."""

import gc
import weakref

import numpy as np
import pytest

import umiak


def learned(values):
    return umiak.to_tensor(values, "float64", stop_gradient=False)


def test_only_paddles_methods_are_methods():
    assert hasattr(umiak.Tensor, "lerp")
    assert not any(hasattr(umiak.Tensor, name) for name in ("zeros", "seed", "pi", "randperm"))


def test_an_in_place_form_writes_through_a_view():
    x = umiak.to_tensor([[3.0, 6.0], [1.0, 1.0]])
    row = x[0]
    assert umiak.hypot_(x=row, y=umiak.to_tensor([4.0, 8.0])) is row
    assert x.tolist() == [[5, 10], [1, 1]]
    assert (x > 2).where_(x, -x) is x
    assert x.tolist() == [[5, 10], [-1, -1]]


def test_the_gradient_sees_the_elements_from_before_the_write():
    x, y = umiak.to_tensor([3.0], "float64"), learned([4.0])
    x.hypot_(y).hypot_(x).backward()
    assert y.grad.item() == pytest.approx(0.8 * 2**0.5)


def test_a_result_of_another_kind_takes_the_tensors_place():
    x = umiak.to_tensor([1.0, 2.0])
    assert x.cast_("float64").dtype is umiak.float64
    assert x.less_than_(2).tolist() == [True, False]
    assert x.dtype is umiak.bool
    assert umiak.arange(3).clip_(0.5, 1.5).dtype is umiak.int64


@pytest.mark.parametrize("write", [lambda x: x.sinh_(), lambda x: x.cast_("float32")])
def test_a_leaf_is_written_only_without_gradients(write):
    x = learned([1.0])
    with pytest.raises(ValueError, match="leaf"):
        write(x)
    with umiak.no_grad():
        assert not write(x).stop_gradient


def test_conversions():
    x = umiak.ones([2, 3])
    results = x.to("float64"), x.to("cpu", "int8", True), x.to(x.long()), x.half(), x.bool()
    assert [r.element_size() for r in results] == [8, 1, 8, 2, 1]
    assert x.to(x, copy=True).data_ptr() != x.data_ptr()
    assert x.int().new_zeros(1, 2).tolist() == [[0, 0]]
    assert (x.mT.shape, x.mT.stride(-1), x[1].offset) == ([3, 2], 3, 12)
    for move in (x.cuda, lambda: x.to("gpu:0")):
        with pytest.raises(ValueError, match="is not available"):
            move()


def test_data_can_be_swapped_and_the_gradient_stays():
    x = learned([1.0])
    (x * 2).backward()
    old, x.data = x.data, x.data + 1
    (x * x).backward()
    assert (old.item(), x.item(), x.grad.item()) == (1, 2, 6)
    assert (x.grad_fn, (x * x).grad_fn.name()) == (None, "MultiplyGradNode")


def test_resize_keeps_the_leading_elements():
    assert umiak.arange(3).resize_([2, 2]).tolist() == [[0, 1], [2, 0]]
    assert umiak.arange(3).resize_([2]).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "complex128"])
def test_numpy_shares_elements_both_ways(dtype):
    array = np.arange(12).reshape(3, 4).astype(dtype)
    tensor = umiak.from_numpy(array[::-1, 1::2])
    np.testing.assert_array_equal(np.from_dlpack(tensor), array[::-1, 1::2], strict=True)
    tensor.zero_()
    assert not array[:, 1::2].any()
    assert np.shares_memory(np.from_dlpack(tensor), array)


def test_shared_elements_live_as_long_as_their_last_user():
    array = np.ones(3)
    alive, capsule = weakref.ref(array), umiak.to_dlpack(umiak.from_numpy(array))
    del array
    tensor = umiak.from_dlpack(capsule)
    with pytest.raises(TypeError, match="only once"):
        umiak.from_dlpack(capsule)
    assert alive() is not None
    del tensor
    gc.collect(0)
    assert alive() is None


def test_what_cannot_be_shared_is_copied_or_refused():
    frozen = np.broadcast_to(np.float32(1), [2])
    assert umiak.from_numpy(frozen).add_(1).tolist() == [2, 2]
    assert umiak.from_numpy(np.ones([0, 2])).shape == [0, 2]
    with pytest.raises((ValueError, BufferError), match=r"read-?only"):
        umiak.from_dlpack(frozen)
    with pytest.raises(BufferError, match="detach"):
        np.from_dlpack(learned([1.0]))
