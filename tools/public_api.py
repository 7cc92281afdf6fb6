"""Describes the public names of Paddle or of umiak. As a script it prints Paddle's, in JSON."""

from __future__ import annotations

import importlib
import inspect
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Optional

# For each positional or keyword-only parameter: its name, its kind and its default.
Parameters = Optional[list[list[str]]]

NO_DEFAULT, SOME_DEFAULT = "none", "an object"

# Their `__all__` lists are for Paddle's own use.
_INTERNAL = ("base", "cinn", "cinn_config", "cost_model", "dataset", "decomposition", "libs", "pir")


def _default(value: Any) -> str:
    if value is inspect.Parameter.empty:
        return NO_DEFAULT
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_default, value))}]"
    if isinstance(value, (int, float)):
        return repr(float(value))
    return repr(value) if value is None or isinstance(value, str) else SOME_DEFAULT


def parameters(value: Any) -> Parameters:
    """None for what is not callable, or does not tell."""
    try:
        found = inspect.signature(value.__init__ if inspect.isclass(value) else value).parameters
    except (TypeError, ValueError):
        return None
    listed = [[p.name, p.kind.name, _default(p.default)] for p in found.values()]
    return listed[1:] if inspect.isclass(value) else listed


def _modules(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for info in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if info.name.startswith("_") or (package.__name__ == "paddle" and info.name in _INTERNAL):
            continue
        # One that `import paddle` does not load is a tool or an example, and may act on import.
        module = sys.modules.get(f"{package.__name__}.{info.name}")
        if module is not None:
            yield from _modules(module)


def describe_paddle() -> dict[str, Any]:
    paddle = importlib.import_module("paddle")
    modules = {
        module.__name__: {name: parameters(getattr(module, name, None)) for name in module.__all__}
        for module in _modules(paddle)
        if getattr(module, "__all__", None)
    }
    for name in ("Tensor", "nn.Layer"):
        kind = paddle.Tensor if name == "Tensor" else paddle.nn.Layer
        members = [member for member in dir(kind) if not member.startswith("_")]
        modules[f"paddle.{name}"] = {m: parameters(getattr(kind, m, None)) for m in members}
    return {"version": paddle.__version__, "modules": modules}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    del sys.path[0]  # or this folder's coverage.py would stand in for the package of that name
    print(json.dumps(describe_paddle()))
