"""The recurrent cells of `fluid.dygraph`."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...nn.layer.layers import Layer
from .._cells import Activation, JoinedCell, JoinedGRU, JoinedLSTM, affine
from ..layers.gated import gru_parameters, squashes, step_gru

__all__ = ["GRUCell", "GRUUnit", "LSTMCell"]


class GRUUnit(Layer):
    """`fluid.layers.gru_unit` as a layer, whose `forward` takes the input and the state."""

    def __init__(
        self,
        size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        activation: str = "tanh",
        gate_activation: str = "sigmoid",
        origin_mode: bool = False,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        squashes("GRUUnit", activation, gate_activation)
        self._options = activation, gate_activation, origin_mode
        self.weight, self.bias = gru_parameters(
            self.full_name(), size // 3, dtype, param_attr, bias_attr
        )

    def forward(self, input: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return step_gru(input, hidden, self.weight, self.bias, *self._options)


class _Apart(JoinedCell):
    """The parameters as cuDNN has them: a weight and a bias for the input, and for the state."""

    def _build_apart(self, input_size: int, gates: int) -> None:
        rows = gates * self._hidden_size
        self._weight_ih = self._new_weight([rows, input_size], "_weight_ih")
        self._weight_hh = self._new_weight([rows, self._hidden_size], "_weight_hh")
        self._bias_ih = self._new_bias(rows, "_bias_ih")
        self._bias_hh = self._new_bias(rows, "_bias_hh")

    def _products(self, input: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        return (
            affine(input, ops.transpose(self._weight_ih, (1, 0)), self._bias_ih),
            affine(hidden, ops.transpose(self._weight_hh, (1, 0)), self._bias_hh),
        )


class GRUCell(JoinedGRU, _Apart):
    """One step of a GRU: `forward(input, pre_hidden)` gives the next state.

    With `use_cudnn_impl` it computes what `nn.GRUCell` does, and otherwise `BasicGRUUnit`.
    """

    _suffixes = "_gate_weight", "_candidate_weight", "_gate_bias", "_candidate_bias"

    def __init__(
        self,
        hidden_size: int,
        input_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        use_cudnn_impl: bool = True,
        dtype: DTypeLike = "float64",
    ) -> None:
        super().__init__(
            None, hidden_size, param_attr, bias_attr, gate_activation, activation, dtype
        )
        self._use_cudnn_impl = use_cudnn_impl
        if use_cudnn_impl:
            self._build_apart(input_size, 3)
        else:
            self._build(input_size)

    def forward(self, input: Tensor, pre_hidden: Tensor) -> Tensor:
        if not self._use_cudnn_impl:
            return super().forward(input, pre_hidden)
        new, old = (product.chunk(3, 1) for product in self._products(input, pre_hidden))
        reset, update = (self._gate_activation(new[i] + old[i]) for i in (0, 1))
        candidate = self._activation(new[2] + reset * old[2])
        return candidate + update * (pre_hidden - candidate)


class LSTMCell(JoinedLSTM, _Apart):
    """One step of an LSTM: `forward(input, pre_hidden, pre_cell)` gives the next two states.

    With `use_cudnn_impl` it computes what `nn.LSTMCell` does, which has no `forget_bias`, and
    otherwise `BasicLSTMUnit`.
    """

    def __init__(
        self,
        hidden_size: int,
        input_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        forget_bias: float = 1.0,
        use_cudnn_impl: bool = True,
        dtype: DTypeLike = "float64",
    ) -> None:
        super().__init__(
            None, hidden_size, param_attr, bias_attr, gate_activation, activation, dtype
        )
        self._forget_bias, self._use_cudnn_impl = forget_bias, use_cudnn_impl
        if use_cudnn_impl:
            self._build_apart(input_size, 4)
        else:
            self._build(input_size)

    def _sums(self, input: Tensor, pre_hidden: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        if not self._use_cudnn_impl:
            return super()._sums(input, pre_hidden)
        enter, forget, candidate, leave = ops.add(*self._products(input, pre_hidden)).chunk(4, 1)
        return enter, forget, candidate, leave
