"""The arguments of padding, resampling and rearranging. ops/cases_spatial.py has their values."""

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, noise, run, variable
from umiak import nn
from umiak.nn import functional as F

IMAGES, ROW = noise(2, 4, 4, 6), np.float32([[[[0, 1, 4, 9]]]])


@pytest.mark.parametrize(
    ("widths", "options", "pairs"),
    [
        ([1, 2, 3, 0], {}, [(0, 0), (0, 0), (3, 0), (1, 2)]),
        ([1, 2, 3, 0], {"data_format": "NHWC"}, [(0, 0), (3, 0), (1, 2), (0, 0)]),
        ([1, 2], {}, [(0, 0), (0, 0), (0, 0), (1, 2)]),
        ([1, 0, 0, 2, 0, 0, 3, 0], {}, [(1, 0), (0, 2), (0, 0), (3, 0)]),
        ([1, 0, 0, 2, 0, 0, 3, 0], {"pad_from_left_axis": False}, [(3, 0), (0, 0), (0, 2), (1, 0)]),
    ],
)
def test_the_orders_of_widths(evaluate, widths, options, pairs):
    expected = np.pad(IMAGES, pairs, constant_values=7)
    check(evaluate(lambda x: F.pad(x, widths, value=7, **options), IMAGES), expected)
    check(evaluate(lambda x, w: F.pad(x, w, value=7, **options), IMAGES, widths), expected)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("Zero", "constant"),
        ("Reflection", "reflect"),
        ("Replication", "edge"),
        ("Circular", "wrap"),
    ],
)
def test_padding_layers(kind, mode, count):
    x = noise(2, 2, *[3] * count)
    expected = np.pad(x, [(0, 0)] * 2 + [(2, 2)] * count, mode)
    check(getattr(nn, f"{kind}Pad{count}D")(2)(umiak.to_tensor(x)), expected)


def test_a_constant_padding_layer():
    check(nn.ConstantPad1D([1, 0], 5, "NLC")(umiak.ones([1, 1, 2])), [[[5, 5], [1, 1]]])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 0, 1, 1, 4, 4, 9, 9]),
        ({"mode": "bilinear"}, [0, 0.25, 0.75, 1.75, 3.25, 5.25, 7.75, 9]),
        ({"mode": "bilinear", "align_mode": 1}, [0, 0.5, 1, 2.5, 4, 6.5, 9, 9]),
        ({"mode": "bilinear", "align_corners": True}, np.array([0, 3, 6, 13, 22, 33, 48, 63]) / 7),
        ({"mode": "area"}, [0, 0, 1, 1, 4, 4, 9, 9]),
    ],
)
def test_sizes_and_scales_as_numbers_and_tensors(evaluate, options, expected):
    expected = np.reshape(expected, (1, 1, 1, 8))
    for key, value in {"size": [1, 8], "scale_factor": [1.0, 2.0]}.items():
        close(evaluate(nn.Upsample(**{key: value}, **options), ROW), expected)
        fed = evaluate(lambda x, v, key=key: F.interpolate(x, **{key: v}, **options), ROW, value)
        close(fed, expected)


def test_a_recomputed_scale_is_that_of_the_sizes():
    x = umiak.to_tensor(IMAGES)
    recomputed = F.interpolate(x, None, 1.4, "bicubic", recompute_scale_factor=True)
    check(recomputed, F.interpolate(x, [5, 8], mode="bicubic").numpy())
    assert not np.allclose(recomputed.numpy(), F.interpolate(x, None, 1.4, "bicubic").numpy())


def test_one_cell_reads_the_first_of_an_image_but_the_centre_of_a_line():
    row = umiak.to_tensor(ROW)
    close(F.interpolate(row, [1, 1], mode="bilinear"), row.numpy()[..., :1])
    close(F.interpolate(row[0], [1], mode="linear"), [[[2.5]]])


def test_bytes_are_interpolated():
    x = umiak.to_tensor(np.uint8([[[[0, 200]]]]))
    check(nn.UpsamplingBilinear2D([1, 3])(x), [[[[0, 100, 200]]]], "uint8")


def test_an_infinity_reaches_only_the_cells_that_read_it():
    x = umiak.to_tensor([[[1, 2, np.inf]]])
    check(F.interpolate(x, 5, mode="linear", align_corners=True), [[[1, 1.5, 2, np.inf, np.inf]]])


LAYERS = [
    nn.Pad2D([1, 2, 0, 1], "reflect"),
    nn.UpsamplingNearest2D(scale_factor=2),
    nn.Upsample(scale_factor=1.5, mode="bilinear", recompute_scale_factor=True),
    nn.PixelShuffle(2),
    nn.PixelUnshuffle(2),
    nn.ChannelShuffle(2),
    lambda x: F.temporal_shift(x, 2),
]


@pytest.mark.parametrize("layer", LAYERS)
def test_channels_stay_last_in_memory(layer):
    x, stored = leaf(IMAGES), leaf(IMAGES.transpose(0, 2, 3, 1).copy())
    expected, result = layer(x), layer(stored.transpose([0, 3, 1, 2]))
    close(result, expected.numpy())
    assert result.transpose([0, 2, 3, 1]).is_contiguous()
    (expected.square().sum() + result.square().sum()).backward()
    close(stored.grad.transpose([0, 3, 1, 2]), x.grad.numpy())


@pytest.mark.parametrize("layer", [*LAYERS, nn.Unfold(2)])
def test_unknown_dims(layer):
    expected = layer(umiak.to_tensor(IMAGES)).numpy()
    umiak.enable_static()
    close(run([layer(variable("x", [-1, 4, -1, -1]))], x=IMAGES)[0], expected)


def test_an_identity_grid_copies_and_a_shift_brings_zeros(evaluate):
    def warp(x, theta):
        return F.grid_sample(x, F.affine_grid(theta, umiak.shape(x), False), align_corners=False)

    thetas = np.float32([[[1, 0, 0], [0, 1, 0]], [[1, 0, 1 / 3], [0, 1, 0]]])
    shifted = np.pad(IMAGES[1, ..., 1:], [(0, 0), (0, 0), (0, 1)])
    close(evaluate(warp, IMAGES, thetas), [IMAGES[0], shifted])


def test_fold_undoes_unfold(evaluate):
    both = nn.Sequential(nn.Unfold([2, 3], strides=[2, 3]), nn.Fold([4, 6], [2, 3], strides=[2, 3]))
    check(evaluate(both, IMAGES), IMAGES)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: F.pad(x, [1, 1, 1, 1], "mirror"), AssertionError, "mirror"),
        (lambda x: F.pad(x, [1, 1, 1, 1], data_format="NCL"), ValueError, "NCL"),
        (lambda x: F.pad(x, [1, 1, 1]), ValueError, "3 widths"),
        (lambda x: F.pad(x, [3, 0, 0, 0], "reflect"), ValueError, "too few to reflect 3"),
        (lambda x: F.pad(x, [-2, -2, 0, 0]), ValueError, "do not fit"),
        (lambda x: F.interpolate(x), ValueError, "exactly one"),
        (lambda x: F.interpolate(x, [2]), ValueError, "2 of them"),
        (lambda x: F.interpolate(x, None, -1), ValueError, "scale"),
        (lambda x: F.interpolate(x, None, 0.1), ValueError, "above 0"),
        (lambda x: F.interpolate(x, 2, mode="linear"), ValueError, "linear"),
        (lambda x: F.interpolate(x, 2, antialias=True), ValueError, "antialiasing"),
        (lambda x: F.interpolate(x, 2, align_corners=True), ValueError, "corners"),
        (lambda x: F.grid_sample(x, x), ValueError, "grid of shape"),
        (lambda x: F.grid_sample(x, x, "bicubic"), ValueError, "bicubic"),
        (lambda x: F.affine_grid(x[0], [2, 1, 4, 4]), ValueError, "maps of shape"),
        (lambda x: F.unfold(x, 4), ValueError, "no patch"),
        (lambda x: F.unfold(x, 2, 0), ValueError, "strides"),
        (lambda x: F.fold(x[0], 4, 2), ValueError, "9 patches"),
        (lambda x: F.pixel_shuffle(x, 2), ValueError, "multiple of 4"),
        (lambda x: F.pixel_shuffle(x, 2.0), TypeError, "integer"),
        (lambda x: F.temporal_shift(x, 1, 0.6), ValueError, "ratio"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(umiak.to_tensor(counting(1, 2, 3, 3)))
