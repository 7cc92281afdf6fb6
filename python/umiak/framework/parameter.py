"""Parameters, and other tensors that outlast a step."""

from __future__ import annotations

import numbers
import operator
from _thread import _local  # threading.local, without the time to import threading
from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..regularizer import WeightDecayRegularizer
from ..utils import unique_name
from .dtypes import DTypeLike, as_dtype
from .program import default_main_program, in_dynamic_mode, set_name

Initialise = Callable[[Tensor], object]


class Parameter(Tensor):
    """A tensor that an optimizer trains. One that is made from `data` shares its elements."""

    is_parameter = True
    persistable = True
    regularizer: Any = None
    need_clip = True
    gradient_clip_attr: Any = None
    do_model_average: bool | None = None
    is_distributed = False
    _postponed: Initialise | None = None

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        data = Tensor() if data is None else data
        if not isinstance(data, Tensor):
            raise TypeError(f"a Parameter is made from a Tensor, not {type(data).__name__}")
        self = super().__new__(cls, data.detach() if data._value_index is None else data)
        self.stop_gradient = not requires_grad
        self._name = unique_name.generate("_eager_param_base")
        self.optimize_attr = {"learning_rate": 1.0}
        return self

    @property
    def trainable(self) -> bool:
        """`not stop_gradient`."""
        return not self.stop_gradient

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self.stop_gradient = not trainable

    def initialize(self) -> None:
        """Runs the initializer that `LazyGuard` put off."""
        initialise, self._postponed = self._postponed, None
        if initialise is None:
            raise AssertionError(f"'{self.name}' has no initializer waiting")
        initialise(self)

    def _is_initialized(self) -> bool:
        return self._postponed is None

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class _Laziness(_local):
    depth = 0


_laziness = _Laziness()


class LazyGuard:
    """Parameters made inside the block are zeros until their `initialize` is called."""

    def __enter__(self) -> None:
        if not in_dynamic_mode():
            raise AssertionError("LazyGuard is for eager mode")
        _laziness.depth += 1

    def __exit__(self, *exception: object) -> None:
        _laziness.depth -= 1


class ParamAttr:
    """How a parameter is named, initialised and trained. `gradient_clip` is for fluid."""

    def __init__(
        self,
        name: str | None = None,
        initializer: Initialise | None = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = True,
        need_clip: bool = True,
        gradient_clip: Any = None,
    ) -> None:
        if not isinstance(name, (str, type(None))):
            raise TypeError(f"ParamAttr: the name is a string, not {type(name).__name__}")
        if name == "":
            raise ValueError("ParamAttr: the name cannot be empty")
        if initializer is not None and not callable(initializer):
            raise TypeError(f"ParamAttr: {initializer!r} is not an initializer")
        if not isinstance(learning_rate, numbers.Real):
            raise TypeError(f"ParamAttr: learning_rate is a factor, not {learning_rate!r}")
        self.name = name
        self.initializer = initializer
        self.learning_rate: float = learning_rate
        self.regularizer: Any = regularizer
        self.trainable: bool = trainable
        self.do_model_average: bool = do_model_average
        self.need_clip: bool = need_clip
        self.gradient_clip: Any = gradient_clip

    def _create(
        self, name: str, shape: Sequence[int], dtype: DTypeLike, initialise: Initialise
    ) -> Any:
        from ..nn.initializer import Constant

        if _laziness.depth:
            parameter = create_state(name, shape, dtype, Constant(), Parameter)
            parameter._postponed = initialise
        else:
            parameter = create_state(name, shape, dtype, initialise, Parameter)
        parameter.trainable = self.trainable
        parameter.regularizer = self.regularizer
        parameter.need_clip = self.need_clip
        parameter.gradient_clip_attr = self.gradient_clip
        parameter.do_model_average = self.do_model_average
        parameter.optimize_attr = {"learning_rate": self.learning_rate}
        return parameter

    @staticmethod
    def _to_attr(arg: Any) -> Any:
        """A ParamAttr for whatever a layer takes as one. False stays, and a list gives a list."""
        if isinstance(arg, (list, tuple)):
            return [ParamAttr._to_attr(item) for item in arg]
        return False if arg is False else _as_attr(arg)


def _as_attr(attr: Any) -> ParamAttr:
    if isinstance(attr, ParamAttr):
        return attr
    if attr is None or attr is True or isinstance(attr, str):
        return ParamAttr(name=attr or None if isinstance(attr, str) else None)
    if isinstance(attr, WeightDecayRegularizer):
        return ParamAttr(regularizer=attr)
    if callable(attr):
        return ParamAttr(initializer=attr)
    raise TypeError(f"a ParamAttr, a name or an initializer is needed, not {attr!r}")


def create_state(
    name: str, shape: Sequence[int], dtype: DTypeLike, initialise: Initialise, kind: Any = Tensor
) -> Tensor:
    """A real tensor in eager mode; in static mode, a variable that the startup program fills."""
    if in_dynamic_mode():
        state = kind(ops.empty(shape, as_dtype(dtype)))
        state._stay()
    else:
        block = default_main_program().global_block()
        if name in block.vars:  # a name that is given twice shares one parameter
            if block.vars[name].shape != list(shape):
                raise ValueError(f"'{name}' has the shape {block.vars[name].shape}, not {shape}")
            return block.vars[name]
        state = kind(block.create_var(name, shape, dtype, persistable=True, stop_gradient=True))
    state.persistable = True
    set_name(state, name)
    initialise(state)
    return state


def make_parameter(
    owner: str,
    shape: Sequence[int],
    dtype: DTypeLike,
    attr: Any,
    is_bias: bool,
    default_initializer: Initialise | None,
) -> Any:
    """A parameter named after `owner`, or None if `attr` is False."""
    from ..nn import initializer
    from ..nn.initializer._defaults import choose

    if attr is False:
        return None
    attr = _as_attr(attr)
    name = attr.name or unique_name.generate(f"{owner}.{'b' if is_bias else 'w'}")
    dims = [operator.index(dim) for dim in shape]
    if min(dims, default=0) < 0:
        raise ValueError(f"(InvalidArgument) '{name}' cannot have the shape {dims}")
    initialise = attr.initializer or choose(default_initializer, is_bias, dtype)
    if isinstance(initialise, initializer.Assign):
        dims = initialise.shape_for(dims)
    return attr._create(name, dims, dtype, initialise)


def create_parameter(
    shape: Sequence[int],
    dtype: DTypeLike,
    name: str | None = None,
    attr: Any = None,
    is_bias: bool = False,
    default_initializer: Initialise | None = None,
) -> Parameter:
    """A parameter outside any layer: Xavier-uniform, or zeros if it is a bias."""
    attr = ParamAttr(name) if attr is None else attr
    owner = name or unique_name.generate("create_parameter")
    return make_parameter(owner, shape, dtype, attr, is_bias, default_initializer)
