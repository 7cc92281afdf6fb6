"""The handles through which a predictor is fed and read."""

from __future__ import annotations

import operator
from _thread import _local  # threading.local, without the time to import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _C
from ..framework.program import building
from ..tensor.interop import from_numpy, real_tensor
from .kinds import DataType, data_type_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

Lod = Sequence[Sequence[int]]


def with_lod(rows: _C.Tensor, lod: Lod) -> _C.Tensor:
    """The same elements, cut at these offsets."""
    if not len(lod):
        return rows
    with building(None):
        cut: _C.Tensor = rows.detach()
        cut.set_lod(lod)
    return cut


class Slot(NamedTuple):
    """What a handle holds. The parts come in any order, so they only meet when the model runs."""

    rows: _C.Tensor | None = None
    shape: Sequence[int] | None = None
    lod: Lod | None = None


class Slots:
    """The slots of a predictor's inputs and outputs, by name."""

    def __init__(self) -> None:
        self.inputs: dict[str, Slot] = {}
        self.outputs: dict[str, Slot] = {}


class SlotsByThread:
    """A thread that feeds has slots of its own. Any other sees those that were last fed."""

    def __init__(self) -> None:
        self._own = _local()
        self._latest = Slots()

    def current(self) -> Slots:
        return getattr(self._own, "slots", self._latest)

    def for_feeding(self) -> Slots:
        if not hasattr(self._own, "slots"):
            self._own.slots = Slots()
            self._own.slots.inputs.update(self._latest.inputs)
        own: Slots = self._own.slots
        self._latest = own
        return own


class Tensor:
    """A predictor's input or output. One handle serves every run."""

    def __init__(
        self, slots: SlotsByThread, name: str, declared: _C.Tensor, is_input: bool
    ) -> None:
        self._slots, self._name, self._declared, self._is_input = slots, name, declared, is_input

    def _slot(self) -> Slot:
        slots = self._slots.current()
        return (slots.inputs if self._is_input else slots.outputs).get(self._name, Slot())

    def _feed(self, **parts: Any) -> None:
        if not self._is_input:
            raise ValueError(f"(InvalidArgument) '{self._name}' is an output, so it cannot be set")
        self._slots.for_feeding().inputs[self._name] = self._slot()._replace(**parts)

    def reshape(self, shape: Sequence[int]) -> None:
        """Sets the shape. Data that is given later brings its own."""
        self._feed(shape=[operator.index(dim) for dim in shape])

    def copy_from_cpu(self, data: NDArray[Any]) -> None:
        """Feeds a copy of an array, with its shape and dtype."""
        if not isinstance(data, np.ndarray):
            raise TypeError(f"copy_from_cpu takes an ndarray, not {type(data).__name__}")
        self._feed(rows=real_tensor(data), shape=None)

    def share_external_data(self, data: _C.Tensor | NDArray[Any]) -> None:
        """Feeds a Tensor or an array without a copy, so a run sees what it holds by then."""
        self._feed(rows=data if isinstance(data, _C.Tensor) else from_numpy(data), shape=None)

    def set_lod(self, lod: Lod) -> None:
        """Sets the offsets of the sequences, a list for each level. They stay until set again."""
        self._feed(lod=[[operator.index(offset) for offset in level] for level in lod])

    def copy_to_cpu(self) -> NDArray[Any]:
        """The elements, in a new array."""
        array: NDArray[Any] = self._value().numpy()
        return array

    def shape(self) -> list[int]:
        """The dims. Until there is data they are the declared ones, with -1 for any size."""
        rows, shape, _ = self._slot()
        return list((self._declared if rows is None else rows).shape if shape is None else shape)

    def lod(self) -> list[list[int]]:
        """The offsets of the sequences, a list for each level."""
        rows, _, lod = self._slot()
        if lod is None:
            return [] if rows is None else list(rows.lod())
        return [list(level) for level in lod]

    def type(self) -> DataType:
        """The dtype of the data, or the declared one until there is some."""
        rows = self._slot().rows
        return data_type_of((self._declared if rows is None else rows).dtype)

    def _value(self) -> _C.Tensor:
        rows, shape, lod = self._slot()
        if rows is None:
            remedy = "call its copy_from_cpu" if self._is_input else "run the predictor"
            raise RuntimeError(f"(PreconditionNotMet) '{self._name}' has no data; {remedy} first")
        if shape is not None and shape != rows.shape:
            with building(None):
                rows = _C.ops.reshape(rows, shape)
        return with_lod(rows, lod or ())
