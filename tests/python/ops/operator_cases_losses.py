"""Paddle's losses, and its operators for quantised models."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np
import op_references as ref

rng = np.random.default_rng(3)
X, Y = rng.uniform(-2, 2, [2, 3, 4]).astype("float32")
LOGS = ref.log_softmax(X, -1).astype("float32")
P, Q, SHARES = np.exp(LOGS), np.exp(ref.log_softmax(Y, -1)).astype("float32"), abs(Y[0])
CLASSES = np.array([[3], [0], [1]])
PICKED = -np.take_along_axis(LOGS, CLASSES, 1)
KEPT = PICKED * np.float32([[1], [0], [1]])  # without class 0
DIVERGENCE = Q * (np.log(Q) - LOGS)


def floats(*values):
    return np.float32(values)


def binary(p, labels, epsilon=0.0):
    return -labels * np.log(p + epsilon) - (1 - labels) * np.log(1 - p + epsilon)


def huber(error, delta):
    return np.where(abs(error) <= delta, error**2 / 2, delta * (abs(error) - delta / 2))


def norms(x):
    return np.linalg.norm(x, axis=1, keepdims=True)


# fmt: off
OUTPUTS = dict(cross_entropy="Y", cross_entropy2="Y", softmax_with_cross_entropy="Loss",
               kldiv_loss="Loss", log_loss="Loss", quantize_linear="Y", dequantize_linear="Y")
CASES = [
    ("cross_entropy", dict(X=P, Label=Q), dict(soft_label=True), -(Q * LOGS).sum(1, keepdims=True)),
    ("cross_entropy", dict(X=P, Label=CLASSES[:, 0]), {}, PICKED[:, 0]),
    ("cross_entropy2", dict(X=P, Label=CLASSES), dict(ignore_index=0), KEPT),
    ("softmax_with_cross_entropy", dict(Logits=X, Label=CLASSES), {}, dict(Loss=PICKED, Softmax=P)),
    ("softmax_with_cross_entropy", dict(Logits=P.T, Label=CLASSES.T),
     dict(axis=0, use_softmax=False, ignore_index=0), KEPT.T),
    ("nll_loss", dict(X=LOGS, Label=CLASSES[:, 0]), dict(reduction="none"), PICKED[:, 0]),
    ("nll_loss", dict(X=LOGS, Label=CLASSES[:, 0], Weight=SHARES), dict(ignore_index=0),
     dict(Out=(KEPT * SHARES[CLASSES]).sum() / SHARES[[3, 1]].sum(),
          Total_weight=SHARES[[3, 1]].sum())),
    ("kldiv_loss", dict(X=LOGS, Target=Q), {}, DIVERGENCE.mean()),
    ("kldiv_loss", dict(X=LOGS, Target=Q), dict(reduction="batchmean"), DIVERGENCE.sum(1).mean()),
    ("label_smooth", dict(X=P), dict(epsilon=0.2), 0.8 * P + 0.05),
    ("label_smooth", dict(X=P, PriorDist=Q[:1]), dict(epsilon=0.5), (P + Q[0]) / 2),
    ("accuracy", dict(Out=X[:, :2], Indices=np.array([[1, 3], [2, 1], [1, 0]]), Label=CLASSES), {},
     dict(Accuracy=np.float32(2 / 3), Correct=np.int32(2), Total=np.int32(3))),
    ("sigmoid_cross_entropy_with_logits", dict(X=X, Label=Q), {},
     binary(ref.sigmoid(X), Q).astype("float32")),
    ("sigmoid_cross_entropy_with_logits", dict(X=floats(0, 0, 0), Label=floats(1, 5, 0)),
     dict(ignore_index=5, normalize=True), floats(0.5, 0, 0.5) * np.log(floats(2))),
    ("bce_loss", dict(X=P, Label=Q), {}, binary(P, Q)),
    ("log_loss", dict(Predicted=P[:, :1], Labels=Q[:, :1]), dict(epsilon=0.1),
     binary(P, Q, 0.1)[:, :1]),
    ("rank_loss", dict(Label=Q[:, :1], Left=X[:, :1], Right=Y[:, :1]), {},
     binary(ref.sigmoid(X - Y), Q)[:, :1].astype("float32")),
    ("margin_rank_loss", dict(X1=X[:, :1], X2=Y[:, :1], Label=floats([1], [-1], [1])),
     dict(margin=1.0), (1 - floats([1], [-1], [1]) * (X - Y)[:, :1]).clip(0)),
    ("huber_loss", dict(X=X, Y=Y), dict(delta=1.5), dict(Out=huber(Y - X, 1.5), Residual=Y - X)),
    ("smooth_l1_loss", dict(X=X, Y=Y, InsideWeight=P, OutsideWeight=Q), dict(sigma=2.0),
     (4 * huber((X - Y) * P, 0.25) * Q).sum(1, keepdims=True)),
    ("cos_sim", dict(X=X, Y=Y[:1]), {},
     dict(Out=X @ Y[:1].T / norms(X) / norms(Y[:1]), XNorm=norms(X), YNorm=norms(Y[:1]))),
]

# With 4 bits the top level is 7, so a scale of 7 leaves only the rounding.
TIES, BITS = floats(-9, -2.5, 0.49999997, 0.5, 1.5, 9), dict(bit_length=4)
AWAY, EVEN = floats(-7, -3, 0, 1, 2, 7), floats(-8, -2, 0, 0, 2, 7)
TOP, TOPS, ZERO = abs(X).max(keepdims=True)[0], abs(X).max(0), floats(0)
LEVELS, BY_COLUMN = np.rint(X / TOP * 127), np.rint(X / TOPS * 127)
SUMS = dict(InState=floats(2), InAccum=floats(3))
LEARNT = dict(OutState=floats(2), OutAccum=1.5 + TOP, OutScale=(1.5 + TOP) / 2)
CASES += [
    ("fake_quantize_abs_max", dict(X=X), {}, dict(Out=LEVELS, OutScale=TOP)),
    ("fake_quantize_abs_max", dict(X=ZERO), {}, dict(Out=ZERO, OutScale=ZERO)),
    ("fake_quantize_dequantize_abs_max", dict(X=X), {}, LEVELS * TOP / 127),
    ("fake_channel_wise_quantize_abs_max", dict(X=X.T), {}, dict(Out=BY_COLUMN.T, OutScale=TOPS)),
    ("fake_channel_wise_quantize_dequantize_abs_max", dict(X=X), dict(quant_axis=1),
     BY_COLUMN * TOPS / 127),
    ("fake_quantize_range_abs_max", dict(X=TIES, InScale=floats(7)), dict(BITS, is_test=True),
     AWAY),
    ("fake_quantize_moving_average_abs_max", dict(X=TIES, InScale=floats(7)),
     dict(BITS, is_test=True, round_type=0), EVEN),
    ("fake_quantize_moving_average_abs_max", dict(X=X, InScale=ZERO, **SUMS), dict(moving_rate=0.5),
     dict(LEARNT, Out=np.rint(X / LEARNT["OutScale"] * 127).clip(-127, 127))),
    ("fake_quantize_dequantize_moving_average_abs_max", dict(X=TIES * 2, InScale=floats(14)),
     dict(BITS, is_test=True), AWAY * 2),
    ("moving_average_abs_max_scale", dict(X=X), dict(is_test=True), X),
    ("moving_average_abs_max_scale", dict(X=X, **SUMS), dict(moving_rate=0.5), LEARNT),
    ("fake_dequantize_max_abs", dict(X=AWAY, Scale=floats(3)), dict(max_range=6.0), AWAY / 2),
    ("dequantize_abs_max", dict(X=np.int8(AWAY), Scale=floats(3)), dict(max_range=6.0), AWAY / 2),
    ("fake_channel_wise_dequantize_max_abs", dict(X=LEVELS.T, Scales=TOPS), {},
     (LEVELS * TOPS / 127).T),
    ("fake_channel_wise_dequantize_max_abs", dict(X=LEVELS, Scales=[TOPS, floats(14)]),
     dict(quant_bits=[8, 4]), LEVELS * TOPS / 127 * 2),
    ("quantize_linear", dict(X=TIES, Scale=floats(7), ZeroPoint=ZERO), dict(BITS, quant_axis=-1),
     EVEN),
    ("quantize_linear", dict(X=X, Scale=TOPS, ZeroPoint=0 * TOPS), dict(quant_axis=1), BY_COLUMN),
    ("quantize_linear", dict(X=X, Scale=TOP, ZeroPoint=ZERO),
     dict(quant_axis=-1, only_observer=True), X),
    ("dequantize_linear", dict(X=np.int8(BY_COLUMN.T), Scale=TOPS, ZeroPoint=0 * TOPS), {},
     (BY_COLUMN * TOPS / 127).T),
]

REFUSALS = [
    (IndexError, "cross_entropy", dict(X=P, Label=-CLASSES), {}, ""),
    (ValueError, "fake_quantize_abs_max", dict(X=X), dict(bit_length=2**40), "bits"),
    (NotImplementedError, "quantize_linear", dict(X=X, Scale=TOP), dict(round_type=2),
     "'round_type'"),
    (NotImplementedError, "fake_quantize_range_abs_max", dict(X=X, InScale=TOP), {}, "'is_test'"),
    (ValueError, "fake_channel_wise_dequantize_max_abs", dict(X=X, Scales=[TOPS, TOP]),
     dict(quant_bits=[8]), "2 scales"),
]
# fmt: on
