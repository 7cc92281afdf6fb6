"""The inference rows, for any framework in `predictors.py`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from inference_rows import INFERENCE_ROWS
from inputs import Array
from predictors import OPENERS, STATIC, Opener

from . import Call, Workloads


def same_input(opener: Opener, model: str, x: Array) -> Call:
    return partial(opener(model, x.shape), x)


def new_inputs(opener: Opener, model: str, calls: Sequence[Sequence[Array]]) -> Call:
    predict, unseen = opener(model, None), list(calls)
    return lambda: tuple(predict(x) for x in unseen.pop())


def inference_workloads(framework: str) -> Workloads:
    openers = OPENERS[framework].items()
    fixed = {name: partial(same_input, opener) for name, opener in openers}
    varying = {name: partial(new_inputs, opener) for name, opener in openers if name != STATIC}
    return {row.name: dict(varying if row.calls_per_process else fixed) for row in INFERENCE_ROWS}
