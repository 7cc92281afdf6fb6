"""The accuracy of the vector loops, such as the bounds that src/cpu/loops/transcend.h states."""

import numpy as np
import op_references as ref
import pytest
from op_runtime import instruction_set  # noqa: F401

import umiak
from umiak._C import ops

pytestmark = pytest.mark.usefixtures("instruction_set")

FUNCTIONS = {
    "exp": (np.exp, 1.5),
    "log": (np.log, 1),
    "expm1": (np.expm1, 3),
    "log1p": (np.log1p, 1.5),
    "erf": (ref.erf, 1.5),
    "sigmoid": (ref.sigmoid, 2.5),
    "tanh": (np.tanh, 6.5),
}


def worst_error(op, x):
    """In units of the last place of the exact result. NaN and overflow must match exactly."""
    result = getattr(ops, op)(umiak.to_tensor(x)).numpy()
    with np.errstate(all="ignore"):
        exact = FUNCTIONS[op][0](x.astype(np.float64))
        rounded = exact.astype(np.float32)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(result[~finite], rounded[~finite])
    exact = exact[finite]
    unit = np.ldexp(1.0, np.frexp(np.maximum(abs(exact), 2.0**-126))[1] - 24)
    return (abs(result[finite] - exact) / unit).max(initial=0)


def bit_patterns(start, stop, step):
    return np.arange(start, stop, step).astype(np.uint32).view(np.float32)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_error_over_all_floats(op):
    assert worst_error(op, bit_patterns(0, 2**32, 2039)) <= FUNCTIONS[op][1]


@pytest.mark.parametrize("op", FUNCTIONS)
def test_error_where_the_code_changes_course(op):
    seams = np.float32(
        [0.5, 0.5**0.5, 1, 2**0.5, 4, 9.02, 87, 87.34, 88.7228, 103.97, 105, 2**-126]
    )
    for seam in np.concatenate([seams, -seams]).view(np.uint32).tolist():
        assert worst_error(op, bit_patterns(seam - 4096, seam + 4096, 1)) <= FUNCTIONS[op][1]


@pytest.mark.slow
@pytest.mark.parametrize("op", FUNCTIONS)
def test_error_on_a_fine_grid(op):
    for start in range(0, 2**32, 2**24):
        assert worst_error(op, bit_patterns(start, start + 2**24, 31)) <= FUNCTIONS[op][1]


@pytest.mark.parametrize("op", FUNCTIONS)
def test_zeros_and_extremes_are_exact(op):
    x = np.float32(
        [0, -0.0, np.inf, -np.inf] + ([1] if op.startswith("log") else [3.4e38, -3.4e38])
    )
    with np.errstate(all="ignore"):
        expected = FUNCTIONS[op][0](x.astype(np.float64)).astype(np.float32)
    result = getattr(ops, op)(umiak.to_tensor(x)).numpy()
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(
        np.signbit(result[result == 0]), np.signbit(expected[result == 0])
    )


@pytest.mark.parametrize("op", ["silu", "gelu", "gelu_tanh"])
def test_activations_and_their_derivatives_follow_float64(op):
    grid = np.concatenate([np.linspace(-15, 15, 200001), [-1e9, -100, 100, 1e9]]).astype(np.float32)
    results = []
    for dtype in ("float32", "float64"):
        x = umiak.to_tensor(grid, dtype, stop_gradient=False)
        y = getattr(ops, op)(x)
        results.append([y.numpy(), umiak.grad(y, x)[0].numpy()])
    narrow, wide = np.array(results)
    assert (abs(narrow - wide) / np.maximum(abs(wide), 1)).max() <= 1e-6


@pytest.mark.parametrize("ones", range(7, 16))
def test_a_short_sum_keeps_what_a_running_sum_would_lose(ones):
    total = umiak.to_tensor(np.float32([2**24] + [1] * ones)).sum().item()
    assert abs(total - 2**24 - ones) <= ones / 2
