"""Places. The CPU is the only one."""

from __future__ import annotations

from typing import Union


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


def _unavailable(device: object) -> ValueError:
    return ValueError(f"(Unavailable) the device {device!r} is not available; umiak has 'cpu' only")


class CUDAPlace:
    """An NVIDIA card. Asking for one is an error, since umiak has no GPU path."""

    def __init__(self, device_id: int) -> None:
        raise _unavailable(f"gpu:{device_id}")


class CustomPlace:
    """A plug-in device. Asking for one is an error, since umiak has none."""

    def __init__(self, device_type: str, device_id: int = 0) -> None:
        raise _unavailable(f"{device_type}:{device_id}")


def as_place(place: PlaceLike) -> CPUPlace:
    """The place that an argument names, or the current one for None."""
    if place is None or isinstance(place, CPUPlace) or place in ("cpu", "cpu:0"):
        return CPUPlace()
    raise _unavailable(place)


def set_device(device: PlaceLike) -> CPUPlace:
    """Chooses where new tensors go, and returns that place."""
    return as_place(device)


def get_device() -> str:
    """Where new tensors go."""
    return "cpu"


def is_compiled_with_cuda() -> bool:
    """Whether a CUDA device can be used."""
    return False


def is_compiled_with_rocm() -> bool:
    """Whether a ROCm device can be used."""
    return False


def is_compiled_with_xpu() -> bool:
    """Whether an XPU can be used."""
    return False


def get_all_custom_device_type() -> list[str]:
    """The names of the plug-in devices."""
    return []


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Whether a plug-in device of that name can be used."""
    return device_type in get_all_custom_device_type()


def get_available_device() -> list[str]:
    """The names that `set_device` takes."""
    return ["cpu"]


def synchronize(device: PlaceLike = None) -> None:
    """Waits for the device's work. On the CPU an op has ended when it returns."""
    as_place(device)
