"""Metrics that a program computes."""

from __future__ import annotations

from ...metric import accuracy
from ...static.metrics import auc

__all__ = ["accuracy", "auc"]
