"""A layer's `_helper`, with which model code applies operators by Paddle's names for them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..._C import Tensor
from ...framework import dtypes
from ...framework.dtypes import DTypeLike
from ...framework.program import mode
from ...tensor.math import activate

if TYPE_CHECKING:
    from ...fluid.layer_helper import LayerHelper


class LayerObjectHelper:
    """As fluid's `LayerHelper`, but it outlasts a call, and so is given its arguments each time.

    Most models only ask it for the default dtype, which does not import `fluid`.
    """

    get_default_dtype = staticmethod(dtypes.get_default_dtype)

    def __init__(self, name: str) -> None:
        self.name = self.layer_type = name

    def _for_call(self, **arguments: Any) -> LayerHelper:
        from ...fluid.layer_helper import LayerHelper

        before, mode.insists_on_eager = mode.insists_on_eager, True  # a layer changes no mode
        try:
            return LayerHelper(self.layer_type, name=self.name, **arguments)
        finally:
            mode.insists_on_eager = before

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"a layer's helper has no attribute '{name}'")
        return getattr(self._for_call(), name)

    def input_dtype(self, inputs_in: Any) -> DTypeLike:
        """The dtype that the inputs share."""
        return self._for_call(input=inputs_in).input_dtype()

    def iter_inputs_and_params(
        self, inputs_in: Any, param_attr_in: Any = None
    ) -> Iterator[tuple[Tensor, Any]]:
        """Each input with its ParamAttr."""
        return self._for_call(input=inputs_in, param_attr=param_attr_in).iter_inputs_and_params()

    def append_op(self, type: str, *args: Any, **keywords: Any) -> None:
        """Applies an operator, and makes its output variables the results."""
        from ...fluid.dygraph._operators import OPERATORS, apply

        (apply if type in OPERATORS else self._for_call().append_op)(type, *args, **keywords)

    def append_activation(
        self, input_var: Tensor, act: str | None = None, use_cudnn: bool | None = None
    ) -> Tensor:
        """Applies the activation of that name."""
        return activate(input_var, act)
