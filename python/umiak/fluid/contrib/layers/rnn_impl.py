"""Stacks of the cells that fluid writes in Python."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from ...._C import Tensor, ops
from ....framework.dtypes import DTypeLike
from ....nn._stepping import choose_rows, swap_batch_and_time
from ....nn.layer.rnn_steps import rnn
from ....tensor._arguments import dims_of, need_tensor
from ....tensor._constants import arange, zeros
from ....utils.structure import flatten
from ..._cells import Activation, BasicGRUUnit, BasicLSTMUnit, suffixed
from ...layers.dropping import dropout

__all__ = ["BasicGRUUnit", "BasicLSTMUnit", "basic_gru", "basic_lstm"]


def _units(
    make: Callable[..., Any],
    name: str,
    layers: int,
    both_ways: bool,
    param_attr: Any,
    bias_attr: Any,
) -> list[list[Any]]:
    """For each direction, the unit of each layer."""
    return [
        [
            make(
                f"{name}{infix}_layers_{i}",
                param_attr=suffixed(param_attr, f"_{way}_w_{i}"),
                bias_attr=suffixed(bias_attr, f"_{way}_b_{i}"),
            )
            for i in range(layers)
        ]
        for infix, way in [("", "fw"), ("_reverse", "bw")][: 1 + bool(both_ways)]
    ]


def _step(unit: Any, inputs: list[Tensor], states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """A second input says which sequences go on. The others show the states that they keep."""
    x, *live = inputs
    moved = flatten(unit(x, *states))
    if live:
        moved = [choose_rows(live[0], new, old) for new, old in zip(moved, states)]
    return moved[0], moved


def _run_stacks(
    stacks: list[list[Any]],
    input: Tensor,
    initial: list[Tensor | None],
    sequence_length: Tensor | None,
    batch_first: bool,
    drop: Callable[[Tensor], Tensor] | None,
) -> tuple[Tensor, ...]:
    """The outputs and the last states. Each direction is a stack of its own, joined at the top."""
    if input.ndim != 3:
        raise ValueError(f"(InvalidArgument) the input needs a batch and a time, not {input.shape}")
    input = swap_batch_and_time(input) if batch_first else input
    steps, batch, _ = dims_of(input)
    shape = [len(stacks[0]), len(stacks), batch, stacks[0][0]._hidden_size]
    first = [zeros(shape, input.dtype) if x is None else ops.reshape(x, shape) for x in initial]
    live = [] if sequence_length is None else [arange(steps)[:, None] < sequence_length.flatten()]
    outputs, last = [], {}
    for way, stack in enumerate(stacks):
        x = input
        for layer, unit in enumerate(stack):
            states = [state[layer, way] for state in first]
            x, last[layer, way] = rnn(
                partial(_step, unit), [x, *live], states, None, True, way == 1
            )
            x = x if drop is None else drop(x)
        outputs.append(x)
    joined = ops.concat(*outputs, 2)
    ends = (ops.stack(*each, 0) for each in zip(*(last[key] for key in sorted(last))))
    return swap_batch_and_time(joined) if batch_first else joined, *ends


def basic_gru(
    input: Tensor,
    init_hidden: Tensor | None,
    hidden_size: int,
    num_layers: int = 1,
    sequence_length: Tensor | None = None,
    dropout_prob: float | None = 0.0,
    bidirectional: bool = False,
    batch_first: bool = True,
    param_attr: Any = None,
    bias_attr: Any = None,
    gate_activation: Activation = None,
    activation: Activation = None,
    dtype: DTypeLike = "float32",
    name: str = "basic_gru",
) -> tuple[Tensor, ...]:
    """Layers of `BasicGRUUnit` over a padded batch. Returns the outputs and the last state.

    A state is [layers * directions, batch, hidden_size]. Past its length a sequence repeats its
    state. Dropout follows every layer, and scales in inference. The directions meet at the top.
    """
    make = partial(
        BasicGRUUnit,
        hidden_size=hidden_size,
        gate_activation=gate_activation,
        activation=activation,
        dtype=dtype,
    )
    stacks = _units(make, name, num_layers, bidirectional, param_attr, bias_attr)
    drop = partial(dropout, dropout_prob=dropout_prob) if dropout_prob else None
    input = need_tensor("basic_gru", input)
    return _run_stacks(stacks, input, [init_hidden], sequence_length, batch_first, drop)


def basic_lstm(
    input: Tensor,
    init_hidden: Tensor | None,
    init_cell: Tensor | None,
    hidden_size: int,
    num_layers: int = 1,
    sequence_length: Tensor | None = None,
    dropout_prob: float | None = 0.0,
    bidirectional: bool = False,
    batch_first: bool = True,
    param_attr: Any = None,
    bias_attr: Any = None,
    gate_activation: Activation = None,
    activation: Activation = None,
    forget_bias: float = 1.0,
    dtype: DTypeLike = "float32",
    name: str = "basic_lstm",
) -> tuple[Tensor, ...]:
    """As `basic_gru`, of `BasicLSTMUnit`. It has two states, and its dropout scales in training."""
    make = partial(
        BasicLSTMUnit,
        hidden_size=hidden_size,
        gate_activation=gate_activation,
        activation=activation,
        forget_bias=forget_bias,
        dtype=dtype,
    )
    stacks = _units(make, name, num_layers, bidirectional, param_attr, bias_attr)
    drop = (
        partial(dropout, dropout_prob=dropout_prob, dropout_implementation="upscale_in_train")
        if dropout_prob
        else None
    )
    input = need_tensor("basic_lstm", input)
    return _run_stacks(stacks, input, [init_hidden, init_cell], sequence_length, batch_first, drop)
