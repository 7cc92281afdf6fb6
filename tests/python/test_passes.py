"""What a predictor folds and fuses, and what it has to leave alone."""

import numpy as np
import pytest

import umiak
from checks import noise
from fused_checks import batch_norm, check_rewritten, draw, filters, operators_run, run
from program_bytes import Model
from umiak import ragged

CHANNELS = 8
SHAPE = (2, CHANNELS, 3, 3)
ACTIVATIONS = [
    ("relu", {}),
    ("relu6", {}),
    ("relu6", {"threshold": 0.5}),
    ("brelu", {}),
    ("brelu", {"t_min": -0.5, "t_max": 1.0}),
    ("clip", {"min": -1.0, "max": 0.25}),
    ("clip", {"Min": np.float32([-0.5])}),
    ("hard_sigmoid", {}),
    ("hard_sigmoid", {"slope": -0.5, "offset": 0.25}),
    ("hard_swish", {}),
    ("hard_swish", {"threshold": 2.0, "scale": 4.0, "offset": 1.0}),
    ("leaky_relu", {}),
    ("leaky_relu", {"alpha": -3.0}),
]


@pytest.fixture
def model():
    return Model()


def conv(model, x=None, **more):
    more.setdefault("Filter", filters(CHANNELS, CHANNELS, 1, 1))
    return model.op("conv2d", Input=x or model.feed(3 * draw(*SHAPE)), **more)


def check(model, **left):
    """The results are right, and these operators are left beside the convolutions."""
    results = check_rewritten(model)
    assert {kind: n for kind, n in operators_run(model).items() if "conv" not in kind} == left
    return results


def test_as_written_runs_every_operator(model):
    bias = model.op("reshape2", X=draw(CHANNELS), shape=[1, -1, 1, 1])
    y = batch_norm(model, model.op("elementwise_add", X=conv(model), Y=bias), CHANNELS)
    model.fetch(model.op("relu", X=y))
    assert operators_run(model) == {"conv2d": 1}
    kinds = ["reshape2", "conv2d", "elementwise_add", "batch_norm", "relu"]
    assert operators_run(model, "--as-written") == dict.fromkeys(kinds, 1)


@pytest.mark.parametrize(("before", "after"), [(1.0, 1.0), (-2.0, 0.5), (0.0, -3.0), (2.0, 0.0)])
@pytest.mark.parametrize("residual", [None, SHAPE, (CHANNELS, 1, 1)])
def test_activations_between_scalings(model, before, after, residual):
    x = draw(*SHAPE) * 3
    x[1, 2, 1, 1] = np.nan
    for kind, attrs in ACTIVATIONS:
        y = model.op("scale", X=conv(model, model.feed(x)), scale=before, bias=0.75)
        y = model.op("elementwise_add", X=y, Y=model.feed(draw(*residual))) if residual else y
        y = model.op("scale", X=model.op(kind, X=y, **attrs), scale=after, bias=-1.0)
        model.fetch(model.op("elementwise_sub", X=np.float32([2]), Y=y))
    unabsorbed = 2 if after else len(ACTIVATIONS)  # no scaling joins a leaky ReLU
    check(model, scale=unabsorbed, elementwise_sub=unabsorbed)


def test_every_scaling_and_shift(model):
    y = model.op("elementwise_mul", X=draw(CHANNELS, 1, 1), Y=conv(model))
    y = model.op("elementwise_div", X=y, Y=draw(CHANNELS) ** 2 + 1, axis=1)
    y = model.op(
        "affine_channel", X=y, Scale=draw(CHANNELS), Bias=draw(CHANNELS), data_layout="NCHW"
    )
    y = model.op("dropout", X=model.op("assign", X=y), dropout_prob=0.25)
    y = model.op("scale", X=y, ScaleTensor=np.float32([3]), bias=1.0, bias_after_scale=False)
    check(model.fetch(batch_norm(model, y, CHANNELS, epsilon=0.5)))


def test_a_tiny_scale_survives_its_shift(model):
    y = conv(model, model.feed(draw(*SHAPE) * 1e15))
    check(model.fetch(model.op("scale", X=y, scale=1e-15, bias=1.0)))


@pytest.mark.parametrize(
    ("kind", "operands"),
    [
        ("elementwise_mul", {"Y": noise(3, 3)}),
        ("elementwise_mul", {"Y": noise(2), "axis": 0}),
        ("elementwise_sub", {"Y": noise(1, 1, CHANNELS, 1, 1)}),
        ("elementwise_add", {"Y": noise(3), "axis": 2}),
        ("elementwise_mul", {"Y": noise(1).astype("float64")}),
        ("elementwise_div", {"Y": np.float32([0])}),
        ("hard_swish", {"threshold": 0.0, "scale": -2.0}),
        ("sigmoid", {}),
    ],
)
def test_what_is_not_the_same_for_each_pixel_or_not_finite_stays(model, kind, operands):
    check(model.fetch(model.op(kind, X=conv(model), **operands)), **{kind: 1})


def test_a_layer_is_no_divisor(model):
    y = model.op("scale", X=conv(model), bias=100.0)
    check(model.fetch(model.op("elementwise_div", X=draw(1), Y=y)), elementwise_div=1)


def test_what_comes_too_late_stays(model):
    x = model.feed(draw(*SHAPE))
    rectified = [model.op("relu", X=conv(model)) for _ in range(3)]
    summed = [model.op("elementwise_add", X=conv(model), Y=x) for _ in range(2)]
    model.fetch(
        batch_norm(model, rectified[0], CHANNELS),
        model.op("relu6", X=rectified[1]),
        model.op("elementwise_add", X=rectified[2], Y=x),
        model.op("scale", X=summed[0], scale=2.0),
        model.op("elementwise_add", X=summed[1], Y=x),
    )
    check(model, batch_norm=1, relu6=1, elementwise_add=2, scale=1)


def test_a_product_of_any_rank_keeps_what_depends_on_the_rank(model):
    y = model.op("matmul_v2", X=model.feed(draw(4, 4, 4)), Y=draw(4, 4))
    model.fetch(model.op("elementwise_mul", X=y, Y=draw(4), axis=1))
    y = model.op("matmul_v2", X=model.feed(draw(4)), Y=draw(4, 4))
    model.fetch(model.op("elementwise_add", X=y, Y=draw(1, 4)))
    model.fetch(model.op("matmul_v2", X=model.feed(draw(4, 4)), Y=draw(4, 4), trans_x=True))
    model.fetch(model.op("matmul_v2", X=model.feed(draw(4, 4)), Y=draw(2, 4, 4)))
    check(model, matmul_v2=4, elementwise_mul=1)


def test_only_a_layer_takes_subnormals_for_0(model):
    x, tiny = np.ones((64, CHANNELS, 32, 32), np.float32), np.float32(1e-40)
    y = conv(model, model.feed(x), Filter=np.full((CHANNELS, CHANNELS, 1, 1), tiny))
    assert not run(model.fetch(y).predictor(), model.inputs)[0].numpy().any()
    assert (umiak.to_tensor(x * tiny) * 2).numpy().min() == 2 * tiny > 0


@pytest.mark.parametrize("slots", ["XY", "YX"])
def test_any_residual(model, slots):
    def with_lengths(*lengths):
        return ragged.from_lengths(umiak.to_tensor(draw(*SHAPE)), lengths)

    residuals = [draw(3), draw(2, *SHAPE), draw(), with_lengths(2)]
    residuals += [draw(*SHAPE).astype(dtype) for dtype in ("float64", "float16")]
    for residual in residuals:
        for x in draw(*SHAPE), with_lengths(1, 1):
            operands = conv(model, model.feed(x)), model.feed(residual)
            y = model.op("elementwise_add", **dict(zip(slots, operands)))
            model.fetch(model.op("hard_swish", X=y))
    y = model.op("elementwise_add", **dict(zip(slots, (conv(model), draw(3, 3)))))
    check(model.fetch(y))


def test_a_residual_that_does_not_fit_is_an_error(model):
    model.fetch(model.op("elementwise_add", X=conv(model), Y=model.feed(draw(5))))
    with pytest.raises(ValueError, match=r"conv2d.*\[5\]"):
        run(model.predictor(), model.inputs)


def test_two_layers_that_meet_in_a_sum(model):
    x = model.feed(draw(*SHAPE))
    first, second = (batch_norm(model, conv(model, x), CHANNELS) for _ in range(2))
    y = model.op("relu", X=model.op("elementwise_add", X=first, Y=second))
    check(model.fetch(conv(model, y)))


def test_a_value_that_is_fetched_or_read_twice_is_kept(model):
    fetched, twice, doubled = conv(model), conv(model), conv(model)
    model.fetch(fetched, *(model.op("relu", X=x) for x in (fetched, twice, twice)))
    check(model.fetch(model.op("elementwise_add", X=doubled, Y=doubled)), relu=3, elementwise_add=1)


@pytest.mark.parametrize("victim", ["x", "weight", "sum", "residual", "factor", "result"])
@pytest.mark.parametrize("in_branch", [False, True])
def test_a_variable_that_is_overwritten_at_any_point(model, victim, in_branch):
    holds = model.feed(np.array([True]))
    for moment in range(4):
        names = {
            "x": model.feed(draw(*SHAPE)),
            "residual": model.feed(draw(*SHAPE)),
            "weight": model.weight(filters(CHANNELS, CHANNELS, 1, 1)),
            "factor": model.weight(draw(1)),
        }
        steps = [
            ("sum", "conv2d", {"Input": "x", "Filter": "weight"}),
            ("scaled", "elementwise_mul", {"X": "sum", "Y": "factor"}),
            ("result", "elementwise_add", {"X": "scaled", "Y": "residual"}),
            ("rectified", "relu", {"X": "result"}),
        ]
        for place, (result, kind, slots) in enumerate(steps):
            if place == moment and victim in names:
                if in_branch:
                    model.begin_branch(holds)
                model.op("scale", names[victim], X=names[victim], scale=-2.0)
                model.block = 0
            names[result] = model.op(kind, **{slot: names[name] for slot, name in slots.items()})
        model.fetch(names["rectified"])
    check_rewritten(model)


def test_a_branch_reads_what_a_chain_would_hide(model):
    holds, y = model.feed(np.array([True])), conv(model)
    seen = model.op("fill_constant", shape=[1], value=1.0)
    model.begin_branch(holds)
    model.op("elementwise_mul", seen, X=y, Y=seen)
    model.block = 0
    check(model.fetch(seen, model.op("relu", X=y)), fill_constant=1, elementwise_mul=1, relu=1)


def test_layers_share_a_weight_that_is_also_fetched(model):
    values = filters(CHANNELS, CHANNELS, 1, 1)
    weight = model.weight(values)
    model.fetch(
        weight, *(batch_norm(model, conv(model, Filter=weight), CHANNELS) for _ in range(3))
    )
    np.testing.assert_array_equal(check(model)[0], values)


def test_a_fetched_constant_is_the_callers_own(model):
    constant = model.op("scale", X=model.op("fill_constant", shape=[2], value=3.0), scale=2.0)
    predictor = model.fetch(constant, constant).predictor()
    first, second = run(predictor, [])
    first[:] = 0
    assert second.tolist() == run(predictor, [])[0].tolist() == [6, 6]
    assert not operators_run(model)


@pytest.mark.parametrize("in_place", [False, True])
def test_batch_norm_with_trainable_statistics_stays(model, in_place):
    state = {"Mean": model.weight(draw(CHANNELS)), "Variance": model.weight(draw(CHANNELS) ** 2)}
    outputs = {f"{slot}Out": name if in_place else slot for slot, name in state.items()}
    y = batch_norm(
        model, conv(model), CHANNELS, outputs=outputs, trainable_statistics=True, **state
    )
    check(model.fetch(y, state["Mean"]), batch_norm=1)  # which also finds a weight that changes


def test_batch_norm_names_its_statistics_as_outputs(model):
    state = {
        "Mean": model.weight(draw(CHANNELS)),
        "Variance": model.weight(draw(CHANNELS) ** 2 + 1),
    }
    outputs = {"SavedMean": "unread", **{f"{slot}Out": name for slot, name in state.items()}}
    check(model.fetch(batch_norm(model, conv(model), CHANNELS, outputs=outputs, **state)))


def test_quantised_weights_are_dequantised_once(model):
    levels = (draw(CHANNELS, CHANNELS, 1, 1) * 30).astype("int8")
    scales = draw(CHANNELS) ** 2
    for weight in [
        model.op("dequantize_linear", X=levels, Scale=scales, ZeroPoint=0 * scales, quant_axis=0),
        model.op("fake_dequantize_max_abs", X=levels, Scale=scales[:1], max_range=127.0),
        model.op("fake_channel_wise_dequantize_max_abs", X=levels, Scales=scales, quant_bits=[8]),
        model.op("fake_quantize_dequantize_abs_max", X=np.sign(levels).astype("float32")),
    ]:
        model.fetch(model.op("relu", X=conv(model, Filter=weight)))
    check(model)


def attention(model, q, k, v, mask=None, old=False, dropout="upscale_in_train", axis=-1):
    q = model.op("scale", X=model.feed(q), scale=0.5)
    if old:
        scores = model.op("matmul", X=q, Y=model.feed(k), transpose_Y=True, alpha=0.25)
    else:
        scores = model.op("matmul_v2", X=q, Y=model.feed(np.swapaxes(k, -1, -2).copy()))
        scores = model.op("scale", X=scores, scale=-2.0)
    if mask is not None:
        scores = model.op("elementwise_add", X=scores, Y=model.feed(mask))
    weights = model.op("softmax", X=scores, axis=axis)
    dropped = model.op("dropout", X=weights, dropout_prob=0.5, dropout_implementation=dropout)
    model.fetch(model.op("matmul_v2", X=dropped, Y=model.feed(v)))
    return weights


@pytest.mark.parametrize("old", [False, True])
def test_attention_is_one_operator_whatever_its_operands(model, old):
    q, k, v = draw(2, 3, 101, 5), draw(2, 3, 7, 5), draw(2, 3, 7, 4)
    for mask in (
        None,
        draw(2, 1, 1, 7),
        draw(101, 1),
        draw(4, 1, 1, 1, 7),
        draw(7).astype("float64"),
    ):
        attention(model, q, k, v, mask, old)
    attention(model, q[0], k[0], v[0], old=old)
    attention(model, q, k[:, :1], v[:1], old=old)
    attention(model, q[:1], k[:1], v[:1], draw(2, 1, 1, 7), old)
    check(model, attention=8)


def test_what_only_looks_like_attention_stays(model):
    operands = draw(1, 2, 3, 4), draw(1, 2, 3, 4), draw(1, 2, 3, 4)
    attention(model, *operands, axis=2)
    attention(model, *operands, dropout="downgrade_in_infer")
    model.fetch(attention(model, *operands))
    check(model, scale=6, matmul_v2=6, softmax=3, dropout=3)
