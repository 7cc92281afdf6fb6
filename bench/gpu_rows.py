"""The rows that run on an accelerator. Each has the name of its workload."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import RandomState

from inputs import Inputs, normals, sequence_lengths
from rows import FLOAT, ROWS, Row

COPY = "copy"
POOL_WIDTH, POOL_LENGTH = 128, 25
STEP_TOLERANCE = 1e-3  # PyTorch's kernels add in no fixed order, and Adam magnifies the difference
BFLOAT16_TOLERANCE = 2e-2


def fractions(**shapes: tuple[int, ...]) -> Inputs:
    """Positive values keep a long sum well conditioned."""
    return lambda rng: {
        name: rng.random_sample(shape).astype(np.float32) for name, shape in shapes.items()
    }


def pool_inputs(sequences: int, backward: bool, rng: RandomState) -> dict[str, Any]:
    rows = sequences * POOL_LENGTH
    upstream = {"upstream": (sequences, POOL_WIDTH)} if backward else {}
    values = fractions(x=(rows, POOL_WIDTH), **upstream)(rng)
    return {**values, "lengths": sequence_lengths(rng, sequences, rows)}


def device_rows(side: int) -> tuple[Row, ...]:
    """The memory-bound rows work on about `side` squared values."""
    row = partial(Row, built_once=True)
    square, half, size = (side, side), side // 2, side * side * FLOAT
    shape, x = str(list(square)), fractions(x=square)
    factors, flops = normals(a=(half, half), b=(half, half)), 2 * half**3
    sequences = side * side // (POOL_WIDTH * POOL_LENGTH)
    pooled = f"average of {sequences:,} sequences, {sequences * POOL_LENGTH:,} rows of {POOL_WIDTH}"
    pool_traffic = sequences * (POOL_LENGTH + 1) * POOL_WIDTH * FLOAT
    as_on_the_cpu = {each.name: each for each in ROWS}
    return (
        row(COPY, f"{shape}, into a new tensor", x, traffic=2 * size),
        as_on_the_cpu["tiny add"],
        row("large add", shape, fractions(a=square, b=square), traffic=3 * size),
        row("tanh", shape, x, traffic=2 * size),
        row("total", f"the sum of {shape}", x, traffic=size),
        row("row sum", f"{shape} over axis 1", x, traffic=size),
        row("column sum", f"{shape} over axis 0", x, traffic=size),
        row("softmax", f"{shape} over axis 1", x, traffic=2 * size),
        row("transpose", f"{shape}, made contiguous", x, traffic=2 * size),
        replace(as_on_the_cpu["diagonal fill"], built_once=True),
        row(
            "sequence pool forward",
            pooled,
            partial(pool_inputs, sequences, False),
            traffic=pool_traffic,
        ),
        row(
            "sequence pool",
            "that, and its gradient",
            partial(pool_inputs, sequences, True),
            traffic=2 * pool_traffic,
        ),
        row("square matmul", f"{half:,} each way", factors, flops),
        row("bfloat16 matmul", f"{half:,} each way", factors, flops, tolerance=BFLOAT16_TOLERANCE),
        *(replace(each, tolerance=STEP_TOLERANCE) for each in ROWS if each.name.endswith(" step")),
    )


# A card's tensors are five times an H100's L2 cache. An OpenCL device may be no more than a CPU.
DEVICE_ROWS = {"gpu": device_rows(8192), "opencl": device_rows(1024)}
