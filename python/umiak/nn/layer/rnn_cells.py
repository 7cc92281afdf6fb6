"""Recurrent cells. One step of a cell is a sequence of length 1 to the op that runs whole ones."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import get_default_dtype
from ...tensor._arguments import dims_of
from ...tensor._constants import full
from ...tensor._shapes import FAR, flat
from ...utils.structure import flatten, is_sequence, map_structure, pack_sequence_as
from ..initializer import Constant, Uniform
from .layers import Layer

__all__ = ["GRUCell", "LSTMCell", "RNNCellBase", "SimpleRNNCell"]

TANH_KIND, RELU_KIND, GRU_KIND, LSTM_KIND = range(4)  # um_recurrent_cell


class _Dims:
    """A shape, as one leaf of a nest."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.after_batch = list(shape[1:] if shape and shape[0] == -1 else shape)


def _with_shapes_as_leaves(nest: Any) -> Any:
    if isinstance(nest, dict):
        return {key: _with_shapes_as_leaves(item) for key, item in nest.items()}
    if not is_sequence(nest):
        raise TypeError(f"a state's shape is a list of integers, not {nest!r}")
    if all(isinstance(dim, numbers.Integral) for dim in nest):
        return _Dims(nest)
    items = [_with_shapes_as_leaves(item) for item in nest]
    return type(nest)(*items) if hasattr(nest, "_fields") else type(nest)(items)


def filled_states(
    cell: Any, batch_ref: Any, shape: Any, dtype: Any, init_value: float, batch_dim_idx: int
) -> Any:
    """What a cell's `get_initial_states` gives."""
    batch = dims_of(flatten(batch_ref)[0])[batch_dim_idx]
    shapes = _with_shapes_as_leaves(cell.state_shape if shape is None else shape)
    try:
        dtypes = flatten(cell.state_dtype if dtype is None else dtype)
    except NotImplementedError:
        dtypes = [get_default_dtype()]
    if len(dtypes) == 1:
        dtypes *= len(flatten(shapes))
    return map_structure(
        lambda dims, kind: full([batch, *dims.after_batch], init_value, kind),
        shapes,
        pack_sequence_as(shapes, dtypes),
    )


class RNNCellBase(Layer):
    """A cell's `forward(inputs, states)` gives one step's output and the next states."""

    def get_initial_states(
        self,
        batch_ref: Any,
        shape: Any = None,
        dtype: Any = None,
        init_value: float = 0.0,
        batch_dim_idx: int = 0,
    ) -> Any:
        """States full of `init_value`, for the batch of `batch_ref`.

        `shape`, without the batch axis, and `dtype` may be nests. They default to the cell's own.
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


class FusedCell(RNNCellBase):
    """A cell that the op `recurrent` knows."""

    def __init__(
        self, kind: int, input_size: int, hidden_size: int, attrs: Sequence[Any], proj_size: int = 0
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        if hidden_size <= 0:
            raise ValueError(f"{type(self).__name__}: hidden_size cannot be {hidden_size}")
        if not 0 <= proj_size < hidden_size:
            raise ValueError(f"proj_size must be from 0 to below {hidden_size}, not {proj_size}")
        self._kind, self._projects = kind, proj_size > 0
        self.input_size, self.hidden_size = input_size, hidden_size
        gates = {GRU_KIND: 3, LSTM_KIND: 4}.get(kind, 1) * hidden_size
        self.weight_ih = self._create([gates, input_size], attrs[0])
        self.weight_hh = self._create([gates, proj_size or hidden_size], attrs[1])
        self.bias_ih = self._create([gates], attrs[2])
        self.bias_hh = self._create([gates], attrs[3])
        if proj_size:
            self.weight_ho = self._create([hidden_size, proj_size], attrs[1])

    def _create(self, shape: list[int], attr: Any) -> Tensor:
        """As in Paddle, False leaves a frozen parameter: a weight of ones, or a bias of zeros."""
        is_bias, bound = len(shape) == 1, self.hidden_size**-0.5
        if attr is not False:
            return self.create_parameter(shape, attr, None, is_bias, Uniform(-bound, bound))
        frozen = self.create_parameter(shape, None, None, is_bias, Constant(0 if is_bias else 1))
        frozen.stop_gradient = True
        return frozen

    def _step(self, inputs: Tensor, states: Sequence[Tensor] | None) -> list[Tensor]:
        """The next states. Any axes before the last count as the batch."""
        if inputs.ndim != 2:
            batch = dims_of(inputs)[:-1]
            rows = [ops.flatten(ops.unsqueeze(x, 0), (0, -2)) for x in (inputs, *(states or ()))]
            stepped = self._step(rows[0], rows[1:] or None)
            return [ops.reshape(state, [*batch, state.shape[-1]]) for state in stepped]
        _, last = scan([self], ops.unsqueeze(inputs, 1), states)
        return [state[0].clone() for state in last]

    def forward(self, inputs: Tensor, states: Any = None) -> tuple[Tensor, Any]:
        (hidden,) = self._step(inputs, None if states is None else [states])
        return hidden, hidden

    @property
    def state_shape(self) -> Any:
        return (self.hidden_size,)

    @property
    def state_dtype(self) -> Any:
        return self.weight_hh.dtype

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}"


def scan(
    cells: Sequence[FusedCell],
    inputs: Tensor,
    states: Sequence[Tensor] | None = None,
    lengths: Tensor | None = None,
    time_major: bool = False,
    reverse: bool = False,
) -> tuple[Tensor, list[Tensor]]:
    """Runs one cell over whole sequences, or two in opposite directions.

    `states` has the hidden state, and for an LSTM the cell state, each [cells, batch, width]. The
    tape keeps the last states, so users, who may write to theirs, should get copies.
    """
    kind, count = cells[0]._kind, 2 if cells[0]._kind == LSTM_KIND else 1
    if states is not None and len(states) != count:
        raise ValueError(f"{type(cells[0]).__name__} has {count} states, not {len(states)}")

    def joined(name: str) -> Tensor:
        parts = [getattr(cell, name) for cell in cells]
        return parts[0] if len(parts) == 1 else ops.concat(*parts, 0)

    def stacked(name: str) -> Tensor:
        return ops.reshape(joined(name), [len(cells), *getattr(cells[0], name).shape])

    operands: list[Any] = [0.0] * count if states is None else list(states)
    bias = joined("bias_ih")
    if kind == GRU_KIND:
        operands.append(stacked("bias_hh"))  # the reset gate scales it
    else:
        bias = bias + joined("bias_hh")
    if cells[0]._projects:
        operands.append(stacked("weight_ho"))
    gates = ops.linear(inputs, ops.transpose(joined("weight_ih"), (1, 0)), bias)
    limits = FAR if lengths is None else flat(lengths)
    outputs, *last = ops.recurrent(
        gates, stacked("weight_hh"), limits, *operands, kind, time_major, reverse
    )
    return outputs, last[:count]


class SimpleRNNCell(FusedCell):
    """An Elman cell: h = activation(W_ih x + b_ih + W_hh h + b_hh), with "tanh" or "relu"."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        activation: str = "tanh",
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        if activation not in ("tanh", "relu"):
            raise ValueError(f"the activation is 'tanh' or 'relu', not {activation!r}")
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(
            TANH_KIND if activation == "tanh" else RELU_KIND, input_size, hidden_size, attrs
        )
        self.activation = activation

    def extra_repr(self) -> str:
        return super().extra_repr() + (", activation=relu" if self._kind == RELU_KIND else "")


class GRUCell(FusedCell):
    """A gated recurrent unit. Its parameters hold the reset, update and candidate gates' rows."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(GRU_KIND, input_size, hidden_size, attrs)


class LSTMCell(FusedCell):
    """A long short-term memory, whose states are (h, c). With `proj_size`, h is projected to it.

    Its parameters hold the input, forget, candidate and output gates' rows.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(LSTM_KIND, input_size, hidden_size, attrs, proj_size)
        self.proj_size = proj_size

    def forward(self, inputs: Tensor, states: Any = None) -> tuple[Tensor, Any]:
        hidden, memory = self._step(inputs, states)
        return hidden, (hidden, memory)

    @property
    def state_shape(self) -> Any:
        return (self.proj_size or self.hidden_size,), (self.hidden_size,)
