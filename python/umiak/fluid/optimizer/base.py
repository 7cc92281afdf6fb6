"""What 1.x's optimizers do otherwise than `paddle.optimizer`'s."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Optional, Union

from ... import _C, _eras, optimizer
from ..._C import Tensor, ops
from ...framework import program
from ...framework.dtypes import float32
from ...optimizer.optimizer import Clip, Decay, Pairs
from ...optimizer.optimizer import Rate as PlainRate
from ..clip import append_gradient_clip_ops
from ..dygraph.learning_rate_scheduler import LearningRateDecay

Rate = Union[PlainRate, Tensor, LearningRateDecay]
ParameterList = Optional[Iterable[Tensor]]
Names = Optional[Iterable[Union[Tensor, str]]]


class Optimizer(optimizer.Optimizer):
    """The base class. The rate is a number, a variable, or in eager mode a decay of `dygraph`."""

    _rate_shape = (1,)

    def __init__(
        self,
        learning_rate: Rate,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        if parameter_list is None:
            program.assume_static()
            if program.in_dynamic_mode():
                raise AttributeError("in eager mode an optimizer needs `parameter_list`")
        self._source: Any = None  # of the rate, where the base class cannot follow it
        if isinstance(learning_rate, (Tensor, LearningRateDecay)):
            self._source, learning_rate = learning_rate, 0.0
        self._last_rate: float | None = None
        clip = grad_clip or append_gradient_clip_ops
        optimizer.Optimizer.__init__(
            self, learning_rate, parameter_list, regularization, clip, name, **options
        )
        if isinstance(self._source, LearningRateDecay):
            vars(self)["_learning_rate"] = self._source  # where scripts look for it

    def _construct(self, arguments: Mapping[str, Any], **fixed: Any) -> None:
        """Takes a constructor's `locals()`. Those that are the rule's own become its options."""
        given = {name: value for name, value in arguments.items() if value is not self}
        Optimizer.__init__(self, **given, **fixed)

    def _rate_variable(self, pairs: Pairs) -> Tensor:
        if self._source is None:
            return super()._rate_variable(pairs)
        if not isinstance(self._source, Tensor):
            raise TypeError("a decay of fluid.dygraph is for eager mode; use one of fluid.layers")
        self._rate_variables.append(self._source)
        return self._source

    def _apply(self, pairs: Pairs, rate: Any) -> None:
        if isinstance(rate, Tensor):
            rate = ops.reshape(rate, [])
        elif isinstance(self._source, LearningRateDecay):
            rate = self._last_rate = float(self._source())  # which moves it on
        super()._apply(pairs, rate)
        if program.in_dynamic_mode() and _eras.chosen is None:
            _C.expire_grads()  # 1.x's backward replaced gradients, so scripts need not clear them

    def get_lr(self) -> float:
        """The learning rate of the next step."""
        if isinstance(self._source, LearningRateDecay):
            return float(self._source._current())
        return super().get_lr() if self._source is None else float(self._source)

    def current_step_lr(self) -> float:
        """The rate that a decay gave the last step; before that, the next step's."""
        return self.get_lr() if self._last_rate is None else self._last_rate

    def _global_learning_rate(self) -> Tensor | None:
        if not program.in_dynamic_mode():
            return super()._global_learning_rate()
        return ops.full(self.current_step_lr(), [1], float32)

    def set_lr(self, value: float | Tensor) -> None:
        """Sets the learning rate, unless a decay gives it."""
        if self._source is not None:
            raise RuntimeError("set_lr cannot be used while a decay or a variable gives the rate")
        super().set_lr(float(value) if isinstance(value, Tensor) else value)

    def backward(
        self,
        loss: Tensor,
        startup_program: program.Program | None = None,
        parameter_list: Names = None,
        no_grad_set: Names = None,
        callbacks: None = None,
    ) -> Pairs:
        """The first half of `minimize`: (parameter, gradient) for each one that has a gradient."""
        return super().backward(loss, startup_program, parameter_list, no_grad_set, callbacks)

    def apply_optimize(
        self, loss: Tensor, startup_program: program.Program | None, params_grads: Pairs
    ) -> list[Any]:
        """`apply_gradients`, with the accumulators initialised by this startup program."""
        with program.program_guard(program.default_main_program(), startup_program):
            return self.apply_gradients(params_grads)

    def minimize(
        self,
        loss: Tensor,
        startup_program: program.Program | None = None,
        parameter_list: Names = None,
        no_grad_set: Names = None,
        grad_clip: Clip = None,
    ) -> tuple[list[Any], Pairs]:
        """Adds the gradients and the updates to the loss's program. Returns ([], pairs).

        In eager mode it steps, after the caller's `loss.backward()`. `grad_clip` is 1.7's.
        """
        pairs = self.backward(loss, startup_program, parameter_list, no_grad_set)
        pairs = grad_clip(pairs) if grad_clip else pairs
        return self.apply_optimize(loss, startup_program, pairs), pairs

    def get_opti_var_name_list(self) -> list[str]:
        """The names of the accumulators."""
        return [tensor.name for state in self._states.values() for tensor in state.accumulators]

    def state_dict(self) -> dict[str, Any]:
        """The accumulators and the decay's place, under Paddle's names for them."""
        saved = super().state_dict()
        if isinstance(self._source, LearningRateDecay):
            saved.update(self._source._in_optimizer_state())
        return saved

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave."""
        saved = dict(state_dict)
        steps = saved.pop("global_step", None)
        schedule = saved.get("LR_Scheduler", {} if steps is None else {"step_num": steps.item()})
        if isinstance(self._source, LearningRateDecay) and not schedule:
            raise AssertionError("the state has no 'LR_Scheduler' for the optimizer's decay")
        super().set_state_dict(saved)
        if isinstance(self._source, LearningRateDecay):
            self._source.set_dict(schedule)

    set_dict = load_state_dict = set_state_dict
