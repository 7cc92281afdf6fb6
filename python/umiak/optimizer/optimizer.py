"""What all optimizers share."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes, program
from ..framework.parameter import Initialise, create_state
from ..nn.initializer import Constant, Initializer
from ..regularizer import L2Decay
from ..tensor.interop import real_tensor
from ..utils import unique_name

Pairs = list[tuple[Tensor, Tensor]]


def _decay_of(regularizer: Any) -> float:
    if isinstance(regularizer, L2Decay):
        return regularizer.coeff
    if regularizer is None or isinstance(regularizer, numbers.Real):
        return float(regularizer or 0)
    raise TypeError(f"weight decay is a number or an L2Decay, not {type(regularizer).__name__}")


def _as_rate(learning_rate: Any) -> float:
    if not isinstance(learning_rate, numbers.Real):
        raise TypeError(f"the learning rate must be a number, not {type(learning_rate).__name__}")
    return float(learning_rate)


class _CopyOf(Initializer):
    def __init__(self, source: Tensor) -> None:
        self._source = source

    def values(self, like: Tensor) -> Tensor:
        return ops.cast(self._source, like.dtype)


class Optimizer:
    """The base class. A subclass gives `_create_state` and `_update`.

    `grad_clip` takes and returns a list of (parameter, gradient). With `multi_precision`, half
    parameters are trained in a float32 copy.
    """

    def __init__(
        self,
        learning_rate: float,
        parameters: Iterable[Tensor] | None = None,
        weight_decay: float | L2Decay | None = None,
        grad_clip: Callable[[Pairs], Pairs] | None = None,
        name: str | None = None,
        multi_precision: bool = False,
    ) -> None:
        if parameters is None and program.in_dynamic_mode():
            raise AttributeError("in eager mode an optimizer needs `parameters`")
        given = [] if parameters is None else list(parameters)
        if any(isinstance(item, Mapping) for item in given):
            raise NotImplementedError("umiak lacks parameter groups; use an optimizer for each")
        if isinstance(parameters, Tensor) or not all(isinstance(p, Tensor) for p in given):
            raise TypeError("`parameters` must be a list of Tensors")
        if grad_clip is not None and not callable(grad_clip):
            raise TypeError(f"grad_clip must be callable, not {type(grad_clip).__name__}")
        self._parameter_list = list(dict.fromkeys(given))
        self._learning_rate = _as_rate(learning_rate)
        self._decay = _decay_of(weight_decay)
        self._grad_clip = grad_clip
        self._prefix = f"{name}_" if name else ""
        self._multi_precision = multi_precision
        self._rate_variables: list[Tensor] = []
        self._states: dict[Tensor, tuple[Tensor, list[Tensor]]] = {}

    def _create_state(self, parameter: Tensor) -> list[Tensor]:
        return []

    def _update(
        self, parameter: Tensor, grad: Tensor, state: list[Tensor], rate: Any, decay: float
    ) -> None:
        raise NotImplementedError

    def _accumulator(
        self, parameter: Tensor, role: str, shape: Sequence[int], initialise: Initialise
    ) -> Tensor:
        dtype = dtypes.float64 if parameter.dtype is dtypes.float64 else dtypes.float32
        return create_state(f"{parameter.name}_{self._prefix}{role}_0", shape, dtype, initialise)

    def _state_of(self, parameter: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The tensor that is trained for this parameter, and its accumulators."""
        if parameter not in self._states:
            trained = parameter
            if self._multi_precision and parameter.dtype in (dtypes.float16, dtypes.bfloat16):
                copy = _CopyOf(parameter)
                trained = self._accumulator(parameter, "fp32_master", parameter.shape, copy)
            self._states[parameter] = (trained, self._create_state(trained))
        return self._states[parameter]

    def _apply(self, pairs: Pairs, rate: Any) -> None:
        with no_grad():
            for parameter, grad in self._grad_clip(pairs) if self._grad_clip else pairs:
                trained, state = self._state_of(parameter)
                regularizer = getattr(parameter, "regularizer", None)
                decay = self._decay if regularizer is None else _decay_of(regularizer)
                factor = getattr(parameter, "optimize_attr", {}).get("learning_rate", 1)
                self._update(trained, grad, state, rate if factor == 1 else rate * factor, decay)
                if trained is not parameter:
                    parameter._write(trained)

    def _stored_gradients(self, parameters: Iterable[Tensor]) -> Pairs:
        pairs = ((p, p.grad) for p in parameters if not p.stop_gradient)
        return [(parameter, grad) for parameter, grad in pairs if grad is not None]

    def step(self) -> None:
        """Updates each parameter that has a gradient."""
        if not program.in_dynamic_mode():
            raise RuntimeError("step() is for eager mode; in a program, call minimize(loss)")
        self._apply(self._stored_gradients(self._parameter_list), self._learning_rate)

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Makes the gradients zeros, or None. Either way it is free."""
        for parameter in self._parameter_list:
            parameter.clear_gradient(set_to_zero)

    clear_gradients = clear_grad

    def minimize(
        self,
        loss: Tensor,
        startup_program: program.Program | None = None,
        parameters: Iterable[Tensor | str] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
    ) -> tuple[list[Any], Pairs]:
        """Adds the gradients and the updates to the loss's program. Returns ([], pairs).

        In eager mode it is `step`, after the caller's `loss.backward()`.
        """
        chosen: list[Any] = list(parameters or self._parameter_list)
        if loss._value_index is None:
            frozen = {item if isinstance(item, str) else item.name for item in no_grad_set or ()}
            pairs = self._stored_gradients(p for p in chosen if p.name not in frozen)
            self._apply(pairs, self._learning_rate)
            return [], pairs
        from ..static.backward import append_backward

        main = program.program_of(loss)
        with program.building(main), program.program_guard(main, startup_program):
            pairs = append_backward(loss, chosen, no_grad_set)
            name = unique_name.generate("learning_rate")
            rate = create_state(name, [], dtypes.float64, Constant(self._learning_rate))
            self._rate_variables.append(rate)
            self._apply(pairs, rate)
        return [], pairs

    def get_lr(self) -> float:
        return self._learning_rate

    def set_lr(self, value: float) -> None:
        """Sets the learning rate, also for programs that run in the global scope."""
        self._learning_rate = _as_rate(value)
        for variable in self._rate_variables:
            variable.set_value(real_tensor(self._learning_rate, dtypes.float64))

    def state_dict(self) -> dict[str, Tensor]:
        """The accumulators, under Paddle's names for them."""
        return {
            tensor.name: tensor
            for parameter, (trained, state) in self._states.items()
            for tensor in (state if trained is parameter else [trained, *state])
        }

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave. Nothing changes unless all of it fits."""
        for parameter in self._parameter_list:
            if any(key.startswith(f"{parameter.name}_") for key in state_dict):
                self._state_of(parameter)
        own = self.state_dict()
        values = {k: v if isinstance(v, Tensor) else real_tensor(v) for k, v in state_dict.items()}
        for key, value in values.items():
            if key not in own:
                raise ValueError(f"'{key}' is not part of this optimizer's state")
            if (value.shape, value.dtype) != (own[key].shape, own[key].dtype):
                raise ValueError(
                    f"'{key}' is {own[key].dtype} {own[key].shape}, not {value.dtype} {value.shape}"
                )
        for key, value in values.items():
            own[key].set_value(value)
