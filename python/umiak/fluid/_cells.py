"""The cells that fluid writes in Python. Their weights multiply the input and the state, joined."""

from __future__ import annotations

import copy
from typing import Any, Callable, Optional

from .._C import Tensor, ops
from ..framework.dtypes import DTypeLike
from ..framework.parameter import ParamAttr
from ..nn.layer.layers import Layer
from ..tensor._arguments import need_tensor

Activation = Optional[Callable[[Tensor], Tensor]]


def suffixed(attr: Any, suffix: str) -> Any:
    """The attribute for one of several parameters, which cannot share its name."""
    attr = ParamAttr._to_attr(attr)
    if attr is False or attr.name is None:
        return attr
    renamed = copy.copy(attr)
    renamed.name += suffix
    return renamed


def affine(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return ops.matmul(x, weight, False, False) if bias is None else ops.linear(x, weight, bias)


class JoinedCell(Layer):
    """Its parameters are made by `_build`, at the first call if nothing has done so before."""

    def __init__(
        self,
        name_scope: str | None,
        hidden_size: int,
        param_attr: Any,
        bias_attr: Any,
        gate_activation: Activation,
        activation: Activation,
        dtype: DTypeLike,
    ) -> None:
        super().__init__(name_scope, dtype)
        if param_attr is False:
            raise ValueError(f"{type(self).__name__}: param_attr cannot be False")
        self._hidden_size, self._param_attr, self._bias_attr = hidden_size, param_attr, bias_attr
        self._gate_activation = gate_activation or ops.sigmoid
        self._activation = activation or ops.tanh

    def _new_weight(self, shape: list[int], suffix: str = "") -> Tensor:
        return self.create_parameter(shape, suffixed(self._param_attr, suffix), self._dtype)

    def _new_bias(self, width: int, suffix: str = "") -> Tensor | None:
        return self.create_parameter([width], suffixed(self._bias_attr, suffix), self._dtype, True)

    def _build(self, input_size: int) -> None:
        raise NotImplementedError

    def _build_for(self, input: Tensor) -> None:
        name = type(self).__name__
        if need_tensor(name, input).ndim != 2 or (not self._parameters and input.shape[1] < 0):
            raise ValueError(
                f"(InvalidArgument) {name}: the input must be a matrix of known width, not of "
                f"shape {input.shape}"
            )
        if not self._parameters:
            self._build(input.shape[1])


class JoinedGRU(JoinedCell):
    _suffixes = "_gate", "_candidate", "_gate", "_candidate"

    def _build(self, input_size: int) -> None:
        width, depth = self._hidden_size, input_size + self._hidden_size
        self._gate_weight = self._new_weight([depth, 2 * width], self._suffixes[0])
        self._candidate_weight = self._new_weight([depth, width], self._suffixes[1])
        self._gate_bias = self._new_bias(2 * width, self._suffixes[2])
        self._candidate_bias = self._new_bias(width, self._suffixes[3])

    def forward(self, input: Tensor, pre_hidden: Tensor) -> Tensor:
        self._build_for(input)
        sums = affine(ops.concat(input, pre_hidden, 1), self._gate_weight, self._gate_bias)
        reset, update = self._gate_activation(sums).chunk(2, 1)
        recalled = ops.concat(input, reset * pre_hidden, 1)
        candidate = self._activation(affine(recalled, self._candidate_weight, self._candidate_bias))
        return candidate + update * (pre_hidden - candidate)


class JoinedLSTM(JoinedCell):
    _forget_bias: float

    def _build(self, input_size: int) -> None:
        self._weight = self._new_weight([input_size + self._hidden_size, 4 * self._hidden_size])
        self._bias = self._new_bias(4 * self._hidden_size)

    def _sums(self, input: Tensor, pre_hidden: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """What the input gate, the forget gate, the candidate and the output gate are made of."""
        sums = affine(ops.concat(input, pre_hidden, 1), self._weight, self._bias)
        enter, candidate, forget, leave = sums.chunk(4, 1)
        return enter, forget + self._forget_bias, candidate, leave

    def forward(self, input: Tensor, pre_hidden: Tensor, pre_cell: Tensor) -> tuple[Tensor, Tensor]:
        self._build_for(input)
        enter, forget, candidate, leave = self._sums(input, pre_hidden)
        gate, squash = self._gate_activation, self._activation
        cell = gate(forget) * pre_cell + gate(enter) * squash(candidate)
        return gate(leave) * squash(cell), cell


class BasicGRUUnit(JoinedGRU):
    """One step of a GRU: `forward(input, pre_hidden)` gives the next state.

    The reset applies before the candidate's product. The first call makes the parameters. The
    activations are functions, by default the sigmoid and tanh.
    """

    def __init__(
        self,
        name_scope: str,
        hidden_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        scope = f"{name_scope}/{type(self).__name__}"
        super().__init__(
            scope, hidden_size, param_attr, bias_attr, gate_activation, activation, dtype
        )


class BasicLSTMUnit(JoinedLSTM):
    """One step of an LSTM: `forward(input, pre_hidden, pre_cell)` gives the next two states.

    The weight's columns are for the input gate, the candidate, the forget gate and the output gate.
    Otherwise it is like `BasicGRUUnit`.
    """

    def __init__(
        self,
        name_scope: str,
        hidden_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        forget_bias: float = 1.0,
        dtype: DTypeLike = "float32",
    ) -> None:
        scope = f"{name_scope}/{type(self).__name__}"
        super().__init__(
            scope, hidden_size, param_attr, bias_attr, gate_activation, activation, dtype
        )
        self._forget_bias = forget_bias
