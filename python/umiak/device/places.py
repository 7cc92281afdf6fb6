"""Places: the CPU, NVIDIA cards, and OpenCL devices as the custom device 'opencl'."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Iterator
from typing import Any, Callable, TypeVar, Union

from .. import _C
from ..framework import ranks

_Result = TypeVar("_Result")

PINNED = "gpu_pinned"


def unavailable(device: object, reason: object = None) -> ValueError:
    """The error for a device that this machine or umiak lacks."""
    reason = reason or "umiak has 'cpu', 'gpu' and 'opencl'"
    return ValueError(f"(Unavailable) the device {device!r} is not available; {reason}")


def _opened(name: str) -> str:
    if name.partition(":")[0] not in ("gpu", "opencl"):
        raise unavailable(name)
    try:
        return str(_C.switch_device(_C.switch_device(name)))
    except (ValueError, RuntimeError) as error:
        raise unavailable(name, str(error).partition(") ")[2].removeprefix(f"{name}: ")) from None


class Place:
    """Where a tensor's elements are. This base class stands for the CPU."""

    _name = "cpu"

    @property
    def _device(self) -> str:
        """The name of the device that owns the memory."""
        return "cpu" if self._name == PINNED else self._name

    def is_cpu_place(self) -> bool:
        """Whether it is the host."""
        return self._name == "cpu"

    def is_gpu_place(self) -> bool:
        """Whether it is an NVIDIA card."""
        return self._name.startswith("gpu:")

    def is_cuda_pinned_place(self) -> bool:
        """Whether it is host memory that is set aside for a card."""
        return self._name == PINNED

    def is_custom_place(self) -> bool:
        """Whether it is an OpenCL device."""
        return self._name.startswith("opencl:")

    def is_xpu_place(self) -> bool:
        """False, since umiak has no such device."""
        return False

    is_ipu_place = is_xpu_pinned_place = is_xpu_place

    def get_device_id(self) -> int:
        """The device's number among those of its type."""
        return int(self._name.partition(":")[2] or 0)

    gpu_device_id = custom_device_id = get_device_id

    def get_device_type(self) -> str:
        """'cpu', 'gpu', 'opencl' or 'gpu_pinned'."""
        return self._name.partition(":")[0]

    custom_device_type = get_device_type

    def set_place(self, place: Place) -> None:
        """Makes this stand for another place."""
        self._name = place._name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self._name == other._name

    _equals = __eq__

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return f"Place({self._name})"


class CPUPlace(Place):
    """The host's memory and cores."""


class CUDAPlace(Place):
    """An NVIDIA card. Asking for one that is not there is an error."""

    def __init__(self, device_id: int) -> None:
        self._name = _opened(f"gpu:{operator.index(device_id)}")


class CustomPlace(Place):
    """An OpenCL device, whose type is 'opencl'."""

    def __init__(self, device_type: str, device_id: int = 0) -> None:
        if device_type != "opencl":
            raise unavailable(f"{device_type}:{device_id}")
        self._name = _opened(f"opencl:{operator.index(device_id)}")


class CUDAPinnedPlace(Place):
    """Host memory whose tensors join a card's in any op. It needs a card, or a chosen device."""

    _name = PINNED

    def __init__(self) -> None:
        if _C.current_device() == "cpu" and not _C.device_count("gpu"):
            raise unavailable(PINNED, "there is no GPU to pin memory for")


class XPUPlace(Place):
    """A Kunlun card. Asking for one is an error."""

    def __init__(self, dev_id: int) -> None:
        raise unavailable(f"xpu:{dev_id}")


class IPUPlace(Place):
    """A Graphcore card. Asking for one is an error."""

    def __init__(self) -> None:
        raise unavailable("ipu")


PlaceLike = Union[Place, str, int, None]

_CLASSES = {"cpu": CPUPlace, "gpu": CUDAPlace, "opencl": CustomPlace, PINNED: CUDAPinnedPlace}


def place_named(name: str) -> Place:
    """The place of a name that the library gave, which therefore needs no check."""
    place: Place = object.__new__(_CLASSES[name.partition(":")[0]])
    place._name = name
    return place


def as_place(place: PlaceLike = None) -> Place:
    """The place that an argument names, or the current one for None. A number names a GPU."""
    if isinstance(place, Place):
        return place
    if place is None:
        return place_named(_C.current_device())
    if isinstance(place, int) and not isinstance(place, bool):
        return CUDAPlace(place)
    if not isinstance(place, str):
        raise unavailable(place)
    name = place.lower()
    if name in ("cpu", "cpu:0"):
        return CPUPlace()
    if name == PINNED:
        return CUDAPinnedPlace()
    name = "gpu" + name[4:] if name.partition(":")[0] == "cuda" else name
    current = _C.current_device()
    if current.startswith(f"{name}:"):
        return place_named(current)
    card = ranks.own_card(_C.device_count(name)) if name == "gpu" else 0
    return place_named(_opened(f"{name}:{card}" if card else name))


def accelerator(device: PlaceLike = None) -> str:
    """The name of a device that is not the CPU. By default it is the current one, or a card."""
    name = as_place("gpu" if device is None and _C.current_device() == "cpu" else device)._device
    if name == "cpu":
        raise ValueError("(InvalidArgument) that takes a GPU or an OpenCL device, not the CPU")
    return name


def set_device(device: PlaceLike) -> Place:
    """Chooses where new tensors go, and returns that place: 'cpu', 'gpu:0' or 'opencl:0'."""
    place = as_place(device)
    if place.is_cuda_pinned_place():
        raise ValueError("(InvalidArgument) set_device: pinned memory is not a device")
    _C.current_device(place._name)
    return place


def get_device(input: Any = None) -> Any:
    """The name of the place where new tensors go; or a tensor's card, which is -1 on the CPU."""
    return _C.current_device() if input is None else input.get_device()


@contextlib.contextmanager
def device_guard(device: PlaceLike = None) -> Iterator[None]:
    """Puts new tensors on that device inside the block."""
    before = _C.current_device()
    set_device(device)
    try:
        yield
    finally:
        _C.current_device(before)


def _call_on(name: str, function: Callable[..., _Result], *args: Any) -> _Result:
    before = _C.switch_device(name)
    try:
        return function(*args)
    finally:
        _C.switch_device(before)


def on(device: PlaceLike, function: Callable[..., _Result]) -> Callable[..., _Result]:
    """The function, made to create its tensors on that device. Other threads do not notice."""
    if device is None:
        return function
    return functools.partial(_call_on, as_place(device)._device, function)


def beside(x: _C.Tensor, function: Callable[..., _Result]) -> Callable[..., _Result]:
    """The function, made to create its tensors where x is."""
    name = x._place_name
    if name == _C.current_device() or name == PINNED or x._value_index is not None:
        return function
    return functools.partial(_call_on, name, function)


def placed(x: _C.Tensor, place: PlaceLike = None) -> _C.Tensor:
    """x if it is in that place, or else a copy. A symbolic tensor is where its program runs."""
    if place is None:
        return x._onto(None)
    place = as_place(place)
    if x._value_index is not None or PINNED not in (x._place_name, place._name):
        return x._onto(place._device)
    if x._place_name == place._name:
        return x
    moved = x._onto(place._device)
    moved = _C.ops.clone(x) if moved is x else moved
    if place.is_cuda_pinned_place():
        moved._pin()
    return moved._onto(place._device)


def offered(x: _C.Tensor, place: PlaceLike = None) -> _C.Tensor:
    """New data in that place. Unlike a `placed` tensor, it may still join operands elsewhere."""
    moved = placed(x, place)
    moved._roam()
    return moved


def synchronize(device: PlaceLike = None) -> None:
    """Waits for the device's work. On the CPU an op has ended when it returns."""
    _C.synchronize(as_place(device)._device)
