"""Running programs, and the switches of 1.x for spreading them and saving memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._C import Tensor
from ..framework.program import Program, default_main_program
from ..static import BuildStrategy, CompiledProgram, ExecutionStrategy
from ..static.executor import Executor
from ..static.persistables import values_of
from ..static.scope import Scope, global_scope, scope_guard

__all__ = [
    "Executor",
    "ParallelExecutor",
    "Scope",
    "as_numpy",
    "global_scope",
    "memory_optimize",
    "release_memory",
    "scope_guard",
]


class ParallelExecutor:
    """Runs one program as `CompiledProgram.with_data_parallel` does."""

    def __init__(
        self,
        use_cuda: bool,
        loss_name: str | None = None,
        main_program: Program | None = None,
        share_vars_from: ParallelExecutor | None = None,
        exec_strategy: ExecutionStrategy | None = None,
        build_strategy: BuildStrategy | None = None,
        num_trainers: int = 1,
        trainer_id: int = 0,
        scope: Scope | None = None,
    ) -> None:
        if (num_trainers, trainer_id) != (1, 0):
            raise NotImplementedError("ParallelExecutor: umiak trains in one process")
        self._executor = Executor("gpu" if use_cuda else "cpu")
        self._program = CompiledProgram(main_program or default_main_program())
        self._program.with_data_parallel(loss_name, build_strategy, exec_strategy)
        self.device_count = self._program._places
        self._scope: Scope = share_vars_from._scope if share_vars_from else scope or global_scope()

    def run(
        self,
        fetch_list: Any,
        feed: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        feed_dict: Mapping[str, Any] | None = None,
        return_numpy: bool = True,
    ) -> list[Any]:
        """As `Executor.run`. `feed_dict` is the older name of `feed`."""
        given = feed_dict if feed is None else feed
        return self._executor.run(
            self._program, given, fetch_list, scope=self._scope, return_numpy=return_numpy
        )

    def drop_local_exe_scopes(self) -> None:
        """Does nothing: a run leaves no scopes of its own behind."""


def as_numpy(tensor: Tensor | Sequence[Any]) -> Any:
    """A fetched tensor as an array, or a list of them as a list."""
    return tensor.numpy() if isinstance(tensor, Tensor) else [as_numpy(item) for item in tensor]


def _fetch_var(name: str, scope: Scope | None = None, return_numpy: bool = True) -> Any:
    """A persistable variable's value."""
    tensor = values_of([name], scope)[name]
    return tensor.numpy() if return_numpy else tensor


def memory_optimize(
    input_program: Program,
    skip_opt_set: object = None,
    print_log: bool = False,
    level: int = 0,
    skip_grads: bool = True,
) -> None:
    """A hint to reuse memory. Every run releases each value after its last use."""


def release_memory(input_program: Program, skip_opt_set: object = None) -> None:
    """As `memory_optimize`."""
