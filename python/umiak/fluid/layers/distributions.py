"""The probability distributions of 1.x. Numbers, lists and arrays become float32 tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from ... import tensor
from ..._C import Tensor, ops
from ...framework.program import assume_static
from ...tensor._arguments import Integer, dims_of
from .draws import gaussian_random, uniform_random
from .reductions import reduce_sum

__all__ = ["Categorical", "MultivariateNormalDiag", "Normal", "Uniform"]

_LOG_TWO_PI = math.log(2 * math.pi)

_Kind = TypeVar("_Kind", bound="Distribution")


def _as_tensors(*parameters: Any) -> list[Tensor]:
    assume_static(*parameters)
    for value in parameters:
        if not isinstance(value, (Tensor, np.ndarray, np.number, float, int, list, tuple)):
            raise TypeError(f"a distribution's parameter cannot be a {type(value).__name__}")
    return [
        value if isinstance(value, Tensor) else tensor.assign(np.array(value, "float32", ndmin=1))
        for value in parameters
    ]


def _same_kind(first: _Kind, other: object) -> _Kind:
    if not isinstance(other, type(first)):
        raise TypeError(f"kl_divergence: a {type(first).__name__} is needed, not {other!r}")
    return other


class Distribution:
    """What a distribution may offer. Each raises NotImplementedError for what it does not."""

    def sample(self, shape: Sequence[Integer], seed: int = 0) -> Tensor:
        """Draws, whose shape is `shape` and then the parameters' own."""
        raise NotImplementedError(f"{type(self).__name__} has no sample")

    def entropy(self) -> Tensor:
        """The entropy, in nats."""
        raise NotImplementedError(f"{type(self).__name__} has no entropy")

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the density at each value."""
        raise NotImplementedError(f"{type(self).__name__} has no log_prob")

    def kl_divergence(self, other: Distribution) -> Tensor:
        """The Kullback-Leibler divergence from another distribution of the same kind."""
        raise NotImplementedError(f"{type(self).__name__} has no kl_divergence")


class _OfTwoParameters(Distribution):
    """One distribution over the reals for each element of two parameters, which broadcast."""

    def _adopt(self, first: Any, second: Any) -> list[Tensor]:
        self._is_single = all(isinstance(value, (float, int)) for value in (first, second))
        return tensor.broadcast_tensors(_as_tensors(first, second))

    def _sample_dims(self, shape: Sequence[Integer], parameter: Tensor) -> list[Integer]:
        if not isinstance(shape, (list, tuple)):
            raise TypeError(f"sample: the shape must be a list, not {type(shape).__name__}")
        return [*shape, *([] if self._is_single else dims_of(parameter))]


class Uniform(_OfTwoParameters):
    """Uniform between `low` and `high`."""

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = self._adopt(low, high)

    def sample(self, shape: Sequence[Integer], seed: int = 0) -> Tensor:
        unit = uniform_random(self._sample_dims(shape, self.low), self.low.dtype, 0, 1, seed)
        return unit * (self.high - self.low) + self.low

    def entropy(self) -> Tensor:
        return ops.log(self.high - self.low)

    def log_prob(self, value: Tensor) -> Tensor:
        return ops.where((self.low < value) & (value < self.high), -self.entropy(), -math.inf)


class Normal(_OfTwoParameters):
    """Normal with the mean `loc` and the standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        self.loc, self.scale = self._adopt(loc, scale)

    def sample(self, shape: Sequence[Integer], seed: int = 0) -> Tensor:
        unit = gaussian_random(self._sample_dims(shape, self.loc), seed=seed, dtype=self.loc.dtype)
        return unit * self.scale + self.loc

    def entropy(self) -> Tensor:
        return ops.log(self.scale) + (1 + _LOG_TWO_PI) / 2

    def log_prob(self, value: Tensor) -> Tensor:
        deviations = (value - self.loc) / self.scale
        return (ops.square(deviations) + _LOG_TWO_PI) * -0.5 - ops.log(self.scale)

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = _same_kind(self, other)
        ratio = ops.square(self.scale / other.scale)
        return (ratio + ops.square((self.loc - other.loc) / other.scale) - 1 - ops.log(ratio)) / 2


class Categorical(Distribution):
    """A choice along the last axis, with the probabilities softmax(logits)."""

    def __init__(self, logits: Any) -> None:
        (self.logits,) = _as_tensors(logits)

    def _mean_of(self, values: Tensor) -> Tensor:
        chances = ops.softmax(self.logits, -1)
        return ops.sum(chances * ops.where(chances, values, 0), -1, True)

    def entropy(self) -> Tensor:
        return -self._mean_of(ops.log_softmax(self.logits, -1))

    def kl_divergence(self, other: Distribution) -> Tensor:
        theirs = ops.log_softmax(_same_kind(self, other).logits, -1)
        return self._mean_of(ops.log_softmax(self.logits, -1) - theirs)


class MultivariateNormalDiag(Distribution):
    """Normal with the mean vector `loc`, and the diagonal matrix `scale` as its covariance."""

    def __init__(self, loc: Any, scale: Any) -> None:
        self.loc, self.scale = _as_tensors(loc, scale)

    def _marginals(self) -> Normal:
        return Normal(self.loc, ops.sqrt(tensor.diagonal(self.scale)))

    def entropy(self) -> Tensor:
        return reduce_sum(self._marginals().entropy())

    def kl_divergence(self, other: Distribution) -> Tensor:
        return reduce_sum(self._marginals().kl_divergence(_same_kind(self, other)._marginals()))
