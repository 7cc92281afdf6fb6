"""Losses that compare each element with its own target. Unreduced, they keep a ragged batch's LoD.

As in Paddle, a target that is a probability gets no gradient.
"""

from __future__ import annotations

import math

from ..._C import Tensor, ops
from ...tensor._arguments import deliver, dims_of
from ._losses import as_dtype_of, check_reduction, check_shape, check_values, reduced, widened

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "gaussian_nll_loss",
    "kl_div",
    "l1_loss",
    "log_loss",
    "mse_loss",
    "multi_label_soft_margin_loss",
    "poisson_nll_loss",
    "sigmoid_focal_loss",
    "smooth_l1_loss",
    "soft_margin_loss",
    "square_error_cost",
]


def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    """(input - label) squared."""
    return ops.square(input - label)


def mse_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The mean, the sum or all of the squared errors."""
    return reduced("mse_loss", square_error_cost(input, label), reduction, name)


def l1_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The mean, the sum or all of the absolute errors."""
    return reduced("l1_loss", ops.abs(input - label), reduction, name)


def smooth_l1_loss(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    is_huber: bool = True,
    name: str | None = None,
) -> Tensor:
    """Half the squared error up to `delta`, and linear beyond. Unless `is_huber`, over `delta`."""
    if isinstance(is_huber, str) or is_huber is None:  # Paddle 2 has the name in this place
        is_huber, name = True, is_huber
    if delta < 0:
        raise ValueError(f"(InvalidArgument) smooth_l1_loss: delta cannot be {delta}")
    check_shape("smooth_l1_loss", "the labels", label, [-1] * input.ndim)
    error = input - label
    bounded = ops.clip(error, -delta, delta)
    losses = bounded * (error - bounded * 0.5)
    if not is_huber:
        losses = losses / delta if delta else ops.abs(error)
    return reduced("smooth_l1_loss", losses, reduction, name)


def _bounded_log(chance: Tensor) -> Tensor:
    """Paddle's bounds: a logarithm of at least -100, with a slope of at most 1e12."""
    fixed = chance.detach()
    logs = ops.log(chance + ops.relu(1e-12 - fixed))
    return logs + (ops.maximum(ops.log(fixed), -100) - logs.detach())


def binary_cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The cross entropy of probabilities against targets from 0 to 1, times `weight`."""
    function = "binary_cross_entropy"
    check_shape(function, "the labels", label, input.shape)
    check_values(function, (input < 0) | (input > 1), "the input must be from 0 to 1")
    chance, target = widened(input), label.detach()
    losses = _bounded_log(1 - chance) * (target - 1) - _bounded_log(chance) * target
    losses = as_dtype_of(losses, input)
    return reduced(function, losses if weight is None else losses * weight, reduction, name)


def log_loss(
    input: Tensor, label: Tensor, epsilon: float = 0.0001, name: str | None = None
) -> Tensor:
    """Each element's binary cross entropy, with `epsilon` added under the logarithms."""
    check_shape("log_loss", "the labels", label, input.shape)
    target = label.detach()
    losses = ops.log(1 - input + epsilon) * (target - 1) - ops.log(input + epsilon) * target
    return deliver(losses, name)


def _logistic(function: str, logit: Tensor, target: Tensor, pos_weight: Tensor | None) -> Tensor:
    """Each side has a logarithm of its own, so that no large logit cancels a small loss."""
    check_shape(function, "the labels", target, logit.shape)
    target = as_dtype_of(target, logit)
    positive = target if pos_weight is None else target * pos_weight
    return ops.log_sigmoid(-logit) * (target - 1) - ops.log_sigmoid(logit) * positive


def binary_cross_entropy_with_logits(
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`binary_cross_entropy` of sigmoid(logit). `pos_weight` scales the positive side's loss.

    As in Paddle, an element that is labelled -100 has no loss.
    """
    function = "binary_cross_entropy_with_logits"
    losses = _logistic(function, logit, label.detach(), pos_weight)
    losses = ops.where(ops.equal(label, -100), 0, losses)
    return reduced(function, losses if weight is None else losses * weight, reduction, name)


def sigmoid_focal_loss(
    logit: Tensor,
    label: Tensor,
    normalizer: Tensor | None = None,
    alpha: float = 0.25,
    gamma: float = 2.0,
    reduction: str = "sum",
    name: str | None = None,
) -> Tensor:
    """The logistic loss, times the chance of the wrong side to the power `gamma`.

    Positives weigh `alpha` and negatives 1 - alpha. Each loss is divided by `normalizer`.
    """
    if normalizer is not None and normalizer.ndim > 1:
        raise ValueError(f"sigmoid_focal_loss: a normalizer cannot be of shape {normalizer.shape}")
    target = as_dtype_of(label.detach(), logit)
    losses = _logistic("sigmoid_focal_loss", logit, target, None)
    wrong = ops.sigmoid(-logit) * target + ops.sigmoid(logit) * (1 - target)
    if gamma < 1:  # whose slope at 0 is infinite
        wrong = ops.maximum(wrong, 1e-30)
    losses = losses * wrong**gamma * (target * (2 * alpha - 1) + (1 - alpha))
    losses = losses if normalizer is None else losses / normalizer
    return reduced("sigmoid_focal_loss", losses, reduction, name)


def multi_label_soft_margin_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The logistic loss of each class against 0 or 1, times `weight`, averaged over a row."""
    function = "multi_label_soft_margin_loss"
    losses = _logistic(function, input, label, None)
    losses = ops.mean(losses if weight is None else losses * weight, -1, False)
    return reduced(function, losses, reduction, name)


def soft_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """log(1 + exp(-label * input)), for labels of 1 and -1."""
    check_shape("soft_margin_loss", "the labels", label, input.shape)
    losses = -ops.log_sigmoid(input * as_dtype_of(label, input))
    return reduced("soft_margin_loss", losses, reduction, name)


def kl_div(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    log_target: bool = False,
    name: str | None = None,
) -> Tensor:
    """label * (log(label) - input), for log-probabilities. With `log_target`, so is `label`.

    The reduction 'batchmean' is the sum over the size of the first axis.
    """
    if isinstance(log_target, str):  # Paddle 2 has the name in this place
        log_target, name = False, log_target
    check_reduction("kl_div", reduction, "batchmean")
    check_shape("kl_div", "the labels", label, input.shape)
    target = label.detach()
    chances, logs = (ops.exp(target), target) if log_target else (ops.relu(target), ops.log(target))
    losses = ops.where(chances, -input + logs, 0) * chances
    if reduction != "batchmean":
        return reduced("kl_div", losses, reduction, name)
    return deliver(ops.sum(losses, None, False) / (dims_of(input) or [1])[0], name)


def poisson_nll_loss(
    input: Tensor,
    label: Tensor,
    log_input: bool = True,
    full: bool = False,
    epsilon: float = 1e-08,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of counts under rates, or with `log_input` their logarithms.

    `full` adds Stirling's approximation of log(label!).
    """
    if epsilon <= 0:
        raise ValueError(f"poisson_nll_loss: epsilon must be above 0, not {epsilon}")
    check_shape("poisson_nll_loss", "the labels", label, input.shape)
    rates, logs = (ops.exp(input), input) if log_input else (input, ops.log(input + epsilon))
    losses = rates - logs * label
    if full:
        count = ops.maximum(as_dtype_of(label, input), 1)
        stirling = count * ops.log(count) - count + ops.log(count * (2 * math.pi)) * 0.5
        losses = losses + ops.where(label > 1, stirling, 0)
    return reduced("poisson_nll_loss", losses, reduction, name)


def gaussian_nll_loss(
    input: Tensor,
    label: Tensor,
    variance: Tensor,
    full: bool = False,
    epsilon: float = 1e-06,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood under normal distributions; `full` adds its constant term.

    `variance` has the input's shape, or one value for each row, and counts as at least `epsilon`.
    """
    function = "gaussian_nll_loss"
    if variance.ndim == input.ndim - 1:
        variance = variance[..., None]
    shared = input.ndim > 0 and variance.shape[-1:] == [1]
    check_shape(
        function, "the variance", variance, [*input.shape[:-1], 1] if shared else input.shape
    )
    check_values(function, variance < 0, "the variance cannot be negative")
    variance = variance + ops.relu(epsilon - variance.detach())  # so that one too small can grow
    losses = (ops.square(input - label) / variance + ops.log(variance)) * 0.5
    return reduced(
        function, losses + math.log(2 * math.pi) / 2 if full else losses, reduction, name
    )
