"""Casts round once: to the nearest half, ties to even, and towards zero to an integer."""

import numpy as np
import pytest
from op_values import ANY, INTEGERS, REAL, decode, read, tensor

import umiak
from umiak._C import ops

INFINITY_BITS = {"float16": 0x7C00, "bfloat16": 0x7F80}
halves = pytest.mark.parametrize("half", INFINITY_BITS)


def from_bits(bits, half):
    return bits.astype(np.uint16).view(np.float16 if half == "float16" else np.uint16)


def cast(values, source, target):
    return ops.cast(tensor(values, source), getattr(umiak, target))


@halves
def test_every_half_widens_exactly(half):
    every = from_bits(np.arange(2**16), half)
    with np.errstate(invalid="ignore"):
        for wide in (umiak.float32, umiak.float64):
            np.testing.assert_array_equal(
                read(ops.cast(umiak.to_tensor(every), wide)), decode(every)
            )


@halves
@pytest.mark.parametrize("source", ["float32", "float64"])
def test_narrowing_at_and_beside_every_tie(half, source):
    bits = np.arange(INFINITY_BITS[half])
    below = decode(from_bits(bits, half))
    ties = (below + np.diff(below, append=2 * below[-1] - below[-2]) / 2).astype(source)
    for values, expected in [
        (below, bits),
        (np.nextafter(ties, 0), bits),
        (ties, bits + bits % 2),
        (np.nextafter(ties, np.inf), bits + 1),
    ]:
        np.testing.assert_array_equal(cast(values, source, half).numpy().view(np.uint16), expected)
        negated = cast(-values, source, half).numpy().view(np.uint16)
        np.testing.assert_array_equal(negated, expected | 0x8000)


@halves
def test_what_a_half_cannot_hold(half):
    result = cast([1e300, -np.inf, 1e-300, np.nan], "float64", half)
    np.testing.assert_array_equal(read(result), [np.inf, -np.inf, 0, np.nan])
    nans = np.uint32([0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF]).view(np.float32)
    assert ops.isnan(ops.cast(umiak.to_tensor(nans), getattr(umiak, half))).numpy().all()


@halves
@pytest.mark.parametrize("op", ["add", "subtract", "multiply", "divide"])
def test_arithmetic_is_correctly_rounded(half, op):
    x, y = (tensor(values, half) for values in np.random.default_rng(0).lognormal(0, 2, [2, 9999]))
    exact = getattr(np, op)(read(x), read(y))
    np.testing.assert_array_equal(read(getattr(ops, op)(x, y)), read(cast(exact, "float64", half)))


@halves
def test_sums_accumulate_in_float32(half):
    ones = tensor(np.ones([4096, 3]), half)
    for total in (
        ops.sum(ones, [0], False),
        ops.matmul(ones, ones, True, False),
        ops.segment_reduce(ones, tensor([0, 4096], "int64"), 0, 0),
        ops.scatter(ones[:1] * 0, ones, tensor(np.zeros(4096), "int64"), 0, True),
    ):
        assert (read(total) == 4096).all()


@pytest.mark.parametrize("source", REAL)
@pytest.mark.parametrize("target", INTEGERS)
def test_reals_become_integers_by_truncation(source, target):
    assert cast([0.75, -0.75, 2.5, 127.5, np.nan], source, target).tolist() == [0, 0, 2, 127, 0]


@pytest.mark.parametrize("source", ANY)
def test_every_pair_of_dtypes(source):
    values = np.array([0, 1, 1] if source == "bool" else [0, 1, 100])
    for target in ANY:
        expected = values != 0 if target == "bool" else values
        np.testing.assert_array_equal(read(cast(values, source, target)), expected)
