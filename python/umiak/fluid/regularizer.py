"""The penalties on weights, with the argument that they took in 1.x."""

from __future__ import annotations

from .. import regularizer
from ..regularizer import WeightDecayRegularizer

__all__ = [
    "L1Decay",
    "L1DecayRegularizer",
    "L2Decay",
    "L2DecayRegularizer",
    "WeightDecayRegularizer",
]


class L1DecayRegularizer(regularizer.L1Decay):
    """Adds the coefficient times the parameter's sign to its gradient."""

    def __init__(self, regularization_coeff: float = 0.0) -> None:
        super().__init__(regularization_coeff)


class L2DecayRegularizer(regularizer.L2Decay):
    """Adds the coefficient times the parameter to its gradient."""

    def __init__(self, regularization_coeff: float = 0.0) -> None:
        super().__init__(regularization_coeff)


L1Decay, L2Decay = L1DecayRegularizer, L2DecayRegularizer
