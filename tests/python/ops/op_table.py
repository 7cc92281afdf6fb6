"""A case or more for every op: its name, its reference, then the arguments of one call."""

from functools import partial
from itertools import product

import numpy as np
import op_references as ref
from op_calls import (
    LARGE,
    Case,
    data,
    dims,
    index,
    its_dtype,
    offsets,
    permutation,
    size,
    sorted_ids,
)
from op_values import ANY, BITS, COMPLEX, INTEGERS, ORDERED, REAL
from scipy import special

import umiak
from umiak._C import ops

CASES = []


def case(op, reference, *arguments, **properties):
    CASES.append(Case(op, reference, arguments, **properties))


def always(dtype):
    return lambda _: dtype


def floating(dtype):
    return "float32" if dtype in BITS else dtype


def summed(dtype):
    return "int64" if dtype in BITS else dtype


def magnitude(dtype):
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def at_least_float32(dtype):
    return "float64" if dtype == "float64" else "float32"


def same(x, *_):
    return x


def real_part(x, *_):
    return x.real


def coarse(shape, low=-1.4, high=1.4):
    return data(shape, low, high, coarse=True)


def reduction(op, function, *arguments, **properties):
    case(op, ref.reduction(function), *arguments, **properties)


X, ROW, CUBE, LONG = data("nm"), data("m"), data("nbm"), data("l")
POSITIVE, DIVISOR, COARSE = data("nm", 0.1, 2, gap=0.2), data("m", gap=0.3), coarse("nm")

discrete = partial(case, differentiable=False)
predicate = partial(discrete, gives=always("bool"))

# fmt: off
# ---- Creation ----

create = partial(discrete, lod=False)
create("empty", lambda shape, _: np.zeros(shape), dims("nm"), its_dtype,
       through=lambda *arguments: ops.full_like(ops.empty(*arguments), 0, arguments[1]))
create("full", lambda value, shape, _: np.full(shape, value.item()), data("1"), dims("nm"),
       its_dtype)
create("full", lambda value, shape, _: np.full(shape, value), 3, dims("l"), its_dtype)
discrete("full_like", lambda x, value, _: np.full(x.shape, value), X, 3, its_dtype)
create("arange", lambda *bounds: np.arange(*bounds[:3]), 0, size("l"), 1, its_dtype)
create("arange", lambda *bounds: np.arange(*bounds[:3]), size("l"), 0.25, -0.75, its_dtype)
create("linspace", lambda *points: np.linspace(*points[:3]), 0.5, 30.5, size("l"), its_dtype)
create("eye", lambda shape, _: np.eye(shape[0], shape[1]), dims("nm"), its_dtype)
create("shape", np.shape, CUBE, gives=always("int64"))
for seed in (0, 11):
    create("uniform", ref.uniform, dims("nm"), its_dtype, -1, 3, seed, takes=REAL)
    create("normal", ref.normal, dims("nm"), its_dtype, -1, 3, seed, takes=REAL)
create("randint", ref.randint, dims("nm"), its_dtype, 3, 100, tried=ANY[1:])
create("randint", ref.randint, dims("l"), its_dtype, 0, 2)

# ---- Elementwise ----

first_elementwise = len(CASES)
case("neg", np.negative, X)
case("abs", np.abs, X, gives=magnitude)
case("sign", ref.sign, X)
case("square", np.square, X)
case("conj", np.conj, X)
case("relu", lambda x: np.maximum(x, 0), X, takes=ORDERED)
for op in ("floor", "ceil", "round", "trunc"):
    case(op, ref.rounding(getattr(np, op)), X, takes=ORDERED)
for op in ("exp", "sin", "cos", "tanh"):
    case(op, getattr(np, op), X, gives=floating)
case("log", np.log, POSITIVE, gives=floating)
case("sqrt", np.sqrt, POSITIVE, gives=floating)
case("rsqrt", lambda x: 1 / np.sqrt(x), POSITIVE, gives=floating)
case("reciprocal", lambda x: 1 / x, POSITIVE, gives=floating)
case("sigmoid", ref.sigmoid, X, gives=floating)
case("erf", ref.erf, X, takes=ORDERED, gives=floating)

UNIT, ABOVE_ONE = data("nm", -0.9, 0.9), data("nm", 1.2, 3)
inexact = partial(case, gives=floating, slack=2)
for op, x in {"expm1": X, "log1p": POSITIVE, "log2": POSITIVE, "log10": POSITIVE, "tan": UNIT,
              "sinh": X, "cosh": X, "atan": X, "asinh": X, "acosh": ABOVE_ONE, "asin": UNIT,
              "acos": UNIT, "atanh": UNIT}.items():
    inexact(op, getattr(np, op.replace("a", "arc", op[0] == "a")), x)

real = partial(inexact, takes=ORDERED)
real("atan2", np.arctan2, X, DIVISOR)
real("hypot", np.hypot, X, DIVISOR)
real("erfinv", ref.odd(special.erfinv), UNIT)
real("lgamma", ref.unbounded(special.gammaln), POSITIVE)
for order in (0, 1):
    real("polygamma", special.polygamma, order, POSITIVE)
for op in ("gammainc", "gammaincc"):
    real(op, getattr(special, op), coarse("nm", 0.6, 4), POSITIVE, slack=8)
real("i0", ref.unbounded(special.i0), X)
real("i1", ref.odd(ref.unbounded(special.i1)), X)
real("i0e", special.i0e, X)
real("i1e", ref.odd(special.i1e), X)
real("logb", ref.logb, DIVISOR, differentiable=False)
case("copysign", ref.copysign, X, DIVISOR, takes=ORDERED)
discrete("gcd", np.gcd, X, ROW, takes=BITS)

WIDE = data("nm", -7, 7)
real("relu6", lambda x: np.clip(x, 0, 6), WIDE)
real("leaky_relu", lambda x, slope: np.where(x < 0, x * slope, x), X, ROW)
real("hardsigmoid", lambda x, slope, offset: np.clip(x * slope + offset, 0, 1), X,
     data("m", 0.1, 0.4), data("n1", 0.3, 0.6))
real("hardswish", lambda x: x * np.clip(x + 3, 0, 6) / 6, WIDE)
real("silu", lambda x: x * ref.sigmoid(x), WIDE)
real("gelu", ref.gelu, WIDE)
real("gelu_tanh", ref.gelu_tanh, WIDE)

for op, function in {"add": np.add, "subtract": np.subtract, "multiply": np.multiply}.items():
    case(op, function, X, X)
    case(op, function, data("n1m"), data("b1"))
    case(op, function, 3, LONG, tried=ANY[1:], lod=False)
case("divide", np.divide, X, DIVISOR, gives=floating)
case("remainder", np.remainder, X, DIVISOR, takes=ORDERED)
discrete("floor_divide", np.floor_divide, X, DIVISOR, takes=ORDERED)
discrete("trunc_divide", ref.trunc_divide, X, DIVISOR, takes=ORDERED)
case("pow", ref.power, POSITIVE, ROW)
case("pow", ref.power, X, 2, tried=ANY[1:])
case("pow", ref.power, 3, X, tried=REAL + COMPLEX)
case("maximum", np.maximum, X, ROW, takes=ORDERED)
case("minimum", np.minimum, X, ROW, takes=ORDERED)
case("clip", np.clip, X, data("m", -2, 1), data("n1", -1, 2), takes=ORDERED)
case("where", np.where, COARSE, X, ROW)
case("where", np.where, data("nm", dtype=always("bool")), ROW, X)

predicate("equal", np.equal, COARSE, coarse("m"))
predicate("not_equal", np.not_equal, COARSE, coarse("m"))
for op in ("less_than", "less_equal", "greater_than", "greater_equal"):
    predicate(op, getattr(np, op.removesuffix("_than")), COARSE, coarse("m"), takes=ORDERED)
for op in ("isnan", "isinf", "isfinite", "logical_not"):
    predicate(op, getattr(np, op), COARSE)
for op in ("and", "or", "xor"):
    predicate(f"logical_{op}", getattr(np, f"logical_{op}"), COARSE, coarse("m"))
    discrete(f"bitwise_{op}", getattr(np, f"bitwise_{op}"), X, ROW, takes=BITS)
discrete("bitwise_not", np.invert, X, takes=BITS, tried=ANY[1:])
discrete("bitwise_not", np.logical_not, X, tried=["bool"])
for op in ("left_shift", "right_shift"):
    discrete(op, getattr(np, op), X, data("m", -1, 2), takes=BITS)
ELEMENTWISE = CASES[first_elementwise:]
real("nextafter", np.nextafter, X, ROW, takes=[*BITS, "float32", "float64"])

# ---- Views and copies ----

case("alias", same, X, [])
case("reshape", np.reshape, CUBE, dims("mbn"), lod=False)
case("reshape", lambda x, _: x.reshape(x.shape[0], x.shape[1] * x.shape[2]), CUBE, [0, -1])
case("flatten", ref.flatten, CUBE, [1, 2])
case("flatten", ref.flatten, CUBE, [0, -1], lod=False)
case("squeeze", ref.squeeze, data("n1m1"), [-1, 1])
case("squeeze", ref.squeeze, data("1n1"), [], lod=False)
case("unsqueeze", ref.unsqueeze, X, [-1, 1])
case("unsqueeze", ref.unsqueeze, X, [0], lod=False)
case("transpose", np.transpose, CUBE, [0, -1, 1])
case("transpose", np.transpose, CUBE, [2, 0, 1], lod=False)
case("expand", np.broadcast_to, data("n1"), dims("nm"))
case("expand", np.broadcast_to, data("n1"), dims("bnm"), lod=False)
case("slice", ref.slice_, X, [-1, 1, 10**12, 1])
case("slice", ref.slice_, X, [0, -2, -(10**12), -2], lod=False)
case("select", ref.select, CUBE, [1, -1])
case("select", ref.select, X, [0, 1], lod=False)
case("diagonal", lambda x, which: x.diagonal(*which), CUBE, [1, 2, 1])
case("diagonal", lambda x, which: x.diagonal(*which), X, [-1, 0, 1], lod=False)

case("as_real", lambda x, _: np.stack([x.real, x.imag], -1), X, [], takes=COMPLEX, gives=magnitude)
case("as_complex", ref.as_complex, data("nm2"), [], takes=["float32", "float64"],
     gives={"float32": "complex64", "float64": "complex128"}.get)

case("clone", same, X)
discrete("cast", same, X, umiak.bool, gives=always("bool"))
discrete("cast", real_part, X, umiak.int16, gives=always("int16"))
case("cast", real_part, X, umiak.float64, gives=always("float64"))
case("cast", same, X, umiak.complex128, gives=always("complex128"))
discrete("copy", lambda x, value: value, X, X, writes=[0])
case("view_scatter", ref.view_scatter, X, ROW, None, [])
case("view_scatter", ref.view_scatter, X, ROW, ops.slice, [0, 1, 10**6, 2])
case("concat", lambda *a: np.concatenate(a[:-1], a[-1]), X, data("nk"), data("n1"), -1)
case("concat", lambda *a: np.concatenate(a[:-1], a[-1]), X, data("km"), 0, lod=False)
case("stack", lambda *a: np.stack(a[:-1], a[-1]), X, X, X, -1)
case("stack", lambda *a: np.stack(a[:-1], a[-1]), *[X] * 9, 0, lod=False)
case("split", ref.split, X, [1, 0, -1], 1)
case("split", ref.split, X, [-1, 2], 0, lod=False)

case("diag", ref.diag, data("n"), 1, -2, lod=False)
case("diag", ref.diag, X, 0, 1, lod=False)
case("diag_embed", ref.diag_embed, data("bn"), 1, -1, 0, lod=False)
case("trace", np.trace, CUBE, -1, 2, 1)
case("fill_diagonal_tensor", ref.fill_diagonal_tensor, data("nbn"), data("bn"), 0, 0, 2)

# ---- Indexing ----

case("gather", ref.gather, X, index("k", "n"), 0, lod=False)
case("gather", ref.gather, X, index("bk", "m", dtype="int32"), -1)
case("gather", ref.gather, CUBE, index("k1", "b"), index("2", "m"), 1)
case("scatter", ref.scatter, X, data("km"), index("k", "n"), 0, True)
case("scatter", ref.scatter, CUBE, data("k"), index("k", "b"), index("k", "m"), 1, True)
case("scatter", ref.scatter, X, X, permutation("n"), 0, False)
case("scatter", ref.scatter, X, coarse("km"), index("k", "n"), 0, False)
create("nonzero", np.argwhere, coarse("nbm"), gives=always("int64"), sized_by_data=True)
for padding, sparse in product([-1, 2], [False, True]):
    case("embedding", ref.embedding, index("kb", "n", negative=False), X, padding, sparse)

# ---- Reductions ----

for shape, axes, keepdim in [("nm", [], False), ("nm", [0], False), ("nm", [-1], True),
                             ("nbm", [2, 0], True), ("bnm", [1], False), ("l3", [0], True),
                             ("3l", [1], False)]:
    x, over = data(shape), (axes, keepdim)
    reduces = partial(reduction, lod=bool(axes) and 0 not in axes)
    reduces("sum", np.sum, x, *over, gives=summed, slack=8)
    reduces("mean", ref.mean, x, *over, slack=8)
    reduces("prod", np.prod, data(shape, 0.99, 1.01), *over, slack=32)
    reduces("logsumexp", ref.logsumexp, x, *over, takes=ORDERED, gives=floating)
    for op in ("max", "min"):
        reduces(op, getattr(np, op), x, *over, takes=ORDERED)
        reduces(f"unshared_{op}", getattr(np, op), x, *over, takes=ORDERED)
        reduces(f"arg{op}", ref.placing(getattr(np, f"arg{op}")), x, *over, takes=ORDERED,
                gives=always("int64"), differentiable=False)
    for op, flags in {"all": coarse(shape, 0.3, 1.3), "any": coarse(shape, -0.3, 0.7)}.items():
        reduces(op, getattr(np, op), flags, *over, gives=always("bool"), differentiable=False)

# ---- Matrices and networks ----

# Rows, depth, columns: ragged edges, few rows, one column, and depths of several blocks.
PRODUCTS = [{**LARGE, "n": n, "k": k, "m": m} for n, k, m in [
    (67, 301, 71), (131, 33, 259), (1, 515, 1031), (2, 300, 1001), (3, 259, 517), (5, 770, 133),
    (1031, 515, 1), (1543, 61, 7), (601, 1, 523), (13, 19, 4133)]]
multiplies = partial(case, large=PRODUCTS, slack=2)
for flip_x, flip_y in product([False, True], repeat=2):
    x, y = "kn" if flip_x else "nk", "mk" if flip_y else "km"
    multiplies("matmul", ref.matmul, data(x), data(y), flip_x, flip_y, lod=not flip_x)
    multiplies("matmul", ref.matmul, data("b" + x), data(y), flip_x, flip_y)
    multiplies("matmul", ref.matmul, data("b1" + x), data("2" + y), flip_x, flip_y,
               large=PRODUCTS[:3])
    multiplies("matmul", ref.matmul, data("k"), data("b" + y), flip_x, flip_y, lod=False)
    multiplies("matmul", ref.matmul, data("b" + x), data("k"), flip_x, flip_y)
case("matmul", ref.matmul, LONG, LONG, False, False, lod=False, slack=32)
for x, y, x_dims, y_dims in [("nk", "km", 1, 1), ("nbk", "k2m", 2, 1), ("n2k", "2km", 1, 2)]:
    case("flat_matmul", ref.flat_matmul, data(x), data(y), x_dims, y_dims)
for x in ("k", "nk", "bnk"):
    multiplies("linear", lambda x, weight, bias: x @ weight + bias, data(x), data("km"), ROW,
               lod=x != "k")

for axis in (0, 1, -1):
    case("softmax", lambda x, axis: np.exp(ref.log_softmax(x, axis)), CUBE, axis, takes=REAL)
    case("log_softmax", ref.log_softmax, CUBE, axis, takes=REAL)
case("cross_entropy", ref.cross_entropy, CUBE, index("nb", "m", negative=False), 1, takes=REAL)

# ---- Ragged batches ----


def sequence_pool(rows, cuts, *attributes):
    return ops.sequence_pool(ops.lod_reset(rows, cuts, False), *attributes)


CUTS = offsets("k", "n")
pools = partial(case, takes=ORDERED, lod=False, large=[LARGE, {**LARGE, "n": 70001, "m": 1}])
for pool in ref.POOLS:
    if pool in (ref.MAX, ref.MIN):
        pools("segment_extreme", ref.pool_segments, X, CUTS, pool, 1, True)
    else:
        pools("segment_reduce", ref.pool_segments, X, CUTS, pool, 1)
        pools("segment_broadcast", ref.segment_broadcast, data("km"), CUTS, pool, size("n"))
    pools("segment_pool", ref.segment_pool, X, sorted_ids("n", "k"), pool, sized_by_data=True)
    pools("sequence_pool", ref.pool_segments, CUBE, CUTS, pool, 1, through=sequence_pool,
          sized_by_data=True)
for first_of_tie in (False, True):
    pools("segment_route", ref.segment_route, data("km"), COARSE, coarse("km"), CUTS, first_of_tie)
create("segment_offsets", ref.segment_offsets, sorted_ids("l", "k"), tried=INTEGERS,
       gives=always("int64"), sized_by_data=True)
case("lod_reset", ref.lod_reset, X, False, lod=False)

# ---- Optimizers ----

state = partial(data, low=0.5, high=0.9, pinned=True, dtype=at_least_float32)
STATE = state("nm"), state("nm"), state("1"), state("1")
steps = partial(discrete, takes=REAL)
for decay in (0, 0.25):
    steps("sgd", ref.sgd, X, X, 0.5, decay, writes=[0])
steps("adam", ref.adam, X, X, *STATE, 0.5, 0, 0.9, 0.99, 0.01, False, writes=[0, 2, 3, 4, 5])
steps("adam", ref.adam, X, X, *STATE, state("nm"), 0.5, 0.25, 0.9, 0.99, 0.01, True,
      writes=[0, 2, 3, 4, 5, 6])
# fmt: on
