"""DynamicRNN, and the rank tables by which it steps through a ragged batch."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager

from ... import _C
from ..._C import Tensor, ops
from ...framework import dtypes
from ...static.stepping import BlockRNN
from ...tensor._arguments import Integer, need_integer, need_list, need_tensor
from ...tensor.array import Array, TensorArray, as_tensor_array

__all__ = [
    "DynamicRNN",
    "array_to_lod_tensor",
    "lod_rank_table",
    "lod_tensor_to_array",
    "max_sequence_len",
    "reorder_lod_tensor_by_rank",
    "shrink_memory",
]


def _need_table(function: str, table: Tensor) -> Tensor:
    if need_tensor(function, table).dtype is not dtypes.int64 or table.shape[1:] != [2]:
        raise TypeError(f"{function}: what lod_rank_table gives is needed, not {table!r}")
    return table


def lod_rank_table(x: Tensor, level: int = 0) -> Tensor:
    """A row (index, length) for each sequence of that level of x, longest first."""
    level = need_integer("lod_rank_table", "the level", level)
    return _C.lod_rank_table(need_tensor("lod_rank_table", x), level)


def max_sequence_len(rank_table: Tensor) -> Tensor:
    """The length of the longest sequence."""
    return _C.max_sequence_len(_need_table("max_sequence_len", rank_table))


def reorder_lod_tensor_by_rank(x: Tensor, rank_table: Tensor) -> Tensor:
    """The outermost sequences of x, or its rows if it has no LoD, in the table's order."""
    function = "reorder_lod_tensor_by_rank"
    return _C.reorder_by_rank(need_tensor(function, x), _need_table(function, rank_table))


def shrink_memory(x: Tensor, i: Integer, table: Tensor) -> Tensor:
    """Of rows or sequences in the table's order, those whose sequences reach step `i`."""
    return _C.shrink_memory(need_tensor("shrink_memory", x), _need_table("shrink_memory", table), i)


def _steps_of(x: Tensor, table: Tensor, never_empty: bool) -> TensorArray:
    steps = TensorArray(x.dtype, _C.lod_tensor_to_array(x, table, never_empty))
    return steps._declare(x.dtype, [-1, *x.shape[1:]], max(x.lod_level - table.lod_level - 1, 0))


def lod_tensor_to_array(x: Tensor, table: Tensor) -> TensorArray:
    """An array whose item t has item t of each sequence that is long enough, longest first."""
    function = "lod_tensor_to_array"
    return _steps_of(need_tensor(function, x), _need_table(function, table), never_empty=False)


def array_to_lod_tensor(x: Array, table: Tensor) -> Tensor:
    """Undoes `lod_tensor_to_array`."""
    steps = as_tensor_array("array_to_lod_tensor", x)
    levels = _need_table("array_to_lod_tensor", table).lod_level + 1 + steps.lod_level
    shape = [-1, *steps.shape[1:]]
    return steps._give(_C.array_to_lod_tensor(steps._handle, table, steps.dtype, shape, levels))


class DynamicRNN(BlockRNN):
    """Runs a block for each step of a ragged batch, on the sequences that reach that step.

    Inside the block the sequences are sorted by length, longest first. The outputs have the order
    and the LoD of the input. A batch without rows takes one step, on no rows.
    """

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self.lod_rank_table: Tensor | None = None

    def block(self) -> AbstractContextManager[None]:
        """The block."""
        return self._block()

    def _table(self, method: str, error: type[Exception] = ValueError) -> Tensor:
        if self.lod_rank_table is None:
            raise error(f"DynamicRNN: {method} must follow a step_input")
        return self.lod_rank_table

    def step_input(self, x: Tensor, level: int = 0) -> Tensor:
        """This step's item of each sequence of x: a row, or with more levels a sequence.

        The first input's `level` says which sequences those are. The others must be as long.
        """
        self._need_block("step_input")
        with self._before_loop():
            if self.lod_rank_table is None:
                self.lod_rank_table = lod_rank_table(x, level)
                self._steps = self.max_seq_len = max_sequence_len(self.lod_rank_table)
            steps = _steps_of(need_tensor("step_input", x), self.lod_rank_table, never_empty=True)
        return steps._read(self.step_idx, steps.shape)

    def _shrinking(self, carrier: Tensor) -> Tensor:
        return self._remember(shrink_memory(carrier, self.step_idx, self._table("memory")), carrier)

    def static_input(self, x: Tensor) -> Tensor:
        """The whole sequence of x, or its row, for each sequence that reaches this step."""
        self._need_block("static_input")
        need_tensor("static_input", x)
        with self._before_loop():
            ordered = reorder_lod_tensor_by_rank(x, self._table("static_input", RuntimeError))
        # As a memory that is never updated, so that its gradient grows only as the steps' rows do.
        return self._shrinking(ordered)

    def memory(
        self,
        init: Tensor | None = None,
        shape: Sequence[int] | None = None,
        value: float = 0.0,
        need_reorder: bool = False,
        dtype: dtypes.DTypeLike = "float32",
    ) -> Tensor:
        """What the step before left, or at first `init`, or rows of `shape` filled with `value`.

        `init` is taken to be sorted as the sequences are, unless it needs reordering.
        """
        self._need_block("memory")
        table = self._table("memory")
        with self._before_loop():
            if init is None:
                dims = [ops.shape(table)[0], *need_list("memory", "shape", shape)]
                first = ops.full(value, dims, dtypes.as_dtype(dtype))
            elif need_reorder:
                first = reorder_lod_tensor_by_rank(init, table)
            else:
                first = ops.clone(need_tensor("memory", init))
        return self._shrinking(first)

    def update_memory(self, ex_mem: Tensor, new_mem: Tensor) -> None:
        """Makes `new_mem` what the memory is in the next step."""
        self._update(ex_mem, new_mem)

    def _joined(self, array: TensorArray) -> Tensor:
        return array_to_lod_tensor(array, self._table("output"))
