"""Optional packages."""

from __future__ import annotations

import importlib
from typing import Any

_DISTRIBUTIONS = {"cv2": "opencv-python", "PIL": "pillow"}


def try_import(module_name: str, err_msg: str | None = None) -> Any:
    """The module, or an ImportError that says what to install."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        package = module_name.partition(".")[0]
        advice = f"this needs {module_name}: pip install {_DISTRIBUTIONS.get(package, package)}"
        raise ImportError(err_msg or advice, name=module_name) from error
