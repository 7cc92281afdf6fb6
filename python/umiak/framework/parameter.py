"""Parameters, and other tensors that outlast a step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..utils import unique_name
from .dtypes import DTypeLike, as_dtype
from .program import default_main_program, in_dynamic_mode, set_name

Initialise = Callable[[Tensor], object]


class Parameter(Tensor):
    """A tensor that an optimizer trains."""

    is_parameter = True
    persistable = True
    regularizer: Any = None
    need_clip = True
    _learning_rate = 1.0

    @property
    def trainable(self) -> bool:
        return not self.stop_gradient

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self.stop_gradient = not trainable

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class ParamAttr:
    """How a parameter is named, initialised and trained."""

    def __init__(
        self,
        name: str | None = None,
        initializer: Initialise | None = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = True,
        need_clip: bool = True,
    ) -> None:
        self.name = name
        self.initializer = initializer
        self.learning_rate = learning_rate
        self.regularizer = regularizer
        self.trainable = trainable
        self.do_model_average = do_model_average
        self.need_clip = need_clip


def _as_attr(attr: Any) -> ParamAttr:
    if isinstance(attr, ParamAttr):
        return attr
    if attr is None or attr is True or isinstance(attr, str):
        return ParamAttr(name=attr if isinstance(attr, str) else None)
    if callable(attr):
        return ParamAttr(initializer=attr)
    raise TypeError(f"a ParamAttr, a name or an initializer is needed, not {attr!r}")


def create_state(
    name: str, shape: Sequence[int], dtype: DTypeLike, initialise: Initialise, kind: Any = Tensor
) -> Tensor:
    """A real tensor in eager mode; in static mode, a variable that the startup program fills."""
    if in_dynamic_mode():
        state = kind(ops.empty(shape, as_dtype(dtype)))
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

    if attr is False:
        return None
    attr = _as_attr(attr)
    name = attr.name or unique_name.generate(f"{owner}.{'b' if is_bias else 'w'}")
    fallback = initializer.Constant() if is_bias else initializer.XavierUniform()
    initialise = attr.initializer or default_initializer or fallback
    parameter = create_state(name, shape, dtype, initialise, Parameter)
    parameter.trainable = attr.trainable
    parameter.regularizer = attr.regularizer
    parameter.need_clip = attr.need_clip
    parameter._learning_rate = attr.learning_rate
    return parameter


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
