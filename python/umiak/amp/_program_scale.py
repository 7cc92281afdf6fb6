"""Loss scaling inside a program, where the scale is a variable and skipping a step is a branch."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes, io
from ..framework.program import building, program_guard, program_of
from ..static.control_flow import cond
from ..static.variables import create_global_var
from ..tensor.interop import real_tensor
from ..utils import unique_name

if TYPE_CHECKING:
    from .grad_scaler import GradScaler


class ProgramScale:
    """A GradScaler's scale and counts, as variables that start from its present ones."""

    def __init__(self, scaler: GradScaler) -> None:
        def variable(key: str, value: float, dtype: dtypes.dtype) -> Tensor:
            return create_global_var([], value, dtype, True, name=unique_name.generate(key))

        self._scaler = scaler
        self.scale = variable("loss_scaling", scaler._scale, dtypes.float32)
        self._good = variable("num_good_steps", scaler._incr_count, dtypes.int32)
        self._bad = variable("num_bad_steps", scaler._decr_count, dtypes.int32)

    def read(self) -> list[Any]:
        """The scale and the counts of good and bad steps, from the global scope."""
        return [io.value_of(x).item() for x in (self.scale, self._good, self._bad)]

    def write(self, *values: float) -> None:
        """Sets what `read` gives."""
        for variable, value in zip((self.scale, self._good, self._bad), values):
            variable.set_value(real_tensor(value, variable.dtype))

    def apply(self, optimizer: Any, pairs: list[tuple[Tensor, Tensor]]) -> None:
        """Adds a step on the unscaled gradients that is skipped on overflow, and the new scale."""
        if not pairs:
            return
        main = program_of(pairs[0][1])
        with building(main), program_guard(main), no_grad():
            pairs = [(parameter, grad / self.scale) for parameter, grad in pairs]
            finite = functools.reduce(ops.logical_and, (g.isfinite().all() for _, g in pairs))

            def step() -> None:
                optimizer.apply_gradients(pairs)

            cond(finite, step)
            if self._scaler.is_use_dynamic_loss_scaling():
                self._update(finite)

    def _update(self, finite: Tensor) -> None:
        scaler, zero = self._scaler, ops.full(0, [], dtypes.int32)
        good, bad = ops.where(finite, self._good + 1, zero), ops.where(finite, zero, self._bad + 1)
        grows, shrinks = good >= scaler._incr_every_n_steps, bad >= scaler._decr_every_n_nan_or_inf
        grown, shrunk = self.scale * scaler._incr_ratio, self.scale * scaler._decr_ratio
        scale = ops.where(grows & grown.isfinite(), grown, ops.where(shrinks, shrunk, self.scale))
        ops.store_state(self.scale, scale)
        ops.store_state(self._good, ops.where(grows, zero, good))
        ops.store_state(self._bad, ops.where(shrinks, zero, bad))
