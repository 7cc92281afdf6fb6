"""Saves what `paddle.vision.ops` gives, in Paddle or in umiak, to the .npz file that is named."""

import sys

import numpy as np
import paddle
from paddle.vision import ops

RANDOM = np.random.RandomState(0)


def tensor(values, dtype="float32"):
    return paddle.to_tensor(np.asarray(values, dtype))


def drawn(*shape, low=-1.0, high=1.0):
    return tensor(RANDOM.uniform(low, high, shape))


def boxes(*shape, extent=20):
    """Large enough: for a box under a pixel wide, Paddle's roi_align has a wrong gradient."""
    starts = drawn(*shape, 2, low=-0.1 * extent, high=0.6 * extent)
    return paddle.concat([starts, starts + drawn(*shape, 2, low=3, high=0.7 * extent)], -1)


def with_gradients(function, *inputs):
    inputs = [x.detach() for x in inputs]
    for x in inputs:
        x.stop_gradient = False
    result = function(*inputs)
    return [result, *paddle.grad((result * drawn(*result.shape)).sum(), inputs)]


def decoding():
    sizes = tensor([[40, 60], [33, 21]], "int32")
    yield ops.yolo_box(drawn(2, 16, 3, 5) * 3, sizes, [10, 13, 16, 30], 3, 0.4, 8)
    aware = {"scale_x_y": 1.1, "iou_aware": True, "iou_aware_factor": 0.3}
    yield ops.yolo_box(drawn(2, 18, 4, 3) * 3, sizes, [10, 13, 16, 30], 3, 0.4, 8, False, **aware)
    yield ops.prior_box(
        drawn(1, 2, 3, 4), drawn(1, 3, 30, 50), [8.0], [20.0], [2.0, 1.0], flip=True
    )
    yield [ops.box_coder(boxes(4), [0.1, 0.1, 0.2, 0.2], boxes(3), box_normalized=False)]
    yield [ops.box_coder(boxes(3), drawn(3, 4), drawn(3, 5, 4), "decode_center_size", axis=1)]


def suppression():
    found, scores, kinds = boxes(60).round(), drawn(60), tensor(RANDOM.randint(0, 4, 60), "int64")
    yield [ops.nms(found), ops.nms(found, 0.5, scores), ops.nms(found * 0)]
    yield [ops.nms(found, 0.2, scores, kinds, [0, 1, 3, 7], top) for top in (None, 5)]
    for least in (0.1, 2.0):
        for gaussian in (False, True):
            inputs = (boxes(2, 40), drawn(2, 3, 40), least, 0.2, 15, 20, gaussian)
            yield ops.matrix_nms(*inputs, normalized=gaussian, return_index=True)


def proposals():
    sizes, counts = tensor([[30, 40], [25, 18]]), tensor([12, 0, 18], "int32")
    for pixels in (False, True):
        for least in (3.0, 99.0):
            inputs = (
                drawn(2, 3, 4, 5),
                drawn(2, 12, 4, 5),
                sizes,
                boxes(4, 5, 3),
                drawn(4, 5, 3, 4),
            )
            yield ops.generate_proposals(*inputs, 40, 15, 0.7, least, 0.9, pixels, True)
        parts = ops.distribute_fpn_proposals(boxes(30).round(), 2, 6, 4, 8, pixels, counts)
        yield [*parts[0], parts[1], *parts[2]]


def pooling():
    x, counts = drawn(3, 12, 9, 8), tensor([30, 0, 40], "int32")
    pools = [ops.RoIAlign((2, 3), 0.5), ops.RoIPool((3, 7), 0.6), ops.PSRoIPool((3, 2), 0.6)]
    pools += [lambda *inputs: ops.roi_align(*inputs, 3, 0.7, 2, False)]
    for pool in pools:
        for regions in (boxes(70), boxes(70).round()):
            yield with_gradients(lambda x, pool=pool, at=regions: pool(x, at, counts), x)
    yield [ops.roi_align(x, boxes(0), counts * 0, 2)]


def convolution():
    def masked(x, offset, weight, bias, mask):
        return ops.deform_conv2d(x, offset, weight, bias, [2, 1], [2, 1], [2, 1], 2, 3, mask)

    x, weight = drawn(2, 6, 5, 4), drawn(6, 2, 3, 2)
    yield with_gradients(masked, x, drawn(2, 24, 3, 5) * 3, weight, drawn(6), drawn(2, 12, 3, 5))
    resting = (x, drawn(2, 18, 5, 4) * 0, drawn(2, 6, 3, 3))
    yield with_gradients(lambda *inputs: ops.deform_conv2d(*inputs, padding=1), *resting)


if __name__ == "__main__":
    found = {
        f"{group.__name__}_{call}_{place}": result.numpy()
        for group in (decoding, suppression, proposals, pooling, convolution)
        for call, results in enumerate(group())
        for place, result in enumerate(results)
    }
    np.savez(sys.argv[1], **found)
