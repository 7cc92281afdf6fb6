"""`vision.ops` in programs and saved models, and its refusals."""

import numpy as np
import pytest

import umiak
from umiak.static import InputSpec
from umiak.vision import ops

BOXES = [[0.0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6], [0, 0, 4, 4]]


class Detector(umiak.nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv = ops.DeformConv2D(8, 16, 1)

    def forward(self, x, sizes):
        head = self.conv(x, x[:, :2], x[:, 2:3]) + self.conv(x, x[:, 3:5])
        boxes, scores = ops.yolo_box(head, sizes, [10, 13, 16, 30], 3, 0.01, 8)
        found = ops.matrix_nms(boxes, scores.transpose([0, 2, 1]), 0.2, 0.2, 20, 10)[:2]
        priors, variances = ops.prior_box(x, head, [2.0], [4.0])
        flat = priors.reshape([-1, 4])
        decoded = ops.box_coder(flat, [1, 1, 2, 2], boxes / 100, "decode_center_size")
        rpn = (x[:, :2], x, sizes.astype("float32"), priors * 20, variances)
        regions, chances, counts = ops.generate_proposals(*rpn, 30, 8, return_rois_num=True)
        kinds = (regions[:, 0] > 5).astype("int64")
        kept = ops.nms(regions, 0.3, chances[:, 0], kinds, [0, 1], 5)
        pools = (ops.roi_align, ops.roi_pool, ops.psroi_pool)
        return [*found, decoded, kept, *(pool(x, regions, counts, 2, 0.3) for pool in pools)]


def test_a_saved_detector_gives_the_same_for_any_batch(tmp_path):
    umiak.seed(0)
    detector, path = Detector(), str(tmp_path / "detector")
    umiak.jit.save(detector, path, [InputSpec([None, 8, 6, 5]), InputSpec([None, 2], "int32")])
    loaded = umiak.jit.load(path)
    for batch in (1, 3):
        inputs = umiak.randn([batch, 8, 6, 5]), umiak.full([batch, 2], 40, "int32")
        for result, expected in zip(loaded(*inputs), detector(*inputs)):
            assert expected.shape[0] > 0
            np.testing.assert_allclose(result.numpy(), expected.numpy(), 1e-4, 1e-4)


def test_nms_by_order_score_and_category():
    boxes, scores = umiak.to_tensor(BOXES), umiak.to_tensor([0.1, 0.5, 0.5, 0.3])
    assert ops.nms(boxes).tolist() == [0, 2]
    assert ops.nms(boxes, 0.75).tolist() == [0, 1, 2]
    assert ops.nms(boxes, 0.3, scores).tolist() == [1, 2]
    kinds = umiak.to_tensor([0, 0, 0, 1])
    assert ops.nms(boxes, 0.3, scores, kinds, [0, 1, 2]).tolist() == [1, 2, 3]
    assert ops.nms(boxes[:0], 0.3, scores[:0], kinds[:0], [0]).tolist() == []
    with pytest.raises(ValueError, match="does not fit"):
        ops.nms(boxes, 0.3, scores[:2])


def test_a_box_without_area_or_far_outside_pools_to_zeros():
    boxes = umiak.to_tensor([[1.0, 1, 1, 1], [3, 3, 1, 1], [1e9, 1e9, 2e9, 2e9]])
    pooled = ops.roi_align(umiak.ones([1, 1, 4, 4]), boxes, umiak.to_tensor([3]), 1)
    assert pooled.flatten().tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("counts", "text"), [([3, 2], "share out 4"), ([5, -1], "share out 4"), ([4], "each of 2")]
)
def test_counts_must_fit_the_boxes_and_the_images(counts, text):
    with pytest.raises(ValueError, match=text):
        ops.roi_pool(umiak.ones([2, 1, 4, 4]), umiak.to_tensor(BOXES), umiak.to_tensor(counts), 2)
