"""Making, decoding and thinning boxes, which are (left, top, right, bottom)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._C import Tensor, ops
from ..tensor._arguments import deliver, need_tensors
from ..tensor.interop import real_tensor

VARIANCE = (0.1, 0.1, 0.2, 0.2)


def reals(numbers: Any) -> Tensor:
    """None, a number or some, as an op takes a list of reals."""
    return real_tensor(np.ravel([] if numbers is None else numbers), "float64")


def x_and_y(function: str, role: str, pair: Any) -> tuple[float, float]:
    """Refuses all but two numbers."""
    if np.shape(pair) != (2,):
        raise ValueError(f"(InvalidArgument) {function}: {role} must be 2 numbers, not {pair!r}")
    return pair[0], pair[1]


def counts_in_lod(boxes: Tensor) -> Tensor:
    """How many boxes each image of a ragged batch has."""
    offsets: Tensor = ops.level_offsets(boxes, -1)
    return offsets[1:] - offsets[:-1]


def ragged(rows: Tensor, counts: Tensor) -> Tensor:
    """The rows with a sequence for each image."""
    result: Tensor = ops.lod_reset(rows, counts, True)
    return result


def prior_box(
    input: Tensor,
    image: Tensor,
    min_sizes: Any,
    max_sizes: Any = None,
    aspect_ratios: Any = (1.0,),
    variance: Sequence[float] = VARIANCE,
    flip: bool = False,
    clip: bool = False,
    steps: Sequence[float] = (0.0, 0.0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """SSD's boxes around each cell of `input`, as shares of the image, and their variances.

    Both are [height, width, priors, 4]. `max_sizes` that start with 0 count as none.
    """
    need_tensors("prior_box", input, image)
    if max_sizes is not None and np.all(np.ravel(max_sizes)[:1] <= 0):
        max_sizes = None
    lists = map(reals, (min_sizes, max_sizes, aspect_ratios))
    options = (*x_and_y("prior_box", "steps", steps), offset, clip, flip)
    boxes, variances = ops.prior_box(
        input, reals(variance), image, *lists, *options, min_max_aspect_ratios_order
    )
    return deliver(boxes, name), variances


def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | Sequence[float] | None,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    name: str | None = None,
) -> Tensor:
    """Each box as a shift and a log scale against each prior, or with "decode_center_size" back.

    To decode, the priors go with axis 1 of `target_box`, or if `axis` is 1, with axis 0.
    """
    need_tensors("box_coder", prior_box, target_box)
    if not isinstance(prior_box_var, Tensor):
        prior_box_var = reals([1.0] * 4 if prior_box_var is None else prior_box_var)
    if code_type not in ("encode_center_size", "decode_center_size") or axis not in (0, 1):
        raise ValueError(f"(InvalidArgument) box_coder cannot {code_type!r} along axis {axis}")
    arguments = (target_box, prior_box, prior_box_var, box_normalized)
    if code_type == "encode_center_size":
        return deliver(ops.box_encode(*arguments), name)
    return deliver(ops.box_decode(*arguments, axis == 1), name)


def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Tensor, Tensor]:
    """A YOLOv3 head's boxes and class scores. Both are zeros below the confidence `conf_thresh`."""
    need_tensors("yolo_box", x, img_size)
    options = (conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor)
    boxes, scores = ops.yolo_box(x, img_size, anchors, class_num, *options)
    return deliver(boxes, name), scores


def _best_first(scores: Tensor, places: Tensor) -> Tensor:
    return places[ops.argsort(scores[places], 0, True)]


def nms(
    boxes: Tensor,
    iou_threshold: float = 0.3,
    scores: Tensor | None = None,
    category_idxs: Tensor | None = None,
    categories: Sequence[int] | None = None,
    top_k: int | None = None,
) -> Tensor:
    """The places of the boxes that no better one overlaps by more than the threshold, best first.

    Without scores, earlier is better. With `category_idxs`, only boxes of one category compete, and
    the `top_k` best stay. As in Paddle, those two count only with scores, and `top_k` with both.
    """
    need_tensors("nms", boxes)
    if scores is None:
        return deliver(ops.nms(boxes, iou_threshold), None)
    for each in (scores, category_idxs):
        if (
            each is not None
            and each.shape != boxes.shape[:1]
            and -1 not in each.shape + boxes.shape
        ):
            raise ValueError(
                f"(InvalidArgument) nms: {each.shape} does not fit {boxes.shape} boxes"
            )

    def kept(order: Tensor) -> Tensor:
        return order[ops.nms(boxes[order], iou_threshold)]

    if category_idxs is None:
        return kept(ops.argsort(scores, 0, True))
    if categories is None:
        raise AssertionError("nms: with category_idxs, the categories must be listed")
    members = (
        ops.nonzero(ops.equal(category_idxs, each))[:, 0] for each in dict.fromkeys(categories)
    )
    places = ops.concat(*(kept(_best_first(scores, each)) for each in members), 0)
    return _best_first(scores, places[ops.argsort(places, 0, False)])[:top_k]


def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Any, Any]:
    """Rows of (class, score, box), each image's count of them and their places among the boxes.

    Overlap with better boxes of its class lowers a score. What is not asked for is None.
    """
    need_tensors("matrix_nms", bboxes, scores)
    options = (score_threshold, nms_top_k, keep_top_k, background_label, normalized)
    decay = (post_threshold, use_gaussian, gaussian_sigma)
    rows, places, counts = ops.matrix_nms(bboxes, scores, *options, *decay)
    return (
        deliver(rows, name),
        counts if return_rois_num else None,
        places if return_index else None,
    )


def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    img_size: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Any]:
    """A region proposal network's boxes, their scores, and each image's count of them or None.

    Without the counts, the boxes and scores are ragged. An image with no box gets one of zeros.
    """
    inputs = (scores, bbox_deltas, img_size, anchors, variances)
    need_tensors("generate_proposals", *inputs)
    options = (pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta, not pixel_offset, False)
    boxes, scores, counts = ops.generate_proposals(*inputs, *options)
    if return_rois_num:
        return deliver(boxes, name), scores, counts
    return deliver(ragged(boxes, counts), name), ragged(scores, counts), None


def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: float,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
    name: str | None = None,
) -> tuple[list[Tensor], Tensor, Any]:
    """Each pyramid level's boxes, each box's place among all of those, and each level's counts.

    Without `rois_num`, the boxes given and returned are ragged, and the counts are None.
    """
    need_tensors("distribute_fpn_proposals", fpn_rois)
    levels = ops.pyramid_levels(
        fpn_rois, min_level, max_level, refer_level, refer_scale, not pixel_offset
    )
    counts = counts_in_lod(fpn_rois) if rois_num is None else rois_num
    parts = [
        ops.choose_boxes(fpn_rois, counts, levels == level)
        for level in range(min_level, max_level + 1)
    ]
    places = ops.argsort(ops.argsort(levels, 0, False), 0, False).astype("int32").unsqueeze(1)
    if rois_num is None:
        return [deliver(ragged(*part), name) for part in parts], places, None
    return [deliver(boxes, name) for boxes, _ in parts], places, [each for _, each in parts]
