"""A running mean."""

from __future__ import annotations

from typing import Any

from .metrics import Accuracy

__all__ = ["WeightedAverage"]


class WeightedAverage(Accuracy):
    """The mean of some values, each with a weight."""

    def add(self, value: Any, weight: Any) -> None:
        """Counts one value."""
        self.update(value, weight)
