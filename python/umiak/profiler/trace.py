"""Events in the Trace Event format, which chrome://tracing and Perfetto open."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..utils.atomic import replacing
from .events import Event


def _entries(events: Iterable[Event], memory: bool) -> Iterator[dict[str, Any]]:
    for event in events:
        details = {
            "input_shapes": event.inputs,
            "output_shapes": event.outputs,
            "bytes": memory and event.bytes,
        }
        yield {
            "name": event.name,
            "cat": event.type.name,
            "ph": "X",
            "pid": os.getpid(),
            "tid": event.thread,
            "ts": round(event.start * 1e6, 3),
            "dur": round(event.seconds * 1e6, 3),
            "args": {key: value for key, value in details.items() if value},
        }
        yield from _entries(event.inner, memory)


def write_trace(events: Iterable[Event], path: str | os.PathLike[str], memory: bool) -> None:
    trace = {"displayTimeUnit": "ms", "traceEvents": list(_entries(events, memory))}
    with replacing(path) as file:
        file.write(json.dumps(trace).encode())
