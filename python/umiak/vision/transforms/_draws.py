"""Checks and random choices that several transforms share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...utils._checks import insist

_ATTEMPTS = 10


def fraction(name: str, value: float) -> float:
    insist(0 <= value <= 1, f"{name} must be from 0 to 1, not {value}")
    return value


def interval(name: str, ends: Sequence[float]) -> Sequence[float]:
    insist(len(ends) == 2 and 0 <= ends[0] <= ends[1], f"{name} is not a (low, high) pair: {ends}")
    return ends


def rectangles(
    area: int, scale: Sequence[float], ratio: Sequence[float]
) -> Iterator[tuple[int, int]]:
    """A few tries at two sides, with a share of the area in `scale` and a quotient in `ratio`."""
    for _ in range(_ATTEMPTS):
        share = np.random.uniform(scale[0], scale[1]) * area
        quotient = math.exp(np.random.uniform(math.log(ratio[0]), math.log(ratio[1])))
        yield round(math.sqrt(share * quotient)), round(math.sqrt(share / quotient))
