"""What all optimizers share."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable, NamedTuple, Optional, Union

import numpy as np

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes, program
from ..framework.parameter import create_state
from ..nn.initializer import Constant
from ..regularizer import L2Decay, WeightDecayRegularizer
from ..tensor.interop import real_tensor
from ..utils import unique_name
from .lr import LRScheduler
from .state import Slot, State, match

Pairs = list[tuple[Tensor, Tensor]]
Rate = Union[float, LRScheduler]
Parameters = Union[Iterable[Tensor], Iterable[Mapping[str, Any]], None]
Decay = Union[float, WeightDecayRegularizer, None]
Clip = Optional[Callable[[Pairs], Pairs]]
Options = dict[str, Any]

# The limits of the options that several optimizers have. None may be negative.
_LIMITS = {
    **dict.fromkeys(["beta1", "beta2"], 1.0),
    **dict.fromkeys(["epsilon", "momentum", "rho", "momentum_decay"], math.inf),
}


class Step(NamedTuple):
    """What a rule that is composed of other ops works from."""

    parameter: Tensor
    weight: Tensor  # its values, or its master's, in at least float32
    grad: Tensor
    state: list[Tensor]
    rate: Any
    options: Options


def _as_regularizer(decay: Any) -> WeightDecayRegularizer | None:
    if decay is None or isinstance(decay, WeightDecayRegularizer):
        return decay
    if isinstance(decay, numbers.Real):
        return L2Decay(float(decay))
    raise TypeError(f"weight decay is a number or a regularizer, not {type(decay).__name__}")


def _as_rate(learning_rate: Any) -> float:
    if not isinstance(learning_rate, numbers.Real):
        raise TypeError(f"the learning rate must be a number, not {type(learning_rate).__name__}")
    return float(learning_rate)


def _own_rate(parameter: Tensor, rate: Any) -> Any:
    """A number in `optimize_attr` is a factor, but a tensor is the rate itself."""
    attributes = getattr(parameter, "optimize_attr", None)
    own = attributes.get("learning_rate", 1) if attributes else 1
    if isinstance(own, Tensor):
        return ops.reshape(own, [])
    return rate if own == 1 else rate * own


def _as_tensors(given: Any) -> list[Tensor]:
    tensors = list(given)
    if isinstance(given, (Tensor, set)) or not all(isinstance(p, Tensor) for p in tensors):
        raise TypeError("`parameters` must be a list of Tensors, or a list of dicts")
    return list(dict.fromkeys(tensors))


def _stored_gradients(parameters: Iterable[Tensor]) -> Pairs:
    return [(p, grad) for p in parameters if not p.stop_gradient and (grad := p.grad) is not None]


class Optimizer:
    """The base class. A subclass gives `_slots`, and `_update` or `_compute`.

    `parameters` may be groups: dicts with "params", and with options that replace the optimizer's
    own. A group's "learning_rate" is a factor. `grad_clip` takes and returns a list of (parameter,
    gradient). With `multi_precision`, half parameters are trained in a float32 copy.
    """

    _rate_shape: Sequence[int] = ()

    def __init__(
        self,
        learning_rate: Rate,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        multi_precision: bool = False,
        **options: Any,
    ) -> None:
        if parameters is None and program.in_dynamic_mode():
            raise AttributeError("in eager mode an optimizer needs `parameters`")
        is_schedule = isinstance(learning_rate, LRScheduler)
        self._learning_rate: Rate = learning_rate if is_schedule else _as_rate(learning_rate)
        self.regularization = _as_regularizer(weight_decay)
        self._grad_clip = grad_clip
        self._prefix = f"{name}_" if name else ""
        self._multi_precision = multi_precision
        self._rate_variables: list[Tensor] = []
        self._states: dict[Tensor, State] = {}
        self._options = options
        self._check({**options, "grad_clip": grad_clip})

        self._parameter_list: list[Tensor] = []
        self._groups: list[Options] = []
        self._group_of: dict[Tensor, Options] = {}
        given: Any = parameters if isinstance(parameters, Tensor) else list(parameters or ())
        if isinstance(given, list) and given and all(isinstance(g, Mapping) for g in given):
            for group in given:
                self._add_param_group(group)
        else:
            self._parameter_list = _as_tensors(given)

    def _check(self, options: Options) -> None:
        clip = options.get("grad_clip")
        if clip is not None and not callable(clip):
            raise TypeError(f"grad_clip must be callable, not {type(clip).__name__}")
        for key in _LIMITS.keys() & self._options.keys():
            value, limit = options[key], _LIMITS[key]
            if not isinstance(value, Tensor) and (value is None or not 0 <= value < limit):
                raise ValueError(f"{type(self).__name__}: {key} is in [0, {limit}), not {value}")

    def _add_param_group(self, param_group: Mapping[str, Any]) -> None:
        if "params" not in param_group:
            raise AssertionError("a group of parameters needs the key 'params'")
        given = param_group["params"]
        members = _as_tensors([given] if isinstance(given, Tensor) else given)
        group = {**self._options, **param_group, "params": members}
        self._check(group)
        if not set(members).isdisjoint(self._parameter_list):
            raise ValueError("a parameter cannot be in two groups")
        for parameter in members:
            self._group_of[parameter] = group
            parameter.optimize_attr = {"learning_rate": group.get("learning_rate", 1.0)}
        self._parameter_list += members
        self._groups.append(group)

    @property
    def _param_groups(self) -> list[Any]:
        return self._groups or self._parameter_list

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        """The accumulators that a parameter needs."""
        return ()

    def _update(
        self,
        parameter: Tensor,
        grad: Tensor,
        state: State,
        rate: Any,
        decay: float,
        options: Options,
    ) -> None:
        """Steps `state.trained`, with `decay` times it added to the gradient."""
        wide = dtypes.float64 if parameter.dtype is dtypes.float64 else dtypes.float32
        weight = state.trained if state.trained.dtype is wide else ops.cast(state.trained, wide)
        grad = grad if grad.dtype is wide else ops.cast(grad, wide)
        grad = grad + decay * weight if decay else grad
        move, *values = self._compute(
            Step(parameter, weight, grad, state.accumulators, rate, options)
        )
        for target, value in zip([state.trained, *state.accumulators], [weight - move, *values]):
            ops.store_state(target, value)

    def _compute(self, step: Step) -> Sequence[Tensor]:
        """What to subtract from the weight, and then the accumulators' next values."""
        raise NotImplementedError(f"{type(self).__name__} has no rule for a step")

    def _new_state(self, parameter: Tensor) -> State:
        slots = self._slots(parameter, self._group_of.get(parameter, self._options))
        return State(parameter, slots, self._prefix, self._multi_precision)

    def _shared_regularizer(self, options: Options) -> WeightDecayRegularizer | None:
        return _as_regularizer(options.get("weight_decay", self.regularization))

    def _apply_group(self, pairs: Pairs, rate: Any, options: Options) -> None:
        clip = options.get("grad_clip", self._grad_clip)
        shared, states, update = self._shared_regularizer(options), self._states, self._update
        for parameter, grad in clip(pairs) if clip else pairs:
            state = states.get(parameter)
            if state is None:
                state = states[parameter] = self._new_state(parameter)
            decay, regularizer = 0.0, getattr(parameter, "regularizer", None) or shared
            if isinstance(regularizer, L2Decay) and type(regularizer).__call__ is L2Decay.__call__:
                decay = regularizer.coeff
            elif regularizer is not None:
                grad = grad + regularizer(state.trained, grad, None)
            update(parameter, grad, state, _own_rate(parameter, rate), decay, options)
            if state.trained is not parameter:
                ops.store_state(parameter, state.trained)

    def _apply(self, pairs: Pairs, rate: Any) -> None:
        with no_grad():
            if not self._groups:
                self._apply_group(pairs, rate, self._options)
                return
            shares: dict[int, Pairs] = {}
            for pair in pairs:
                shares.setdefault(id(self._group_of.get(pair[0], self._options)), []).append(pair)
            for options in (*self._groups, self._options):
                if id(options) in shares:
                    self._apply_group(shares[id(options)], rate, options)

    def step(self) -> None:
        """Updates each parameter that has a gradient."""
        if not program.in_dynamic_mode():
            raise RuntimeError("step() is for eager mode; in a program, call minimize(loss)")
        self._apply(_stored_gradients(self._parameter_list), self.get_lr())

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Makes the gradients zeros, or None. Either way it is free."""
        for parameter in self._parameter_list:
            parameter.clear_gradient(set_to_zero)

    clear_gradients = clear_grad

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Makes the gradients None, or zeros."""
        self.clear_grad(not set_to_none)

    def backward(
        self,
        loss: Tensor,
        startup_program: program.Program | None = None,
        parameters: Iterable[Tensor | str] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
        callbacks: None = None,
    ) -> Pairs:
        """The first half of `minimize`: (parameter, gradient) for each one that has a gradient."""
        if callbacks:
            raise NotImplementedError("umiak lacks the callbacks of Optimizer.backward")
        chosen: list[Any] = list(parameters or self._parameter_list)
        if loss._value_index is None:
            frozen = {item if isinstance(item, str) else item.name for item in no_grad_set or ()}
            return _stored_gradients(p for p in chosen if not frozen or p.name not in frozen)
        from ..static.backward import append_backward

        with program.building(program.program_of(loss)):
            return append_backward(loss, chosen, no_grad_set)

    def _rate_variable(self, pairs: Pairs) -> Tensor:
        is_wide = any(parameter.dtype is dtypes.float64 for parameter, _ in pairs)
        dtype = dtypes.float64 if is_wide else dtypes.float32
        name = unique_name.generate("learning_rate")
        rate = create_state(name, self._rate_shape, dtype, Constant(self.get_lr()))
        if isinstance(self._learning_rate, LRScheduler):
            ops.store_state(rate, self._learning_rate._live_rate())
            vars(program.default_main_program())["lr_scheduler"] = self._learning_rate
        self._rate_variables.append(rate)
        return rate

    def _global_learning_rate(self) -> Tensor | None:
        return self._rate_variables[-1] if self._rate_variables else None

    def apply_gradients(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Any]:
        """The second half of `minimize`: clips, regularizes and updates. Returns []."""
        pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
        if not pairs or pairs[0][1]._value_index is None:
            self._apply(pairs, self.get_lr())
            return []
        main = program.program_of(pairs[0][1])
        with program.building(main), program.program_guard(main), no_grad():
            self._apply(pairs, self._rate_variable(pairs))
        return []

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
        pairs = self.backward(loss, startup_program, parameters, no_grad_set)
        with program.program_guard(program.default_main_program(), startup_program):
            return self.apply_gradients(pairs), pairs

    def get_lr(self) -> float:
        """The learning rate of the next step."""
        rate = self._learning_rate
        return rate() if isinstance(rate, LRScheduler) else rate

    def set_lr(self, value: float) -> None:
        """Sets the learning rate, also for programs that run in the global scope."""
        rate = _as_rate(value)
        if isinstance(self._learning_rate, LRScheduler):
            raise RuntimeError("set_lr cannot be used while a scheduler gives the learning rate")
        self._learning_rate = rate
        for variable in self._rate_variables:
            variable.set_value(real_tensor(np.full(variable.shape, rate), variable.dtype))

    def set_lr_scheduler(self, scheduler: LRScheduler) -> None:
        """Takes the learning rate from a scheduler from now on."""
        if not isinstance(scheduler, LRScheduler):
            raise TypeError(f"an LRScheduler is needed, not {type(scheduler).__name__}")
        if self._rate_variables:
            raise RuntimeError("a program's scheduler cannot change after minimize")
        self._learning_rate = scheduler

    def state_dict(self) -> dict[str, Any]:
        """The accumulators, master weights and schedule, under Paddle's names for them."""
        states = self._states.items()
        saved: dict[str, Any] = {t.name: t for _, state in states for t in state.accumulators}
        if masters := {p.name: state.trained for p, state in states if state.trained is not p}:
            saved["master_weights"] = masters
        if isinstance(self._learning_rate, LRScheduler):
            saved["LR_Scheduler"] = self._learning_rate.state_dict()
        return saved

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave. Nothing changes unless all of it fits."""
        if not program.in_dynamic_mode():
            raise RuntimeError("set_state_dict is for eager mode; for a program, use static.load")
        saved = dict(state_dict)
        saved.pop("StructuredToParameterName@@", None)
        schedule, masters = saved.pop("LR_Scheduler", None), saved.pop("master_weights", {})
        states = {p: self._states.get(p) or self._new_state(p) for p in self._parameter_list}
        with no_grad():
            found = match(states, saved, masters)
        if isinstance(self._learning_rate, LRScheduler):
            if schedule is None:
                raise AssertionError("the state has no 'LR_Scheduler' for the optimizer's schedule")
            self._learning_rate.set_state_dict(schedule)
        self._states = {parameter: states[parameter] for parameter in found}
        for pairs in found.values():
            for tensor, value in pairs:
                tensor.set_value(value)

    load_state_dict = set_state_dict
