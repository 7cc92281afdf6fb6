"""Decides whether two frameworks computed the same thing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from inputs import Array
from rows import TOLERANCE


class DisagreementError(Exception):
    """Two outputs differ by more than rounding explains."""


def check(
    subject: str, outputs: Sequence[Array], reference: Sequence[Array], tolerance: float = TOLERANCE
) -> None:
    """Raises `DisagreementError`, with `subject` leading its message, unless all outputs match."""
    if len(outputs) != len(reference):
        raise DisagreementError(f"{subject}: {len(outputs)} outputs against {len(reference)}")
    for number, (actual, expected) in enumerate(zip(outputs, reference)):
        if problem := difference(actual, expected, tolerance):
            raise DisagreementError(f"{subject}: output {number} has {problem}")


def difference(actual: Array, expected: Array, tolerance: float) -> str | None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{list(actual.shape)} against {expected.dtype}{list(expected.shape)}"
    # A value that cancelled to nearly zero still carries the rounding of its typical neighbours.
    size = np.abs(expected)
    close = np.abs(actual - expected) <= tolerance * (size + size.mean())
    close &= np.isfinite(expected)
    if close.all():
        return None
    index = np.unravel_index(np.argmin(close), close.shape)
    return f"{actual[index]:.7g} against {expected[index]:.7g} at {[int(i) for i in index]}"
