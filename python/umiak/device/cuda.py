"""What a script asks of its cards. Under the device 'opencl', that is what answers."""

from __future__ import annotations

from .. import _C
from .memory import (
    empty_cache,
    get_device_capability,
    get_device_name,
    get_device_properties,
    max_memory_allocated,
    max_memory_reserved,
    memory_allocated,
    memory_reserved,
    reset_max_memory_allocated,
    reset_max_memory_reserved,
    reset_peak_memory_stats,
)
from .places import PlaceLike, accelerator
from .streams import Event, Stream, current_stream, stream_guard

__all__ = [
    "Event",
    "Stream",
    "current_stream",
    "device_count",
    "empty_cache",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "is_available",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "reset_peak_memory_stats",
    "stream_guard",
    "synchronize",
]


def device_count(device: str | None = None) -> int:
    """How many devices there are of a type: by default the current one, or 'gpu'."""
    kind = (device or _C.current_device()).partition(":")[0]
    return _C.device_count("gpu" if kind == "cuda" or (kind == "cpu" and not device) else kind)


def is_available() -> bool:
    """Whether there is one."""
    return device_count() > 0


def synchronize(device: PlaceLike = None) -> None:
    """Waits for a card's work. Without a card it is an error."""
    _C.synchronize(accelerator(device))
