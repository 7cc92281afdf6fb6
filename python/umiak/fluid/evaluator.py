"""Measures that a program adds up in its own variables. `fluid.metrics` replaced them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._C import Tensor
from .._eras.arrays import as_number_too
from ..base.data_feeder import convert_dtype
from ..framework.program import Program
from ..static import Executor, create_global_var, global_scope
from ..static.persistables import values_of
from ..utils import unique_name
from . import layers, metrics

__all__ = ["ChunkEvaluator", "EditDistance", "Evaluator"]


class Evaluator:
    """The base class. `metrics` are the measures of one batch, and `states` the running totals.

    The totals are read and cleared in the global scope, which takes no executor and no program.
    """

    def __init__(self, name: str) -> None:
        self.states: list[Tensor] = []
        self.metrics: list[Tensor] = []
        self._name = unique_name.generate(name)

    def _create_state(self, suffix: str, dtype: Any, shape: Sequence[int]) -> Tensor:
        name = f"{unique_name.generate(self._name)}_{suffix}"
        self.states.append(create_global_var(shape, 0, dtype, True, name=name))
        return self.states[-1]

    def _add_up(self, suffix: str, amount: Tensor) -> Tensor:
        total = self._create_state(suffix, amount.dtype, [1])
        return layers.sums([total, amount], total)

    def _totals(self) -> list[Any]:
        return [x.numpy() for x in values_of(state.name for state in self.states).values()]

    def reset(self, executor: Executor, reset_program: Program | None = None) -> None:
        """Makes the totals zero."""
        for state in self.states:
            zeros = np.zeros(state.shape, convert_dtype(state.dtype))
            global_scope().var(state.name).get_tensor().set(zeros)

    def eval(self, executor: Executor, eval_program: Program | None = None) -> Any:
        """The measures over all runs since the last reset."""
        raise NotImplementedError(f"{type(self).__name__} has no eval method")


class ChunkEvaluator(Evaluator):
    """The precision, recall and F1 of `layers.chunk_eval`."""

    def __init__(
        self,
        input: Tensor,
        label: Tensor,
        chunk_scheme: str,
        num_chunk_types: int,
        excluded_chunk_types: Sequence[int] | None = None,
    ) -> None:
        super().__init__("chunk_eval")
        *self.metrics, found, labelled, correct = layers.chunk_eval(
            input, label, chunk_scheme, num_chunk_types, excluded_chunk_types
        )
        self.num_infer_chunks = self._add_up("num_infer_chunks", found)
        self.num_label_chunks = self._add_up("num_label_chunks", labelled)
        self.num_correct_chunks = self._add_up("num_correct_chunks", correct)

    def eval(self, executor: Executor, eval_program: Program | None = None) -> Any:
        scores = metrics.ChunkEvaluator()
        scores.update(*(total.item() for total in self._totals()))
        return tuple(as_number_too(np.array([score], "float32")) for score in scores.eval())


class EditDistance(Evaluator):
    """The mean of `layers.edit_distance`, and the share of the sequences that have any."""

    def __init__(
        self,
        input: Tensor,
        label: Tensor,
        ignored_tokens: Sequence[int] | None = None,
    ) -> None:
        super().__init__("edit_distance")
        distances, count = layers.edit_distance(input, label, ignored_tokens=ignored_tokens)
        distance = layers.reduce_sum(distances)
        wrong = layers.reduce_sum(layers.cast(distances > 0, "int64"))
        self.metrics = [distance, wrong]
        self.total_distance = self._add_up("total_distance", distance)
        self.seq_num = self._add_up("seq_num", count)
        self.instance_error = self._add_up("instance_error", wrong)

    def eval(self, executor: Executor, eval_program: Program | None = None) -> Any:
        distance, count, wrong = self._totals()
        return tuple(as_number_too((x / count).astype("float32")) for x in (distance, wrong))
