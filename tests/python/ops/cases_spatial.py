"""Padding, resampling and rearranging. The references use dense matrices and plain loops."""

from functools import partial
from itertools import product

import numpy as np
from op_calls import SMALL, data, dims
from op_table import case
from op_values import INTEGERS, REAL

from umiak._C import ops

NEAREST, LINEAR, CUBIC, AREA = range(4)
EDGES, ORIGIN, CORNERS = range(3)
CONSTANT, REFLECT, REPLICATE, CIRCULAR = range(4)


def need(condition):
    if not condition:
        raise ValueError


def pad(x, value, widths, mode):
    need(len(widths) == 2 * x.ndim)
    pairs = np.reshape(widths, (-1, 2))
    need(all(x.shape + pairs.sum(1) >= 0))
    need(mode != REFLECT or all((pairs.max(1) < x.shape) | (pairs.max(1) <= 0)))
    options = {"constant_values": value} if mode == CONSTANT else {}
    y = np.pad(x, pairs.clip(0), ["constant", "reflect", "edge", "wrap"][mode], **options)
    return y[tuple(slice(-min(a, 0), n + min(b, 0)) for (a, b), n in zip(pairs, y.shape))]


def keys(d, a):
    far = a * (d**3 - 5 * d**2 + 8 * d - 4)
    return (a + 2) * d**3 - (a + 3) * d**2 + 1 if d < 1 else far if d < 2 else 0


def resampling_matrix(before, after, scale, method, alignment, antialias, axes):
    step = 1 / scale if scale else before / after
    if after == 1 and axes == 2 and not antialias:
        step = 0
    if alignment == CORNERS:
        step = (before - 1) / (after - 1) if after > 1 else 0
    matrix, width = np.zeros((after, before)), max(step, 1) if antialias else 1
    for i, row in enumerate(matrix):
        centre = (i + 0.5) * step - 0.5 if alignment == EDGES or antialias else i * step
        if method == NEAREST:
            row[min(int(np.float32(step) * np.float32(i)), before - 1)] = 1
        elif method == AREA:
            row[i * before // after : -(-(i + 1) * before // after)] = 1
        else:
            for j in range(int(centre - 2 * width) - 1, int(centre + 2 * width) + 2):
                d = abs(j - centre) / width
                weight = max(1 - d, 0) if method == LINEAR else keys(d, [-0.75, -0.5][antialias])
                row[min(max(j, 0), before - 1)] += weight * (0 <= j < before or not antialias)
    return matrix / matrix.sum(1, keepdims=True)


def interpolate(x, sizes, *options):
    *scales, method, alignment, antialias, last = options
    need(x.ndim > 2)
    for i, axis in enumerate(range(2 - last, x.ndim - last)):
        before = x.shape[axis]
        after = sizes[i] if sizes else int(before * scales[i])
        need(before and after)
        matrix = resampling_matrix(
            before, after, scales[i], method, alignment, antialias, x.ndim - 2
        )
        if method == NEAREST:
            x = x.take(matrix.argmax(1), axis)
        else:
            x = np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)
    return x


def affine_grid(theta, shape, corners):
    need(theta.ndim)
    lines = [(2 * np.arange(n) + 1 - n) / max(n - corners, 1) for n in shape[2:]]
    cells = np.meshgrid(*lines, indexing="ij")
    return np.einsum("...j,nij->n...i", np.stack([*cells[::-1], np.ones(shape[2:])], -1), theta)


def grid_sample(x, grid, method, outside, corners):
    need(x.ndim and all(x.shape[2:]))
    factors = []
    for n, at in zip(x.shape[2:], np.moveaxis(grid, -1, 0)[::-1]):
        if outside == REFLECT:
            at = abs((at - 1) % 4 - 2) - 1
        at = (at * (n - corners) + n - 1) / 2
        at = at if outside == CONSTANT else at.clip(0, n - 1)
        at = np.rint(at) if method == NEAREST else at
        factors.append((1 - abs(at[..., None] - np.arange(n))).clip(0))
    formula = "ncij,nabi,nabj->ncab" if x.ndim == 4 else "ncijk,nabdi,nabdj,nabdk->ncabd"
    return np.einsum(formula, x, *factors, optimize=True)


def windows(padded, kernel, strides, dilations):
    """For each element of the kernel, a view of what it reads."""
    reach = [(k - 1) * d for k, d in zip(kernel, dilations)]
    rows, columns = (n - r for n, r in zip(padded.shape[2:], reach))
    need(min(rows, columns) > 0)
    corners = product(*(range(0, r + 1, d) for r, d in zip(reach, dilations)))
    return [
        padded[..., i : i + rows : strides[0], j : j + columns : strides[1]] for i, j in corners
    ]


def image_to_patches(x, kernel, strides, paddings, dilations):
    need(x.ndim)
    padded = np.pad(x, [(0, 0), (0, 0), paddings[::2], paddings[1::2]])
    patches = np.stack(windows(padded, kernel, strides, dilations), 2)
    n, c, k, h, w = patches.shape
    return patches.reshape(n, c * k, h * w)


def patches_to_image(x, kernel, strides, paddings, dilations, shape):
    need(x.ndim)
    (top, left, bottom, right), area = paddings, kernel[0] * kernel[1]
    sums = np.zeros(
        (len(x), x.shape[1] // area, top + shape[0] + bottom, left + shape[1] + right), x.dtype
    )
    for k, window in enumerate(windows(sums, kernel, strides, dilations)):
        window += x[:, k::area].reshape(window.shape)
    return sums[..., top : top + shape[0], left : left + shape[1]]


def in_either_layout(function):
    def reference(x, factor, last, *rest):
        need(x.ndim)
        y = function(np.moveaxis(x, -1, 1) if last else x, factor, *rest)
        return np.moveaxis(y, 1, -1) if last else y

    return reference


@in_either_layout
def pixel_shuffle(x, r):
    n, c, h, w = x.shape
    y = np.zeros((n, c // r**2, h * r, w * r), x.dtype)
    for i, j in product(range(r), repeat=2):
        y[..., i::r, j::r] = x[:, i * r + j :: r**2]
    return y


@in_either_layout
def pixel_unshuffle(x, r):
    y = np.stack([x[..., i::r, j::r] for i, j in product(range(r), repeat=2)], 2)
    return y.reshape(len(x), x.shape[1] * r * r, *y.shape[3:])


@in_either_layout
def channel_shuffle(x, groups):
    return x[:, np.arange(x.shape[1]).reshape(groups, -1).T.ravel()]


@in_either_layout
def temporal_shift(x, frames, ratio):
    y, first, second = x.copy(), int(x.shape[1] * ratio), int(x.shape[1] * 2 * ratio)
    for i in range(len(x)):
        y[i, :first] = x[i - 1, :first] if i % frames else 0
        y[i, first:second] = x[i + 1, first:second] if (i + 1) % frames else 0
    return y


def by_scales(x):
    return ops.interpolate(x, [], 1.7, 2.5, 0, LINEAR, EDGES, False, False)


spatial = partial(case, large=[{**SMALL, "b": 3, "n": 23, "m": 67, "k": 41, "l": 101}])
blends = partial(spatial, takes=REAL, slack=8)
resamples = partial(blends, "interpolate", interpolate, tried=["bool", *REAL, "complex64"])
IMAGE = data("nbmk")

# fmt: off
spatial("pad", pad, data("nm"), 1, [2, -1, 0, 3], CONSTANT, lod=False)
for mode in (REFLECT, REPLICATE, CIRCULAR):
    spatial("pad", pad, data("nmk"), 0, [0, 0, 2, -1, 1, 3], mode)
spatial("pad", pad, data("nm"), 0, [0, 0, 7, 8], CIRCULAR)

spatial("interpolate", interpolate, IMAGE, dims("l2"), 0, 0, 0, NEAREST, ORIGIN, False, False)
resamples(data("nmkb"), dims("l2"), 0, 0, 0, LINEAR, EDGES, False, True)
resamples(data("nbk"), dims("l"), 0, 0, 0, LINEAR, ORIGIN, False, False)
resamples(data("n2m3k"), dims("24l"), 0, 0, 0, LINEAR, CORNERS, False, False)
resamples(IMAGE, dims("l2"), 0, 0, 0, CUBIC, EDGES, False, False)
resamples(IMAGE, dims("l3"), 0, 0, 0, CUBIC, EDGES, True, False)
resamples(IMAGE, dims("l3"), 0, 0, 0, AREA, EDGES, False, False)
blends("interpolate", lambda x: interpolate(x, [], 1.7, 2.5, 0, LINEAR, EDGES, False, False), IMAGE,
       through=by_scales, tried=REAL)

blends("affine_grid", affine_grid, data("n23"), dims("nbmk"), True)
blends("affine_grid", affine_grid, data("n34"), dims("nbm2k"), False)
samples = partial(blends, "grid_sample", grid_sample, slack=64, large=[{**SMALL, "k": 41, "l": 23}])
for outside, corners in [(CONSTANT, False), (REFLECT, True), (REFLECT, False), (REPLICATE, True)]:
    samples(data("nb6m"), data("nkl2", -1.7, 1.7), LINEAR, outside, corners)
samples(data("nb24m"), data("nk2l3", -1.2, 1.2), LINEAR, CONSTANT, True)
samples(data("nb63"), data("nkl2", -1.2, 1.2), NEAREST, CONSTANT, False)

PATCHES = [2, 3], [2, 1], [1, 0, 0, 2], [1, 2]
spatial("image_to_patches", image_to_patches, IMAGE, *PATCHES)
spatial("patches_to_image", patches_to_image, data("n66"), *PATCHES, [3, 5],
        tried=INTEGERS + REAL)

spatial("pixel_shuffle", pixel_shuffle, data("n8mk"), 2, False)
spatial("pixel_shuffle", pixel_shuffle, data("nmk9"), 3, True)
spatial("pixel_unshuffle", pixel_unshuffle, data("nm46"), 2, False)
spatial("pixel_unshuffle", pixel_unshuffle, data("n63m"), 3, True)
spatial("channel_shuffle", channel_shuffle, data("n6mk"), 2, False)
spatial("channel_shuffle", channel_shuffle, data("nmk6"), 3, True)
spatial("temporal_shift", temporal_shift, data("6nmk"), 3, False, 0.25)
spatial("temporal_shift", temporal_shift, data("6mkn"), 2, True, 0.5)
# fmt: on
