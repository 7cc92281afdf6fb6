"""Places. The CPU is the only one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Union


class CPUPlace:
    """The host's memory and cores."""

    def is_cpu_place(self) -> bool:
        return True

    def is_gpu_place(self) -> bool:
        return False

    def is_custom_place(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CPUPlace)

    _equals = __eq__

    def __hash__(self) -> int:
        return hash(CPUPlace)

    def __repr__(self) -> str:
        return "Place(cpu)"


PlaceLike = Union[CPUPlace, str, None]


def unavailable(device: object) -> ValueError:
    """The error for a device other than the CPU."""
    return ValueError(f"(Unavailable) the device {device!r} is not available; umiak has 'cpu' only")


class CUDAPlace:
    """An NVIDIA card. Asking for one is an error, since umiak has no GPU path."""

    def __init__(self, device_id: int) -> None:
        raise unavailable(f"gpu:{device_id}")


class CUDAPinnedPlace:
    """Host memory that is locked for a card. Asking for it is an error, as for the card."""

    def __init__(self) -> None:
        raise unavailable("gpu_pinned")


class XPUPlace:
    """A Kunlun card. Asking for one is an error."""

    def __init__(self, dev_id: int) -> None:
        raise unavailable(f"xpu:{dev_id}")


class IPUPlace:
    """A Graphcore card. Asking for one is an error."""

    def __init__(self) -> None:
        raise unavailable("ipu")


class CustomPlace:
    """A plug-in device. Asking for one is an error, since umiak has none."""

    def __init__(self, device_type: str, device_id: int = 0) -> None:
        raise unavailable(f"{device_type}:{device_id}")


def as_place(place: PlaceLike) -> CPUPlace:
    """The place that an argument names, or the current one for None."""
    if place is None or isinstance(place, CPUPlace) or place in ("cpu", "cpu:0"):
        return CPUPlace()
    raise unavailable(place)


def set_device(device: PlaceLike) -> CPUPlace:
    """Chooses where new tensors go, and returns that place."""
    return as_place(device)


def get_device(input: Any = None) -> Any:
    """The name of the place where new tensors go; or a tensor's card, which is -1 on the CPU."""
    return "cpu" if input is None else input.get_device()


@contextlib.contextmanager
def device_guard(device: PlaceLike = None) -> Iterator[None]:
    """Puts new tensors on that device inside the block."""
    as_place(device)
    yield


def synchronize(device: PlaceLike = None) -> None:
    """Waits for the device's work. On the CPU an op has ended when it returns."""
    as_place(device)
