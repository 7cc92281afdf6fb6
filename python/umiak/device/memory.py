"""An accelerator's properties and memory. A device of None is the current one, or else a card."""

from __future__ import annotations

from typing import NamedTuple

from .. import _C
from .places import PlaceLike, accelerator


class Properties(NamedTuple):
    """`major` and `minor` are CUDA's compute capability, or OpenCL's version."""

    name: str
    major: int
    minor: int
    total_memory: int
    multi_processor_count: int


def get_device_properties(device: PlaceLike = None) -> Properties:
    """Its name, version, bytes of memory and number of processors."""
    return Properties(*_C.device_properties(accelerator(device)))


def get_device_name(device: PlaceLike = None) -> str:
    """Its maker's name for it."""
    return get_device_properties(device).name


def get_device_capability(device: PlaceLike = None) -> tuple[int, int]:
    """The major and the minor number of its version."""
    properties = get_device_properties(device)
    return properties.major, properties.minor


def memory_allocated(device: PlaceLike = None) -> int:
    """The bytes that tensors hold."""
    return _C.device_memory(accelerator(device))[0]


def memory_reserved(device: PlaceLike = None) -> int:
    """Those, and the bytes that are kept for later tensors."""
    return _C.device_memory(accelerator(device))[1]


def max_memory_allocated(device: PlaceLike = None) -> int:
    """The peak of `memory_allocated`."""
    return _C.device_memory(accelerator(device))[2]


def max_memory_reserved(device: PlaceLike = None) -> int:
    """The peak of `memory_reserved`."""
    return _C.device_memory(accelerator(device))[3]


def reset_max_memory_allocated(device: PlaceLike = None) -> None:
    """Starts that peak again from the present figure."""
    _C.reset_memory_peaks(accelerator(device), True, False)


def reset_max_memory_reserved(device: PlaceLike = None) -> None:
    """Starts that peak again from the present figure."""
    _C.reset_memory_peaks(accelerator(device), False, True)


def reset_peak_memory_stats(device: PlaceLike = None) -> None:
    """Starts both peaks again."""
    _C.reset_memory_peaks(accelerator(device), True, True)


def empty_cache() -> None:
    """Gives the drivers back the memory that no tensor holds."""
    _C.empty_device_caches()
