"""What a script asks of CUDA before it settles for the CPU."""

from __future__ import annotations

from .places import unavailable


def device_count(device: str | None = None) -> int:
    """How many accelerators there are, of any kind or of the one that is named."""
    return 0


def is_available() -> bool:
    """Whether there is an accelerator."""
    return device_count() > 0


def empty_cache() -> None:
    """Frees the memory that the accelerators hold in reserve; without any, none."""


def synchronize(device: object = None) -> None:
    """Would wait for a card. It is an error, as in a Paddle that is built for the CPU."""
    raise unavailable(device or "gpu")
