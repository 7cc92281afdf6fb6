"""The size of a program, as far as its named variables tell."""

from __future__ import annotations

import math

from ...framework.program import Program

__all__ = ["memory_usage", "summary"]


def memory_usage(program: Program, batch_size: int) -> tuple[float, float, str]:
    """Rough bounds, and their unit: the state alone, and with each result and its gradient."""
    if not isinstance(program, Program):
        raise TypeError(f"memory_usage takes a Program, not {type(program).__name__}")
    if batch_size <= 0:
        raise ValueError(f"the batch size must be positive, not {batch_size}")
    state = results = 0
    for variable in program.list_vars():
        size = math.prod(batch_size if dim < 0 else dim for dim in variable.shape)
        if variable.persistable:
            state += size * variable.element_size()
        else:
            results += size * variable.element_size()
    most = state + 2 * results
    power = (most > 2**10) + (most > 2**20)
    return state / 1024**power, most / 1024**power, ("B", "KB", "MB")[power]


def summary(main_prog: Program) -> None:
    """Prints each parameter's shape, and the count of their elements. It counts no FLOPs."""
    parameters = main_prog.all_parameters()
    for parameter in parameters:
        print(f"{parameter.name}: {parameter.shape}")
    print(f"Total PARAMs: {sum(math.prod(parameter.shape) for parameter in parameters)}")
