"""What model code uses to write a layer of its own in the manner of `fluid.layers`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework import program
from ..framework.dtypes import DTypeLike, as_dtype
from ..framework.parameter import Initialise, ParamAttr, make_parameter
from ..tensor._arguments import need_tensor
from ..tensor.math import activate
from ..utils import unique_name
from ._results import put

__all__ = ["LayerHelper"]


class LayerHelper:
    """Makes a layer's parameters and results, named after it. It is given the layer's arguments."""

    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        program.assume_static(*(item for value in kwargs.values() for item in as_list(value)))
        self.layer_type = layer_type
        self.name: str = kwargs.get("name") or unique_name.generate(layer_type)
        self.kwargs = {**kwargs, "name": self.name}

    @property
    def main_program(self) -> program.Program:
        """The default main program."""
        return program.default_main_program()

    @property
    def startup_program(self) -> program.Program:
        """The default startup program."""
        return program.default_startup_program()

    @property
    def param_attr(self) -> Any:
        """The argument `param_attr`, as a ParamAttr or a list of them."""
        return ParamAttr._to_attr(self.kwargs.get("param_attr"))

    @property
    def bias_attr(self) -> Any:
        """The argument `bias_attr`, as a ParamAttr or False."""
        return ParamAttr._to_attr(self.kwargs.get("bias_attr"))

    def multiple_input(self, input_param_name: str = "input") -> list[Tensor]:
        """The tensors in an argument."""
        return [need_tensor(self.layer_type, x) for x in as_list(self.kwargs.get(input_param_name))]

    def input(self, input_param_name: str = "input") -> Tensor:
        """The only tensor in an argument."""
        inputs = self.multiple_input(input_param_name)
        if len(inputs) != 1:
            raise TypeError(f"{self.layer_type} takes one input, not {len(inputs)}")
        return inputs[0]

    def input_dtype(self, input_param_name: str = "input") -> Any:
        """The dtype that the tensors in an argument share."""
        found = {x.dtype for x in self.multiple_input(input_param_name)}
        if len(found) > 1:
            raise ValueError(f"{self.layer_type}: the inputs have several dtypes, {found}")
        return next(iter(found), None)

    def multiple_param_attr(self, length: int) -> list[Any]:
        """A ParamAttr for each of so many inputs."""
        attrs = as_list(self.param_attr)
        if len(attrs) not in (1, length):
            raise ValueError(f"{self.layer_type}: {length} inputs cannot have {len(attrs)} attrs")
        return attrs * length if len(attrs) == 1 else attrs

    def iter_inputs_and_params(
        self, input_param_name: str = "input"
    ) -> Iterator[tuple[Tensor, Any]]:
        """Each input with its ParamAttr."""
        inputs = self.multiple_input(input_param_name)
        return zip(inputs, self.multiple_param_attr(len(inputs)))

    def is_instance(self, param_name: str, cls: type) -> None:
        """Refuses an argument of another class."""
        if not isinstance(self.kwargs.get(param_name), cls):
            raise TypeError(f"{self.layer_type}: {param_name} must be a {cls.__name__}")

    def create_parameter(
        self,
        attr: Any,
        shape: Sequence[int],
        dtype: DTypeLike = None,
        is_bias: bool = False,
        default_initializer: Initialise | None = None,
        stop_gradient: bool = False,
    ) -> Any:
        """A new parameter, or None if `attr` is False."""
        parameter = make_parameter(self.name, shape, dtype, attr, is_bias, default_initializer)
        if stop_gradient and parameter is not None:
            parameter.stop_gradient = True
        return parameter

    def get_parameter(self, name: str) -> Tensor:
        """The program's parameter of that name."""
        found = self.main_program.global_block().var(name)
        if not getattr(found, "is_parameter", False):
            raise ValueError(f"'{name}' is not a parameter")
        return found

    def create_variable_for_type_inference(
        self, dtype: DTypeLike, stop_gradient: bool = False, shape: Sequence[int] | None = None
    ) -> Tensor:
        """A variable for `append_op` to write."""
        name = unique_name.generate(f"{self.name}.tmp")
        return self.create_variable(name, shape, dtype, stop_gradient=stop_gradient)

    create_tmp_variable = create_variable_for_type_inference

    def create_variable(
        self,
        name: str | None = None,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike = None,
        **options: Any,
    ) -> Tensor:
        """`Block.create_var`; or in eager mode, an empty tensor. An `initializer` fills it."""
        initializer = options.pop("initializer", None)
        if program.in_dynamic_mode():
            variable = ops.empty([0] if shape is None else shape, as_dtype(dtype))
        else:
            variable = self.main_program.current_block().create_var(name, shape, dtype, **options)
        if initializer is not None:
            initializer(variable)
        return variable

    def create_global_variable(self, persistable: bool = False, **options: Any) -> Tensor:
        """`create_variable`. A persistable one lives in the scope."""
        return self.create_variable(persistable=persistable, **options)

    def create_or_get_global_variable(self, name: str, **options: Any) -> tuple[Tensor, bool]:
        """The variable of that name, and whether it is new."""
        block = self.main_program.global_block()
        if block.has_var(name):
            return block.var(name), False
        return self.create_global_variable(name=name, **options), True

    def set_variable_initializer(self, var: Tensor, initializer: Initialise) -> None:
        """Has the startup program fill a persistable variable."""
        initializer(var)

    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        stop_gradient: bool = False,
    ) -> None:
        """Applies an operator by Paddle's name for it, and makes its output variable the result."""
        if not program.in_dynamic_mode():
            block = self.main_program.current_block()
            block.append_op(type, inputs, outputs, attrs, stop_gradient)
            return
        for target, result in program.apply_operator(type, inputs, outputs, attrs):
            put(result.detach() if stop_gradient else result, None, target)

    def append_bias_op(
        self, input_var: Tensor, dim_start: int = 1, dim_end: int | None = None
    ) -> Tensor:
        """Adds a new bias over those dims, unless `bias_attr` is False."""
        shape = input_var.shape[dim_start:dim_end]
        bias = self.create_parameter(self.bias_attr, shape, input_var.dtype, True)
        if bias is None:
            return input_var
        return input_var + bias.reshape(shape + [1] * (input_var.ndim - dim_start - len(shape)))

    def append_activation(self, input_var: Tensor) -> Tensor:
        """Applies the argument `act`."""
        return activate(input_var, self.kwargs.get("act"))
