"""Helpers for collective training."""

from . import hybrid_parallel_util
