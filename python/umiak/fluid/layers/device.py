"""`fluid.layers.device`, which the oldest tutorials import."""

from __future__ import annotations

from ...device import CPUPlace
from ...static.compiler import cpu_places
from ...tensor._shapes import check_choice


def get_places(device_count: int | None = None, device_type: str | None = None) -> list[CPUPlace]:
    """`cpu_places`. The type is "CPU" or "AUTO"."""
    check_choice("get_places", "device_type", device_type or "AUTO", ("AUTO", "CPU"))
    return cpu_places(device_count or None)
