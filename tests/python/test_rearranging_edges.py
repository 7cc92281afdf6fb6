"""Gradients, special values, aliasing and refusals of the sorts, scatters and views."""

import itertools

import numpy as np
import pytest

import umiak as um
from checks import check, close, counting, leaf, noise

INF, NAN = float("inf"), float("nan")


def gradient(function, values):
    x = leaf(values)
    return um.grad(function(x).sum(), x)[0]


@pytest.mark.parametrize("repeats", [1, 40], ids=["insertion", "radix"])
def test_sorts_are_stable_with_nan_last_and_zeros_equal(repeats):
    values = np.tile(np.float32([0.0, NAN, -0.0, INF, -NAN, -INF, 1e-45, -2]), repeats)
    check(um.argsort(um.to_tensor(values)), np.argsort(values, kind="stable"))
    check(um.topk(um.to_tensor(values), 2).indices, [1, 4])
    ends = np.tile([2**63 - 1, -(2**63), 0, 2**53 + 1, 2**53], repeats)
    check(um.sort(um.to_tensor(ends), descending=True), np.sort(ends)[::-1])


def test_scans_have_gradients_at_zeros_and_infinities():
    check(gradient(um.cumprod, [2, 0, 3, 0]), [1, 8, 0, 0])
    close(gradient(lambda x: um.logcumsumexp(x)[1:], [-INF, 0, 0]), [0, 1.5, 0.5])


def test_order_statistics_pass_gradients_to_their_elements():
    check(gradient(um.median, [4, 1, 3, 2]), [0, 0, 0.5, 0.5])
    check(gradient(lambda x: um.quantile(x, 0.25), [4, 1, 3, 2]), [0, 0.25, 0, 0.75])
    check(gradient(um.nanmean, [1, NAN, 2]), [0.5, 0, 0.5])
    check(um.quantile(um.to_tensor([1, 2, INF]), [0.5, 0.75, 1]), [2, INF, INF])


def test_an_overwritten_update_gets_no_gradient():
    index = um.to_tensor([1, 0, -1])
    check(gradient(lambda updates: um.scatter(um.zeros([2]), index, updates), [1, 2, 3]), [0, 1, 1])


def test_scatter_gradients_at_zeros_and_ties():
    def reduced(how):
        return lambda x: um.put_along_axis(x[:1], um.to_tensor([0, 0]), x[1:], 0, how)

    check(gradient(reduced("mul"), [2, 0, 3]), [0, 6, 0])
    check(gradient(reduced("amax"), [3, 0, 3]), [0.5, 0, 0.5])


def test_assignment_reads_its_value_and_index_before_it_writes():
    x = um.to_tensor([1, 2, 0])
    x[x] = x + 0
    check(x, [0, 1, 2])
    x[[2, 1, 0]] = x
    check(x, [2, 1, 0])
    columns = um.zeros([2, 3]).T
    columns[[0, 2], [1, 0]] = 5
    check(columns, [[0, 5], [0, 0], [5, 0]])


def test_a_refused_assignment_writes_nothing():
    x = um.zeros([2])
    with pytest.raises(IndexError):
        x[[0, 2]] = 1
    check(x, [0, 0])


def test_overlapping_views_share_memory_and_add_gradients():
    x = um.to_tensor(counting(4))
    x.unfold(0, 2, 2)[1] = 9
    x.view("int32")[0] = 0x3F800000
    check(x, [1, 1, 9, 9])
    x.view("int32").copy_(x)
    check(x.view("int32"), [1, 1, 9, 9])
    check(gradient(lambda x: x.unfold(0, 2, 1), [1, 2, 3]), [1, 2, 1])
    with pytest.raises(ValueError, match="cannot be recorded"):
        (leaf([1, 2, 3]) * 2).unfold(0, 2, 1)[0] = 0


def test_as_strided_follows_memory_order():
    x = um.to_tensor(counting(2, 3)).T
    check(um.as_strided(x, x.shape, x.strides), counting(2, 3).T)
    with pytest.raises(ValueError, match="gaps"):
        um.as_strided(x[::2], [2], [1])


def test_reshaping_in_place_keeps_the_history():
    def reshaped(x):
        y = x * 2
        assert y.reshape_([2, 1]) is y
        return y * um.to_tensor([[1.0], [3.0]])

    check(gradient(reshaped, [1, 2]), [2, 6])


@pytest.mark.parametrize("shape", [(2, 3, 4, 5), (1, 3, 1, 5)])
def test_channels_last_tensors_reduce_like_others(shape):
    values = noise(*shape)
    x = um.to_tensor(values.transpose(0, 2, 3, 1)).transpose([0, 3, 1, 2])
    for count in range(1, 5):
        for axes in itertools.combinations(range(4), count):
            close(x.sum(axes), values.sum(axes))
    for axis in (None, 1, 2):
        check(x.argmax(axis), values.argmax(axis))


def test_typed_constructors_take_data_or_dims():
    check(um.LongTensor([1.5, 2]), [1, 2], "int64")
    assert (um.HalfTensor(2, 3).shape, um.BoolTensor().shape) == ([2, 3], [0])


def test_empty_and_0d_inputs():
    empty, one = um.zeros([0, 2]), um.to_tensor(3.0)
    assert [x.shape for x in um.unique(empty, True, True, True)] == [[0]] * 4
    assert um.unique_consecutive(empty, axis=0).shape == [0, 2]
    check(um.median(empty, 0), [NAN, NAN])
    check(um.histogram(empty, 2), [0, 0])
    check(um.isin(one, empty), False)
    for result in (um.median(one), um.quantile(one, 0.5), um.mode(one)[0], um.kthvalue(one, 1)[0]):
        check(result, 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: um.topk(x, 4), "k cannot be 4"),
        (lambda x: um.tile(x, [-1]), "negative"),
        (lambda x: um.tile(x, [2**62]), "overflows"),
        (lambda x: um.repeat_interleave(x, um.to_tensor([1, -1]), 0), "negative"),
        (lambda x: um.repeat_interleave(x, 2, output_size=5), "not 5"),
        (lambda x: um.roll(x, [1, 2], 0), "do not pair"),
        (lambda x: um.rot90(x, 1, [0, -2]), "twice"),
        (lambda x: um.narrow(x, 1, 2, 2), "lacks 2 items"),
        (lambda x: um.unstack(x, 0, 3), "does not have 3 slices"),
        (lambda x: um.quantile(x, 1.5), "from 0 to 1"),
        (lambda x: um.histogram(x / 0), "cannot reach"),
        (lambda x: um.masked_scatter(x, x >= 0, x[0]), "3 values cannot fill 6"),
        (lambda x: um.shard_index(x.long(), 4, 2, 0), "id 5"),
        (lambda x: um.put_along_axis(x, x.long(), x, 0, "most"), "'most'"),
        (lambda x: x.view("float64"), "whole"),
        (lambda x: um.broadcast_shape(x.shape, [2]), "do not broadcast"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(um.to_tensor(counting(2, 3)))
