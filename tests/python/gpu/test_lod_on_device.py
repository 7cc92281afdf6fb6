"""A LoD stays on the host, and its offsets go to a device once."""

import numpy as np

import umiak
from umiak import _C, ragged


def uploads_of_pooling(x):
    before = _C.device_counts()[1]
    _C.ops.sequence_pool(x, 0, 0.0)
    return _C.device_counts()[1] - before


def test_offsets_are_uploaded_once_for_each_lod(device):
    rows = _C.to_device(umiak.to_tensor(np.ones((6, 2), "float32")), device)
    uploads_of_pooling(ragged.from_lengths(rows, [6]))  # the device sets itself up
    for lengths in [1, 2, 3], [4, 0, 2]:
        x = ragged.from_lengths(rows, lengths)
        first = uploads_of_pooling(x)
        assert uploads_of_pooling(x) == uploads_of_pooling(x.detach()) == first - 1
        assert _C.ops.sequence_pool(x, 0, 0.0).numpy()[:, 0].tolist() == lengths
