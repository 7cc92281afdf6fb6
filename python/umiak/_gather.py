"""Collects the public names of a package's modules."""

import importlib
import pkgutil
from typing import Any


def gather(package: str) -> dict[str, Any]:
    path = importlib.import_module(package).__path__
    names = sorted(
        info.name
        for info in pkgutil.iter_modules(path)
        if info.name != "methods" and not info.ispkg and info.name != "initializer"
    )
    modules = [importlib.import_module(f"{package}.{name}") for name in names]
    return {name: getattr(m, name) for m in modules for name in getattr(m, "__all__", ())}
