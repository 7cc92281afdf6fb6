"""Penalties on weights, for an optimizer's `weight_decay` or a ParamAttr."""


class L2Decay:
    """Adds `coeff` times the parameter to its gradient."""

    def __init__(self, coeff: float = 0.0) -> None:
        self.coeff = float(coeff)
