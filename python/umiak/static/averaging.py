"""Moving averages of a program's parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ..framework.program import (
    Program,
    building,
    default_main_program,
    in_dynamic_mode,
)
from ..utils import unique_name
from .executor import Executor
from .variables import create_global_var


class ExponentialMovingAverage:
    """Averages the default program's parameters over its runs, for evaluation.

    With `thres_steps`, a variable t, the decay is at most (1 + t) / (10 + t).
    """

    def __init__(
        self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None
    ) -> None:
        if in_dynamic_mode():
            raise RuntimeError("ExponentialMovingAverage needs static mode")
        self._decay, self._thres_steps = decay, thres_steps
        prefix = name or ""

        def zeros(key: str, shape: list[int], dtype: dtypes.dtype) -> Tensor:
            return create_global_var(shape, 0, dtype, True, name=unique_name.generate(prefix + key))

        parameters = [p for p in default_main_program().all_parameters() if p.do_model_average]
        self._averages = [(p, zeros(f"{p.name}_ema", p.shape, p.dtype)) for p in parameters]
        # The averages start at zero. This one of ones tells by how much they fall short.
        self._weight = zeros("ema_weight", [], dtypes.float64)
        self.apply_program, self.restore_program = Program(), Program()
        for parameter, average in self._averages:
            saved = zeros(f"{parameter.name}.ema_tmp", parameter.shape, parameter.dtype)
            saved.persistable = False  # so that checkpoints leave it out
            with building(self.apply_program), no_grad():
                saved._write(parameter)
                corrected = (average / self._weight).astype(parameter.dtype)
                parameter._write(ops.where(self._weight > 0, corrected, parameter))
            with building(self.restore_program), no_grad():
                parameter._write(saved)

    def update(self) -> None:
        """Adds the update of the averages to the default program. Call it after `minimize`."""
        decay: float | Tensor = self._decay
        if self._thres_steps is not None:
            steps = self._thres_steps.astype(dtypes.float64)
            decay = ops.minimum((steps + 1) / (steps + 10), decay)
        ops.moving_average(self._weight, ops.full(1, [], dtypes.float64), decay)
        for parameter, average in self._averages:
            ops.moving_average(average, parameter, decay)

    @contextlib.contextmanager
    def apply(self, executor: Executor, need_restore: bool = True) -> Iterator[None]:
        """Puts the averages in the parameters' places inside the block, or until `restore`."""
        executor.run(self.apply_program)
        try:
            yield
        finally:
            if need_restore:
                self.restore(executor)

    def restore(self, executor: Executor) -> None:
        """Gives the parameters back the values that they had before `apply`."""
        executor.run(self.restore_program)
