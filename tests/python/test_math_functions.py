"""The math and logic that Python composes, and the special functions over their whole range."""

import numpy as np
import pytest
from scipy import special

import umiak
from umiak import static

X = np.array([-np.inf, -2.5, -1, -0.0, 0, 5e-324, 0.5, 3, 1e308, np.inf, np.nan])
GRID = np.meshgrid(X, X)


def call(name, *arguments):
    tensors = [umiak.to_tensor(a) if isinstance(a, np.ndarray) else a for a in arguments]
    return np.array(getattr(umiak, name)(*tensors))


def slopes(function, *values):
    inputs = [umiak.to_tensor(v, "float64", stop_gradient=False) for v in values]
    return [grad.tolist() for grad in umiak.grad(function(*inputs), inputs)]


@pytest.mark.parametrize(
    "name",
    [
        "deg2rad",
        "rad2deg",
        "nan_to_num",
        "signbit",
        "isposinf",
        "isneginf",
        "isreal",
        "frexp",
        "real",
        "imag",
        "sinc",
        "fmax",
        "fmin",
        "heaviside",
        "logaddexp",
        "nextafter",
    ],
)
def test_special_values_follow_numpy(name):
    reference = getattr(np, name)
    arguments = GRID if getattr(reference, "nin", 1) == 2 else [X]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(call(name, *arguments), reference(*arguments), 1e-15)


def test_ldexp_reaches_both_ends_of_the_floats():
    x, y = np.array([5e-324, 1e308, 0.75, 0]), np.array([2000, -2050, 1024, 1500])
    assert call("ldexp", x, y).tolist() == np.ldexp(x, y).tolist()


WIDE = np.geomspace(1e-12, 700, 400)
FRACTIONS = np.concatenate([np.geomspace(1e-20, 0.5, 99), 1 - np.geomspace(1e-16, 0.5, 99)])


@pytest.mark.parametrize("name", ["i0", "i1", "i0e", "i1e", "erfinv"])
def test_special_functions_follow_scipy(name):
    x = FRACTIONS if name == "erfinv" else WIDE
    x = np.concatenate([x, -x])
    np.testing.assert_allclose(call(name, x), getattr(special, name)(x), 1e-14)


@pytest.mark.parametrize("order", [0, 1, 2, 7, 20])
def test_polygamma_on_both_sides_of_zero(order):
    x = np.concatenate([WIDE[100:], [1e9], np.arange(-30.3, 0)])
    np.testing.assert_allclose(call("polygamma", x, order), special.polygamma(order, x), 1e-11)


@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
def test_both_tails_of_the_gamma_distribution(name):
    shape, spread = np.meshgrid(np.geomspace(0.01, 1e10, 37), [-3, -1, 0, 0.5, 2, 4])
    x = abs(shape + spread * shape**0.5)
    np.testing.assert_allclose(call(name, shape, x), getattr(special, name)(shape, x), 1e-7)


def test_multigammaln():
    x = np.array([2.5, 7])
    np.testing.assert_allclose(call("multigammaln", x, 3), special.multigammaln(x, 3))


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
def test_integer_functions(dtype):
    x, y = np.meshgrid(np.array([-8, -1, 0, 12], dtype), np.array([0, 1, 3, 7], dtype))
    np.testing.assert_array_equal(call("lcm", x, y), np.lcm(x, y), strict=True)
    unsigned = (x.view(f"u{dtype}") >> y.view(f"u{dtype}")).view(dtype)
    np.testing.assert_array_equal(call("bitwise_right_shift", x, y, False), unsigned, strict=True)


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (umiak.fmax, ([1, np.nan, 2], [1, 2, np.nan]), [[1, 0, 1], [0, 1, 0]]),
        (umiak.heaviside, ([1, 0, -1], [1, 2, 3]), [[0, 0, 0], [0, 1, 0]]),
        (umiak.logaddexp, ([1, -np.inf], [1, 0]), [[0.5, 0], [0.5, 1]]),
        (umiak.lerp, ([1, 1], [3, 3], [0.25, 1]), [[0.75, 0], [0.25, 1], [2, 2]]),
        (umiak.hypot, ([0], [0]), [[0], [0]]),
        (umiak.sinc, ([0],), [[0]]),
        (umiak.i1, ([0],), [[0.5]]),
        (lambda x, y: umiak.complex(x, y).angle(), ([0, 2], [0, 0]), [[0, 0], [0, 0.5]]),
        (lambda r, turn: umiak.polar(r, turn).imag(), ([2], [0]), [[0], [2]]),
    ],
)
def test_gradients_at_awkward_points(function, at, expected):
    assert slopes(function, *at) == expected


def test_the_parts_of_a_complex_tensor_are_views():
    z = umiak.complex(umiak.to_tensor([[1.0], [2.0]]), umiak.to_tensor([np.inf, 3], "float32"))
    assert z.real().tolist() == [[1, 1], [2, 2]]
    z.imag()[:, 0] = 5
    assert z.tolist() == [[1 + 5j, 1 + 3j], [2 + 5j, 2 + 3j]]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_finfo_follows_numpy(dtype):
    for field in ("min", "max", "eps", "tiny", "bits"):
        assert getattr(umiak.finfo(dtype), field) == getattr(np.finfo(dtype), field)


def test_a_program_with_unknown_dims():
    def formula(x, index):
        noisy = umiak.nn.functional.gumbel_softmax(x, hard=True).sum(-1) + x.clone().uniform_(
            1, 1
        ).sum(-1)
        return [umiak.multiplex([x, -x], index), x.is_empty(), umiak.polar(x, x).angle(), noisy]

    feed = {"x": np.float32([[1, 2], [3, 0.5]]), "index": np.int32([[1], [0]])}
    umiak.enable_static()
    try:
        with static.program_guard(program := static.Program()):
            results = formula(static.data("x", [-1, -1]), static.data("index", [-1, 1], "int32"))
    finally:
        umiak.disable_static()
    expected = formula(*map(umiak.to_tensor, feed.values()))
    assert [r.tolist() for r in static.Executor().run(program, feed, results)] == [
        e.tolist() for e in expected
    ]
