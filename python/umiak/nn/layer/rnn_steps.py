"""Running any cell over the steps of a sequence."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..._C import Tensor, ops
from ...tensor._arguments import dims_of
from ...utils.structure import flatten, map_structure
from .._stepping import choose_rows, repeat, swap_batch_and_time
from .layers import Layer
from .rnn_cells import GRUCell, LSTMCell, SimpleRNNCell, scan

__all__ = ["RNN", "BiRNN"]


def _is_unchanged(cell: Any) -> bool:
    """Whether calling the cell does just what the op for whole sequences would."""
    return (
        type(cell) in (SimpleRNNCell, GRUCell, LSTMCell)
        and "forward" not in vars(cell)
        and not (cell._forward_pre_hooks or cell._forward_post_hooks)
    )


def rnn(
    cell: Any,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    is_reverse: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """The cell's outputs for all steps, and its last states. `nn.RNN` explains the arguments."""
    is_plain = isinstance(inputs, Tensor) and (inputs.ndim == 3 or inputs.lod_level > 0)
    if is_plain and sequence_length is None and not kwargs and _is_unchanged(cell):
        first = None if initial_states is None else flatten(initial_states)
        outputs, last = scan([cell], inputs, first, None, time_major, is_reverse)
        last = [state[0].clone() for state in last]
        return outputs, tuple(last) if len(last) > 1 else last[0]

    if any(x.lod_level for x in flatten(inputs)):
        raise ValueError("a ragged batch needs a built-in cell, and takes no sequence_length")
    for x in flatten(inputs):
        if x.ndim < 2:
            raise ValueError(f"(InvalidArgument) RNN: the shape {x.shape} lacks a batch or a time")
    if initial_states is None:
        initial_states = cell.get_initial_states(batch_ref=inputs, batch_dim_idx=int(time_major))
    if not time_major:
        inputs = map_structure(swap_batch_and_time, inputs)
    steps = dims_of(flatten(inputs)[0])[0]
    if isinstance(steps, int):
        if steps == 0:
            raise ValueError("(InvalidArgument) a cell needs at least one step")
        # The gradient of each of many slices would be as large as the whole input.
        parts = {id(x): x.unbind() for x in flatten(inputs)}

    def step(count: Any, states: Any) -> tuple[Any, Any]:
        time = steps - 1 - count if is_reverse else count
        now = map_structure(lambda x: (parts[id(x)] if isinstance(steps, int) else x)[time], inputs)
        outputs, next_states = cell(now, states, **kwargs)
        if sequence_length is not None:
            choose = partial(choose_rows, sequence_length > time)
            next_states = map_structure(choose, next_states, states)
        return outputs, next_states

    outputs, states = repeat(lambda count, _: count < steps, step, initial_states)
    if is_reverse:
        outputs = map_structure(lambda x: x[::-1], outputs)
    return outputs if time_major else map_structure(swap_batch_and_time, outputs), states


def birnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    **kwargs: Any,
) -> tuple[Any, tuple[Any, Any]]:
    """`rnn` in both directions. The outputs are joined on the last axis, and the states paired."""
    first_fw, first_bw = (None, None) if initial_states is None else initial_states
    ahead, last_fw = rnn(cell_fw, inputs, first_fw, sequence_length, time_major, False, **kwargs)
    back, last_bw = rnn(cell_bw, inputs, first_bw, sequence_length, time_major, True, **kwargs)
    return map_structure(lambda x, y: ops.concat(x, y, -1), ahead, back), (last_fw, last_bw)


class RNN(Layer):
    """Runs a cell over inputs of [batch, time, ...], or of [time, batch, ...] if `time_major`.

    Past its `sequence_length` a sequence keeps its states, though the cell still gives outputs.
    """

    def __init__(self, cell: Any, is_reverse: bool = False, time_major: bool = False) -> None:
        super().__init__()
        self.cell = cell
        self.is_reverse, self.time_major = is_reverse, time_major

    def forward(
        self,
        inputs: Any,
        initial_states: Any = None,
        sequence_length: Tensor | None = None,
        **kwargs: Any,
    ) -> tuple[Any, Any]:
        order = self.time_major, self.is_reverse
        return rnn(self.cell, inputs, initial_states, sequence_length, *order, **kwargs)


class BiRNN(Layer):
    """An `RNN` in each direction. It joins the outputs on the last axis, and pairs the states."""

    def __init__(self, cell_fw: Any, cell_bw: Any, time_major: bool = False) -> None:
        super().__init__()
        sizes = [cell.input_size for cell in (cell_fw, cell_bw) if hasattr(cell, "input_size")]
        if len(sizes) == 2 and sizes[0] != sizes[1]:
            raise ValueError(f"BiRNN: the cells' input sizes differ: {sizes}")
        self.cell_fw, self.cell_bw = cell_fw, cell_bw
        self.time_major = time_major

    def forward(
        self,
        inputs: Any,
        initial_states: Any = None,
        sequence_length: Tensor | None = None,
        **kwargs: Any,
    ) -> tuple[Any, tuple[Any, Any]]:
        if isinstance(initial_states, (list, tuple)) and len(initial_states) != 2:
            raise AssertionError(f"BiRNN: a pair of states is needed, not {len(initial_states)}")
        cells = self.cell_fw, self.cell_bw
        return birnn(*cells, inputs, initial_states, sequence_length, self.time_major, **kwargs)
