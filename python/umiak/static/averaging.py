"""Moving averages of a program's parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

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


def _zeros(key: str, shape: list[int], dtype: dtypes.dtype) -> Tensor:
    return create_global_var(shape, 0, dtype, True, name=unique_name.generate(key))


class Averages:
    """Averages of the default program's parameters, which can stand in for them."""

    def __init__(self) -> None:
        if in_dynamic_mode():
            raise RuntimeError(f"{type(self).__name__} needs static mode")
        parameters = default_main_program().all_parameters()
        self._parameters = [parameter for parameter in parameters if parameter.do_model_average]
        self.apply_program, self.restore_program = Program(), Program()

    def _offer(self, parameter: Tensor, sums: Sequence[Tensor], weights: Sequence[Tensor]) -> None:
        """Makes the total of these variables over the total of those the parameter's average."""
        saved = _zeros(f"{parameter.name}.unaveraged", parameter.shape, parameter.dtype)
        saved.persistable = False  # so that checkpoints leave it out
        with building(self.apply_program), no_grad():
            saved._write(parameter)
            weight = ops.reshape(sum(weights), [])
            average = (sum(sums) / weight).astype(parameter.dtype)
            parameter._write(ops.where(weight > 0, average, parameter))
        with building(self.restore_program), no_grad():
            parameter._write(saved)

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


class ExponentialMovingAverage(Averages):
    """Averages the default program's parameters over its runs, for evaluation.

    With `thres_steps`, a variable t, the decay is at most (1 + t) / (10 + t).
    """

    def __init__(
        self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None
    ) -> None:
        super().__init__()
        self._decay, self._thres_steps = decay, thres_steps
        prefix = name or ""
        self._averages = [
            (p, _zeros(f"{prefix}{p.name}_ema", p.shape, p.dtype)) for p in self._parameters
        ]
        # The averages start at zero. This one of ones tells by how much they fall short.
        self._weight = _zeros(f"{prefix}ema_weight", [], dtypes.float64)
        for parameter, average in self._averages:
            self._offer(parameter, [average], [self._weight])

    def update(self) -> None:
        """Adds the update of the averages to the default program. Call it after `minimize`."""
        decay: float | Tensor = self._decay
        if self._thres_steps is not None:
            steps = self._thres_steps.astype(dtypes.float64)
            decay = ops.minimum((steps + 1) / (steps + 10), decay)
        ops.moving_average(self._weight, ops.full(1, [], dtypes.float64), decay)
        for parameter, average in self._averages:
            ops.moving_average(average, parameter, decay)
