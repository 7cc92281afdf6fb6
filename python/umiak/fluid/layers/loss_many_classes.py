"""Losses for very many classes."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework import dtypes
from ...framework.parameter import make_parameter
from ...nn import functional
from ...nn.functional._losses import as_dtype_of, check_shape, checked_classes
from ...static._parts import channels_of, make_weight
from ...static.noise import nce, zipf_chances
from ...tensor._arguments import dims_of
from ...tensor._shapes import counting, flat, invalid
from ...tensor.manipulation import concat
from ...utils import unique_name

__all__ = ["center_loss", "hsigmoid", "nce", "sampled_softmax_with_cross_entropy"]


def hsigmoid(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    param_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_custom: bool = False,
    is_sparse: bool = False,
) -> Tensor:
    """`functional.hsigmoid_loss` with new parameters. A custom tree has `num_classes` nodes."""
    if any((path is None) == bool(is_custom) for path in (path_table, path_code)):
        raise invalid("hsigmoid", "is_custom, path_table and path_code go together")
    if num_classes is None or num_classes < (1 if is_custom else 2):
        raise invalid("hsigmoid", f"num_classes cannot be {num_classes}")
    owner = name or unique_name.generate("hierarchical_sigmoid")
    nodes = num_classes if is_custom else num_classes - 1
    shape = [nodes, channels_of("hsigmoid", input, False)]
    weight = make_weight(owner, shape, input.dtype, param_attr)
    bias = make_parameter(owner, [nodes, 1], input.dtype, bias_attr, True, None)
    tree = (path_table, path_code, is_sparse and is_custom)
    return functional.hsigmoid_loss(input, label, num_classes, weight, bias, *tree, owner)


def center_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    alpha: float | Tensor,
    param_attr: Any,
    update_center: bool = True,
) -> Tensor:
    """Half of each row's squared distance from the centre of its class, as [batch, 1].

    With `update_center`, a training run moves the centres towards their rows at the rate `alpha`.
    """
    shape = [num_classes, channels_of("center_loss", input, False)]
    centers = make_weight(unique_name.generate("center_loss"), shape, input.dtype, param_attr)
    centers.stop_gradient = True
    classes = flat(label)
    check_shape("center_loss", "the input", input, [*classes.shape, shape[1]])
    offsets = input - ops.embedding(classes, centers, -1, False)
    if update_center:
        with no_grad():
            pulls = ops.scatter(ops.full(0, shape, input.dtype), offsets, classes, 0, True)
            counts = ops.scatter(ops.full(1, [num_classes, 1], input.dtype), 1, classes, 0, True)
            ops.store_state(centers, centers + pulls / counts * alpha)
    return ops.sum(ops.square(offsets), 1, True) * 0.5


def _draw_distinct(count: Any, samples: int, seed: int) -> tuple[Tensor, Tensor]:
    """Distinct classes by Zipf's law, and each class's chance of being among them.

    Every class arrives after an exponential time at its own rate, and the first ones are taken.
    """
    rates = zipf_chances(counting(count), count)
    times = -ops.log1p(-ops.uniform([count], dtypes.float64, 0, 1, seed)) / rates
    earliest, classes = times.topk(samples, largest=False)
    return classes, -ops.expm1(-rates * earliest[-1])


def sampled_softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    num_samples: int,
    num_true: int = 1,
    remove_accidental_hits: bool = True,
    use_customized_samples: bool = False,
    customized_samples: Tensor | None = None,
    customized_probabilities: Tensor | None = None,
    seed: int = 0,
) -> Tensor:
    """Each row's cross entropy over its true classes and `num_samples` log-uniform others.

    Customized samples are [batch, num_true + num_samples], and start with the true classes.
    """
    function = "sampled_softmax_with_cross_entropy"
    check_shape(function, "the logits", logits, [-1, -1])
    check_shape(function, "the labels", label, [logits.shape[0], num_true])
    rows, count = dims_of(logits)
    if not use_customized_samples:
        if num_samples < 1 or 0 <= logits.shape[1] < num_samples:
            raise invalid(function, f"{num_samples} of {logits.shape[1]} classes cannot be drawn")
        drawn, chances = _draw_distinct(count, num_samples, seed)
        classes = concat([ops.cast(label, dtypes.int64), drawn.expand([rows, num_samples])], 1)
        chances = ops.gather(chances, checked_classes(function, classes, count), 0)
    elif customized_samples is None or customized_probabilities is None:
        raise invalid(function, "customized samples and their probabilities are needed")
    else:
        for given in (customized_samples, customized_probabilities):
            check_shape(function, "the samples", given, [-1, num_true + num_samples])
        classes = checked_classes(function, customized_samples, count)
        chances = customized_probabilities.detach()
    scores = ops.take_along_axis(logits, classes, 1) - as_dtype_of(ops.log(chances), logits)
    if remove_accidental_hits:
        is_true = ops.equal(classes[:, :, None], classes[:, None, :num_true]).any(-1)
        is_hit = is_true & (counting(num_true + num_samples) >= num_true)
        scores = ops.where(is_hit, float("-inf"), scores)
    return -ops.mean(ops.log_softmax(scores, 1)[:, :num_true], 1, True)
