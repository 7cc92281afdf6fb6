"""Cases for the operators that only Paddle 3 has."""

# ruff: noqa: C408

import numpy as np
from scipy.special import expit

X = np.float32([[0.5, 1.5, -2.5, 0.26], [4, -1.34, 2, 7]])
GAPPED = np.where(X > 3, np.nan, X)
W = np.arange(12, dtype="float32").reshape(3, 4)
SHIFTS = dict(X=np.int32([5, -9]), Y=np.int32([1, 2]))

CASES = [
    ("pd_op.share_data_", dict(X=X), {}, X),
    ("pd_op.rint", dict(X=X), {}, np.round(X)),
    ("pd_op.trunc_divide", dict(X=np.int64([7, -7]), Y=np.int64([2, 2])), {}, np.int64([3, -3])),
    ("pd_op.copysign", dict(X=W[:2], Y=X), {}, np.copysign(W[:2], X)),
    ("pd_op.bitwise_left_shift", SHIFTS, {}, np.int32([10, -36])),
    ("pd_op.bitwise_right_shift", SHIFTS, {}, np.int32([2, -3])),
    ("pd_op.reduce_as", dict(X=W, Target=W[:, :1]), {}, W.sum(1, keepdims=True)),
    ("pd_op.masked_fill", dict(X=X, Mask=X > 1, Value=np.float32([9])), {}, np.where(X > 1, 9, X)),
    ("pd_op.swiglu", dict(X=X), {}, X[:, :2] * expit(X[:, :2]) * X[:, 2:]),
    ("pd_op.swiglu", dict(X=X, Y=X + 1), {}, X * expit(X) * (X + 1)),
    ("pd_op.nansum", dict(X=GAPPED), dict(axis=[1]), np.float32([-0.24, 0.66])),
    (
        "pd_op.rms_norm",
        dict(X=X, Scale=W[1]),
        dict(normalized_shape=[4], epsilon=0.5),
        dict(Y=X / np.sqrt((X**2).mean(1, keepdims=True) + 0.5) * W[1]),
    ),
    (
        "pd_op.baddbmm",
        dict(Input=W[None, :2, :3], X=X[None], Y=W.T[None]),
        dict(alpha=2.0, beta=3.0),
        2 * X[None] @ W.T + 3 * W[:2, :3],
    ),
    (
        "pd_op.linear_v2",
        dict(X=X, Weight=W, Bias=W[:, 0]),
        dict(transpose_weight=True),
        X @ W.T + W[:, 0],
    ),
]

EAGER_CASES = [
    ("pd_op.std", dict(X=X), dict(axis=[0], correction=0.0), X.std(0)),
    ("pd_op.var", dict(X=X), dict(axis=[1]), X.var(1, ddof=1)),
    (
        "pd_op.arange",
        dict(Start=np.int64([1]), End=np.int64([6]), Step=np.int64([2])),
        dict(dtype=5),
        np.float32([1, 3, 5]),
    ),
]
