"""Paddle's operators on images. The ops have their own references, so these cases check which slot
and attribute goes where."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np

import umiak
from umiak._C import ops
from umiak.nn import functional as F

rng = np.random.default_rng(1)


def draw(*shape):
    return umiak.to_tensor(rng.uniform(-2, 2, shape).astype("float32"))


def last(x):
    return x.transpose([0, *range(2, x.ndim), 1])


def ints(*values):
    return np.array(values, "int32")


LINE, IMAGE, VOLUME = draw(2, 4, 7), draw(2, 4, 7, 6), draw(1, 4, 3, 5, 4)
FILTER, THIN, CUBIC, BIAS = draw(4, 2, 3, 2), draw(4, 1, 3, 3), draw(4, 4, 2, 2, 2), draw(4)
WEIGHT, MEAN, VARIANCE = draw(4), draw(4), draw(4).abs()
STATE = dict(Scale=WEIGHT, Bias=BIAS, Mean=MEAN, Variance=VARIANCE)
TESTED = F.batch_norm(IMAGE, MEAN, VARIANCE, WEIGHT, BIAS, epsilon=0.001)
LEARNT = [MEAN.clone(), VARIANCE.clone()]
TRAINED = F.batch_norm(IMAGE, *LEARNT, WEIGHT, BIAS, True, 0.7)
THETA, GRID, BLOCKS = draw(2, 2, 3), draw(2, 3, 2, 2), draw(2, 8, 4, 6)
LARGEST, PLACES = F.max_pool2d(IMAGE, 2, return_mask=True)
PATCHES = dict(kernel_sizes=[2, 3], strides=[2, 1], paddings=[1, 0, 1, 0], dilations=[1, 2])
UNFOLDED = F.unfold(IMAGE, **PATCHES)
COUNTED = np.arange(1, 21, dtype="float32").reshape(1, 1, 5, 4)
NEAREST, CORNERS = 0, 2

# fmt: off
OUTPUTS = dict.fromkeys(["conv2d", "conv3d", "depthwise_conv2d", "conv2d_transpose",
                         "conv3d_transpose", "depthwise_conv2d_transpose", "affine_grid",
                         "grid_sampler"], "Output")
OUTPUTS |= dict.fromkeys(["batch_norm", "sync_batch_norm", "layer_norm", "group_norm",
                          "instance_norm", "unfold", "fold"], "Y")
CASES = [
    ("conv2d", dict(Input=IMAGE, Filter=FILTER),
     dict(groups=2, strides=[2, 1], paddings=[1, 2], dilations=[1, 2]),
     F.conv2d(IMAGE, FILTER, None, [2, 1], [1, 2], [1, 2], 2)),
    ("conv2d", dict(Input=IMAGE, Filter=FILTER, Bias=BIAS), dict(groups=2, paddings=[1, 0, 2, 3]),
     F.conv2d(IMAGE, FILTER, BIAS, padding=[1, 0, 2, 3], groups=2)),
    ("conv2d", dict(Input=last(IMAGE), Filter=FILTER),
     dict(groups=2, strides=[2, 2], padding_algorithm="SAME", data_format="NHWC"),
     last(F.conv2d(IMAGE, FILTER, None, 2, "SAME", groups=2))),
    ("depthwise_conv2d", dict(Input=IMAGE, Filter=THIN),
     dict(groups=4, paddings=[1, 1], padding_algorithm="VALID", data_format="AnyLayout"),
     F.conv2d(IMAGE, THIN, groups=4)),
    ("conv3d", dict(Input=VOLUME, Filter=CUBIC), dict(paddings=[1, 0, 2]),
     F.conv3d(VOLUME, CUBIC, padding=[1, 0, 2])),
    ("conv2d_transpose", dict(Input=IMAGE, Filter=FILTER),
     dict(strides=[2, 3], paddings=[1, 0], output_padding=[1, 2]),
     F.conv2d_transpose(IMAGE, FILTER, None, [2, 3], [1, 0], [1, 2])),
    ("conv2d_transpose", dict(Input=last(IMAGE), Filter=FILTER),
     dict(strides=[2, 2], padding_algorithm="SAME", data_format="NHWC"),
     last(F.conv2d_transpose(IMAGE, FILTER, None, 2, "SAME"))),
    ("depthwise_conv2d_transpose", dict(Input=IMAGE, Filter=THIN),
     dict(groups=4, strides=[2, 2], output_size=[16, 13]),
     F.conv2d_transpose(IMAGE, THIN, None, 2, groups=4, output_size=[16, 13])),
    ("conv3d_transpose", dict(Input=VOLUME, Filter=CUBIC), dict(strides=[1, 2, 1]),
     F.conv3d_transpose(VOLUME, CUBIC, None, [1, 2, 1])),

    ("pool2d", dict(X=IMAGE),
     dict(pooling_type="max", ksize=[2, 3], strides=[2, 2], ceil_mode=True),
     F.max_pool2d(IMAGE, [2, 3], 2, ceil_mode=True)),
    ("pool2d", dict(X=IMAGE), dict(pooling_type="avg", ksize=[3, 3], paddings=[1, 1]),
     F.avg_pool2d(IMAGE, 3, 1, 1)),
    ("pool2d", dict(X=IMAGE), dict(pooling_type="avg", ksize=[3, 3], strides=[2, 2],
                                   paddings=[1, 1], exclusive=False, ceil_mode=True),
     F.avg_pool2d(IMAGE, 3, 2, 1, True, False)),
    ("pool2d", dict(X=last(IMAGE)),
     dict(pooling_type="avg", ksize=[3, 4], paddings=[1, 1], adaptive=True, data_format="NHWC"),
     last(F.adaptive_avg_pool2d(IMAGE, [3, 4]))),
    ("pool2d", dict(X=IMAGE),
     dict(pooling_type="max", ksize=[-1, -1], paddings=[1, 1], global_pooling=True),
     IMAGE.max([2, 3], True)),
    ("pool2d", dict(X=COUNTED), dict(pooling_type="avg", ksize=[2, 3], strides=[2, 2],
                                     padding_algorithm="SAME", exclusive=False),
     np.float32([[[[4, 5.5], [12, 13.5], [18, 19.5]]]])),
    ("pool3d", dict(X=VOLUME),
     dict(pooling_type="avg", ksize=[2, 2, 3], strides=[2, 2, 2], padding_algorithm="SAME"),
     F.avg_pool3d(VOLUME, [2, 2, 3], 2, "SAME")),
    ("max_pool2d_with_index", dict(X=IMAGE), dict(ksize=[2, 2], strides=[2, 2]),
     dict(Out=LARGEST, Mask=PLACES)),
    ("max_pool3d_with_index", dict(X=VOLUME), dict(ksize=[2, 2, 3], adaptive=True),
     dict(zip(["Out", "Mask"], F.adaptive_max_pool3d(VOLUME, [2, 2, 3], True)))),
    ("unpool", dict(X=LARGEST, Indices=PLACES),
     dict(ksize=[2, 2], strides=[2, 2], unpooling_type="max", output_size=[7, 6]),
     F.max_unpool2d(LARGEST, PLACES, 2, output_size=[7, 6])),
    ("unpool3d", dict(X=np.float32([[[[[3]]]]]), Indices=ints([[[[2]]]])),
     dict(ksize=[1, 1, 3], unpooling_type="max", output_size=[1, 1, 3]),
     np.float32([[[[[0, 0, 3]]]]])),

    ("batch_norm", dict(X=IMAGE, **STATE), dict(is_test=True, epsilon=0.001), TESTED),
    ("sync_batch_norm", dict(X=last(IMAGE), **STATE),
     dict(use_global_stats=True, epsilon=0.001, data_layout="NHWC"), last(TESTED)),
    ("layer_norm", dict(X=LINE), dict(epsilon=0.001), F.layer_norm(LINE, [4, 7], epsilon=0.001)),
    ("layer_norm", dict(X=VOLUME, Scale=WEIGHT, Bias=BIAS), dict(begin_norm_axis=4),
     F.layer_norm(VOLUME, 4, WEIGHT, BIAS)),
    ("group_norm", dict(X=last(IMAGE), Bias=BIAS), dict(groups=2, data_layout="NHWC"),
     last(F.group_norm(IMAGE, 2, bias=BIAS))),
    ("instance_norm", dict(X=IMAGE, Scale=WEIGHT, Bias=BIAS), {},
     F.instance_norm(IMAGE, weight=WEIGHT, bias=BIAS)),
    ("affine_channel", dict(X=LINE, Scale=WEIGHT, Bias=BIAS), dict(data_layout="NCHW"),
     LINE * WEIGHT[:, None] + BIAS[:, None]),
    ("affine_channel", dict(X=VOLUME, Scale=WEIGHT, Bias=BIAS), {}, VOLUME * WEIGHT + BIAS),
    ("lrn", dict(X=IMAGE), dict(n=3, alpha=0.5), F.local_response_norm(IMAGE, 3, 1.5, k=2.0)),
    ("lrn", dict(X=last(IMAGE)), dict(alpha=0.5, beta=0.5, k=1.0, data_format="NHWC"),
     last(F.local_response_norm(IMAGE, 5, 2.5, 0.5))),

    ("bicubic_interp_v2", dict(X=COUNTED),
     dict(out_h=1, out_w=2, interp_method="bicubic", align_corners=False),
     np.float32([[[[1.03125, 3.21875]]]])),
    ("affine_grid", dict(Theta=THETA), dict(output_shape=[2, 4, 3, 5], align_corners=False),
     F.affine_grid(THETA, [2, 4, 3, 5], False)),
    ("grid_sampler", dict(X=IMAGE, Grid=GRID), {}, F.grid_sample(IMAGE, GRID)),
    ("grid_sampler", dict(X=IMAGE, Grid=GRID),
     dict(mode="nearest", padding_mode="border", align_corners=False),
     F.grid_sample(IMAGE, GRID, "nearest", "border", False)),
    ("pixel_shuffle", dict(X=last(BLOCKS)), dict(upscale_factor=2, data_format="NHWC"),
     F.pixel_shuffle(last(BLOCKS), 2, "NHWC")),
    ("pixel_unshuffle", dict(X=BLOCKS), dict(downscale_factor=2), F.pixel_unshuffle(BLOCKS, 2)),
    ("channel_shuffle", dict(X=BLOCKS), dict(groups=2), F.channel_shuffle(BLOCKS, 2)),
    ("shuffle_channel", dict(X=BLOCKS), dict(group=4), F.channel_shuffle(BLOCKS, 4)),
    ("space_to_depth", dict(X=BLOCKS), {},
     BLOCKS.numpy().reshape(2, 2, 2, 2, 4, 6).transpose(0, 3, 4, 1, 5, 2).reshape(2, 32, 2, 3)),
    ("temporal_shift", dict(X=BLOCKS), dict(seg_num=2), F.temporal_shift(BLOCKS, 2)),
    ("unfold", dict(X=IMAGE), PATCHES, UNFOLDED),
    ("fold", dict(X=UNFOLDED), dict(output_sizes=[7, 6], **PATCHES),
     F.fold(UNFOLDED, [7, 6], **PATCHES)),
]
EAGER_CASES = [
    ("batch_norm", dict(STATE, X=IMAGE, Mean=MEAN.numpy(), Variance=VARIANCE.numpy()),
     dict(momentum=0.7), dict(Y=TRAINED, MeanOut=LEARNT[0], VarianceOut=LEARNT[1])),
    ("affine_grid", dict(Theta=THETA, OutputShape=ints(2, 4, 3, 5)), {},
     F.affine_grid(THETA, [2, 4, 3, 5])),
    ("nearest_interp", dict(X=IMAGE), dict(out_h=9, out_w=4, interp_method="nearest"),
     ops.interpolate(IMAGE, [9, 4], 0, 0, 0, NEAREST, CORNERS, False, False)),
    ("bilinear_interp_v2", dict(X=last(IMAGE), Scale=np.float32([1.5, 0.7])),
     dict(align_corners=False, align_mode=0, data_layout="NHWC"),
     last(F.interpolate(IMAGE, None, [1.5, 0.7], "bilinear"))),
    ("bilinear_interp", dict(X=IMAGE, OutSize=ints(5, 9)), dict(scale=2.0, out_h=3, out_w=3),
     F.interpolate(IMAGE, [5, 9], None, "bilinear", True)),
    ("bilinear_interp_v2", dict(X=IMAGE, SizeTensor=[ints(5), ints(9)]),
     dict(scale=[2.0, 2.0], align_corners=False),
     F.interpolate(IMAGE, [5, 9], None, "bilinear", align_mode=1)),
]
for mode, x in dict(nearest=IMAGE, linear=LINE, bilinear=IMAGE, bicubic=IMAGE,
                    trilinear=VOLUME).items():
    scales, sizes = [1.7] * (x.ndim - 2), [int(dim * 1.7) for dim in x.shape[2:]]
    for align_mode in (0, 1):
        attrs = dict(interp_method=mode, align_corners=False, align_mode=align_mode)
        CASES += [
            (f"{mode}_interp", dict(X=x), dict(attrs, scale=1.7),
             F.interpolate(x, sizes, None, mode, False, align_mode)),
            (f"{mode}_interp_v2", dict(X=x), dict(attrs, scale=scales),
             F.interpolate(x, None, scales, mode, False, align_mode)),
        ]

REFUSALS = [
    (ValueError, "conv2d", dict(Input=IMAGE, Filter=THIN), dict(paddings=[1, 1, 1]), "[1, 1, 1]"),
    (ValueError, "conv2d", dict(Input=BIAS, Filter=THIN), {}, "[4]"),
    (ValueError, "conv2d", dict(Input=IMAGE, Filter=THIN), dict(groups=4, fuse_activation="relu"),
     "'fuse_activation'"),
    (NotImplementedError, "conv2d", dict(Input=IMAGE, Filter=THIN, ResidualData=IMAGE),
     dict(groups=4), "'ResidualData'"),
    (ValueError, "pool2d", dict(X=IMAGE), dict(ksize=[2, 2, 2]), "[2, 2, 2]"),
    (ValueError, "pool2d", dict(X=IMAGE), dict(ksize=[-2**63, 2]), "kernel cannot be"),
    (ValueError, "conv2d", dict(Input=IMAGE, Filter=THIN), dict(groups=-2**63), "groups cannot be"),
    (ValueError, "group_norm", dict(X=IMAGE), dict(groups=-2**63), "groups cannot be"),
    (ValueError, "layer_norm", dict(X=LINE), dict(begin_norm_axis=3), "3"),
    (ValueError, "lrn", dict(X=IMAGE), dict(n=4), "odd"),
    (ValueError, "nearest_interp_v2", dict(X=VOLUME), dict(scale=[2.0, 2.0]), "2 scales"),
    (ValueError, "nearest_interp_v2", dict(X=IMAGE), dict(scale=[1e30]), "1e+30"),
    (ValueError, "nearest_interp_v2", dict(X=IMAGE), {}, "above 0"),
    (ValueError, "affine_grid", dict(Theta=THETA), dict(output_shape=[1] * 6), "not the shape"),
    (ValueError, "space_to_depth", dict(X=BLOCKS), dict(blocksize=2**40), "no blocks"),
]
# fmt: on
