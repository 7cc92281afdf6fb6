import operator

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, noise

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]


@pytest.mark.parametrize("name", ARITHMETIC + COMPARISONS)
def test_an_operator_with_a_tensor_or_a_number_on_either_side(evaluate, name):
    apply = getattr(operator, name)
    a, b = np.float32([[0.5], [2], [7]]), np.float32([-3, 2])
    results = evaluate(lambda x, y: [apply(x, y), apply(x, 2), apply(2.0, x)], a, b)
    for result, expected in zip(results, [apply(a, b), apply(a, 2), apply(2.0, a)]):
        check(result, expected, str(expected.dtype), tolerance=1e-6)


@pytest.mark.parametrize("name", ["and_", "or_", "xor", "lshift", "rshift"])
def test_bitwise_operators(evaluate, name):
    apply, a, b = getattr(operator, name), np.int32([-6, 13]), np.int32([2, 3])
    check(evaluate(apply, a, b), apply(a, b), "int32")


@pytest.mark.parametrize("apply", [operator.neg, operator.pos, operator.invert, abs])
def test_unary_operators(evaluate, apply):
    check(evaluate(apply, [-4, 0, 9]), apply(np.array([-4, 0, 9])), "int64")


@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [
        ("float32", "float64", "float64"),
        ("float16", "bfloat16", "float32"),
        ("int64", "float16", "float16"),
        ("int32", "int64", "int64"),
        ("uint8", "int8", "int16"),
        ("bool", "int8", "int8"),
        ("float64", "complex64", "complex128"),
    ],
)
def test_promotion_of_two_tensors(evaluate, left, right, dtype):
    def both_ways(x):
        return [x.astype(left) * x.astype(right), x.astype(right) * x.astype(left)]

    for result in evaluate(both_ways, [1]):
        check(result, [1], dtype)


@pytest.mark.parametrize(
    ("dtype", "number", "promoted"),
    [
        ("bool", 2, "int64"),
        ("int8", 2, "int8"),
        ("int64", 2.0, "float32"),
        ("float16", 2.0, "float16"),
        ("float32", np.float64(2), "float32"),
        ("float64", 2j, "complex128"),
    ],
)
def test_promotion_with_a_number(evaluate, dtype, number, promoted):
    check(evaluate(lambda x: number * x, np.ones(1, dtype)), [number], promoted)


def test_a_0d_float_does_not_widen_a_vector(evaluate):
    check(evaluate(operator.add, np.float32([1]), np.float64(2)), [3], "float32")


def test_integer_division(evaluate):
    true, floor, rest = evaluate(lambda x: [x / 2, x // -2, x % -2], [7, -7])
    check(true, [3.5, -3.5], "float32")
    check(floor, [-4, 3], "int64")
    check(rest, [-1, -1], "int64")
    with pytest.raises(ValueError, match="by zero"):
        evaluate(operator.floordiv, [1], [0])


def test_integers_keep_every_bit(evaluate):
    check(evaluate(lambda x: x + (2**60 + 1), [2]), [2**60 + 3])


def test_a_comparison_does_not_wrap_the_number(evaluate):
    check(evaluate(lambda x: x == 300, np.uint8([44])), [False])


def test_an_array_on_the_left_gives_a_tensor():
    x = leaf([1, 2])
    (np.float32([3, 4]) * x).backward()
    check(x.grad, [3, 4])


def test_augmented_assignment_rebinds():
    before = x = umiak.ones([1])
    x += 1
    assert (before.item(), x.item()) == (1, 2)


def test_bad_operands_are_named():
    with pytest.raises(ValueError, match=r"InvalidArgument.*add.*\[2\].*\[3\]"):
        umiak.ones([2]) + umiak.ones([3])
    with pytest.raises(TypeError, match="str"):
        umiak.ones([2]) + "1"


def test_the_dtypes_of_clip_and_where(evaluate):
    check(evaluate(lambda x: x.clip(1, 4), [0, 5]), [1, 4], "int64")
    check(evaluate(lambda x: x.clip(max=2.5), [0, 5]), [0, 2.5], "float32")
    check(evaluate(lambda c: umiak.where(c, 1.0, 2.0), [True, False]), [1, 2], "float32")


@pytest.mark.parametrize("shapes", [[(3,), (3,)], [(2, 3), (3,)], [(4, 1, 2, 3), (5, 3, 2)]])
def test_matmul(evaluate, shapes):
    a, b = (noise(*shape) for shape in shapes)
    close(evaluate(operator.matmul, a, b), a @ b)


def test_matmul_transposes(evaluate):
    a, b = noise(3, 2), noise(4, 3)
    close(evaluate(lambda x, y: umiak.matmul(x, y, True, True), a, b), a.T @ b.T)


@pytest.mark.parametrize("name", ["sum", "mean", "prod", "max", "min"])
@pytest.mark.parametrize("axis", [None, -1, (0, 2)])
def test_reductions(evaluate, name, axis):
    a = noise(2, 3, 4)
    result = evaluate(lambda x: getattr(x, name)(axis, keepdim=True), a)
    close(result, getattr(a, name)(axis, keepdims=True))


def test_the_dtypes_of_reductions():
    x = umiak.to_tensor([100, 100], "int8")
    check(x.sum(), 200, "int64")
    check(x.sum(dtype="float64"), 200, "float64")
    check(umiak.to_tensor(counting(2, 3)).argmax(1, dtype="int32"), [2, 2], "int32")


@pytest.mark.parametrize(
    ("vector", "single", "promoted"),
    [("int32", "int64", "int32"), ("bool", "int8", "int8"), ("complex64", "float64", "complex128")],
)
def test_a_0d_tensor_yields_only_within_its_kind(evaluate, vector, single, promoted):
    check(evaluate(lambda x, y: x * y, np.ones(1, vector), np.array(2, single)), [2], promoted)


def test_a_0d_integer_is_compared_unwrapped(evaluate):
    check(evaluate(lambda x, y: x < y, np.ones(1, "int32"), np.array(2**32)), [True], "bool")


def test_mixed_second_derivative_of_a_power_of_zero():
    base, exponent = (umiak.to_tensor(value, stop_gradient=False) for value in (4.0, 0.0))
    (first,) = umiak.grad(base**exponent, base, create_graph=True)
    assert umiak.grad(first, exponent)[0].item() == 0.25
