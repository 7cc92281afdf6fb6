"""Zeros, infinities, NaN, ties and the ends of the integers, which random inputs never hit."""

from dataclasses import replace

import numpy as np
import op_references as ref
import pytest
from op_calls import Input, tensors
from op_cases import CASES, ELEMENTWISE
from op_gradients import check_first_order, check_second_order, pull_back, tracked
from op_runtime import instruction_set  # noqa: F401
from op_values import INTEGERS, REAL, TOLERANCE, decode, dtype_of, encode, read, tensor

import umiak
from umiak._C import ops

REALS = [0, -0.0, 1, -1, 0.5, -2.5, 3, np.inf, -np.inf, np.nan]
DIVISIONS = ("remainder", "floor_divide", "trunc_divide")
ON_TENSORS = [case for case in ELEMENTWISE if all(map(callable, case.arguments))]


def run_on_every_combination(case, dtype, values):
    drawn = case.draw(dtype)
    grid = np.meshgrid(*[values] * len(drawn))
    if case.op in DIVISIONS and dtype in INTEGERS:
        grid[1][grid[1] == 0] = 1
    drawn = [replace(a, values=decode(encode(x, a.dtype))) for a, x in zip(drawn, grid)]
    return case.run(tensors(drawn))[0], case.expect(drawn)[0]


@pytest.mark.parametrize("case", ON_TENSORS, ids=lambda case: case.op)
@pytest.mark.usefixtures("instruction_set")
def test_elementwise_on_special_reals(case):
    for dtype in filter(case.accepts, REAL):
        result, expected = run_on_every_combination(case, dtype, REALS)
        np.testing.assert_allclose(read(result), expected, TOLERANCE[dtype] * case.slack)
        if dtype_of(result) == dtype and case.op not in ("relu", "maximum", "minimum", "clip"):
            zeros = expected == 0
            np.testing.assert_array_equal(
                np.signbit(read(result)[zeros]), np.signbit(expected[zeros])
            )


@pytest.mark.parametrize(
    "case",
    [case for case in ON_TENSORS if case.gives("int8") != "float32"],
    ids=lambda case: case.op,
)
def test_elementwise_on_extreme_integers(case):
    for dtype in filter(case.accepts, INTEGERS):
        limits = np.iinfo(dtype)
        values = [0, 1, -1, 2, -3, limits.bits - 1, limits.bits, 64, limits.min, limits.max]
        result, expected = run_on_every_combination(case, dtype, values)
        np.testing.assert_array_equal(result.numpy(), encode(expected, dtype_of(result)))


FOLDS = [c for c in CASES if c.op in ("sum", "max", "min", "argmax", "argmin", "segment_extreme")]


@pytest.mark.parametrize("case", FOLDS, ids=lambda case: case.op)
@pytest.mark.usefixtures("instruction_set")
def test_a_nan_wins_wherever_it_is(case):
    for dtype in ("float32", "float64"):
        x, *rest = case.draw(dtype, {"b": 2, "n": 19, "m": 37, "k": 3, "l": 75})
        for place in range(0, x.values.size, 23):
            values = np.rint(x.values)
            values.flat[place] = np.nan
            drawn = [Input(values, dtype), *rest]
            np.testing.assert_array_equal(read(case.run(tensors(drawn))[0]), case.expect(drawn)[0])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.usefixtures("instruction_set")
def test_large_and_masked_logits(dtype):
    rows = np.tile([[0, -np.inf, 1, -2, -np.inf]], 7)
    x, expected = tensor(rows + 10000, dtype), ref.log_softmax(rows, -1)
    np.testing.assert_allclose(read(ops.softmax(x, -1)), np.exp(expected), 1e-6)
    np.testing.assert_allclose(read(ops.log_softmax(x, -1)), expected, 1e-6)
    np.testing.assert_allclose(read(ops.cross_entropy(x, [3], -100)), -expected[:, 3], 1e-6)
    totals = ops.logsumexp(tensor([[1e4, 1e4], [-np.inf, -np.inf], [np.inf, 0]], dtype), [1], False)
    np.testing.assert_allclose(read(totals), [1e4 + np.log(2), -np.inf, np.inf], 1e-6)


def test_integer_ranges_are_exact_at_the_ends_of_int64():
    low, high = -(2**63), 2**63 - 1
    for bounds in [(high - 3, high, 2), (high, low, 1), (low, high, -1), (low, high, 2**62)]:
        assert ops.arange(*bounds, umiak.int64).tolist() == list(range(*bounds))


def test_products_have_both_derivatives_at_zeros():
    rows = [[2, 3, 5, 7], [2, 0, 5, 7], [0, 3, 0, 7], [0, 0, 0, 7]]
    for check in (check_first_order, check_second_order):
        check(lambda x: [ops.prod(*x, [1], False)], [tensor(rows, "float64")])


def pool_by_max(op):
    if op == "segment_pool":
        return lambda x: ops.segment_pool(x, [0, 0, 0], ref.MAX)
    return lambda x: ops.sequence_pool(ops.lod_reset(x, [3], True), ref.MAX, 0)


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (ops.relu, [0], [0]),
        (ops.abs, [0], [0]),
        (lambda x: ops.abs(ops.sign(x * 1j)), [0], [0]),
        (lambda x: ops.maximum(x, 1), [0, 1, 2], [0, 0.5, 1]),
        (lambda x: ops.minimum(1, x), [0, 1, 2], [1, 0.5, 0]),
        (lambda x: ops.pow(x, 0), [0], [0]),
        (lambda x: ops.pow(0, x), [2], [0]),
        (lambda x: ops.max(x, [], False), [2, 1, 2], [0.5, 0, 0.5]),
        (pool_by_max("segment_pool"), [2, 1, 2], [1, 0, 1]),
        (pool_by_max("sequence_pool"), [2, 1, 2], [1, 0, 0]),
    ],
)
def test_gradients_at_kinks_and_ties(function, at, expected):
    x = tracked([tensor(at, "float64")])
    assert pull_back([function(*x)], x, [None])[0].tolist() == expected


def test_a_number_as_base_costs_the_gradient_no_precision():
    x = tracked([tensor([1], "float64")])
    assert pull_back([ops.pow(3, *x)], x, [None])[0].item() == pytest.approx(3 * np.log(3), 1e-15)
