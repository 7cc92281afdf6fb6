"""The layers for ragged batches. Those that Paddle 2 kept are shared with `static.nn`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..._C import Tensor, ops
from ...framework import dtypes
from ...nn.functional.sequence import sequence_mask
from ...static.sequence import (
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
from ...tensor._arguments import deliver, need_integer, need_list, need_tensors
from ...tensor.interop import real_tensor
from .utils import convert_to_list

__all__ = [
    "im2sequence",
    "lod_append",
    "lod_reset",
    "row_conv",
    "sequence_concat",
    "sequence_conv",
    "sequence_enumerate",
    "sequence_erase",
    "sequence_expand",
    "sequence_expand_as",
    "sequence_first_step",
    "sequence_last_step",
    "sequence_mask",
    "sequence_pad",
    "sequence_pool",
    "sequence_reshape",
    "sequence_reverse",
    "sequence_scatter",
    "sequence_slice",
    "sequence_softmax",
    "sequence_unpad",
]


def sequence_erase(input: Tensor, tokens: Sequence[int], name: str | None = None) -> Tensor:
    """The sequences of ids, without those that are among `tokens`."""
    need_tensors("sequence_erase", input)
    return deliver(ops.sequence_erase(input, tokens), name)


def _as_level(function: str, level: Tensor | Iterable[int]) -> Tensor:
    if isinstance(level, Tensor):
        return level
    items = [need_integer(function, "an offset", n) for n in need_list(function, "a level", level)]
    return real_tensor(items, dtypes.int64)


def lod_reset(
    x: Tensor, y: Tensor | None = None, target_lod: Iterable[int] | None = None
) -> Tensor:
    """x with the LoD of y, or else with the one level that y's values or `target_lod` give.

    That level is offsets if it starts with 0, and otherwise lengths.
    """
    need_tensors("lod_reset", x, *([] if y is None else [y]))
    source = target_lod if y is None else y
    if source is None:
        raise ValueError("lod_reset: either y or target_lod is needed")
    return ops.lod_from(x, _as_level("lod_reset", source), False)


def lod_append(x: Tensor, level: Tensor | Iterable[int]) -> Tensor:
    """x with a new innermost level, read as `lod_reset` reads one, which the old levels then count.

    As in Paddle, a `level` that is itself ragged gives x its whole LoD instead.
    """
    if x is None or not isinstance(level, (Tensor, Iterable)):
        raise ValueError("lod_append: a Tensor is needed, and a list or a Tensor for its new level")
    need_tensors("lod_append", x)
    return ops.lod_from(x, _as_level("lod_append", level), True)


def im2sequence(
    input: Tensor,
    filter_size: int | Sequence[int] = 1,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    input_image_size: Tensor | None = None,
    out_stride: int | Sequence[int] = 1,
    name: str | None = None,
) -> Tensor:
    """A sequence for each NCHW image, with a row for each patch.

    `padding` may be (top, left, bottom, right). `input_image_size` has each image's own height and
    width, from before layers shrank them by `out_stride`; patches beyond those are left out.
    """
    inputs = [input] if input_image_size is None else [input, input_image_size]
    need_tensors("im2sequence", *inputs)
    has_four = isinstance(padding, Sequence) and len(padding) == 4
    paddings = padding if has_four else convert_to_list(padding, 2, "padding") * 2
    kernel = convert_to_list(filter_size, 2, "filter_size")
    strides = convert_to_list(stride, 2, "stride")
    shrink = convert_to_list(out_stride, 2, "out_stride")
    return deliver(ops.image_to_sequences(*inputs, kernel, strides, paddings, [1, 1], shrink), name)
