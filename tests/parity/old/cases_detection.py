"""The layers of detection models."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from record import drawn, fetched, ragged


def boxes(key, *shape, extent=1):
    starts = (drawn(key, *shape, 2) + 0.5) * 0.5
    return np.concatenate([starts, starts + drawn(key + "s", *shape, 2) * 0.4 + 0.3], -1) * extent


def declared(**arrays):
    """A variable for each array, with a LoD if the array has one."""
    levels = [len(x.lod()) if hasattr(x, "lod") else 0 for x in arrays.values()]
    return [
        fluid.data(name, [-1, *np.array(x).shape[1:]], np.array(x).dtype.name, depth)
        for (name, x), depth in zip(arrays.items(), levels)
    ]


def through(function, **arrays):
    return fetched(function(*declared(**arrays)), **arrays)


def with_gradients(result, *inputs):
    return [result, *fluid.gradients(layers.reduce_sum(layers.square(result)), list(inputs))]


def case_priors():
    def made(x, image):
        dense = (x, image, [2, 1], [8.0, 30.0], [1.0, 2.0])
        return [
            *layers.prior_box(x, image, [8.0, 12.0], [16.0, 20.0], [2.0, 0.5, 3.0], flip=True),
            *layers.prior_box(x, image, 9, [20.0], [2], clip=True, steps=[7, 9], offset=0.25,
                              min_max_aspect_ratios_order=True),
            *layers.density_prior_box(*dense),
            *layers.density_prior_box(*dense, clip=True, steps=[25, 16], flatten_to_2d=True),
            *layers.anchor_generator(x, [32.0, 50.0], [0.5, 1.0, 2.0], stride=[16.0, 12.0]),
        ]  # fmt: skip

    return through(made, x=drawn("x", 1, 2, 3, 4), image=drawn("image", 1, 3, 33, 50))


def case_coding():
    def coded(targets, priors, variances, deltas, sizes):
        return [
            layers.box_coder(priors, variances, targets),
            layers.box_coder(priors, [0.1, 0.2, 0.3, 0.4], targets, box_normalized=False),
            layers.box_coder(priors, variances, deltas, "decode_center_size", False),
            layers.box_coder(priors, variances, deltas, "decode_center_size", axis=1),
            layers.iou_similarity(targets, priors),
            layers.iou_similarity(targets, priors, False),
            layers.box_clip(targets, sizes),
        ]

    return through(
        coded,
        targets=ragged(boxes("t", 5, extent=20) - 2, [2, 3]),
        priors=boxes("p", 3, extent=20),
        variances=drawn("v", 3, 4) + 1,
        deltas=drawn("d", 3, 3, 4),
        sizes=np.array([[9, 13, 2], [12, 10, 0.9]], "float32"),
    )


def case_yolo():
    def decoded(x, sizes):
        head = (x, sizes, [10, 13, 16, 30], 3, 0.4, 8)
        return [*layers.yolo_box(*head), *layers.yolo_box(*head, False, scale_x_y=1.2)]

    sizes = np.array([[40, 60], [33, 21]], "int32")
    return through(decoded, x=drawn("x", 2, 16, 3, 3) * 4, sizes=sizes)


def case_suppression_with_ties_and_an_empty_image():
    def kept(found, scores, untied):
        return [
            layers.multiclass_nms(found, scores, 0.1, 20, 9),
            layers.multiclass_nms(found, scores, 0.3, -1, -1, 0.8, False, 0.9, -1),
            layers.multiclass_nms(found, scores, 2.0, 20, 9),
            layers.matrix_nms(found, untied, 0.1, 0.2, 20, 9),
            *layers.matrix_nms(found, untied, 0.1, 0.2, -1, -1, True, 1.5, 1, False, True),
        ]

    untied = (drawn("s", 3, 4, 30) + 0.5) * np.array([1, 0, 1], "float32")[:, None, None]
    return through(kept, found=boxes("b", 3, 30, extent=9), scores=untied.round(1), untied=untied)


def case_suppression_of_ragged_boxes():
    return through(
        lambda found, scores: [layers.multiclass_nms(found, scores, 0.2, 8, 6, normalized=False)],
        found=ragged(boxes("b", 25, 3, extent=30), [15, 10]),
        scores=ragged(drawn("s", 25, 3) + 0.5, [15, 10]),
    )


def case_ssd():
    def detected(image, *maps):
        ratios = [[2.0], [2.0, 3.0], []]
        head = layers.multi_box_head(list(maps), image, 32, 3, ratios, 20, 90, kernel_size=3, pad=1)
        indexed = layers.detection_output(*head, keep_top_k=7, return_index=True)
        return [*head, layers.detection_output(*head), *indexed]

    maps = {f"map{size}": drawn("map", 2, 2, size, size) for size in (4, 2, 1)}
    return through(detected, image=drawn("image", 2, 3, 32, 32), **maps)


def case_proposals_through_a_pyramid():
    def proposed(scores, deltas, sizes):
        anchors = layers.anchor_generator(scores, [9.0, 20.0, 40.0], [1.0], stride=[8.0, 8.0])
        inputs = (scores, deltas, sizes, *anchors)
        first = layers.generate_proposals(*inputs, 40, 12, 0.6, 5.0, 0.9, return_rois_num=True)
        second = layers.generate_proposals(scores * 0.9, *inputs[1:], 0, 5)
        best = layers.collect_fpn_proposals([first[0], second[0]], [first[1], second[1]], 2, 3, 20)
        levels, places = layers.distribute_fpn_proposals(best, 2, 3, 3, 16)
        return [*first, *second, best, *levels, places]

    sizes = np.array([[32, 40, 1], [30, 33, 2]], "float32")
    scores, deltas = drawn("s", 2, 3, 4, 5) + 0.5, drawn("d", 2, 12, 4, 5) * 5
    return through(proposed, scores=scores, deltas=deltas, sizes=sizes)


def pooled(pool):
    def results(x, regions):
        x.stop_gradient = False
        return with_gradients(pool(x, regions), x)

    regions = ragged(boxes("b", 7, extent=30).round() - 4, [3, 0, 4])
    return through(results, x=drawn("x", 3, 12, 9, 8), regions=regions)


def case_roi_align():
    return pooled(lambda *inputs: layers.roi_align(*inputs, 2, 3, 0.5))


def case_roi_pool():
    return pooled(lambda *inputs: layers.roi_pool(*inputs, 2, 3, 0.5))


def case_psroi_pool():
    return pooled(lambda *inputs: layers.psroi_pool(*inputs, 2, 0.5, 2, 3))


def case_deformable_conv():
    def convolved(x, offset, mask):
        x.stop_gradient = offset.stop_gradient = mask.stop_gradient = False
        options = (4, [3, 2], [2, 1], 1, 1, 2, 2, 1)
        result = layers.deformable_conv(x, offset, mask, *options)
        result += layers.deformable_conv(x, offset, None, *options, modulated=False)
        return with_gradients(result, x, offset, mask)

    offset, mask = drawn("o", 2, 24, 3, 5) * 4, drawn("m", 2, 12, 3, 5)
    return through(convolved, x=drawn("x", 2, 4, 5, 4), offset=offset, mask=mask)
