"""Gives `Tensor` its methods, and the extension its hooks."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from .._gather import gather
from ..autograd import no_grad
from ..device import CPUPlace, PlaceLike, as_place
from ..framework import dtypes, program
from ..utils import unique_name
from . import creation, indexing, interop, printing, random
from ._arguments import Number, Operand, documented

FUNCTIONS = gather("umiak.tensor")

_NOT_METHODS = {*creation.__all__, *random.__all__, "concat", "stack", "shape", "add_n"} - {"clone"}


def _in_place(name: str) -> Callable[..., Tensor]:
    function, op = FUNCTIONS[name], getattr(ops, name, None)

    def method(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if op is not None and not kwargs and len(args) == _PLAIN_OPERANDS.get(name):
            return op.in_place(self, *args)
        return _overwrite(self, function, args, kwargs)

    return documented(method, f"{name}_", f"`{name}`, in place.")


def _overwrite(x: Tensor, function: Callable[..., Tensor], args: Any, kwargs: Any) -> Tensor:
    # The gradient may need the old elements, which the write is about to replace.
    result = function(x if x.stop_gradient else ops.clone(x), *args, **kwargs)
    if result.shape != x.shape:
        raise ValueError(
            f"(InvalidArgument) {function.__name__}_: a result of shape {result.shape} "
            f"cannot be written over the shape {x.shape}"
        )
    x._write(result)
    return x


# The in-place forms, with how many further operands make a call just the op of that name.
_PLAIN_OPERANDS: dict[str, int | None] = {
    **dict.fromkeys(["abs", "ceil", "cos", "erf", "exp", "floor", "log", "neg", "reciprocal"], 0),
    **dict.fromkeys(["round", "rsqrt", "sigmoid", "sin", "sqrt", "square", "tanh", "trunc"], 0),
    **dict.fromkeys(
        ["add", "subtract", "multiply", "divide", "floor_divide", "remainder", "pow"], 1
    ),
    **dict.fromkeys(["clip", "scale"], None),
}


def _rebuild(
    kind: type[Tensor], array: Any, offsets: list[list[int]], stop_gradient: bool
) -> Tensor:
    tensor = kind(interop.real_tensor(array))
    if offsets:
        tensor.set_lod(offsets)
    tensor.stop_gradient = stop_gradient
    return tensor


class _Methods:
    """Everything here is copied onto Tensor."""

    persistable = False
    __array_priority__ = 100  # so that NumPy leaves `array + tensor` to the tensor

    name = property(program.get_name, program.set_name)
    numpy = interop.to_numpy
    __repr__ = printing.describe

    @property
    def place(self: Any) -> CPUPlace:
        """Where the elements are."""
        return CPUPlace()

    @property
    def block(self: Any) -> program.Block:
        """The block of a symbolic tensor."""
        return program.program_of(self).global_block()

    @property
    def T(self: Any) -> Tensor:
        """A view with the axes reversed."""
        return ops.transpose(self, range(self.ndim)[::-1])

    @property
    def requires_grad(self: Any) -> bool:
        """`not stop_gradient`."""
        return not self.stop_gradient

    @requires_grad.setter
    def requires_grad(self: Any, required: bool) -> None:
        self.stop_gradient = not required

    def dim(self: Any) -> int:
        """The number of dims."""
        return self.ndim

    ndimension = dim

    def astype(self: Any, dtype: dtypes.DTypeLike) -> Tensor:
        """As `cast`, but a real tensor that has the dtype already is returned itself."""
        kind = dtypes.as_dtype(dtype)
        return self if kind is self.dtype and self._value_index is None else ops.cast(self, kind)

    def cpu(self: Any) -> Tensor:
        """The tensor on the CPU."""
        return self

    def item(self: Any, *index: int) -> Any:
        """The only element as a Python number; or the one at a flat index, or at coordinates."""
        if not index:
            return self._item()
        with program.building(None):
            return (ops.flatten(self, (0, -1)) if len(index) == 1 else self)[index]._item()

    def tolist(self: Any) -> Any:
        """The elements as nested lists."""
        return interop.to_numbers(self).tolist()

    def gradient(self: Any) -> Any:
        """The stored gradient as an array, or None."""
        grad = self.grad
        return None if grad is None else grad.numpy()

    def clear_grad(self: Any) -> None:
        """Makes the stored gradient zeros."""
        self.clear_gradient()

    def copy_(self: Any, src: Operand, blocking: bool = True) -> Tensor:
        """Writes `src`, broadcast and cast, over the elements."""
        self._write(src)
        return self

    def fill_(self: Any, value: Number) -> Tensor:
        """Writes one number over the elements."""
        return self.copy_(value)

    def zero_(self: Any) -> Tensor:
        """Writes zeros over the elements."""
        return self.copy_(0)

    def set_value(self: Any, value: Any) -> None:
        """Replaces the elements with as many of the same dtype, unseen by autograd."""
        source = value if isinstance(value, Tensor) else interop.real_tensor(value)
        if source.shape != self.shape or source.dtype is not self.dtype:
            raise ValueError(
                f"(InvalidArgument) set_value: '{self.name}' is {self.dtype} {self.shape}, "
                f"but the value is {source.dtype} {source.shape}"
            )
        if self._value_index is not None and self.persistable:
            from ..static.executor import global_scope

            global_scope().var(self.name).get_tensor().set(source)
            return
        with no_grad(), program.building(None):
            self._write(source)

    def set(self: Any, array: Any, place: PlaceLike = None) -> None:
        """Makes this a copy of the array, whatever its shape and dtype."""
        as_place(place)
        self._become(interop.real_tensor(array if not isinstance(array, Tensor) else array.numpy()))

    def set_lod(self: Any, lod: Sequence[Sequence[int]]) -> None:
        """Cuts the rows into sequences by offsets, a list for each level."""
        from ..ragged import from_offsets

        self._become(from_offsets(self, lod) if lod else ops.lod_reset(self, False))

    def set_recursive_sequence_lengths(self: Any, lengths: Sequence[Sequence[int]]) -> None:
        """Cuts the rows into sequences by lengths, a list for each level."""
        self.set_lod([[0, *itertools.accumulate(level)] for level in lengths])

    def recursive_sequence_lengths(self: Any) -> list[list[int]]:
        """The lengths of the sequences, a list for each level."""
        return [[end - start for start, end in zip(level, level[1:])] for level in self.lod()]

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a Tensor cannot become an array without a copy")
        return self.numpy() if dtype is None else interop.to_numbers(self).astype(dtype)

    def __bool__(self: Any) -> bool:
        if self._value_index is not None:
            raise TypeError("a symbolic tensor has no truth value; use static.nn.cond")
        return bool(self._item())

    def __int__(self: Any) -> int:
        return int(self._item())

    def __float__(self: Any) -> float:
        return float(self._item())

    def __complex__(self: Any) -> complex:
        return complex(self._item())

    def __index__(self: Any) -> int:
        if self.size != 1 or self.dtype not in dtypes.INTEGRAL:
            raise TypeError(f"a {self.dtype} tensor of shape {self.shape} is not one integer")
        return int(self._item())

    def __format__(self: Any, spec: str) -> str:
        is_number = self._value_index is None and (self.ndim == 0 or (spec and self.size == 1))
        return format(self._item() if is_number else repr(self), spec)

    def __len__(self: Any) -> int:
        if self.ndim == 0 or self.shape[0] < 0:
            raise TypeError(f"a tensor of shape {self.shape} has no length")
        return self.shape[0]

    def __iter__(self: Any) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self: Any) -> Any:
        state = (type(self), self.numpy(), self.lod(), self.stop_gradient)
        return _rebuild, state, vars(self)

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Tensor:
        """The copy gets a name of its own, since optimizers key their state by names."""
        function, arguments, attributes = self.__reduce__()
        duplicate = memo[id(self)] = function(*arguments)
        vars(duplicate).update(copy.deepcopy(attributes, memo))
        if "_name" in attributes:
            duplicate.name = unique_name.generate(f"{self.name}_deepcopy")
        return duplicate


def _install() -> None:
    methods = {name: value for name, value in FUNCTIONS.items() if name not in _NOT_METHODS}
    methods.update({f"{name}_": _in_place(name) for name in _PLAIN_OPERANDS})
    methods.update(
        {name: value for name, value in vars(_Methods).items() if name not in vars(_Bare)}
    )
    for name, value in methods.items():
        setattr(Tensor, name, value)
    _C.connect_package(
        dtypes.ALL, interop.as_operand, indexing.get_item, indexing.set_item, program.user_line
    )


class _Bare:
    """Has just the attributes that Python gives every class."""


_install()
