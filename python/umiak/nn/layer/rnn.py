"""Stacks of recurrent layers."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from ..._C import Tensor, ops
from ...tensor._arguments import need_tensor
from ..functional.dropout import dropout as drop
from .container import LayerList
from .layers import list_options
from .rnn_cells import FusedCell, GRUCell, LSTMCell, RNNCellBase, SimpleRNNCell, scan
from .rnn_steps import RNN, BiRNN

__all__ = ["GRU", "LSTM", "RNN", "BiRNN", "RNNCellBase", "SimpleRNN"]

_DIRECTIONS = {"forward": 1, "bidirect": 2, "bidirectional": 2}


class RNNBase(LayerList):
    """What SimpleRNN, GRU and LSTM share.

    The inputs are [batch, time, input_size], or [time, batch, input_size] if `time_major`, or a
    ragged batch of [rows, input_size]. The outputs are laid out alike, with zeros past each
    `sequence_length`. A state is [layers * directions, batch, width]. `dropout` applies between
    layers. The sequences of a nested ragged batch are those of its innermost level.
    """

    could_use_cudnn = False

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
    ) -> None:
        super().__init__()
        kinds: dict[str, Callable[..., FusedCell]] = {
            "RNN_TANH": SimpleRNNCell,
            "RNN_RELU": partial(SimpleRNNCell, activation="relu"),
            "GRU": GRUCell,
            "LSTM": partial(LSTMCell, proj_size=proj_size),
        }
        if mode not in kinds or (proj_size and mode != "LSTM"):
            raise ValueError(f"there is no mode {mode!r} with a proj_size of {proj_size}")
        if direction not in _DIRECTIONS:
            raise ValueError(f"the direction is one of {list(_DIRECTIONS)}, not {direction!r}")
        if num_layers < 1 or not 0 <= dropout <= 1:
            raise ValueError(f"there cannot be {num_layers} layers with a dropout of {dropout}")
        self.mode, self.time_major, self.dropout = mode, time_major, dropout
        self.input_size, self.hidden_size, self.proj_size = input_size, hidden_size, proj_size
        self.num_layers, self.num_directions = num_layers, _DIRECTIONS[direction]
        self.state_components = 2 if mode == "LSTM" else 1
        attrs = {
            "weight_ih_attr": weight_ih_attr,
            "weight_hh_attr": weight_hh_attr,
            "bias_ih_attr": bias_ih_attr,
            "bias_hh_attr": bias_hh_attr,
        }
        for index in range(num_layers):
            width = self.num_directions * (proj_size or hidden_size) if index else input_size
            cells = [kinds[mode](width, hidden_size, **attrs) for _ in range(self.num_directions)]
            wrap: Any = BiRNN if len(cells) == 2 else RNN
            self.append(wrap(*cells, time_major=time_major))
            # Paddle's checkpoints hold each parameter under a second name, such as weight_ih_l0.
            for cell, suffix in zip(cells, ("", "_reverse")):
                for key, attr in attrs.items():
                    name = key.removesuffix("_attr")
                    if attr is not False or name.startswith("weight"):
                        setattr(self, f"{name}_l{index}{suffix}", getattr(cell, name))

    def flatten_parameters(self) -> None:
        """A hint for cuDNN. The kernels here pack the weights for themselves."""

    def _check(self, inputs: Tensor, states: list[Tensor]) -> None:
        name, count = type(self).__name__, self.num_layers * self.num_directions
        if need_tensor(name, inputs).shape[-1:] not in ([self.input_size], [-1]):
            raise ValueError(
                f"(InvalidArgument) {name}: inputs of shape {inputs.shape} do not end in the "
                f"input_size, {self.input_size}"
            )
        for state in states:
            if need_tensor(name, state).ndim != 3 or state.shape[0] not in (count, -1):
                raise ValueError(
                    f"(InvalidArgument) {name}: a state must be [{count}, batch, width], "
                    f"not {state.shape}"
                )

    def forward(
        self, inputs: Tensor, initial_states: Any = None, sequence_length: Tensor | None = None
    ) -> tuple[Tensor, Any]:
        states = [initial_states] if isinstance(initial_states, Tensor) else initial_states
        self._check(inputs, states or [])
        if sequence_length is not None and inputs.ndim == 2 and inputs.lod_level:
            raise ValueError(
                f"(InvalidArgument) {type(self).__name__}: a ragged batch has its own lengths, so "
                "it takes no sequence_length"
            )
        ways, finals = self.num_directions, []
        for index, layer in enumerate(self):
            if index and self.dropout:
                inputs = drop(inputs, self.dropout, training=self.training)
            cells = [layer.cell_fw, layer.cell_bw] if ways == 2 else [layer.cell]
            first = states and [state[index * ways : (index + 1) * ways] for state in states]
            inputs, last = scan(cells, inputs, first, sequence_length, self.time_major)
            finals.append(last)
        last = [ops.concat(*layers, 0) for layers in zip(*finals)]
        return inputs, tuple(last) if len(last) > 1 else last[0]

    def extra_repr(self) -> str:
        options = list_options(
            num_layers=self.num_layers if self.num_layers != 1 else None,
            time_major=self.time_major or None,
            dropout=self.dropout or None,
        )
        return f"{self.input_size}, {self.hidden_size}, {options}".removesuffix(", ")


class SimpleRNN(RNNBase):
    """Layers of `SimpleRNNCell`. It returns the outputs and the last state; see `RNNBase`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        activation: str = "tanh",
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        if activation not in ("tanh", "relu"):
            raise ValueError(f"the activation is 'tanh' or 'relu', not {activation!r}")
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(f"RNN_{activation.upper()}", *layout, *attrs)
        self.activation = activation


class GRU(RNNBase):
    """Layers of `GRUCell`. It returns the outputs and the last state; see `RNNBase`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        super().__init__("GRU", *layout, weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)


class LSTM(RNNBase):
    """Layers of `LSTMCell`. It returns the outputs and the last (h, c); see `RNNBase`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__("LSTM", *layout, *attrs, proj_size)
