"""Every row of the table from Paddle's operators to umiak's ops, through Block.append_op."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import re

import numpy as np
import op_references as ref
import pytest
from op_values import assert_close, dtype_of

import umiak
from umiak import _C, static

rng = np.random.default_rng(0)
X, Y = rng.uniform(-2, 2, [2, 3, 4, 5])
POSITIVE, ROW, MATRIX = abs(X), Y[0, :, 0], Y[0]
FLAGS, INTEGERS = X > -1, np.array([7, -7, 2**53 + 1])
RAGGED = umiak.ragged.from_lengths(MATRIX, [3, 0, 1])
FP32, FP64, INT32, INT64 = 5, 6, 2, 3


def one(value, dtype="float32"):
    return np.array([value], dtype)


# fmt: off
UNARY = dict(abs=np.abs, ceil=np.ceil, cos=np.cos, erf=ref.erf, exp=np.exp, floor=np.floor,
             relu=lambda x: x.clip(0), sigmoid=ref.sigmoid, sign=np.sign, sin=np.sin, tanh=np.tanh,
             square=np.square, reciprocal=np.reciprocal, assign=np.copy, mean=np.mean)
BINARY = dict(elementwise_add=np.add, elementwise_sub=np.subtract, elementwise_mul=np.multiply,
              elementwise_div=np.divide, elementwise_max=np.maximum, elementwise_min=np.minimum,
              elementwise_mod=np.mod, elementwise_floordiv=np.floor_divide,
              elementwise_pow=np.power, equal=np.equal, not_equal=np.not_equal, less_than=np.less,
              less_equal=np.less_equal, greater_than=np.greater, greater_equal=np.greater_equal,
              logical_and=np.logical_and, logical_or=np.logical_or, logical_xor=np.logical_xor)
REDUCTIONS = dict(sum=X, mean=X, prod=X, max=X, min=X, all=FLAGS, any=~FLAGS)

# The operator, its inputs, its attributes, and the result.
CASES = [(name, dict(X=X), {}, function(X)) for name, function in UNARY.items()]
for name, function in BINARY.items():
    x, y = np.rint(POSITIVE) + 1, np.array([1.0, 2, 3, 2])
    x, y = (x > 1, y > 1) if "logical" in name else (x, y)
    CASES += [
        (name, dict(X=x, Y=x[1]), {}, function(x, x[1])),
        (name, dict(X=x, Y=y), dict(axis=1), function(x, y[:, None])),
        (name, dict(X=y, Y=x), dict(axis=1), function(y[:, None], x)),
    ]
for name, x in REDUCTIONS.items():
    function = getattr(np, name)
    CASES += [
        (f"reduce_{name}", dict(X=x), {}, function(x, 0)),
        (f"reduce_{name}", dict(X=x), dict(dim=[-1, 1], keep_dim=True),
         function(x, (1, 2), keepdims=True)),
        (f"reduce_{name}", dict(X=x), dict(dim=[1], reduce_all=True), function(x)),
    ]
for pool, word in enumerate(["SUM", "AVERAGE", "SQRT", "MAX", "MIN", "FIRST", "LAST"]):
    CASES += [("sequence_pool", dict(X=RAGGED), dict(pooltype=word, pad_value=9.0),
               ref.pool_segments(MATRIX, [0, 3, 3, 4], pool, 9))]
for word, pool in dict(SUM=ref.SUM, MEAN=ref.AVERAGE, MAX=ref.MAX, MIN=ref.MIN).items():
    CASES += [("segment_pool", dict(X=MATRIX, SegmentIds=np.array([0, 0, 0, 2])),
               dict(pooltype=word),
               ref.pool_segments(MATRIX, [0, 3, 3, 4], pool, 0))]
CASES += [
    ("log", dict(X=POSITIVE), {}, np.log(POSITIVE)),
    ("sqrt", dict(X=POSITIVE), {}, POSITIVE**0.5),
    ("rsqrt", dict(X=POSITIVE), dict(use_mkldnn=False), POSITIVE**-0.5),
    ("logical_not", dict(X=FLAGS), {}, ~FLAGS),
    ("elementwise_div", dict(X=INTEGERS, Y=one(2, "int64")), {}, np.array([3, -3, 2**52])),
    ("where", dict(Condition=FLAGS, X=X, Y=Y), {}, np.where(FLAGS, X, Y)),
    ("scale", dict(X=X), dict(scale=3.0, bias=1), 3 * X + 1),
    ("scale", dict(X=X), dict(scale=3, bias=1.0, bias_after_scale=False), 3 * (X + 1)),
    ("scale", dict(X=INTEGERS), dict(bias=2.0), INTEGERS + 2),
    ("scale", dict(X=np.int32([3, -5])), dict(scale=0.5), np.int32([1, -2])),
    ("sum", dict(X=[X]), {}, X),
    ("sum", dict(X=[X, Y, X]), {}, X + Y + X),
    ("fill_constant", {}, dict(shape=[2], value=1.5), np.float32([1.5, 1.5])),
    ("fill_constant", {}, dict(shape=[], value=3, dtype=INT64), np.array(3)),
    ("range", dict(Start=one(9, "int32"), End=one(0, "int32"), Step=one(-4, "int32")), {},
     np.int32([9, 5, 1])),
    ("linspace", dict(Start=one(0), Stop=one(1), Num=one(4, "int32")), dict(dtype=FP64),
     np.linspace(0, 1, 4)),
    ("cast", dict(X=X), dict(in_dtype=FP64, out_dtype=INT32), X.astype("int32")),
    ("reshape2", dict(X=X), dict(shape=[0, -1]), X.reshape(3, 20)),
    ("transpose2", dict(X=X), dict(axis=[1, 2, 0]), X.transpose(1, 2, 0)),
    ("squeeze2", dict(X=X[:1, :, :1]), dict(axes=[-1]), X[:1, :, 0]),
    ("squeeze2", dict(X=X[:1, :, :1]), {}, X[0, :, 0]),
    ("unsqueeze2", dict(X=X), dict(axes=[0, 2]), X[None, :, None]),
    ("concat", dict(X=[X, Y]), dict(axis=-1), np.concatenate([X, Y], -1)),
    ("stack", dict(X=[X, Y]), {}, np.stack([X, Y])),
    ("gather", dict(X=X, Index=np.array([3, 0])), dict(axis=1), X[:, [3, 0]]),
    ("gather", dict(X=X, Index=np.array([[2], [0]])), {}, X[[2, 0]]),
    ("diag", dict(Diagonal=ROW), {}, np.diag(ROW)),
    ("diag_v2", dict(X=ROW), dict(offset=1, padding_value=2.0), ref.diag(ROW, 2, 1)),
    ("diag_v2", dict(X=MATRIX), dict(offset=-1), np.diag(MATRIX, -1)),
    ("diagonal", dict(Input=X), {}, X.diagonal()),
    ("diagonal", dict(Input=X), dict(offset=1, axis1=2, axis2=0), X.diagonal(1, 2, 0)),
    ("diag_embed", dict(Input=MATRIX), {}, MATRIX[..., None] * np.eye(5)),
    ("diag_embed", dict(Input=MATRIX), dict(offset=1, dim1=2, dim2=0),
     ref.diag_embed(MATRIX, 1, 2, 0)),
    ("trace", dict(Input=X), {}, X.trace()),
    ("trace", dict(Input=X), dict(offset=1, axis1=2, axis2=1), X.trace(1, 2, 1)),
    ("fill_diagonal_tensor", dict(X=MATRIX, Y=ROW), dict(offset=1),
     ref.fill_diagonal_tensor(MATRIX, ROW, 1, 0, 1)),
    ("matmul_v2", dict(X=X, Y=MATRIX), dict(trans_y=True), X @ MATRIX.T),
    ("matmul_v2", dict(X=X, Y=MATRIX), dict(trans_x=True), X.swapaxes(1, 2) @ MATRIX),
    ("softmax", dict(X=X), {}, np.exp(ref.log_softmax(X, -1))),
    ("log_softmax", dict(X=X), dict(axis=1), ref.log_softmax(X, 1)),
    ("lookup_table_v2", dict(Ids=np.array([3, 1]), W=MATRIX), dict(padding_idx=1),
     MATRIX[[3, 1]] * [[1], [0]]),
    ("sequence_pool", dict(X=RAGGED), {}, ref.pool_segments(MATRIX, [0, 3, 3, 4], ref.AVERAGE, 0)),
]

REFUSALS = [
    (NotImplementedError, "no_such_op", dict(X=X), {}, "no_such_op"),
    (NotImplementedError, "relu", dict(X=X), dict(slope=1), "'slope'"),
    (NotImplementedError, "relu", dict(X=X, Bias=X), {}, "'Bias'"),
    (ValueError, "relu", dict(X=[X, X]), {}, "'X' holds 2"),
    (ValueError, "concat", {}, {}, "'X' holds 0"),
    (ValueError, "linspace", dict(Start=one(0), Stop=one(1)), {}, "'Num' holds 0"),
    (ValueError, "elementwise_add", dict(X=X, Y=ROW), dict(axis=3), "axis 3"),
    (ValueError, "cast", dict(X=X), dict(out_dtype=7), "7"),
    (ValueError, "sequence_pool", dict(X=RAGGED), dict(pooltype="MEDIAN"), "'MEDIAN'"),
    (ValueError, "sum", dict(X=[X, MATRIX]), {}, "[3, 4, 5] and [4, 5]"),
    (TypeError, "softmax", dict(X=X), dict(axis=0.5), "'axis'"),
]
# fmt: on


def run(name, inputs, attrs):
    program, feed, slots = static.Program(), {}, {}
    block = program.global_block()
    for slot, held in inputs.items():
        for i, value in enumerate(held if isinstance(held, list) else [held]):
            feed[f"{slot}{i}"] = value
            variable = block.create_var(f"{slot}{i}", value.shape, value.dtype)
            slots.setdefault(slot, []).append(variable)
    out = block.create_var("out")
    block.append_op(name, slots, {"Y" if name == "stack" else "Out": out}, attrs)
    return static.Executor().run(program, feed, [out], return_numpy=False)[0]


def test_every_operator_has_a_case():
    assert {case[0] for case in CASES} == set(_C.paddle_types())


@pytest.mark.parametrize(("name", "inputs", "attrs", "expected"), CASES, ids=[c[0] for c in CASES])
def test_operator(name, inputs, attrs, expected):
    result = run(name, inputs, attrs)
    assert dtype_of(result) == expected.dtype.name
    assert_close(result, expected)


@pytest.mark.parametrize(("error", "name", "inputs", "attrs", "values"), REFUSALS)
def test_refusal(error, name, inputs, attrs, values):
    with pytest.raises(error, match=f"(?=.*{name}).*{re.escape(values)}"):
        run(name, inputs, attrs)
