"""Convolution and pooling over random geometries, and their Python arguments."""

import numpy as np
import pytest

import layer_references as ref
import umiak
from umiak import nn, static
from umiak._C import ops
from umiak.nn import functional as F

# Narrow, around a vector or a panel, and over a task's width.
WIDTHS = [1, 1, 2, 3, 7, 8, 9, 16, 19, 33, 70]


def tracked(array, channels_last=False):
    if not channels_last:
        return umiak.to_tensor(array, stop_gradient=False)
    x = umiak.to_tensor(np.moveaxis(array, 1, -1).copy()).moveaxis(-1, 1).detach()
    x.stop_gradient = False
    return x


def draw_convolution(rng, transposed):
    axes = int(rng.integers(1, 4))
    groups = int(rng.choice([1, 1, 2, 5, 19]))
    ins, outs = (1, 1) if groups > 2 and rng.random() < 0.7 else rng.choice(WIDTHS, 2).tolist()
    kernel, stride, dilation = rng.integers(1, 4, [3, axes]).tolist()
    padding = (rng.integers(0, 4, 2 * axes) * (rng.random() < 0.7)).tolist()
    size = rng.integers(7, [400, 30, 11][axes - 1] // (2 if groups * ins > 40 else 1) + 3, axes)
    x = rng.normal(size=[rng.integers(1, 4), groups * ins, *size])
    weight = rng.normal(
        size=[*((groups * ins, outs) if transposed else (groups * outs, ins)), *kernel]
    )
    options = [stride, padding, dilation, groups]
    if transposed:
        options += [[], [int(rng.integers(max(pair))) for pair in zip(stride, dilation)]]
    return [x, weight, rng.normal(size=groups * outs)], options


@pytest.mark.parametrize("op", ["conv", "conv_transpose"])
@pytest.mark.parametrize("seed", range(40))
def test_convolution_and_its_adjoints(op, seed):
    rng = np.random.default_rng(seed)
    arrays, options = draw_convolution(rng, op == "conv_transpose")
    expected = getattr(ref, op)(*arrays, *options)
    seeds = rng.normal(size=expected.shape)
    grads = {}
    for dtype, tolerance in ("float64", 1e-12), ("float32", 1e-5):
        inputs = [tracked(a.astype(dtype), i == 0 and seed % 2) for i, a in enumerate(arrays)]
        y = getattr(ops, op)(*inputs, *options)
        np.testing.assert_allclose(y.numpy(), expected, 0, tolerance * abs(expected).max())
        grads[dtype] = umiak.grad(y, inputs, umiak.to_tensor(seeds.astype(dtype)))
    for i, (exact, rounded) in enumerate(zip(*grads.values())):
        step = rng.normal(size=arrays[i].shape)
        moved = getattr(ref, op)(*arrays[:i], arrays[i] + step, *arrays[i + 1 :], *options)
        assert np.vdot(exact.numpy(), step) == pytest.approx(np.vdot(moved - expected, seeds))
        np.testing.assert_allclose(rounded, exact, 0, 1e-5 * float(exact.abs().max()))


def test_deep_and_widely_dilated_convolution():
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=shape) for shape in ([2, 130, 9, 40], [150, 130, 3, 3], [150])]
    options = [1, 1], [12, 12, 12, 12], [12, 12], 1
    inputs = [tracked(array) for array in arrays]
    y = ops.conv(*inputs, *options)
    np.testing.assert_allclose(y, ref.conv(*arrays, *options), atol=1e-10)
    (y * y).sum().backward()
    linear_part = np.vdot(y.numpy() - arrays[2][:, None, None], 2 * y.numpy())
    for x in inputs[:2]:
        assert np.vdot(x.grad.numpy(), x.numpy()) == pytest.approx(linear_part)


@pytest.mark.parametrize("seed", range(30))
def test_pooling(seed):
    rng = np.random.default_rng(seed)
    axes = int(rng.integers(1, 4))
    x = rng.integers(-9, 9, [2, rng.choice(WIDTHS), *rng.integers(4, 9, axes)]).astype("float32")
    kernel = rng.integers(2, 5, axes).tolist()
    stride, padding = rng.integers(1, 3, axes).tolist(), rng.integers(0, 2, 2 * axes).tolist()
    options = (
        (kernel, [], [], False, True) if seed % 3 == 0 else (kernel, stride, padding, False, False)
    )
    for ours, theirs in zip(
        ops.max_pool(tracked(x, seed % 2), *options), ref.max_pool(x, *options)
    ):
        np.testing.assert_array_equal(ours, theirs)
    mean = ops.avg_pool(tracked(x), *options, seed % 4 < 2)
    np.testing.assert_allclose(mean, ref.avg_pool(x, *options, seed % 4 < 2), atol=1e-5)


@pytest.fixture
def image():
    return umiak.to_tensor(np.random.default_rng(0).normal(size=[2, 4, 7, 8]).astype("float32"))


@pytest.mark.parametrize(
    ("padding", "sides"),
    [
        (1, [1, 1, 1, 1]),
        ((1, 2), [1, 1, 2, 2]),
        ([0, 1, 2, 3], [0, 1, 2, 3]),
        ([[0, 0], [0, 0], [0, 1], [2, 3]], [0, 1, 2, 3]),
        ("valid", [0, 0, 0, 0]),
        ("SAME", [1, 1, 0, 1]),
    ],
)
def test_forms_of_padding(image, padding, sides):
    layer = nn.Conv2D(4, 6, 3, stride=2, padding=padding, groups=2)
    arrays = [t.numpy() for t in (image, layer.weight, layer.bias)]
    expected = ref.conv(*arrays, [2, 2], sides, [1, 1], 2)
    np.testing.assert_allclose(layer(image), expected, atol=1e-5)


def test_channels_last_gives_the_same(image):
    last, weight = image.transpose([0, 2, 3, 1]), umiak.randn([4, 4, 2, 3])
    for function, options in [
        (F.conv2d, {"weight": weight, "padding": [1, 2]}),
        (F.conv2d_transpose, {"weight": weight, "stride": 2, "output_size": [15, 18]}),
        (F.max_pool2d, {"kernel_size": 3, "ceil_mode": True}),
        (F.adaptive_avg_pool2d, {"output_size": [None, 3]}),
        (F.lp_pool2d, {"norm_type": 2, "kernel_size": 2}),
        (F.group_norm, {"num_groups": 2}),
        (F.instance_norm, {}),
        (F.local_response_norm, {"size": 3}),
    ]:
        result = function(last, **options, data_format="NHWC").transpose([0, 3, 1, 2])
        np.testing.assert_array_equal(result, function(image, **options))


def test_a_lone_window_may_overhang():
    x = tracked(np.full([1, 1, 1, 1], 3.0))
    assert F.max_pool2d(x, 2).tolist() == F.avg_pool2d(x, 2).tolist() == [[[[3]]]]
    weight = tracked(np.array([[[[2.0, 5], [7, 9]]]]))
    F.conv2d(x, weight, stride=2).backward()
    assert (x.grad.item(), weight.grad.flatten().tolist()) == (2, [3, 0, 0, 0])


def test_padding_modes(image):
    layer = nn.Conv2D(4, 3, 3, padding=2, padding_mode="reflect", bias_attr=False)
    padded = np.pad(image.numpy(), [(0, 0), (0, 0), (2, 2), (2, 2)], "reflect")
    np.testing.assert_array_equal(layer(image), F.conv2d(umiak.to_tensor(padded), layer.weight))


def test_results_keep_their_channels_adjacent(image):
    y = nn.Conv2D(4, 6, 3)(image)
    for result in y, F.relu(y) * 2 + y, nn.BatchNorm2D(6)(y), F.max_pool2d(y, 2):
        assert result.strides[1] == 1
    np.testing.assert_array_equal(y.reshape([2, -1]), y.numpy().reshape(2, -1))


def test_writes_through_views_of_a_result(image):
    layer = nn.Conv2D(4, 6, 3)
    y = layer(image)
    y.transpose([0, 2, 3, 1]).reshape([-1, 6])[:, 1:] = 0
    y.sum().backward()
    assert layer.bias.grad.tolist() == [2 * 5 * 6, 0, 0, 0, 0, 0]


def test_unpool_puts_the_maxima_back(image):
    values, places = F.max_pool2d(image, 2, return_mask=True)
    spread = nn.MaxUnPool2D(2, output_size=[7, 8])(values, places).numpy()
    assert np.count_nonzero(spread) == values.size
    np.testing.assert_array_equal(spread[spread != 0], image.numpy()[spread != 0])


def test_lp_pool_sums_a_short_last_window():
    x = umiak.to_tensor([[[3.0, 4.0, 2.0]]])
    assert F.lp_pool1d(x, 2, 2, ceil_mode=True).tolist() == [[[5, 2]]]
    assert F.lp_pool1d(x, float("inf"), 2, ceil_mode=True).tolist() == [[[4, 2]]]


def test_fractional_pooling_covers_the_image(image):
    values, places = F.fractional_max_pool2d(image, [3, 5], random_u=0.3, return_mask=True)
    assert values.shape == [2, 4, 3, 5]
    np.testing.assert_array_equal(values.max([2, 3]), image.max([2, 3]))
    found = image.flatten(2).take_along_axis(places.flatten(2), 2)
    np.testing.assert_array_equal(found, values.flatten(2))


def test_a_program_takes_images_of_any_size():
    umiak.enable_static()
    with static.program_guard(static.Program(), static.Program()):
        x = static.data("x", [None, 2, None, None])
        y = nn.Conv2D(2, 3, 3, stride=2, padding="SAME")(x)
        y = F.adaptive_max_pool2d(nn.Conv2DTranspose(3, 5, 2, stride=2)(y), [None, 2])
        assert y.shape == [-1, 5, -1, 2]
        executor = static.Executor()
        executor.run(static.default_startup_program())
        for size in 5, 8:
            (result,) = executor.run(feed={"x": np.ones([1, 2, size, 9], "f")}, fetch_list=[y])
            assert result.shape == (1, 5, size + size % 2, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: nn.Conv2D(3, 4, 3)(x), "does not fit a weight"),
        (lambda x: nn.Conv2D(4, 4, 9)(x), "does not fit axis 2"),
        (lambda x: nn.Conv2D(4, 4, 3, stride=0)(x), "stride"),
        (lambda x: nn.Conv2D(4, 4, 3, padding=-1)(x), "padding"),
        (lambda x: nn.Conv2D(4, 4, 3, padding=2**40)(x), "padding"),
        (lambda x: nn.Conv2D(4, 4, 3, padding=[1, 2, 3]), "padding"),
        (lambda x: nn.Conv2D(4, 6, 3, groups=4), "groups"),
        (lambda x: nn.Conv1D(4, 4, 3)(x), "3 dims"),
        (lambda x: nn.Conv2DTranspose(4, 4, 2, stride=2)(x, [20, 16]), "allows 14 to 15"),
        (lambda x: F.max_pool2d(x, 0), "kernel size"),
        (lambda x: F.avg_pool2d(x, 2, data_format="CHWN"), "data_format"),
        (lambda x: F.adaptive_avg_pool2d(x[:, :, :0], 2), "cannot be pooled"),
    ],
)
def test_refusals(image, call, message):
    with pytest.raises(ValueError, match=message):
        call(image)


def test_a_result_too_large_to_hold_is_refused(image):
    with pytest.raises((ValueError, MemoryError)):
        nn.Conv2D(4, 4, 3, padding=2**30, dilation=2**30)(image)
