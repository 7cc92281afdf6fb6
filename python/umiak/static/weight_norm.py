"""Weight normalization as an attribute of a parameter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor
from ..framework.dtypes import DTypeLike
from ..framework.parameter import Initialise, ParamAttr
from ..framework.program import in_dynamic_mode
from ..nn.utils.reparametrize import WeightNorm, _Computed
from ..tensor._arguments import axis_index


class WeightNormParamAttr(ParamAttr):
    """Makes a program's weight `g * v / norm(v)`, from the parameters `<name>_g` and `<name>_v`.

    There is a length for each index of the axis `dim`, or one in all if that is None.
    """

    def __init__(
        self,
        dim: int | None = None,
        name: str | None = None,
        initializer: Initialise | None = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = False,
        need_clip: bool = True,
    ) -> None:
        super().__init__(
            name, initializer, learning_rate, regularizer, trainable, do_model_average, need_clip
        )
        self.dim = dim

    def _create(
        self, name: str, shape: Sequence[int], dtype: DTypeLike, initialise: Initialise
    ) -> Tensor:
        if in_dynamic_mode():
            raise RuntimeError("WeightNormParamAttr needs static mode; use nn.utils.weight_norm")
        axis = -1 if self.dim is None else axis_index("WeightNormParamAttr", self.dim, len(shape))
        norms = WeightNorm(name, axis).norms
        v = super()._create(f"{name}_v", shape, dtype, initialise)
        lengths = [size if i == axis else 1 for i, size in enumerate(shape)]
        g = super()._create(f"{name}_g", lengths, dtype, _Computed(lambda: norms(v)))
        return v * (g / norms(v))
