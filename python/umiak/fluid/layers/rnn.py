"""Cells, and running them over padded batches."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...framework.parameter import Initialise, make_parameter
from ...nn.layer.rnn_cells import LSTM_KIND, filled_states
from ...nn.layer.rnn_steps import birnn, rnn
from ...tensor._arguments import need_tensor
from ...tensor._shapes import FAR
from ...utils import unique_name
from .._cells import Activation, BasicGRUUnit, BasicLSTMUnit
from .dropping import dropout

__all__ = ["GRUCell", "LSTMCell", "RNNCell", "birnn", "lstm", "rnn"]


class RNNCell:
    """What `rnn` and the decoders step. A subclass gives `call`, and perhaps `state_shape`."""

    def call(self, inputs: Any, states: Any, **kwargs: Any) -> tuple[Any, Any]:
        """One step's outputs and the next states. Each may be a nest of tensors."""
        raise NotImplementedError(f"{type(self).__name__} has no call method")

    def __call__(self, inputs: Any, states: Any, **kwargs: Any) -> tuple[Any, Any]:
        return self.call(inputs, states, **kwargs)

    def get_initial_states(
        self,
        batch_ref: Any,
        shape: Any = None,
        dtype: Any = "float32",
        init_value: float = 0,
        batch_dim_idx: int = 0,
    ) -> Any:
        """States full of `init_value`, for the batch of `batch_ref`.

        `shape`, without the batch axis, and `dtype` may be nests. None stands for the cell's own.
        """
        return filled_states(self, batch_ref, shape, dtype, init_value, batch_dim_idx)

    @property
    def state_shape(self) -> Any:
        """The shape of each state without its batch axis, in the states' nest."""
        raise NotImplementedError(f"{type(self).__name__} does not define `state_shape`")

    @property
    def state_dtype(self) -> Any:
        """The dtype of all states, or of each in the states' nest."""
        raise NotImplementedError(f"{type(self).__name__} does not define `state_dtype`")


def _check_size(cell: RNNCell, hidden_size: int) -> int:
    if not isinstance(hidden_size, int):
        raise TypeError(f"{type(cell).__name__}: hidden_size is an integer, not {hidden_size!r}")
    return hidden_size


class GRUCell(RNNCell):
    """A `BasicGRUUnit` as a cell. Its output is its state."""

    def __init__(
        self,
        hidden_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        dtype: DTypeLike = "float32",
        name: str = "GRUCell",
    ) -> None:
        self.hidden_size = _check_size(self, hidden_size)
        self.gru_unit = BasicGRUUnit(
            name, hidden_size, param_attr, bias_attr, gate_activation, activation, dtype
        )

    def call(self, inputs: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        hidden = self.gru_unit(inputs, states)
        return hidden, hidden

    @property
    def state_shape(self) -> Any:
        return [self.hidden_size]


class LSTMCell(RNNCell):
    """A `BasicLSTMUnit` as a cell. Its states are [h, c], and its output is h."""

    def __init__(
        self,
        hidden_size: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        gate_activation: Activation = None,
        activation: Activation = None,
        forget_bias: float = 1.0,
        dtype: DTypeLike = "float32",
        name: str = "LSTMCell",
    ) -> None:
        self.hidden_size = _check_size(self, hidden_size)
        self.lstm_unit = BasicLSTMUnit(
            name,
            hidden_size,
            param_attr,
            bias_attr,
            gate_activation,
            activation,
            forget_bias,
            dtype,
        )

    def call(self, inputs: Tensor, states: Any) -> tuple[Tensor, list[Tensor]]:  # type: ignore[override]
        if not isinstance(states, (list, tuple)) or len(states) != 2:
            raise TypeError(f"LSTMCell: the states are a pair, not {type(states).__name__}")
        hidden, cell = self.lstm_unit(inputs, *states)
        return hidden, [hidden, cell]

    @property
    def state_shape(self) -> Any:
        return [[self.hidden_size], [self.hidden_size]]


def lstm(
    input: Tensor,
    init_h: Tensor,
    init_c: Tensor,
    max_len: int,
    hidden_size: int,
    num_layers: int,
    dropout_prob: float = 0.0,
    is_bidirec: bool = False,
    is_test: bool = False,
    name: str | None = None,
    default_initializer: Initialise | None = None,
    seed: int = -1,
) -> tuple[Tensor, Tensor, Tensor]:
    """What `nn.LSTM` computes, with all parameters in one vector, in cuDNN's order.

    The input is [time, batch, width], or [batch, time, width] if only that fits the states, which
    are [layers * directions, batch, hidden_size]. Returns the outputs and the last two states.
    `max_len` is a hint.
    """
    ways, gates = 2 if is_bidirec else 1, 4 * hidden_size
    shape, *states = (need_tensor("lstm", x).shape for x in (input, init_h, init_c))
    if len(shape) != 3 or shape[2] < 0:
        raise ValueError(f"(InvalidArgument) lstm: {shape} is not [time, batch, a known width]")
    if any(len(state) != 3 or state[0] not in (num_layers * ways, -1) for state in states):
        raise ValueError(
            f"(InvalidArgument) lstm: the states must be [{num_layers * ways}, batch, "
            f"{hidden_size}], not {states[0]} and {states[1]}"
        )
    time_major = shape[1] == states[0][1] or -1 in (shape[1], states[0][1])

    # For each layer and direction, two matrices; and after them all, likewise two biases.
    widths = [shape[2]] + [ways * hidden_size] * (num_layers - 1)
    sizes = [ways * gates * (width + hidden_size) for width in widths]
    sizes += [ways * 2 * gates] * num_layers
    owner = name or unique_name.generate("cudnn_lstm")
    weight = make_parameter(owner, [sum(sizes)], input.dtype, None, False, default_initializer)
    parts, last = weight.split(sizes), []
    for layer, width in enumerate(widths):
        if layer and dropout_prob:
            own_seed = None if seed < 0 else seed + layer
            input = dropout(input, dropout_prob, is_test, own_seed, None, "upscale_in_train")
        for_input, for_state = parts[layer].reshape([ways, -1]).split([gates * width, -1], 1)
        bias = parts[num_layers + layer].reshape([ways, 2, gates]).sum(1).flatten()
        sums = ops.linear(input, for_input.reshape([-1, width]).T, bias)
        first = (state[layer * ways : (layer + 1) * ways] for state in (init_h, init_c))
        matrices = for_state.reshape([ways, gates, hidden_size])
        input, *ends, _ = ops.recurrent(sums, matrices, FAR, *first, LSTM_KIND, time_major, False)
        last.append(ends)
    last_h, last_c = (ops.concat(*layers, 0) for layers in zip(*last))
    return input, last_h, last_c
