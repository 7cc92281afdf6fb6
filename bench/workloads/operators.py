"""The workloads that need only operators, and so read the same in every framework."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from inputs import Array
from rows import TINY_ADDS

from . import PLAIN, Call, Workloads


def operator_workloads(tensor: Callable[[Array], Any]) -> Workloads:
    def tiny_add(a: Array, b: Array) -> Call:
        left, right = tensor(a), tensor(b)

        def call() -> Any:
            for _ in range(TINY_ADDS):
                total = left + right
            return total

        return call

    def add(a: Array, b: Array) -> Call:
        left, right = tensor(a), tensor(b)
        return lambda: left + right

    def matmul(a: Array, b: Array) -> Call:
        left, right = tensor(a), tensor(b)
        return lambda: left @ right

    return {
        "tiny add": {PLAIN: tiny_add},
        "large add": {PLAIN: add},
        "square matmul": {PLAIN: matmul},
        "few-row matmul": {PLAIN: matmul},
    }


def cast_matmul(tensor: Callable[[Array], Any], cast: Callable[[Any], Any]) -> Callable[..., Call]:
    """The variant that multiplies the row's inputs, cast beforehand."""
    return operator_workloads(lambda x: cast(tensor(x)))["square matmul"][PLAIN]


def unary(tensor: Callable[[Array], Any], function: Callable[[Any], Any]) -> Callable[..., Call]:
    """The variant that applies `function` to the row's one input."""

    def variant(x: Array) -> Call:
        operand = tensor(x)
        return lambda: function(operand)

    return variant
