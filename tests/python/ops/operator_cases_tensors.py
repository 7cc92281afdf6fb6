"""Cases for Paddle's operators that make, view, arrange and index tensors."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np

import umiak

X = np.arange(24.0).reshape(2, 3, 4)
MATRIX, ROW, IMAGE, VOLUME = X[1], X[1, 2], X[None], X[None, None]
IDS, PLACES = np.array([2, 0, 2]), np.array([[3, 0], [1, 1], [0, 2]])
RAGGED = umiak.ragged.from_lengths(MATRIX, [2, 1])
BOOL, FP32, FP64, INT32, INT64 = 0, 5, 6, 2, 3
END = 2**31 - 1


def ints(*values):
    return np.int32(values)


def items(*values):
    return [ints(value) for value in values]


def written(x, index, value):
    x = x.copy()
    x[index] = value
    return x


def drawn(shape, dtype, mean, deviation):
    def check(result):
        values = result.numpy()
        moments = np.allclose([values.mean(), values.std()], [mean, deviation], atol=deviation / 10)
        return values.shape == shape and values.dtype == dtype and moments

    return check


# fmt: off
CASES = [(name, dict(X=X), attrs, result) for name, attrs, result in [
    ("share_data", {}, X),
    ("memcpy", dict(dst_place_type=0), X),
    ("memcpy_d2h", dict(dst_place_type=0), X),
    ("memcpy_h2d", dict(dst_place_type=1), X),
    ("fill_any_like", dict(value=2.0, dtype=-1), X * 0 + 2),
    ("fill_any_like", dict(value=1.0, dtype=BOOL), X >= 0),
    ("fill_any", dict(value=2.0), X * 0 + 2),
    ("fill_zeros_like", {}, X * 0),
    ("fill_zeros_like2", dict(dtype=FP64), X * 0),
    ("is_empty", {}, np.array(False)),
    ("reshape", dict(shape=[-1, 0]), X.reshape(8, 3)),
    ("flatten", dict(axis=2), X.reshape(6, 4)),
    ("flatten2", dict(axis=0), X.reshape(1, 24)),
    ("flatten2", dict(axis=3), X.reshape(24, 1)),
    ("flatten_contiguous_range", dict(start_axis=1, stop_axis=-1), X.reshape(2, 12)),
    ("unsqueeze", dict(axes=[1]), X[:, None]),
    ("transpose", dict(axis=[2, 1, 0], data_format="AnyLayout"), X.T),
    ("expand_v2", dict(shape=[2, -1, 3, 4]), np.stack([X, X])),
    ("expand_as_v2", dict(target_shape=[2, 2, 3, 4]), np.stack([X, X])),
    ("expand", dict(expand_times=[1, 2, 1]), np.tile(X, [1, 2, 1])),
    ("tile", dict(repeat_times=[2, 1]), np.tile(X, [2, 1])),
    ("crop", dict(shape=[1, 2, 2], offsets=[1, 0, 2]), X[1:, :2, 2:]),
    ("crop_tensor", dict(shape=[2, -1, 1], offsets=[0, 1, 2]), X[:, 1:, 2:3]),
    ("split", dict(num=2, axis=-1), dict(Out=np.split(X, 2, -1))),
    ("split", dict(sections=[-1, 1], axis=1), dict(Out=[X[:, :2], X[:, 2:]])),
    ("unbind", dict(axis=0), dict(Out=list(X))),
    ("unstack", dict(axis=-2, num=3), dict(Y=list(X.swapaxes(0, 1)))),
    ("repeat_interleave", dict(Repeats=2, dim=1), X.repeat(2, 1)),
    ("flip", dict(axis=[0, -1]), X[::-1, :, ::-1]),
    ("flip", dict(dims=[1]), X[:, ::-1]),
    ("reverse", dict(axis=[1]), X[:, ::-1]),
    ("roll", dict(shifts=[1, -1], axis=[1, 2]), np.roll(X, [1, -1], [1, 2])),
    ("roll", dict(shifts=[5]), np.roll(X, 5)),
    ("tril_triu", dict(lower=True, diagonal=1), np.tril(X, 1)),
    ("tril_triu", dict(lower=False), np.triu(X)),
    ("frame", dict(frame_length=3, hop_length=1), np.stack([X[..., :3], X[..., 1:]], -1)),
    ("frame", dict(frame_length=2, hop_length=1, axis=0), X[None]),
    ("overlap_add", dict(hop_length=3), X.swapaxes(1, 2).reshape(2, 12)),
    ("overlap_add", dict(hop_length=2, axis=0), np.vstack([X[0, :2], X[0, 2] + X[1, 0], X[1, 1:]])),
    ("pad", dict(paddings=[0, 1, 2, 0, 0, 0], pad_value=7.0),
     np.pad(X, [(0, 1), (2, 0), (0, 0)], constant_values=7)),
]]
CASES += [
    ("fill_constant", {}, dict(shape=[1], dtype=INT64, value=0.0, str_value="9007199254740993"),
     np.array([2**53 + 1])),
    ("fill_constant", {}, dict(shape=[1], dtype=FP64, str_value="-1.25e-1"), np.array([-0.125])),
    ("fill_constant", {}, dict(shape=[1], str_value="-inf"), np.float32([-np.inf])),
    ("fill_constant", dict(ValueTensor=np.float32([4])), dict(shape=[2], value=1.0, str_value=""),
     np.float32([4, 4])),
    ("fill_constant_batch_size_like", dict(Input=X),
     dict(shape=[1, -1], input_dim_idx=2, output_dim_idx=1, value=3.0), np.float32([[3] * 4])),
    ("fill_constant_batch_size_like", dict(Input=RAGGED), dict(shape=[-1, 1], dtype=INT64),
     np.array([[0], [0]])),
    ("empty", {}, dict(shape=[2, 0], dtype=FP64), np.zeros([2, 0])),
    ("assign_value", {}, dict(shape=[2, 1], dtype=FP32, fp32_values=[0.5, 2.0], int32_values=[]),
     np.float32([[0.5], [2]])),
    ("assign_value", {}, dict(shape=[1], dtype=INT64, int64_values=[2**53 + 1]),
     np.array([2**53 + 1])),
    ("fill", {}, dict(shape=[2], dtype=INT32, value=[1.0, 2.0]), ints(1, 2)),
    ("logspace", dict(Start=ROW[:1] * 0, Stop=ROW[:1] / 10, Num=ints(3), Base=ROW[:1]),
     dict(dtype=FP32), np.float32([1, 20, 400])),
    ("eye", {}, dict(num_rows=2, num_columns=-1), np.eye(2, dtype="float32")),
    ("eye", {}, dict(num_rows=2, num_columns=3, dtype=FP64), np.eye(2, 3)),
    ("one_hot", dict(X=IDS[:, None]), dict(depth=4), np.eye(4, dtype="float32")[IDS]),
    ("one_hot", dict(X=IDS[:, None]), dict(depth=2, allow_out_of_range=True),
     np.float32([[0, 0], [1, 0], [0, 0]])),
    ("one_hot_v2", dict(X=PLACES), dict(depth=4, dtype=FP32), np.eye(4, dtype="float32")[PLACES]),
    ("tril_indices", {}, dict(rows=3, cols=4, offset=1),
     dict(out=np.array(np.tril_indices(3, 1, 4)))),
    ("triu_indices", {}, dict(row=3, col=4, dtype=INT32),
     dict(out=np.int32(np.triu_indices(3, 0, 4)))),
    ("shape", dict(Input=X), {}, ints(2, 3, 4)),
    ("shape64", dict(Input=X), {}, np.array([2, 3, 4])),
    ("size", dict(Input=X), {}, np.array(24)),
    ("is_empty", dict(X=X[:0]), {}, np.array(True)),

    ("uniform_random", {}, dict(shape=[9000], min=2.0, max=8.0, seed=3, dtype=FP64),
     drawn((9000,), "float64", 5, 3**0.5)),
    ("uniform_random_batch_size_like", dict(Input=X), dict(shape=[-1, 4000]),
     drawn((2, 4000), "float32", 0, 3**-0.5)),
    ("gaussian_random", {}, dict(shape=[9000], mean=2.0, std=3.0), drawn((9000,), "float32", 2, 3)),
    ("gaussian_random_batch_size_like", dict(Input=X), dict(shape=[-1, 4000]),
     drawn((2, 4000), "float32", 0, 1)),
    ("truncated_gaussian_random", {}, dict(shape=[9000], mean=2.0, std=3.0),
     drawn((9000,), "float32", 2, 3 * 0.8796)),
    ("randint", {}, dict(shape=[9000], low=3, high=5), drawn((9000,), "int64", 3.5, 0.5)),
    ("randperm", {}, dict(n=5, dtype=INT32), drawn((5,), "int32", 2, 2**0.5)),
    ("bernoulli", dict(X=np.full(9000, 0.2)), {}, drawn((9000,), "float64", 0.2, 0.4)),
    ("poisson", dict(X=np.full(9000, 4.0)), {}, drawn((9000,), "float64", 4, 2)),
    ("multinomial", dict(X=np.array([1.0, 0, 4])), dict(num_samples=9000, replacement=True),
     drawn((9000,), "int64", 1.6, 0.8)),

    ("squeeze", dict(X=VOLUME), dict(axes=[1]), IMAGE),
    ("expand_as_v2", dict(X=ROW, Y=MATRIX), dict(target_shape=[-1, 4]), np.stack([ROW] * 3)),
    ("expand_as", dict(X=X[:, :1, :2], target_tensor=X), {}, np.tile(X[:, :1, :2], [1, 3, 2])),
    ("broadcast_tensors", dict(X=[ROW, MATRIX[:, :1]]), {},
     dict(Out=list(np.broadcast_arrays(ROW, MATRIX[:, :1])))),
    ("meshgrid", dict(X=[ROW, ROW[:2]]), {},
     dict(Out=list(np.meshgrid(ROW, ROW[:2], indexing="ij")))),
    ("slice", dict(Input=X), dict(axes=[2, 1], starts=[1, -2], ends=[END, -1]), X[:, -2:-1, 1:]),
    ("slice", dict(Input=X), dict(axes=[1], starts=[-1], ends=[END], decrease_axis=[1]), X[:, -1]),
    ("strided_slice", dict(Input=X), dict(axes=[1, 2], starts=[0, 3], ends=[3, 0], strides=[2, -2]),
     X[:, ::2, 3:0:-2]),
    ("strided_slice", dict(Input=X), dict(axes=[2], starts=[3], ends=[-1], strides=[-1]),
     X[..., ::-1]),
    ("set_value", dict(Input=X, ValueTensor=-ROW[None, None, None, :2]),
     dict(axes=[0, 2], starts=[1, 0], ends=[2, 4], steps=[1, 2], decrease_axes=[0], dtype=FP64),
     written(X, np.s_[1, :, ::2], -ROW[:2])),
    ("set_value", dict(Input=X),
     dict(axes=[1], starts=[0], ends=[1], steps=[1], decrease_axes=[1], none_axes=[2], dtype=FP64,
          values=[-1.0, -2.0], shape=[2, 1, 1]), written(X, np.s_[:, 0], [[-1], [-2]])),
    ("pad_constant_like", dict(X=MATRIX, Y=X[0, :2, :1]), dict(pad_value=9.0),
     written(MATRIX * 0 + 9, np.s_[:2, :1], X[0, :2, :1])),
    ("pad2d", dict(X=IMAGE), dict(paddings=[1, 0, 0, 2], mode="edge"),
     np.pad(IMAGE, [(0, 0), (0, 0), (1, 0), (0, 2)], "edge")),
    ("pad2d", dict(X=IMAGE), dict(paddings=[1, 0, 0, 2], pad_value=5.0, data_format="NHWC"),
     np.pad(IMAGE, [(0, 0), (1, 0), (0, 2), (0, 0)], constant_values=5)),
    ("pad3d", dict(X=VOLUME), dict(paddings=[3, 0, 0, 2, 1, 0], mode="reflect"),
     np.pad(VOLUME, [(0, 0), (0, 0), (1, 0), (0, 2), (3, 0)], "reflect")),
    ("pad3d", dict(X=VOLUME),
     dict(paddings=[2, 0, 0, 1, 0, 0], mode="circular", data_format="NDHWC"),
     np.pad(VOLUME, [(0, 0), (0, 0), (0, 1), (2, 0), (0, 0)], "wrap")),
    ("repeat_interleave", dict(X=MATRIX, RepeatsTensor=IDS), {}, MATRIX.repeat(IDS, 0)),

    ("index_select", dict(X=X, Index=IDS), dict(dim=-1), X[..., IDS]),
    ("gather_nd", dict(X=MATRIX.T, Index=PLACES), {}, MATRIX.T[tuple(PLACES.T)]),
    ("scatter", dict(X=MATRIX, Ids=IDS[:2], Updates=X[0, :2]), {},
     written(MATRIX, IDS[:2], X[0, :2])),
    ("scatter", dict(X=MATRIX, Ids=IDS[:, None], Updates=X[0]), dict(overwrite=False),
     np.stack([X[0, 1], MATRIX[1], X[0, 0] + X[0, 2]])),
    ("scatter_nd_add", dict(X=ROW, Index=IDS[:, None], Updates=np.ones(3)), {},
     ROW + np.array([1, 0, 2, 0])),
    ("index_add", dict(X=MATRIX, Index=IDS, AddValue=np.ones([3, 3])), dict(axis=1),
     MATRIX + np.array([1, 0, 2, 0])),
    ("index_put", dict(x=MATRIX, indices=[IDS, IDS], value=np.ones(3)), dict(accumulate=True),
     dict(out=MATRIX + np.eye(3, 4) * [1, 0, 2, 0])),
    ("index_put", dict(x=MATRIX, indices=[MATRIX > 20], value=np.ones(1)), {},
     dict(out=np.where(MATRIX > 20, 1, MATRIX))),
    ("take_along_axis", dict(Input=MATRIX, Index=PLACES[:1]), dict(Axis=1),
     dict(Result=MATRIX[:1, [3, 0]])),
    ("put_along_axis", dict(Input=MATRIX, Index=PLACES[:2], Value=np.full([2, 2], 2.0)),
     dict(Axis=1, Reduce="multiply"), dict(Result=MATRIX * [[2, 1, 1, 2], [1, 4, 1, 1], [1] * 4])),
    ("index_sample", dict(X=MATRIX, Index=PLACES), {}, np.take_along_axis(MATRIX, PLACES, 1)),
    ("multiplex", dict(X=list(X), Ids=ints(1, 0, 1)[:, None]), {}, X[[1, 0, 1], [0, 1, 2]]),
    ("where_index", dict(Condition=X % 5 == 0), {}, np.argwhere(X % 5 == 0)),
    ("masked_select", dict(X=X, Mask=X % 5 == 0), {}, dict(Y=X[X % 5 == 0])),
    ("masked_select", dict(X=X, Mask=ROW > 21), {}, dict(Y=X[..., 2:].ravel())),
    ("shard_index", dict(X=IDS[:, None]), dict(index_num=4, nshards=2, shard_id=1),
     np.array([[0], [-1], [0]])),
]

# Inputs override attributes.
EAGER_CASES = [
    ("reshape2", dict(X=X, ShapeTensor=items(4, -1), Shape=ints(24)), dict(shape=[-1, -1]),
     X.reshape(4, 6)),
    ("reshape2", dict(X=X, Shape=ints(0, 12)), dict(shape=[24]), X.reshape(2, 12)),
    ("fill_constant", dict(ShapeTensorList=items(1, 2)), dict(shape=[-1, 2]), np.float32([[0, 0]])),
    ("slice", dict(Input=X, StartsTensorList=items(-1), EndsTensor=ints(0)),
     dict(axes=[1], starts=[-1], ends=[-1], infer_flags=[-1], decrease_axis=[1]), X[:, -1]),
    ("strided_slice", dict(Input=X, StridesTensor=ints(3)),
     dict(axes=[2], starts=[0], ends=[4], strides=[-1]), X[..., ::3]),
    ("concat", dict(X=[X, X], AxisTensor=ints(1)), dict(axis=0), np.hstack([X, X])),
    ("concat", dict(X=[RAGGED, RAGGED]), {},
     umiak.ragged.from_lengths(np.vstack([MATRIX, MATRIX]), [2, 1, 2, 1])),
    ("split", dict(X=X, SectionsTensorList=items(1, -1), AxisTensor=ints(2)),
     dict(sections=[-1, -1]), dict(Out=[X[..., :1], X[..., 1:]])),
    ("unsqueeze2", dict(X=X, AxesTensor=ints(3)), {}, X[..., None]),
    ("expand_v2", dict(X=ROW, expand_shapes_tensor=items(1, 4)), dict(shape=[-1, 4]), ROW[None]),
    ("tile", dict(X=ROW, RepeatTimes=ints(2)), {}, np.tile(ROW, 2)),
    ("gather", dict(X=X, Index=IDS, Axis=ints(1)), {}, X[:, IDS]),
    ("one_hot_v2", dict(X=IDS, depth_tensor=ints(3)), {}, np.eye(3, dtype="float32")[IDS]),
    ("roll", dict(X=ROW, ShiftsTensor=ints(1)), dict(axis=[0]), np.roll(ROW, 1)),
]

REFUSALS = [
    (ValueError, "assign_value", {}, dict(shape=[3], fp32_values=[1.0]), "[3]"),
    (ValueError, "fill_constant", {}, dict(shape=[1], str_value="one"), "'one'"),
    (ValueError, "fill_constant_batch_size_like", dict(Input=X), dict(shape=[]), "no dim"),
    (ValueError, "one_hot", dict(X=PLACES), dict(depth=4), "[3, 2]"),
    (ValueError, "one_hot_v2", dict(X=IDS), dict(depth=2), "id 2"),
    (ValueError, "flatten2", dict(X=X), dict(axis=4), "axis 4"),
    (ValueError, "slice", dict(Input=X), dict(axes=[0, 1], starts=[0], ends=[1, 1]), "[0, 1]"),
    (IndexError, "slice", dict(Input=X), dict(axes=[0], starts=[2], ends=[3], decrease_axis=[0]),
     "[0, 3, 4]"),
    (ValueError, "crop", dict(X=ROW), dict(shape=[3], offsets=[2]), "[3] at [2]"),
    (ValueError, "split", dict(X=X), dict(num=2**40), "1099511627776 parts"),
    (ValueError, "unbind", dict(X=X), {}, "2 parts"),
    (ValueError, "expand_as", dict(X=ROW[:3], target_tensor=ROW), {}, "does not tile"),
    (ValueError, "pad2d", dict(X=IMAGE), dict(paddings=[1, 1]), "4 widths"),
    (ValueError, "pad3d", dict(X=VOLUME), dict(paddings=[0] * 6, mode="edge"), "'edge'"),
    (NotImplementedError, "randint", {}, dict(shape=[1], high=2, seed=1), "'seed'"),
]
# fmt: on
