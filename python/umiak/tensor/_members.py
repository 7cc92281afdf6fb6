"""The properties and methods of `Tensor` that have no function: what it is, and what it holds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from .._C import Tensor, ops
from ..autograd import no_grad
from ..device.places import Place, PlaceLike, place_named, placed
from ..framework import dtypes, program
from . import interop
from ._arguments import Number, Operand, Shape, axis_index, need_tensor, takes_loose_dims
from ._in_place import replace


class GradNode(NamedTuple):
    """What `Tensor.grad_fn` shows of the op that made a tensor."""

    op: str

    def name(self) -> str:
        return f"{self.op.title().replace('_', '')}GradNode"


class ElementCount(int):
    """A tensor's `size`. Called, it gives the shape or one dim, as PyTorch's method does."""

    shape: list[int]

    def __call__(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]


class Properties:
    """Everything here is copied onto Tensor."""

    persistable = False
    layout = "NCHW"

    name = property(program.get_name, program.set_name)

    @property
    def size(self: Any) -> ElementCount:
        """The number of elements. `size()` is the shape, and `size(axis)` one dim."""
        count = ElementCount(self._size)
        count.shape = self.shape
        return count

    @property
    def place(self: Any) -> Place:
        """Where the elements are."""
        return place_named(self._place_name)

    @property
    def device(self: Any) -> str:
        """The name of its place, in which a GPU is 'cuda', as in PyTorch."""
        return self._place_name.replace("gpu:", "cuda:")

    @property
    def is_cuda(self: Any) -> bool:
        """Whether it is on an NVIDIA card."""
        return self.place.is_gpu_place()

    @property
    def type(self: Any) -> dtypes.Storage:
        """Whether it is dense, or a row-sparse gradient."""
        sparse = self.is_selected_rows()
        return dtypes.Storage.SELECTED_ROWS if sparse else dtypes.Storage.DENSE_TENSOR

    @property
    def block(self: Any) -> program.Block:
        """The block of a symbolic tensor, or else the default main program's."""
        if self._value_index is None:
            return program.default_main_program().global_block()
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

    def requires_grad_(self: Any, requires_grad: bool = True) -> Tensor:
        """Sets `requires_grad`, and returns the tensor."""
        self.requires_grad = requires_grad
        return self

    @property
    def mT(self: Any) -> Tensor:
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"mT needs at least 2 dims, but the shape is {self.shape}")
        return ops.transpose(self, [*range(self.ndim - 2), -1, -2])

    @property
    def data(self: Any) -> Tensor:
        """The same elements, with no history. Assigning a tensor shares its elements."""
        return self.detach()

    @data.setter
    def data(self: Any, value: Tensor) -> None:
        stops, grad = self.stop_gradient, self.grad
        self._become(need_tensor("data", value).detach())
        self.stop_gradient = stops
        if grad is not None and (grad.shape, grad.dtype) == (self.shape, self.dtype):
            self.grad = grad

    @property
    def grad_fn(self: Any) -> GradNode | None:
        """The recorded op that made it, or None."""
        return self._maker and GradNode(self._maker)

    def element_size(self: Any) -> int:
        """The bytes that one element takes."""
        return dtypes.TO_NUMPY[self.dtype].itemsize

    itemsize = property(element_size)

    def stride(self: Any, dim: int | None = None) -> Any:
        """The step of one axis in elements, or a list of all."""
        return self.strides if dim is None else self.strides[axis_index("stride", dim, self.ndim)]

    get_strides = stride

    def get_device(self: Any) -> int:
        """The number of the tensor's device, which is -1 on the CPU."""
        return int(self._place_name.partition(":")[2] or -1)

    def is_same_shape(self: Any, y: Tensor) -> bool:
        """Whether the shapes are equal."""
        return self.shape == y.shape

    def is_dense(self: Any) -> bool:
        """Whether it stores every element, as all but a row-sparse gradient do."""
        return not self.is_selected_rows()

    def is_sparse(self: Any) -> bool:
        """False, since umiak has no COO, CSR or distributed tensors."""
        return False

    is_sparse_coo = is_sparse_csr = is_dist = is_sparse

    def value(self: Any) -> Tensor:
        """The tensor itself, which is also Paddle's underlying `DenseTensor`."""
        return self

    get_tensor = value
    _ivar = property(value)

    def to_string(self: Any, throw_on_error: bool = False, with_details: bool = False) -> str:
        """`repr`, which cannot fail and has no further details."""
        return repr(self)

    def _grad_name(self: Any) -> str:
        return f"{self.name}@GRAD"

    def _numel(self: Any) -> int:
        return self.size

    def _get_dims(self: Any) -> list[int]:
        return self.shape

    def _dtype(self: Any) -> dtypes.dtype:
        return self.dtype

    def _place(self: Any) -> Place:
        return self.place

    def _is_initialized(self: Any) -> bool:
        return self._value_index is None


def _awaits_rows(tensor: Tensor) -> bool:
    """Whether it is a `LoDTensor()` with no data yet, and at most empty rows to carry a LoD."""
    return tensor._value_index is None and tensor.shape[-1:] == [0] and tensor.ndim <= 2


def _cut(rows: Tensor, lod: Sequence[Sequence[int]]) -> Tensor:
    from ..ragged import from_offsets

    with program.building(None):
        return from_offsets(rows, lod) if len(lod) else ops.lod_reset(rows, False)


class Contents:
    """Everything here is copied onto Tensor."""

    numpy = interop.to_numpy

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

    def _grad_ivar(self: Any) -> Tensor | None:
        return self.grad

    def clear_grad(self: Any) -> None:
        """Makes the stored gradient zeros."""
        self.clear_gradient()

    def copy_(self: Any, src: Operand, blocking: bool = True) -> Tensor:
        """Writes `src`, broadcast and cast, over the elements."""
        self._write(src)
        return self

    def fill_(x: Any, value: Number) -> Tensor:
        """Writes one number over the elements."""
        return x.copy_(value)

    def zero_(x: Any) -> Tensor:
        """Writes zeros over the elements."""
        return x.copy_(0)

    def set_value(self: Any, value: Any) -> None:
        """Replaces the elements with as many of the same dtype, unseen by autograd."""
        source = value if isinstance(value, Tensor) else interop.real_tensor(value)
        if source.shape != self.shape or source.dtype is not self.dtype:
            raise ValueError(
                f"(InvalidArgument) set_value: '{self.name}' is {self.dtype} {self.shape}, "
                f"but the value is {source.dtype} {source.shape}"
            )
        if self._value_index is not None and self.persistable:
            from ..static.scope import global_scope

            global_scope().var(self.name).get_tensor().set(source)
            return
        with no_grad(), program.building(None):
            self._write(source)

    def set(self: Any, array: Any, place: PlaceLike = None) -> None:
        """Makes this a copy of the array, whatever its shape and dtype. A LoD stays if it fits."""
        rows = interop.real_tensor(array.numpy() if isinstance(array, Tensor) else array)
        with program.building(None):
            rows = placed(rows, self.place if place is None else place)
        lod = self.lod() if self._value_index is None else []
        keeps = bool(lod) and (_awaits_rows(self) or rows.shape[:1] == self.shape[:1])
        stops = self.stop_gradient
        self._become(_cut(rows, lod) if keeps else rows)
        self.stop_gradient = stops
        if lod:
            self._lost_lod = not keeps

    def set_lod(self: Any, lod: Sequence[Sequence[int]]) -> None:
        """Cuts the rows into sequences by offsets, a list for each level.

        A new, empty tensor takes any, and `set` then has to give it that many rows.
        """
        rows = self
        if len(lod) and _awaits_rows(self):
            innermost: Any = lod[-1] if hasattr(lod[-1], "__len__") else lod
            count = max(map(int, innermost), default=0)
            with program.building(None):
                rows = ops.empty([count, 0] if count > 0 else [0], self.dtype)
        self._become(_cut(rows, lod))
        vars(self).pop("_lost_lod", None)

    def has_valid_recursive_sequence_lengths(self: Any) -> bool:
        """False only if `set` changed the number of rows, and so dropped the LoD."""
        return not vars(self).get("_lost_lod")

    def set_recursive_sequence_lengths(self: Any, lengths: Sequence[Sequence[int]]) -> None:
        """Cuts the rows into sequences by lengths, a list for each level."""
        self.set_lod([[0, *itertools.accumulate(level)] for level in lengths])

    def recursive_sequence_lengths(self: Any) -> list[list[int]]:
        """The lengths of the sequences, a list for each level."""
        return [[end - start for start, end in zip(level, level[1:])] for level in self.lod()]

    def detach_(self: Any) -> Tensor:
        """Drops the tensor's history."""
        self._become(self.detach())
        return self

    def apply(self: Any, func: Callable[[Tensor], Tensor]) -> Tensor:
        """`func(self)`, for a tensor that needs no gradient."""
        if not self.stop_gradient:
            raise RuntimeError("apply: the tensor requires a gradient; detach it first")
        return func(self)

    def apply_(self: Any, func: Callable[[Tensor], Tensor]) -> Tensor:
        """`apply`, in place."""
        return self.copy_(self.apply(func))

    def resize_(
        self: Any, shape: Sequence[int], fill_zero: bool = False, name: str | None = None
    ) -> Tensor:
        """Takes a new shape, and keeps the leading elements. Any further ones are zeros."""
        flat, size = ops.flatten(self, (0, -1)), math.prod(shape)
        if size > self.size:
            flat = ops.concat(flat, ops.full(0, [size - self.size], self.dtype), 0)
        return replace(self, ops.reshape(flat[:size], shape), "resize_")

    def set_(
        self: Any,
        source: Tensor | None = None,
        shape: Sequence[int] | None = None,
        stride: Sequence[int] | None = None,
        offset: int = 0,
        name: str | None = None,
    ) -> Tensor:
        """Becomes a view of `source`, or empty without one. `offset` counts bytes."""
        if source is None:
            return replace(self, ops.empty([0], self.dtype), "set_")
        if stride is None and shape is not None:
            stride = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        shape = source.shape if shape is None else shape
        view = source.as_strided(shape, source.strides if stride is None else stride, offset)
        return replace(self, view, "set_")

    @takes_loose_dims(1)
    def repeat(self: Any, repeats: Shape) -> Tensor:
        """`tile`, which also takes the counts as separate arguments."""
        return self.tile([repeats] if isinstance(repeats, int) else repeats)

    def split_with_sizes(self: Any, split_sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
        """`split` into parts of these sizes."""
        return ops.split(self, split_sizes, dim)
