"""Penalties on weights, for an optimizer's `weight_decay` or a ParamAttr."""

from __future__ import annotations

from ._C import Tensor, ops


class WeightDecayRegularizer:
    """The base class. A subclass gives `__call__`."""

    def __call__(self, param: Tensor, grad: Tensor, block: object = None) -> Tensor:
        """What is added to the parameter's gradient."""
        raise NotImplementedError


class _Decay(WeightDecayRegularizer):
    def __init__(self, coeff: float = 0.0) -> None:
        self.coeff = float(coeff)

    @property
    def _coeff(self) -> float:
        return self.coeff

    def __str__(self) -> str:
        return f"{type(self).__name__}, coeff={self.coeff:f}"


class L1Decay(_Decay):
    """Adds `coeff` times the parameter's sign to its gradient."""

    def __call__(self, param: Tensor, grad: Tensor, block: object = None) -> Tensor:
        return ops.sign(param) * self.coeff


class L2Decay(_Decay):
    """Adds `coeff` times the parameter to its gradient."""

    def __call__(self, param: Tensor, grad: Tensor, block: object = None) -> Tensor:
        return param * self.coeff
