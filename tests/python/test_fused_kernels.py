"""Each kernel of a predictor's layers, over shapes that reach its edges."""

from itertools import product

import numpy as np
import pytest

import layer_references
import umiak
from fused_checks import (
    assert_near,
    batch_norm,
    check_rewritten,
    draw,
    each_instruction_set,
    filters,
    operators_run,
    run,
    widened,
)
from program_bytes import Model
from umiak import profiler, ragged
from umiak.nn import functional as F

SAME = {"padding_algorithm": "SAME"}


def reference(x, weight, bias, transposed=False, **attrs):
    ones = [1] * (x.ndim - 2)
    return (layer_references.conv_transpose if transposed else layer_references.conv)(
        *map(widened, (x, weight, bias)),
        attrs.get("strides", ones),
        [] if "padding_algorithm" in attrs else attrs.get("paddings", [0, 0] * len(ones)),
        attrs.get("dilations", ones),
        attrs.get("groups", 1),
        *(attrs.get(name, ()) for name in ("output_size", "output_padding") if transposed),
    )


def check_convolutions(cases, transposed=False):
    """Each case is the image's shape, the weight's and the attributes. It runs with the channels
    last and only a bias, and with them first and all that a layer can absorb."""
    model, expected = Model(), []
    for shape, weight_shape, attrs in cases:
        kind = ("conv3d" if len(shape) == 5 else "conv2d") + "_transpose" * transposed
        x, weight = draw(*shape), filters(*weight_shape)
        bias = draw(weight_shape[1] * attrs.get("groups", 1) if transposed else len(weight))
        y = reference(x, weight, bias, transposed, **attrs)
        expected.append(np.moveaxis(y, 1, -1))
        last = model.feed(np.moveaxis(x, 1, -1).copy())
        model.fetch(
            model.op(kind, Input=last, Filter=weight, Bias=bias, data_format="NHWC", **attrs)
        )
        z = batch_norm(
            model, model.op(kind, Input=model.feed(x), Filter=weight, **attrs), len(bias)
        )
        z = model.op("elementwise_add", X=z, Y=model.feed(draw(*y.shape)))
        model.fetch(model.op("hard_swish", X=z))
    for actual, y in zip(check_rewritten(model)[::2], expected):
        assert_near(actual, y)
    assert all(kind.startswith("conv") for kind in operators_run(model))


def test_pointwise():
    sizes = product([(1, 1), (3, 17), (8, 8), (24, 5)], [(1, 1), (1, 7), (3, 3), (5, 13)])
    cases = [((2, c, *size), (n, c, 1, 1), {}) for (c, n), size in sizes]
    cases += [((1, 1100, 2, 5), (19, 1100, 1, 1), {}), ((1, 32, 20, 21), (300, 32, 1, 1), {})]
    cases += [((1, 8, 5, 5), (9, 8, 1, 1), {"strides": [2, 1], "paddings": [0, 1, 2, 0]})]
    check_convolutions(cases)


@pytest.mark.parametrize(("kernel", "stride"), list(product([3, 5, 7], [1, 2])))
def test_depthwise(kernel, stride):
    half = {"paddings": [kernel // 2] * 4}
    cases = [
        (8, (1, 1), half),
        (24, (2, 19), half),
        (16, (kernel, kernel + 8), {}),
        (12, (4, 9), {"paddings": [0, kernel, kernel - 1, 1]}),
        (8, (2, 3), {"paddings": [kernel + 2, kernel + 1, 40, 35]}),
        (19, (3, 10), half),
        (3, (6, 5), SAME),
        (8, (6, 16), SAME),
        (8, (8, 8), {"paddings": [kernel] * 4, "dilations": [2, 1]}),
        (32, (14, 25), half),
    ]
    check_convolutions(
        ((2, c, *size), (c, 1, kernel, kernel), {"groups": c, "strides": [stride] * 2, **attrs})
        for c, size, attrs in cases
    )


def test_depthwise_windows_that_are_not_square():
    attrs = {"groups": 24, "paddings": [2, 2, 1, 1]}
    windows = [(1, 1), (1, 3), (4, 5), (5, 3), (7, 5), (3, 1), (11, 1), (11, 7), (12, 3)]
    check_convolutions(
        ((1, 24, 13, 11), (24, 1, *window), {**attrs, "strides": strides})
        for window, strides in product(windows, [[1, 1], [2, 1], [1, 2]])
    )


@pytest.mark.parametrize("stride", [1, 2])
def test_an_image_in_a_few_planes(stride):
    widths = [20 * stride + 4, 32 * stride, 48 * stride + 1, 64 * stride - 1, 113 * stride]
    cases = [((2, 3, 5, width), (8, 3, 3, 3), {"paddings": [1] * 4}) for width in widths]
    cases += [
        ((1, 1, 7, 70), (28, 1, 5, 5), SAME),
        ((3, 7, 2, 60), (4, 7, 2, 4), {}),
        ((1, 3, 3, 50), (12, 3, 7, 7), {"paddings": [9, 8, 3, 2]}),
        ((1, 2, 2, 1), (20, 2, 1, 2), {"paddings": [0, 1, 70, 110]}),
        ((2, 3, 90), (16, 3, 3), {"paddings": [2, 0]}),
    ]
    model, expected = Model(), []
    for shape, weight_shape, attrs in cases:
        x, weight, bias = draw(*shape), filters(*weight_shape), draw(weight_shape[0])
        attrs = {**attrs, "strides": [3 - stride, stride][4 - x.ndim :]}
        expected.append(np.maximum(reference(x, weight, bias, **attrs), 0))
        y = model.op("conv2d", Input=model.feed(x), Filter=weight, Bias=bias, **attrs)
        model.fetch(model.op("relu", X=y))
    for actual, y in zip(check_rewritten(model), expected):
        assert_near(actual, y)
    check_convolutions(cases[:1])  # with a residual


def excitation(model, x, channels):
    gate = model.op("pool2d", X=x, pooling_type="avg", global_pooling=True, ksize=[1, 1])
    gate = model.op("relu", X=model.op("conv2d", Input=gate, Filter=filters(4, channels, 1, 1)))
    return model.op("sigmoid", X=model.op("conv2d", Input=gate, Filter=draw(channels, 4, 1, 1)))


@pytest.mark.parametrize("form", ["gate last", "gate first", "numbered axis"])
def test_a_gate_goes_into_the_layer_that_follows(form):
    cases = [
        ((3, 24, 9, 50), (8, 24, 1, 1), {}),
        ((2, 19, 10, 13), (40, 19, 1, 1), {}),
        ((1, 1, 8, 8), (1, 1, 1, 1), {}),
        ((2, 16, 20, 20), (16, 16, 1, 1), {}),
        ((2, 16, 20, 20), (16, 16, 3, 3), {"paddings": [1, 1]}),
        ((2, 24, 3, 3), (24, 24, 1, 1), {}),
        ((2, 8, 12, 12), (4, 8, 1, 1), {"paddings": [0, 1]}),
        ((2, 8, 12, 12), (4, 8, 1, 1), {"strides": [2, 1], **SAME}),
        ((2, 8, 12, 12), (4, 4, 1, 1), {"groups": 2}),
        ((0, 8, 12, 12), (4, 8, 1, 1), {}),
    ]
    model = Model()
    for shape, weight, attrs in cases:
        x = model.op("tanh", X=model.feed(draw(*shape)))  # a result, which could be overwritten
        pair = {"X": x, "Y": excitation(model, x, shape[1])}
        if form == "gate first":
            pair = {"X": pair["Y"], "Y": x}
        elif form == "numbered axis":
            pair.update(Y=model.op("reshape2", X=pair["Y"], shape=[0, shape[1]]), axis=0)
        y = model.op("elementwise_mul", **pair)
        y = model.op("conv2d", Input=y, Filter=filters(*weight), **attrs)
        if weight[0] == shape[1]:
            y = model.op("elementwise_add", X=y, Y=x)
        else:
            y = model.op("conv2d", Input=y, Filter=filters(5, weight[0], 1, 1))
        model.fetch(model.op("hard_swish", X=y))
    check_rewritten(model)
    assert "elementwise_mul" not in operators_run(model)


def test_a_gate_of_another_shape_or_with_another_reader():
    model = Model()
    x = model.feed(draw(2, 8, 12, 12))
    for axes in [[1], [0, 2, 3], [3]]:
        y = model.op(
            "elementwise_mul", X=x, Y=model.op("reduce_mean", X=x, dim=axes, keep_dim=True)
        )
        model.fetch(model.op("conv2d", Input=y, Filter=filters(4, 8, 1, 1)))
    y = model.op("elementwise_mul", X=x, Y=excitation(model, x, 8))
    model.fetch(y).fetch(model.op("conv2d", Input=y, Filter=filters(4, 8, 1, 1)))
    check_rewritten(model)
    assert operators_run(model)["elementwise_mul"] == 1


@pytest.mark.parametrize("padding", [0, 1, 2, "SAME"])
def test_winograd(padding):
    attrs = SAME if padding == "SAME" else {"paddings": [padding] * 4}
    sizes = [(n, 11 - n) for n in range(1, 11)] + [(1, 1)]
    cases = [
        ((1 + size[0] % 2, 16, *size), (16, 16, 3, 3), attrs)
        for size in sizes
        if padding or min(size) >= 3
    ]
    cases += [((3, 24, 13, 18), (40, 24, 3, 3), attrs), ((1, 20, 6, 6), (28, 20, 3, 3), attrs)]
    cases += [((2, 272, 5, 7), (248, 272, 3, 3), attrs)]  # so many filters get the small patch
    check_convolutions(cases)


def depthwise(channels, kernel, strides=(1, 1), padding=None):
    paddings = padding or [kernel // 2] * 4
    attrs = {"groups": channels, "strides": list(strides), "paddings": paddings}
    return "conv2d", (channels, 1, kernel, kernel), attrs


def pointwise(channels, results):
    return "conv2d", (results, channels, 1, 1), {}


def doubling(channels, results):
    return "conv2d_transpose", (channels, results, 2, 2), {"strides": [2, 2]}


SERIES = {
    "a block": ((1, 16, 90, 70), [pointwise(16, 48), depthwise(48, 3), pointwise(48, 16)]),
    "a stem": (
        (3, 3, 70, 210),
        [("conv2d", (16, 3, 3, 3), {"strides": [1, 2], "paddings": [1, 1]}), depthwise(16, 3)],
    ),
    "low lines": ((9, 40, 3, 200), [depthwise(40, 5), pointwise(40, 56), depthwise(56, 5, (2, 1))]),
    "strides past the window": ((2, 8, 97, 140), [pointwise(8, 24), depthwise(24, 3, (4, 2))]),
    "lines of only padding": (
        (3, 8, 40, 120),
        [pointwise(8, 16), depthwise(16, 3, padding=[5, 6, 0, 2]), depthwise(16, 7)],
    ),
    "strips": (
        (3, 16, 90, 70),
        [
            ("conv2d", (16, 1, 1, 7), {"groups": 16, "paddings": [0, 3]}),
            ("conv2d", (16, 1, 11, 1), {"groups": 16, "paddings": [5, 0]}),
            ("conv2d", (16, 1, 1, 1), {"groups": 16}),
        ],
    ),
    "upsampling": ((1, 24, 61, 75), [doubling(24, 24), depthwise(24, 3), doubling(24, 1)]),
    "longer than the cache": ((1, 32, 40, 170), [depthwise(32, 5), pointwise(32, 32)] * 6),
}


@pytest.mark.parametrize("name", SERIES)
def test_layers_that_run_together_by_lines(name):
    shape, layers = SERIES[name]
    model = Model()
    y = model.feed(draw(*shape))
    for kind, weight, attrs in layers:
        y = model.op("hard_swish", X=model.op(kind, Input=y, Filter=filters(*weight), **attrs))
    channels = layers[-1][1][kind.endswith("transpose")]
    y = model.op("conv2d", Input=y, Filter=filters(1, channels, 1, 1))
    size = run(model.fetch(y).predictor(False), model.inputs)[0].shape
    y = model.op("conv2d", Input=model.feed(draw(*size)), Filter=filters(64, 1, 1, 1))
    y = model.op("conv2d", Input=y, Filter=filters(3, 64, 1, 1))
    model.fetch(model.op("elementwise_add", X=y, Y=model.feed(draw(size[0], 3, *size[2:]))))
    check_rewritten(model)
    predictor = model.predictor()
    with profiler.Profiler(on_trace_ready=lambda _: None) as recorded:
        run(predictor, model.inputs)
    first = next(event for event in recorded._events if event.name == "conv_series")
    assert first.inner[0].name == "convs_by_lines"


def test_other_convolutions():
    check_convolutions(
        [
            ((1, 16, 5, 6), (16, 16, 3, 3), {"paddings": [0, 9, 7, 1]}),
            ((2, 3, 9, 8), (10, 3, 3, 3), {"strides": [2, 2], "paddings": [1] * 4}),
            ((2, 12, 5, 6), (18, 4, 3, 2), {"groups": 3, "dilations": [1, 2]}),
            ((1, 4, 5, 5), (8, 1, 3, 3), {"groups": 4}),
            ((1, 8, 3, 3), (4, 2, 1, 1), {"groups": 4}),
            ((1, 8, 6, 9), (8, 1, 2, 5), {"groups": 8, "strides": [3, 1]}),
            ((1, 130, 4, 4), (7, 130, 3, 3), SAME),
            ((1, 160, 1, 20), (70, 160, 1, 3), SAME),  # the threads share its filters
            ((2, 8, 21), (8, 1, 5), {"groups": 8, "paddings": [2, 3]}),
            ((2, 16, 9), (16, 16, 3), {}),
            ((2, 8, 3, 4, 5), (8, 1, 3, 3, 3), {"groups": 8, "paddings": [1] * 6}),
            ((1, 16, 2, 4, 5), (16, 16, 1, 3, 3), {}),
            ((1, 9, 2, 3, 4), (5, 9, 1, 1, 1), {}),
        ]
    )


def test_transposed_windows_that_tile():
    shapes = product([(1, 1), (1, 3), (5, 1), (24, 9)], [(1, 1), (2, 2), (3, 1), (1, 2), (2, 3)])
    cases = [((2, c, 3, 7), (c, n, *k), {"strides": list(k)}) for (c, n), k in shapes]
    check_convolutions([*cases, ((1, 32, 20, 20), (32, 16, 2, 2), {"strides": [2, 2]})], True)


def test_other_transposed_convolutions():
    doubling = {"strides": [2, 2]}
    cases = [
        ((2, 8, 3, 4), (8, 5, 3, 3), {**doubling, "paddings": [1, 0, 2, 1]}),
        ((2, 8, 3, 4), (8, 5, 1, 1), doubling),
        ((2, 8, 3, 4), (8, 5, 2, 2), {**doubling, "output_size": [7, 8]}),
        ((2, 8, 3, 4), (8, 5, 2, 2), {**doubling, "output_padding": [0, 1]}),
        ((2, 8, 3, 4), (8, 5, 2, 2), {**doubling, "dilations": [2, 1]}),
        ((2, 8, 3, 4), (8, 5, 2, 2), {**doubling, **SAME}),
        ((2, 8, 3, 4), (8, 3, 2, 2), {**doubling, "groups": 2}),
        ((2, 8, 3, 4), (8, 1, 4, 4), {**doubling, "groups": 8}),
        ((2, 3, 5), (3, 4, 2), {"strides": [2]}),
        ((1, 3, 2, 2, 3), (3, 4, 2, 2, 2), {"strides": [2, 2, 2]}),
    ]
    check_convolutions(cases, True)


@pytest.mark.parametrize(
    ("kind", "attrs"),
    [
        ("matmul_v2", {}),
        ("matmul_v2", {"trans_y": True}),
        ("matmul", {"alpha": -0.5}),
        ("matmul", {"transpose_Y": True}),
        ("mul", {}),
    ],
)
def test_products(kind, attrs):
    model = Model()
    leads = [(), (1,), (0,), (13,), (2, 5), (2, 1, 2, 3)]
    cases = [*product(leads, [(1, 1), (6, 19)]), ((7,), (1100, 8)), ((200,), (40, 330))]
    for lead, (depth, columns) in cases[2 * (kind == "mul") :]:
        weight = filters(columns, depth)
        weight = weight if True in attrs.values() else weight.T.copy()
        more = {"x_num_col_dims": len(lead)} if kind == "mul" else attrs
        y = model.op(kind, X=model.feed(draw(*lead, depth)), Y=weight, **more)
        y = model.op("elementwise_add", X=y, Y=draw(columns))
        y = model.op("elementwise_add", X=model.feed(draw(*lead, columns)), Y=y)
        model.fetch(model.op("relu", X=y))
    check_rewritten(model)
    assert set(operators_run(model)) == {kind}


def test_a_ragged_batch_keeps_its_offsets():
    model = Model()
    rows = model.feed(ragged.from_lengths(umiak.to_tensor(draw(5, 2, 2, 2)), [2, 0, 3]))
    for y, channels in [
        (model.op("mul", X=rows, Y=draw(8, 3)), 3),
        (model.op("conv2d", Input=rows, Filter=draw(4, 2, 1, 1)), 4),
    ]:
        model.fetch(model.op("relu", X=batch_norm(model, y, channels)))
    model.fetch(model.op("relu", X=model.op("matmul_v2", X=rows, Y=draw(2, 3))))
    check_rewritten(model)
    assert [y.lod() for y in run(model.predictor(), model.inputs)] == [[[0, 2, 2, 5]]] * 3


@pytest.mark.parametrize("shape", [(0, 16, 4, 4), (2, 16, 0, 4)])
def test_an_empty_image(shape):
    model = Model()
    x = model.feed(draw(*shape))
    for weight, groups in [((16, 16, 3, 3), 1), ((16, 1, 3, 3), 16), ((16, 16, 1, 1), 1)]:
        y = model.op("conv2d", Input=x, Filter=draw(*weight), groups=groups, paddings=[2, 2])
        model.fetch(model.op("relu", X=batch_norm(model, y, 16)))
    check_rewritten(model)


def test_a_layer_outlives_a_change_of_instruction_set():
    model = Model()
    model.fetch(model.op("conv2d", Input=model.feed(draw(1, 16, 5, 5)), Filter=draw(16, 16, 3, 3)))
    predictor = model.predictor()
    (first,) = run(predictor, model.inputs)
    for _ in each_instruction_set():
        assert run(predictor, model.inputs)[0].tolist() == first.tolist()


def test_a_nan_reaches_at_most_three_pixels_further():
    for place in range(8, 12):
        model, x = Model(), draw(2, 16, 20, 20)
        x[0, 3, place, place] = np.nan
        y = model.op("conv2d", Input=model.feed(x), Filter=draw(16, 16, 3, 3), paddings=[1, 1])
        model.fetch(model.op("relu", X=y))
        spoilt = np.isnan(run(model.predictor(), model.inputs)[0].numpy())
        assert spoilt[0, :, place - 1 : place + 2, place - 1 : place + 2].all()
        spoilt[0, :, place - 4 : place + 5, place - 4 : place + 5] = False
        assert not spoilt.any()


def winograd_errors(x, weight):
    """The largest on any instruction set: over the window's sum of |x w|, and over that sum with
    each |x| as large as any of its channel within four pixels."""
    model = Model()
    model.fetch(model.op("conv2d", Input=model.feed(x), Filter=weight, paddings=[1, 1]))
    x, weight = umiak.to_tensor(widened(x)), umiak.to_tensor(widened(weight))
    exact = F.conv2d(x, weight, padding=1)
    in_window = F.conv2d(x.abs(), weight.abs(), padding=1)
    nearby = F.conv2d(F.max_pool2d(x.abs(), 9, 1, 4), weight.abs().sum([2, 3], keepdim=True))
    errors = umiak.stack(
        [(run(model.predictor(), model.inputs)[0] - exact).abs() for _ in each_instruction_set()]
    )
    return float((errors / in_window).max()), float((errors / nearby).max())


@pytest.mark.parametrize(("channels", "results"), [(16, 16), (256, 16), (512, 136)])
def test_the_error_of_winograd(channels, results):
    x, weight = draw(1, channels, 12, 12), draw(results, channels, 3, 3)
    for alike in [(x, weight), (abs(x) + 100, weight), (abs(x), abs(weight))]:
        assert max(winograd_errors(*alike)) < 5e-6
    for spiky in [(x**9, weight), (x**9, weight**9)]:
        assert winograd_errors(*spiky)[1] < 1e-5


def test_a_large_global_average_and_its_gradient():
    values = draw(2, 24, 48, 50)
    x = umiak.to_tensor(values, stop_gradient=False)
    mean = F.adaptive_avg_pool2d(x, 1)
    assert_near(mean.numpy(), values.mean((2, 3), "float64", keepdims=True))
    (mean.sum() * 48 * 50).backward()
    assert_near(x.grad.numpy(), np.ones_like(values))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("channels", [3, 9, 17, 32, 47, 64, 70, 121])
def test_a_max_pool_over_several_vectors_of_channels(channels, dtype):
    values = draw(2, channels, 4, 6).round().astype(dtype)  # so that there are ties

    def windows(x):
        return x.reshape(-1, channels, 2, 2, 3, 2).swapaxes(3, 4).reshape(-1, channels, 2, 3, 4)

    places = windows(np.broadcast_to(np.arange(24), (2, channels, 24)))
    first = np.take_along_axis(places, windows(values).argmax(-1)[..., None], -1)[..., 0]
    for _ in each_instruction_set():
        best, where = F.max_pool2d(umiak.to_tensor(values), 2, return_mask=True)
        np.testing.assert_array_equal(best.numpy(), windows(values).max(-1))
        np.testing.assert_array_equal(where.numpy(), first)
