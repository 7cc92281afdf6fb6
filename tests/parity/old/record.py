"""Runs the cases of one script here, and prints what they give as JSON.

    python -m umiak record.py control_flow               under umiak
    $REAL_FLUID record.py control_flow > control_flow.json     on Paddle 1.8.5 (Python 3.7)

A case is a function `case_<name>()`. It starts with empty programs, scope and names, and returns
arrays, tensors and plain values in any nest of lists.
"""

import contextlib
import importlib
import json
import sys
import traceback
import zlib

import numpy as np
from paddle import fluid

MOST_VALUES = 12


def drawn(key, *shape):
    """Values in (-0.5, 0.5) that depend only on the key and the shape."""
    values = np.random.RandomState(zlib.crc32(key.encode())).uniform(-0.5, 0.5, shape)
    return values.astype("float32")


def ragged(rows, *lengths):
    return fluid.create_lod_tensor(rows, list(lengths), fluid.CPUPlace())


def started():
    """An Executor that has run the startup program, and drawn each trained parameter by name."""
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    for parameter in fluid.default_main_program().global_block().all_parameters():
        if parameter.trainable:
            tensor = fluid.global_scope().find_var(parameter.name).get_tensor()
            values = drawn(parameter.name, *parameter.shape).astype(np.array(tensor).dtype)
            tensor.set(values, fluid.CPUPlace())
    return executor


def fetched(results, **feed):
    """The results of one run of the default program, with their LoD."""
    return started().run(feed=feed, fetch_list=results, return_numpy=False)


def trained(loss, steps=5, **feed):
    """The loss before each of some steps on one batch."""
    executor = started()
    return [executor.run(feed=feed, fetch_list=[loss])[0] for _ in range(steps)]


def described(value):
    """A long array is kept as a few seeded sums, in each of which every element counts."""
    if isinstance(value, (list, tuple)):
        return [described(item) for item in value]
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    array = np.array(value.numpy() if hasattr(value, "numpy") else value)
    values = array.astype("float64").ravel()
    if values.size > MOST_VALUES:
        signs = np.random.RandomState(0).choice([-1, 1], (MOST_VALUES // 2, values.size))
        values = signs @ values / np.sqrt(values.size)
    lod = value.lod() if hasattr(value, "lod") else []
    kind = f"{array.dtype} {list(array.shape)} {lod or ''}".strip()
    return [kind, *(float(f"{x:.6g}") for x in values)]


def run(case):
    programs = fluid.program_guard(fluid.Program(), fluid.Program())
    with programs, fluid.scope_guard(fluid.Scope()), fluid.unique_name.guard():
        try:
            return described(case())
        except Exception:
            traceback.print_exc()
            return {"error": traceback.format_exc()[-1500:]}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        cases = dict(vars(importlib.import_module(f"cases_{sys.argv[1]}")))
        found = {name[5:]: run(case) for name, case in cases.items() if name.startswith("case_")}
    print("{\n" + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in found.items()) + "\n}")
