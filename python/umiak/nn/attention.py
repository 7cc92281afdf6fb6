"""The choice among Paddle's attention kernels."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator, Sequence

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.IntEnum):
    """Paddle's kernels for `scaled_dot_product_attention`."""

    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2


@contextlib.contextmanager
def sdpa_kernel(
    backends: SDPBackend | Sequence[SDPBackend], set_priority: bool = False
) -> Iterator[None]:
    """A hint at which of those kernels to use. umiak has one."""
    chosen = [backends] if isinstance(backends, SDPBackend) else backends
    if not chosen or not all(isinstance(backend, SDPBackend) for backend in chosen):
        raise ValueError(f"sdpa_kernel takes one or more of SDPBackend, not {backends!r}")
    yield
