"""What the ops mean, in NumPy, where one call of NumPy does not say it.

Each raises ValueError or IndexError where the op must refuse.
"""

import math

import numpy as np
from op_calls import SEED
from scipy import special

from umiak._C import ops

SUM, AVERAGE, SQRT, MAX, MIN, FIRST, LAST = POOLS = range(7)

erf = np.vectorize(math.erf, otypes=[float])


def need(condition):
    if not condition:
        raise ValueError


def is_integer(*arrays):
    return all(np.asarray(array).dtype.kind == "i" for array in arrays)


def sign(x):
    return x / np.where(x == 0, 1, abs(x)) if np.iscomplexobj(x) else np.sign(x)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * special.ndtr(x)


def gelu_tanh(x):
    return x * sigmoid(np.sqrt(8 / np.pi) * (x + 0.044715 * x**3))


def unbounded(function):
    """SciPy gives NaN for the limit at infinity."""
    return lambda x: np.where(np.isinf(x), np.inf, function(x))


def odd(function):
    """SciPy loses the sign of a zero."""
    return lambda x: np.copysign(function(abs(x)), x)


def logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1.0, np.log2(abs(x)))


def copysign(x, y):
    return np.where((x < 0) != (y < 0), -x, x) if is_integer(x, y) else np.copysign(x, y)


def power(x, y):
    if not is_integer(x, y):
        return np.power(x, y)
    return np.where(y < 0, np.where(abs(x) == 1, x ** (y & 1), 0), x ** np.maximum(y, 0))


def trunc_divide(x, y):
    return (x - np.fmod(x, y)) // y if is_integer(x, y) else np.trunc(x / y)


def rounding(function):
    return lambda x: x if is_integer(x) else function(x)


# ---- Random numbers ----


def philox(shape, seed):
    """Two 64-bit words for each element, by Philox4x32-10 (Salmon et al., 2011)."""
    low, half = np.uint64(2**32 - 1), np.uint64(32)
    a = np.arange(math.prod(shape), dtype=np.uint64)
    b = c = d = np.zeros_like(a)
    for turn in range(10):
        keys = np.uint64([seed + turn * 0x9E3779B9, turn * 0xBB67AE85]) & low
        left, right = a * np.uint64(0xD2511F53), c * np.uint64(0xCD9E8D57)
        a, b, c, d = (
            right >> half ^ b ^ keys[0],
            right & low,
            left >> half ^ d ^ keys[1],
            left & low,
        )
    return np.stack([b << half | a, d << half | c])


def unit_draws(shape, seed):
    return ((philox(shape, seed or SEED) >> np.uint64(11)) * 2.0**-53).reshape([2, *shape])


def uniform(shape, dtype, low, high, seed):
    return low + (high - low) * unit_draws(shape, seed)[0]


def normal(shape, dtype, mean, deviation, seed):
    u, v = unit_draws(shape, seed)
    return mean + deviation * np.sqrt(-2 * np.log(1 - u)) * np.cos(2 * np.pi * v)


def randint(shape, dtype, low, high):
    return np.floor(uniform(shape, dtype, low, high, 0))


# ---- Views and copies ----


def as_complex(x, _):
    need(x.shape[-1:] == (2,))
    return x[..., 0] + 1j * x[..., 1]


def flatten(x, axes):
    shape = list(np.atleast_1d(x).shape)
    first, last = (range(len(shape))[axis] for axis in axes)
    return x.reshape([*shape[:first], math.prod(shape[first : last + 1]), *shape[last + 1 :]])


def squeeze(x, axes):
    return x.squeeze(tuple(axis for axis in axes_of(x, axes) if x.shape[axis] == 1))


def unsqueeze(x, axes):
    for axis in axes:
        x = np.expand_dims(x, axis)
    return x


def slice_(x, window):
    return x[(slice(None),) * range(x.ndim)[window[0]] + (slice(*window[1:]),)]


def select(x, place):
    return x[(slice(None),) * range(x.ndim)[place[0]] + (place[1],)]


def view_scatter(x, value, view, arguments):
    show = {None: lambda x, _: x, ops.slice: slice_, ops.diagonal: lambda x, at: x.diagonal(*at)}
    places = show[view](np.arange(x.size).reshape(x.shape), arguments)
    result = x.flatten()
    result[places] = np.broadcast_to(value, places.shape)
    return result.reshape(x.shape)


def split(x, sizes, axis):
    rest = x.shape[axis] - sum(size for size in sizes if size >= 0)
    need(rest >= 0)
    return np.split(x, np.cumsum([rest if size < 0 else size for size in sizes])[:-1], axis)


def fill_diagonal_tensor(x, value, *which):
    return view_scatter(x, value, ops.diagonal, which)


def diag_embed(x, offset, axis1, axis2, padding=0):
    side = x.shape[-1] + abs(offset)
    padded = np.full([*x.shape[:-1], side, side], padding, x.dtype)
    return fill_diagonal_tensor(
        np.moveaxis(padded, [-2, -1], [axis1, axis2]), x, offset, axis1, axis2
    )


def diag(x, padding, offset):
    return diag_embed(x, offset, 0, 1, padding) if x.ndim == 1 else np.diag(x, offset)


# ---- Indexing ----


def place(x, indices, axis):
    indices = np.broadcast_arrays(*indices)
    axis = range(x.ndim)[axis]
    need(indices[0].size == 0 or 0 not in x.shape[axis : axis + len(indices)])
    return (*[slice(None)] * axis, *indices)


def gather(x, *indices_then_axis):
    *indices, axis = indices_then_axis
    return x[place(x, indices, axis)]


def scatter(x, updates, *indices_then_attributes):
    *indices, axis, accumulate = indices_then_attributes
    result, where = x.copy(), place(x, indices, axis)
    if accumulate:
        np.add.at(result, where, updates)
    else:
        result[where] = updates
    return result


def embedding(ids, table, padding, sparse):
    need(table.ndim == 2 and padding < len(table))
    return np.where((ids == padding)[..., None], 0, gather(table, ids, 0))


# ---- Reductions and networks ----


def axes_of(x, axes):
    """A 0-d tensor has the axes 0 and -1, over which there is nothing to do."""
    axes = tuple(range(max(x.ndim, 1))[axis] for axis in axes)
    need(len(set(axes)) == len(axes))
    return axes if axes and x.ndim else tuple(range(x.ndim))


def reduction(function):
    return lambda x, axes, keepdim: function(x, axis=axes_of(x, axes), keepdims=keepdim)


def mean(x, axis, keepdims):
    total = x.sum(axis, keepdims=keepdims) / np.float64(math.prod(x.shape[i] for i in axis))
    return np.trunc(np.nan_to_num(total)) if is_integer(x) else total


def logsumexp(x, axis, keepdims):
    return np.log(np.exp(x).sum(axis, keepdims=keepdims))


def placing(function):
    def find(x, axis, keepdims):
        kept = [i for i in range(x.ndim) if i not in axis]
        length = math.prod(x.shape[i] for i in axis)
        rows = x.transpose(kept + sorted(axis)).reshape([*(x.shape[i] for i in kept), length])
        return np.expand_dims(function(rows, -1), axis if keepdims else ())

    return find


def log_softmax(x, axis):
    axes = axes_of(x, [axis])
    x = x - x.max(axes, keepdims=True, initial=-np.inf)
    return x - logsumexp(x, axes, True)


def cross_entropy(logits, labels, ignored):
    need(logits.ndim > 0 and (labels.size == 0 or logits.shape[-1] > 0))
    losses = -np.take_along_axis(log_softmax(logits, -1), labels[..., None], -1)[..., 0]
    return np.where(labels == ignored, 0, losses)


def matmul(x, y, transpose_x=False, transpose_y=False):
    x = x.swapaxes(-1, -2) if transpose_x and x.ndim > 1 else x
    return x @ (y.swapaxes(-1, -2) if transpose_y and y.ndim > 1 else y)


def flat_matmul(x, y, x_dims, y_dims):
    need(x.ndim > x_dims and y.ndim > y_dims)
    return np.tensordot(x, y, y_dims)


# ---- Segments ----


def segments(x, offsets):
    need(x.ndim > 0 and offsets[-1] == len(x))
    return [x[start:stop] for start, stop in zip(offsets, offsets[1:])]


def weighted(total, pool, length):
    result = total / {SUM: 1, AVERAGE: length, SQRT: length**0.5}[pool]
    return np.trunc(result) if is_integer(total) else result


def pooled(rows, pool):
    if pool in (MAX, MIN):
        return rows.max(0) if pool == MAX else rows.min(0)
    if pool in (FIRST, LAST):
        return rows[0 if pool == FIRST else -1]
    return weighted(rows.sum(0), pool, len(rows))


def pool_segments(x, offsets, pool, pad, first_of_tie=False):
    empty = np.full(x.shape[1:], pad)
    rows = [pooled(rows, pool) if len(rows) else empty for rows in segments(x, offsets)]
    return np.reshape(rows, [len(rows), *x.shape[1:]])


def segment_offsets(ids):
    return np.searchsorted(ids, np.arange(ids.max(initial=-1) + 2))


def segment_pool(x, ids, pool):
    return pool_segments(x, segment_offsets(ids), pool, 0)


def segment_broadcast(values, offsets, pool, rows):
    need(values.ndim > 0)
    result = np.zeros([rows, *values.shape[1:]])
    for part, value in zip(segments(result, offsets), values):
        if pool in (FIRST, LAST):
            part[slice(1) if pool == FIRST else slice(-1, None)] = value
        else:
            part[:] = weighted(value, pool, len(part))
    return result


def segment_route(values, x, pooled, offsets, first_of_tie):
    result = np.zeros_like(x)
    for i, (part, rows) in enumerate(zip(segments(result, offsets), segments(x, offsets))):
        wins = rows == pooled[i]
        part[:] = values[i] * (wins & (wins.cumsum(0) == 1) if first_of_tie else wins)
    return result


def lod_reset(x, *levels_then_lengths):
    for offsets in levels_then_lengths[:-1]:
        segments(x, offsets)
    return x


# ---- Optimizers ----


def sgd(parameter, grad, rate, decay):
    return parameter - rate * (grad + decay * parameter)


def adam(parameter, grad, mean, square, power1, power2, *peak_then_attributes):
    *peak, rate, decay, beta1, beta2, epsilon, _ = peak_then_attributes
    grad = grad + decay * parameter
    mean, square = beta1 * mean + (1 - beta1) * grad, beta2 * square + (1 - beta2) * grad**2
    peak = [np.maximum(square, old) for old in peak]
    spread = np.sqrt((peak[0] if peak else square) / (1 - power2)) + epsilon
    parameter = parameter - rate * mean / (1 - power1) / spread
    return [parameter, mean, square, power1 * beta1, power2 * beta2, *peak]
