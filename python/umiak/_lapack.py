"""Tells the C library of the LAPACK that a wheel has brought. C opens it on first use."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib.util import find_spec

from . import _C

# Each package, and where its wheels keep their OpenBLAS.
_FOLDERS = (("scipy_openblas32", "lib"), ("numpy", "../numpy.libs"), ("numpy", ".dylibs"))


def bundled_libraries() -> Iterator[str]:
    """The paths, best first. No package is imported."""
    for package, relative in _FOLDERS:
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            continue
        folder = os.path.normpath(os.path.join(os.path.dirname(spec.origin), relative))
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if "openblas" in name and name.endswith((".so", ".dylib")):
                yield os.path.join(folder, name)


def prefer_bundled_lapack() -> None:
    path = next(bundled_libraries(), None)
    if path is not None:
        _C.prefer_lapack(os.fsencode(path))
