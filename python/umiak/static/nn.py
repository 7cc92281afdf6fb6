"""Layers as functions. Those that have parameters make new ones at each call."""

from __future__ import annotations

from ..nn.functional.sequence import sequence_mask as sequence_mask  # for `sequence_lod`
from .callbacks import py_func
from .control_flow import case, cond, switch_case
from .convolution import conv2d, conv2d_transpose, conv3d, conv3d_transpose
from .crf import crf_decoding
from .dense import bilinear_tensor_product, embedding, fc
from .detection import deform_conv2d, multi_box_head
from .loop import while_loop
from .noise import nce
from .norms import (
    batch_norm,
    data_norm,
    group_norm,
    instance_norm,
    layer_norm,
    prelu,
    spectral_norm,
)
from .sequence import (
    row_conv,
    sequence_concat,
    sequence_conv,
    sequence_enumerate,
    sequence_expand,
    sequence_expand_as,
    sequence_first_step,
    sequence_last_step,
    sequence_pad,
    sequence_pool,
    sequence_reshape,
    sequence_reverse,
    sequence_scatter,
    sequence_slice,
    sequence_softmax,
    sequence_unpad,
)
from .stepping import StaticRNN

__all__ = [
    "StaticRNN",
    "batch_norm",
    "bilinear_tensor_product",
    "case",
    "cond",
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "crf_decoding",
    "data_norm",
    "deform_conv2d",
    "embedding",
    "fc",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "multi_box_head",
    "nce",
    "prelu",
    "py_func",
    "row_conv",
    "sequence_concat",
    "sequence_conv",
    "sequence_enumerate",
    "sequence_expand",
    "sequence_expand_as",
    "sequence_first_step",
    "sequence_last_step",
    "sequence_pad",
    "sequence_pool",
    "sequence_reshape",
    "sequence_reverse",
    "sequence_scatter",
    "sequence_slice",
    "sequence_softmax",
    "sequence_unpad",
    "spectral_norm",
    "switch_case",
    "while_loop",
]
