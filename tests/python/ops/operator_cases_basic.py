"""Cases for the operators that Block.append_op is mostly asked for."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np
import op_references as ref

import umiak
from umiak._C import ops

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
    ("print", dict(In=MATRIX), dict(message="seen", first_n=2), MATRIX),
    ("fill_diagonal", dict(X=np.zeros((3, 2))), dict(value=1.0, offset=-1),
     np.float64([[0, 0], [1, 0], [0, 0]])),
    ("fill_diagonal", dict(X=np.zeros((5, 2), "int32")), dict(value=7.0, wrap=True),
     np.int32([[7, 0], [0, 7], [0, 0], [7, 0], [0, 7]])),
    ("fill_diagonal", dict(X=np.zeros((2, 2, 2))), dict(value=1.0),
     np.float64([[[1, 0], [0, 0]], [[0, 0], [0, 1]]])),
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

# The ops have their own references. These cases check which slot and attribute goes where.
IDS = umiak.ragged.from_lengths(np.array([[2], [1], [1], [3]]), [3, 0, 1])
CUBE, STEPS = umiak.to_tensor(X), umiak.to_tensor([2, 4, 1])
TAGS, MOVES = umiak.to_tensor(rng.integers(1, 5, [3, 4])), umiak.to_tensor(Y.reshape(12, 5)[:7])
GATES, GRU_WEIGHT = RAGGED[:, :3], umiak.to_tensor(Y[0, :1, :3])
GRU_BIAS, FIRST_STATE = umiak.to_tensor(Y[1, :1, :3]), umiak.to_tensor(Y[2, :3, :1])
IMAGES, SIZES = umiak.to_tensor(X[:, None]), umiak.to_tensor([[8, 5], [5, 4], [4, 3]])
FILTER, PAIRS = Y.reshape(12, 5)[:10], umiak.ragged.from_lengths(MATRIX, [1, 2, 1])
SIGMOID, TANH, RELU = 2, 3, 4
CASES += [
    ("mul", dict(X=X, Y=Y.reshape(20, 3)), {}, X.reshape(3, 20) @ Y.reshape(20, 3)),
    ("mul", dict(X=X[None], Y=Y.reshape(4, 5, 3, 1)), dict(x_num_col_dims=2, y_num_col_dims=2),
     np.tensordot(X[None], Y.reshape(4, 5, 3, 1))),
    ("lookup_table", dict(Ids=IDS, W=MATRIX), dict(padding_idx=1, is_distributed=False),
     umiak.ragged.from_lengths(MATRIX[[2, 1, 1, 3]] * [[1], [0], [0], [1]], [3, 0, 1])),
    ("fused_embedding_seq_pool", dict(Ids=IDS, W=MATRIX), dict(combiner="sum", padding_idx=2),
     np.stack([2 * MATRIX[1], np.zeros(5), MATRIX[3]])),
    ("lod_reset", dict(X=MATRIX, Y=IDS), {}, RAGGED),
    ("lod_reset", dict(X=PAIRS), dict(target_lod=[0, 3, 3, 4]), RAGGED),
    ("lod_reset", dict(X=RAGGED), dict(target_lod=[0, 1, 2, 3, 4], append=True),
     umiak.ragged.from_lengths(MATRIX, [[3, 0, 1], [1, 1, 1, 1]])),
    ("sequence_softmax", dict(X=RAGGED), dict(use_cudnn=False), ops.sequence_softmax(RAGGED)),
    ("sequence_reverse", dict(X=RAGGED), {}, ops.sequence_reverse(RAGGED)),
    ("sequence_concat", dict(X=[RAGGED, PAIRS]), {}, ops.sequence_concat(RAGGED, PAIRS)),
    ("sequence_reshape", dict(X=RAGGED), dict(new_dim=1), ops.sequence_reshape(RAGGED, 1)),
    ("sequence_slice", dict(X=RAGGED, Offset=np.array([1, 0, 0]), Length=np.array([2, 0, 0])), {},
     umiak.ragged.from_lengths(MATRIX[1:3], [2, 0, 0])),
    ("sequence_expand", dict(X=PAIRS, Y=IDS), {}, ops.sequence_expand(PAIRS, IDS, -1)),
    ("sequence_expand_as", dict(X=CUBE, Y=IDS), {}, ops.sequence_expand_as(CUBE, IDS)),
    ("sequence_scatter", dict(X=CUBE, Ids=IDS, Updates=RAGGED[:, :1]), {},
     ops.sequence_scatter(CUBE, IDS, RAGGED[:, :1])),
    ("sequence_unpad", dict(X=CUBE, Length=STEPS), {}, ops.sequence_unpad(CUBE, STEPS)),
    ("sequence_unpad", dict(X=TAGS, Length=STEPS), {}, ops.sequence_unpad(TAGS[..., None], STEPS)),
    ("sequence_erase", dict(X=IDS), dict(tokens=[1]), ops.sequence_erase(IDS, [1])),
    ("sequence_enumerate", dict(X=IDS), dict(win_size=2, pad_value=7),
     ops.sequence_enumerate(IDS, 2, 7)),
    ("sequence_mask", dict(X=STEPS), {}, np.int64(np.arange(4) < [[2], [4], [1]])),
    ("sequence_mask", dict(X=STEPS), dict(maxlen=2, out_dtype=FP32),
     np.float32([[1, 1], [1, 1], [1, 0]])),
    ("sequence_conv", dict(X=RAGGED, Filter=FILTER),
     dict(contextStart=-1, contextLength=2, contextStride=1),
     ops.sequence_conv(RAGGED, umiak.to_tensor(FILTER), -1, 2)),
    ("row_conv", dict(X=RAGGED, Filter=MOVES), {}, ops.row_conv(RAGGED, MOVES)),
    ("im2sequence", dict(X=IMAGES), dict(kernels=[2, 3]),
     ops.image_to_sequences(IMAGES, [2, 3], [1, 1], [0, 0, 0, 0], [1, 1], [1, 1])),
    ("im2sequence", dict(X=IMAGES, Y=SIZES),
     dict(kernels=[2, 2], strides=[1, 2], paddings=[1, 0, 0, 1], out_stride=[2, 1]),
     ops.image_to_sequences(IMAGES, SIZES, [2, 2], [1, 2], [1, 0, 0, 1], [1, 1], [2, 1])),
    ("gru", dict(Input=GATES, Weight=GRU_WEIGHT, Bias=GRU_BIAS), dict(is_reverse=True),
     ops.dynamic_gru(GATES, GRU_WEIGHT, GRU_BIAS, 0.0, SIGMOID, TANH, False, True)[0]),
    ("gru", dict(Input=GATES, Weight=GRU_WEIGHT, H0=FIRST_STATE),
     dict(gate_activation="tanh", activation="relu", origin_mode=True),
     ops.dynamic_gru(GATES, GRU_WEIGHT, 0.0, FIRST_STATE, TANH, RELU, True, False)[0]),
    ("linear_chain_crf", dict(Emission=RAGGED, Transition=MOVES, Label=IDS), {},
     ops.linear_chain_crf(RAGGED, MOVES, IDS)),
    ("linear_chain_crf", dict(Emission=CUBE, Transition=MOVES, Label=TAGS, Length=STEPS), {},
     ops.linear_chain_crf(CUBE, MOVES, TAGS, STEPS)),
    ("crf_decoding", dict(Emission=RAGGED, Transition=MOVES, Label=IDS), {},
     ops.crf_decoding(RAGGED, MOVES, IDS, False)),
    ("crf_decoding", dict(Emission=CUBE, Transition=MOVES, Length=STEPS), {},
     ops.crf_decoding(CUBE, MOVES, STEPS, True)),
    ("warpctc", dict(Logits=RAGGED, Label=IDS), dict(blank=4), ops.warpctc(RAGGED, IDS, 4, False)),
    ("warpctc", dict(Logits=CUBE.transpose([1, 0, 2]), Label=TAGS, LogitsLength=STEPS,
                     LabelLength=STEPS // 2), {},
     ops.warpctc(CUBE.transpose([1, 0, 2]), TAGS, STEPS, STEPS // 2, 0, False)),
]
OUTPUTS = dict(stack="Y", sequence_reverse="Y", sequence_mask="Y", gru="Hidden", warpctc="Loss",
               linear_chain_crf="LogLikelihood", crf_decoding="ViterbiPath")

REFUSALS = [
    (NotImplementedError, "lookup_table", dict(Ids=IDS, W=MATRIX), dict(is_distributed=True),
     "'is_distributed'"),
    (ValueError, "lookup_table", dict(Ids=TAGS, W=MATRIX), {}, "[3, 4] must end in 1"),
    (ValueError, "mul", dict(X=X, Y=MATRIX), {}, "[3, 4, 5] and [4, 5]"),
    (ValueError, "mul", dict(X=X, Y=MATRIX), dict(x_num_col_dims=3), "3 leading dims"),
    (ValueError, "gru", dict(Input=GATES, Bias=GRU_BIAS), {}, "'Weight' holds 0"),
    (ValueError, "warpctc", dict(Logits=CUBE, Label=TAGS, LabelLength=STEPS), {}, "'LogitsLength'"),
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
