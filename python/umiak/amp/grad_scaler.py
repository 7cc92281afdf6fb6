"""Loss scaling, which keeps small float16 gradients from becoming zero."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Mapping
from typing import Any, Callable

import numpy as np

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ._program_scale import ProgramScale
from .casting import state, takes_effect

# What `state_dict` holds beside the scale. Each is an attribute, after an underscore.
_SAVED = (
    "incr_ratio",
    "decr_ratio",
    "incr_every_n_steps",
    "decr_every_n_nan_or_inf",
    "incr_count",
    "decr_count",
    "use_dynamic_loss_scaling",
)


def _parameters(optimizer: Any) -> list[Tensor]:
    groups = (p["params"] if isinstance(p, Mapping) else [p] for p in optimizer._parameter_list)
    return [parameter for group in groups for parameter in group]


def _widened(x: Tensor) -> Tensor:
    """The scale itself may overflow a half type."""
    return x.astype(dtypes.float32) if x.dtype in (dtypes.float16, dtypes.bfloat16) else x


class GradScaler:
    """Multiplies the loss by a scale, divides the gradients by it, and skips steps that overflow.

    The scale grows by `incr_ratio` after `incr_every_n_steps` good steps in a row, and shrinks by
    `decr_ratio` after `decr_every_n_nan_or_inf` bad ones. Disabled, it only passes calls on.
    """

    _in_program: ProgramScale | None = None
    _scale: float
    _init_loss_scaling: float

    def __init__(
        self,
        enable: bool = True,
        init_loss_scaling: float = 65536.0,
        incr_ratio: float = 2.0,
        decr_ratio: float = 0.5,
        incr_every_n_steps: int = 2000,
        decr_every_n_nan_or_inf: int = 1,
        use_dynamic_loss_scaling: bool = True,
    ) -> None:
        self._enable = bool(enable) and takes_effect("GradScaler", 2)
        self._use_dynamic_loss_scaling = self._enable and use_dynamic_loss_scaling
        self._incr_ratio, self._decr_ratio = incr_ratio, decr_ratio
        if self._enable:
            self.set_incr_ratio(incr_ratio)
            self.set_decr_ratio(decr_ratio)
        self.set_init_loss_scaling(init_loss_scaling if self._enable else 1.0)
        self._incr_every_n_steps = incr_every_n_steps
        self._decr_every_n_nan_or_inf = decr_every_n_nan_or_inf
        self._incr_count = self._decr_count = 0

        # By the optimizer's id, since the last update.
        self._overflowed: dict[int, bool] = {}
        self._stepped: set[int] = set()

    def scale(self, var: Tensor) -> Tensor:
        """The loss times the scale, in float32 if it was in a half type."""
        if not isinstance(var, Tensor):
            raise TypeError(f"scale: a Tensor is needed, not {type(var).__name__}")
        if self._use_dynamic_loss_scaling and state.last_dtype == "bfloat16":
            warnings.warn("bfloat16 needs no loss scaling, so GradScaler is disabled", stacklevel=2)
            self._enable = self._use_dynamic_loss_scaling = False
            self.set_init_loss_scaling(1.0)
        if not self._enable:
            return var
        if var._value_index is not None:
            self._in_program = self._in_program or ProgramScale(self)
            return _widened(var) * self._in_program.scale
        return _widened(var) * self._scale

    def unscale_(self, optimizer: Any) -> None:
        """Divides the optimizer's gradients by the scale, as `step` otherwise does."""
        if not self._enable:
            return
        if self._in_program is not None:
            raise RuntimeError("in a program, a GradScaler is used through minimize alone")
        if id(optimizer) in self._overflowed:
            raise RuntimeError("unscale_: the gradients were unscaled since the last update()")
        with no_grad():
            finite = [self._unscale(p) for p in _parameters(optimizer) if p.grad is not None]
        # The step depends on it, so a device is waited for, but only once.
        self._overflowed[id(optimizer)] = not functools.reduce(ops.logical_and, finite, True)

    def _unscale(self, parameter: Any) -> Any:
        if parameter.grad.is_selected_rows():
            parameter.grad = parameter.grad.to_dense()
        grad = parameter.grad
        grad._write(_widened(grad) / self._scale)
        return ops.all(ops.isfinite(grad), None, False)

    def _unless_overflowed(self, optimizer: Any, step: Callable[[], Any]) -> Any:
        if not self._enable:
            return step()
        if id(optimizer) in self._stepped:
            raise RuntimeError("step: the optimizer has stepped since the last update()")
        if id(optimizer) not in self._overflowed:
            self.unscale_(optimizer)
        result = None if self._overflowed[id(optimizer)] else step()
        if self._use_dynamic_loss_scaling:
            self._stepped.add(id(optimizer))
        else:
            del self._overflowed[id(optimizer)]
        return result

    def step(self, optimizer: Any) -> None:
        """`optimizer.step()` on the unscaled gradients, unless one of them is not finite."""
        self._unless_overflowed(optimizer, optimizer.step)

    def minimize(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """As `step` and then `update`, but through `optimizer.minimize`.

        In a program it adds all three, and takes the loss that `scale` gave.
        """
        if self._in_program is not None:
            pairs = optimizer.backward(*args, **kwargs)
            self._in_program.apply(optimizer, pairs)
            return [], pairs
        result = self._unless_overflowed(optimizer, lambda: optimizer.minimize(*args, **kwargs))
        self.update()
        return result or (None, None)

    def update(self) -> None:
        """Adjusts the scale by whether any gradient overflowed since the last call."""
        if self._use_dynamic_loss_scaling:
            overflowed = any(self._overflowed.values())
            self._incr_count = 0 if overflowed else self._incr_count + 1
            self._decr_count = self._decr_count + 1 if overflowed else 0
            if overflowed and self._decr_count >= self._decr_every_n_nan_or_inf:
                self._rescale(self._decr_ratio)
            elif not overflowed and self._incr_count >= self._incr_every_n_steps:
                self._rescale(self._incr_ratio)
        self._overflowed.clear()
        self._stepped.clear()

    def _rescale(self, ratio: float) -> None:
        if self._scale * ratio <= float(np.finfo("float32").max):
            self._scale = float(np.float32(self._scale * ratio))
        self._incr_count = self._decr_count = 0

    def state_dict(self) -> dict[str, Any]:
        """The scale, the settings and the counts; nothing if it is disabled."""
        if not self._enable:
            return {}
        if self._in_program is not None:
            self._scale, self._incr_count, self._decr_count = self._in_program.read()
        saved = {key: getattr(self, f"_{key}") for key in _SAVED}
        return {"scale": np.array([self._scale], "float32"), **saved}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave."""
        if not self._enable:
            return
        if not state_dict:
            raise RuntimeError("load_state_dict: the state is empty, so its scaler was disabled")
        saved = {f"_{key}": state_dict[key] for key in _SAVED}
        self.set_init_loss_scaling(float(state_dict["scale"][0]))
        vars(self).update(saved)
        if self._in_program is not None:
            self._in_program.write(self._scale, self._incr_count, self._decr_count)

    def is_enable(self) -> bool:
        """Whether it scales."""
        return self._enable

    def is_use_dynamic_loss_scaling(self) -> bool:
        """Whether `update` adjusts the scale."""
        return self._use_dynamic_loss_scaling

    def get_init_loss_scaling(self) -> float:
        """The scale that it started from."""
        return self._init_loss_scaling

    def set_init_loss_scaling(self, new_init_loss_scaling: float) -> None:
        """Starts again from this scale."""
        self._init_loss_scaling = new_init_loss_scaling
        self._scale = float(np.float32(new_init_loss_scaling))

    def get_incr_ratio(self) -> float:
        """The factor by which the scale grows."""
        return self._incr_ratio

    def set_incr_ratio(self, new_incr_ratio: float) -> None:
        """Sets the factor by which the scale grows."""
        if not new_incr_ratio > 1:
            raise ValueError(f"GradScaler: incr_ratio must be above 1, not {new_incr_ratio}")
        self._incr_ratio = new_incr_ratio

    def get_decr_ratio(self) -> float:
        """The factor by which the scale shrinks."""
        return self._decr_ratio

    def set_decr_ratio(self, new_decr_ratio: float) -> None:
        """Sets the factor by which the scale shrinks."""
        if not 0 < new_decr_ratio < 1:
            raise ValueError(f"GradScaler: decr_ratio must be within (0, 1), not {new_decr_ratio}")
        self._decr_ratio = new_decr_ratio

    def get_incr_every_n_steps(self) -> int:
        """How many good steps in a row make the scale grow."""
        return self._incr_every_n_steps

    def set_incr_every_n_steps(self, new_incr_every_n_steps: int) -> None:
        """Sets how many good steps in a row make the scale grow."""
        self._incr_every_n_steps = new_incr_every_n_steps

    def get_decr_every_n_nan_or_inf(self) -> int:
        """How many bad steps in a row make the scale shrink."""
        return self._decr_every_n_nan_or_inf

    def set_decr_every_n_nan_or_inf(self, new_decr_every_n_nan_or_inf: int) -> None:
        """Sets how many bad steps in a row make the scale shrink."""
        self._decr_every_n_nan_or_inf = new_decr_every_n_nan_or_inf
