"""The activations that are compositions."""

from functools import partial

import numpy as np
import op_references as ref
from op_calls import data
from op_table import CUBE, ROW, X, case, floating
from op_values import ORDERED, REAL

activation = partial(case, takes=ORDERED, gives=floating, slack=2)


def elu(x, alpha, rate=1):
    return np.where(x > 0, x, alpha * np.expm1(x * rate))


def softplus(x, beta, threshold):
    return np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta)


def logit(x, epsilon):
    x = np.clip(x, epsilon, 1 - epsilon)
    return np.log(x / (1 - x))


def prelu(x, slopes, axis):
    if slopes.size != 1:
        slopes = np.expand_dims(slopes, tuple(range(1, x.ndim - axis)))
    return np.where(x > 0, x, x * (slopes.item() if slopes.size == 1 else slopes))


def rrelu(x, lower, upper, training):
    slopes = ref.uniform(x.shape, None, lower, upper, 0) if training else (lower + upper) / 2
    return np.where(x < 0, x * slopes, x)


def maxout(x, groups, axis):
    ref.need(x.ndim > 0)
    return x.reshape(*x.shape[:axis], x.shape[axis] // groups, groups, *x.shape[axis + 1 :]).max(
        axis + 1
    )


activation("elu", elu, X, 0.75)
activation("celu", lambda x, alpha: elu(x, alpha, 1 / alpha), X, 0.75)
activation("selu", lambda x, scale, alpha: scale * elu(x, alpha), X, 1.25, 1.5)
activation("softplus", softplus, X, 2.0, 3.0)
activation("mish", lambda x: x * np.tanh(np.logaddexp(0, x)), X)
activation("log_sigmoid", lambda x: -np.logaddexp(0, -x), X)
activation("logit", logit, data("nm", 0, 1), 0.125)
activation("softsign", lambda x: x / (1 + abs(x)), X)
activation("stanh", lambda x, inner, outer: outer * np.tanh(inner * x), X, 0.75, 1.5)
activation("hardtanh", np.clip, X, -1.0, 0.5)
activation("hardshrink", lambda x, limit: np.where(abs(x) < limit, 0, x), X, 0.75)
activation("softshrink", lambda x, limit: x - np.clip(x, -limit, limit), X, 0.75)
activation("tanhshrink", lambda x: x - np.tanh(x), X)
activation("thresholded_relu", lambda x, limit, value: np.where(x > limit, x, value), X, 0.5, -1.0)
activation("prelu", prelu, CUBE, data("b"), 1)
activation("prelu", prelu, X, data("1"), 1)
activation("swiglu", lambda x, y: x * ref.sigmoid(x) * y, X, ROW, tried=REAL)
for training in (False, True):
    activation("rrelu", rrelu, X, 0.125, 0.5, training)
case("maxout", maxout, data("n6m"), 3, 1, takes=ORDERED)
