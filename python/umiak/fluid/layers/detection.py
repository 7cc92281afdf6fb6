"""The layers of detection models. A batch's boxes are ragged, with a sequence for each image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...static.detection import deform_conv2d as _deform_conv2d
from ...static.detection import multi_box_head
from ...tensor._arguments import deliver, need_tensors
from ...vision import _boxes, _regions
from ...vision._boxes import VARIANCE, counts_in_lod, ragged, reals, x_and_y, yolo_box

__all__ = [
    "anchor_generator",
    "box_clip",
    "box_coder",
    "collect_fpn_proposals",
    "deformable_conv",
    "density_prior_box",
    "detection_output",
    "distribute_fpn_proposals",
    "generate_proposals",
    "iou_similarity",
    "matrix_nms",
    "multi_box_head",
    "multiclass_nms",
    "prior_box",
    "psroi_pool",
    "roi_align",
    "roi_pool",
    "yolo_box",
]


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
    name: str | None = None,
    min_max_aspect_ratios_order: bool = False,
) -> tuple[Tensor, Tensor]:
    """`vision.ops.prior_box`."""
    options = (variance, flip, clip, steps, offset, min_max_aspect_ratios_order)
    return _boxes.prior_box(input, image, min_sizes, max_sizes, aspect_ratios, *options, name)


def density_prior_box(
    input: Tensor,
    image: Tensor,
    densities: Sequence[int] | None = None,
    fixed_sizes: Sequence[float] | None = None,
    fixed_ratios: Sequence[float] | None = None,
    variance: Sequence[float] = VARIANCE,
    clip: bool = False,
    steps: Sequence[float] = (0.0, 0.0),
    offset: float = 0.5,
    flatten_to_2d: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """As `prior_box`, but a box of each size and ratio is repeated on a grid in each cell."""
    need_tensors("density_prior_box", input, image)
    inputs = (input, reals(variance), image, reals(fixed_sizes), reals(fixed_ratios))
    options = (*x_and_y("density_prior_box", "steps", steps), offset, clip)
    made = ops.density_prior_box(*inputs, *options, [int(each) for each in densities or ()])
    boxes, variances = (each.flatten(0, 2) if flatten_to_2d else each for each in made)
    return deliver(boxes, name), variances


def anchor_generator(
    input: Tensor,
    anchor_sizes: Any = None,
    aspect_ratios: Any = None,
    variance: Sequence[float] = VARIANCE,
    stride: Sequence[float] | None = None,
    offset: float = 0.5,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Faster R-CNN's anchors in pixels, and their variances: [height, width, anchors, 4]."""
    need_tensors("anchor_generator", input)
    lists = map(reals, (variance, anchor_sizes, aspect_ratios))
    steps = x_and_y("anchor_generator", "stride", stride)
    anchors, variances = ops.anchor_generator(input, *lists, *steps, offset)
    return deliver(anchors, name), variances


def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | Sequence[float] | None,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    name: str | None = None,
    axis: int = 0,
) -> Tensor:
    """`vision.ops.box_coder`."""
    options = (code_type, box_normalized, axis)
    return _boxes.box_coder(prior_box, prior_box_var, target_box, *options, name)


def box_clip(input: Tensor, im_info: Tensor, name: str | None = None) -> Tensor:
    """Cuts boxes to their images as those were before scaling, by (height, width, scale)."""
    need_tensors("box_clip", input, im_info)
    return deliver(ops.box_clip(input, counts_in_lod(input), im_info), name)


def iou_similarity(
    x: Tensor, y: Tensor, box_normalized: bool = True, name: str | None = None
) -> Tensor:
    """The intersection over the union of each box of x with each of y."""
    need_tensors("iou_similarity", x, y)
    return deliver(ops.box_iou(x, y, box_normalized), name)


def multiclass_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
    name: str | None = None,
) -> Tensor:
    """Rows of (class, score, box) that survive suppression in their class, or [[-1]] if none does.

    Boxes [batch, n, 4] go with scores [batch, classes, n], and ragged [n, classes, 4] with
    [n, classes].
    """
    need_tensors("multiclass_nms", bboxes, scores)
    inputs = [bboxes, scores] + ([counts_in_lod(bboxes)] if scores.ndim == 2 else [])
    options = (score_threshold, nms_top_k, keep_top_k, background_label, normalized)
    rows, _, counts = ops.multiclass_nms(*inputs, *options, nms_threshold, nms_eta, True)
    return deliver(ragged(rows, counts), name)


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
    name: str | None = None,
) -> Any:
    """The rows of `vision.ops.matrix_nms`, and perhaps their places among the boxes."""
    limits = (score_threshold, post_threshold, nms_top_k, keep_top_k)
    options = (use_gaussian, gaussian_sigma, background_label, normalized)
    rows, counts, places = _boxes.matrix_nms(bboxes, scores, *limits, *options, return_index)
    rows = deliver(ragged(rows, counts), name)
    return (rows, ragged(places, counts)) if return_index else rows


def detection_output(
    loc: Tensor,
    scores: Tensor,
    prior_box: Tensor,
    prior_box_var: Tensor,
    background_label: int = 0,
    nms_threshold: float = 0.3,
    nms_top_k: int = 400,
    keep_top_k: int = 200,
    score_threshold: float = 0.01,
    nms_eta: float = 1.0,
    return_index: bool = False,
) -> Any:
    """`multiclass_nms` of what `multi_box_head` gives, and perhaps the places among the boxes."""
    boxes = _boxes.box_coder(prior_box, prior_box_var, loc, "decode_center_size")
    chances = ops.softmax(scores, -1).transpose([0, 2, 1])
    options = (
        score_threshold,
        nms_top_k,
        keep_top_k,
        background_label,
        True,
        nms_threshold,
        nms_eta,
    )
    rows, places, counts = ops.multiclass_nms(boxes, chances, *options, not return_index)
    return (ragged(rows, counts), ragged(places, counts)) if return_index else ragged(rows, counts)


def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    im_info: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    name: str | None = None,
    return_rois_num: bool = False,
) -> tuple[Tensor, ...]:
    """A region proposal network's boxes and their scores, and perhaps where each image's end."""
    inputs = (scores, bbox_deltas, im_info, anchors, variances)
    need_tensors("generate_proposals", *inputs)
    options = (pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta, False, True)
    boxes, scores, counts = ops.generate_proposals(*inputs, *options)
    results = (deliver(ragged(boxes, counts), name), ragged(scores, counts))
    return (*results, ops.cumsum(counts, 0)) if return_rois_num else results


def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: float,
    name: str | None = None,
) -> tuple[list[Tensor], Tensor]:
    """Each pyramid level's boxes, and each box's place among all of those."""
    levels = (min_level, max_level, refer_level, refer_scale)
    return _boxes.distribute_fpn_proposals(fpn_rois, *levels, True, None, name)[:2]


def collect_fpn_proposals(
    multi_rois: Sequence[Tensor],
    multi_scores: Sequence[Tensor],
    min_level: int,
    max_level: int,
    post_nms_top_n: int,
    name: str | None = None,
) -> Tensor:
    """The best boxes of the whole batch and all levels, by image."""
    levels = slice(max_level - min_level + 1)
    need_tensors("collect_fpn_proposals", *multi_rois, *multi_scores)
    boxes, scores = (ops.concat(*each[levels], 0) for each in (multi_rois, multi_scores))
    counts = ops.stack(*map(counts_in_lod, multi_rois[levels]), 0)
    return deliver(ragged(*ops.collect_boxes(boxes, counts, scores, post_nms_top_n)), name)


def _counts_from(offsets: Tensor | None) -> Tensor | None:
    return None if offsets is None else offsets[1:] - offsets[:-1]


def roi_align(
    input: Tensor,
    rois: Tensor,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    name: str | None = None,
    rois_lod: Tensor | None = None,
) -> Tensor:
    """`vision.ops.roi_align`, not aligned. The offsets `rois_lod` may stand for the boxes' LoD."""
    options = ((pooled_height, pooled_width), spatial_scale, sampling_ratio, False)
    return _regions.roi_align(input, rois, _counts_from(rois_lod), *options, name)


def roi_pool(
    input: Tensor,
    rois: Tensor,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    rois_lod: Tensor | None = None,
) -> Tensor:
    """`vision.ops.roi_pool`. The offsets `rois_lod` may stand for the boxes' LoD."""
    size = (pooled_height, pooled_width)
    return _regions.roi_pool(input, rois, _counts_from(rois_lod), size, spatial_scale)


def psroi_pool(
    input: Tensor,
    rois: Tensor,
    output_channels: int,
    spatial_scale: float,
    pooled_height: int,
    pooled_width: int,
    name: str | None = None,
) -> Tensor:
    """`vision.ops.psroi_pool`."""
    size = (pooled_height, pooled_width)
    pooled = _regions.psroi_pool(input, rois, None, size, spatial_scale, name)
    if pooled.shape[1] not in (output_channels, -1):
        raise ValueError(
            f"(InvalidArgument) psroi_pool: {input.shape} does not give {output_channels} channels"
        )
    return pooled


def deformable_conv(
    input: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    num_filters: int,
    filter_size: Any,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int | None = None,
    deformable_groups: int | None = None,
    im2col_step: int | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    modulated: bool = True,
    name: str | None = None,
) -> Tensor:
    """`static.nn.deform_conv2d`, whose mask counts only if `modulated`."""
    if modulated:
        need_tensors("deformable_conv", mask)
    mask = mask if modulated else None
    options: list[Any] = [stride, padding, dilation, groups or 1, deformable_groups or 1]
    options += [im2col_step or 1, param_attr, bias_attr, name]
    return _deform_conv2d(input, offset, mask, num_filters, filter_size, *options)
