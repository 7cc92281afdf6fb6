"""Priors, boxes, suppression, and sampling by boxes and offsets."""

from functools import partial

import detection_formulas as ref
import numpy as np
from op_calls import SMALL, Input, data
from op_table import always, case
from op_values import REAL, decode, encode

from umiak._C import ops
from umiak.vision._boxes import VARIANCE, reals

reads = partial(case, takes=REAL, lod=False, large=[{**SMALL, "n": 67, "m": 23}], slack=8)
boxes_only = partial(reads, differentiable=False)
thins = partial(boxes_only, sized_by_data=True)


def boxes(shape):
    """In quarters, which every dtype holds, and which never round by a tie when halved."""

    def make(draw):
        starts, sides = draw.rng.integers(0, 9, [2, *draw.shape(shape), 2]) + 0.25
        values = np.concatenate([starts, starts + sides + 1], -1) if draw.sizes else np.array(1.0)
        return Input(decode(encode(values, draw.dtype)), draw.dtype)

    return make


def counts(shape, total):
    def make(draw):
        dims = draw.dims(shape)
        images = draw.rng.integers(0, np.prod(dims), draw.dims(total))
        return Input(np.bincount(images, minlength=np.prod(dims)).reshape(dims), "int32")

    return make


def fixed(values, dtype="int32"):
    return lambda _: Input(np.array(values), dtype)


def priors(op, lists, options, step, first, cell):
    """The features stand for the image too, so a pixel is a cell."""

    def reference(x):
        found, variances = ref.tiled(x, VARIANCE, step, first, cell)
        if op == "anchor_generator":
            return [found, variances]
        return [(found / np.tile(x.shape[:1:-1], 2)).clip(0, 1), variances]

    def through(x):
        image = [] if op == "anchor_generator" else [x]
        return getattr(ops, op)(x, reals(VARIANCE), *image, *map(reals, lists), *options)

    boxes_only(op, reference, data("b2nm"), through=through)


def shaped(*sizes, centre=(0, 0)):
    return [ref.around(np.array(centre), np.array(size)) for size in sizes]


# fmt: off
priors("prior_box", ([2], [8], [4, 1]), (1, 2, 0.5, True, True, False), [1, 2], [0.5, 1],
       shaped((2, 2), (4, 1), (1, 4), (4, 4)))
priors("density_prior_box", ([2], [4]), (2, 2, 0.5, True, [2]), 2, 1,
       [shaped((4, 1), centre=(x, y))[0] for y in (-0.5, 0.5) for x in (-0.5, 0.5)])
priors("anchor_generator", ([8, 16], [4]), (4, 4, 0.5), 4, 1.5, shaped((3, 15), (7, 31)))

VARIANCES = data("4", 0.5, 1)
boxes_only("box_encode", ref.box_encode, boxes("n"), boxes("m"), VARIANCES, False, lod=True)
boxes_only("box_decode", ref.box_decode, data("nm4"), boxes("m"), VARIANCES, False, False, lod=True)
boxes_only("box_decode", ref.box_decode, data("nm4"), boxes("n"), VARIANCES, True, True)
boxes_only("box_iou", ref.box_iou, boxes("n"), boxes("m"), True, lod=True)
boxes_only("box_clip", ref.box_clip, boxes("n"), counts("2", "n"),
           fixed([[9.0, 13, 2], [12, 10, 1]], "float32"), lod=True)
boxes_only("pyramid_levels", ref.pyramid_levels, boxes("n"), 2, 4, 3, 4.0, False,
           gives=always("int64"))
boxes_only("yolo_box", ref.yolo_box, data("26nm"), fixed([[40, 60], [33, 21]]), [3, 5], 1, 0.4, 8,
           True, 1.0, False, 0.5)

BY_CLASS = (boxes("bn"), data("bkn", 0, 1), 0.25, 20, 9, 1, False)
thins("nms", ref.nms, boxes("n"), 0.21, gives=always("int64"))
thins("multiclass_nms", ref.by_class(ref.suppressed, lambda row: row[0]), *BY_CLASS, 0.21, 1.0,
      False)
thins("matrix_nms", ref.by_class(ref.decayed, lambda _: 0), *BY_CLASS, 0.125, True, 2.0)
thins("generate_proposals", ref.generate_proposals, data("21n1"), data("24n1", -1, 1),
      fixed([[9.0, 13], [12, 10]], "float32"), boxes("n"), data("n4", 0.5, 1), 30, 4, 0.41, 0.0,
      1.0, False, False)
thins("choose_boxes", ref.choose_boxes, boxes("n"), counts("3", "n"),
      data("n", dtype=always("bool")))
thins("collect_boxes", ref.collect_boxes, boxes("n"), counts("23", "n"), data("n", coarse=True), 4)

REGIONS = (data("2456"), boxes("n"), counts("2", "n"))
reads("roi_align", ref.over_bins(ref.sampled_mean), *REGIONS, [2, 3], 0.5, -1, True)
reads("roi_align", ref.over_bins(ref.sampled_mean), *REGIONS, [2, 1], 0.25, 2, False)
reads("roi_pool", ref.over_bins(ref.largest), *REGIONS, [2, 4], 0.5)
reads("psroi_pool", ref.over_bins(ref.own_mean, 2), *REGIONS, [1, 2], 0.5)
reads("deform_conv", ref.deform_conv, data("b434"), data("b823", -1.5, 1.5), data("2212"),
      data("b423"), [2, 1], [0, 0], [1, 1], 2, 2)
# fmt: on
