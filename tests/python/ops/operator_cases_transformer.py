"""Cases for the parts of a Transformer that Paddle saves as one operator."""

# ruff: noqa: C408

import numpy as np
from scipy.special import erf, softmax

rng = np.random.default_rng(0)


def draw(*shape):
    return rng.uniform(-1, 1, shape).astype("float32")


X, SCORES, MASK = draw(2, 3, 4), draw(2, 2, 3, 3), draw(2, 1, 3, 3)
SCALE, SHIFT, QKV, QKV_BIAS = draw(4), draw(4), draw(3, 2, 2, 4), draw(3, 2, 2)
FIRST, SECOND, BIAS = draw(4, 4), draw(4, 4), draw(4)
ANGLES = np.arange(3)[:, None] / [1, 1e4]
UPSCALE = "upscale_in_train"


def normed(x, epsilon):
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt(x.var(-1, keepdims=True) + epsilon) * SCALE + SHIFT


def attended(x, mask):
    q, k, v = np.einsum("btf,phwf->pbhtw", x, QKV) + QKV_BIAS[:, None, :, None]
    weights = softmax(q @ k.swapaxes(2, 3) / 2**0.5 + mask, -1)
    return (weights @ v).swapaxes(1, 2).reshape(x.shape) @ FIRST


def gelu(x):
    return x * (1 + erf(x / 2**0.5)) / 2


OUTPUTS = {"fused_attention": "Y"}

CASES = [
    ("fused_softmax_mask", dict(X=SCORES, Mask=MASK), {}, softmax(SCORES + MASK, -1)),
    (
        "fused_softmax_mask_upper_triangle",
        dict(X=SCORES),
        {},
        softmax(np.where(np.tri(3), SCORES, -np.inf), -1),
    ),
    (
        "add_position_encoding",
        dict(X=X),
        dict(alpha=0.5, beta=2.0),
        np.float32(X / 2 + 2 * np.hstack([np.sin(ANGLES), np.cos(ANGLES)])),
    ),
    (
        "fused_attention",
        dict(X=X, QKVW=QKV, QKVBias=QKV_BIAS, SrcMask=MASK, OutLinearW=FIRST, OutLinearBias=BIAS)
        | dict(Ln2Scale=SCALE, Ln2Bias=SHIFT),
        dict(is_test=True, ln_epsilon=0.5, attn_dropout_rate=0.25, dropout_implementation=UPSCALE),
        normed(X + 0.75 * attended(X, MASK) + BIAS, 0.5),
    ),
    (
        "fused_attention",
        dict(X=X, QKVW=QKV.reshape(12, 4).T, QKVBias=QKV_BIAS.ravel(), OutLinearW=FIRST)
        | dict(LnScale=SCALE, LnBias=SHIFT),
        dict(is_test=True, pre_layer_norm=True, epsilon=0.5, transpose_qkv_wb=True, num_heads=2)
        | dict(add_residual=False, attn_dropout_implementation=UPSCALE, dropout_rate=0.25),
        0.75 * attended(normed(X, 0.5), 0),
    ),
    (
        "fused_feedforward",
        dict(X=X, Linear1Weight=FIRST, Linear1Bias=BIAS, Linear2Weight=SECOND)
        | dict(Ln2Scale=SCALE, Ln2Bias=SHIFT),
        dict(is_test=True, act_method="relu", ln2_epsilon=0.5, dropout1_rate=0.25, dropout2_rate=0),
        normed(X + 0.75 * np.maximum(X @ FIRST + BIAS, 0) @ SECOND, 0.5),
    ),
    (
        "fused_feedforward",
        dict(X=X, Linear1Weight=FIRST, Linear2Weight=SECOND, Linear2Bias=BIAS)
        | dict(Ln1Scale=SCALE, Ln1Bias=SHIFT),
        dict(is_test=True, act_method="gelu", pre_layer_norm=True, ln1_epsilon=0.5)
        | dict(dropout1_implementation=UPSCALE, dropout2_rate=0.25),
        X + 0.75 * (gelu(normed(X, 0.5) @ FIRST) @ SECOND + BIAS),
    ),
]

REFUSALS = [
    (
        NotImplementedError,
        "fused_feedforward",
        dict(X=X, Linear1Weight=FIRST, Linear2Weight=SECOND, Ln2Scale=SCALE, Ln2Bias=SHIFT),
        dict(is_test=False),
        "is_test",
    ),
]
