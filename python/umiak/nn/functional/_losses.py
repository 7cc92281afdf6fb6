"""What the losses share: reductions, checks and class labels."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of, need_tensor
from ...tensor._shapes import counting, shapes_agree


def check_reduction(function: str, reduction: str, *others: str) -> None:
    choices = ("mean", "sum", "none", *others)
    if reduction not in choices:
        raise ValueError(f"{function}: reduction is one of {choices}, not {reduction!r}")


def widened(x: Tensor) -> Tensor:
    """x, in float32 if it has a half type."""
    return ops.cast(x, dtypes.float32) if x.dtype in (dtypes.float16, dtypes.bfloat16) else x


def as_dtype_of(x: Tensor, like: Tensor) -> Tensor:
    return x if x.dtype is like.dtype else ops.cast(x, like.dtype)


def reduced(
    function: str,
    losses: Tensor,
    reduction: str,
    name: str | None,
    weights: Tensor | None = None,
) -> Tensor:
    """With weights, the mean is over their sum, and is 0 if that is 0."""
    check_reduction(function, reduction)
    if reduction == "none":
        return deliver(losses, name)
    if reduction == "sum":
        return deliver(ops.sum(losses, None, False), name)
    if weights is None:
        return deliver(ops.mean(losses, None, False), name)
    total = ops.sum(widened(weights), None, False)  # a half type's sums may overflow, the mean not
    mean = ops.sum(widened(losses), None, False) / ops.where(total, total, 1)
    return deliver(as_dtype_of(mean, losses), name)


def check_shape(function: str, role: str, x: Tensor, shape: list[int]) -> None:
    """A dim that only a run can tell fits any."""
    if not shapes_agree(x.shape, shape):
        raise ValueError(
            f"(InvalidArgument) {function}: {role} must have the shape {shape}, not {x.shape}"
        )


def check_values(function: str, faults: Tensor, rule: str) -> None:
    """Refuses if any of `faults` is true. A program has no values yet, so there it passes."""
    if faults._value_index is None and ops.any(faults, None, False):
        raise ValueError(f"(InvalidArgument) {function}: {rule}")


def check_class_weights(function: str, weight: Tensor | None, classes: int) -> None:
    if weight is not None and not shapes_agree(need_tensor(function, weight).shape, [classes]):
        raise ValueError(
            f"(InvalidArgument) {function}: {classes} classes "
            f"cannot have weights of shape {weight.shape}"
        )


def checked_classes(function: str, label: Tensor, count: int | Tensor) -> Tensor:
    """The labels as int64. Indexing would take a negative one to count from the end."""
    classes = counting(count)[:, None]
    try:
        return ops.embedding(label, classes, -1, False)[..., 0]
    except ValueError as error:
        raise ValueError(
            f"(InvalidArgument) {function}: a label is not one of {int(count)} classes"
        ) from error


def counted(label: Tensor, ignore_index: int) -> tuple[Tensor, Tensor]:
    """Which rows count, and the labels with class 0 in the other rows."""
    counts = ops.not_equal(label, ignore_index)
    return counts, ops.where(counts, label, 0)


def labelled(function: str, scores: Tensor, label: Tensor) -> Tensor:
    """The score of each row's class, with the LoD of `scores`."""
    check_shape(function, "the labels", label, scores.shape[:-1])
    *dims, width = dims_of(scores)
    rows = [counting(dim)[(..., *[None] * (len(dims) - 1 - i))] for i, dim in enumerate(dims)]
    picked = ops.gather(scores, *rows, checked_classes(function, label, width), 0)
    return ops.full_like(scores[..., 0], 0, scores.dtype) + picked if scores.lod_level else picked


def before_first_negative(ids: Tensor) -> Tensor:
    """Where the rows of ids have not yet been ended by a negative one."""
    width = dims_of(ids)[-1]
    places = counting(width)
    return places < ops.min(ops.where(ids < 0, places, width), -1, True)
