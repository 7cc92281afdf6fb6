"""Convolution, pooling, the norms and attention in plain NumPy, with the ops' own arguments."""

import itertools
import math

import numpy as np


def need(condition):
    if not condition:
        raise ValueError


def pairs_of(padding, sizes, kernel, stride):
    if padding:
        return list(zip(padding[::2], padding[1::2]))
    totals = [max((-(-n // s) - 1) * s + k - n, 0) for n, k, s in zip(sizes, kernel, stride)]
    return [(total // 2, total - total // 2) for total in totals]


def count_windows(room, stride):
    """Paddle rounds toward zero, so a lone window may overhang."""
    need(room > -stride)
    return max(room, 0) // stride + 1


def taps_of(kernel, counts, stride, dilation):
    """For each tap, its index in the weight and its places in the padded image."""
    for tap in np.ndindex(*kernel):
        steps = zip(tap, counts, stride, dilation)
        yield (..., *tap), (..., *(slice(t * d, t * d + n * s, s) for t, n, s, d in steps))


def grouped(x, axis, groups):
    need(x.shape[axis] % groups == 0)
    return x.reshape(*x.shape[:axis], groups, x.shape[axis] // groups, *x.shape[axis + 1 :])


def by_channel(vector, rank):
    return vector.reshape(len(vector), *[1] * (rank - 2))


def conv(x, weight, bias, stride, padding, dilation, groups):
    need(x.ndim > 2 and x.shape[1] == weight.shape[1] * groups)
    kernel = weight.shape[2:]
    x = np.pad(x, [(0, 0), (0, 0), *pairs_of(padding, x.shape[2:], kernel, stride)])
    axes = zip(x.shape[2:], kernel, stride, dilation)
    counts = [count_windows(n - (k - 1) * d - 1, s) for n, k, s, d in axes]
    x = np.pad(x, [(0, 0), (0, 0), *((0, s) for s in stride)])
    x, weight = grouped(x, 1, groups), grouped(weight, 0, groups)
    y = sum(
        np.einsum("bgc...,goc->bgo...", x[places], weight[tap])
        for tap, places in taps_of(kernel, counts, stride, dilation)
    )
    return y.reshape(len(x), len(bias), *counts) + by_channel(bias, len(counts) + 2)


def conv_transpose(x, weight, bias, stride, padding, dilation, groups, size=(), extra=()):
    need(x.ndim > 2 and min(x.shape[2:]) > 0)
    counts, kernel = x.shape[2:], weight.shape[2:]
    pairs = pairs_of(padding, counts, kernel, stride)
    full = [(n - 1) * s + (k - 1) * d + 1 for n, k, s, d in zip(counts, kernel, stride, dilation)]
    size = size or [n - sum(p) + e for n, p, e in zip(full, pairs, extra or [0] * 3)]
    need(min(size) >= 0)
    room = [max(n, before + dim) for n, (before, _), dim in zip(full, pairs, size)]
    y = np.zeros([len(x), groups, weight.shape[1], *room])
    for tap, places in taps_of(kernel, counts, stride, dilation):
        parts = grouped(x, 1, groups), grouped(weight, 0, groups)[tap]
        y[places] += np.einsum("bgc...,gco->bgo...", *parts)
    y = y[(..., *(slice(before, before + dim) for (before, _), dim in zip(pairs, size)))]
    return y.reshape(len(x), len(bias), *size) + by_channel(bias, x.ndim)


def pool_windows(x, kernel, stride, padding, ceil_mode, adaptive):
    """For each axis, each window's range of places, with those in the padding."""
    sizes = x.shape[2:]
    need(x.ndim > 2 and min(sizes) > 0)
    if adaptive:
        return [
            [range(i * n // k, -(-(i + 1) * n // k)) for i in range(k)]
            for n, k in zip(sizes, kernel)
        ]
    windows = []
    for n, k, s, (before, after) in zip(
        sizes, kernel, stride, pairs_of(padding, sizes, kernel, stride)
    ):
        count = count_windows(n + before + after - k + (s - 1) * ceil_mode, s)
        starts = range(-before, count * s - before, s)
        windows.append([range(start, min(start + k, n + before)) for start in starts])
    return windows


def each_window(x, *options):
    """The result's shape, and each window's flat places in x and its size with the padding."""
    windows = pool_windows(x, *options)
    flat = np.arange(math.prod(x.shape[2:])).reshape(x.shape[2:])
    return [*x.shape[:2], *map(len, windows)], [
        (
            flat[tuple(slice(max(r.start, 0), max(r.stop, 0)) for r in ranges)].ravel(),
            math.prod(map(len, ranges)),
        )
        for ranges in itertools.product(*windows)
    ]


def pixels_of(x):
    return x.reshape(*x.shape[:2], math.prod(x.shape[2:]))


def avg_pool(x, *options):
    shape, windows = each_window(x, *options[:-1])
    means = [
        pixels_of(x)[..., places].sum(-1) / max(len(places) if options[-1] else padded, 1)
        for places, padded in windows
    ]
    return np.stack(means, -1).reshape(shape)


def max_pool(x, *options):
    shape, windows = each_window(x, *options)
    where = np.stack([places[pixels_of(x)[..., places].argmax(-1)] for places, _ in windows], -1)
    return [np.take_along_axis(pixels_of(x), where, -1).reshape(shape), where.reshape(shape)]


def moments(x, axes):
    count = max(math.prod(x.shape[axis] for axis in axes), 1)
    mean = x.sum(axes, keepdims=True) / count
    return mean, ((x - mean) ** 2).sum(axes, keepdims=True) / count


def standardized(x, axes, epsilon):
    mean, variance = moments(x, axes)
    return (x - mean) / np.sqrt(variance + epsilon)


def layer_norm(x, weight, bias, axis, epsilon):
    need(x.ndim > 0)
    rows = x.reshape(*x.shape[:axis], len(weight))
    return (standardized(rows, (-1,), epsilon) * weight + bias).reshape(x.shape)


def group_norm(x, weight, bias, groups, epsilon):
    need(x.ndim > 1 and x.shape[1] > 0)
    y = standardized(grouped(x, 1, groups), tuple(range(2, x.ndim + 1)), epsilon)
    return y.reshape(x.shape) * by_channel(weight, x.ndim) + by_channel(bias, x.ndim)


def batch_norm(x, weight, bias, mean, variance, epsilon, training):
    need(x.ndim > 1)
    if training and x.size <= x.shape[1]:
        return [x, mean, variance]
    if training:
        mean, variance = (each.ravel() for each in moments(x, (0, *range(2, x.ndim))))
    scale, centre = weight / np.sqrt(variance + epsilon), by_channel(mean, x.ndim)
    return [(x - centre) * by_channel(scale, x.ndim) + by_channel(bias, x.ndim), mean, variance]


def attention(q, k, v, added, scale, causal, kept=1):
    need(q.ndim == 4)
    scores = np.einsum("bqhd,bkhd->bhqk", q, k, optimize=True) * scale + added
    if causal:
        scores = np.where(np.tri(*scores.shape[2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf))
    weights = weights / weights.sum(-1, keepdims=True) * kept
    return np.einsum("bhqk,bkhd->bqhd", weights, v, optimize=True)
