"""Noise-contrastive estimation (Gutmann and Hyvärinen, 2010)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.parameter import ParamAttr, make_parameter
from ..nn.functional._losses import as_dtype_of, check_shape
from ..nn.initializer import Assign
from ..tensor._arguments import deliver, dims_of
from ..tensor._shapes import check_choice, invalid
from ..tensor.manipulation import concat
from ..tensor.search import searchsorted
from ..utils import unique_name
from ._parts import channels_of, make_weight


def zipf_chances(classes: Tensor, count: Any) -> Tensor:
    """The log-uniform distribution over `count` classes, which suits words sorted by frequency."""
    span = ops.log1p(ops.full(count, [], dtypes.float64))
    return ops.log1p(1 / (ops.cast(classes, dtypes.float64) + 1)) / span


class Noise:
    """Draws wrong classes, and scores the true ones against them."""

    def __init__(
        self,
        owner: str,
        classes: int,
        samples: int | None,
        sampler: str,
        custom_dist: Sequence[float] | None,
        seed: int,
    ) -> None:
        check_choice("nce", "sampler", sampler, ("uniform", "log_uniform", "custom_dist"))
        self._classes, self._sampler, self._seed = classes, sampler, seed
        self._samples = 10 if samples is None else int(samples)
        if self._samples < 1 or classes < (2 if sampler == "log_uniform" else 1):
            raise invalid("nce", f"{self._samples} of {classes} classes cannot be drawn")
        if sampler == "custom_dist":
            if custom_dist is None or len(custom_dist) != classes:
                raise AssertionError(
                    f"nce: custom_dist needs a chance for each of {classes} classes"
                )
            attr = ParamAttr(initializer=Assign([float(p) for p in custom_dist]), trainable=False)
            self._table = make_weight(owner, [classes], dtypes.float32, attr)

    def _draw(self, rows: Any) -> Tensor:
        shares = ops.uniform([rows, self._samples], dtypes.float64, 0, 1, self._seed)
        if self._sampler == "custom_dist":
            ends = ops.cast(self._table, dtypes.float64).cumsum()
            return searchsorted(ends, shares * ends[-1], right=True)
        if self._sampler == "uniform":
            return ops.cast(shares * self._classes, dtypes.int64)
        return ops.cast(ops.expm1(shares * math.log(self._classes)), dtypes.int64)

    def _chances(self, classes: Tensor) -> Tensor:
        if self._sampler == "custom_dist":
            return ops.gather(self._table, classes, 0)
        if self._sampler == "uniform":
            return ops.full_like(classes, 1 / self._classes, dtypes.float64)
        return zipf_chances(classes, self._classes - 1)  # as in Paddle, the last is never drawn

    def loss(
        self,
        x: Tensor,
        label: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        sample_weight: Tensor | None,
        is_sparse: bool,
    ) -> Tensor:
        """Each row's loss, as [batch, 1]."""
        check_shape("nce", "the input", x, [-1, weight.shape[1]])
        check_shape("nce", "the labels", label, [x.shape[0], -1])
        classes = concat([ops.cast(label, dtypes.int64), self._draw(dims_of(x)[0])], 1)
        logits = ops.sum(x[:, None] * ops.embedding(classes, weight, -1, is_sparse), -1, False)
        if bias is not None:
            logits = logits + ops.embedding(classes, bias, -1, False)[..., 0]
        expected = as_dtype_of(self._chances(classes) * self._samples, logits)
        # As in Paddle, the model's unnormalised chance is the logit's sigmoid, not its exponential.
        odds = ops.log_sigmoid(logits) - ops.log(expected)
        signed = concat([odds[:, : -self._samples], -odds[:, -self._samples :]], 1)
        losses = ops.sum(ops.log_sigmoid(signed), 1, True) / -(self._samples + 1)
        return losses if sample_weight is None else losses * sample_weight.detach().reshape([-1, 1])


def nce(
    input: Tensor,
    label: Tensor,
    num_total_classes: int,
    sample_weight: Tensor | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    num_neg_samples: int | None = None,
    name: str | None = None,
    sampler: str = "uniform",
    custom_dist: Sequence[float] | None = None,
    seed: int = 0,
    is_sparse: bool = False,
) -> Tensor:
    """Each row's loss of telling its true classes from `num_neg_samples` (10) drawn ones.

    The sampler is "uniform", "log_uniform" or "custom_dist". A `seed` fixes the draws of every run.
    """
    owner = name or unique_name.generate("nce")
    shape = [num_total_classes, channels_of("nce", input, False)]
    weight = make_weight(owner, shape, input.dtype, param_attr)
    bias = make_parameter(owner, [num_total_classes, 1], input.dtype, bias_attr, True, None)
    noise = Noise(owner, num_total_classes, num_neg_samples, sampler, custom_dist, seed)
    return deliver(noise.loss(input, label, weight, bias, sample_weight, is_sparse), owner)
