"""Draws, with parameters that leave one outcome. test_random_draws.py checks the distributions."""

from functools import partial

import numpy as np
import op_references as ref
from op_calls import data, size
from op_table import always, coarse, create, discrete
from op_values import ANY, ORDERED, REAL

from umiak._C import ops

FLAGS = coarse("nm", 0, 1)
draws = partial(discrete, takes=REAL)


def randperm(count):
    order = []
    for i, unit in enumerate(ref.unit_draws([count], 0)[0]):
        order.append(i)
        place = int(unit * (i + 1))
        order[i], order[place] = order[place], i
    return np.array(order, int)


def is_far_from_zero(op):
    return lambda flags: ops.minimum(op(flags * 100), 1)


def last_of_each_row(weights, count, replacement):
    ref.need(weights.ndim > 0)
    return np.full([*weights.shape[:-1], count], weights.shape[-1] - 1)


def draw_the_last(weights, *attributes):
    if weights.ndim > 0:
        weights = weights * ops.cast(
            ops.equal(ops.arange(0, 3, 1, weights.dtype), 2), weights.dtype
        )
    return ops.multinomial(weights, *attributes)


draws("bernoulli", lambda p: ref.unit_draws(p.shape, 0)[0] < p, data("nm", 0, 1))
for op in ("poisson", "standard_gamma"):
    draws(op, np.array, FLAGS, tried=ANY[1:], through=is_far_from_zero(getattr(ops, op)))
draws(
    "binomial",
    np.multiply,
    coarse("nm", 0, 40),
    coarse("m", 0, 1),
    takes=ORDERED,
    gives=always("int64"),
)
for count, replacement in [(4, True), (1, False)]:
    draws(
        "multinomial",
        last_of_each_row,
        data("n3", 0.5, 2),
        count,
        replacement,
        gives=always("int64"),
        through=draw_the_last,
    )
create("randperm", randperm, size("l"), gives=always("int64"))
