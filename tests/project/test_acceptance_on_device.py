"""What Paddle's suites check only on CUDA, on whichever accelerator there is."""

import numpy as np
import pytest

import umiak
from devices import no_fallbacks
from umiak import fluid, static


def dtypes(*fast):
    every = ["float32", "float64", "int32", "int64"]
    slow = pytest.mark.slow
    return pytest.mark.parametrize(
        "dtype", [pytest.param(dtype, marks=() if dtype in fast else slow) for dtype in every]
    )


@pytest.fixture
def place(device):
    with umiak.device.device_guard(device), no_fallbacks():
        yield umiak.empty([0]).place


def check(result, place, expected):
    assert result.place == place
    np.testing.assert_array_equal(result.numpy(), expected, strict=True)


def diagonal_cases(dtype):
    """The input, the options of `diag`, and its result."""
    matrix, vector = np.arange(100, dtype=dtype).reshape(10, 10), np.arange(100, dtype=dtype) - 50
    for offset in (-1, 0, 1):
        yield matrix, {"offset": offset}, np.diag(matrix, offset)
    for padding in (8, 8.0, -8):
        padded = np.where(np.eye(100), vector, padding).astype(dtype)
        yield vector, {"padding_value": padding}, padded


@dtypes("float32", "int64")
def test_diag(place, dtype):
    for x, options, expected in diagonal_cases(dtype):
        check(umiak.diag(umiak.to_tensor(x), **options), place, expected)


@dtypes("float32", "int64")
def test_diag_in_a_program(place, dtype):
    for x, options, expected in diagonal_cases(dtype):
        with fluid.program_guard(static.Program(), static.Program()):
            result = umiak.diag(static.data("x", x.shape, dtype), **options)
            executor = fluid.Executor(place)
            (fetched,) = executor.run(feed={"x": x}, fetch_list=[result], return_numpy=False)
        check(fetched, place, expected)


def check_fill(place, dtype, shape, offset, first_axis):
    """The filled diagonal has the values and no gradient; the rest is untouched and has it all."""
    axes = first_axis, first_axis + 1
    numbers = np.arange(np.prod(shape)).reshape(shape).diagonal(offset, *axes)
    values = np.arange(numbers.size, dtype=dtype).reshape(numbers.shape)
    expected, gradient = np.full(shape, 2, dtype), np.ones(shape, dtype)
    expected.flat[numbers], gradient.flat[numbers] = values, 0

    umiak.set_flags({"FLAGS_retain_grad_for_all_tensor": True})
    x = umiak.ones(shape, dtype)
    x.stop_gradient = False
    y = x * 2
    y.fill_diagonal_tensor_(umiak.to_tensor(values), offset, *axes)
    y.sum().backward()
    check(y, place, expected)
    check(y.grad, place, gradient)
    return y, values


@pytest.fixture(autouse=True)
def restored_flags():
    flags = umiak.get_flags("FLAGS_retain_grad_for_all_tensor")
    yield
    umiak.set_flags(flags)


@dtypes("float32", "int64")
@pytest.mark.parametrize(
    ("shape", "offset", "first_axis"),
    [((4, 3), 0, 0), ((4, 3), -1, 0), ((4, 3), 1, 0), ((2, 4, 3, 2), 0, 1)],
)
def test_filling_a_diagonal(place, dtype, shape, offset, first_axis):
    check_fill(place, dtype, shape, offset, first_axis)


@dtypes()
def test_filling_a_large_diagonal_and_comparing_it_there(place, dtype):
    y, values = check_fill(place, dtype, (1024, 128, 128), 0, 1)
    ramp = umiak.arange(values.size, dtype=dtype).reshape(values.shape)
    check((y == umiak.nn.functional.diag_embed(ramp - 2) + 2).all(), place, np.array(True))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize(
    ("start", "stop", "count"), [(0, 10, 11), (10, 0, 11), (10, 0, 1), (0, 9, 0)]
)
def test_linspace_from_tensors(place, dtype, start, stop, count):
    ends = (umiak.to_tensor([end], dtype) for end in (start, stop))
    result = umiak.linspace(*ends, umiak.to_tensor([count], "int32"), dtype)
    assert (result.place, result.dtype) == (place, getattr(umiak, dtype))
    check(result.astype("float32"), place, np.linspace(start, stop, count, dtype="float32"))
