"""What the accelerators have been asked to do, for finding hidden waits and slow paths."""

from __future__ import annotations

from typing import NamedTuple

from .. import _C


class Counters(NamedTuple):
    """Totals for the process. Subtracting earlier ones gives what happened since."""

    launches: int
    uploads: int
    downloads: int
    fallbacks: int
    last_fallback: str | None

    def __sub__(self, earlier: Counters) -> Counters:
        fallbacks = self.fallbacks - earlier.fallbacks
        return Counters(
            self.launches - earlier.launches,
            self.uploads - earlier.uploads,
            self.downloads - earlier.downloads,
            fallbacks,
            self.last_fallback if fallbacks else None,
        )


def counters() -> Counters:
    """Kernels launched, copies each way, and ops that ran on the CPU for want of a kernel.

    Each download waits for the device.
    """
    return Counters(*_C.device_counts())
