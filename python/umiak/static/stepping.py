"""Recurrent networks whose step is a `with` block."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from .. import _C
from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import assume_static, default_main_program, in_dynamic_mode
from ..tensor._arguments import dims_of, need_list, need_tensor
from ..tensor.array import TensorArray
from .blocks import loop_block

_open: list[BlockRNN] = []


class BlockRNN:
    """What StaticRNN and DynamicRNN share: a loop over a counter, which carries memories.

    The number of steps is only told inside the block, so the loop tests it after each step.
    """

    def __init__(self, name: str | None = None) -> None:
        self._kind = type(self).__name__
        if not isinstance(name, (str, type(None))):
            raise TypeError(f"{self._kind}: the name is a string, not {type(name).__name__}")
        self.outputs: list[Tensor] = []
        self._steps: Tensor | None = None
        self._arrays: list[TensorArray] = []
        self._memories: list[tuple[Tensor, Tensor]] = []  # what the block sees, and its carrier
        self._updates: dict[int, Tensor] = {}
        self._has_begun = self._has_ended = False

    @contextlib.contextmanager
    def _block(self) -> Iterator[None]:
        if self._has_begun:
            raise ValueError(f"{self._kind}: it has a block already")
        assume_static()
        if in_dynamic_mode():
            raise RuntimeError(f"{self._kind} needs static mode; in eager mode, use nn.RNN")
        self._has_begun = True
        self.step_idx, goes_on = ops.full(0, [1], dtypes.int64), ops.full(1, [1], dtypes.bool_)
        _open.append(self)
        try:
            with loop_block(goes_on):
                yield
                if self._steps is None:
                    raise ValueError(f"{self._kind}: its block has no step_input")
                self._carry_memories()
                _C.program_assign(self.step_idx, self.step_idx + 1)
                _C.program_assign(goes_on, self.step_idx < self._steps)
        finally:
            _open.remove(self)
        self.outputs = list(map(self._joined, self._arrays))
        self._has_ended = True

    def _joined(self, array: TensorArray) -> Tensor:
        raise NotImplementedError

    def _need_block(self, method: str) -> None:
        if self not in _open[-1:]:
            raise ValueError(f"{self._kind}: {method} must be called directly inside its block")

    @contextlib.contextmanager
    def _before_loop(self) -> Iterator[None]:
        """What is built inside runs once, before the first step."""
        program = default_main_program()._handle
        since = _C.program_extent(program)
        yield
        _C.loop_hoist(program, since)

    def _remember(self, memory: Tensor, carrier: Tensor) -> Tensor:
        self._memories.append((memory, carrier))
        return memory

    def _update(self, memory: Tensor, value: Tensor) -> None:
        self._need_block("update_memory")
        need_tensor("update_memory", memory)
        if not any(memory is known for known, _ in self._memories):
            raise ValueError(f"{self._kind}: update_memory takes what its memory() gave")
        self._updates[id(memory)] = need_tensor("update_memory", value)

    def _carry_memories(self) -> None:
        """All at once, since one may become another. One that is not updated stays."""
        values = [_C.same(self._updates.get(id(memory), memory)) for memory, _ in self._memories]
        for (_, carrier), value in zip(self._memories, values):
            _C.program_assign(carrier, value)

    def output(self, *outputs: Tensor) -> None:
        """Adds results of the step to those that are joined over all steps."""
        self._need_block("output")
        for output in outputs:
            with self._before_loop():
                array = TensorArray(need_tensor("output", output).dtype)
            array._write(self.step_idx, output)
            self._arrays.append(array)

    def __call__(self) -> Any:
        """The output, or a list of several."""
        if not self._has_ended or not self.outputs:
            raise ValueError(f"{self._kind}: it has outputs only after a block that gave some")
        return self.outputs[0] if len(self.outputs) == 1 else self.outputs


class StaticRNN(BlockRNN):
    """Runs a block for each slice of its inputs along their first axis, and stacks the outputs."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self.seq_len = -1
        self._inputs: list[tuple[Tensor, Tensor]] = []  # a step's slice, and the whole

    def step(self) -> AbstractContextManager[None]:
        """The block."""
        return self._block()

    def step_input(self, x: Tensor) -> Tensor:
        """This step's slice of x, which is [steps, ...]."""
        self._need_block("step_input")
        with self._before_loop():
            count = -1 if self._steps is None else self._steps
            slices = _C.array_unstack(need_tensor("step_input", x), count)
            if self._steps is None:
                self._steps = ops.reshape(slices, [1])
        if x.shape[0] >= 0:
            if self.seq_len not in (-1, x.shape[0]):
                raise ValueError(f"StaticRNN: the shape {x.shape} has not {self.seq_len} steps")
            self.seq_len = x.shape[0]
        self._inputs.append((_C.array_read(slices, self.step_idx, x.dtype, x.shape[1:], 0), x))
        return self._inputs[-1][0]

    def memory(
        self,
        init: Tensor | None = None,
        shape: Sequence[int] | None = None,
        batch_ref: Tensor | None = None,
        init_value: float = 0.0,
        init_batch_dim_idx: int = 0,
        ref_batch_dim_idx: int = 1,
    ) -> Tensor:
        """What the step before left, or at first `init`.

        Without that it starts as `init_value` in `shape`, with the batch dim of `batch_ref`. A step
        input there stands for its whole tensor, whose batch dim is the second.
        """
        self._need_block("memory")
        with self._before_loop():
            if init is None:
                if shape is None or batch_ref is None:
                    raise ValueError("StaticRNN: a memory needs init, or shape and batch_ref")
                whole = next((x for part, x in self._inputs if part is batch_ref), batch_ref)
                dims: list[Any] = need_list("memory", "shape", shape)
                dims[init_batch_dim_idx] = dims_of(need_tensor("memory", whole))[ref_batch_dim_idx]
                memory = ops.full(init_value, dims, whole.dtype)
            else:
                memory = ops.clone(need_tensor("memory", init))
        return self._remember(memory, memory)

    def update_memory(self, mem: Tensor, var: Tensor) -> None:
        """Makes `var` what the memory is in the next step."""
        self._update(mem, var)

    def step_output(self, o: Tensor) -> None:
        """`output`, of one result."""
        self.output(o)

    def _joined(self, array: TensorArray) -> Tensor:
        shape = [self.seq_len, *array.shape]
        return _C.array_join(array._handle, 0, True, array.dtype, shape, 0)[0]
