"""Values on their way into and out of ops.

NumPy's side is always int64, float64 or complex128, so one reference serves every dtype.
"""

import numpy as np

import umiak
from umiak._C import ops

INTEGERS = ["uint8", "int8", "int16", "int32", "int64"]
REAL = ["float16", "bfloat16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
BITS = ["bool", *INTEGERS]
ORDERED = BITS + REAL
ANY = ORDERED + COMPLEX

# Relative to the largest element. The half types work in float32, so they round only once.
TOLERANCE = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-19, "float64": 2**-47}
TOLERANCE.update(complex64=TOLERANCE["float32"], complex128=TOLERANCE["float64"])


def dtype_of(tensor):
    return str(tensor.dtype).removeprefix("paddle.")


def encode(values, dtype):
    """As `to_tensor` takes that dtype: bfloat16 is the upper half of a float32, in uint16."""
    values = np.asarray(values if dtype in ("bool", *COMPLEX) else np.real(values))
    if dtype != "bfloat16":
        return values.astype(dtype)
    return np.asarray(values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)


def decode(array):
    if array.dtype == np.uint16:
        array = np.asarray(array.astype(np.uint32) << 16, np.uint32).view(np.float32)
    return array.astype({"c": np.complex128, "f": np.float64}.get(array.dtype.kind, np.int64))


def tensor(values, dtype):
    return umiak.to_tensor(encode(values, dtype))


def read(tensor):
    return decode(tensor.numpy())


def assert_close(result, expected, slack=1):
    dtype, expected = dtype_of(result), np.asarray(expected)
    assert tuple(result.shape) == expected.shape
    if dtype in BITS:
        np.testing.assert_array_equal(read(result), decode(encode(expected, dtype)))
    else:
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(read(result), expected, 0, TOLERANCE[dtype] * slack * scale)


def assert_identical(results, expected):
    for ours, theirs in zip(results, expected):
        assert (ours.dtype, ours.shape, ours.lod()) == (theirs.dtype, theirs.shape, theirs.lod())
        assert ours.numpy().tobytes() == theirs.numpy().tobytes()
    assert len(results) == len(expected)


def transposed(values, dtype):
    return ops.transpose(tensor(values.T, dtype), range(values.ndim)[::-1])


def channels_last(values, dtype):
    """Axis 1 is innermost, as in a convolution's result."""
    if values.ndim < 3:
        return tensor(values, dtype)
    stored = tensor(np.moveaxis(values, 1, -1), dtype)
    return ops.transpose(stored, [0, -1, *range(1, values.ndim - 1)])


def stepped(values, dtype):
    storage = np.full([2 * dim + 1 for dim in values.shape], 99, values.dtype)
    storage[(slice(1, None, 2),) * values.ndim] = values
    view = tensor(storage, dtype)
    for axis, dim in enumerate(storage.shape):
        view = ops.slice(view, [axis, 1, dim, 2])
    return view


def backwards(values, dtype):
    view = tensor(np.flip(values), dtype)
    for axis, dim in enumerate(values.shape):
        view = ops.slice(view, [axis, -1, -dim - 1, -1])
    return view


def broadcast(values, dtype):
    """Has a stride of 0 along each axis on which the values do not change."""
    same = [(values == values.take([0], axis)).all() for axis in range(values.ndim)]
    core = values[tuple(slice(1 if repeats else None) for repeats in same)]
    return ops.expand(tensor(core, dtype), values.shape)
