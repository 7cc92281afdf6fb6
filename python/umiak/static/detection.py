"""The layers of detection models that make their own parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework.parameter import make_parameter
from ..nn.functional._windows import Size, for_each_axis
from ..tensor._arguments import deliver
from ..utils import unique_name
from ._parts import channels_of, make_weight
from .convolution import conv2d, filter_initializer, filter_shape


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    num_filters: int,
    filter_size: Size,
    stride: Size = 1,
    padding: Size = 0,
    dilation: Size = 1,
    groups: int = 1,
    deformable_groups: int = 1,
    im2col_step: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """`vision.ops.deform_conv2d` with new filters and a new bias. `im2col_step` is a hint."""
    from ..vision import ops as vision  # which is slow to import

    channels = channels_of("deform_conv2d", x, False)
    kernel = for_each_axis(filter_size, 2, "filter_size")
    shape = [*filter_shape("deform_conv2d", channels, num_filters, groups), *kernel]
    owner = name or unique_name.generate("deformable_conv")
    weight = make_weight(owner, shape, x.dtype, weight_attr, filter_initializer(channels, kernel))
    bias = make_parameter(owner, [num_filters], x.dtype, bias_attr, True, None)
    options = (stride, padding, dilation, deformable_groups, groups)
    return vision.deform_conv2d(x, offset, weight, bias, *options, mask, name)


def _spread_sizes(base: float, least: int, most: int, count: int) -> tuple[Any, Any]:
    """SSD's least and most size for each map, from percentages of `base`. The first is fixed."""
    step = (most - least) // (count - 2)
    starts = range(least, most + 1, step)
    return (
        [base * percent / 100 for percent in (10, *starts)],
        [base * percent / 100 for percent in (20, *(start + step for start in starts))],
    )


def multi_box_head(
    inputs: Sequence[Tensor],
    image: Tensor,
    base_size: float,
    num_classes: int,
    aspect_ratios: Any,
    min_ratio: int | None = None,
    max_ratio: int | None = None,
    min_sizes: Any = None,
    max_sizes: Any = None,
    steps: Sequence[float] | None = None,
    step_w: Sequence[float] | None = None,
    step_h: Sequence[float] | None = None,
    offset: float = 0.5,
    variance: Sequence[float] = (0.1, 0.1, 0.2, 0.2),
    flip: bool = True,
    clip: bool = False,
    kernel_size: Size = 1,
    pad: Size = 0,
    stride: Size = 1,
    name: str | None = None,
    min_max_aspect_ratios_order: bool = False,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """SSD's head over several feature maps: deltas, class logits, priors and their variances.

    The sizes, ratios and steps have an item for each map. As in Paddle, a lone map's deltas and
    logits are flat, and its priors are not.
    """
    from ..vision.ops import prior_box  # which is slow to import

    count = len(inputs)
    if min_sizes is None and max_sizes is None:
        if count < 3 or min_ratio is None or max_ratio is None:
            raise ValueError("multi_box_head needs the sizes, or both ratios and 3 or more inputs")
        min_sizes, max_sizes = _spread_sizes(base_size, min_ratio, max_ratio, count)
    settings = [min_sizes, max_sizes or [None] * count, aspect_ratios or [None] * count]
    settings += [steps or each or [0.0] * count for each in (step_w, step_h)]
    if any(each is None or len(each) < count for each in settings):
        raise ValueError(f"multi_box_head needs sizes, ratios and steps for each of {count} inputs")

    def predict(x: Tensor, channels: int) -> Tensor:
        result: Tensor = conv2d(x, channels, kernel_size, stride, pad)
        return result.transpose([0, 2, 3, 1]).flatten(1)

    heads = []
    for x, least, most, ratios, *step in zip(inputs, *settings):
        options = (variance, flip, clip, step, offset, min_max_aspect_ratios_order)
        boxes, variances = prior_box(x, image, least, most, ratios, *options)
        each = boxes.shape[2]
        heads.append((predict(x, each * 4), predict(x, each * num_classes), boxes, variances))
    if count == 1:
        return heads[0]
    all_deltas, all_logits, all_boxes, all_variances = zip(*heads)
    return (
        deliver(ops.concat(*all_deltas, 1).reshape([0, -1, 4]), name),
        ops.concat(*all_logits, 1).reshape([0, -1, num_classes]),
        ops.concat(*(part.flatten(0, 2) for part in all_boxes), 0),
        ops.concat(*(part.flatten(0, 2) for part in all_variances), 0),
    )
