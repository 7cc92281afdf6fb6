"""The operators of detection models, against the Python names that parity tests pin to Paddle."""

import numpy as np

import umiak
from umiak._C import ops
from umiak.ragged import from_lengths
from umiak.vision import ops as vision
from umiak.vision._boxes import VARIANCE, reals

RANDOM = np.random.default_rng(0)


def drawn(*shape):
    return umiak.to_tensor(RANDOM.uniform(0, 1, shape).astype("float32"))


def boxes(*shape):
    starts = drawn(*shape, 2) * 6
    return umiak.concat([starts, starts + drawn(*shape, 2) * 6 + 1], -1)


def cut(rows, counts):
    return from_lengths(rows, [counts.tolist()])


X, IMAGE, REGIONS, COUNTS = (
    drawn(2, 4, 5, 6),
    drawn(2, 3, 20, 30),
    boxes(5),
    umiak.to_tensor([2, 3], "int32"),
)
RAGGED, SIZES = cut(REGIONS, COUNTS), umiak.to_tensor([[9.0, 13, 2], [12, 10, 1]])
SHARED = {"BBoxes": boxes(2, 9), "Scores": drawn(2, 3, 9)}
OWN = {"BBoxes": boxes(5, 3), "Scores": drawn(5, 3)}
LIMITS = {"score_threshold": 0.25, "nms_top_k": 6, "keep_top_k": 7}
BINS = {"pooled_height": 2, "pooled_width": 1, "spatial_scale": 0.5}
RPN = {
    "Scores": drawn(2, 1, 2, 3),
    "BboxDeltas": drawn(2, 4, 2, 3),
    "Anchors": boxes(2, 3, 1),
    "Variances": drawn(2, 3, 1, 4),
}
MOVED = {"Input": X, "Offset": drawn(2, 2, 5, 6), "Filter": drawn(3, 4, 1, 1)}


def suppressed(*inputs):
    return ops.multiclass_nms(*inputs, 0.25, 6, 7, 0, True, 0.3, 1.0, False)


def priors():
    given, variances = {"Input": X, "Image": IMAGE}, {"variances": list(VARIANCE)}
    made = vision.prior_box(X, IMAGE, [4], [9], [2], flip=True, clip=True)
    sizes = {"min_sizes": [4.0], "max_sizes": [9.0], "aspect_ratios": [2.0]}
    yield "prior_box", given, sizes | variances, {"Boxes": made[0], "Variances": made[1]}
    made = ops.density_prior_box(
        X, reals(VARIANCE), IMAGE, reals(4), reals(2), 0, 0, 0.5, True, [2]
    )
    sizes = {"fixed_sizes": [4.0], "fixed_ratios": [2.0], "densities": [2], "flatten_to_2d": True}
    yield "density_prior_box", given, sizes | variances, {"Boxes": made[0].flatten(0, 2)}
    made = ops.anchor_generator(X, reals(VARIANCE), reals(32), reals(2), 16, 16, 0.5)
    sizes = {"anchor_sizes": [32.0], "aspect_ratios": [2.0]}
    yield "anchor_generator", {"Input": X}, sizes | variances, {"Anchors": made[0]}


def decoding():
    deltas, code = drawn(2, 5, 4), "decode_center_size"
    decoded = vision.box_coder(REGIONS, VARIANCE, deltas, code)
    attrs = {"code_type": code, "variance": list(VARIANCE)}
    yield "box_coder", {"PriorBox": REGIONS, "TargetBox": deltas}, attrs, {"OutputBox": decoded}
    encoded = vision.box_coder(REGIONS, None, RAGGED)
    yield "box_coder", {"PriorBox": REGIONS, "TargetBox": RAGGED}, {}, {"OutputBox": encoded}
    yield "iou_similarity", {"X": RAGGED, "Y": REGIONS}, {}, ops.box_iou(RAGGED, REGIONS, True)
    yield (
        "box_clip",
        {"Input": RAGGED, "ImInfo": SIZES},
        {},
        {"Output": ops.box_clip(RAGGED, COUNTS, SIZES)},
    )
    head = {"X": drawn(2, 6, 2, 3), "ImgSize": SIZES[:, :2].astype("int32")}
    made = vision.yolo_box(*head.values(), [3, 5], 1, 0.01, 32)
    yield "yolo_box", head, {"anchors": [3, 5]}, {"Boxes": made[0], "Scores": made[1]}


def suppression():
    yield (
        "nms",
        {"Boxes": REGIONS},
        {"iou_threshold": 0.1},
        {"KeepBoxesIdxs": vision.nms(REGIONS, 0.1)},
    )
    rows, places, counts = suppressed(*SHARED.values())
    yield "multiclass_nms", SHARED, LIMITS, cut(rows, counts)
    yield (
        "multiclass_nms",
        SHARED,
        {"score_threshold": 2.0},
        from_lengths(umiak.to_tensor([[-1.0]]), [[1]]),
    )
    yield (
        "multiclass_nms2",
        SHARED,
        LIMITS,
        {"Out": cut(rows, counts), "Index": cut(places, counts)},
    )
    yield "multiclass_nms3", SHARED, LIMITS, {"Out": rows, "Index": places, "NmsRoisNum": counts}
    yield (
        "multiclass_nms3",
        SHARED,
        {"score_threshold": 2.0},
        {"Out": rows[:0], "NmsRoisNum": counts * 0},
    )
    rows, _, counts = suppressed(*OWN.values(), COUNTS)
    yield "multiclass_nms3", OWN | {"RoisNum": COUNTS}, LIMITS, {"Out": rows, "NmsRoisNum": counts}
    yield "multiclass_nms", OWN | {"BBoxes": cut(OWN["BBoxes"], COUNTS)}, LIMITS, cut(rows, counts)
    rows, counts, _ = vision.matrix_nms(*SHARED.values(), 0.25, 0, 6, 7)
    yield "matrix_nms", SHARED, LIMITS, {"Out": rows, "RoisNum": counts}


def proposals():
    scores, deltas, *anchors = RPN.values()
    for kind, slot in (("generate_proposals", "ImInfo"), ("generate_proposals_v2", "ImShape")):
        options = (0, 0, 0.5, 3.0, 1.0, False, slot == "ImInfo")
        rows, _, counts = ops.generate_proposals(scores, deltas, SIZES, *anchors, *options)
        yield (
            kind,
            RPN | {slot: SIZES},
            {"min_size": 3.0},
            {"RpnRois": cut(rows, counts), "RpnRoisNum": counts},
        )
    parts, places, counts = vision.distribute_fpn_proposals(REGIONS, 2, 3, 3, 5, True, COUNTS)
    levels = {"min_level": 2, "max_level": 3, "refer_level": 3, "refer_scale": 5}
    ragged = list(map(cut, parts, counts))
    results = {"MultiFpnRois": ragged, "RestoreIndex": places, "MultiLevelRoIsNum": counts}
    yield "distribute_fpn_proposals", {"FpnRois": REGIONS, "RoisNum": COUNTS}, levels, results
    given = {
        "MultiLevelRois": [RAGGED, RAGGED + 1],
        "MultiLevelScores": [umiak.arange(5.0), umiak.arange(5.0) - 9],
    }
    best = {"FpnRois": cut(REGIONS[[1, 4, 3, 2]], np.array([1, 3]))}
    yield "collect_fpn_proposals", given, {"post_nms_topN": 4}, best
    yield (
        "collect_fpn_proposals",
        given | {"MultiLevelRoIsNum": [COUNTS] * 2},
        {"post_nms_topN": 4},
        best,
    )


def sampling():
    pooled = (X, REGIONS, COUNTS, (2, 1), 0.5)
    by_offsets = {"ROIs": REGIONS, "RoisLod": umiak.to_tensor([0, 2, 5])}
    for regions in ({"ROIs": RAGGED}, {"ROIs": REGIONS, "RoisNum": COUNTS}, by_offsets):
        yield "roi_align", {"X": X} | regions, BINS, vision.roi_align(*pooled, aligned=False)
    yield "roi_pool", {"X": X, "ROIs": RAGGED}, BINS, vision.roi_pool(*pooled)
    yield (
        "psroi_pool",
        {"X": X, "ROIs": RAGGED},
        BINS | {"output_channels": 2},
        vision.psroi_pool(*pooled),
    )
    mask = drawn(2, 1, 5, 6)
    yield (
        "deformable_conv",
        MOVED | {"Mask": mask},
        {},
        {"Output": vision.deform_conv2d(*MOVED.values(), mask=mask)},
    )
    yield (
        "deformable_conv_v1",
        MOVED,
        {"im2col_step": 1},
        {"Output": vision.deform_conv2d(*MOVED.values())},
    )


CASES = [*priors(), *decoding(), *suppression(), *proposals(), *sampling()]
REFUSALS = [
    (ValueError, "multiclass_nms", SHARED | {"BBoxes": drawn(2, 9, 8)}, LIMITS, "the boxes must"),
    (ValueError, "roi_align", {"X": X, "ROIs": REGIONS}, BINS, "no LoD"),
    (
        ValueError,
        "roi_align",
        {"X": X, "ROIs": REGIONS, "RoisNum": COUNTS + 1},
        BINS,
        "share out 5",
    ),
    (ValueError, "roi_align", {"X": X, "ROIs": RAGGED}, {"sampling_ratio": 1 << 30}, "'samples'"),
    (ValueError, "psroi_pool", {"X": X, "ROIs": RAGGED}, BINS, "does not give 1 channels"),
    (ValueError, "prior_box", {"Input": X, "Image": IMAGE}, {"min_sizes": [4.0]}, "4 variances"),
    (ValueError, "distribute_fpn_proposals", {"FpnRois": RAGGED}, {"max_level": 999}, "levels"),
    (ValueError, "deformable_conv_v1", MOVED, {"strides": [2, 2]}, "the offsets must"),
]
